//! Each target with all its rules.

use crate::{
    AddressSpaces, Dialect, DivergenceRules, LaneCounts, LaunchLimits, MemoryRules, Pass, Rules, TypeRules, ids,
};

macro_rules! targets {
    ($($(#[$doc:meta])* $target:ident => $rules:ident),* $(,)?) => {
        /// The rules to lower by. A target never changes a module's triple or data layout.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Target {
            $($(#[$doc])* $target),*
        }

        impl Target {
            /// Every target.
            pub const ALL: &[Self] = &[$(Self::$target),*];
        }

        impl Rules {
            pub fn of(target: Target) -> &'static Self {
                match target {
                    $(Target::$target => &$rules),*
                }
            }
        }
    };
}

targets! {
    /// NVIDIA's PTX.
    Nvptx => NVPTX,
    /// AMD's GCN and later.
    Amdgpu => AMDGPU,
    /// DirectX.
    Dxil => DXIL,
    /// SPIR-V for OpenCL.
    OpenCl => OPENCL,
    /// SPIR-V for Vulkan.
    Vulkan => VULKAN,
}

const NONE: LaneCounts = LaneCounts::NONE;
const UNLIMITED: LaunchLimits =
    LaunchLimits { group_size: [u64::MAX; 3], group_threads: u64::MAX, group_count: [u64::MAX; 3] };
const VECTOR_LAYOUT: &str = "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

const NVPTX: Rules = Rules {
    name: "nvptx",
    has_triple: |triple| triple.starts_with("nvptx"),
    data_layout: |architecture, _| {
        let pointers = match architecture {
            "nvptx" => "p:32:32-p6:32:32-p7:32:32",
            "nvptx64" => "p6:32:32",
            _ => return None,
        };
        Some(format!("e-{pointers}-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"))
    },
    dialect: Some(Dialect::Nvptx),
    default_passes: &[Pass::Ranges, Pass::MemIntrinsics, Pass::LegalizeTypes],
    skips_uniform_regions: false,
    id_families: &[ids::nvvm, ids::opencl],
    limits: LaunchLimits {
        group_size: [1024, 1024, 64],
        group_threads: 1024,
        group_count: [(1 << 31) - 1, 65535, 65535],
    },
    divergence: DivergenceRules { private_spaces: &[0, 5], knows_opencl: true, has_scalar_registers: false },
    memory: MemoryRules {
        widest_chunk: 8,
        has_opaque_handles: false,
        has_logical_pointers: false,
        // Global, constant, shared (with that of a cluster), local and parameter memory.
        spaces: AddressSpaces {
            generic: 0,
            uncastable: &[],
            kinds: &[&[1], &[4], &[3, 7], &[5], &[101]],
            apart_from_generic: &[],
        },
    },
    types: TypeRules {
        has_bytes: false,
        has_bfloat: true,
        vectors: [NONE, LaneCounts::of(&[4]), LaneCounts::of(&[2]), NONE, NONE],
    },
};

const AMDGPU: Rules = Rules {
    name: "amdgpu",
    has_triple: |triple| triple.starts_with("amdgcn") || triple.starts_with("amdgpu"),
    data_layout: |_, _| {
        Some(format!(
            "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-\
             p9:192:256:256:32-i64:64-{VECTOR_LAYOUT}-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
        ))
    },
    dialect: Some(Dialect::Amdgpu),
    default_passes: Pass::ALL,
    skips_uniform_regions: true,
    id_families: &[ids::amdgcn, ids::opencl],
    limits: LaunchLimits { group_size: [1024; 3], group_threads: 1024, ..UNLIMITED },
    divergence: DivergenceRules { private_spaces: &[0, 5], knows_opencl: false, has_scalar_registers: true },
    memory: MemoryRules {
        // Global memory, which constant and buffer pointers reach too; region, local and private memory.
        spaces: AddressSpaces {
            generic: 0,
            uncastable: &[2, 7, 8, 9],
            kinds: &[&[1, 4, 6, 7, 8, 9], &[2], &[3], &[5]],
            apart_from_generic: &[2],
        },
        ..NVPTX.memory
    },
    types: TypeRules {
        has_bytes: false,
        has_bfloat: false,
        vectors: [
            NONE,
            NONE,
            LaneCounts::of(&[2, 4, 8, 16, 32]),
            LaneCounts::of(&[2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32]),
            LaneCounts::of(&[2, 3, 4, 8, 16]),
        ],
    },
};

const DXIL: Rules = Rules {
    name: "dxil",
    has_triple: |triple| triple.starts_with("dxil"),
    data_layout: |_, _| {
        let scalars = "i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64";
        Some(format!("e-m:e-p:32:32-{scalars}-n8:16:32:64-v48:16:16-v96:32:32-v192:64:64"))
    },
    dialect: None,
    default_passes: Pass::ALL,
    skips_uniform_regions: false,
    id_families: &[ids::shader],
    limits: LaunchLimits { group_size: [1024; 3], group_threads: 1024, ..UNLIMITED },
    divergence: DivergenceRules { private_spaces: &[0, 5], knows_opencl: false, has_scalar_registers: false },
    memory: MemoryRules {
        // 64-bit integers are an optional feature.
        widest_chunk: 4,
        has_opaque_handles: true,
        has_logical_pointers: true,
        // Device memory, constant buffers and group-shared memory.
        spaces: AddressSpaces { generic: 0, uncastable: &[], kinds: &[&[1], &[2], &[3]], apart_from_generic: &[] },
    },
    types: TypeRules { has_bytes: false, has_bfloat: false, vectors: [NONE; 5] },
};

const OPENCL: Rules = Rules {
    name: "opencl",
    has_triple: |triple| triple.starts_with("spir") && !is_vulkan(triple),
    data_layout: spirv_layout,
    dialect: Some(Dialect::OpenCl),
    default_passes: &[Pass::Ranges, Pass::LegalizeTypes],
    skips_uniform_regions: false,
    id_families: &[ids::opencl, ids::shader],
    limits: UNLIMITED,
    // SPIR-V's function, generic, input, output and private classes, and the stack of IR for NVPTX or AMDGPU.
    divergence: DivergenceRules {
        private_spaces: &[0, 4, 5, 7, 8, 10],
        knows_opencl: true,
        has_scalar_registers: false,
    },
    memory: MemoryRules {
        widest_chunk: 8,
        has_opaque_handles: true,
        has_logical_pointers: false,
        // Private, global (with that of the device and of the host), constant and local memory.
        spaces: AddressSpaces {
            generic: 4,
            uncastable: &[2],
            kinds: &[&[0], &[1, 5, 6], &[2], &[3]],
            apart_from_generic: &[2],
        },
    },
    types: TypeRules { has_bytes: true, has_bfloat: false, vectors: [LaneCounts::of(&[2, 3, 4, 8, 16]); 5] },
};

const VULKAN: Rules = Rules {
    name: "vulkan",
    has_triple: is_vulkan,
    dialect: Some(Dialect::Shader),
    default_passes: Pass::ALL,
    memory: MemoryRules {
        // Workgroup, input, output and private variables, and buffers. HLSL casts all of them to the default space.
        spaces: AddressSpaces { kinds: &[&[3], &[7], &[8], &[10], &[1, 11, 12]], ..DXIL.memory.spaces },
        ..DXIL.memory
    },
    types: TypeRules { vectors: [LaneCounts::of(&[2, 3, 4]); 5], ..OPENCL.types },
    ..OPENCL
};

fn is_vulkan(triple: &str) -> bool {
    triple.starts_with("spirv") && triple.contains("-vulkan")
}

/// For `spir`, LLVM and clang disagree.
fn spirv_layout(architecture: &str, vendor: &str) -> Option<String> {
    let is_wide = architecture.starts_with("spirv64");
    let (pointers, rest) = match vendor {
        _ if architecture.starts_with("spirv32") => ("p:32:32-", "n8:16:32:64-G1"),
        "amd" if is_wide => ("", "n32:64-S32-G1-P4-A0"),
        "intel" if is_wide => ("", "n8:16:32:64-G1-P9-A0"),
        _ if is_wide || architecture == "spir64" => ("", "n8:16:32:64-G1"),
        _ if architecture.starts_with("spirv") => ("", "n8:16:32:64-G10"),
        _ => return None,
    };
    Some(format!("e-{pointers}i64:64-{VECTOR_LAYOUT}-{rest}"))
}
