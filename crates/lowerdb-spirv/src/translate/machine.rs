//! What a module's triple and data layout say of the device.

use std::fmt;
use std::sync::LazyLock;

use lowerdb_ir::{DataLayout, ModuleFacts};
use lowerdb_target::{Dialect, implied_data_layout};
use rspirv::spirv::StorageClass;

use crate::writer::{Outcome, refuse};
use crate::{Api, SpirvVersion};

pub(super) const LOCAL_SPACE: u32 = 3;
const BUILT_IN_SPACE: u32 = 7;

static USUAL_LAYOUTS: LazyLock<[DataLayout; 2]> = LazyLock::new(|| {
    let layout = |triple| DataLayout::parse(&implied_data_layout(triple)?).ok();
    ["spirv32", "spirv64"].map(|triple| layout(triple).expect("these triples imply a layout"))
});

#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub api: Api,
    pub dialect: Dialect,
    /// The module's, or SPIR-V's usual one if it has none.
    pub layout: &'a DataLayout,
    pub pointer_bits: u32,
    /// As in `spirv64v1.4`.
    pub version: Option<SpirvVersion>,
}

/// Why no module can be made.
#[derive(Clone, Copy)]
pub enum Unsuited {
    DirectX,
    ShaderForOpenCl,
    DataLayout(Api),
}

impl fmt::Display for Unsuited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DirectX => f.write_str("this shader is for DirectX; compile it for `spirv-unknown-vulkan-compute`"),
            Self::ShaderForOpenCl => f.write_str("this is a shader, which only `--target vulkan` builds"),
            Self::DataLayout(Api::Vulkan) => {
                f.write_str("Vulkan needs a little-endian data layout with pointers of 64 bits; compile for `spirv64`")
            }
            Self::DataLayout(Api::OpenCl) => {
                f.write_str("OpenCL needs a little-endian data layout with pointers of 32 or 64 bits")
            }
        }
    }
}

impl<'a> Machine<'a> {
    pub fn of(module: &'a ModuleFacts, api: Api) -> Result<Self, Unsuited> {
        let triple = module.triple.as_deref().unwrap_or_default();
        let dialect = Dialect::of(Some(triple)).ok_or(Unsuited::DirectX)?;
        if (dialect, api) == (Dialect::Shader, Api::OpenCl) {
            return Err(Unsuited::ShaderForOpenCl);
        }
        let architecture = triple.split('-').next().unwrap_or_default();
        let layout = match &module.data_layout {
            layout if layout.is_known() => layout,
            _ => &USUAL_LAYOUTS[usize::from(architecture != "spir")],
        };
        let pointer_bits = layout.pointer(0).bits;
        if layout.is_big_endian || !matches!((api, pointer_bits), (Api::OpenCl, 32) | (_, 64)) {
            return Err(Unsuited::DataLayout(api));
        }
        let version = architecture.rsplit_once('v').and_then(|(_, version)| SpirvVersion::from_name(version));
        Ok(Self { api, dialect, layout, pointer_bits, version: version.filter(|&it| it >= api.oldest_version()) })
    }

    /// Whether the module imports and exports nothing. Only OpenCL C has signatures that another module would match.
    pub fn is_closed(&self) -> bool {
        self.api == Api::Vulkan || self.dialect != Dialect::OpenCl
    }

    /// Whether `printf` needs a copy of its format, since the program's strings are not in constant memory.
    pub(super) fn copies_formats(&self) -> bool {
        self.api == Api::OpenCl && self.dialect.is_vendors()
    }

    pub(super) fn holds_built_ins(&self, address_space: u32) -> bool {
        (self.dialect, address_space) == (Dialect::OpenCl, BUILT_IN_SPACE)
    }

    /// Whether its pointers take 32 bits in memory and as integers, though their values here are as wide as any.
    pub(super) fn is_narrow(&self, address_space: u32) -> bool {
        self.dialect == Dialect::Amdgpu
            && matches!(address_space, 3 | 5)
            && self.layout.pointer(address_space).bits == 32
    }

    /// Whether a pointer to the stack may have it.
    pub(super) fn may_be_private(&self, address_space: u32) -> Outcome<bool> {
        Ok(address_space == 0 || self.storage_class(address_space)? == StorageClass::Function)
    }

    /// Of a variable that is declared in an address space.
    pub(super) fn variable_class(&self, address_space: u32) -> Outcome<StorageClass> {
        let class = self.storage_class(address_space)?;
        Ok(if class == StorageClass::Generic && self.dialect.is_vendors() {
            StorageClass::CrossWorkgroup
        } else {
            class
        })
    }

    pub(super) fn storage_class(&self, address_space: u32) -> Outcome<StorageClass> {
        use Dialect::{Amdgpu, Nvptx, OpenCl, Shader};
        let class = match (self.dialect, address_space) {
            (OpenCl, 0) | (Nvptx | Amdgpu | Shader, 5) => StorageClass::Function,
            // The last two are global memory that lies on the device or on the host.
            (OpenCl, 1 | 5 | 6) => StorageClass::CrossWorkgroup,
            // A vendor's constants may be reached through a generic pointer, and OpenCL's may not.
            (Nvptx | Amdgpu, 1) | (Nvptx, 4) => StorageClass::CrossWorkgroup,
            (OpenCl, 2) => StorageClass::UniformConstant,
            (_, LOCAL_SPACE) => StorageClass::Workgroup,
            // What a shader's pointers lead to follows from their provenance.
            (OpenCl | Amdgpu, 4) | (Nvptx | Amdgpu | Shader, 0) | (Shader, 10..=12) => StorageClass::Generic,
            // A built-in variable is copied to the stack.
            (OpenCl, BUILT_IN_SPACE) if self.api == Api::Vulkan => StorageClass::Function,
            (OpenCl, BUILT_IN_SPACE) => StorageClass::Input,
            (OpenCl, _) => return refuse(format!("OpenCL has no address space {address_space}")),
            (Shader, 13) => return refuse("push constants have no translation; put them in a constant buffer"),
            _ => return refuse(format!("this triple's address space {address_space} has no translation to SPIR-V")),
        };
        let (pointer, bits) = (self.layout.pointer(address_space), self.pointer_bits);
        if (pointer.bits, pointer.index_bits) != (bits, bits) && !self.is_narrow(address_space) {
            return refuse(format!("SPIR-V needs pointers of {bits} bits in address space {address_space} too"));
        }
        Ok(class)
    }
}
