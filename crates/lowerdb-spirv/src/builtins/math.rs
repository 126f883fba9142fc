//! The math, integer, common and geometric functions: the instructions of `OpenCL.std` on numbers.

use rspirv::grammar::OPENCL_STD_100_INSTRUCTION_TABLE;
use rspirv::spirv::{Op, OpenclStd100Op as Cl};

use super::{Call, Form, Table, core, extended, form};
use crate::writer::{Outcome, Ty, Writer, refuse};

/// By their names in `OpenCL.std`, which are OpenCL C's too.
const PLAIN: &[(Form, &str)] = &[
    (
        form!(Float: Float),
        "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf erfc exp exp10 \
         exp2 expm1 fabs floor lgamma log log10 log1p log2 logb radians rint round rsqrt sign sin sinh sinpi sqrt tan \
         tanh tanpi tgamma trunc half_cos half_exp half_exp10 half_exp2 half_log half_log10 half_log2 half_recip \
         half_rsqrt half_sin half_sqrt half_tan native_cos native_exp native_exp10 native_exp2 native_log native_log10 \
         native_log2 native_recip native_rsqrt native_sin native_sqrt native_tan",
    ),
    (
        form!(Float: Float, Float),
        "atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder half_divide half_powr \
         native_divide native_powr",
    ),
    (form!(Float: Float, Spread), "fmax fmin fmax_common fmin_common"),
    (form!(Float: Float, Float, Float), "fma mad"),
    (form!(Float: Float, Float, Spread), "mix"),
    (form!(Float: Float, Spread, Spread), "fclamp"),
    (form!(Float: Spread, Float), "step"),
    (form!(Float: Spread, Spread, Float), "smoothstep"),
    (form!(Float: Float, Out), "fract modf sincos"),
    (form!(Float: Float, OutWords), "frexp lgamma_r"),
    (form!(Float: Float, Float, OutWords), "remquo"),
    (form!(Float: Float, SpreadWords), "ldexp pown rootn"),
    (form!(Words: Float), "ilogb"),
    (form!(Float: Bits), "nan"),
    (form!(Lane: Point), "length fast_length"),
    (form!(Lane: Point, Point), "distance fast_distance"),
    (form!(Point: Point), "normalize fast_normalize"),
    (form!(Int: Int), "clz ctz popcount"),
    (form!(Int: Int, Int), "rotate"),
    (form!(Number: Number, Number, Number), "bitselect"),
    (form!(Number: Number, Number, Bits), "select"),
];

/// Each has one instruction with `s_` before its name, and one with `u_`.
const BY_SIGN: &[(Form, &str)] = &[
    (form!(Int: Int), "abs"),
    (form!(Int: Int, Int), "abs_diff add_sat hadd mul_hi rhadd sub_sat"),
    (form!(Int: Int, Spread), "max min"),
    (form!(Int: Int, Int, Int), "mad_hi mad_sat"),
    (form!(Int: Int, Spread, Spread), "clamp"),
    (form!(Word: Word, Word), "mul24"),
    (form!(Word: Word, Word, Word), "mad24"),
    (form!(Doubled: Int, Int), "upsample"),
];

pub(super) fn rows(table: &'static [(Form, &str)]) -> impl Iterator<Item = (Form, &'static str)> {
    table.iter().flat_map(|&(form, names)| names.split(' ').map(move |name| (form, name)))
}

pub(super) fn instruction(prefix: &str, name: &str) -> Cl {
    let found = OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|it| it.opname.strip_prefix(prefix) == Some(name));
    found.and_then(|it| Cl::from_u32(it.opcode.into())).expect("the tables name only instructions of `OpenCL.std`")
}

pub(super) fn opencl(table: &mut Table) {
    for (form, name) in rows(PLAIN) {
        let own_name = match name {
            "fclamp" => "clamp",
            _ => name.strip_suffix("_common").map_or(name, |name| &name[1..]),
        };
        table.add(own_name, form, extended(instruction("", name)));
    }
    for (form, name) in rows(BY_SIGN) {
        let (signed, unsigned) = (instruction("s_", name), instruction("u_", name));
        table.add(name, form, move |w: &mut Writer, call: &Call| extended(call.sign().pick(signed, unsigned))(w, call));
    }
    table.add("dot", form!(Lane: Point, Point), dot);
    add_irregular(table, "");
}

pub(super) fn spirv(table: &mut Table) {
    for (prefix, rows) in [("", rows(PLAIN)), ("s_", rows(BY_SIGN)), ("u_", rows(BY_SIGN))] {
        rows.for_each(|(form, name)| {
            table.add_joined(&["ocl_", prefix, name], form, extended(instruction(prefix, name)))
        });
    }
    table.add("Dot", form!(Lane: Float, Float), dot);
    table.add("FMod", form!(Float: Float, Float), core(Op::FMod));
    table.add("SMod", form!(Int: Int, Int), core(Op::SMod));
    table.add("VectorTimesScalar", form!(Float: Float, Spread), core(Op::FMul));
    add_irregular(table, "ocl_");
}

fn add_irregular(table: &mut Table, prefix: &str) {
    table.add_joined(&[prefix, "cross"], form!(Point: Point, Point), cross);
    table.add_joined(&[prefix, "shuffle"], form!(Any: Number, Any), shuffle);
    table.add_joined(&[prefix, "shuffle2"], form!(Any: Number, Number, Any), shuffle);
}

pub(super) fn cross(w: &mut Writer, call: &Call) -> Outcome {
    match call.generic.lanes() {
        3 | 4 => extended(Cl::cross)(w, call),
        _ => refuse("`cross` takes vectors of 3 or 4 lanes"),
    }
}

fn dot(w: &mut Writer, call: &Call) -> Outcome {
    core(if call.generic.is_vector() { Op::Dot } else { Op::FMul })(w, call)
}

fn shuffle(w: &mut Writer, call: &Call) -> Outcome {
    let (mask, has_lanes) = (call.arguments[call.arguments.len() - 1].ty, |ty: Ty| ty.is_vector() && ty.lanes() != 3);
    if !has_lanes(call.generic)
        || !has_lanes(mask)
        || call.result != mask.of(call.generic)
        || mask != call.result.as_int()
    {
        return refuse("a shuffle takes vectors of 2, 4, 8 or 16 lanes, and a mask of integers as wide as those lanes");
    }
    extended(if call.arguments.len() == 2 { Cl::shuffle } else { Cl::shuffle2 })(w, call)
}
