//! Sine, cosine and tangent. The argument is reduced by quarter turns, and the rest is Taylor's series.

use std::f64::consts::FRAC_2_PI;

use super::exponentials::is_own_result;
use super::pair::{PI, Pair};
use super::parts::Unpacked;
use super::{alternating, factorial, polynomial};
use crate::shader::expr::Expr;
use crate::writer::{Sign, Ty};

/// The binary digits of 2 / pi, from 2^63 down. The largest `double` reads the last.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 20] = [
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
];

/// A positive angle as some quarter turns, of which the low two bits count, and up to an eighth of a turn either way.
#[derive(Clone, Copy)]
struct Angle<'a> {
    quarters: Expr<'a>,
    rest: Pair<'a>,
}

/// Of a whole number.
fn modulo_four(count: Expr) -> Expr {
    (count - (count * 0.25).floor() * 4.0).to_int()
}

impl<'a> Angle<'a> {
    /// Of the size of x. Three words of pi do while few of them cancel.
    fn of_radians(x: Expr<'a>) -> Self {
        let (format, size) = (x.format(), x.abs());
        let is_near = size.lt(2f64.powi(format.pick(13, 36)));
        let count = (size.unless(!is_near, 0.0) * FRAC_2_PI).rounded();
        let [first, second, third] = PI.words(format).map(|word| x.like(-0.5 * word));
        let (most, more) = (Pair::product(count, first), Pair::product(count, second));
        let coarse = Pair::sum(size + most.high, most.low);
        let rest = (coarse + more).corrected(count * third).tidied();
        let [quarters, high, low] =
            Expr::or_rarely([modulo_four(count), rest.high, rest.low], !is_near & x.is_finite(), || {
                let Self { quarters, rest } = Self::of_huge(x);
                [quarters, rest.high, rest.low]
            });
        Self { quarters, rest: Pair { high, low } }
    }

    /// Payne and Hanek's reduction: only the digits of 2 / pi whose product with x is below a full turn are needed.
    fn of_huge(x: Expr<'a>) -> Self {
        let (format, Unpacked { digits, exponent }) = (x.format(), Unpacked::of(x));
        let (digits, first_bit) = (digits.resized(Ty::I64), exponent + (62 - format.fraction_bits));
        let (index, shift, last) = (first_bit >> 6, first_bit & 63, (format.bias + 62 - format.fraction_bits) >> 6);
        let chosen: Vec<_> = (1..=last).map(|it| index.equals(it)).collect();
        let words = [0, 1, 2, 3].map(|word| {
            let later = chosen.iter().zip(&TWO_OVER_PI[word + 1..]);
            later.fold(digits.like(TWO_OVER_PI[word]), |earlier, (&is_chosen, &it)| earlier.unless(is_chosen, it))
        });
        let [high, middle, low] = [0, 1, 2].map(|it| words[it] << shift | words[it + 1] >> 1 >> (shift ^ 63));
        let carried = digits.high_product(low, Sign::Unsigned);
        let lower = digits * middle + carried;
        let upper = digits * high + digits.high_product(middle, Sign::Unsigned) + lower.below(carried).resized(Ty::I64);

        // The two highest bits count quarters. If the next is set, the rest is negative, and its size the complement.
        let fraction = [upper << 2 | lower >> 62, lower << 2];
        let signs = fraction[0].shift_right(Sign::Signed, 63);
        let piece = |it: i32| {
            let bits = ((fraction[it as usize / 4] ^ signs) >> (48 - 16 * (it % 4))).resized(Ty::I32) & 0xffff;
            bits.to_float(x.ty()) * 0.5f64.powi(16 * (it + 1) + 1)
        };
        let half_turns = (1..format.pick(6, 8)).fold(Pair::from(piece(0)), |sum, it| sum + piece(it).into());
        let size = half_turns.tidied() * PI.like(x);
        Self { quarters: ((upper >> 62) - signs).resized(Ty::I32), rest: size.unless(signs.lt(0), -size) }
    }

    /// Of the size of x. Any number without a fraction's bit is even.
    fn of_half_turns(x: Expr<'a>) -> Self {
        let size = x.abs();
        let size = x.like(0.0).unless(size.lt(2f64.powi(x.format().fraction_bits + 1)), size);
        let count = (size * 2.0).rounded();
        Self { quarters: modulo_four(count), rest: (PI.like(x) * (size - count * 0.5).into()).safe_from_flushing() }
    }

    /// Of the rest alone.
    fn sine_and_cosine(self) -> [Expr<'a>; 2] {
        let Pair { high, low } = self.rest;
        let (square, last) = (high * high, high.format().pick(5, 9));
        let series =
            |first: i32, odd: i32| polynomial(square, (first..=last).map(|n| alternating(n) / factorial(2 * n + odd)));
        let sine = high + (high * square * series(1, 1) + low * (1.0 - square * 0.5));
        let cosine = Pair::sum(high.like(1.0), square * -0.5).corrected(square * square * series(2, 0) - high * low);
        [sine, cosine.rounded()]
    }

    /// After so many more quarter turns.
    fn sine(self, more: i32) -> Expr<'a> {
        let ([sine, cosine], quarters) = (self.sine_and_cosine(), self.quarters + more);
        sine.unless((quarters & 1).equals(1), cosine).negated_if((quarters & 2).equals(2))
    }

    fn tangent(self) -> Expr<'a> {
        let ([sine, cosine], is_odd) = (self.sine_and_cosine(), (self.quarters & 1).equals(1));
        sine.unless(is_odd, -cosine) / cosine.unless(is_odd, sine)
    }
}

/// From the result for the size of x.
fn odd<'a>(x: Expr<'a>, result: Expr<'a>) -> Expr<'a> {
    even(x, result.negated_if(x.has_sign()))
}

fn even<'a>(x: Expr<'a>, result: Expr<'a>) -> Expr<'a> {
    result.unless(!x.is_finite(), f64::NAN)
}

pub(super) fn sin(x: Expr) -> Expr {
    odd(x, Angle::of_radians(x).sine(0)).unless(is_own_result(x), x)
}

pub(super) fn cos(x: Expr) -> Expr {
    even(x, Angle::of_radians(x).sine(1))
}

pub(super) fn tan(x: Expr) -> Expr {
    odd(x, Angle::of_radians(x).tangent()).unless(is_own_result(x), x)
}

pub(super) fn sinpi(x: Expr) -> Expr {
    let sine = Angle::of_half_turns(x).sine(0);
    odd(x, sine.unless(sine.is_zero(), 0.0))
}

pub(super) fn cospi(x: Expr) -> Expr {
    let cosine = Angle::of_half_turns(x).sine(1);
    even(x, cosine.unless(cosine.is_zero(), 0.0))
}

pub(super) fn tanpi(x: Expr) -> Expr {
    let angle = Angle::of_half_turns(x);
    let on_axis = x.like(0.0).unless((angle.quarters & 1).equals(1), f64::INFINITY).negated_if(angle.quarters.ge(2));
    odd(x, angle.tangent().unless(angle.rest.high.is_zero(), on_axis))
}
