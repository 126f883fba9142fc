//! Logarithms and inverse hyperbolic functions, from the series of ln m = 2 atanh((m - 1) / (m + 1)) for m near 1.

use std::f64::consts::{LN_2, LOG2_E, LOG10_E, SQRT_2};

use rspirv::spirv::OpenclStd100Op as Cl;

use super::exponentials::is_own_result;
use super::pair::{self, Constant, Pair};
use super::parts::Unpacked;
use super::polynomial;
use crate::shader::expr::Expr;
use crate::writer::Ty;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    /// A few bits more than the format has.
    Result,
    /// Some eleven more, which an exponential then uses up.
    Exponent,
}

/// Of the size of a finite number that is not zero.
pub(super) fn logarithm(x: Expr, precision: Precision) -> Pair {
    let (format, parts) = (x.format(), Unpacked::of(x));
    let digits = parts.at(0, x.ty());
    let is_high = digits.gt(SQRT_2);
    let (near_one, count) =
        (digits.unless(is_high, digits * 0.5), (parts.exponent + is_high.resized(Ty::I32)).to_float(x.ty()));
    let ratio = Pair::from(near_one - 1.0) / Pair::sum(near_one, x.like(1.0));
    let (square, doubled) = (ratio.high * ratio.high, ratio.scaled(x.like(2.0)));
    let series = |first: i32, last: i32| polynomial(square, (first..=last).map(|n| 2.0 / f64::from(2 * n + 1)));
    let own = if precision == Precision::Result {
        doubled.corrected(square * (ratio.high * series(1, format.pick(5, 11)) + doubled.low))
    } else {
        let cube = ratio * ratio * ratio;
        let two_thirds = Constant([2.0 / 3.0, 3.700743415417188e-17]).like(x);
        doubled + (cube * two_thirds).corrected(cube.rounded() * square * series(2, format.pick(7, 13)))
    };
    let [ln2_high, ln2_low] = pair::LN_2.cut_short(format);
    (Pair { high: count * ln2_high, low: count * ln2_low } + own).tidied()
}

/// Of a positive pair.
pub(super) fn logarithm_of_pair(x: Pair, precision: Precision) -> Pair {
    logarithm(x.high, precision).corrected(x.low / x.high)
}

fn with_special_cases<'a>(x: Expr<'a>, result: Pair<'a>) -> Expr<'a> {
    result.rounded().unless(!x.is_finite(), x).unless(x.has_sign(), f64::NAN).unless(x.is_zero(), f64::NEG_INFINITY)
}

pub(super) fn log(x: Expr) -> Expr {
    with_special_cases(x, logarithm(x, Precision::Result))
}

pub(super) fn log2(x: Expr) -> Expr {
    with_special_cases(x, logarithm(x, Precision::Result) * Constant([LOG2_E, 2.0355273740931033e-17]).like(x))
}

pub(super) fn log10(x: Expr) -> Expr {
    with_special_cases(x, logarithm(x, Precision::Result) * Constant([LOG10_E, 1.098319650216765e-17]).like(x))
}

pub(super) fn log1p(x: Expr) -> Expr {
    let sum = Pair::sum(x.like(1.0), x);
    with_special_cases(sum.high, logarithm_of_pair(sum, Precision::Result)).unless(is_own_result(x), x)
}

/// `ln(1 + excess)`, but `ln(2 x)` where x is so large that its square hides 1.
fn far_or_near<'a>(x: Expr<'a>, excess: Expr<'a>) -> Expr<'a> {
    let is_far = x.gt(1e9);
    excess.unless(is_far, x - 1.0).call(Cl::log1p, &[]) + x.like(0.0).unless(is_far, LN_2)
}

pub(super) fn asinh(x: Expr) -> Expr {
    let (size, square) = (x.abs(), x * x);
    far_or_near(size, size + square / ((square + 1.0).sqrt() + 1.0)).with_sign_of(x).unless(is_own_result(x), x)
}

pub(super) fn acosh(x: Expr) -> Expr {
    let above = x - 1.0;
    far_or_near(x, above + (above * (x + 1.0)).sqrt()).unless(!x.ge(1.0), f64::NAN)
}

pub(super) fn atanh(x: Expr) -> Expr {
    let size = x.abs();
    let result = ((size * 2.0 / (1.0 - size)).call(Cl::log1p, &[]) * 0.5).unless(size.equals(1.0), f64::INFINITY);
    result.with_sign_of(x).unless(size.gt(1.0), f64::NAN).unless(is_own_result(x), x)
}
