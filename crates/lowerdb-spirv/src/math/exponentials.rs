//! Exponentials and hyperbolic functions. Multiples of ln 2 are taken off, and the rest is Taylor's series.

use std::f64::consts::{LN_10, LOG2_E};

use rspirv::spirv::OpenclStd100Op as Cl;

use super::pair::{Constant, LN_2, Pair};
use super::parts::power_of_two;
use super::{factorial, polynomial};
use crate::shader::expr::Expr;
use crate::writer::Sign;

/// e^x as (1 + `excess`) * 2^`exponent`. It means nothing for NaN.
#[derive(Clone, Copy)]
pub(super) struct Exponential<'a> {
    excess: Pair<'a>,
    exponent: Expr<'a>,
}

impl<'a> Exponential<'a> {
    pub(super) fn of(x: Pair<'a>) -> Self {
        // Beyond this every result is zero or infinite.
        let (format, limit) = (x.high.format(), x.high.format().pick(110.0, 760.0));
        let (high, low) = (x.high.max(-limit).min(limit), x.high.like(0.0).unless(x.high.abs().lt(limit), x.low));
        let (count, [ln2_high, ln2_low]) = ((high * LOG2_E).rounded(), LN_2.cut_short(format));
        let rest = Pair::sum(high - count * ln2_high, low - count * ln2_low);
        let series = polynomial(rest.high, (2..=format.pick(8, 14)).map(|n| 1.0 / factorial(n)));
        Self { excess: rest.corrected(rest.high * (rest.high * series + rest.low)), exponent: count.to_int() }
    }

    /// It is scaled in two steps, so that neither factor overflows.
    pub(super) fn times(self, factor: Expr<'a>) -> Expr<'a> {
        let first = self.exponent.shift_right(Sign::Signed, 1);
        let digits = Pair::sum(factor.like(1.0), self.excess.high).corrected(self.excess.low).rounded();
        digits * factor * power_of_two(first, factor.ty()) * power_of_two(self.exponent - first, factor.ty())
    }

    pub(super) fn value(self) -> Expr<'a> {
        self.times(self.excess.high.like(1.0))
    }

    fn less_one(self) -> Expr<'a> {
        let (one, digits) = (self.excess.high.like(1.0), self.excess.high.format().fraction_bits + 3);
        let scale = power_of_two(self.exponent.max(-digits).min(digits), one.ty());
        (Pair::sum(scale, -one) + self.excess.scaled(scale)).rounded().unless(self.exponent.gt(digits), self.value())
    }
}

pub(super) fn exp(x: Expr) -> Expr {
    Exponential::of(x.into()).value().unless(x.is_nan(), x)
}

pub(super) fn exp2(x: Expr) -> Expr {
    Exponential::of(LN_2.like(x) * x.into()).value().unless(x.is_nan(), x)
}

pub(super) fn exp10(x: Expr) -> Expr {
    Exponential::of(Constant([LN_10, -2.1707562233822494e-16]).like(x) * x.into()).value().unless(x.is_nan(), x)
}

pub(super) fn expm1(x: Expr) -> Expr {
    Exponential::of(x.into()).less_one().unless(is_own_result(x), x)
}

/// NaN, and what is so small that a function which begins as `x` equals it. That keeps the sign of zero too.
pub(super) fn is_own_result(x: Expr) -> Expr {
    !x.abs().ge(0.5f64.powi(x.format().fraction_bits + 3))
}

pub(super) fn sinh(x: Expr) -> Expr {
    let (size, half) = (x.abs(), x.like(0.5));
    let power = Exponential::of(size.into());
    let excess = power.less_one();
    let near = (excess + excess / (excess + 1.0)) * half;
    near.unless(size.gt(20.0), power.times(half)).with_sign_of(x).unless(is_own_result(x), x)
}

pub(super) fn cosh(x: Expr) -> Expr {
    let half = Exponential::of(x.abs().into()).times(x.like(0.5));
    (half + 0.25 / half.min(1e20)).unless(x.is_nan(), x)
}

pub(super) fn tanh(x: Expr) -> Expr {
    let excess = (x.abs().min(20.0) * 2.0).call(Cl::expm1, &[]);
    (excess / (excess + 2.0)).with_sign_of(x).unless(is_own_result(x), x)
}
