//! The ids and sizes of a launch, which SPIR-V has in built-in variables, and the clock.

use rspirv::spirv::{BuiltIn, Op, Scope};

use super::{Action, Call, Table, form};
use crate::writer::{Outcome, Sign, Ty, Val, Writer, refuse};

#[derive(Clone, Copy)]
enum Layout {
    /// One size for each of three dimensions, and the value of any other dimension.
    Axes(u64),
    Size,
    Word,
    Mask,
}

/// With the function in OpenCL C, the name in SPIR-V, and any intrinsic after `llvm.spv.`.
const VARIABLES: [(BuiltIn, Layout, &str, &str, &str); 22] = {
    use {BuiltIn::*, Layout::*};
    [
        (GlobalInvocationId, Axes(0), "get_global_id", "GlobalInvocationId", "thread.id"),
        (LocalInvocationId, Axes(0), "get_local_id", "LocalInvocationId", "thread.id.in.group"),
        (WorkgroupId, Axes(0), "get_group_id", "WorkgroupId", "group.id"),
        (GlobalOffset, Axes(0), "get_global_offset", "GlobalOffset", "global.offset"),
        (GlobalSize, Axes(1), "get_global_size", "GlobalSize", "global.size"),
        (WorkgroupSize, Axes(1), "get_local_size", "WorkgroupSize", "workgroup.size"),
        (EnqueuedWorkgroupSize, Axes(1), "get_enqueued_local_size", "EnqueuedWorkgroupSize", ""),
        (NumWorkgroups, Axes(1), "get_num_groups", "NumWorkgroups", "num.workgroups"),
        (GlobalLinearId, Size, "get_global_linear_id", "GlobalLinearId", ""),
        (LocalInvocationIndex, Size, "get_local_linear_id", "LocalInvocationIndex", "flattened.thread.id.in.group"),
        (WorkDim, Word, "get_work_dim", "WorkDim", ""),
        (SubgroupSize, Word, "get_sub_group_size", "SubgroupSize", "subgroup.size"),
        (SubgroupMaxSize, Word, "get_max_sub_group_size", "SubgroupMaxSize", "subgroup.max.size"),
        (NumSubgroups, Word, "get_num_sub_groups", "NumSubgroups", "num.subgroups"),
        (NumEnqueuedSubgroups, Word, "get_enqueued_num_sub_groups", "NumEnqueuedSubgroups", ""),
        (SubgroupId, Word, "get_sub_group_id", "SubgroupId", "subgroup.id"),
        (
            SubgroupLocalInvocationId,
            Word,
            "get_sub_group_local_id",
            "SubgroupLocalInvocationId",
            "subgroup.local.invocation.id",
        ),
        (SubgroupEqMask, Mask, "get_sub_group_eq_mask", "SubgroupEqMask", ""),
        (SubgroupGeMask, Mask, "get_sub_group_ge_mask", "SubgroupGeMask", ""),
        (SubgroupGtMask, Mask, "get_sub_group_gt_mask", "SubgroupGtMask", ""),
        (SubgroupLeMask, Mask, "get_sub_group_le_mask", "SubgroupLeMask", ""),
        (SubgroupLtMask, Mask, "get_sub_group_lt_mask", "SubgroupLtMask", ""),
    ]
};

impl Layout {
    fn ty(self, size: Ty) -> Ty {
        match self {
            Self::Axes(_) => size.with_lanes(3),
            Self::Size => size,
            Self::Word => Ty::I32,
            Self::Mask => Ty::I32.with_lanes(4),
        }
    }

    fn form(self) -> super::Form {
        match self {
            Self::Axes(_) => form!(Count: U32),
            Self::Size | Self::Word => form!(Count:),
            Self::Mask => form!(Ballot:),
        }
    }
}

/// What a variable such as `__spirv_BuiltInWorkDim` is, if it has the right type.
pub(crate) fn variable(name: &str, ty: Ty, size: Ty) -> Option<BuiltIn> {
    let name = name.strip_prefix("__spirv_BuiltIn")?;
    VARIABLES.iter().find(|it| it.3 == name && it.1.ty(size) == ty).map(|it| it.0)
}

pub(crate) fn has_axes(built_in: BuiltIn) -> bool {
    VARIABLES.iter().any(|it| it.0 == built_in && matches!(it.1, Layout::Axes(_)))
}

