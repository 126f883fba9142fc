//! What a host must know to launch the kernels of a Vulkan module, and how that is stored inside the module.
//!
//! Internal to lowerdb: the stable interface is the format, which `docs/launch.md` defines. The compiler writes it and
//! the runner reads it, so this crate knows neither.

pub mod interface;
mod storage;

use serde::{Deserialize, Serialize};

pub use storage::{Unreadable, embed, embed_json, read};

/// Of the JSON and of [`interface`]. A new field that a host may ignore does not change it.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaunchInfo {
    pub version: u32,
    pub requires: Requirements,
    pub data: Data,
    pub kernels: Vec<Kernel>,
    /// If a kernel can trap.
    #[serde(default)]
    pub traps: Option<Traps>,
}

/// The [record](interface::TrapRecord) of the first trap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traps {
    /// Within the [`Data`].
    pub offset: u64,
    /// What each number of a cause stands for.
    pub causes: Vec<String>,
}

/// By Vulkan's own names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requirements {
    /// The major and the minor.
    pub api_version: [u32; 2],
    pub extensions: Vec<String>,
    /// They must be enabled.
    pub features: Vec<String>,
    /// They must be true, or be among the device's sub-group operations.
    pub properties: Vec<String>,
}

/// The buffer that holds the program-scope variables in global and constant memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Data {
    pub size: u64,
    pub align: u64,
    /// All other bytes are zero.
    pub pieces: Vec<Piece>,
    /// The offsets of the 64-bit integers to which the buffer's address must be added.
    pub relocations: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    pub offset: u64,
    #[serde(rename = "hex", with = "hex")]
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    pub arguments: Vec<Argument>,
    /// Of the block that holds them.
    pub arguments_size: u64,
    pub required_group_size: Option<[u32; 3]>,
    /// What its own variables take, from offset 0.
    pub local_bytes: u64,
    /// What it takes behind all other local memory, for each work-item of a group.
    pub local_bytes_per_item: u64,
    pub stack_bytes: u64,
    /// The most selections and loops that lie within each other, once all calls are inlined.
    pub nesting: u32,
    pub prints: bool,
    #[serde(default)]
    pub max_group_items: Option<u32>,
    /// Whether its last argument is no parameter, but the shared memory whose size the launch chooses.
    #[serde(default)]
    pub has_dynamic_local: bool,
    /// Of the warps that it works with.
    #[serde(default)]
    pub warp_lanes: Option<u32>,
    /// Whether it takes descriptors, and no push constants.
    #[serde(default)]
    pub is_shader: bool,
    /// In ascending order.
    #[serde(default)]
    pub bindings: Vec<Binding>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub name: Option<String>,
    pub descriptor: Descriptor,
    /// The length of its array, or 0 if the host chooses that.
    pub count: u32,
    pub is_writable: bool,
    /// The bytes of an element, or of the whole if it has no elements.
    pub stride: u64,
    /// Of a texel buffer's view, by Vulkan's name without `VK_FORMAT_`.
    pub format: Option<String>,
    /// Of a constant buffer, those that some shader of the module reads.
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub offset: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Descriptor {
    StorageBuffer,
    UniformBuffer,
    StorageTexelBuffer,
    UniformTexelBuffer,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    pub name: Option<String>,
    pub kind: ArgumentKind,
    /// As LLVM spells it. For a struct that is passed by value, the struct.
    #[serde(rename = "type")]
    pub ty: String,
    /// Within the block.
    pub offset: u64,
    pub size: u64,
    /// Of what a pointer points to, or of a value.
    pub align: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ArgumentKind {
    /// A device address, or 0.
    Global,
    Constant,
    /// An offset into local memory.
    Local,
    Value,
}

impl LaunchInfo {
    /// Whether each thing lies within what holds it, so that a host may index by it.
    fn is_sound(&self) -> bool {
        let fits = |offset: u64, size: u64, whole: u64| offset.checked_add(size).is_some_and(|end| end <= whole);
        let Data { size, pieces, relocations, .. } = &self.data;
        let has_room = |kernel: &Kernel| {
            let is_sized = |it: &Argument| it.kind == ArgumentKind::Value || it.size == 8;
            kernel.arguments.iter().all(|it| is_sized(it) && fits(it.offset, it.size, kernel.arguments_size))
                && kernel.bindings.iter().all(|it| it.stride > 0)
        };
        pieces.iter().all(|piece| fits(piece.offset, piece.bytes.len() as u64, *size))
            && relocations.iter().all(|&offset| fits(offset, 8, *size))
            && self.kernels.iter().all(has_room)
            && self.traps.iter().all(|traps| fits(traps.offset, interface::TrapRecord::BYTES, *size))
    }

    /// Indented, and with each control character escaped.
    pub fn to_json(&self) -> String {
        let json = serde_json::to_string_pretty(self).expect("strings and numbers always serialize");
        let escape = |it: char| if it > '~' && it.is_control() { format!("\\u{:04x}", it as u32) } else { it.into() };
        json.chars().map(escape).collect()
    }
}
