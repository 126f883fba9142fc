//! Powers and roots, as the exponential of a logarithm that has digits to spare.

use super::exponentials::Exponential;
use super::is_integer;
use super::logarithms::{Precision, logarithm};
use super::pair::Pair;
use crate::shader::expr::Expr;

/// The size of x to a power that is not zero. `raise` applies that power to a logarithm.
fn raised<'a>(x: Expr<'a>, is_inverse: Expr<'a>, raise: impl FnOnce(Pair<'a>) -> Pair<'a>) -> Expr<'a> {
    let result = Exponential::of(raise(logarithm(x, Precision::Exponent))).value();
    let extreme = x.like(0.0).unless(x.is_infinite() ^ is_inverse, f64::INFINITY);
    result.unless(x.is_zero() | x.is_infinite(), extreme).unless(x.abs().equals(1.0), 1.0).unless(x.is_nan(), x)
}

fn is_negative(x: Expr) -> Expr {
    x.has_sign() & !x.is_zero()
}

/// A `float` cannot hold every 32-bit integer.
fn exactly<'a>(n: Expr<'a>, like: Expr<'a>) -> Pair<'a> {
    Pair::sum((n & !0xff).to_float(like.ty()), (n & 0xff).to_float(like.ty()))
}

pub(super) fn pow<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let is_odd = is_integer(y) & !is_integer(y * 0.5);
    raised(x, y.has_sign(), |it| it * y.into())
        .negated_if(x.has_sign() & is_odd)
        .unless(is_negative(x) & x.is_finite() & !is_integer(y) | y.is_nan(), f64::NAN)
        .unless(y.is_zero() | x.equals(1.0), 1.0)
}

pub(super) fn powr<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let has_no_limit = (x.is_zero() | x.is_infinite()) & y.is_zero() | x.equals(1.0) & y.is_infinite();
    raised(x, y.has_sign(), |it| it * y.into()).unless(is_negative(x) | y.is_nan() | has_no_limit, f64::NAN)
}

pub(super) fn pown<'a>(x: Expr<'a>, n: Expr<'a>) -> Expr<'a> {
    raised(x, n.lt(0), |it| it * exactly(n, x)).negated_if(x.has_sign() & (n & 1).equals(1)).unless(n.equals(0), 1.0)
}

pub(super) fn rootn<'a>(x: Expr<'a>, n: Expr<'a>) -> Expr<'a> {
    let is_odd = (n & 1).equals(1);
    let root = raised(x, n.lt(0), |it| it / exactly(n, x)).negated_if(x.has_sign() & is_odd);
    root.unless(n.equals(0) | is_negative(x) & !is_odd, f64::NAN)
}

/// A power of two that brings a size into the range where the sum of a few squares is safe, and its inverse.
pub(super) fn scale_for_squares(largest: Expr) -> [Expr; 2] {
    let power = |exponent: i32| 2f64.powi(exponent * largest.format().pick(1, 8));
    let (is_huge, is_tiny) = (largest.gt(power(50)), largest.lt(power(-40)));
    [1, -1].map(|way| largest.like(1.0).unless(is_huge, power(-70 * way)).unless(is_tiny, power(90 * way)))
}

pub(super) fn hypot<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let [scale, inverse] = scale_for_squares(x.abs().max(y.abs()));
    let [first, second] = [x, y].map(|it| it * scale);
    ((first * first + second * second).sqrt() * inverse).unless(x.is_infinite() | y.is_infinite(), f64::INFINITY)
}
