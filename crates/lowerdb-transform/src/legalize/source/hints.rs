//! What the range facts add to what is known of a register: they spare masks, extensions and whole words.

use cranelift_entity::EntityRef;
use lowerdb_analysis::{IntRange, RangeFacts, Subject};
use lowerdb_ir::{BinaryOp, CastOp, Flags, Inst, Op, Value, is_intrinsic_name};
use lowerdb_target::WORD_BITS;

use crate::legalize::emit::{Emitter, Reg, Sign};

#[derive(Default)]
pub(super) struct Hints<'a> {
    facts: Option<&'a RangeFacts>,
    /// By instruction: whether its register is filled with zeros where it is defined. That holds for a promoted phi
    /// whose range is known, and so for all that flows into one.
    is_kept_clean: Vec<bool>,
}

/// Whether an operation looks at more than the low bits of its operands.
fn reads_high_bits(subject: Subject, inst: Inst) -> bool {
    match subject.function.body[inst].op {
        Op::Binary(op, _) => (BinaryOp::Mul..=BinaryOp::AShr).contains(&op),
        Op::Cast(op, _) => !matches!(op, CastOp::Trunc | CastOp::Bitcast),
        Op::ICmp(..) | Op::Switch | Op::GetElementPtr { .. } => true,
        _ => subject.environment.callee_name(subject.function, inst).is_some_and(is_intrinsic_name),
    }
}

impl<'a> Hints<'a> {
    pub(super) fn of(subject: Subject, ranges: &dyn Fn() -> &'a RangeFacts) -> Self {
        let (Subject { types, rules, function, .. }, body) = (subject, &subject.function.body);
        let illegal_bits = |ty| types.int_bits(ty).filter(|_| rules.types.is_legal(types, ty) == Some(false));
        let may_gain = |&operand: &Value| match illegal_bits(function.value_type(operand)) {
            Some(..WORD_BITS) => operand
                .as_inst()
                .is_some_and(|it| matches!(body[it].op, Op::Binary(..) | Op::Cast(..) | Op::Phi(_) | Op::Select(_))),
            bits => bits.is_some_and(|bits| bits <= IntRange::MAX_BITS) && operand.as_constant().is_none(),
        };
        let results = body.insts.values().map(|inst| inst.ty).chain(body.params.values().map(|param| param.ty));
        if results.into_iter().all(|ty| illegal_bits(ty).is_none())
            || !body
                .placed_insts()
                .any(|inst| body.operands(inst).iter().any(may_gain) && reads_high_bits(subject, inst))
        {
            return Self::default();
        }

        let (facts, mut is_kept_clean) = (ranges(), vec![false; body.insts.len()]);
        let is_small = |phi: &Inst| {
            let is_promoted = illegal_bits(body[*phi].ty).is_some_and(|bits| bits < WORD_BITS);
            is_promoted && facts.of(*phi).is_some_and(|range| !range.wraps())
        };
        let mut pending: Vec<_> =
            body.layout.iter().flat_map(|&block| body.phis(block)).copied().filter(is_small).collect();
        while let Some(inst) = pending.pop() {
            if !std::mem::replace(&mut is_kept_clean[inst.index()], true) && matches!(body[inst].op, Op::Phi(_)) {
                pending.extend(body.incoming(inst).filter_map(|(value, _)| value.as_inst()));
            }
        }
        Self { facts: Some(facts), is_kept_clean }
    }

    pub(super) fn is_kept_clean(&self, inst: Inst) -> bool {
        self.is_kept_clean.get(inst.index()) == Some(&true)
    }

    fn range(&self, subject: Subject, value: Value) -> Option<IntRange> {
        let bits =
            subject.types.int_bits(subject.function.value_type(value)).filter(|&bits| bits <= IntRange::MAX_BITS)?;
        match subject.function.pools.integer(value) {
            Some(constant) => Some(IntRange::single(bits, constant.low_bits(bits))),
            None => Some(self.facts?.of(value).unwrap_or(IntRange::full(bits))),
        }
    }

