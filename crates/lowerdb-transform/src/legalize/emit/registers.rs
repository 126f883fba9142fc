//! Single instructions on registers. One whose result is known, or has been computed in this block, is not written.

use lowerdb_ir::{BinaryOp, CastOp, ConstantKind, Flags, FloatPredicate, Inst, IntPredicate, Op, Stem, Type, Value};
use smallvec::SmallVec;

use super::{Emitter, Known, Reg, Regs, Sign};

/// The lowest `bits` bits, of 0 to 64.
pub(super) fn low_ones(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits).unwrap_or(0)
}

pub(super) fn sign_extended(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

fn evaluate(op: BinaryOp, left: u64, right: u64, width: u32) -> Option<u64> {
    let amount = u32::try_from(right).ok().filter(|&amount| amount < width);
    let [signed_left, signed_right] = [left, right].map(|it| sign_extended(it, width));
    Some(match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Sub => left.wrapping_sub(right),
        BinaryOp::Mul => left.wrapping_mul(right),
        BinaryOp::UDiv => left.checked_div(right)?,
        BinaryOp::URem => left.checked_rem(right)?,
        BinaryOp::SDiv => signed_left.checked_div(signed_right)? as u64,
        BinaryOp::SRem => signed_left.checked_rem(signed_right)? as u64,
        BinaryOp::Shl => left << amount?,
        BinaryOp::LShr => left >> amount?,
        BinaryOp::AShr => (signed_left >> amount?) as u64,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        _ => return None,
    })
}

