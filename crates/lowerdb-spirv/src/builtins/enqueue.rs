//! Kernels that enqueue blocks, and their events.
//!
//! The specification passes a range and the local sizes as values. Khronos's translator passes pointers to them,
//! and the runtimes that can enqueue read only that form, so it is written here too.

use rspirv::spirv::{Op, StorageClass};

use super::{Call, Form, Table, core, form};
use crate::writer::{Outcome, Shape, Ty, Val, Writer, refuse};

const PLAIN: [(&str, Op, Form); 8] = [
    ("create_user_event", Op::CreateUserEvent, form!(DeviceEvent:)),
    ("retain_event", Op::RetainEvent, form!(Void: DeviceEvent)),
    ("release_event", Op::ReleaseEvent, form!(Void: DeviceEvent)),
    ("is_valid_event", Op::IsValidEvent, form!(Bool: DeviceEvent)),
    ("set_user_event_status", Op::SetUserEventStatus, form!(Void: DeviceEvent, U32)),
    ("capture_event_profiling_info", Op::CaptureEventProfilingInfo, form!(Void: DeviceEvent, U32, Global)),
    ("get_default_queue", Op::GetDefaultQueue, form!(Queue:)),
    ("enqueue_marker", Op::EnqueueMarker, form!(U32: Queue, U32, DeviceEvents, DeviceEvents)),
];

pub(super) fn opencl(table: &mut Table) {
    PLAIN.into_iter().for_each(|(name, op, form)| table.add(name, form, core(op)));
    for (dimensions, name) in (1..).zip(["ndrange_1D", "ndrange_2D", "ndrange_3D"]) {
        table.add(name, form!(Void: Pointer, Any, Rest), move |w: &mut Writer, call: &Call| {
            build_range(w, call, dimensions)
        });
    }
    for (name, form) in [
        ("basic", form!(U32: Queue, U32, Pointer, Invoke, Generic)),
        ("varargs", form!(U32: Queue, U32, Pointer, Invoke, Generic, Literal, Pointer)),
        ("basic_events", form!(U32: Queue, U32, Pointer, U32, DeviceEvents, DeviceEvents, Invoke, Generic)),
        (
            "events_varargs",
            form!(U32: Queue, U32, Pointer, U32, DeviceEvents, DeviceEvents, Invoke, Generic, Literal, Pointer),
        ),
    ] {
        table.add_joined(&["__enqueue_kernel_", name], form, enqueue);
    }
    for (name, op, form) in [
        ("work_group_size", Op::GetKernelWorkGroupSize, form!(U32: Invoke, Generic)),
        (
            "preferred_work_group_size_multiple",
            Op::GetKernelPreferredWorkGroupSizeMultiple,
            form!(U32: Invoke, Generic),
        ),
        ("sub_group_count_for_ndrange", Op::GetKernelNDrangeSubGroupCount, form!(U32: Pointer, Invoke, Generic)),
        ("max_sub_group_size_for_ndrange", Op::GetKernelNDrangeMaxSubGroupSize, form!(U32: Pointer, Invoke, Generic)),
    ] {
        table.add_joined(&["__get_kernel_", name, "_impl"], form, move |w: &mut Writer, call: &Call| {
            let (range, block_at) = (call.arguments.len() == 3, call.arguments.len() - 2);
            let (range, block) =
                (range.then(|| range_pointer(w, call.arguments[0])), block(w, &call.arguments[block_at..]));
            call.write(w, op, range.into_iter().chain(block))
        });
    }
}

pub(super) fn spirv(table: &mut Table) {
    PLAIN.into_iter().for_each(|(_, op, form)| table.add_joined(&[&format!("{op:?}")], form, core(op)));
}

/// `ndrange_t`
fn range_type(w: &mut Writer) -> Ty {
    let sizes = w.ty(Shape::Array(w.size, 3));
    w.record([Ty::I32, sizes, sizes, sizes], false)
}

fn range_pointer(w: &mut Writer, pointer: Val) -> Val {
    let ty = range_type(w);
    w.retarget(pointer, ty)
}

fn build_range(w: &mut Writer, call: &Call, dimensions: u64) -> Outcome {
    let ty = if dimensions == 1 { w.size } else { w.ty(Shape::Array(w.size, dimensions)) };
    let is_sizes = |it: &Val| if dimensions == 1 { it.ty == ty } else { w.as_pointer(it.ty).is_some() };
    let (place, given) = (call.arguments[0], &call.arguments[1..]);
    if given.len() > 3 || !given.iter().all(is_sizes) || w.class_of(place) != StorageClass::Function {
        return refuse("an `ndrange_t` is made of a global size, and perhaps a local size and an offset");
    }
    let given: Vec<_> =
        given.iter().map(|&it| if dimensions == 1 { it } else { w.load(ty, it, None, false) }).collect();
    let operands = match given[..] {
        [offset, global, local] => [global, local, offset],
        [global, local] => [global, local, w.zero(ty)],
        _ => [given[0], w.zero(ty), w.zero(ty)],
    };
    let range = range_type(w);
    let range = w.op(Op::BuildNDRange, range, operands);
    Ok(w.store(range, place, None, false))
}

/// The kernel, the literal, and the size and the alignment with which every literal begins.
fn block(w: &mut Writer, arguments: &[Val]) -> [Val; 4] {
    let header = w.retarget(arguments[1], Ty::I32);
    let [size, align] = [0, 4].map(|offset| {
        let field = w.advance(header, offset, true);
        w.load(Ty::I32, field, None, false)
    });
    [arguments[0], arguments[1], size, align]
}

fn enqueue(w: &mut Writer, call: &Call) -> Outcome {
    let [queue, flags, range] = call.first();
    let mut operands = vec![queue, flags, range_pointer(w, range)];
    let rest = if call.arguments[3].ty == Ty::I32 {
        operands.extend(&call.arguments[3..6]);
        &call.arguments[6..]
    } else {
        let event = w.ty(Shape::Handle(Op::TypeDeviceEvent));
        let events = w.pointer(StorageClass::Generic, event);
        operands.extend([w.u32(0), w.zero(events), w.zero(events)]);
        &call.arguments[3..]
    };
    operands.extend(block(w, rest));
    let count = rest.get(2).and_then(|&count| w.known(count)).unwrap_or(0);
    if !matches!(w.shape(rest[0].ty), Some(Shape::Function { params, .. }) if params.len() as u64 == count + 1) {
        return refuse("a block must be given one size for each of its pointers to local memory");
    }
    for index in 0..count {
        let ty = w.ty(Shape::Array(w.size, count));
        let (sizes, place) = (w.retarget(rest[3], ty), w.pointer(w.class_of(rest[3]), w.size));
        let path = [sizes, w.u32(0), w.u32(index as u32)];
        operands.push(w.op(Op::PtrAccessChain, place, path));
    }
    call.write(w, Op::EnqueueKernel, operands)
}
