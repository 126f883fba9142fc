//! What a fragment of a shader says of the buffers that it makes handles for, keeps and accesses.

use lowerdb_launch::Descriptor;
use serde::{Deserialize, Serialize};

use crate::fragment::Site;
use crate::writer::Ty;

/// It follows from a handle's type alone, so all functions agree on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Layout {
    /// An array of `unit`s, whatever its elements are.
    Storage {
        unit: Ty,
        stride: u64,
        is_writable: bool,
    },
    Uniform {
        size: u64,
    },
    Texels(Texels),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Texels {
    /// Of 16 or 32 bits.
    pub lane: Ty,
    pub is_signed: bool,
    pub is_writable: bool,
    /// The number of an `ImageFormat`.
    pub format: u32,
}

/// Explicit ones order first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Slot {
    Explicit(u32),
    /// With its rank among those.
    Implicit(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Declared {
    pub set: u32,
    pub slot: Slot,
    /// The length of its array; 0 if that is open.
    pub count: u32,
    /// The index of the reference to its name, or to that of the buffer whose counter it is.
    pub name: Option<usize>,
    pub is_counter: bool,
    pub layout: Layout,
}

/// Each `usize` is the index of a reference.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Source {
    Declared(Declared),
    /// The one that some function has put into a variable, at an offset.
    Held(usize, u64, Layout),
    /// The constant buffer that a variable is a member of.
    AroundMember(usize),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Resource {
    pub source: Source,
    pub site: Site,
    /// The lanes of a texel, as far as this function shows them.
    pub lanes: u32,
    /// The variables that this function puts it into, as in [`Source::Held`].
    pub holders: Vec<(usize, u64)>,
}

impl Layout {
    pub(crate) fn is_writable(self) -> bool {
        matches!(self, Self::Storage { is_writable: true, .. } | Self::Texels(Texels { is_writable: true, .. }))
    }

    pub(crate) fn descriptor(self) -> Descriptor {
        match self {
            Self::Storage { .. } => Descriptor::StorageBuffer,
            Self::Uniform { .. } => Descriptor::UniformBuffer,
            Self::Texels(_) if self.is_writable() => Descriptor::StorageTexelBuffer,
            Self::Texels(_) => Descriptor::UniformTexelBuffer,
        }
    }
}

impl Texels {
    /// `None` for a format that is left to the host, or does not have these lanes in 32 bits.
    pub(crate) fn stated_lanes(self) -> Option<u32> {
        use rspirv::spirv::ImageFormat::*;
        let formats = match self.lane {
            Ty::FLOAT => [R32f, Rg32f, Rgba32f],
            Ty::I32 if self.is_signed => [R32i, Rg32i, Rgba32i],
            Ty::I32 => [R32ui, Rg32ui, Rgba32ui],
            _ => return None,
        };
        formats.into_iter().position(|it| it as u32 == self.format).map(|index| 1 << index)
    }

    /// As Vulkan names it.
    pub(crate) fn view_format(self, lanes: u32) -> String {
        let channels = ["R", "G", "B", "A"][..lanes as usize].iter().map(|name| format!("{name}{}", self.lane.bits()));
        let kind = if self.is_signed { "SINT" } else { "UINT" };
        format!("{}_{}", channels.collect::<String>(), if self.lane.is_float() { "SFLOAT" } else { kind })
    }
}