    /// An instruction's operation, with the `nuw` and `nsw` that its ranges prove.
    #[inline]
    pub(super) fn with_flags(&self, subject: Subject, inst: Inst) -> Op {
        let (op, operands) = (subject.function.body[inst].op, subject.function.body.operands(inst));
        let (Op::Binary(kind, flags), Some(_)) = (op, self.facts) else { return op };
        let ranges = [operands[0], operands[1], inst.into()].map(|value| self.range(subject, value));
        match ranges {
            [Some(left), Some(right), Some(result)] if result.bits() < WORD_BITS => {
                Op::Binary(kind, flags | proven_flags(kind, left, right, result))
            }
            _ => op,
        }
    }

    /// The register of a value that takes one.
    #[inline]
    pub(super) fn refined(&self, emit: &Emitter, value: Value, mut reg: Reg) -> Reg {
        let Some(range) = self.facts.and_then(|facts| facts.of(value)) else { return reg };
        let sizes = sizes(range);
        for sign in [Sign::Unsigned, Sign::Signed] {
            if emit.is_clean(reg, range.bits(), sign) {
                reg.known = reg.known.within(sign, sizes[sign as usize]);
                // Without a sign bit, both extensions are one.
                if sizes[0] < range.bits() {
                    reg.known = reg.known.within(Sign::Unsigned, sizes[0]);
                }
            }
        }
        reg
    }

    /// For the registers of an instruction that has just been rewritten, or of a value that has kept its type.
    #[inline]
    pub(super) fn apply(&self, emit: &mut Emitter, value: Value, regs: &mut [Reg]) {
        let Some(facts) = self.facts else { return };
        let inst = value.as_inst();
        match regs {
            [only] => {
                if let Some(inst) = inst.filter(|&inst| self.is_kept_clean(inst)) {
                    *only = emit.clean(*only, emit.width(emit.subject.function.body[inst].ty), Sign::Unsigned);
                }
                *only = self.refined(emit, value, *only);
            }
            [low, high] if let Some([unsigned, signed]) = facts.of(value).map(sizes) => {
                // No instruction may come between phis.
                let is_phi = inst.is_some_and(|inst| matches!(emit.subject.function.body[inst].op, Op::Phi(_)));
                if unsigned <= WORD_BITS {
                    (low.known, *high) = (low.known.within(Sign::Unsigned, unsigned), emit.fill(*low, Sign::Unsigned));
                } else if signed <= WORD_BITS && !is_phi {
                    (low.known, *high) = (low.known.within(Sign::Signed, signed), emit.fill(*low, Sign::Signed));
                }
            }
            _ => {}
        }
    }
}

/// By [`Sign`]: the fewest bits that hold every number of a range.
fn sizes(range: IntRange) -> [u32; 2] {
    let ((_, most), (low, high)) = (range.unsigned_bounds(), range.signed_bounds());
    [128 - most.leading_zeros(), 129 - (low ^ low >> 127 | high ^ high >> 127).leading_zeros()]
}

/// For fewer than 64 bits, so that nothing here overflows.
fn proven_flags(op: BinaryOp, left: IntRange, right: IntRange, result: IntRange) -> Flags {
    let bounds = |range: IntRange, sign: Sign| {
        let (least, most) = range.unsigned_bounds();
        sign.choose([least as i128, most as i128], range.signed_bounds().into())
    };
    let never_wraps = |sign| {
        let [left, right, result, limits] =
            [left, right, result, IntRange::full(result.bits())].map(|it| bounds(it, sign));
        let fits = |compute: fn(i128, i128) -> i128, one: [i128; 2], other: [i128; 2]| {
            one.iter().all(|&one| other.iter().all(|&other| (limits[0]..=limits[1]).contains(&compute(one, other))))
        };
        // The result's range knows of guards that the operands' do not. An operation wraps only if its inverse does.
        match op {
            BinaryOp::Add => fits(|a, b| a + b, left, right) || fits(|a, b| a - b, result, right),
            BinaryOp::Sub => fits(|a, b| a - b, left, right) || fits(|a, b| a + b, result, right),
            BinaryOp::Mul => fits(|a, b| a * b, left, right),
            BinaryOp::Shl => right[0] >= 0 && right[1] < 64 && fits(|a, b| a << b, left, right),
            _ => false,
        }
    };
    let flag = |sign, flag| if never_wraps(sign) { flag } else { Flags::empty() };
    flag(Sign::Unsigned, Flags::NUW) | flag(Sign::Signed, Flags::NSW)
}
