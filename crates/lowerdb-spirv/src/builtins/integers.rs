//! LLVM's intrinsics on integers, and its reductions.

use rspirv::spirv::{Op, OpenclStd100Op as Cl};

use super::{Action, Call, Table, extended, float_extreme, form, identity};
use crate::writer::{Outcome, Sign, Ty, Val, Writer, refuse};

pub(super) fn llvm(table: &mut Table) {
    table.add("expect expect.with.probability", form!(Value: Value, Rest), identity);
    table.add("abs", form!(Int: Int, Bool), |w: &mut Writer, call: &Call| {
        Ok(w.extended(Cl::s_abs, call.generic, call.first::<1>()))
    });
    table.add("is.constant", form!(Bool: Any), |w: &mut Writer, _: &Call| Ok(w.zero(Ty::BOOL)));
    // The second argument says whether an unknown size is given as the least or as the most.
    table.add("objectsize", form!(Count: Pointer, Bool, Rest), |w: &mut Writer, call: &Call| {
        Ok(w.int(call.result, if w.is_zero(call.arguments[1]) { u64::MAX } else { 0 }))
    });
    table.add("ptrmask", form!(Pointer: Pointer, Size), |w: &mut Writer, call: &Call| {
        let address = w.op(Op::ConvertPtrToU, w.size, call.first::<1>());
        let masked = w.binary(Op::BitwiseAnd, address, call.arguments[1]);
        call.write(w, Op::ConvertUToPtr, [masked])
    });
    table.add(
        "launder.invariant.group strip.invariant.group ptr.annotation",
        form!(Pointer: Pointer, Rest),
        |w: &mut Writer, call: &Call| match w.as_pointer(call.result) {
            Some((class, _)) if class == w.class_of(call.arguments[0]) => identity(w, call),
            _ => refuse("this intrinsic must give a pointer in the address space that it takes"),
        },
    );
    table.add("annotation", form!(Int: Int, Rest), identity);
    for (letter, sign) in [("s", Sign::Signed), ("u", Sign::Unsigned)] {
        add_signed(table, letter, sign);
    }
    add_reductions(table);
}

fn add_signed(table: &mut Table, letter: &str, sign: Sign) {
    let binary = form!(Int: Int, Int);
    // Of the two booleans, true is the less if they are signed.
    for (name, op, logical) in [
        ("min", sign.pick(Cl::s_min, Cl::u_min), sign.pick(Op::LogicalOr, Op::LogicalAnd)),
        ("max", sign.pick(Cl::s_max, Cl::u_max), sign.pick(Op::LogicalAnd, Op::LogicalOr)),
    ] {
        table.add_joined(&[letter, name], binary, extended(op));
        table.add_joined(&[letter, name], form!(Logical: Logical, Logical), super::core(logical));
        let names = ["vector.reduce.", letter, name];
        table.add_joined(&names, form!(Lane: Int), reduce(move |w, a, b| w.extended(op, a.ty, [a, b])));
        table.add_joined(&names, form!(Lane: Logical), reduce(move |w, a, b| w.binary(logical, a, b)));
    }
    table.add_joined(&[letter, "add.sat"], binary, extended(sign.pick(Cl::s_add_sat, Cl::u_add_sat)));
    table.add_joined(&[letter, "sub.sat"], binary, extended(sign.pick(Cl::s_sub_sat, Cl::u_sub_sat)));
    table.add_joined(&[letter, "shl.sat"], binary, move |w: &mut Writer, call: &Call| {
        Ok(saturating_shift(w, call.first(), sign))
    });
    for (name, op) in [("add", Op::IAdd), ("sub", Op::ISub), ("mul", Op::IMul)] {
        let action = move |w: &mut Writer, call: &Call| overflowing(w, call, op, sign);
        table.add_joined(&[letter, name, ".with.overflow"], form!(Any: Int, Int), action);
    }
    table.add_joined(&[letter, "cmp"], form!(OtherInt: Value, Value), move |w: &mut Writer, call: &Call| {
        let lane = if call.generic.is_bool() { Ty::I32 } else { call.generic.as_int().scalar() };
        if call.generic.is_float() {
            return refuse("a three-way comparison takes integers");
        }
        let [left, right] = call.first().map(|value| w.resize(value, lane, sign));
        let [above, below] = [[right, left], [left, right]].map(|[first, second]| {
            let is_less = w.compare(sign.pick(Op::SLessThan, Op::ULessThan), first, second);
            w.resize(is_less, call.result.scalar(), Sign::Unsigned)
        });
        Ok(w.binary(Op::ISub, above, below))
    });
}

