//! Softening: a `bfloat` in an `i16`. It is the upper half of a `float`, in which it is computed, and each result is
//! rounded back.
//!
//! Rounding twice is right for the four basic operations and the square root, since a `float` has more than twice the
//! precision. Anything else is first rounded *to odd*, which keeps the news that it was inexact.

use lowerdb_ir::{BinaryOp, CastOp, Flags, FloatKind, FloatPredicate, IntPredicate, Type};

use super::{Emitter, Lane, Reg, Sign};

pub(super) const BFLOAT: Type = Type::float(FloatKind::BFloat);
pub(super) const SIGN_BIT: u64 = 0x8000;
const QUIET_BIT: u64 = 0x40;

impl Emitter<'_> {
    pub(in crate::legalize) fn is_softened(&self, element: Type) -> bool {
        element == BFLOAT && !self.is_legal(element)
    }

    /// The float in which an element is computed.
    pub(super) fn working_float(&self, element: Type) -> Type {
        if self.is_softened(element) { Type::FLOAT } else { element }
    }

    /// A float in a register that can compute with it.
    pub(super) fn hardened(&mut self, lane: &Lane) -> Reg {
        if !self.is_softened(lane.ty) {
            return lane.regs[0];
        }
        let wide = self.refit(lane.regs[0], 16, 32, None);
        let raised = self.binary_with(BinaryOp::Shl, wide, 16);
        self.bitcast(raised, self.with_lane(raised.ty, Type::FLOAT))
    }

    /// The register of an element from a float that is no narrower, rounded to the nearest.
    pub(super) fn rounded(&mut self, reg: Reg, element: Type) -> Reg {
        if !self.is_softened(element) {
            return self.cast(CastOp::FpTrunc, reg, element);
        }
        let bits = match self.types.scalar(reg.ty) {
            Type::DOUBLE => self.odd_float_bits(reg),
            _ => self.float_bits(reg),
        };
        let upper = self.binary_with(BinaryOp::LShr, bits, 16);
        // Just under a half, or a half for an odd number, so that a tie goes to the even one.
        let is_odd = self.binary_with(BinaryOp::And, upper, 1);
        let half = self.binary_with(BinaryOp::Add, is_odd, 0x7fff);
        let raised = self.binary(BinaryOp::Add, bits, half);
        let nearest = self.binary_with(BinaryOp::LShr, raised, 16);
        let (is_nan, nan) =
            (self.float_compare(FloatPredicate::Uno, reg, reg), self.binary_with(BinaryOp::Or, upper, QUIET_BIT));
        let result = self.select(is_nan, nan, nearest);
        self.resize(result, 16, Sign::Unsigned)
    }

    pub(super) fn float_bits(&mut self, reg: Reg) -> Reg {
        let bits = self.types.float_kind(self.types.scalar(reg.ty)).map_or_else(|| self.width(reg.ty), FloatKind::bits);
        self.bitcast(reg, self.with_lane(reg.ty, self.types.int(bits)))
    }

    /// Of a `double` that is rounded to odd.
    fn odd_float_bits(&mut self, double: Reg) -> Reg {
        let nearest = self.cast(CastOp::FpTrunc, double, Type::FLOAT);
        let back = self.cast(CastOp::FpExt, nearest, Type::DOUBLE);
        let is_inexact = self.float_compare(FloatPredicate::One, back, double);
        // Both have one sign, so their bits are ordered as their magnitudes.
        let [back, exact] = [back, double].map(|it| self.float_bits(it));
        let is_beyond = self.compare(IntPredicate::Ugt, back, exact);
        self.made_odd(nearest, is_inexact, is_beyond)
    }

    /// The bits of the odd one of the two floats around an inexact result. `is_beyond` says whether the nearest one is
    /// the farther from zero.
    fn made_odd(&mut self, nearest: Reg, is_inexact: Reg, is_beyond: Reg) -> Reg {
        let bits = self.float_bits(nearest);
        let step = self.resize(is_beyond, self.width(bits.ty), Sign::Unsigned);
        let towards_zero = self.binary(BinaryOp::Sub, bits, step);
        let odd = self.binary_with(BinaryOp::Or, towards_zero, 1);
        self.select(is_inexact, odd, bits)
    }

    /// In `double` the product is exact, and so is the error of the sum.
    pub(super) fn softened_fma(&mut self, operands: [&Lane; 3]) -> Reg {
        let [left, right, term] = operands.map(|lane| {
            let float = self.hardened(lane);
            self.cast(CastOp::FpExt, float, Type::DOUBLE)
        });
        let mut compute = |op, left, right| self.float_binary(op, Flags::empty(), left, right);
        let product = compute(BinaryOp::FMul, left, right);
        let sum = compute(BinaryOp::FAdd, product, term);
        let term_share = compute(BinaryOp::FSub, sum, product);
        let product_share = compute(BinaryOp::FSub, sum, term_share);
        let errors = [compute(BinaryOp::FSub, product, product_share), compute(BinaryOp::FSub, term, term_share)];
        let error = compute(BinaryOp::FAdd, errors[0], errors[1]);

        let zero = self.number(sum.ty, 0);
        let is_inexact = self.float_compare(FloatPredicate::One, error, zero);
        let [sum_bits, error_bits] = [sum, error].map(|it| self.float_bits(it));
        let signs = self.binary(BinaryOp::Xor, sum_bits, error_bits);
        let is_beyond = self.compare_with(IntPredicate::Slt, signs, 0);
        let odd = self.made_odd(sum, is_inexact, is_beyond);
        let odd = self.bitcast(odd, sum.ty);
        self.rounded(odd, BFLOAT)
    }
}
