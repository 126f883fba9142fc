//! The intrinsics and types through which a shader for Vulkan reaches its buffers.

use lowerdb_ir::{Inst, Type, TypeData, Types};

use crate::{Subject, TypeFacts};

/// How far apart pointers to the texels of a typed buffer are, whatever its format.
pub const TEXEL_BYTES: u64 = 16;

/// Each with its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ResourceCall {
    /// The set, the binding, the length of the array, the index, and last the name.
    Bind,
    /// The same, but for the first two: the declaration's rank among the implicit bindings, and the set.
    BindImplicitly,
    /// A buffer, the set and the binding.
    Counter,
    /// A buffer, the rank and the set.
    ImplicitCounter,
    /// A buffer and an index.
    Pointer,
    /// A counter and what is added to it.
    UpdateCounter,
    /// A buffer.
    Length,
    /// An index, which it gives back.
    NonUniformIndex,
}

const NAMES: [(&str, ResourceCall); 8] = [
    ("handlefrombinding", ResourceCall::Bind),
    ("handlefromimplicitbinding", ResourceCall::BindImplicitly),
    ("counterhandlefrombinding", ResourceCall::Counter),
    ("counterhandlefromimplicitbinding", ResourceCall::ImplicitCounter),
    ("getpointer", ResourceCall::Pointer),
    ("updatecounter", ResourceCall::UpdateCounter),
    ("getdimensions.x", ResourceCall::Length),
    ("nonuniformindex", ResourceCall::NonUniformIndex),
];

impl ResourceCall {
    pub fn of(subject: Subject, inst: Inst) -> Option<Self> {
        // A name is quoted if the name of a struct in it must be.
        let name = subject.environment.callee_name(subject.function, inst)?.trim_start_matches('"');
        let name = name.strip_prefix("llvm.spv.resource.")?;
        let is_family = |family| name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        NAMES.iter().find(|it| is_family(it.0)).map(|it| it.1)
    }

    pub fn gives_handle(self) -> bool {
        matches!(self, Self::Bind | Self::BindImplicitly | Self::Counter | Self::ImplicitCounter)
    }
}

pub fn is_handle(types: &Types, ty: Type) -> bool {
    matches!(&types[ty], TypeData::Target(target) if target.is_handle())
}

/// The bytes between the elements behind a handle; `None` if it has none.
pub fn element_stride(types: &Types, facts: &dyn TypeFacts, handle: Type) -> Option<u64> {
    let TypeData::Target(target) = &types[handle] else { return None };
    match (&*target.name, &types[*target.types.first()?]) {
        (b"spirv.Image" | b"spirv.SignedImage", _) => Some(TEXEL_BYTES),
        (b"spirv.VulkanBuffer", &TypeData::Array { element, .. }) => Some(facts.flattened(element)?.size),
        _ => None,
    }
}
