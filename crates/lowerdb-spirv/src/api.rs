use lowerdb_target::Target;

use crate::SpirvVersion;

/// Who takes a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    OpenCl,
    Vulkan,
}

impl Api {
    /// `None` for a target that takes no SPIR-V.
    pub fn of(target: Target) -> Option<Self> {
        match target {
            Target::OpenCl => Some(Self::OpenCl),
            Target::Vulkan => Some(Self::Vulkan),
            _ => None,
        }
    }

    /// For Vulkan, the first with device addresses and its memory model.
    pub(crate) fn oldest_version(self) -> SpirvVersion {
        if self == Self::Vulkan { SpirvVersion::V1_5 } else { SpirvVersion::V1_0 }
    }
}

impl std::fmt::Display for Api {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::Vulkan { "Vulkan" } else { "OpenCL" })
    }
}
