//! What is known of a target, and how one is found.

use std::fmt;

use crate::ids::IdRead;
use crate::{Dialect, DivergenceRules, MemoryRules, Pass, Target, TypeRules};

impl Target {
    /// The name that `--target` takes.
    pub fn name(self) -> &'static str {
        Rules::of(self).name
    }

    /// The inverse of [`Target::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|target| target.name() == name)
    }

    /// The target that a triple such as `nvptx64-nvidia-cuda` implies.
    pub fn from_triple(triple: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|&target| (Rules::of(target).has_triple)(triple))
    }

    /// The passes that run unless others are named.
    pub fn default_passes(self) -> &'static [Pass] {
        Rules::of(self).default_passes
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// All that lowering knows of one target.
pub struct Rules {
    pub(crate) name: &'static str,
    pub(crate) has_triple: fn(&str) -> bool,
    /// What LLVM gives a module that states none, by its triple's architecture and vendor.
    pub(crate) data_layout: fn(&str, &str) -> Option<String>,
    /// That of its triples; `None` if they have no translation to SPIR-V.
    pub(crate) dialect: Option<Dialect>,
    pub(crate) default_passes: &'static [Pass],
    /// Whether `structurize` leaves uniform regions alone when it runs as a default pass.
    pub skips_uniform_regions: bool,
    /// The families of functions that read ids, each by the function's name.
    pub(crate) id_families: &'static [fn(&str) -> Option<IdRead>],
    pub limits: LaunchLimits,
    pub divergence: DivergenceRules,
    pub memory: MemoryRules,
    pub types: TypeRules,
}

/// What no device of a target exceeds. `u64::MAX` leaves it to the device.
#[derive(Clone, Copy, Debug)]
pub struct LaunchLimits {
    pub group_size: [u64; 3],
    pub group_threads: u64,
    pub group_count: [u64; 3],
}

/// The data layout that LLVM gives a module for a GPU that states none.
pub fn implied_data_layout(triple: &str) -> Option<String> {
    let mut parts = triple.split('-');
    (Rules::of(Target::from_triple(triple)?).data_layout)(parts.next()?, parts.next().unwrap_or_default())
}

impl Rules {
    /// What a call of the named intrinsic or built-in reads.
    pub fn id_read(&self, callee: &str) -> Option<IdRead> {
        self.id_families.iter().find_map(|family| family(callee))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triples_pick_their_target() {
        for (triple, target) in [
            ("nvptx-nvidia-nvcl", Some(Target::Nvptx)),
            ("amdgcn-amd-amdhsa", Some(Target::Amdgpu)),
            ("amdgpu9.42-amd-amdhsa", Some(Target::Amdgpu)),
            ("dxilv1.6-pc-shadermodel6.6-compute", Some(Target::Dxil)),
            ("spir64-unknown-unknown", Some(Target::OpenCl)),
            ("spirv32", Some(Target::OpenCl)),
            ("spirv1.6-unknown-vulkan1.3-compute", Some(Target::Vulkan)),
            ("x86_64-pc-linux-gnu", None),
        ] {
            assert_eq!(Target::from_triple(triple), target, "{triple}");
        }
    }
}
