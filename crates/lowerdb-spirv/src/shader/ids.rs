//! The ids and sizes of a launch, from Vulkan's 32-bit ones and the push constants.

use lowerdb_launch::interface::Field;
use rspirv::spirv::{BuiltIn, Capability, Op};

use super::provided::{Provided, Routine};
use crate::writer::{Refused, Sign, Ty, Val, Writer};

/// Of one axis, or of a built-in without axes.
pub(super) fn type_of(built_in: BuiltIn) -> Ty {
    use BuiltIn::*;
    match built_in {
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => Ty::I32.with_lanes(4),
        WorkDim | SubgroupSize | SubgroupMaxSize | NumSubgroups | NumEnqueuedSubgroups | SubgroupId => Ty::I32,
        SubgroupLocalInvocationId => Ty::I32,
        _ => Ty::I64,
    }
}

impl Writer {
    /// What OpenCL's variable would hold. The axis is 0 for one without any.
    pub(crate) fn launch_value(&mut self, built_in: BuiltIn, axis: u32) -> Val {
        self.call_routine(Routine::Id(built_in as u32, axis), type_of(built_in), &[])
    }

    /// The work-items of a group.
    pub(super) fn group_items(&mut self) -> Val {
        let sizes = [0, 1, 2].map(|axis| self.launch_value(BuiltIn::WorkgroupSize, axis));
        self.compute(sizes, |[x, y, z]| x * y * z)
    }

    fn input(&mut self, built_in: BuiltIn, ty: Ty) -> Val {
        let variable = self.built_in(built_in, ty);
        self.plain_op(Op::Load, ty, [variable])
    }

    fn input_axis(&mut self, built_in: BuiltIn, axis: u32) -> Val {
        let whole = self.input(built_in, Ty::I32.with_lanes(3));
        self.extract(whole, axis)
    }

    pub(super) fn compute_id(&mut self, built_in: BuiltIn, axis: u32) -> Val {
        use BuiltIn::*;
        let value = match built_in {
            // A shader is dispatched whole, and gets no push constants.
            GlobalInvocationId | WorkgroupId | NumWorkgroups if self.is_shader() => self.input_axis(built_in, axis),
            GlobalOffset | WorkDim | WorkgroupSize | EnqueuedWorkgroupSize if self.is_shader() => {
                self.report(Refused(Some(format!("a shader cannot read `{built_in:?}`"))));
                self.zero(Ty::I32)
            }
            GlobalOffset => self.pushed(Field::GlobalOffset(axis)),
            NumWorkgroups => self.pushed(Field::GroupCount(axis)),
            WorkDim => self.pushed(Field::Dimensions),
            LocalInvocationId => self.input_axis(built_in, axis),
            LocalInvocationIndex => self.input(built_in, Ty::I32),
            WorkgroupSize | EnqueuedWorkgroupSize => {
                let whole = Val { id: self.provided(Provided::GroupSize), ty: Ty::I32.with_lanes(3) };
                self.extract(whole, axis)
            }
            WorkgroupId => {
                let (within, first) = (self.input_axis(built_in, axis), self.pushed(Field::FirstGroup(axis)));
                self.binary(Op::IAdd, first, within)
            }
            GlobalInvocationId => {
                let parts =
                    [WorkgroupId, WorkgroupSize, LocalInvocationId, GlobalOffset].map(|it| self.compute_id(it, axis));
                self.compute(parts, |[group, size, within, offset]| group * size + within + offset)
            }
            GlobalSize => {
                let [count, size] = [NumWorkgroups, WorkgroupSize].map(|it| self.compute_id(it, axis));
                self.binary(Op::IMul, count, size)
            }
            GlobalLinearId => (0..3).rev().fold(self.zero(Ty::I64), |outer, axis| {
                let [size, id, offset] =
                    [GlobalSize, GlobalInvocationId, GlobalOffset].map(|it| self.launch_value(it, axis));
                self.compute([outer, size, id, offset], |[outer, size, id, offset]| outer * size + id - offset)
            }),
            // Vulkan's is the most that a sub-group has, and the last of a group may have fewer.
            SubgroupSize => {
                let [most, id] = [SubgroupMaxSize, SubgroupId].map(|it| self.compute_id(it, 0));
                let items = self.group_items();
                self.compute([most, id, items], |[most, id, items]| most.min(items.resized(Ty::I32) - id * most))
            }
            _ => {
                self.need(Capability::GroupNonUniform);
                let own = match built_in {
                    SubgroupMaxSize => SubgroupSize,
                    NumEnqueuedSubgroups => NumSubgroups,
                    same => same,
                };
                self.input(own, type_of(built_in))
            }
        };
        self.resize(value, type_of(built_in).scalar(), Sign::Unsigned)
    }
}
