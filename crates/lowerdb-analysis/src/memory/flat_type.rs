//! Flattened types: every byte of a type, as a leaf, as padding, or within a row of equal elements.

use std::sync::Arc;

use lowerdb_ir::{DataLayout, StructType, Type, TypeData, Types};

use crate::TypeFacts;

/// A struct with more parts stays one part of the struct around it. A type of n definitions can have 2^n leaves.
const MAX_MERGED_PARTS: usize = 32;

#[derive(Debug)]
pub struct FlatType {
    pub ty: Type,
    /// In bytes, with the padding at its end.
    pub size: u64,
    pub align: u64,
    /// Where each field of a struct begins.
    pub field_offsets: Box<[u64]>,
    /// In order and without gaps. None is empty.
    pub parts: Box<[Part]>,
    pub contents: Contents,
    pub leaf_count: u64,
    pub padding_bytes: u64,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub offset: u64,
    pub size: u64,
    pub kind: PartKind,
}

#[derive(Clone, Debug)]
pub enum PartKind {
    /// A number, pointer, vector or target type.
    Leaf(Type),
    /// Left by alignment, or written as a padding type.
    Padding,
    /// As many of these as fill the part: an array of any number of dimensions, or one large struct.
    Row(Arc<FlatType>),
}

/// The most particular kind of leaf in a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contents {
    /// Nothing that tells how the memory is accessed.
    Bytes,
    Numbers,
    Pointers,
    Handles,
}

impl Contents {
    pub fn of_leaf(types: &Types, leaf: Type) -> Self {
        match &types[types.scalar(leaf)] {
            TypeData::Int(..=8) if types.shape(leaf).is_none() => Self::Bytes,
            TypeData::Pointer { .. } => Self::Pointers,
            // A `Layout` stands for a struct whose size LLVM does not know.
            TypeData::Target(target) if target.is_handle() && !target.name.ends_with(b".Layout") => Self::Handles,
            TypeData::Target(_) => Self::Bytes,
            _ => Self::Numbers,
        }
    }
}

impl FlatType {
    /// `None` if the type has no fixed size, or one that no offset of 64 bits can reach.
    pub fn of(types: &Types, layout: &DataLayout, facts: &dyn TypeFacts, ty: Type) -> Option<Self> {
        let mut flat = Flattening { parts: Vec::new(), size: 0, contents: Contents::Bytes, leaves: 0, padding: 0 };
        let mut field_offsets = Vec::new();
        let align = match &types[ty] {
            &TypeData::Array { element, length } => {
                let element = facts.flattened(element)?;
                flat.add(element, length)?;
                element.align
            }
            TypeData::Struct(StructType { fields, packed, .. }) => {
                let mut align = if *packed { 1 } else { layout.struct_align.max(1) };
                for &field in fields.as_ref()? {
                    let field = facts.flattened(field)?;
                    if !packed {
                        align = align.max(field.align);
                        flat.align_to(field.align)?;
                    }
                    field_offsets.push(flat.size);
                    flat.add(field, 1)?;
                }
                align
            }
            data => {
                let footprint = layout.footprint(types, ty)?;
                if matches!(data, TypeData::Target(target) if target.is_padding()) {
                    flat.pad(footprint.size)?;
                } else {
                    (flat.contents, flat.leaves) = (Contents::of_leaf(types, ty), 1);
                    flat.push(footprint.size, PartKind::Leaf(ty))?;
                }
                footprint.align
            }
        };
        flat.align_to(align)?;
        let Flattening { parts, size, contents, leaves: leaf_count, padding: padding_bytes } = flat;
        let (parts, field_offsets) = (parts.into(), field_offsets.into());
        Some(Self { ty, size, align, field_offsets, parts, contents, leaf_count, padding_bytes })
    }

    /// The part that holds a byte, and those after it.
    pub fn parts_from(&self, offset: u64) -> &[Part] {
        &self.parts[self.parts.partition_point(|part| part.offset + part.size <= offset)..]
    }

    /// The element if this is nothing but a row, else the type itself.
    pub fn element(self: &Arc<Self>) -> &Arc<Self> {
        if let [Part { kind: PartKind::Row(element), .. }] = &*self.parts { element } else { self }
    }
}

struct Flattening {
    parts: Vec<Part>,
    size: u64,
    contents: Contents,
    leaves: u64,
    padding: u64,
}

impl Flattening {
    fn add(&mut self, member: &Arc<FlatType>, count: u64) -> Option<()> {
        if count == 0 || member.size == 0 {
            return Some(());
        }
        if count == 1 && member.parts.len() <= MAX_MERGED_PARTS {
            member.parts.iter().try_for_each(|part| self.push(part.size, part.kind.clone()))?;
        } else {
            self.push(member.size.checked_mul(count)?, PartKind::Row(member.element().clone()))?;
        }
        // Neither count exceeds the size, which has been checked.
        self.leaves += member.leaf_count * count;
        self.padding += member.padding_bytes * count;
        self.contents = self.contents.max(member.contents);
        Some(())
    }

    fn align_to(&mut self, align: u64) -> Option<()> {
        self.pad(self.size.checked_next_multiple_of(align)? - self.size)
    }

    fn pad(&mut self, bytes: u64) -> Option<()> {
        self.padding += bytes;
        self.push(bytes, PartKind::Padding)
    }

    fn push(&mut self, size: u64, kind: PartKind) -> Option<()> {
        let offset = self.size;
        self.size = offset.checked_add(size).filter(|&end| i64::try_from(end).is_ok())?;
        match (self.parts.last_mut(), &kind) {
            _ if size == 0 => {}
            (Some(last @ Part { kind: PartKind::Padding, .. }), PartKind::Padding) => last.size += size,
            _ => self.parts.push(Part { offset, size, kind }),
        }
        Some(())
    }
}
