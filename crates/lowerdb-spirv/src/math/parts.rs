//! Taking floats apart and putting them together. This is done in integers, which no device flushes.

use rspirv::spirv::FPRoundingMode as Rounding;

use crate::shader::expr::{Expr, Format};
use crate::writer::Ty;

/// Of a finite float that is not zero, without its sign.
#[derive(Clone, Copy)]
pub(crate) struct Unpacked<'a> {
    /// As wide as the float. Its highest bit is the one above the fraction, in a subnormal number too.
    pub digits: Expr<'a>,
    /// Of that bit, in 32 bits.
    pub exponent: Expr<'a>,
}

impl<'a> Unpacked<'a> {
    pub(crate) fn of(x: Expr<'a>) -> Self {
        let (Format { fraction_bits, bias, .. }, magnitude) = (x.format(), x.magnitude());
        let (highest, one) = (magnitude.highest_bit(), 1u64 << fraction_bits);
        let shift = (highest.like(fraction_bits) - highest).max(0);
        let exponent = (magnitude >> fraction_bits).resized(Ty::I32).max(1) - bias - shift;
        Self { digits: magnitude << shift & (one - 1) | one, exponent }
    }

    /// The digits as a float from 2^`exponent` up to twice that.
    pub(super) fn at(self, exponent: i32, ty: Ty) -> Expr<'a> {
        let Format { fraction_bits, bias, .. } = Format::of(ty);
        (self.digits + (((bias + exponent - 1) as u64) << fraction_bits)).cast(ty)
    }
}

/// The bits of a float without its sign, in 64 bits. The highest of `digits` is bit `top`, which is 61 at most.
pub(crate) fn pack<'a>(
    digits: Expr<'a>,
    top: i32,
    exponent: Expr<'a>,
    format: Format,
    rounding: Rounding,
    is_negative: Expr<'a>,
) -> Expr<'a> {
    let (digits, biased) = (digits.resized(Ty::I64), exponent + format.bias);
    let dropped = ((biased.like(1) - biased).max(0) + (top - format.fraction_bits)).min(63);
    let (kept, unit) = (digits >> dropped, digits.like(1) << dropped);
    let rest = digits & (unit - 1);
    let may_grow = match rounding {
        Rounding::RTP => !is_negative,
        Rounding::RTN => is_negative,
        _ => is_negative.like(u64::from(rounding == Rounding::RTE)),
    };
    let grows =
        if rounding == Rounding::RTE { unit.below((rest << 1) + (kept & 1)) } else { may_grow & rest.differs(0) };
    let bits = ((biased.max(1) - 1).resized(Ty::I64) << format.fraction_bits) + kept + grows.resized(Ty::I64);
    bits.unless(biased.gt(2 * format.bias), may_grow.resized(Ty::I64) + (format.infinity() - 1))
}

/// For an exponent that a normal number has.
pub(crate) fn power_of_two(exponent: Expr, ty: Ty) -> Expr {
    let format = Format::of(ty);
    ((exponent + format.bias).resized(ty.as_int()) << format.fraction_bits).cast(ty)
}

/// Zero, an infinity or NaN.
pub(super) fn is_special(x: Expr) -> Expr {
    x.is_zero() | !x.is_finite()
}

pub(super) fn ldexp<'a>(x: Expr<'a>, n: Expr<'a>) -> Expr<'a> {
    let (format, Unpacked { digits, exponent }) = (x.format(), Unpacked::of(x));
    let exponent = exponent + n.max(-(1 << 20)).min(1 << 20);
    let bits = pack(digits, format.fraction_bits, exponent, format, Rounding::RTE, x.has_sign());
    bits.resized(x.ty().as_int()).cast(x.ty()).with_sign_of(x).unless(is_special(x), x)
}

pub(super) fn ilogb(x: Expr) -> Expr {
    Unpacked::of(x).exponent.unless(x.is_zero(), i32::MIN).unless(!x.is_finite(), i32::MAX)
}

pub(super) fn logb(x: Expr) -> Expr {
    Unpacked::of(x).exponent.to_float(x.ty()).unless(x.is_zero(), f64::NEG_INFINITY).unless(!x.is_finite(), x.abs())
}

pub(super) fn frexp_exponent(x: Expr) -> Expr {
    (Unpacked::of(x).exponent + 1).unless(is_special(x), 0)
}

pub(super) fn frexp_fraction(x: Expr) -> Expr {
    Unpacked::of(x).at(-1, x.ty()).with_sign_of(x).unless(is_special(x), x)
}

pub(super) fn nextafter<'a>(x: Expr<'a>, toward: Expr<'a>) -> Expr<'a> {
    // As integers in the order of the floats, where both zeros are 0.
    let [own, other] = [x, toward].map(|it| it.magnitude().unless(it.has_sign(), -it.magnitude()));
    let next = (own + 1).unless(other.lt(own), own - 1);
    let is_negative = x.has_sign().unless(x.is_zero(), toward.has_sign());
    let result = next.abs().cast(x.ty()).negated_if(is_negative).unless(own.equals(other), toward);
    result.unless(x.is_nan() | toward.is_nan(), x + toward)
}
