//! Rules for single instructions, beyond their types.

use super::{Verdict, Verifier, ensure};
use crate::{Access, CastOp, Inst, InstData, MeaningfulKind, MetadataContent, Op, Ordering, Type, TypeData};

/// The common operations that are valid anywhere after the phis once they are well typed.
#[inline]
pub(super) fn has_only_type_rules(op: Op) -> bool {
    use Op::{Binary, Cast, ExtractElement, FCmp, FNeg, GetElementPtr, ICmp, InsertElement, Select};
    matches!(
        op,
        Binary(..) | ICmp(..) | FCmp(..) | FNeg(_) | Select(_) | ExtractElement | InsertElement | GetElementPtr { .. }
    ) || matches!(op, Cast(kind, _) if kind != CastOp::PtrToAddr)
        || matches!(op, Op::Load(access) | Op::Store(access) if access.atomic.is_none())
}

impl Verifier<'_> {
    pub(super) fn check_types(&self, inst: Inst, operand_types: &[Type]) -> Verdict {
        let InstData { op, ty, .. } = self.body[inst];
        let result = self.typing().result(op, self.body.operands(inst), operand_types, ty)?;
        let show = |ty| self.types.display(ty);
        ensure!(result == ty, "`{}` gives `{}`, not `{}`", op.keyword(), show(result), show(ty));
        Ok(())
    }

    #[inline(never)]
    pub(super) fn check_instruction(&mut self, inst: Inst) -> Verdict {
        use Ordering::{AcqRel, Acquire, Monotonic, Release, Unordered};
        let InstData { op, ty, attachments, .. } = self.body[inst];
        if !attachments.is_empty() {
            self.check_range_attachment(inst)?;
        }
        let operand_type = |index: usize| self.function.value_type(self.body.operands(inst)[index]);
        match op {
            Op::Ret => self.check_return(inst),
            Op::Switch => self.check_cases(inst),
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => self.check_call(inst, call),
            Op::Load(access) => self.check_atomic(op, access, ty, &[Release, AcqRel]),
            Op::Store(access) => self.check_atomic(op, access, operand_type(0), &[Acquire, AcqRel]),
            Op::AtomicRmw(_, access) => self.check_atomic(op, access, ty, &[Unordered]),
            Op::CmpXchg { access, failure, .. } => {
                ensure!(![Unordered, Release, AcqRel].contains(&failure), "`cmpxchg` cannot fail with `{failure}`");
                self.check_atomic(op, access, operand_type(1), &[Unordered])
            }
            Op::Fence(atomic) if [Unordered, Monotonic].contains(&atomic.ordering) => {
                Err(format!("`fence` cannot be `{}`", atomic.ordering))
            }
            Op::Cast(CastOp::PtrToAddr, _) => {
                let address_space = self.types.address_space(self.types.scalar(operand_type(0))).unwrap_or(0);
                let bits = self.environment.module.data_layout.pointer(address_space).index_bits;
                ensure!(
                    self.types.int_bits(self.types.scalar(ty)) == Some(bits),
                    "`ptrtoaddr` must give `i{bits}` here"
                );
                Ok(())
            }
            Op::LandingPad { cleanup: false } if self.body.operands(inst).is_empty() => {
                Err("`landingpad` needs a clause or `cleanup`".into())
            }
            Op::LandingPad { .. } | Op::Resume | Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad => {
                ensure!(self.function.header.personality.is_some(), "`{}` needs a `personality`", op.keyword());
                self.check_pad_operand(inst)
            }
            Op::CatchRet | Op::CleanupRet => self.check_pad_operand(inst),
            _ => Ok(()),
        }
    }

    /// The pad that a funclet instruction lies within or returns from.
    fn check_pad_operand(&self, inst: Inst) -> Verdict {
        let (op, first) = (self.body[inst].op, self.body.operands(inst).first());
        let pad = first.and_then(|pad| pad.as_inst()).map(|pad| self.body[pad].op);
        let (fits, wanted) = match op {
            Op::CatchPad => (matches!(pad, Some(Op::CatchSwitch { .. })), "a `catchswitch`"),
            Op::CatchRet => (pad == Some(Op::CatchPad), "a `catchpad`"),
            Op::CleanupRet => (pad == Some(Op::CleanupPad), "a `cleanuppad`"),
            Op::CatchSwitch { .. } | Op::CleanupPad => {
                (matches!(pad, None | Some(Op::CatchPad | Op::CleanupPad)), "`none`, a `catchpad` or a `cleanuppad`")
            }
            _ => return Ok(()),
        };
        ensure!(fits, "`{}` must name {wanted}", op.keyword());
        Ok(())
    }

    fn check_return(&self, inst: Inst) -> Verdict {
        let expected = self.types.signature(self.function.header.signature).map_or(Type::VOID, |it| it.result);
        let found = self.body.operands(inst).first().map_or(Type::VOID, |&value| self.function.value_type(value));
        let show = |ty| self.types.display(ty);
        ensure!(found == expected, "the function returns `{}`, not `{}`", show(expected), show(found));
        Ok(())
    }

    fn check_cases(&self, switch: Inst) -> Verdict {
        let mut cases: Vec<_> = self.body.operands(switch).iter().skip(2).step_by(2).copied().collect();
        ensure!(cases.iter().all(|&case| self.pools.integer(case).is_some()), "each case must be an integer constant");
        cases.sort_unstable();
        match cases.windows(2).find(|pair| pair[0] == pair[1]).and_then(|pair| self.pools.integer(pair[0])) {
            Some(case) => Err(format!("`switch` lists the case {case} twice")),
            None => Ok(()),
        }
    }

    fn check_atomic(&self, op: Op, access: Access, ty: Type, forbidden: &[Ordering]) -> Verdict {
        let (keyword, plain) = (op.keyword(), matches!(op, Op::Load(_) | Op::Store(_)));
        let Some(atomic) = access.atomic else {
            ensure!(plain, "`{keyword}` needs an ordering");
            return Ok(());
        };
        ensure!(!forbidden.contains(&atomic.ordering), "`{keyword}` cannot be `{}`", atomic.ordering);
        ensure!(!plain || access.align.is_some(), "an atomic `{keyword}` must state its alignment");
        let (scalar, shape) = self.types.split_vector(ty);
        let bits = match self.types[scalar] {
            TypeData::Pointer { address_space } => {
                let bits = self.environment.module.data_layout.pointer(address_space).bits;
                Some(u64::from(bits) * shape.map_or(1, |shape| u64::from(shape.lanes)))
            }
            _ => self.types.primitive_bits(ty),
        };
        ensure!(
            bits.is_some_and(|bits| bits >= 8 && bits.is_power_of_two()),
            "an atomic access needs numbers or pointers whose size in bytes is a power of two, not `{}`",
            self.types.display(ty)
        );
        Ok(())
    }

    fn check_range_attachment(&self, inst: Inst) -> Verdict {
        let InstData { op, ty, attachments, .. } = self.body[inst];
        let Some(node) = self.pools.attachment(attachments, MeaningfulKind::Range) else { return Ok(()) };
        ensure!(matches!(op, Op::Load(_) | Op::Call(_) | Op::Invoke(_)), "`!range` applies only to loads and calls");
        let content = self.environment.content(self.types, self.pools, node);
        // An undefined or broken node has its own error, and a very long one is not read.
        if content == MetadataContent::Opaque {
            return Ok(());
        }
        let (bounds, width) = (content.members(), self.types.int_bits(self.types.scalar(ty)));
        let typed =
            bounds.iter().all(|bound| matches!(bound, MetadataContent::Int { bits, .. } if Some(*bits) == width));
        let paired = !bounds.is_empty() && bounds.len().is_multiple_of(2);
        ensure!(
            typed && paired,
            "`!range` must list pairs of integers of the result's type, `{}`",
            self.types.display(ty)
        );
        ensure!(bounds.chunks_exact(2).all(|pair| pair[0] != pair[1]), "the two bounds of a `!range` must differ");
        Ok(())
    }
}
