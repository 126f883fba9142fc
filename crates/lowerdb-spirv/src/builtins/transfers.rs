//! Vector loads and stores, asynchronous copies, and `printf`.

use rspirv::spirv::{FPRoundingMode, Op, OpenclStd100Op as Cl, Scope, StorageClass};

use super::{Action, Call, Form, Table, form};
use crate::writer::{Outcome, Ty, Val, Writer, refuse};

/// What an instruction takes after the call's arguments.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Nothing,
    Lanes,
    Rounding,
}

/// The instructions for one name in OpenCL C: on a scalar, and on a vector. A rounding mode has its own.
type Choice = [(Cl, Last); 2];

const LOADS: [(&str, Choice); 2] = [
    ("vload_half", [(Cl::vload_half, Last::Nothing), (Cl::vload_halfn, Last::Lanes)]),
    ("vloada_half", [(Cl::vload_half, Last::Nothing), (Cl::vloada_halfn, Last::Lanes)]),
];

const STORES: [(&str, Choice, Choice); 2] = [
    (
        "vstore_half",
        [(Cl::vstore_half, Last::Nothing), (Cl::vstore_halfn, Last::Nothing)],
        [(Cl::vstore_half_r, Last::Rounding), (Cl::vstore_halfn_r, Last::Rounding)],
    ),
    (
        "vstorea_half",
        [(Cl::vstore_half, Last::Nothing), (Cl::vstorea_halfn, Last::Nothing)],
        [(Cl::vstore_half_r, Last::Rounding), (Cl::vstorea_halfn_r, Last::Rounding)],
    ),
];

pub(super) fn opencl(table: &mut Table) {
    table.add("vload", form!(Number: Size, InLane, Suffixes), whole(Cl::vloadn, Last::Lanes));
    table.add("vstore", form!(Void: Number, Size, OutLane, Suffixes), whole(Cl::vstoren, Last::Nothing));
    for (name, choice) in LOADS {
        table.add(name, form!(Float: Size, InHalf, Suffixes), halves(choice, None));
    }
    for (name, usual, rounded) in STORES {
        table.add(name, form!(Void: Float, Size, OutHalf, Suffixes), halves(usual, Some(rounded)));
    }
    for (name, form) in [
        ("async_work_group_copy", form!(Event: Pointer, Pointer, Size, Event)),
        ("async_work_group_strided_copy", form!(Event: Pointer, Pointer, Size, Size, Event)),
    ] {
        table.add(name, form, |w: &mut Writer, call: &Call| {
            let (scope, one) = (w.u32(Scope::Workgroup as u32), w.int(w.size, 1));
            let ([to, from, count, stride], event) = (call.first(), call.arguments[call.arguments.len() - 1]);
            copy(w, call, 0, [scope, to, from, count, if stride.ty == event.ty { one } else { stride }, event])
        });
    }
    table.add("wait_group_events", form!(Void: U32, Events), |w: &mut Writer, call: &Call| {
        let scope = w.u32(Scope::Workgroup as u32);
        call.write(w, Op::GroupWaitEvents, [scope, call.arguments[0], call.arguments[1]])
    });
    table.add("prefetch", form!(Void: Global, Size), prefetch);
    table.add("printf", form!(U32: Text, Rest), printf);
}

pub(super) fn spirv(table: &mut Table) {
    table.add("ocl_vloadn", form!(Number: Size, InLane, Literal), whole(Cl::vloadn, Last::Lanes));
    table.add("ocl_vstoren", form!(Void: Number, Size, OutLane), whole(Cl::vstoren, Last::Nothing));
    let stores = STORES.into_iter().flat_map(|(_, usual, rounded)| [usual, rounded]);
    for (choice, loads) in LOADS.into_iter().map(|it| (it.1, true)).chain(stores.map(|it| (it, false))) {
        for (op, last) in choice {
            let form: Form = match (loads, last) {
                (true, Last::Nothing) => form!(Float: Size, InHalf),
                (true, _) => form!(Float: Size, InHalf, Literal),
                (false, Last::Nothing) => form!(Void: Float, Size, OutHalf),
                (false, _) => form!(Void: Float, Size, OutHalf, Literal),
            };
            table.add_joined(&[&format!("ocl_{op:?}")], form, halves(choice, None));
        }
    }
    let form = form!(Event: Scope, Pointer, Pointer, Size, Size, Event);
    table.add("GroupAsyncCopy", form, |w: &mut Writer, call: &Call| copy(w, call, 1, call.first()));
    table.add("GroupWaitEvents", form!(Void: Scope, U32, Events), super::core(Op::GroupWaitEvents));
    table.add("ocl_prefetch", form!(Void: Global, Size), prefetch);
    table.add("ocl_printf", form!(U32: Text, Rest), printf);
}

