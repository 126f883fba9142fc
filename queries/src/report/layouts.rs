use std::fmt;

use lowerdb_analysis::{FlatType, Part, PartKind, TypeFacts};
use lowerdb_ir::{DataLayout, StructType, Type, TypeData, Types};
use rustc_hash::FxHashSet;

use crate::printable;

/// How structs and arrays lie in memory. All sizes and offsets are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layouts {
    /// The module's own, or else the one that its triple implies. If it is empty, LLVM's defaults hold.
    pub data_layout: String,
    /// Each once, in the order of first mention.
    pub types: Vec<TypeLayout>,
    /// Those that are opaque, scalable, or too large for an offset of 64 bits.
    pub without_size: Vec<String>,
}

/// One struct or array.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeLayout {
    /// As it is spelled, with any `%`.
    pub name: String,
    /// With the padding at its end.
    pub size: u64,
    /// The least alignment that the ABI allows.
    pub align: u64,
    /// How many numbers, pointers, vectors and target types it holds, at any depth.
    pub leaves: u64,
    /// How many of its bytes belong to no leaf, at any depth.
    pub padding: u64,
    /// Where each field of a struct begins.
    pub field_offsets: Vec<u64>,
    /// All its bytes, in order. The parts of a small inner struct stand in its place.
    pub parts: Vec<LayoutPart>,
}

/// A leaf, a row of equal elements, or padding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayoutPart {
    /// From the start of the type.
    pub offset: u64,
    /// Of the whole part.
    pub size: u64,
    /// Of the leaf, or of each element; `None` for padding. An element that is a struct has a layout of its own.
    pub ty: Option<String>,
    /// The number of elements, over all dimensions; 1 for anything else.
    pub count: u64,
}

impl Layouts {
    /// Lists the aggregates among `mentioned`, and those that one must know to read their layouts.
    pub(crate) fn new(types: &Types, layout: &DataLayout, facts: &dyn TypeFacts, mentioned: Vec<Type>) -> Self {
        let mut layouts = Self { data_layout: layout.text.to_string(), types: Vec::new(), without_size: Vec::new() };
        // The flag is for a part of another aggregate, which is left to that one's layout unless it has a name.
        let mut pending: Vec<_> = mentioned.into_iter().rev().map(|ty| (ty, false)).collect();
        let mut seen = FxHashSet::default();
        while let Some((ty, is_inner)) = pending.pop() {
            let is_inner = is_inner && !matches!(types[ty], TypeData::Struct(StructType { name: Some(_), .. }));
            if !seen.insert((ty, is_inner)) {
                continue;
            }
            let (is_aggregate, rest) =
                (matches!(types[ty], TypeData::Struct(_) | TypeData::Array { .. }), pending.len());
            match (is_aggregate && !is_inner).then(|| facts.flattened(ty)) {
                Some(Some(flat)) => {
                    layouts.types.push(TypeLayout::new(types, flat));
                    pending.extend(flat.parts.iter().filter_map(|part| match &part.kind {
                        PartKind::Row(element) => Some((element.ty, false)),
                        _ => None,
                    }));
                }
                Some(None) => layouts.without_size.push(types.display(ty).to_string()),
                None => {}
            }
            pending.extend(types[ty].children().map(|child| (child, is_aggregate)));
            pending[rest..].reverse();
        }
        layouts
    }
}

impl TypeLayout {
    pub(crate) fn new(types: &Types, flat: &FlatType) -> Self {
        let spell = |ty| types.display(ty).to_string();
        let part = |&Part { offset, size, ref kind }| match kind {
            PartKind::Leaf(ty) => LayoutPart { offset, size, ty: Some(spell(*ty)), count: 1 },
            PartKind::Padding => LayoutPart { offset, size, ty: None, count: 1 },
            PartKind::Row(element) => {
                LayoutPart { offset, size, ty: Some(spell(element.ty)), count: size / element.size }
            }
        };
        Self {
            name: spell(flat.ty),
            size: flat.size,
            align: flat.align,
            leaves: flat.leaf_count,
            padding: flat.padding_bytes,
            field_offsets: flat.field_offsets.to_vec(),
            parts: flat.parts.iter().map(part).collect(),
        }
    }
}

/// A heading and a table, for people.
impl fmt::Display for TypeLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, size, align, leaves, padding, parts, .. } = self;
        write!(f, "{}: size {size}, align {align}, leaves {leaves}, padding {padding}", printable(name))?;
        let width = size.to_string().len().max("offset".len());
        if !parts.is_empty() {
            write!(f, "\n  {:>width$}  {:>width$}  type", "offset", "size")?;
        }
        parts.iter().try_for_each(|LayoutPart { offset, size, ty, count }| {
            let times = if *count > 1 { format!("{count} x ") } else { String::new() };
            write!(f, "\n  {offset:width$}  {size:width$}  {times}{}", printable(ty.as_deref().unwrap_or("(padding)")))
        })
    }
}
