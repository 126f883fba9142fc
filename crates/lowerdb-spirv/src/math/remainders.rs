//! Exact remainders, by long division of the digits.

use rspirv::spirv::OpenclStd100Op as Cl;

use super::parts::Unpacked;
use crate::shader::expr::Expr;
use crate::writer::Ty;

/// The sizes of x and y in units of half the last digit of y, and the low bits of their quotient.
struct Division<'a> {
    rest: Expr<'a>,
    divisor: Expr<'a>,
    quotient: Expr<'a>,
    /// Of a unit.
    exponent: Expr<'a>,
    /// Whether x is its own remainder, being less than half of y. The other fields then mean nothing.
    is_small: Expr<'a>,
}

impl<'a> Division<'a> {
    fn toward_zero(x: Expr<'a>, y: Expr<'a>) -> Self {
        let (fraction_bits, [dividend, by]) = (x.format().fraction_bits, [x, y].map(Unpacked::of));
        let (divisor, places) = (by.digits.resized(Ty::I64) << 1, dividend.exponent - by.exponent + 1);
        let first = [dividend.digits.resized(Ty::I64), divisor.like(0), places.max(0)];
        let [rest, quotient, _] = Expr::repeat(first, |[rest, quotient, places]| {
            let step = places.min(61 - fraction_bits);
            let (raised, left) = (rest << step, places - step);
            let digits = raised / divisor;
            ([raised - digits * divisor, (quotient << step) + digits, left], left.gt(0))
        });
        let is_small = places.lt(0) | x.is_zero() | y.is_infinite();
        Self { rest, divisor, quotient, exponent: by.exponent - (fraction_bits + 1), is_small }
    }

    /// A tie goes to the even quotient.
    fn rounded(self) -> Self {
        let is_past = self.divisor.below((self.rest << 1) + (self.quotient & 1));
        Self {
            rest: self.rest.unless(is_past, self.rest - self.divisor),
            quotient: self.quotient + is_past.resized(Ty::I64),
            ..self
        }
    }

    fn remainder(self, x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
        let size = self.rest.to_float(x.ty()).call(Cl::ldexp, &[self.exponent]);
        size.negated_if(x.has_sign()).unless(self.is_small, x).unless(has_none(x, y), f64::NAN)
    }
}

fn has_none<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    !x.is_finite() | y.is_nan() | y.is_zero()
}

pub(super) fn fmod<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    Division::toward_zero(x, y).remainder(x, y)
}

pub(super) fn remainder<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    Division::toward_zero(x, y).rounded().remainder(x, y)
}

/// Its low seven bits, with its sign.
pub(super) fn quotient<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let division = Division::toward_zero(x, y).rounded();
    let size = (division.quotient.resized(Ty::I32) & 0x7f).unless(division.is_small | has_none(x, y), 0);
    size.unless(x.has_sign() ^ y.has_sign(), -size)
}
