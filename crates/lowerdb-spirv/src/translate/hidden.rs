//! The [hidden parameters](crate::Role) of a function, and the traps and the dynamic shared memory that need them.

use lowerdb_ir::{Inst, Type};
use lowerdb_transform::Trap;
use rspirv::spirv::{Op, StorageClass};
use smallvec::SmallVec;

use super::Translator;
use super::machine::LOCAL_SPACE;
use crate::code::words;
use crate::writer::{Outcome, Shape, Ty, Val, refuse};
use crate::{Role, builtins};

/// Each is `None` in a role without it. If the function needs it all the same, that fragment only says so.
#[derive(Default)]
pub(super) struct Hidden {
    trap_flag: Option<Val>,
    dynamic_local: Option<Val>,
}

impl Translator<'_> {
    fn flag_type(&mut self) -> Ty {
        self.w.ty(Shape::Logical(StorageClass::Function, Ty::I32))
    }

    /// They follow a function's own. An entry point has its flag as a variable.
    pub(super) fn hidden_types(&mut self, role: Role) -> SmallVec<[Ty; 2]> {
        let flag = role.contains(Role::TRAPS | Role::CALLED).then(|| self.flag_type());
        flag.into_iter()
            .chain(role.contains(Role::SHARES).then(|| self.w.pointer(StorageClass::Workgroup, Ty::I8)))
            .collect()
    }

    /// `params` are those of [`Self::hidden_types`]. The first block must have begun.
    pub(super) fn take_hidden(&mut self, params: &[Val]) {
        self.hidden.dynamic_local = params.last().copied().filter(|_| self.role.contains(Role::SHARES));
        self.hidden.trap_flag = self.role.contains(Role::TRAPS).then(|| {
            if self.role.contains(Role::CALLED) {
                return params[0];
            }
            let (ty, id, clear) = (self.flag_type(), self.w.local(), self.w.u32(0));
            self.w.declare(Op::Variable, ty, id, words![StorageClass::Function as u32, clear])
        });
    }

    /// For a call of a definition.
    pub(super) fn hidden_arguments(&self) -> impl Iterator<Item = Val> + use<> {
        self.hidden.trap_flag.into_iter().chain(self.hidden.dynamic_local)
    }

    pub(super) fn trap(&mut self, inst: Inst) -> Outcome {
        let arguments = self.body.arguments(inst);
        let cause =
            arguments.first().and_then(|&it| self.pools.small_integer(it)).and_then(|it| usize::try_from(it).ok());
        let Some(cause) = cause.filter(|&cause| cause < Trap::DESCRIPTIONS.len()) else {
            return refuse("this intrinsic is lowerdb's own");
        };
        self.w.fragment.hidden |= Role::TRAPS.bits();
        let Some(flag) = self.hidden.trap_flag else { return Ok(Val::NOTHING) };
        if !self.w.is_vulkan() && cause != Trap::Exit as usize {
            let text = self.w.text(&format!("lowerdb: a work-item has ended in {}\n", Trap::DESCRIPTIONS[cause]));
            builtins::print(&mut self.w, vec![text])?;
        } else if !self.w.is_shader() && cause != Trap::Exit as usize {
            let location = arguments.get(1).map(|&it| self.value(it)).transpose()?;
            self.w.record_trap(cause as u32, location);
        }
        let set = self.w.u32(1);
        Ok(self.w.plain_effect(Op::Store, [flag, set]))
    }

    pub(super) fn has_trapped(&mut self) -> Val {
        let Some(flag) = self.hidden.trap_flag else { return self.w.zero(Ty::BOOL) };
        let word = self.w.plain_op(Op::Load, Ty::I32, [flag]);
        self.w.compare_with(Op::INotEqual, word, 0)
    }

    /// CUDA declares it as an array without a length.
    pub(super) fn is_dynamic_local(&self, address_space: u32, ty: Type) -> bool {
        address_space == LOCAL_SPACE && self.flat(ty).is_ok_and(|flat| flat.size == 0)
    }

    /// For OpenCL.
    pub(super) fn dynamic_local(&mut self) -> Outcome {
        if self.w.is_initializer {
            return refuse("an initializer cannot hold the address of dynamic shared memory");
        }
        self.w.fragment.hidden |= Role::SHARES.bits();
        let ty = self.w.pointer(StorageClass::Workgroup, Ty::I8);
        Ok(self.hidden.dynamic_local.unwrap_or_else(|| self.w.undef(ty)))
    }
}
