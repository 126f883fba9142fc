//! Inverse trigonometric functions, all as the angle of a point. That is some eighths of a turn and Gregory's series.

use std::f64::consts::{FRAC_1_PI, SQRT_2};

use super::pair::{Constant, PI, Pair};
use super::{alternating, polynomial};
use crate::shader::expr::Expr;

#[derive(Clone, Copy)]
pub(super) enum Unit {
    Radians,
    HalfTurns,
}

/// The other side of a right triangle whose longest is 1. It is NaN if there is none.
fn other_side(x: Expr) -> Expr {
    ((1.0 - x) * (x + 1.0)).sqrt().unless(!x.abs().le(1.0), f64::NAN)
}

impl Unit {
    pub(super) fn asin(self, x: Expr) -> Expr {
        self.angle(x, other_side(x))
    }

    pub(super) fn acos(self, x: Expr) -> Expr {
        self.angle(other_side(x), x)
    }

    pub(super) fn angle<'a>(self, y: Expr<'a>, x: Expr<'a>) -> Expr<'a> {
        let (is_steep, one) = (y.magnitude().gt(x.magnitude()), x.like(1.0));
        let (short, long) = (y.unless(is_steep, x).abs(), x.unless(is_steep, y).abs());
        let slope = (short / long).unless(long.is_infinite() | long.equals(0.0), 0.0).unless(short.is_infinite(), one);
        let is_diagonal = slope.gt(SQRT_2 - 1.0);
        let rest = Pair::from(slope).unless(is_diagonal, Pair::sum(slope, -one) / Pair::sum(slope, one));
        let square = rest.high * rest.high;
        let series = polynomial(square, (1..=x.format().pick(9, 21)).map(|n| alternating(n) / f64::from(2 * n + 1)));
        let rest = rest.corrected(square * (rest.high * series - rest.low));

        // Mirror it in the diagonal, and then in the vertical axis.
        let half_turns = x.like(0.0).unless(is_diagonal, 0.25);
        let half_turns = half_turns.unless(is_steep, 0.5 - half_turns);
        let (half_turns, rest) =
            (half_turns.unless(x.has_sign(), 1.0 - half_turns), rest.unless(is_steep ^ x.has_sign(), -rest));
        let angle = match self {
            Self::Radians => PI.like(x) * half_turns.into() + rest,
            Self::HalfTurns => {
                (rest * Constant([FRAC_1_PI, -1.9678676675182486e-17]).like(x)).safe_from_flushing() + half_turns.into()
            }
        };
        angle.rounded().with_sign_of(y).unless(x.is_nan() | y.is_nan(), f64::NAN)
    }
}
