//! What a module's triple and data layout say of the device.

use std::fmt;
use std::sync::LazyLock;

use lowerdb_ir::{DataLayout, ModuleFacts};
use lowerdb_target::{Target, implied_data_layout};
use rspirv::spirv::StorageClass;

use crate::writer::{Outcome, refuse};
use crate::{Api, SpirvVersion};

pub(super) const BUILT_IN_SPACE: u32 = 7;

static USUAL_LAYOUTS: LazyLock<[DataLayout; 2]> = LazyLock::new(|| {
    let layout = |triple| DataLayout::parse(&implied_data_layout(triple)?).ok();
    ["spirv32", "spirv64"].map(|triple| layout(triple).expect("these triples imply a layout"))
});

#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub api: Api,
    /// The module's, or SPIR-V's usual one if it has none.
    pub layout: &'a DataLayout,
    pub pointer_bits: u32,
    /// As in `spirv64v1.4`.
    pub version: Option<SpirvVersion>,
}

/// Why no module can be made.
#[derive(Clone, Copy)]
pub enum Unsuited {
    Triple(Target),
    DataLayout(Api),
}

impl fmt::Display for Unsuited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Triple(Target::Vulkan) => {
                f.write_str("this is a shader, and a binary is built from OpenCL C, for a triple such as `spirv64`")
            }
            Self::Triple(target) => {
                write!(f, "this module is for `{target}`, whose address spaces and intrinsics are not OpenCL's")
            }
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
        if let Some(target) = Target::from_triple(triple).filter(|&target| target != Target::OpenCl) {
            return Err(Unsuited::Triple(target));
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
        Ok(Self { api, layout, pointer_bits, version: version.filter(|&it| it >= api.oldest_version()) })
    }

    pub(super) fn storage_class(&self, address_space: u32) -> Outcome<StorageClass> {
        let class = match address_space {
            0 => StorageClass::Function,
            // The last two are global memory that lies on the device or on the host.
            1 | 5 | 6 => StorageClass::CrossWorkgroup,
            2 => StorageClass::UniformConstant,
            3 => StorageClass::Workgroup,
            4 => StorageClass::Generic,
            // A built-in variable is copied to the stack.
            BUILT_IN_SPACE if self.api == Api::Vulkan => StorageClass::Function,
            BUILT_IN_SPACE => StorageClass::Input,
            _ => return refuse(format!("OpenCL has no address space {address_space}")),
        };
        let (pointer, bits) = (self.layout.pointer(address_space), self.pointer_bits);
        if (pointer.bits, pointer.index_bits) != (bits, bits) {
            return refuse(format!("SPIR-V needs pointers of {bits} bits in address space {address_space} too"));
        }
        Ok(class)
    }
}
