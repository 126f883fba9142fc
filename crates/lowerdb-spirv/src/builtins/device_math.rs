//! The common functions of NVIDIA's libdevice and AMD's ocml, for a module that does not define them. Many of
//! libdevice's own hold inline assembly, so linking it would not do.

use rspirv::spirv::{Op, OpenclStd100Op as Cl};

use super::math::{instruction, rows};
use super::{Call, Form, Table, core, extended, form};
use crate::writer::{Sign, Ty, Writer};

const ONE: Form = form!(Float: Float);
const TWO: Form = form!(Float: Float, Float);

/// Both libraries have OpenCL's names for these.
const COMMON: &[(Form, &str)] = &[
    (
        ONE,
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1 fabs floor lgamma log \
         log10 log1p log2 logb rint round rsqrt sin sinh sinpi sqrt tan tanh tgamma trunc",
    ),
    (TWO, "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"),
    (form!(Float: Float, Float, Float), "fma"),
    (form!(Float: Float, Words), "ldexp"),
    (form!(Float: Float, Out), "modf"),
    (form!(Float: Float, OutWords), "frexp"),
    (form!(Float: Float, Float, OutWords), "remquo"),
];

const FAST: &str = "cos exp exp10 log log10 log2 sin tan";

fn common() -> impl Iterator<Item = (&'static str, Form, Cl)> {
    let same = rows(COMMON).map(|(form, name)| (name, form, instruction("", name)));
    same.chain([("nearbyint", ONE, Cl::rint), ("scalbn", form!(Float: Float, Words), Cl::ldexp)])
}

pub(super) fn ocml(table: &mut Table) {
    let own = [("pown", form!(Float: Float, Words), Cl::pown), ("sincos", form!(Float: Float, Out), Cl::sincos)];
    for (name, form, op) in common().chain(own) {
        for suffix in ["_f16", "_f32", "_f64"] {
            table.add_joined(&["__ocml_", name, suffix], form, extended(op));
        }
    }
    for name in FAST.split(' ') {
        table.add_joined(&["__ocml_native_", name, "_f32"], ONE, extended(instruction("native_", name)));
    }
}

pub(super) fn libdevice(table: &mut Table) {
    for (name, form, op) in common().chain([("powi", form!(Float: Float, Words), Cl::pown)]) {
        for suffix in ["", "f"] {
            table.add_joined(&["__nv_", name, suffix], form, extended(op));
        }
    }
    for name in FAST.split(' ') {
        table.add_joined(&["__nv_fast_", name, "f"], ONE, extended(instruction("native_", name)));
    }
    table.add("__nv_fast_powf", TWO, extended(Cl::native_powr));
    table.add("__nv_fast_fdividef", TWO, extended(Cl::native_divide));
    table.add(
        "__nv_sincos __nv_sincosf __nv_fast_sincosf",
        form!(Void: Float, Out, Out),
        |w: &mut Writer, call: &Call| {
            let [angle, places @ ..] = call.first::<3>();
            let [_, last] = [0, 1].map(|which| {
                let value = w.compute([angle], |[angle]| angle.call([Cl::sin, Cl::cos][which], &[]));
                w.store(value, places[which], None, false)
            });
            Ok(last)
        },
    );
    table.add("__nv_isnanf __nv_isnand", form!(Condition: Float), core(Op::IsNan));
    table.add("__nv_isinff __nv_isinfd", form!(Condition: Float), core(Op::IsInf));
    table.add("__nv_float_as_int __nv_float_as_uint __nv_double_as_longlong", form!(Bits: Float), core(Op::Bitcast));
    table.add("__nv_int_as_float __nv_uint_as_float __nv_longlong_as_double", form!(Float: Bits), core(Op::Bitcast));
    add_integers(table);
}

fn add_integers(table: &mut Table) {
    for (names, op) in [
        ("__nv_min __nv_llmin", Cl::s_min),
        ("__nv_max __nv_llmax", Cl::s_max),
        ("__nv_umin __nv_ullmin", Cl::u_min),
        ("__nv_umax __nv_ullmax", Cl::u_max),
        ("__nv_mulhi __nv_mul64hi", Cl::s_mul_hi),
        ("__nv_umulhi __nv_umul64hi", Cl::u_mul_hi),
    ] {
        table.add(names, form!(Int: Int, Int), extended(op));
    }
    table.add("__nv_abs __nv_llabs", form!(Int: Int), extended(Cl::s_abs));
    for (names, op) in [("__nv_popc __nv_popcll", Cl::popcount), ("__nv_clz __nv_clzll", Cl::clz)] {
        table.add(names, form!(Words: Int), move |w: &mut Writer, call: &Call| {
            let count = extended(op)(w, &Call { result: call.generic, ..*call })?;
            Ok(w.resize(count, Ty::I32, Sign::Unsigned))
        });
    }
}
