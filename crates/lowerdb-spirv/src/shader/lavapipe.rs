//! Keeps from lavapipe what it would get wrong if it knew it. Under another driver a specialization constant is 0, and
//! all of this folds away.

use lowerdb_launch::interface::Field;
use rspirv::spirv::BuiltIn;

use super::expr::Format;
use super::provided::{Provided, Routine};
use crate::writer::{Ty, Val, Writer};

impl Writer {
    /// No launch has four axes, or runs without a work-group.
    fn hidden_zero(&mut self) -> Val {
        let is_lavapipe = Val { id: self.provided(Provided::IsLavapipe), ty: Ty::I32 };
        if self.is_shader() {
            let groups = self.compute_id(BuiltIn::NumWorkgroups, 0);
            return self.compute([is_lavapipe, groups], |[is_lavapipe, groups]| {
                groups.equals(0).resized(Ty::I32) * is_lavapipe
            });
        }
        let dimensions = self.pushed(Field::Dimensions);
        self.compute([is_lavapipe, dimensions], |[is_lavapipe, dimensions]| (dimensions >> 2) * is_lavapipe)
    }

    /// It takes a quotient for 0 if it knows that either operand is, and loses the sign of a known zero in a minimum or
    /// a maximum. It may learn of such a constant only by inlining, so every operand that could be one is hidden.
    pub(super) fn hidden(&mut self, float: Val) -> Val {
        let is_other = self.known(float).is_some_and(|bits| bits & (Format::of(float.ty).sign() - 1) != 0);
        if is_other { float } else { self.call_routine(Routine::Hide(float.ty), float.ty, &[float]) }
    }

    pub(super) fn add_hidden_zero(&mut self, float: Val) -> Val {
        let zero = self.hidden_zero();
        let parts = [float, self.splat(zero, float.ty.lanes())];
        self.compute(parts, |[float, zero]| (float.bits() | zero.resized(float.ty().as_int())).cast(float.ty()))
    }

    /// In a short arm it loads from a uniform address even if no work-item takes that arm, and so crashes on
    /// `p ? *p : 0`. It does mask a load from an address that varies.
    pub(super) fn guarded(&mut self, pointer: Val) -> Val {
        if self.always_runs() { pointer } else { self.call_routine(Routine::Guard, pointer.ty, &[pointer]) }
    }

    pub(super) fn add_varying_zero(&mut self, address: Val) -> Val {
        let parts = [address, self.compute_id(BuiltIn::SubgroupLocalInvocationId, 0), self.hidden_zero()];
        self.compute(parts, |[address, lane, zero]| address + (lane & zero).resized(Ty::I64))
    }
}
