//! Metadata as it is written, and the content of the kinds that have meaning.

use crate::keywords::keywords;
use crate::{Digest, FieldSchema, Integer, List, MetadataSlot, NodeKind, Text, Value};

/// A reference to a numbered node, or metadata written in place and kept in [`Pools`](crate::Pools).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Metadata(u32);

impl Metadata {
    pub(crate) fn inline(index: usize) -> Self {
        Self((index as u32) << 1)
    }

    pub(crate) fn unpack(self) -> Result<usize, MetadataSlot> {
        if self.0 & 1 == 0 { Ok(self.0 as usize >> 1) } else { Err(MetadataSlot::from_u32(self.0 >> 1)) }
    }
}

impl From<MetadataSlot> for Metadata {
    fn from(slot: MetadataSlot) -> Self {
        Self(slot.as_u32() << 1 | 1)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum MetadataData {
    /// `!7`
    Slot(MetadataSlot),
    Null,
    String(Text),
    Value(Value),
    /// `!{...}`
    Tuple(List<Metadata>),
    /// `!DIFile(...)` and its like.
    Node(NodeKind, List<Field>),
    /// `!DIExpression(...)`: numbers and DWARF names.
    Expression(List<Field>),
    /// `!DIArgList(...)`
    ArgList(List<Metadata>),
}

#[derive(Clone, Debug)]
pub struct Field {
    /// `None` in an expression.
    pub schema: Option<&'static FieldSchema>,
    pub value: FieldValue,
}

#[derive(Clone, Debug)]
pub enum FieldValue {
    Metadata(Metadata),
    Integer(Integer),
    Bool(bool),
    String(Text),
    /// Names such as `DW_TAG_member` or `DIFlagPublic`, and numbers, joined by ` | `.
    Names(Text),
    /// `{...}`
    Operands(List<Metadata>),
}

keywords!(
    /// The attachments that lowering reads. Only their nodes enter a function's key, so a kind that an analysis or
    /// transform begins to read must be added here.
    MeaningfulKind {
        Range = "range",
        NoUndef = "noundef",
        RequiredWorkGroupSize = "reqd_work_group_size",
        WorkGroupSizeHint = "work_group_size_hint",
        RequiredSubGroupSize = "intel_reqd_sub_group_size",
        VectorTypeHint = "vec_type_hint",
        Profile = "prof",
    }
);

#[derive(Clone, Copy, Debug)]
pub enum AttachmentKind {
    /// `!dbg`
    Debug,
    Meaningful(MeaningfulKind),
    /// The name as it was spelled, without `!`.
    Other(Text),
}

/// `!kind !node` on an instruction or a global.
#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    pub kind: AttachmentKind,
    pub node: Metadata,
}

/// What lowering may know of a node, wherever it was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MetadataContent {
    /// A debug node, a nested numbered node, or anything else whose content is withheld.
    Opaque,
    String(Box<[u8]>),
    Int {
        bits: u32,
        value: Integer,
    },
    /// An `undef` or `poison` that only shows its type: a number, or a vector of them.
    Placeholder {
        is_float: bool,
        lane_bits: u64,
        lanes: u32,
    },
    Tuple(Box<[MetadataContent]>),
}

impl MetadataContent {
    /// A tuple's members; none for anything else.
    pub fn members(&self) -> &[Self] {
        if let Self::Tuple(members) = self { members } else { &[] }
    }

    pub fn as_unsigned(&self) -> Option<u64> {
        match self {
            Self::Int { bits: bits @ ..=64, value } => Some(value.low_bits(*bits) as u64),
            _ => None,
        }
    }

    pub fn digest(&self) -> Digest {
        Digest::build(|digester| _ = digester.add(self))
    }
}
