//! LLVM's intrinsics on floats.

use rspirv::spirv::{Op, OpenclStd100Op as Cl};

use super::math::instruction;
use super::{Call, Table, extended, form, identity};
use crate::writer::{Outcome, Shape, Ty, Val, Writer, refuse};

const UNARY: &str = "acos asin atan ceil cos cosh exp exp10 exp2 fabs floor log log10 log2 rint round sin sinh sqrt \
    tan tanh trunc";

pub(super) fn llvm(table: &mut Table) {
    for (form, names) in [(form!(Float: Float), UNARY), (form!(Float: Float, Float), "atan2 copysign pow")] {
        names.split(' ').for_each(|name| table.add(name, form, extended(instruction("", name))));
    }
    table.add("nearbyint roundeven", form!(Float: Float), extended(Cl::rint));
    table.add("minnum", form!(Float: Float, Float), extended(Cl::fmin));
    table.add("maxnum", form!(Float: Float, Float), extended(Cl::fmax));
    table.add("fma", form!(Float: Float, Float, Float), extended(Cl::fma));
    // Like it, `mad` rounds once or twice, whichever is faster.
    table.add("fmuladd", form!(Float: Float, Float, Float), extended(Cl::mad));
    table.add("arithmetic.fence", form!(Float: Float), identity);
    table.add("canonicalize", form!(Float: Float), |w: &mut Writer, call: &Call| {
        let one = w.float(call.generic, 1.0);
        Ok(w.binary(Op::FMul, call.arguments[0], one))
    });
    for (name, op, keeps_nan) in [
        ("minimum", Cl::fmin, true),
        ("maximum", Cl::fmax, true),
        ("minimumnum", Cl::fmin, false),
        ("maximumnum", Cl::fmax, false),
    ] {
        table.add(name, form!(Float: Float, Float), move |w: &mut Writer, call: &Call| {
            Ok(float_extreme(w, op, call.arguments[0], call.arguments[1], keeps_nan))
        });
    }
    for (name, op) in [("ldexp", Cl::ldexp), ("powi", Cl::pown)] {
        for form in [form!(Float: Float, OtherInt), form!(Float: Float, Count)] {
            table.add(name, form, move |w: &mut Writer, call: &Call| with_exponent(w, call, op));
        }
    }
    for (name, op) in [("frexp", Cl::frexp), ("modf", Cl::modf), ("sincos", Cl::sincos), ("sincospi", Cl::sinpi)] {
        table.add(name, form!(Any: Float), move |w: &mut Writer, call: &Call| pair(w, call, op));
    }
    table.add("is.fpclass", form!(Bools: Float, Literal), classify);
}

/// `fmin` or `fmax`, but with -0 below +0, and perhaps NaN if either operand is.
pub(crate) fn float_extreme(w: &mut Writer, op: Cl, left: Val, right: Val, keeps_nan: bool) -> Val {
    let (ty, usual) = (left.ty, w.extended(op, left.ty, [left, right]));
    let [first, second] = [left, right].map(|value| w.bitcast(value, ty.as_int()));
    // Equal floats differ in their bits only if they are zeros.
    let bits = w.binary(if op == Cl::fmin { Op::BitwiseOr } else { Op::BitwiseAnd }, first, second);
    let (is_equal, of_equals) = (w.compare(Op::FOrdEqual, left, right), w.bitcast(bits, ty));
    let ordered = w.select(is_equal, of_equals, usual);
    if !keeps_nan {
        return ordered;
    }
    let (has_nan, nan) = (w.compare(Op::Unordered, left, right), w.binary(Op::FAdd, left, right));
    w.select(has_nan, nan, ordered)
}

/// OpenCL's exponents have 32 bits, and one beyond them gives what the nearest of the same parity does.
fn with_exponent(w: &mut Writer, call: &Call, op: Cl) -> Outcome {
    let [value, mut exponent] = call.first();
    if exponent.ty.bits() > 32 {
        let [least, most] = [i32::MIN, i32::MAX - 1].map(|limit| w.int(exponent.ty, limit as u64));
        let (near, parity) =
            (w.extended(Cl::s_clamp, exponent.ty, [exponent, least, most]), w.binary_with(Op::BitwiseAnd, exponent, 1));
        exponent = w.binary(Op::BitwiseOr, near, parity);
    }
    let exponent = w.resize(exponent, Ty::I32, crate::writer::Sign::Signed);
    let exponent = w.splat(exponent, value.ty.lanes());
    Ok(w.extended(op, value.ty, [value, exponent]))
}

/// LLVM gives two results in a struct, and OpenCL the second through a pointer.
fn pair(w: &mut Writer, call: &Call, op: Cl) -> Outcome {
    let ([value], ty) = (call.first(), call.generic);
    let is_pair = matches!(w.shape(call.result), Some(Shape::Struct { members, .. }) if members.len() == 2);
    let suits = |&it: &Ty| if op == Cl::frexp { it.is_int() && it.lanes() == ty.lanes() } else { it == ty };
    let Some(second_type) =
        w.member(call.result, 1).filter(suits).filter(|_| is_pair && w.member(call.result, 0) == Some(ty))
    else {
        return refuse(format!("this `llvm.{}` does not give the pair that it should", call.name.stem));
    };
    let members = if op == Cl::sinpi {
        [op, Cl::cospi].map(|op| w.extended(op, ty, [value]))
    } else {
        let stored = if op == Cl::frexp { ty.of(Ty::I32) } else { ty };
        let place = w.variable(stored, None);
        let (first, second) = (w.extended(op, ty, [value, place]), w.load(stored, place, None, false));
        [first, w.resize(second, second_type.scalar(), crate::writer::Sign::Signed)]
    };
    Ok(w.composite(call.result, &members))
}

/// Each class is an interval of the float's bits.
pub(super) fn classify(w: &mut Writer, call: &Call) -> Outcome {
    let ([value, classes], width) = (call.first(), call.generic.bits());
    let (classes, bits) = (w.known(classes).unwrap_or(0), w.bitcast(value, call.generic.as_int()));
    let (sign, least_normal) = (1u64 << (width - 1), 1u64 << [10, 23, 52][width.ilog2() as usize - 4]);
    let (infinity, quiet) = (sign - least_normal, sign - least_normal / 2);
    // Where each begins, and its bit for a positive and for a negative float.
    let starts =
        [(0, [6, 5]), (1, [7, 4]), (least_normal, [8, 3]), (infinity, [9, 2]), (infinity + 1, [0; 2]), (quiet, [1; 2])];
    let halves =
        [0, 1].into_iter().flat_map(|half| starts.map(|(start, class)| (half as u64 * sign + start, class[half])));
    let mut edges: Vec<_> = halves.map(|(start, class)| (start, classes >> class & 1 == 1)).collect();
    edges.dedup_by_key(|&mut (_, is_wanted)| is_wanted);
    let first = w.int(call.result, edges[0].1.into());
    Ok(edges[1..].iter().fold(first, |is_wanted, &(start, _)| {
        let is_past = w.compare_with(Op::UGreaterThanEqual, bits, start);
        w.binary(Op::LogicalNotEqual, is_wanted, is_past)
    }))
}