impl Emitter<'_> {
    /// Of each lane.
    #[inline]
    pub(in crate::legalize) fn width(&self, ty: Type) -> u32 {
        self.types.int_bits(self.types.scalar(ty)).unwrap_or(0)
    }

    /// How many low bits give all of a register by extension.
    pub(in crate::legalize) fn size(&self, reg: Reg, sign: Sign) -> u32 {
        reg.known.size(sign, self.width(reg.ty))
    }

    /// A type with another lane.
    pub(super) fn with_lane(&self, ty: Type, lane: Type) -> Type {
        self.types.shaped(lane, self.types.shape(ty))
    }

    pub(in crate::legalize) fn constant_kind(&self, value: Value) -> Option<&ConstantKind> {
        self.writer.function.pools.constant_kind(value)
    }

    pub(in crate::legalize) fn intern(&mut self, ty: Type, kind: ConstantKind) -> Reg {
        Reg::new(self.writer.function.pools.constant(ty, kind).into(), ty)
    }

    pub(in crate::legalize) fn poison(&mut self, ty: Type) -> Reg {
        self.intern(ty, ConstantKind::Poison)
    }

    pub(in crate::legalize) fn is_undefined(&self, reg: Reg) -> bool {
        matches!(self.constant_kind(reg.value), Some(ConstantKind::Poison | ConstantKind::Undef))
    }

    /// An integer or a float with these bits, in every lane.
    pub(in crate::legalize) fn number(&mut self, ty: Type, bits: u64) -> Reg {
        let (lane, shape) = self.types.split_vector(ty);
        let (kind, known) = match self.types.int_bits(lane) {
            Some(width) => {
                let bits = bits & low_ones(width);
                (ConstantKind::Int(sign_extended(bits, width).into()), Known::of_constant(bits, width).for_width(width))
            }
            None => (ConstantKind::Float([0, bits]), Known::NOTHING),
        };
        let pools = &mut self.writer.function.pools;
        let constant = match (shape, pools.constant(lane, kind)) {
            (None, scalar) => scalar,
            _ if bits == 0 => pools.constant(ty, ConstantKind::Zero),
            (_, scalar) => pools.constant(ty, ConstantKind::Splat(scalar)),
        };
        Reg { value: constant.into(), ty, known }
    }

    /// An `i32` that picks a lane or a member.
    #[inline]
    pub(in crate::legalize) fn index(&mut self, index: u32) -> Value {
        let mut make = || self.writer.int(32, index.into());
        match self.indices.get_mut(index as usize) {
            Some(known) => *known.get_or_insert_with(make),
            None => make(),
        }
    }

    /// The bits that every lane is known to have.
    pub(in crate::legalize) fn constant(&self, reg: Reg) -> Option<u64> {
        let mut kind = self.constant_kind(reg.value)?;
        if let ConstantKind::Splat(lane) = kind {
            kind = self.constant_kind((*lane).into())?;
        }
        match kind {
            ConstantKind::Int(integer) => Some(integer.to_i64()? as u64 & low_ones(self.width(reg.ty).min(64))),
            ConstantKind::Float([_, bits]) => Some(*bits),
            ConstantKind::Zero => Some(0),
            _ => None,
        }
    }

    /// The operation that gives a value, with its operands.
    #[inline]
    pub(super) fn definition(&self, value: Value) -> Option<(Op, &[Value])> {
        let (body, inst): (_, Inst) = (&self.writer.function.body, value.as_inst()?);
        Some((body[inst].op, body.operands(inst)))
    }

    pub(in crate::legalize) fn reg(&self, value: Value) -> Reg {
        let reg = Reg::new(value, self.writer.type_of(value));
        match (self.constant(reg), self.width(reg.ty)) {
            (Some(bits), width @ 1..=64) => Reg { known: Known::of_constant(bits, width).for_width(width), ..reg },
            _ => reg,
        }
    }

    #[inline]
    pub(in crate::legalize) fn push(&mut self, op: Op, ty: Type, operands: &[Value]) -> Reg {
        Reg::new(self.writer.push(op, ty, operands), ty)
    }

    /// An instruction of one or two operands, which an equal one may stand for.
    pub(in crate::legalize) fn pure(&mut self, op: Op, ty: Type, operands: &[Value]) -> Reg {
        let key = (op, ty, [operands[0], operands[operands.len() - 1]]);
        if let Some(&(_, value)) = self.written.get(&key).filter(|written| written.0 == self.epoch) {
            return Reg::new(value, ty);
        }
        let reg = self.push(op, ty, operands);
        if !self.is_conditional {
            self.written.insert(key, (self.epoch, reg.value));
        }
        reg
    }

    pub(in crate::legalize) fn binary(&mut self, op: BinaryOp, left: Reg, right: Reg) -> Reg {
        use BinaryOp::{AShr, Add, And, LShr, Mul, Or, SDiv, Shl, Sub, UDiv, Xor};
        let (width, first, second) = (self.width(left.ty), self.constant(left), self.constant(right));
        match (op, first, second) {
            (_, Some(first), Some(second)) if let Some(result) = evaluate(op, first, second, width) => {
                return self.number(left.ty, result);
            }
            (Add | Mul | And | Or | Xor, Some(_), None) => return self.binary(op, right, left),
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) | (Mul | UDiv | SDiv, _, Some(1)) => return left,
            (Shl | LShr | AShr, Some(0), _) => return left,
            (Mul, _, Some(0)) => return right,
            (And, _, Some(mask)) if !mask & low_ones(self.size(left, Sign::Unsigned)) == 0 => return left,
            (And, _, Some(mask)) if mask & low_ones(self.size(left, Sign::Unsigned)) == 0 => {
                return self.number(left.ty, 0);
            }
            (AShr, _, Some(_)) if self.size(left, Sign::Signed) == 1 => return left,
            (And | Or, ..) if left.value == right.value => return left,
            (Sub | Xor, ..) if left.value == right.value => return self.number(left.ty, 0),
            _ => {}
        }
        let known = Known::of_binary(op, [left.known, right.known], second, width);
        if known.size(Sign::Unsigned, width) == 0 {
            return self.number(left.ty, 0);
        }
        Reg { known, ..self.pure(Op::Binary(op, Flags::empty()), left.ty, &[left.value, right.value]) }
    }

    pub(in crate::legalize) fn binary_with(&mut self, op: BinaryOp, left: Reg, right: u64) -> Reg {
        let right = self.number(left.ty, right);
        self.binary(op, left, right)
    }

    /// The least and the greatest value that a register may have.
    fn bounds(&self, reg: Reg, sign: Sign) -> [i128; 2] {
        let (width, unsigned) = (self.width(reg.ty), self.size(reg, Sign::Unsigned));
        match self.constant(reg) {
            Some(bits) => [sign.choose(bits.into(), sign_extended(bits, width).into()); 2],
            None if sign == Sign::Unsigned || unsigned < width => [0, (1 << unsigned) - 1],
            None => [-(1 << (self.size(reg, sign) - 1)), (1 << (self.size(reg, sign) - 1)) - 1],
        }
    }

    pub(in crate::legalize) fn compare(&mut self, predicate: IntPredicate, left: Reg, right: Reg) -> Reg {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let ty = self.with_lane(left.ty, Type::I1);
        let [[least, most], [other_least, other_most]] = [left, right].map(|it| self.bounds(it, Sign::of(predicate)));
        let is_same = left.value == right.value;
        // Whether the left may be less than, equal to, and greater than the right.
        let possible = [
            least < other_most && !is_same,
            least <= other_most && other_least <= most,
            most > other_least && !is_same,
        ];
        let holds = match predicate {
            Eq => [false, true, false],
            Ne => [true, false, true],
            Ult | Slt => [true, false, false],
            Ule | Sle => [true, true, false],
            Ugt | Sgt => [false, false, true],
            Uge | Sge => [false, true, true],
        };
        match [false, true].map(|outcome| (0..3).any(|case| possible[case] && holds[case] == outcome)) {
            [true, true] => self.pure(Op::ICmp(predicate, Flags::empty()), ty, &[left.value, right.value]),
            [_, outcome] => self.number(ty, outcome.into()),
        }
    }

    pub(in crate::legalize) fn compare_with(&mut self, predicate: IntPredicate, left: Reg, right: u64) -> Reg {
        let right = self.number(left.ty, right);
        self.compare(predicate, left, right)
    }

    pub(super) fn float_binary(&mut self, op: BinaryOp, flags: Flags, left: Reg, right: Reg) -> Reg {
        self.pure(Op::Binary(op, flags), left.ty, &[left.value, right.value])
    }

    pub(super) fn float_compare(&mut self, predicate: FloatPredicate, left: Reg, right: Reg) -> Reg {
        self.pure(Op::FCmp(predicate, Flags::empty()), self.with_lane(left.ty, Type::I1), &[left.value, right.value])
    }

    pub(in crate::legalize) fn select(&mut self, condition: Reg, yes: Reg, no: Reg) -> Reg {
        self.select_with(Flags::empty(), condition, yes, no)
    }

    pub(in crate::legalize) fn select_with(&mut self, flags: Flags, condition: Reg, yes: Reg, no: Reg) -> Reg {
        let known = yes.known.either(no.known);
        match self.constant(condition) {
            Some(0) => no,
            Some(_) => yes,
            None if yes.value == no.value => Reg { known, ..yes },
            None => Reg { known, ..self.push(Op::Select(flags), yes.ty, &[condition.value, yes.value, no.value]) },
        }
    }

    pub(in crate::legalize) fn freeze(&mut self, reg: Reg) -> Reg {
        let is_frozen = matches!(self.definition(reg.value), Some((Op::Freeze, _))) || self.constant(reg).is_some();
        if is_frozen { self.reg(reg.value) } else { self.pure(Op::Freeze, reg.ty, &[reg.value]) }
    }

    /// To another lane. Writes nothing if the register has that already.
    pub(in crate::legalize) fn cast(&mut self, op: CastOp, reg: Reg, lane: Type) -> Reg {
        let ty = self.with_lane(reg.ty, lane);
        if ty == reg.ty { reg } else { self.pure(Op::Cast(op, Flags::empty()), ty, &[reg.value]) }
    }

    /// To a legal type of the same size.
    pub(in crate::legalize) fn bitcast(&mut self, reg: Reg, ty: Type) -> Reg {
        match (self.constant(reg), self.definition(reg.value)) {
            _ if reg.ty == ty => reg,
            (Some(bits), _) if bits == 0 || self.types.shape(ty) == self.types.shape(reg.ty) => self.number(ty, bits),
            (_, Some((Op::Cast(CastOp::Bitcast, _), &[before]))) if self.writer.type_of(before) == ty => {
                self.reg(before)
            }
            _ => self.pure(Op::Cast(CastOp::Bitcast, Flags::empty()), ty, &[reg.value]),
        }
    }

    /// Runs `work` only if the condition holds. Gives its registers then, and else the others.
    pub(in crate::legalize) fn only_if(
        &mut self,
        condition: Reg,
        otherwise: &[Reg],
        work: impl FnOnce(&mut Self) -> Regs,
    ) -> Regs {
        match self.constant(condition) {
            Some(1) => return work(self),
            None if !self.is_undefined(condition) => {}
            _ => return otherwise.into(),
        }
        let [arm, done] = [Stem::Lane, Stem::Done].map(|stem| self.writer.reserve_block(stem));
        let before = self.writer.current_block();
        self.writer.branch(condition.value, arm, done);
        self.writer.begin(arm);
        self.is_conditional = true;
        let made = work(self);
        self.is_conditional = false;
        self.writer.jump(done);
        self.writer.begin(done);
        let merge = |(made, other): (&Reg, &Reg)| {
            let phi =
                self.push(Op::Phi(Flags::empty()), made.ty, &[made.value, arm.into(), other.value, before.into()]);
            Reg { known: made.known.either(other.known), ..phi }
        };
        made.iter().zip(otherwise).map(merge).collect()
    }

    /// Runs `round` on a state `last` + 1 times, in a loop of one block. `last` must not be poison.
    pub(super) fn repeat(
        &mut self,
        stem: Stem,
        last: Reg,
        state: &mut [Reg],
        round: impl FnOnce(&mut Self, &mut [Reg]),
    ) {
        let [header, done] = [stem, Stem::Done].map(|stem| self.writer.reserve_block(stem));
        let before = self.writer.current_block();
        self.writer.jump(header);
        self.writer.begin(header);
        let left = Reg::new(self.writer.open_phi(last.value, before), last.ty);
        let phis: SmallVec<[_; 8]> = state.iter().map(|reg| self.writer.open_phi(reg.value, before)).collect();
        state.iter_mut().zip(&phis).for_each(|(reg, &phi)| *reg = Reg::new(phi, reg.ty));
        round(self, state);
        state.iter().zip(phis).for_each(|(reg, phi)| self.writer.close_phi(phi, reg.value));
        let (next, goes_on) = (self.binary_with(BinaryOp::Sub, left, 1), self.compare_with(IntPredicate::Ne, left, 0));
        self.writer.close_phi(left.value, next.value);
        self.writer.branch(goes_on.value, header, done);
        self.writer.begin(done);
    }
}
