//! NVIDIA's intrinsics on numbers. Arithmetic with another rounding than to the nearest is here only for sums and
//! products of `float`s.

use rspirv::spirv::{FPRoundingMode, Op, OpenclStd100Op as Cl};

use crate::builtins::conversions::convert;
use crate::builtins::name::Name;
use crate::builtins::{Action, Call, Form, Formula, Table, computed, extended, form};
use crate::shader::expr::Expr;
use crate::writer::{Outcome, Sign, Ty, Val, Writer, refuse};

const ONE: Form = form!(Float: Float);
const TWO: Form = form!(Float: Float, Float);

const FLOATS: [(&str, Form, Formula); 19] = [
    ("fabs", ONE, |[x, ..]| x.call(Cl::fabs, &[])),
    ("floor", ONE, |[x, ..]| x.call(Cl::floor, &[])),
    ("ceil", ONE, |[x, ..]| x.call(Cl::ceil, &[])),
    ("trunc", ONE, |[x, ..]| x.trunc()),
    ("round", ONE, |[x, ..]| x.rounded()),
    ("saturate", ONE, |[x, ..]| x.call(Cl::fclamp, &[x.like(0.0), x.like(1.0)])),
    ("sqrt sqrt.rn sqrt.approx", ONE, |[x, ..]| x.call(Cl::sqrt, &[])),
    ("rsqrt.approx", ONE, |[x, ..]| x.call(Cl::rsqrt, &[])),
    ("rcp.rn rcp.approx", ONE, |[x, ..]| 1.0 / x),
    ("ex2.approx", ONE, |[x, ..]| x.call(Cl::exp2, &[])),
    ("lg2.approx", ONE, |[x, ..]| x.call(Cl::log2, &[])),
    ("sin.approx", ONE, |[x, ..]| x.call(Cl::sin, &[])),
    ("cos.approx", ONE, |[x, ..]| x.call(Cl::cos, &[])),
    ("fmin", TWO, |[x, y, _]| x.call(Cl::fmin, &[y])),
    ("fmax", TWO, |[x, y, _]| x.call(Cl::fmax, &[y])),
    ("add.rn", TWO, |[x, y, _]| x + y),
    ("mul.rn", TWO, |[x, y, _]| x * y),
    ("div.rn div.approx div.full", TWO, |[x, y, _]| x / y),
    ("fma.rn", form!(Float: Float, Float, Float), |[x, y, z]| x.call(Cl::fma, &[y, z])),
];

const INTEGERS: [(&str, Sign); 4] =
    [("i", Sign::Signed), ("ui", Sign::Unsigned), ("ll", Sign::Signed), ("ull", Sign::Unsigned)];

const ROUNDINGS: [(&str, FPRoundingMode); 4] = [
    (".rn", FPRoundingMode::RTE),
    (".rz", FPRoundingMode::RTZ),
    (".rm", FPRoundingMode::RTN),
    (".rp", FPRoundingMode::RTP),
];

pub(super) fn intrinsics(table: &mut Table) {
    for (names, form, formula) in FLOATS {
        let action = move |w: &mut Writer, call: &Call| {
            w.fragment.forbids_contraction = true;
            computed(formula)(w, call)
        };
        for (name, ty) in names.split(' ').flat_map(|name| ["", ".f", ".d"].map(|it| (name, it))) {
            add_with_flushing(table, &["nvvm.", name], ty, form, action);
        }
    }
    for (name, sign) in INTEGERS {
        table.add_joined(&["nvvm.mulhi.", name], form!(Int: Int, Int), extended(sign.pick(Cl::s_mul_hi, Cl::u_mul_hi)));
        table.add_joined(&["nvvm.mul24.", name], form!(U32: U32, U32), move |w: &mut Writer, call: &Call| {
            Ok(w.compute(call.first(), |[x, y]| (x << 8).shift_right(sign, 8) * (y << 8).shift_right(sign, 8)))
        });
        for (float, (suffix, rounding)) in ["f", "d"].into_iter().flat_map(|float| ROUNDINGS.map(|it| (float, it))) {
            let action = move |w: &mut Writer, call: &Call| rounded(w, call, sign, rounding);
            add_with_flushing(table, &["nvvm.", float, "2", name, suffix], "", form!(OtherInt: Float), action);
            table.add_joined(&["nvvm.", name, "2", float, suffix], form!(OtherFloat: Int), action);
        }
    }
    for (suffix, rounding) in ROUNDINGS {
        let action = move |w: &mut Writer, call: &Call| rounded(w, call, Sign::Signed, rounding);
        table.add_joined(&["nvvm.d2f", suffix], form!(OtherFloat: Float), action);
    }
    for (suffix, rounding) in ROUNDINGS.into_iter().skip(1) {
        for (name, form) in [("add", TWO), ("mul", TWO), ("fma", form!(Float: Float, Float, Float))] {
            let action = move |w: &mut Writer, call: &Call| directed(w, call, name == "add", rounding);
            add_with_flushing(table, &["nvvm.", name, suffix], ".f", form, action);
        }
    }
    add_words(table);
}

