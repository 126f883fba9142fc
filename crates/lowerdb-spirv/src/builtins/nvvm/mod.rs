//! NVIDIA's intrinsics: here ids, barriers and memory.

mod numbers;
mod warps;

use rspirv::spirv::{BuiltIn, GroupOperation, MemorySemantics, Op, Scope, StorageClass};

use super::work_items::add_axes;
use super::{Action, Call, Table, form};
use crate::code::words;
use crate::writer::{LOCAL_AND_GLOBAL, Outcome, Sign, Ty, Val, Writer, refuse};

const REGISTERS: [(&str, BuiltIn); 4] = [
    ("nvvm.read.ptx.sreg.tid", BuiltIn::LocalInvocationId),
    ("nvvm.read.ptx.sreg.ntid", BuiltIn::WorkgroupSize),
    ("nvvm.read.ptx.sreg.ctaid", BuiltIn::WorkgroupId),
    ("nvvm.read.ptx.sreg.nctaid", BuiltIn::NumWorkgroups),
];

pub(super) fn intrinsics(table: &mut Table) {
    REGISTERS.into_iter().for_each(|(stem, built_in)| add_axes(table, stem, built_in));
    // Every question is answered as for the oldest device, and without flushing.
    table.add("__nvvm_reflect __nvvm_reflect_ocl nvvm.reflect", form!(U32: Pointer), |w: &mut Writer, _: &Call| {
        Ok(w.u32(0))
    });
    add_barriers(table);
    for (name, class) in [
        ("global", StorageClass::CrossWorkgroup),
        ("shared", StorageClass::Workgroup),
        ("local", StorageClass::Function),
    ] {
        table.add_joined(&["nvvm.isspacep.", name], form!(Bool: Generic), is_in(class));
    }
    let loads = "nvvm.ldg.global.i nvvm.ldg.global.f nvvm.ldu.global.i nvvm.ldu.global.f";
    table.add(loads, form!(Number: InLane, Literal), |w: &mut Writer, call: &Call| {
        let align = w.known(call.arguments[1]).filter(|align| align.is_power_of_two());
        Ok(w.load(call.result, call.arguments[0], align, false))
    });
    numbers::intrinsics(table);
    warps::intrinsics(table);
}

fn add_barriers(table: &mut Table) {
    table.add("nvvm.barrier0", form!(Void:), |w: &mut Writer, _: &Call| barrier(w, None));
    let numbered =
        "nvvm.barrier.cta.sync.aligned.all nvvm.barrier.cta.sync.all nvvm.bar.sync nvvm.barrier.n nvvm.barrier.sync";
    table.add(numbered, form!(Void: U32), |w: &mut Writer, call: &Call| barrier(w, Some(call.arguments[0])));
    for (name, op) in [("popc", Op::GroupIAdd), ("and", Op::GroupUMin), ("or", Op::GroupUMax)] {
        table.add_joined(&["nvvm.barrier0.", name], form!(U32: Condition), reducing(op));
        let form = if op == Op::GroupIAdd { form!(U32: U32, Bool) } else { form!(Bool: U32, Bool) };
        for suffix in [".aligned.all", ".all"] {
            table.add_joined(&["nvvm.barrier.cta.red.", name, suffix], form, reducing(op));
        }
    }
    for (name, scope) in [("cta", Scope::Workgroup), ("gl", Scope::Device), ("sys", Scope::CrossDevice)] {
        table.add_joined(&["nvvm.membar.", name], form!(Void:), move |w: &mut Writer, _: &Call| {
            let operands = [scope as u32, (MemorySemantics::SEQUENTIALLY_CONSISTENT | LOCAL_AND_GLOBAL).bits()]
                .map(|it| w.u32(it));
            Ok(w.effect(Op::MemoryBarrier, operands))
        });
    }
}

/// Any that the whole block waits at is as good as another, if all threads name the same.
fn barrier(w: &mut Writer, number: Option<Val>) -> Outcome {
    if number.is_some_and(|number| w.known(number).is_none()) {
        return refuse("SPIR-V has one barrier for a work-group, so the number of this one must be a constant");
    }
    let group = w.u32(Scope::Workgroup as u32);
    Ok(w.full_barrier(group))
}

/// The last argument is the vote.
fn reducing(op: Op) -> impl Action {
    move |w: &mut Writer, call: &Call| {
        let (&vote, number) = call.arguments.split_last().expect("each form has a vote");
        barrier(w, number.first().copied())?;
        let (vote, group) = (w.resize(vote, Ty::I32, Sign::Unsigned), w.u32(Scope::Workgroup as u32));
        let all = w.op(op, Ty::I32, words![group, GroupOperation::Reduce as u32, vote]);
        Ok(w.resize(all, call.result, Sign::Unsigned))
    }
}

/// Whether a generic pointer is in some memory.
pub(super) fn is_in(class: StorageClass) -> impl Action {
    move |w: &mut Writer, call: &Call| {
        let ty = w.pointer(class, Ty::I8);
        let cast = w.op(Op::GenericCastToPtrExplicit, ty, words![call.arguments[0], class as u32]);
        let address = w.op(Op::ConvertPtrToU, w.size, [cast]);
        Ok(w.compare_with(Op::INotEqual, address, 0))
    }
}
