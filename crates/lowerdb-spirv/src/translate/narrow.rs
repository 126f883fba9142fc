//! AMDGPU's pointers to local and private memory, which have 32 bits as integers and in memory.
//!
//! Their `null` is the first byte, and the generic null pointer becomes -1.

use lowerdb_ir::Type;
use lowerdb_target::Dialect;
use rspirv::spirv::{Op, StorageClass};

use super::Translator;
use crate::shader::{LOCAL_TAG, PRIVATE_TAG};
use crate::writer::{Outcome, Ty, Val, refuse};

impl Translator<'_> {
    pub(super) fn is_narrow(&self, ty: Type) -> bool {
        self.types.address_space(ty).is_some_and(|space| self.machine.is_narrow(space))
    }

    /// Whether the type is such a pointer, or holds one.
    pub(super) fn has_narrow(&self, ty: Type) -> bool {
        if self.machine.dialect != Dialect::Amdgpu {
            return false;
        }
        let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
        while let Some(ty) = pending.pop() {
            if self.is_narrow(ty) {
                return true;
            }
            pending.extend(self.types[ty].children().filter(|&child| seen.insert(child)));
        }
        false
    }

    pub(super) fn narrowed(&mut self, pointer: Val) -> Val {
        let address = self.w.op(Op::ConvertPtrToU, Ty::I64, [pointer]);
        self.w.compute([address], |[address]| address.resized(Ty::I32).unless(address.equals(0), -1))
    }

    pub(super) fn widened(&mut self, address: Val, ty: Ty) -> Outcome {
        self.check_narrow_has_bits()?;
        let is_local = self.w.as_pointer(ty).is_some_and(|(class, _)| class == StorageClass::Workgroup);
        let tag = if is_local { LOCAL_TAG } else { PRIVATE_TAG };
        let wide = match self.w.known(address) {
            Some(known) => {
                self.w.int(Ty::I64, if known as u32 == u32::MAX { 0 } else { tag | u64::from(known as u32) })
            }
            None => self.w.compute([address], |[address]| {
                let address = address.resized(Ty::I32);
                (address.resized(Ty::I64) | tag).unless(address.equals(-1), 0)
            }),
        };
        Ok(Val { ty, ..wide })
    }

    pub(super) fn check_narrow_has_bits(&self) -> Outcome<()> {
        if self.w.is_vulkan() {
            return Ok(());
        }
        refuse(
            "OpenCL cannot keep a pointer to local or private memory in 32 bits, as AMDGPU does in memory and integers",
        )
    }
}
