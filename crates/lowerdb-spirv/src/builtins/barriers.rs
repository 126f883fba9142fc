//! Barriers and fences.

use rspirv::spirv::{MemorySemantics, Op, Scope};

use super::{Call, Table, core, form};
use crate::writer::{Order, Outcome, Val, Writer};

const LOCAL: u32 = MemorySemantics::WORKGROUP_MEMORY.bits();
const GLOBAL: u32 = MemorySemantics::CROSS_WORKGROUP_MEMORY.bits();
const IMAGE: u32 = MemorySemantics::IMAGE_MEMORY.bits();

/// From OpenCL C's `memory_scope`.
pub(super) fn memory_scope(w: &mut Writer, scope: Val) -> Val {
    const SCOPES: [Scope; 5] =
        [Scope::Invocation, Scope::Workgroup, Scope::Device, Scope::CrossDevice, Scope::Subgroup];
    w.look_up(scope, &SCOPES.map(|scope| scope as u32))
}

pub(super) fn opencl(table: &mut Table) {
    for (names, group) in [("barrier work_group_barrier", Scope::Workgroup), ("sub_group_barrier", Scope::Subgroup)] {
        for form in [form!(Void: U32), form!(Void: U32, U32)] {
            table.add(names, form, move |w: &mut Writer, call: &Call| {
                barrier(w, group, call.arguments[0], call.arguments.get(1))
            });
        }
    }
    for (name, order) in
        [("mem_fence", Order::AcquireRelease), ("read_mem_fence", Order::Acquire), ("write_mem_fence", Order::Release)]
    {
        table.add(name, form!(Void: U32), move |w: &mut Writer, call: &Call| {
            let (scope, order) = (w.u32(Scope::Workgroup as u32), w.u32(order as u32));
            let semantics = semantics(w, call.arguments[0], order);
            call.write(w, Op::MemoryBarrier, [scope, semantics])
        });
    }
    table.add("atomic_work_item_fence", form!(Void: U32, U32, U32), |w: &mut Writer, call: &Call| {
        let [flags, order, scope] = call.first();
        let operands = [memory_scope(w, scope), semantics(w, flags, order)];
        call.write(w, Op::MemoryBarrier, operands)
    });
}

pub(super) fn spirv(table: &mut Table) {
    table.add("ControlBarrier", form!(Void: Scope, Scope, Semantics), core(Op::ControlBarrier));
    table.add("MemoryBarrier", form!(Void: Scope, Semantics), core(Op::MemoryBarrier));
}

pub(super) fn llvm(table: &mut Table) {
    table.add("spv.group.memory.barrier.with.group.sync", form!(Void:), |w: &mut Writer, _: &Call| {
        let local_and_global = w.u32(3);
        barrier(w, Scope::Workgroup, local_and_global, None)
    });
}

fn barrier(w: &mut Writer, group: Scope, flags: Val, scope: Option<&Val>) -> Outcome {
    let (group, order) = (w.u32(group as u32), w.u32(Order::Sequential as u32));
    let operands = [group, scope.map_or(group, |&scope| memory_scope(w, scope)), semantics(w, flags, order)];
    Ok(w.effect(Op::ControlBarrier, operands))
}

/// From `cl_mem_fence_flags` and a `memory_order`.
fn semantics(w: &mut Writer, flags: Val, order: Val) -> Val {
    let flags = match w.known(flags) {
        Some(flags) => w.u32(flags as u32 & 7),
        None => w.binary_with(Op::BitwiseAnd, flags, 7),
    };
    let kinds: [u32; 8] = std::array::from_fn(|flags| {
        [LOCAL, GLOBAL, IMAGE].iter().enumerate().filter(|(bit, _)| flags >> bit & 1 == 1).map(|it| it.1).sum()
    });
    let (memory, order) = (w.look_up(flags, &kinds), w.ordering(order));
    w.union(memory, order)
}
