use std::fmt;

use crate::ids::{self, IdRead};
use crate::{DivergenceRules, MemoryRules, Pass, TypeRules, memory, types};

/// The rules to lower by. A target never changes a module's triple or data layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// NVIDIA's PTX.
    Nvptx,
    /// AMD's GCN and later.
    Amdgpu,
    /// DirectX.
    Dxil,
    /// SPIR-V for OpenCL.
    OpenCl,
    /// SPIR-V for Vulkan.
    Vulkan,
}

impl Target {
    /// Every target.
    pub const ALL: &[Self] = &[Self::Nvptx, Self::Amdgpu, Self::Dxil, Self::OpenCl, Self::Vulkan];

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
    name: &'static str,
    has_triple: fn(&str) -> bool,
    default_passes: &'static [Pass],
    /// Whether `structurize` leaves uniform regions alone when it runs as a default pass.
    pub skips_uniform_regions: bool,
    /// The families of functions that read ids, each by the function's name.
    id_families: &'static [fn(&str) -> Option<IdRead>],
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

const UNLIMITED: LaunchLimits =
    LaunchLimits { group_size: [u64::MAX; 3], group_threads: u64::MAX, group_count: [u64::MAX; 3] };

/// SPIR-V's function, generic, input, output and private classes, and the stack of IR from NVPTX's and AMD's triples.
const SPIRV_DIVERGENCE: DivergenceRules =
    DivergenceRules { private_spaces: &[0, 4, 5, 7, 8, 10], knows_opencl: true, has_scalar_registers: false };

fn is_vulkan(triple: &str) -> bool {
    triple.starts_with("spirv") && triple.contains("-vulkan")
}

impl Rules {
    pub fn of(target: Target) -> &'static Self {
        match target {
            Target::Nvptx => &Self {
                name: "nvptx",
                memory: memory::NVPTX,
                types: types::NVPTX,
                has_triple: |triple| triple.starts_with("nvptx"),
                default_passes: &[Pass::Ranges, Pass::MemIntrinsics, Pass::LegalizeTypes],
                skips_uniform_regions: false,
                divergence: DivergenceRules {
                    private_spaces: &[0, 5],
                    knows_opencl: true,
                    has_scalar_registers: false,
                },
                id_families: &[ids::nvvm, ids::opencl],
                limits: LaunchLimits {
                    group_size: [1024, 1024, 64],
                    group_threads: 1024,
                    group_count: [(1 << 31) - 1, 65535, 65535],
                },
            },
            Target::Amdgpu => &Self {
                name: "amdgpu",
                memory: memory::AMDGPU,
                types: types::AMDGPU,
                has_triple: |triple| triple.starts_with("amdgcn") || triple.starts_with("amdgpu"),
                default_passes: Pass::ALL,
                skips_uniform_regions: true,
                divergence: DivergenceRules {
                    private_spaces: &[0, 5],
                    knows_opencl: false,
                    has_scalar_registers: true,
                },
                id_families: &[ids::amdgcn, ids::opencl],
                limits: LaunchLimits { group_size: [1024; 3], group_threads: 1024, ..UNLIMITED },
            },
            Target::Dxil => &Self {
                name: "dxil",
                memory: memory::DXIL,
                types: types::DXIL,
                has_triple: |triple| triple.starts_with("dxil"),
                default_passes: Pass::ALL,
                skips_uniform_regions: false,
                divergence: DivergenceRules {
                    private_spaces: &[0, 5],
                    knows_opencl: false,
                    has_scalar_registers: false,
                },
                id_families: &[ids::shader],
                limits: LaunchLimits { group_size: [1024; 3], group_threads: 1024, ..UNLIMITED },
            },
            Target::OpenCl => &Self {
                name: "opencl",
                memory: memory::OPENCL,
                types: types::OPENCL,
                has_triple: |triple| triple.starts_with("spir") && !is_vulkan(triple),
                default_passes: &[Pass::Ranges, Pass::LegalizeTypes],
                skips_uniform_regions: false,
                divergence: SPIRV_DIVERGENCE,
                id_families: &[ids::opencl, ids::shader],
                limits: UNLIMITED,
            },
            Target::Vulkan => &Self {
                name: "vulkan",
                memory: memory::VULKAN,
                types: types::VULKAN,
                has_triple: is_vulkan,
                default_passes: Pass::ALL,
                skips_uniform_regions: false,
                divergence: SPIRV_DIVERGENCE,
                id_families: &[ids::opencl, ids::shader],
                limits: UNLIMITED,
            },
        }
    }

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
