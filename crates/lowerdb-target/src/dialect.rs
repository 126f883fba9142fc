//! What a module's triple says of its address spaces and intrinsics, whatever it is lowered for.

use crate::{Rules, Target};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Also that of a module whose triple is no GPU's.
    #[default]
    OpenCl,
    Nvptx,
    Amdgpu,
    /// HLSL for Vulkan.
    Shader,
}

/// The address spaces that reach several kinds of memory, and those that stand for two of the kinds.
#[derive(Clone, Copy, Debug)]
pub struct GenericPointers {
    pub spaces: &'static [u32],
    pub stack: u32,
    /// Where a variable lies that is declared in a generic space, and what a kernel's generic parameter points to.
    pub global: u32,
}

impl Dialect {
    /// `None` for DXIL, which has no translation to SPIR-V.
    pub fn of(triple: Option<&str>) -> Option<Self> {
        triple.and_then(Target::from_triple).map_or(Some(Self::OpenCl), |target| Rules::of(target).dialect)
    }

    /// Whether it is one vendor's, with warps and with C's library in place of OpenCL's.
    pub fn is_vendors(self) -> bool {
        matches!(self, Self::Nvptx | Self::Amdgpu)
    }

    /// AMD's constant space is among them, since it also holds a launch's parameters, and those are put on the stack.
    pub fn generic_pointers(self) -> GenericPointers {
        match self {
            Self::OpenCl => GenericPointers { spaces: &[4], stack: 0, global: 1 },
            Self::Nvptx | Self::Shader => GenericPointers { spaces: &[0], stack: 5, global: 1 },
            Self::Amdgpu => GenericPointers { spaces: &[0, 4], stack: 5, global: 1 },
        }
    }
}

/// Whether an intrinsic gives a pointer to the parameters of an AMDGPU launch.
pub fn gives_launch_parameters(callee: &str) -> bool {
    matches!(callee, "llvm.amdgcn.implicitarg.ptr" | "llvm.amdgcn.dispatch.ptr")
}

/// The lanes of a wave, by a function's `target-features` and `target-cpu`. From `gfx1000` on, 32 is the default.
pub fn amdgpu_wave_lanes(features: &[u8], processor: &[u8]) -> u32 {
    let has = |feature: &[u8]| features.split(|&byte| byte == b',').any(|it| it == feature);
    let is_narrow = has(b"+wavefrontsize32") || processor.starts_with(b"gfx1") && !has(b"+wavefrontsize64");
    if is_narrow { 32 } else { 64 }
}
