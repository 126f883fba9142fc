//! The functions that are short enough to be written in place: the common and the geometric ones, and a few others.

use std::f64::consts::{LOG2_10, LOG10_2, PI};

use rspirv::spirv::{Op, OpenclStd100Op as Cl};

use super::pair::Pair;
use super::parts::frexp_fraction;
use super::powers::scale_for_squares;
use crate::shader::expr::{Expr, Format};
use crate::writer::Ty;

/// `None` for any other function. Operands that it does not take repeat the last one.
pub(crate) fn formula<'a>(op: Cl, ty: Ty, [x, y, z]: [Expr<'a>; 3]) -> Option<Expr<'a>> {
    Some(match op {
        Cl::copysign => x.with_sign_of(y),
        Cl::round => {
            (x.trunc() + x.like(0.0).unless((x - x.trunc()).abs().ge(0.5), 1.0).with_sign_of(x)).with_sign_of(x)
        }
        Cl::fdim => (x - y).unless(x.le(y), 0.0),
        Cl::maxmag => x.call(Cl::fmax, &[y]).unless(x.abs().gt(y.abs()), x).unless(y.abs().gt(x.abs()), y),
        Cl::minmag => x.call(Cl::fmin, &[y]).unless(x.abs().lt(y.abs()), x).unless(y.abs().lt(x.abs()), y),
        Cl::nan => {
            let format = Format::of(ty);
            (x & (format.sign() - 1) | format.infinity() | 1u64 << (format.fraction_bits - 1)).cast(ty)
        }
        Cl::rsqrt | Cl::native_recip | Cl::half_recip => 1.0 / if op == Cl::rsqrt { x.sqrt() } else { x },
        Cl::native_divide | Cl::half_divide => x / y,
        Cl::native_exp10 => (x * LOG2_10).call(Cl::native_exp2, &[]),
        Cl::native_log10 => x.call(Cl::native_log2, &[]) * LOG10_2,
        Cl::fclamp => x.call(Cl::fmax, &[y]).call(Cl::fmin, &[z]),
        Cl::degrees => x * (180.0 / PI),
        Cl::radians => x * (PI / 180.0),
        Cl::mix => x + (y - x) * z,
        Cl::step => x.like(1.0).unless(y.lt(x), 0.0),
        Cl::smoothstep => {
            let along = ((z - x) / (y - x)).max(0.0).min(1.0);
            along * along * (3.0 - along * 2.0)
        }
        Cl::sign => x.like(1.0).with_sign_of(x).unless(x.is_zero(), x).unless(x.is_nan(), 0.0),
        Cl::cross => cross(x, y),
        Cl::length => length(x),
        Cl::distance => length(x - y),
        Cl::normalize => normalize(x),
        Cl::fast_length => squares(x).sqrt(),
        Cl::fast_distance => squares(x - y).sqrt(),
        Cl::fast_normalize => {
            let sum = squares(x);
            (x * spread(sum.call(Cl::rsqrt, &[]), x)).unless(sum.equals(0.0), x)
        }
        _ => return None,
    })
}

/// `trunc` or `rint`. lavapipe's own leave a `double` above 2^24 as it is, and round one near a half as a `float`.
pub(crate) fn by_floor(op: Cl, x: Expr) -> Expr {
    let (size, below) = (x.abs(), x.abs().floor());
    if op == Cl::trunc {
        return below.with_sign_of(x);
    }
    let (fraction, is_odd) = (size - below, (below * 0.5).floor().differs(below * 0.5));
    below.unless(fraction.gt(0.5) | fraction.equals(0.5) & is_odd, below + 1.0).with_sign_of(x)
}

/// `fma`, which lavapipe rounds twice for a `half`. The product is exact in a `float`, and a sum that is not gets an
/// odd last digit, so that it rounds to a `half` as the exact one would.
pub(crate) fn fuse_halves(operands: [Expr; 3]) -> Expr {
    let [x, y, z] = operands.map(|it| it.to_float(Ty::FLOAT));
    let Pair { high, low } = Pair::sum(x * y, z);
    let below = high.bits() - (high.has_sign() ^ low.has_sign()).resized(Ty::I32);
    high.unless(low.abs().gt(0.0), (below | 1).cast(Ty::FLOAT)).to_float(Ty::HALF)
}

/// The first result of `fract`, `modf` or `frexp`, given the second.
pub(crate) fn rest<'a>(op: Cl, x: Expr<'a>, second: Expr<'a>) -> Expr<'a> {
    match op {
        Cl::frexp => frexp_fraction(x),
        Cl::modf => (x - second).unless(x.is_infinite(), 0.0).with_sign_of(x),
        _ => {
            let (below_one, edge) = ((x.like(1.0).bits() - 1).cast(x.ty()), x.like(0.0).with_sign_of(x));
            (x - second).min(below_one).unless(x.is_infinite() | x.is_zero(), edge).unless(x.is_nan(), x)
        }
    }
}

fn spread<'a>(scalar: Expr<'a>, like: Expr<'a>) -> Expr<'a> {
    scalar.write(|w| w.splat(scalar.val, like.ty().lanes()))
}

fn squares(x: Expr) -> Expr {
    if x.ty().is_vector() { x.write(|w| w.op(Op::Dot, x.ty().scalar(), [x.val; 2])) } else { x * x }
}

fn largest_lane(x: Expr) -> Expr {
    let sizes = x.abs();
    (1..x.ty().lanes()).fold(sizes.lane(0), |largest, lane| largest.max(sizes.lane(lane)))
}

fn length(x: Expr) -> Expr {
    let [scale, inverse] = scale_for_squares(largest_lane(x));
    squares(x * spread(scale, x)).sqrt() * inverse
}

/// Infinite lanes outweigh all others.
fn normalize(x: Expr) -> Expr {
    let largest = largest_lane(x);
    let finite = (x * spread(scale_for_squares(largest)[0], x))
        .unless(largest.is_infinite(), (x * 0.0).unless(x.is_infinite(), x.like(1.0).with_sign_of(x)));
    let sum = squares(finite);
    (finite / spread(sum.sqrt(), x)).unless(sum.equals(0.0), x)
}

/// A fourth lane is zero.
fn cross<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let lane = |[next, last]: [u32; 2]| (x.lane(next) * y.lane(last) - x.lane(last) * y.lane(next)).val;
    let (lanes, zero) = ([[1, 2], [2, 0], [0, 1]].map(lane), x.write(|w| w.zero(x.ty().scalar())).val);
    x.write(|w| w.by_lanes(x.ty(), |_, index| lanes.get(index as usize).copied().unwrap_or(zero)))
}