fn whole(op: Cl, last: Last) -> impl Action {
    move |w: &mut Writer, call: &Call| match call.name.rounding {
        None if call.generic.is_vector() => transfer(w, call, op, last),
        _ => refuse("`vloadn` and `vstoren` take a vector, and no rounding mode"),
    }
}

fn halves(usual: Choice, rounded: Option<Choice>) -> impl Action {
    move |w: &mut Writer, call: &Call| {
        let choice = if call.name.rounding.is_some() { rounded } else { Some(usual) };
        let is_wide_enough = call.generic.bits() == 32 || call.generic.bits() == 64 && call.result == Ty::VOID;
        match choice.map(|choice| choice[usize::from(call.generic.is_vector())]).filter(|_| is_wide_enough) {
            Some((op, last)) => transfer(w, call, op, last),
            None => refuse("halves are loaded as `float`, and stored from `float` or `double`"),
        }
    }
}

fn transfer(w: &mut Writer, call: &Call, op: Cl, last: Last) -> Outcome {
    let (operands, rest) = call.arguments.split_at(if call.result == Ty::VOID { 3 } else { 2 });
    let (stated, lanes) = (rest.first().and_then(|&it| w.known(it)).map(|it| it as u32), call.generic.lanes());
    let last = match last {
        Last::Nothing => Some(None),
        Last::Lanes => stated.is_none_or(|stated| stated == lanes).then_some(Some(lanes)),
        Last::Rounding => {
            call.name.rounding.or(stated.and_then(FPRoundingMode::from_u32)).map(|mode| Some(mode as u32))
        }
    };
    let Some(last) = last.filter(|_| !call.name.saturates && call.name.lanes.is_none_or(|named| named == lanes)) else {
        return refuse("this vector load or store does not have the lanes or the rounding mode that it should");
    };
    let (op, operands): (_, &[Val]) = match (op, operands) {
        // PoCL's aligned store of three halves writes a fourth, and its plain one does not.
        (Cl::vstorea_halfn | Cl::vstorea_halfn_r, &[data, offset, pointer]) if lanes == 3 => {
            let (plain, halves) = (
                if last.is_some() { Cl::vstore_halfn_r } else { Cl::vstore_halfn },
                w.binary_with(Op::IMul, offset, 4),
            );
            (plain, &[data, w.zero(w.size), w.step(pointer, halves, false)])
        }
        usual => usual,
    };
    Ok(w.extended_with(op, call.result, operands, last))
}

/// Only the mangled name tells what is copied. `first` is the place of the destination among the arguments.
fn copy(w: &mut Writer, call: &Call, first: usize, [scope, to, from, count, stride, event]: [Val; 6]) -> Outcome {
    use StorageClass::{CrossWorkgroup, Workgroup};
    let is_across =
        matches!([to, from].map(|it| w.class_of(it)), [Workgroup, CrossWorkgroup] | [CrossWorkgroup, Workgroup]);
    let Some(element) = call.name.element(first).filter(|_| is_across) else {
        return refuse("an asynchronous copy takes numbers or vectors between local and global memory");
    };
    let [to, from] = [to, from].map(|pointer| w.retarget(pointer, element.ty));
    call.write(w, Op::GroupAsyncCopy, [scope, to, from, count, stride, event])
}

fn prefetch(w: &mut Writer, call: &Call) -> Outcome {
    let pointer = w.retarget(call.arguments[0], call.name.element(0).map_or(Ty::I8, |element| element.ty));
    Ok(w.extended(Cl::prefetch, Ty::VOID, [pointer, call.arguments[1]]))
}

fn printf(w: &mut Writer, call: &Call) -> Outcome {
    print(w, call.arguments.to_vec())
}

/// The first argument is the format. A runtime knows a string by its being a pointer to bytes.
pub(crate) fn print(w: &mut Writer, mut arguments: Vec<Val>) -> Outcome {
    for argument in &mut arguments {
        match w.as_pointer(argument.ty) {
            Some(_) => *argument = w.retarget(*argument, Ty::I8),
            None if argument.ty.is_int() || argument.ty.is_float() => {}
            None => return refuse("`printf` takes only numbers, vectors and pointers"),
        }
    }
    Ok(w.extended(Cl::printf, Ty::I32, arguments))
}
