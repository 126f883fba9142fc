use std::ops::Index;

use crate::{
    Attachment, AttachmentKind, AttributeSet, Attributes, Constant, ConstantData, ConstantKind, Field, GroupSlot,
    Integer, Interner, List, MeaningfulKind, Metadata, MetadataContent, MetadataData, MetadataSlot, Pool, Type,
    TypeData, Types, Value,
};

/// A longer tuple is taken as opaque, since each of its uses would go through all of it.
const MAX_CONTENT_MEMBERS: usize = 1024;

/// A string in [`Pools::bytes`].
pub type Text = List<u8>;

/// The constants, attributes, metadata and strings of one function or other item.
#[derive(Clone, Debug, Default)]
pub struct Pools {
    pub constants: Interner<Constant, ConstantData>,
    attribute_sets: Interner<Attributes, AttributeSet>,
    metadata: Vec<MetadataData>,
    pub metadata_lists: Pool<Metadata>,
    pub fields: Pool<Field>,
    pub attachments: Pool<Attachment>,
    pub groups: Pool<GroupSlot>,
    pub bytes: Pool<u8>,
}

impl Pools {
    #[inline]
    pub fn constant(&mut self, ty: Type, kind: ConstantKind) -> Constant {
        self.constants.intern(ConstantData { ty, kind })
    }

    /// The all-zero value of a type.
    pub fn zero(&mut self, types: &Types, ty: Type) -> Constant {
        let kind = match types[ty] {
            TypeData::Int(_) => ConstantKind::Int(Integer::ZERO),
            TypeData::Float(_) => ConstantKind::Float([0; 2]),
            TypeData::Pointer { .. } => ConstantKind::Null,
            TypeData::Token => ConstantKind::None,
            _ => ConstantKind::Zero,
        };
        self.constant(ty, kind)
    }

    pub fn poison(&mut self, ty: Type) -> Constant {
        self.constant(ty, ConstantKind::Poison)
    }

    pub fn constant_kind(&self, value: Value) -> Option<&ConstantKind> {
        value.as_constant().map(|constant| &self.constants[constant].kind)
    }

    pub fn integer(&self, value: Value) -> Option<&Integer> {
        if let ConstantKind::Int(integer) = self.constant_kind(value)? { Some(integer) } else { None }
    }

    /// An integer constant whose signed value fits 64 bits.
    pub fn small_integer(&self, value: Value) -> Option<i64> {
        self.integer(value)?.to_i64()
    }

    pub fn add_attributes(&mut self, set: AttributeSet) -> Attributes {
        if set.is_empty() { Attributes::NONE } else { self.attribute_sets.intern(set) }
    }

    pub fn add_text(&mut self, bytes: &[u8]) -> Text {
        self.bytes.add(bytes.iter().copied())
    }

    pub fn add_metadata(&mut self, data: MetadataData) -> Metadata {
        if let MetadataData::Slot(slot) = data {
            return slot.into();
        }
        self.metadata.push(data);
        Metadata::inline(self.metadata.len() - 1)
    }

    pub fn metadata(&self, metadata: Metadata) -> MetadataData {
        metadata.unpack().map_or_else(MetadataData::Slot, |index| self.metadata[index])
    }

    /// Changes metadata that is written in place.
    pub fn set_metadata(&mut self, metadata: Metadata, data: MetadataData) {
        metadata.unpack().into_iter().for_each(|index| self.metadata[index] = data);
    }

    /// The values that metadata wraps: a function's weak uses.
    pub fn wrapped_values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.metadata
            .iter_mut()
            .filter_map(|data| if let MetadataData::Value(value) = data { Some(value) } else { None })
    }

    pub fn attachment(&self, attachments: List<Attachment>, wanted: MeaningfulKind) -> Option<Metadata> {
        let matches =
            |attachment: &&Attachment| matches!(attachment.kind, AttachmentKind::Meaningful(kind) if kind == wanted);
        self.attachments[attachments].iter().rfind(matches).map(|attachment| attachment.node)
    }

    /// The content of a node, with `numbered` explaining the numbered nodes in it.
    pub fn content(
        &self,
        types: &Types,
        metadata: Metadata,
        numbered: &impl Fn(MetadataSlot) -> MetadataContent,
    ) -> MetadataContent {
        match self.metadata(metadata) {
            MetadataData::Slot(slot) => numbered(slot),
            MetadataData::String(text) => MetadataContent::String(self.bytes[text].into()),
            MetadataData::Tuple(members) if members.len() <= MAX_CONTENT_MEMBERS => MetadataContent::Tuple(
                self.metadata_lists[members].iter().map(|&member| self.content(types, member, numbered)).collect(),
            ),
            MetadataData::Value(value) => {
                let content =
                    value.as_constant().and_then(|constant| constant_content(types, &self.constants[constant]));
                content.unwrap_or(MetadataContent::Opaque)
            }
            _ => MetadataContent::Opaque,
        }
    }

    /// Empties the pools and keeps their memory.
    pub fn clear(&mut self) {
        let Self { constants, attribute_sets, metadata, metadata_lists, fields, attachments, groups, bytes } = self;
        constants.clear();
        attribute_sets.clear();
        metadata.clear();
        metadata_lists.clear();
        fields.clear();
        attachments.clear();
        groups.clear();
        bytes.clear();
    }
}

fn constant_content(types: &Types, ConstantData { ty, kind }: &ConstantData) -> Option<MetadataContent> {
    match (kind, types.split_vector(*ty)) {
        (ConstantKind::Int(value), _) => {
            Some(MetadataContent::Int { bits: types.int_bits(*ty)?, value: value.clone() })
        }
        (ConstantKind::Undef | ConstantKind::Poison, (lane, shape)) => Some(MetadataContent::Placeholder {
            is_float: types.float_kind(lane).is_some(),
            lane_bits: types.primitive_bits(lane)?,
            lanes: shape.map_or(1, |shape| shape.lanes),
        }),
        _ => None,
    }
}

impl Index<Attributes> for Pools {
    type Output = AttributeSet;

    fn index(&self, attributes: Attributes) -> &AttributeSet {
        if attributes == Attributes::NONE { AttributeSet::EMPTY } else { &self.attribute_sets[attributes] }
    }
}