pub(super) fn opencl(table: &mut Table) {
    for (built_in, layout, name, ..) in VARIABLES {
        table.add(name, layout.form(), read(built_in, layout, None));
    }
    for (name, scope) in [("device", Scope::Device), ("work_group", Scope::Workgroup), ("sub_group", Scope::Subgroup)] {
        let action = move |w: &mut Writer, call: &Call| {
            let scope = w.u32(scope as u32);
            clock(w, call, scope)
        };
        table.add_joined(&["clock_read_", name], form!(U64:), action);
        table.add_joined(&["clock_read_hilo_", name], form!(Word:), action);
    }
}

pub(super) fn spirv(table: &mut Table) {
    for (built_in, layout, _, name, _) in VARIABLES {
        for prefix in ["BuiltIn", ""] {
            table.add_joined(&[prefix, name], layout.form(), read(built_in, layout, None));
        }
        for (axis, suffix) in (0..).zip(["_x", "_y", "_z"]).filter(|_| matches!(layout, Layout::Axes(_))) {
            table.add_joined(&[name, suffix], form!(Count:), read(built_in, layout, Some(axis)));
        }
    }
    table.add("ReadClockKHR", form!(Int: Scope), |w: &mut Writer, call: &Call| clock(w, call, call.arguments[0]));
}

pub(super) fn llvm(table: &mut Table) {
    for (built_in, layout, .., name) in VARIABLES.into_iter().filter(|it| !it.4.is_empty()) {
        table.add_joined(&["spv.", name], layout.form(), read(built_in, layout, None));
    }
}

/// One axis of a built-in, or one that has none, as a number of this type.
pub(crate) fn launch_id(w: &mut Writer, built_in: BuiltIn, axis: u32, ty: Ty) -> Val {
    let layout = VARIABLES.iter().find(|it| it.0 == built_in).expect("only known built-ins are given").1;
    let value = if w.is_vulkan() {
        w.launch_value(built_in, axis)
    } else {
        let ty = layout.ty(w.size);
        let variable = w.built_in(built_in, ty);
        let whole = w.load(ty, variable, Some(ty.bytes()), false);
        w.lane(whole, axis)
    };
    w.resize(value, ty, Sign::Unsigned)
}

/// Adds a family of intrinsics that end in an axis.
pub(super) fn add_axes(table: &mut Table, stem: &str, built_in: BuiltIn) {
    for (axis, suffix) in (0..).zip([".x", ".y", ".z"]) {
        table.add_joined(&[stem, suffix], form!(U32:), move |w: &mut Writer, _: &Call| {
            Ok(launch_id(w, built_in, axis, Ty::I32))
        });
    }
}

/// `axis` is the one that the name gives.
fn read(built_in: BuiltIn, layout: Layout, axis: Option<u64>) -> impl Action {
    move |w: &mut Writer, call: &Call| {
        let (ty, dimension) = (layout.ty(w.size), call.arguments.first().copied());
        let known = axis.or_else(|| w.known(dimension?));
        if let (Layout::Axes(beyond), Some(3..)) = (layout, known) {
            return Ok(w.int(call.result, beyond));
        }
        let whole = (!w.is_vulkan()).then(|| {
            let variable = w.built_in(built_in, ty);
            w.load(ty, variable, Some(ty.bytes()), false)
        });
        let along = |w: &mut Writer, axis| match whole {
            Some(whole) => w.extract(whole, axis),
            None => w.launch_value(built_in, axis),
        };
        let value = match (layout, known, dimension) {
            (_, Some(axis), _) => along(w, axis as u32),
            (Layout::Axes(beyond), _, Some(dimension)) => {
                let beyond = w.int(w.size, beyond);
                (0..3).fold(beyond, |otherwise, axis| {
                    let (is_chosen, value) = (w.compare_with(Op::IEqual, dimension, axis.into()), along(w, axis));
                    w.select(is_chosen, value, otherwise)
                })
            }
            _ => whole.unwrap_or_else(|| w.launch_value(built_in, 0)),
        };
        Ok(w.resize(value, call.result.scalar(), Sign::Unsigned))
    }
}

fn clock(w: &mut Writer, call: &Call, scope: Val) -> Outcome {
    if ![Ty::I64, Ty::I32.with_lanes(2)].contains(&call.result) || !matches!(w.known(scope), Some(1..=3)) {
        return refuse("a clock has 64 bits, and belongs to the device, the work-group or the sub-group");
    }
    call.write(w, Op::ReadClockKHR, [scope])
}
