//! Conversions between floats and integers of any width.

use lowerdb_ir::{BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Op, Signature, Type};
use lowerdb_target::WORD_BITS;

use super::registers::low_ones;
use super::soften::BFLOAT;
use super::{Emitter, Int, Known, Reg, Sign};

/// The width of the fraction of a `float` or a `double`, and the bias of its exponent.
fn format(float: Type) -> (u32, u32) {
    if float == Type::DOUBLE { (52, 1023) } else { (23, 127) }
}

impl Emitter<'_> {
    pub(super) fn int_to_float(&mut self, int: &Int, sign: Sign, element: Type) -> Reg {
        let is_direct = !int.is_wide() && !self.is_softened(element);
        // On the way to a `bfloat`, no more bits are kept than a `float` holds exactly.
        let (float, kept) = if element == BFLOAT && !is_direct { (Type::FLOAT, 24) } else { (element, WORD_BITS) };
        let clean = self.int_clean(int, sign);
        let result = if !int.is_wide() && self.size(clean.top(), sign) <= kept {
            self.cast(sign.choose(CastOp::UiToFp, CastOp::SiToFp), clean.top(), float)
        } else if sign == Sign::Unsigned {
            self.scaled_to_float(&clean, kept, float)
        } else {
            let (magnitude, is_negative) = (self.magnitude(&clean), self.is_negative(&clean));
            let positive = self.scaled_to_float(&magnitude, kept, float);
            let negative = self.pure(Op::FNeg(Flags::empty()), positive.ty, &[positive.value]);
            self.select(is_negative, negative, positive)
        };
        self.rounded(result, element)
    }

    /// Converts the highest `kept` bits, of which the last says whether any lower one is set, and scales the result.
    fn scaled_to_float(&mut self, int: &Int, kept: u32, float: Type) -> Reg {
        let (leading, trailing) = (self.leading_zeros(int), self.trailing_zeros(int));
        let [most, zero] = [int.bits - kept, 0].map(|it| self.number(leading.ty, it.into()));
        let excess = self.binary(BinaryOp::Sub, most, leading);
        let is_exact =
            int.is_wide() && kept == WORD_BITS && int.words[1..].iter().all(|&it| self.constant(it) == Some(0));
        let dropped = if is_exact { zero } else { self.extreme(IntPredicate::Sgt, excess, zero) };
        let is_inexact = self.compare(IntPredicate::Ult, trailing, dropped);
        let sticky = self.resize(is_inexact, self.width(leading.ty), Sign::Unsigned);
        let high = self.int_shift(BinaryOp::LShr, int, dropped);
        let high = self.binary(BinaryOp::Or, high.words[0], sticky);
        let converted = self.cast(CastOp::UiToFp, high, float);
        // A `half` is infinite already if any bit was dropped.
        if is_exact || float == Type::HALF {
            return converted;
        }
        // A larger scale would give infinity too.
        let (fraction, bias) = format(float);
        let largest = self.number(dropped.ty, bias.into());
        let exponent = if int.bits - kept > bias { self.extreme(IntPredicate::Ult, dropped, largest) } else { dropped };
        let exponent = self.resize(exponent, if float == Type::DOUBLE { 64 } else { 32 }, Sign::Unsigned);
        let biased = self.binary_with(BinaryOp::Add, exponent, bias.into());
        let scale = self.binary_with(BinaryOp::Shl, biased, fraction.into());
        let scale = self.bitcast(scale, converted.ty);
        self.float_binary(BinaryOp::FMul, Flags::empty(), converted, scale)
    }

    /// A `double` as it is, and any other as a `float`.
    fn at_least_float(&mut self, reg: Reg) -> Reg {
        if self.types.scalar(reg.ty) == Type::DOUBLE { reg } else { self.cast(CastOp::FpExt, reg, Type::FLOAT) }
    }

    pub(super) fn float_to_int(&mut self, reg: Reg, sign: Sign, bits: u32) -> Int {
        if bits <= WORD_BITS {
            let word = self.types.scalar(self.word_type(bits));
            let converted = self.cast(sign.choose(CastOp::FpToUi, CastOp::FpToSi), reg, word);
            return Int::narrow(bits, Reg { known: Known::NOTHING.within(sign, bits), ..converted });
        }
        let reg = self.at_least_float(reg);
        let ((fraction, bias), raw) = (format(self.types.scalar(reg.ty)), self.float_bits(reg));
        let raw = self.resize(raw, WORD_BITS, Sign::Signed);
        let upper = self.binary_with(BinaryOp::LShr, raw, fraction.into());
        let biased = self.binary_with(BinaryOp::And, upper, (2 * bias + 1).into());
        let lower = self.binary_with(BinaryOp::And, raw, low_ones(fraction));
        let significand = self.binary_with(BinaryOp::Or, lower, 1 << fraction);

        // The significand is a whole number at this exponent.
        let [whole, farthest] = [bias + fraction, WORD_BITS - 1].map(|it| self.number(raw.ty, it.into()));
        let larger = self.extreme(IntPredicate::Ugt, biased, whole);
        let [up, down] = [whole, biased].map(|it| self.binary(BinaryOp::Sub, larger, it));
        let down = self.extreme(IntPredicate::Ult, down, farthest);
        let truncated = self.binary(BinaryOp::LShr, significand, down);
        let truncated = self.int_from(truncated, bits);
        let magnitude = self.int_shift(BinaryOp::Shl, &truncated, up);
        let negates = self.fill(raw, sign);
        self.negate_if(&magnitude, negates)
    }

    pub(super) fn float_to_int_saturating(&mut self, reg: Reg, sign: Sign, bits: u32) -> Int {
        if bits <= WORD_BITS {
            let signature = Signature { result: self.word_type(bits), params: [reg.ty][..].into(), variadic: false };
            let (family, width) = (sign.choose("fptoui.sat", "fptosi.sat"), self.width(signature.result));
            let callee = self.callee(family, signature, |it| [it.result, reg.ty].into(), None);
            let converted = self.call(callee, &[reg.value], self.writer.location());
            return self.int_clamp(&Int::narrow(width, converted), bits, sign);
        }
        let reg = self.at_least_float(reg);
        let (fraction, bias) = format(self.types.scalar(reg.ty));
        // The power of two just beyond the greatest integer, or infinity.
        let beyond = u64::from((bits - u32::from(sign == Sign::Signed)).min(bias + 1) + bias) << fraction;
        let below = sign.choose(0, beyond | u64::from(2 * bias + 2) << fraction);
        let ([least, most], zero) = (self.limits(bits, bits, sign), self.int(bits, 0));
        let mut result = self.float_to_int(reg, sign, bits);
        for (predicate, bound, outcome) in
            [(FloatPredicate::Oge, beyond, most), (FloatPredicate::Ole, below, least), (FloatPredicate::Uno, 0, zero)]
        {
            let bound = self.number(reg.ty, bound);
            let holds = self.float_compare(predicate, reg, bound);
            result = self.int_select(holds, &outcome, &result);
        }
        result
    }
}
