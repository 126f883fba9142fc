//! Generic pointers whose memory is known only at run time, by their tag.

use rspirv::spirv::{MemorySemantics, StorageClass};

use super::memory::{LOCAL_TAG, PRIVATE_TAG};
use crate::writer::{Ty, Val, Writer};

impl Writer {
    fn has_tag(&mut self, pointer: Val, tag: u64) -> Val {
        self.compute([Val { ty: Ty::I64, ..pointer }], |[address]| (address >> 48).equals(tag >> 48))
    }

    /// Runs the code for the memory that a generic pointer is in.
    pub(super) fn dispatch(&mut self, pointer: Val, mut code: impl FnMut(&mut Self, Val) -> Val) -> Val {
        let is_private = self.has_tag(pointer, PRIVATE_TAG);
        let mut within = |w: &mut Self, class| {
            let pointer = w.pointing(pointer, class);
            code(w, pointer)
        };
        self.choose(is_private, |w, is_private| {
            if is_private {
                return within(w, StorageClass::Function);
            }
            if w.is_shader() {
                return within(w, StorageClass::Workgroup);
            }
            let is_local = w.has_tag(pointer, LOCAL_TAG);
            w.choose(is_local, |w, it| {
                within(w, if it { StorageClass::Workgroup } else { StorageClass::CrossWorkgroup })
            })
        })
    }

    /// Gives null if the pointer does not lie in the memory of `ty`.
    pub(super) fn checked_cast(&mut self, pointer: Val, ty: Ty) -> Val {
        let tags = [LOCAL_TAG, PRIVATE_TAG].map(|tag| self.has_tag(pointer, tag));
        let class = self.as_pointer(ty).map(|(class, _)| class);
        let fits = self.compute(tags, |[is_local, is_private]| match class {
            Some(StorageClass::Workgroup) => is_local,
            Some(StorageClass::Function) => is_private,
            _ => !(is_local | is_private),
        });
        let null = self.zero(ty);
        self.select(fits, Val { ty, ..pointer }, null)
    }

    /// The semantics of a fence for a generic pointer's memory.
    pub(super) fn memory_of(&mut self, pointer: Val) -> Val {
        let is_local = self.has_tag(pointer, LOCAL_TAG);
        let [local, global] =
            [MemorySemantics::WORKGROUP_MEMORY, MemorySemantics::CROSS_WORKGROUP_MEMORY].map(|it| self.u32(it.bits()));
        self.select(is_local, local, global)
    }
}
