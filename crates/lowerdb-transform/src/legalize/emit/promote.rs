//! Promotion: an integer in the low bits of one register. The bits above hold anything, until an operation that reads
//! them has them *cleaned*: filled with zeros or with the sign.

use lowerdb_ir::{BinaryOp, CastOp, ConstantKind, Flags, IntPredicate, Op};

use super::registers::{low_ones, sign_extended};
use super::{Emitter, Known, Reg, Sign};

impl Emitter<'_> {
    pub(in crate::legalize) fn is_clean(&self, reg: Reg, bits: u32, sign: Sign) -> bool {
        self.size(reg, sign) <= bits
    }

    pub(in crate::legalize) fn clean(&mut self, reg: Reg, bits: u32, sign: Sign) -> Reg {
        if self.is_clean(reg, bits, sign) {
            return reg;
        }
        let extend = |value| sign.choose(value & low_ones(bits), sign_extended(value, bits) as u64);
        if let Some(constant) = self.map_constant(reg, self.width(reg.ty), extend) {
            return constant;
        }
        let known = Known::NOTHING.within(sign, bits);
        match self.resized_from(reg) {
            // A byte that has just been loaded or passed is extended anew.
            Some((CastOp::ZExt | CastOp::SExt, before)) if self.width(before.ty) == bits => {
                Reg { known, ..self.cast(sign.extension(), before, self.types.scalar(reg.ty)) }
            }
            _ if sign == Sign::Unsigned => self.binary_with(BinaryOp::And, reg, low_ones(bits)),
            _ => {
                let spare = (self.width(reg.ty) - bits).into();
                let raised = self.binary_with(BinaryOp::Shl, reg, spare);
                self.binary_with(BinaryOp::AShr, raised, spare)
            }
        }
    }

    /// A constant with another value, of `width`, in each lane.
    fn map_constant(&mut self, reg: Reg, width: u32, map: impl Fn(u64) -> u64 + Copy) -> Option<Reg> {
        let ty = self.with_lane(reg.ty, self.types.int(width));
        match self.constant_kind(reg.value)?.clone() {
            ConstantKind::Poison => Some(Reg { known: Known::of_constant(0, width), ..self.poison(ty) }),
            ConstantKind::Undef => Some(self.number(ty, 0)),
            ConstantKind::Aggregate(lanes) => {
                let lanes = lanes.iter().map(|&lane| self.map_constant(self.reg(lane.into()), width, map));
                let lanes = lanes.collect::<Option<Vec<_>>>()?;
                Some(self.constant_vector(ty, &lanes))
            }
            _ => Some(self.number(ty, map(self.constant(reg)?))),
        }
    }

    /// The `trunc`, `zext` or `sext` that gives a register, with its operand.
    pub(super) fn resized_from(&self, reg: Reg) -> Option<(CastOp, Reg)> {
        match self.definition(reg.value)? {
            (Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt), _), &[before]) => {
                Some((op, self.reg(before)))
            }
            _ => None,
        }
    }

    /// `trunc`, or the extension of the whole register.
    pub(in crate::legalize) fn resize(&mut self, reg: Reg, width: u32, sign: Sign) -> Reg {
        let own = self.width(reg.ty);
        if own == width {
            return reg;
        }
        if let Some(constant) = self.map_constant(reg, width, |it| sign.choose(it, sign_extended(it, own) as u64)) {
            return constant;
        }
        let (op, from) = match self.resized_from(reg) {
            Some((op, before)) if width < own && self.width(before.ty) < width => (op, before),
            Some((_, before)) if width < own => (CastOp::Trunc, before),
            Some((op, before)) if op == CastOp::ZExt || op == sign.extension() => (op, before),
            _ if width < own => (CastOp::Trunc, reg),
            _ => (sign.extension(), reg),
        };
        let known = match width < own {
            true => reg.known.truncated(own, width, from.value == reg.value).for_width(width),
            false => reg.known.extended(sign, own),
        };
        Reg { known, ..self.cast(op, from, self.types.int(width)) }
    }

    /// The low `bits` bits in a register of `width`, cleaned if there is a sign.
    pub(in crate::legalize) fn refit(&mut self, reg: Reg, bits: u32, width: u32, sign: Option<Sign>) -> Reg {
        let own = self.width(reg.ty);
        if let Some((CastOp::Trunc, before)) = self.resized_from(reg).filter(|it| self.width(it.1.ty) == width) {
            let wanted = sign.unwrap_or(Sign::Unsigned);
            if !self.is_clean(reg, bits, wanted) {
                return sign.map_or(before, |sign| self.clean(before, bits, sign));
            } else if reg.known.is_lossless(wanted) {
                return Reg { known: reg.known.extended(wanted, own), ..before };
            }
        }
        match sign {
            Some(sign) if width > own => {
                let clean = self.clean(reg, bits, sign);
                self.resize(clean, width, sign)
            }
            Some(sign) => {
                let narrow = self.resize(reg, width, sign);
                self.clean(narrow, bits, sign)
            }
            None => self.resize(reg, width, self.cheaper_sign(&[reg], bits)),
        }
    }

    /// The cleaning that fewer of the registers lack. Constants are cleaned for nothing.
    fn cheaper_sign(&self, regs: &[Reg], bits: u32) -> Sign {
        let lacking = |sign| {
            regs.iter().filter(|&&it| it.value.as_constant().is_none() && !self.is_clean(it, bits, sign)).count()
        };
        if lacking(Sign::Signed) < lacking(Sign::Unsigned) { Sign::Signed } else { Sign::Unsigned }
    }

    pub(super) fn promoted_binary(&mut self, op: BinaryOp, flags: Flags, bits: u32, left: Reg, right: Reg) -> Reg {
        use BinaryOp::{AShr, And, LShr, SDiv, SRem, Shl, UDiv, URem};
        let (unsigned, signed) = (Some(Sign::Unsigned), Some(Sign::Signed));
        // A constant is made to match the other operand, so that a clean one may give a clean result.
        let matching = |constant: Reg, other: Reg| {
            let is_kept = op == And && !self.is_clean(other, bits, Sign::Signed)
                || self.is_clean(other, bits, Sign::Unsigned) && (op >= And || flags.contains(Flags::NUW));
            constant.value.as_constant().and(unsigned).filter(|_| is_kept)
        };
        let signs = match op {
            UDiv | URem | LShr => [unsigned; 2],
            SDiv | SRem => [signed; 2],
            AShr => [signed, unsigned],
            Shl => [None, unsigned],
            _ => [matching(left, right), matching(right, left)],
        };
        let [left, right] = [(left, signs[0]), (right, signs[1])]
            .map(|(reg, sign)| sign.map_or(reg, |sign| self.clean(reg, bits, sign)));
        let mut result = self.binary(op, left, right);
        let flags = if op == SDiv { Flags::NSW } else { flags };
        for (flag, sign) in [(Flags::NUW, Sign::Unsigned), (Flags::NSW, Sign::Signed)] {
            if flags.contains(flag)
                && self.is_clean(left, bits, sign)
                && (op == Shl || self.is_clean(right, bits, sign))
            {
                result.known = result.known.within(sign, bits);
            }
        }
        result
    }

    pub(super) fn promoted_compare(&mut self, predicate: IntPredicate, bits: u32, left: Reg, right: Reg) -> Reg {
        // Either extension keeps the unsigned order.
        let sign =
            if Sign::of(predicate) == Sign::Signed { Sign::Signed } else { self.cheaper_sign(&[left, right], bits) };
        let [left, right] = [left, right].map(|reg| self.clean(reg, bits, sign));
        self.compare(predicate, left, right)
    }

    /// The one that stands in that order to the other. Both must be clean.
    pub(super) fn extreme(&mut self, predicate: IntPredicate, left: Reg, right: Reg) -> Reg {
        let holds = self.compare(predicate, left, right);
        if self.constant(holds).is_some() {
            return self.select(holds, left, right);
        }
        let family = match predicate {
            IntPredicate::Slt => "smin",
            IntPredicate::Sgt => "smax",
            IntPredicate::Ult => "umin",
            _ => "umax",
        };
        Reg { known: left.known.either(right.known), ..self.intrinsic(family, &[left, right]) }
    }

    /// The register has a spare bit, in which the sum or difference is exact.
    pub(super) fn promoted_saturating(&mut self, op: BinaryOp, sign: Sign, bits: u32, left: Reg, right: Reg) -> Reg {
        let [left, right] = [left, right].map(|reg| self.clean(reg, bits, sign));
        let exact = self.binary(op, left, right);
        let most = low_ones(bits - u32::from(sign == Sign::Signed));
        let [least, most] = [sign.choose(0, !most), most].map(|bound| self.number(exact.ty, bound));
        let result = match (sign, op) {
            (Sign::Unsigned, BinaryOp::Add) => self.extreme(IntPredicate::Ult, exact, most),
            (Sign::Unsigned, _) => self.extreme(IntPredicate::Sgt, exact, least),
            (Sign::Signed, _) => {
                let raised = self.extreme(IntPredicate::Sgt, exact, least);
                self.extreme(IntPredicate::Slt, raised, most)
            }
        };
        Reg { known: result.known.within(sign, bits), ..result }
    }
}
