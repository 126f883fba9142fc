//! LLVM's atomic instructions.

use lowerdb_ir::{Access, Atomic, Inst, Op, Ordering, RmwOp, Type, Value};
use rspirv::spirv::{Op as Spv, OpenclStd100Op as Cl, Scope};

use super::Translator;
use crate::builtins::float_extreme;
use crate::writer::{AtomicAccess, LOCAL_AND_GLOBAL, Order, Outcome, Ty, Update, Val, Writer, refuse};

impl Translator<'_> {
    pub(super) fn atomic(&mut self, inst: Inst) -> Outcome {
        match (self.body[inst].op, self.body.operands(inst)) {
            (Op::Fence(fence), _) => Ok(self.fence(fence)),
            (Op::Store(_), &[_, pointer]) | (_, &[pointer, ..]) => {
                self.through(pointer, |this, pointer, _| this.atomic_at(inst, pointer))
            }
            (op, _) => refuse(format!("SPIR-V has nothing like `{}`", op.keyword())),
        }
    }

    fn fence(&mut self, Atomic { ordering, scope }: Atomic) -> Val {
        let (scope, order) = (self.scope(scope), self.order(ordering));
        let (order, memory) = (self.w.ordering(order), self.w.u32(LOCAL_AND_GLOBAL.bits()));
        let semantics = self.w.union(order, memory);
        self.w.effect(Spv::MemoryBarrier, [scope, semantics])
    }

    fn atomic_at(&mut self, inst: Inst, pointer: Val) -> Outcome {
        let (op, result) = (self.body[inst].op, self.value_type(self.body[inst].ty)?);
        match (op, self.body.operands(inst)) {
            (Op::Load(access), _) => {
                let (access, ty) = self.atomic_access(pointer, self.body[inst].ty, access)?;
                let old = self.w.atomic_load(access, ty);
                Ok(self.restore(old, result))
            }
            (Op::Store(access), &[value, _]) => {
                let ((access, _), value) =
                    (self.atomic_access(pointer, self.type_of(value), access)?, self.number_of(value)?);
                Ok(self.w.atomic_store(access, value))
            }
            (Op::AtomicRmw(op, access), &[_, value]) => {
                let ((access, _), value) =
                    (self.atomic_access(pointer, self.type_of(value), access)?, self.number_of(value)?);
                let old = self.w.atomic_update(access, update(op), value);
                Ok(self.restore(old, result))
            }
            (Op::CmpXchg { access, failure, .. }, &[_, expected, new]) => {
                let ((access, _), ty) = (self.atomic_access(pointer, self.type_of(new), access)?, self.type_of(new));
                let (failure, expected, new) = (self.order(failure), self.number_of(expected)?, self.number_of(new)?);
                let ([old, is_equal], ty) =
                    (self.w.compare_exchange(access, failure, expected, new), self.value_type(ty)?);
                let old = self.restore(old, ty);
                Ok(self.w.composite(result, &[old, is_equal]))
            }
            _ => refuse(format!("SPIR-V has nothing like `{}`", op.keyword())),
        }
    }

    /// Also gives the number that is accessed.
    fn atomic_access(&mut self, pointer: Val, ty: Type, access: Access) -> Outcome<(AtomicAccess, Ty)> {
        let Atomic { ordering, scope } = access.atomic.expect("only atomic instructions are given");
        let plain = self.value_type(ty)?;
        let number = if self.w.as_pointer(plain).is_some() { self.w.size } else { plain };
        if self.is_odd(ty) || self.is_narrow(ty) {
            return self.no_such_type(ty);
        }
        if number.is_number() && access.align.is_some_and(|align| align.bytes() < number.bytes()) {
            return refuse(format!("{} has no atomic access that is aligned to less than its size", self.w.api));
        }
        let (scope, order) = (self.scope(scope), self.order(ordering));
        Ok((self.w.atomic(pointer, number, scope, order)?, number))
    }

    fn number_of(&mut self, value: Value) -> Outcome {
        let value = self.value(value)?;
        Ok(if value.ty.is_number() { value } else { self.w.op(Spv::ConvertPtrToU, self.w.size, [value]) })
    }

    fn restore(&mut self, number: Val, ty: Ty) -> Val {
        if ty.is_number() { number } else { self.w.op(Spv::ConvertUToPtr, ty, [number]) }
    }

    /// A wider scope is always right, so one that is not known is the widest.
    fn scope(&mut self, scope: lowerdb_ir::SyncScope) -> Val {
        self.w.u32(match self.body.scope_name(scope).unwrap_or_default() {
            b"singlethread" => Scope::Invocation,
            b"subgroup" => Scope::Subgroup,
            // A wave may be several sub-groups.
            b"workgroup" | b"workgroup-one-as" | b"wavefront" | b"wavefront-one-as" | b"block" => Scope::Workgroup,
            b"device" | b"agent" | b"agent-one-as" => Scope::Device,
            _ => Scope::CrossDevice,
        } as u32)
    }

    fn order(&mut self, ordering: Ordering) -> Val {
        self.w.u32(match ordering {
            Ordering::Unordered | Ordering::Monotonic => Order::Relaxed,
            Ordering::Acquire => Order::Acquire,
            Ordering::Release => Order::Release,
            Ordering::AcqRel => Order::AcquireRelease,
            Ordering::SeqCst => Order::Sequential,
        } as u32)
    }
}

