//! What each target can do with memory, what its address spaces are, and the data layouts of its triples.

#[derive(Clone, Copy, Debug)]
pub struct MemoryRules {
    /// The widest integer, in bytes, in which memory of no known type is accessed.
    pub widest_chunk: u64,
    /// Whether handles have no bytes, so that one can only be loaded and stored whole.
    pub has_opaque_handles: bool,
    /// Whether pointers have no order, so that offsets are compared wherever that will do.
    pub has_logical_pointers: bool,
    pub spaces: AddressSpaces,
}

#[derive(Clone, Copy, Debug)]
pub struct AddressSpaces {
    /// The one that reaches several kinds of memory.
    pub generic: u32,
    /// Those whose pointers cannot be cast to it.
    uncastable: &'static [u32],
    /// The spaces that lead to one kind of memory. Two kinds have no byte in common that may be written.
    kinds: &'static [&'static [u32]],
    /// Those of them that no generic pointer reaches.
    apart_from_generic: &'static [u32],
}

impl AddressSpaces {
    pub fn are_disjoint(&self, first: u32, second: u32) -> bool {
        let kind = |space| self.kinds.iter().position(|kind| kind.contains(&space));
        let is_apart = |one, other| one == self.generic && self.apart_from_generic.contains(&other);
        kind(first).zip(kind(second)).is_some_and(|(first, second)| first != second)
            || is_apart(first, second)
            || is_apart(second, first)
    }

    pub fn casts_to_generic(&self, space: u32) -> bool {
        !self.uncastable.contains(&space)
    }
}

/// Global, constant, shared (with that of a cluster), local and parameter memory.
pub(crate) const NVPTX: MemoryRules = MemoryRules {
    widest_chunk: 8,
    has_opaque_handles: false,
    has_logical_pointers: false,
    spaces: AddressSpaces {
        generic: 0,
        uncastable: &[],
        kinds: &[&[1], &[4], &[3, 7], &[5], &[101]],
        apart_from_generic: &[],
    },
};

/// Global memory, which constant and buffer pointers reach too; region, local and private memory.
pub(crate) const AMDGPU: MemoryRules = MemoryRules {
    spaces: AddressSpaces {
        generic: 0,
        uncastable: &[2, 7, 8, 9],
        kinds: &[&[1, 4, 6, 7, 8, 9], &[2], &[3], &[5]],
        apart_from_generic: &[2],
    },
    ..NVPTX
};

/// Device memory, constant buffers and group-shared memory. 64-bit integers are an optional feature.
pub(crate) const DXIL: MemoryRules = MemoryRules {
    widest_chunk: 4,
    has_opaque_handles: true,
    has_logical_pointers: true,
    spaces: AddressSpaces { generic: 0, uncastable: &[], kinds: &[&[1], &[2], &[3]], apart_from_generic: &[] },
};

/// Private, global (with that of the device and of the host), constant and local memory.
pub(crate) const OPENCL: MemoryRules = MemoryRules {
    widest_chunk: 8,
    has_opaque_handles: true,
    has_logical_pointers: false,
    spaces: AddressSpaces {
        generic: 4,
        uncastable: &[2],
        kinds: &[&[0], &[1, 5, 6], &[2], &[3]],
        apart_from_generic: &[2],
    },
};

/// Workgroup, input, output and private variables, and buffers. HLSL casts all of them to the default space.
pub(crate) const VULKAN: MemoryRules =
    MemoryRules { spaces: AddressSpaces { kinds: &[&[3], &[7], &[8], &[10], &[1, 11, 12]], ..DXIL.spaces }, ..DXIL };

const VECTORS: &str = "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

/// The data layout that LLVM gives a module for a GPU that states none. For `spir`, LLVM and clang disagree.
pub fn implied_data_layout(triple: &str) -> Option<String> {
    let mut parts = triple.split('-');
    let spirv = |pointers, rest| format!("e-{pointers}i64:64-{VECTORS}-{rest}");
    let nvptx = |pointers| format!("e-{pointers}-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64");
    Some(match (parts.next()?, parts.next()) {
        ("nvptx", _) => nvptx("p:32:32-p6:32:32-p7:32:32"),
        ("nvptx64", _) => nvptx("p6:32:32"),
        (arch, _) if arch.starts_with("amdgcn") || arch.starts_with("amdgpu") => format!(
            "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-\
             p9:192:256:256:32-i64:64-{VECTORS}-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
        ),
        (arch, _) if arch.starts_with("dxil") => {
            "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64-\
             v48:16:16-v96:32:32-v192:64:64"
                .to_owned()
        }
        (arch, _) if arch.starts_with("spirv32") => spirv("p:32:32-", "n8:16:32:64-G1"),
        (arch, Some("amd")) if arch.starts_with("spirv64") => spirv("", "n32:64-S32-G1-P4-A0"),
        (arch, Some("intel")) if arch.starts_with("spirv64") => spirv("", "n8:16:32:64-G1-P9-A0"),
        (arch, _) if arch.starts_with("spirv64") || arch == "spir64" => spirv("", "n8:16:32:64-G1"),
        (arch, _) if arch.starts_with("spirv") => spirv("", "n8:16:32:64-G10"),
        _ => return None,
    })
}