/// Adds an intrinsic, and its twin with `.ftz` before the type, which flushes the floats that it takes and gives.
fn add_with_flushing(table: &mut Table, stem: &[&str], ty: &str, form: Form, action: impl Action + Copy) {
    let stem = stem.concat();
    table.add_joined(&[&stem, ty], form, action);
    table.add_joined(&[&stem, ".ftz", ty], form, move |w: &mut Writer, call: &Call| {
        let arguments: Vec<_> = call.arguments.iter().map(|&it| flushed(w, it)).collect();
        let result = action(w, &Call { arguments: &arguments, ..*call })?;
        Ok(if result.ty.is_float() { flushed(w, result) } else { result })
    });
}

/// A product of `float`s is exact as a `double`. A sum is rounded to odd there, so that rounding it again does no harm.
fn directed(w: &mut Writer, call: &Call, is_sum: bool, rounding: FPRoundingMode) -> Outcome {
    if call.generic != Ty::FLOAT {
        return refuse("this intrinsic is for a `float`");
    }
    w.fragment.forbids_contraction = true;
    let wide: Vec<_> = call.arguments.iter().map(|&it| w.op(Op::FConvert, Ty::DOUBLE, [it])).collect();
    let first = if is_sum { wide[0] } else { w.compute([wide[0], wide[1]], |[x, y]| x * y) };
    let value = wide.get(2 - usize::from(is_sum)).map_or(first, |&second| {
        w.compute([first, second], |[x, y]| {
            let sum = x + y;
            let of_second = sum - x;
            let error = (x - (sum - of_second)) + (y - of_second);
            let is_past = error.has_sign().resized(Ty::I64) ^ sum.has_sign().resized(Ty::I64);
            let odd = sum.unless(sum.is_finite() & !error.is_zero(), ((sum.bits() - is_past) | 1).cast(Ty::DOUBLE));
            // Downward, terms that cancel leave the negative zero.
            if rounding == FPRoundingMode::RTN {
                odd.unless(sum.is_zero(), ((x.bits() | y.bits()) & x.format().sign()).cast(Ty::DOUBLE))
            } else {
                odd
            }
        })
    });
    rounded(w, &Call { arguments: &[value], generic: Ty::DOUBLE, ..*call }, Sign::Signed, rounding)
}

fn add_words(table: &mut Table) {
    for (name, shift) in [("nvvm.d2i.lo", 0), ("nvvm.d2i.hi", 32)] {
        table.add(name, form!(U32: Float), move |w: &mut Writer, call: &Call| {
            Ok(w.compute(call.first(), |[x]| (x.bits().resized(Ty::I64) >> shift).resized(Ty::I32)))
        });
    }
    // Its name ends in `.i2d`, which passes for a type.
    table.add("nvvm.lohi", form!(Float: U32, U32), |w: &mut Writer, call: &Call| {
        Ok(w.compute(call.first(), |[low, high]| joined(low, high).cast(Ty::DOUBLE)))
    });
    // Each four bits pick one of eight bytes, and the highest of them asks for its sign alone.
    table.add("nvvm.prmt", form!(U32: U32, U32, U32), |w: &mut Writer, call: &Call| {
        Ok(w.compute(call.first(), |[low, high, picks]| {
            let all = joined(low, high);
            (0..4).fold(picks.like(0), |result, place| {
                let pick = picks >> (4 * place);
                let byte = (all >> ((pick & 7) << 3).resized(Ty::I64)).resized(Ty::I32) & 0xff;
                result | byte.unless((pick & 8).differs(0), (byte >> 7) * 0xff) << (8 * place)
            })
        }))
    });
}

fn joined<'a>(low: Expr<'a>, high: Expr<'a>) -> Expr<'a> {
    low.resized(Ty::I64) | high.resized(Ty::I64) << 32
}

/// A subnormal number becomes the zero of its sign.
fn flushed(w: &mut Writer, value: Val) -> Val {
    w.compute([value], |[x]| {
        x.unless(x.magnitude().below(1u64 << x.format().fraction_bits), (x.bits() & x.format().sign()).cast(x.ty()))
    })
}

/// One to an integer saturates. It makes 0 of NaN, or the highest bit alone if either side has 64 bits.
fn rounded(w: &mut Writer, call: &Call, sign: Sign, rounding: FPRoundingMode) -> Outcome {
    let (mut name, ty) = (Name::new("", ""), call.result);
    name.rounding = Some(rounding);
    let converted = convert(w, &Call { name: &name, ..*call }, [sign; 2], ty.is_int())?;
    let for_nan = u64::from(call.generic.bits().max(ty.bits()) == 64) << (ty.bits() - 1);
    Ok(if ty.is_int() {
        w.compute([converted, call.arguments[0]], |[whole, x]| whole.unless(x.is_nan(), for_nan))
    } else {
        converted
    })
}