fn update(op: RmwOp) -> Update<'static> {
    let instruction = Update::Instruction;
    Update::Computed(match op {
        RmwOp::Xchg => return instruction(Spv::AtomicExchange),
        RmwOp::Add => return instruction(Spv::AtomicIAdd),
        RmwOp::Sub => return instruction(Spv::AtomicISub),
        RmwOp::And => return instruction(Spv::AtomicAnd),
        RmwOp::Or => return instruction(Spv::AtomicOr),
        RmwOp::Xor => return instruction(Spv::AtomicXor),
        RmwOp::Max => return instruction(Spv::AtomicSMax),
        RmwOp::Min => return instruction(Spv::AtomicSMin),
        RmwOp::UMax => return instruction(Spv::AtomicUMax),
        RmwOp::UMin => return instruction(Spv::AtomicUMin),
        RmwOp::Nand => &|w: &mut Writer, old, operand| {
            let both = w.binary(Spv::BitwiseAnd, old, operand);
            w.op(Spv::Not, both.ty, [both])
        },
        RmwOp::UIncWrap => &|w: &mut Writer, old: Val, limit| {
            let (wraps, zero) = (w.compare(Spv::UGreaterThanEqual, old, limit), w.zero(old.ty));
            let next = w.binary_with(Spv::IAdd, old, 1);
            w.select(wraps, zero, next)
        },
        // Zero less one is past every limit too.
        RmwOp::UDecWrap => &|w: &mut Writer, old: Val, limit| {
            let previous = w.binary_with(Spv::ISub, old, 1);
            w.extended(Cl::u_min, old.ty, [previous, limit])
        },
        RmwOp::USubCond => &|w: &mut Writer, old, operand| {
            let (fits, less) = (w.compare(Spv::UGreaterThanEqual, old, operand), w.binary(Spv::ISub, old, operand));
            w.select(fits, less, old)
        },
        RmwOp::USubSat => &|w: &mut Writer, old: Val, operand| w.extended(Cl::u_sub_sat, old.ty, [old, operand]),
        RmwOp::FAdd => &|w: &mut Writer, old, operand| w.binary(Spv::FAdd, old, operand),
        RmwOp::FSub => &|w: &mut Writer, old, operand| w.binary(Spv::FSub, old, operand),
        RmwOp::FMax => &|w: &mut Writer, old: Val, operand| w.extended(Cl::fmax, old.ty, [old, operand]),
        RmwOp::FMin => &|w: &mut Writer, old: Val, operand| w.extended(Cl::fmin, old.ty, [old, operand]),
        RmwOp::FMaximum => &|w: &mut Writer, old, operand| float_extreme(w, Cl::fmax, old, operand, true),
        RmwOp::FMinimum => &|w: &mut Writer, old, operand| float_extreme(w, Cl::fmin, old, operand, true),
    })
}
