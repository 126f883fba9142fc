//! Numbers of twice the precision, as the sum of two floats. These are Dekker's and Knuth's exact sums and products.

use std::ops::{Add, Div, Mul, Neg};

use crate::shader::expr::{Expr, Format};

/// A constant as a sum of doubles, each the nearest to what those before it leave.
#[derive(Clone, Copy)]
pub(super) struct Constant<const N: usize = 2>(pub [f64; N]);

pub(super) const PI: Constant<3> = Constant([std::f64::consts::PI, 1.2246467991473532e-16, -2.9947698097183397e-33]);
pub(super) const LN_2: Constant = Constant([std::f64::consts::LN_2, 2.3190468138462996e-17]);

impl<const N: usize> Constant<N> {
    /// The same as a sum of floats of a format.
    pub(super) fn words(self, format: Format) -> [f64; N] {
        let mut rest = self.0[0];
        let single = std::array::from_fn(|_| {
            let word = f64::from((rest + self.0[1]) as f32);
            rest -= word;
            word
        });
        format.pick(single, self.0)
    }

    pub(super) fn like(self, x: Expr) -> Pair {
        let words = self.words(x.format());
        Pair { high: x.like(words[0]), low: x.like(words[1]) }
    }

    /// A first part so short that its product with any exponent is exact, and the rest.
    pub(super) fn cut_short(self, format: Format) -> [f64; 2] {
        let high = f64::from_bits(self.0[0].to_bits() & u64::MAX << format.pick(53 - 15, 53 - 40));
        [high, self.0[0] - high + self.0[1]]
    }
}

/// No operation mixes `low` into `high`, so an overflow spoils `low` alone.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub high: Expr<'a>,
    pub low: Expr<'a>,
}

impl<'a> From<Expr<'a>> for Pair<'a> {
    fn from(high: Expr<'a>) -> Self {
        Self { high, low: high.like(0.0) }
    }
}

impl<'a> Pair<'a> {
    pub(super) fn sum(x: Expr<'a>, y: Expr<'a>) -> Self {
        let high = x + y;
        let from_y = high - x;
        Self { high, low: (x - (high - from_y)) + (y - from_y) }
    }

    pub(super) fn product(x: Expr<'a>, y: Expr<'a>) -> Self {
        let (high, x, y) = (x * y, Self::halves(x), Self::halves(y));
        Self { high, low: x.high * y.high - high + x.high * y.low + x.low * y.high + x.low * y.low }
    }

    /// Each has half of the digits, so that their products are exact.
    fn halves(x: Expr<'a>) -> Self {
        let dropped = x.format().fraction_bits / 2 + 1;
        let high = ((x.bits() + (1u64 << (dropped - 1))) & u64::MAX << dropped).cast(x.ty());
        Self { high, low: x - high }
    }

    /// With `low` below the last digit of `high`, as a factor must be.
    pub(super) fn tidied(self) -> Self {
        Self::sum(self.high, self.low)
    }

    pub(super) fn rounded(self) -> Expr<'a> {
        self.high + self.low
    }

    /// A product so small that some of its parts may have been flushed is better without the others.
    pub(super) fn safe_from_flushing(self) -> Self {
        let Format { bias, fraction_bits, .. } = self.high.format();
        Self { low: self.low.unless(self.high.abs().lt(0.5f64.powi(bias - 3 * fraction_bits)), 0.0), ..self }
    }

    /// Adds what is no larger than `low` may be.
    pub(super) fn corrected(self, by: Expr<'a>) -> Self {
        Self { low: self.low + by, ..self }
    }

    /// By a power of two.
    pub(super) fn scaled(self, by: Expr<'a>) -> Self {
        Self { high: self.high * by, low: self.low * by }
    }

    pub(super) fn unless(self, condition: Expr<'a>, other: Self) -> Self {
        Self { high: self.high.unless(condition, other.high), low: self.low.unless(condition, other.low) }
    }
}

impl Add for Pair<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::sum(self.high, other.high).corrected(self.low + other.low)
    }
}

impl Neg for Pair<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Mul for Pair<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::product(self.high, other.high).corrected(self.high * other.low + self.low * other.high)
    }
}

impl Div for Pair<'_> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let high = self.high / other.high;
        let back = Self::product(high, other.high);
        Self { high, low: (self.high - back.high - back.low + self.low - high * other.low) / other.high }
    }
}
