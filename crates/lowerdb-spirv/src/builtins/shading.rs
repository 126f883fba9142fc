//! The intrinsics of HLSL: its math, and its operations on a wave, which is a sub-group of any size.

use rspirv::spirv::{BuiltIn, Capability, GroupOperation, Op, OpenclStd100Op as Cl, Scope};

use super::{Action, Call, Form, Formula, Table, computed, core, extended, form, launch_id};
use crate::code::words;
use crate::shader::expr::Expr;
use crate::writer::{Sign, Ty, Val, Writer};

const ONE: Form = form!(Float: Float);
const THREE: Form = form!(Float: Float, Float, Float);

const EXTENDED: [(&str, Form, Cl); 12] = [
    ("degrees", ONE, Cl::degrees),
    ("radians", ONE, Cl::radians),
    ("rsqrt", ONE, Cl::rsqrt),
    ("step", form!(Float: Float, Float), Cl::step),
    ("lerp", THREE, Cl::mix),
    ("smoothstep", THREE, Cl::smoothstep),
    ("nclamp", THREE, Cl::fclamp),
    ("sclamp", form!(Int: Int, Int, Int), Cl::s_clamp),
    ("uclamp", form!(Int: Int, Int, Int), Cl::u_clamp),
    ("length", form!(Lane: Point), Cl::length),
    ("distance", form!(Lane: Point, Point), Cl::distance),
    ("normalize", form!(Point: Point), Cl::normalize),
];

const FORMULAS: [(&str, Form, Formula); 14] = [
    ("spv.frac", ONE, |[x, ..]| x - x.call(Cl::floor, &[])),
    ("spv.saturate", ONE, |[x, ..]| x.call(Cl::fclamp, &[x.like(0.0), x.like(1.0)])),
    ("spv.fdot", form!(Lane: Float, Float), |[x, y, _]| dot(x, y)),
    ("spv.sdot spv.udot", form!(Lane: Int, Int), |[x, y, _]| dot(x, y)),
    ("spv.reflect", form!(Float: Float, Float), |[ray, normal, _]| ray - normal * spread(dot(normal, ray) * 2.0, ray)),
    ("spv.refract", form!(Float: Float, Float, Lane), refract),
    ("spv.faceforward", THREE, |[normal, ray, reference]| {
        (-normal).unless(spread(dot(reference, ray).lt(0.0), normal), normal)
    }),
    ("spv.sign", form!(Words: Float), |[x, ..]| x.gt(0.0).resized(Ty::I32) - x.lt(0.0).resized(Ty::I32)),
    ("spv.sign", form!(Words: Int), |[x, ..]| x.gt(0).resized(Ty::I32) - x.lt(0).resized(Ty::I32)),
    ("spv.firstbituhigh", form!(Words: Int), |[x, ..]| highest_bit(x)),
    ("spv.firstbitshigh", form!(Words: Int), |[x, ..]| highest_bit(x.unless(x.lt(0), !x))),
    ("spv.firstbitlow", form!(Words: Int), |[x, ..]| highest_bit(x & -x)),
    // The signed one ends in `.i8packed`, which passes for a type.
    ("spv.dot4add", form!(U32: U32, U32, U32), |it| add_byte_products(it, Sign::Signed)),
    ("spv.dot4add.u8packed", form!(U32: U32, U32, U32), |it| add_byte_products(it, Sign::Unsigned)),
];

/// With the instruction for integers, and any for floats.
const REDUCTIONS: [(&str, Op, Option<Op>); 6] = [
    ("sum", Op::GroupNonUniformIAdd, Some(Op::GroupNonUniformFAdd)),
    ("product", Op::GroupNonUniformIMul, Some(Op::GroupNonUniformFMul)),
    ("min", Op::GroupNonUniformSMin, Some(Op::GroupNonUniformFMin)),
    ("max", Op::GroupNonUniformSMax, Some(Op::GroupNonUniformFMax)),
    ("umin", Op::GroupNonUniformUMin, None),
    ("umax", Op::GroupNonUniformUMax, None),
];

pub(super) fn opencl(table: &mut Table) {
    table.add("__hlsl_wave_get_lane_index", form!(U32:), read(BuiltIn::SubgroupLocalInvocationId));
}

