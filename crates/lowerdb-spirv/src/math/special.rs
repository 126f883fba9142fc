//! The error and gamma functions.

use std::f64::consts::FRAC_2_SQRT_PI;

use rspirv::spirv::OpenclStd100Op as Cl;

use super::exponentials::Exponential;
use super::logarithms::{Precision, logarithm, logarithm_of_pair};
use super::pair::{Constant, PI, Pair};
use super::{alternating, factorial, is_integer, polynomial};
use crate::shader::expr::Expr;
use crate::writer::Ty;

/// Polynomials for (1 + 2 x) exp(x^2) erfc(x) in (x - k) / (x + k), with k first. Each interpolates it at the
/// Chebyshev points of the x from 0.5 to where `erfc` underflows: 10.2 and 27.4.
#[rustfmt::skip]
const SINGLE_TAIL: (f64, &[f64]) = (2.0, &[
    1.27697839, -0.0927637823, -0.166030903, 0.164049346, -0.0542101388, -0.00801115407, 0.00865411814, 0.00116507141,
    -0.00125852147, -0.000246739125,
]);
#[rustfmt::skip]
const DOUBLE_TAIL: (f64, &[f64]) = (4.0, &[
    1.2329951186255526, -0.13962111684056253, 0.015379652102619146, 0.06809705425469509, -0.10103906603626144,
    0.09373283499827335, -0.06633036581341831, 0.037167515538492894, -0.016197734040610343, 0.005031969972127726,
    -0.0007577734320318695, -0.00019925668993083735, 0.0001506224234641003, -2.4399081639979843e-05,
    -1.1224541959289625e-05, 5.708896432156136e-06, 2.9925346841352155e-07, -8.229584747303857e-07,
    6.729346339527509e-08, 1.0602835077736987e-07, -1.2324774826519212e-08, -1.060594984292844e-08,
]);

/// Those of even index from 2 on, as fractions.
#[rustfmt::skip]
const BERNOULLI: [(f64, f64); 10] = [
    (1.0, 6.0), (-1.0, 30.0), (1.0, 42.0), (-1.0, 30.0), (5.0, 66.0), (-691.0, 2730.0), (7.0, 6.0), (-3617.0, 510.0),
    (43867.0, 798.0), (-174611.0, 330.0),
];
/// From here on Stirling's series is accurate.
const STIRLING_START: i32 = 8;

/// Taylor's series, for sizes below 0.5.
fn erf_near_zero(x: Expr) -> Expr {
    let term = |n: i32| alternating(n) * FRAC_2_SQRT_PI / (factorial(n) * f64::from(2 * n + 1));
    x * polynomial(x * x, (0..=x.format().pick(6, 12)).map(term))
}

/// Of a size from 0.5 on.
fn erfc_of_size(x: Expr) -> Expr {
    let (size, (center, coefficients)) =
        (x.abs().min(x.format().pick(11.0, 28.0)), x.format().pick(SINGLE_TAIL, DOUBLE_TAIL));
    let scaled = polynomial((size - center) / (size + center), coefficients.iter().copied());
    Exponential::of(-Pair::product(size, size)).times(scaled / (size * 2.0 + 1.0))
}

pub(super) fn erf(x: Expr) -> Expr {
    erf_near_zero(x).unless(x.abs().ge(0.5), (1.0 - erfc_of_size(x)).with_sign_of(x))
}

pub(super) fn erfc(x: Expr) -> Expr {
    let tail = erfc_of_size(x);
    (1.0 - erf_near_zero(x)).unless(x.ge(0.5), tail).unless(x.le(-0.5), 2.0 - tail)
}

/// The logarithm of the size of the gamma function. `size` is that of x, or else past where the result matters.
fn log_gamma<'a>(x: Expr<'a>, size: Expr<'a>) -> Pair<'a> {
    // Gamma(size) is Gamma(z) over `size` and the `factors`.
    let (is_small, after) =
        (size.lt(f64::from(STIRLING_START)), |step: i32| Pair::sum(size, size.like(f64::from(step))));
    let factors = Pair::from(x.like(1.0))
        .unless(is_small, (2..STIRLING_START).fold(after(1), |product, step| product * after(step)));
    let z = after(1).unless(is_small, after(STIRLING_START));
    let inverse = 1.0 / z.high;
    let term = |(index, &(numerator, denominator)): (usize, &(f64, f64))| {
        numerator / (denominator * ((2 * index + 2) * (2 * index + 1)) as f64)
    };
    let series =
        inverse * polynomial(inverse * inverse, BERNOULLI[..x.format().pick(3, 10)].iter().enumerate().map(term));
    let log_root_of_turn = Constant([0.9189385332046728, -3.8782941580672414e-17]).like(x);
    let power = (z + x.like(-0.5).into()) * logarithm_of_pair(z, Precision::Exponent);
    let shifted = power + -z + log_root_of_turn + series.into() + -logarithm_of_pair(factors, Precision::Exponent);

    // For a negative x, Gamma(x) Gamma(1 - x) is pi / sin(pi x). Near zero that is 1 / x, as for a positive one.
    let is_reflected = x.lt(-1e-20);
    let sine = Pair::from(x.call(Cl::sinpi, &[]).abs()) / PI.like(x);
    let (divisor, correction) =
        (size.unless(is_reflected, sine.high), x.like(0.0).unless(is_reflected, sine.low / sine.high));
    (shifted.unless(is_reflected, -shifted) + -logarithm(divisor, Precision::Exponent).corrected(correction)).tidied()
}

fn is_pole(x: Expr) -> Expr {
    x.is_zero() | x.le(-1.0) & is_integer(x)
}

fn has_negative_gamma(x: Expr) -> Expr {
    x.has_sign() & (x.gt(-1.0) | !is_integer(x.floor() * 0.5))
}

pub(super) fn tgamma(x: Expr) -> Expr {
    let size = Exponential::of(log_gamma(x, x.abs().min(200.0))).value().unless(x.is_zero(), f64::INFINITY);
    size.negated_if(has_negative_gamma(x)).unless(is_pole(x) & !x.is_zero() | x.is_nan(), f64::NAN)
}

pub(super) fn lgamma(x: Expr) -> Expr {
    let (size, is_huge) = (x.abs(), x.gt(1e20));
    let result = log_gamma(x, size.min(1e20)).high.unless(is_huge, size * (size.call(Cl::log, &[]) - 1.0));
    result.unless(x.equals(1.0) | x.equals(2.0), 0.0).unless(is_pole(x), f64::INFINITY).unless(x.is_nan(), x)
}

/// OpenCL gives 0 at a pole.
pub(super) fn sign_of_gamma(x: Expr) -> Expr {
    x.literal(Ty::I32, 1).unless(has_negative_gamma(x), -1).unless(is_pole(x), 0)
}
