//! The math library for Vulkan, whose own functions are far less accurate than OpenCL's.
//!
//! Each function is a formula over [`Expr`], so running it writes its SPIR-V. One formula serves `float` and `double`
//! with more or fewer terms, and a `float` needs no `double`. None relies on a fused multiply-add, or on whether the
//! device flushes subnormal numbers. `docs/vulkan.md` has the errors that the tests measure.

mod common;
mod exponentials;
mod inverse_trigonometry;
mod logarithms;
mod pair;
pub(crate) mod parts;
mod powers;
mod remainders;
mod special;
mod trigonometry;

use rspirv::spirv::OpenclStd100Op as Cl;

use crate::shader::expr::Expr;
use crate::writer::{Ty, Writer};

pub(crate) use common::{by_floor, formula, fuse_halves, rest};

#[derive(Clone, Copy)]
enum Definition {
    One(for<'a> fn(Expr<'a>) -> Expr<'a>),
    Two(for<'a> fn(Expr<'a>, Expr<'a>) -> Expr<'a>),
    /// The second operand is a 32-bit integer.
    Counted(for<'a> fn(Expr<'a>, Expr<'a>) -> Expr<'a>),
}

/// Of a function with two results, this is the one that goes through a pointer.
fn definition(op: Cl) -> Option<Definition> {
    use Definition::{Counted, One, Two};
    use inverse_trigonometry::Unit::{HalfTurns, Radians};
    Some(match op {
        Cl::exp => One(exponentials::exp),
        Cl::exp2 => One(exponentials::exp2),
        Cl::exp10 => One(exponentials::exp10),
        Cl::expm1 => One(exponentials::expm1),
        Cl::sinh => One(exponentials::sinh),
        Cl::cosh => One(exponentials::cosh),
        Cl::tanh => One(exponentials::tanh),
        Cl::log => One(logarithms::log),
        Cl::log2 => One(logarithms::log2),
        Cl::log10 => One(logarithms::log10),
        Cl::log1p => One(logarithms::log1p),
        Cl::asinh => One(logarithms::asinh),
        Cl::acosh => One(logarithms::acosh),
        Cl::atanh => One(logarithms::atanh),
        Cl::pow => Two(powers::pow),
        Cl::powr => Two(powers::powr),
        Cl::pown => Counted(powers::pown),
        Cl::rootn => Counted(powers::rootn),
        Cl::cbrt => One(|x| x.call(Cl::rootn, &[x.literal(Ty::I32, 3)])),
        Cl::hypot => Two(powers::hypot),
        Cl::sin => One(trigonometry::sin),
        Cl::cos => One(trigonometry::cos),
        Cl::tan => One(trigonometry::tan),
        Cl::sinpi => One(trigonometry::sinpi),
        Cl::cospi => One(trigonometry::cospi),
        Cl::tanpi => One(trigonometry::tanpi),
        Cl::asin => One(|x| Radians.asin(x)),
        Cl::acos => One(|x| Radians.acos(x)),
        Cl::atan => One(|x| Radians.angle(x, x.like(1.0))),
        Cl::atan2 => Two(|y, x| Radians.angle(y, x)),
        Cl::asinpi => One(|x| HalfTurns.asin(x)),
        Cl::acospi => One(|x| HalfTurns.acos(x)),
        Cl::atanpi => One(|x| HalfTurns.angle(x, x.like(1.0))),
        Cl::atan2pi => Two(|y, x| HalfTurns.angle(y, x)),
        Cl::erf => One(special::erf),
        Cl::erfc => One(special::erfc),
        Cl::tgamma => One(special::tgamma),
        Cl::lgamma => One(special::lgamma),
        Cl::lgamma_r => One(special::sign_of_gamma),
        Cl::fmod => Two(remainders::fmod),
        Cl::remainder => Two(remainders::remainder),
        Cl::remquo => Two(remainders::quotient),
        Cl::ldexp => Counted(parts::ldexp),
        Cl::ilogb => One(parts::ilogb),
        Cl::logb => One(parts::logb),
        Cl::frexp => One(parts::frexp_exponent),
        Cl::nextafter => Two(parts::nextafter),
        _ => return None,
    })
}

pub(crate) fn has_routine(op: Cl) -> bool {
    definition(op).is_some()
}

/// Any other function of a `half` is computed as a `float`.
pub(crate) fn takes_half(op: Cl) -> bool {
    matches!(op, Cl::nextafter | Cl::copysign)
}

/// Makes the fragment the routine for one function on one type.
pub(crate) fn write(w: &mut Writer, op: Cl, ty: Ty) {
    let result = if matches!(op, Cl::ilogb | Cl::frexp | Cl::lgamma_r | Cl::remquo) { Ty::I32 } else { ty };
    match definition(op).expect("only routines that exist are called") {
        Definition::One(function) => w.routine(result, [ty], |w, it| w.compute(it, |[x]| function(x))),
        Definition::Two(function) => w.routine(result, [ty; 2], |w, it| w.compute(it, |[x, y]| function(x, y))),
        Definition::Counted(function) => {
            w.routine(result, [ty, Ty::I32], |w, it| w.compute(it, |[x, n]| function(x, n)))
        }
    }
}

/// The coefficients begin with the constant term.
fn polynomial(x: Expr, coefficients: impl DoubleEndedIterator<Item = f64>) -> Expr {
    let mut coefficients = coefficients.rev();
    let highest = x.like(coefficients.next().unwrap_or(0.0));
    coefficients.fold(highest, |sum, coefficient| sum * x + coefficient)
}

fn factorial(n: i32) -> f64 {
    (2..=n).map(f64::from).product()
}

/// 1 for an even number, and -1 for an odd one.
fn alternating(n: i32) -> f64 {
    f64::from(1 - 2 * (n & 1))
}

/// Also true of the infinities.
fn is_integer(x: Expr) -> Expr {
    x.trunc().equals(x)
}