pub(super) fn llvm(table: &mut Table) {
    EXTENDED.into_iter().for_each(|(name, form, op)| table.add_joined(&["spv.", name], form, extended(op)));
    FORMULAS.into_iter().for_each(|(names, form, formula)| table.add(names, form, computed(formula)));
    table.add("spv.cross", form!(Point: Point, Point), super::math::cross);
    table.add("spv.isnan", form!(Bools: Float), core(Op::IsNan));
    table.add("spv.isinf", form!(Bools: Float), core(Op::IsInf));
    for (name, op) in [("spv.any", Op::Any), ("spv.all", Op::All)] {
        table.add(name, form!(Bool: Value), move |w: &mut Writer, call: &Call| {
            let lanes = w.compute(call.first(), |[x]| match x.ty() {
                ty if ty.is_bool() => x,
                ty if ty.is_float() => x.differs(0.0),
                _ => x.differs(0),
            });
            Ok(if lanes.ty.is_vector() { w.op(op, Ty::BOOL, [lanes]) } else { lanes })
        });
    }
    table.add("spv.unpackhalf2x16", form!(Float: U32), |w: &mut Writer, call: &Call| {
        let bits = w.bitcast(call.arguments[0], Ty::I16.with_lanes(2));
        Ok(w.widen_half_bits(bits))
    });
    add_waves(table);
}

fn add_waves(table: &mut Table) {
    table.add("spv.wave.get.lane.count", form!(U32:), read(BuiltIn::SubgroupMaxSize));
    for (name, form, op) in [
        ("is.first.lane", form!(Bool:), Op::GroupNonUniformElect),
        ("any", form!(Bool: Bool), Op::GroupNonUniformAny),
        ("all", form!(Bool: Bool), Op::GroupNonUniformAll),
        ("ballot", form!(Ballot: Bool), Op::GroupNonUniformBallot),
        ("readlane", form!(Value: Value, U32), Op::GroupNonUniformShuffle),
    ] {
        table.add_joined(&["spv.wave.", name], form, move |w: &mut Writer, call: &Call| {
            let wave = w.u32(Scope::Subgroup as u32);
            call.write(w, op, [wave].iter().chain(call.arguments).copied())
        });
    }
    table.add("spv.wave.active.countbits", form!(U32: Bool), |w: &mut Writer, call: &Call| {
        let wave = w.u32(Scope::Subgroup as u32);
        let votes = w.op(Op::GroupNonUniformBallot, Ty::I32.with_lanes(4), [wave, call.arguments[0]]);
        Ok(reduce(w, Op::GroupNonUniformBallotBitCount, Ty::I32, votes))
    });
    for (name, integer, float) in REDUCTIONS {
        for (form, op) in [(form!(Int: Int), integer)].into_iter().chain(float.map(|op| (form!(Float: Float), op))) {
            table.add_joined(&["spv.wave.reduce.", name], form, move |w: &mut Writer, call: &Call| {
                w.need(Capability::GroupNonUniformArithmetic);
                Ok(reduce(w, op, call.result, call.arguments[0]))
            });
        }
    }
}

fn reduce(w: &mut Writer, op: Op, ty: Ty, value: Val) -> Val {
    let wave = w.u32(Scope::Subgroup as u32);
    w.op(op, ty, words![wave, GroupOperation::Reduce as u32, value])
}

fn read(built_in: BuiltIn) -> impl Action {
    move |w: &mut Writer, _: &Call| Ok(launch_id(w, built_in, 0, Ty::I32))
}

fn dot<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let products = x * y;
    (1..x.ty().lanes()).fold(products.lane(0), |sum, lane| sum + products.lane(lane))
}

fn spread<'a>(scalar: Expr<'a>, like: Expr<'a>) -> Expr<'a> {
    scalar.write(|w| w.splat(scalar.val, like.ty().lanes()))
}

/// A ray that is reflected whole gives zeros.
fn refract([ray, normal, ratio]: [Expr; 3]) -> Expr {
    let cosine = dot(normal, ray);
    let square = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
    let bent = spread(ratio, ray) * ray - spread(ratio * cosine + square.call(Cl::sqrt, &[]), ray) * normal;
    bent.unless(spread(square.lt(0.0), ray), 0.0)
}

/// -1 for 0.
fn highest_bit(x: Expr) -> Expr {
    x.literal(Ty::I32, x.ty().bits() as i32 - 1) - x.call(Cl::clz, &[]).resized(Ty::I32)
}

fn add_byte_products([sum, x, y]: [Expr; 3], sign: Sign) -> Expr {
    (0..4).fold(sum, |sum, place| {
        let [x, y] = [x, y].map(|it| (it << (8 * place)).shift_right(sign, 24));
        sum + x * y
    })
}