fn add_reductions(table: &mut Table) {
    for (name, op, logical) in [
        ("add", Op::IAdd, Op::LogicalNotEqual),
        ("mul", Op::IMul, Op::LogicalAnd),
        ("and", Op::BitwiseAnd, Op::LogicalAnd),
        ("or", Op::BitwiseOr, Op::LogicalOr),
        ("xor", Op::BitwiseXor, Op::LogicalNotEqual),
    ] {
        for (form, op) in [(form!(Lane: Int), op), (form!(Lane: Logical), logical)] {
            table.add_joined(&["vector.reduce.", name], form, reduce(move |w, a, b| w.binary(op, a, b)));
        }
    }
    for (name, op) in [("fadd", Op::FAdd), ("fmul", Op::FMul)] {
        let combine = move |w: &mut Writer, a, b| {
            w.fragment.forbids_contraction = true;
            w.binary(op, a, b)
        };
        table.add_joined(&["vector.reduce.", name], form!(Lane: Lane, Float), reduce(combine));
    }
    for (name, op) in [("fmin", Cl::fmin), ("fmax", Cl::fmax)] {
        let form = form!(Lane: Float);
        table.add_joined(&["vector.reduce.", name], form, reduce(move |w, a, b| w.extended(op, a.ty, [a, b])));
        table.add_joined(
            &["vector.reduce.", name, "imum"],
            form,
            reduce(move |w, a, b| float_extreme(w, op, a, b, true)),
        );
    }
}

/// Combines any start and the lanes, in their order.
fn reduce(combine: impl Fn(&mut Writer, Val, Val) -> Val + Send + Sync + 'static) -> impl Action {
    move |w: &mut Writer, call: &Call| {
        let (&vector, start) = call.arguments.split_last().expect("each form has a vector");
        let lanes =
            (0..vector.ty.lanes()).map(|lane| if vector.ty.is_vector() { w.extract(vector, lane) } else { vector });
        let all: Vec<_> = start.iter().copied().chain(lanes).collect();
        Ok(all[1..].iter().fold(all[0], |sum, &lane| combine(w, sum, lane)))
    }
}

fn saturating_shift(w: &mut Writer, [value, amount]: [Val; 2], sign: Sign) -> Val {
    let shifted = w.binary(Op::ShiftLeftLogical, value, amount);
    let back = w.binary(sign.pick(Op::ShiftRightArithmetic, Op::ShiftRightLogical), shifted, amount);
    let (fits, top) = (w.compare(Op::IEqual, back, value), u64::from(value.ty.bits() - 1));
    let limit = match sign {
        Sign::Unsigned => w.int(value.ty, u64::MAX),
        Sign::Signed => {
            let signs = w.binary_with(Op::ShiftRightArithmetic, value, top);
            w.binary_with(Op::BitwiseXor, signs, (1 << top) - 1)
        }
    };
    w.select(fits, shifted, limit)
}

fn overflowing(w: &mut Writer, call: &Call, op: Op, sign: Sign) -> Outcome {
    let ([left, right], ty) = (call.first(), call.generic);
    if call.result != w.record([ty, ty.of(Ty::BOOL)], false) {
        return refuse(format!("this `llvm.{}` does not give the pair that it should", call.name.stem));
    }
    let wrapped = w.binary(op, left, right);
    let overflows = match (op, sign) {
        (Op::IMul, _) => {
            let high = w.extended(sign.pick(Cl::s_mul_hi, Cl::u_mul_hi), ty, [left, right]);
            let expected = match sign {
                Sign::Signed => w.binary_with(Op::ShiftRightArithmetic, wrapped, (ty.bits() - 1).into()),
                Sign::Unsigned => w.zero(ty),
            };
            w.compare(Op::INotEqual, high, expected)
        }
        (Op::IAdd, Sign::Unsigned) => w.compare(Op::ULessThan, wrapped, left),
        (_, Sign::Unsigned) => w.compare(Op::ULessThan, left, right),
        (_, Sign::Signed) => {
            let should_fall = w.compare_with(if op == Op::IAdd { Op::SLessThan } else { Op::SGreaterThan }, right, 0);
            let falls = w.compare(Op::SLessThan, wrapped, left);
            w.binary(Op::LogicalNotEqual, should_fall, falls)
        }
    };
    Ok(w.composite(call.result, &[wrapped, overflows]))
}
