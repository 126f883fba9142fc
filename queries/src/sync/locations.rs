//! The places in the original program that debug nodes stand for. No key holds them, so they are found for each output.

use std::sync::{Arc, OnceLock};

use lowerdb_ir::{FieldValue, MetadataData, MetadataSlot, NodeKind, Types};
use lowerdb_spirv::Location;

use super::index::Index;
use super::segment::SourceItem;

/// A file is looked for through no more scopes than this. They may form a cycle.
const MAX_SCOPES: u32 = 64;

/// By node, for those that have been read.
#[derive(Default)]
pub(super) struct Places(OnceLock<Box<[OnceLock<Place>]>>);

struct Place {
    file: Arc<str>,
    line: u32,
    column: u32,
}

/// The fields of a node that tell its place.
struct Fields {
    path: Option<Arc<str>>,
    /// Its file, or else its scope.
    outer: Option<MetadataSlot>,
    line: u32,
    column: u32,
}

impl Index {
    /// For a slot of a definition. Line 0 is for code that belongs to no line.
    pub(crate) fn location(&self, types: &Types, item: SourceItem, slot: MetadataSlot) -> Option<Location<'_>> {
        self.node_location(types, item.definition().bindings.metadata[slot.as_u32() as usize])
    }

    pub(crate) fn node_location(&self, types: &Types, number: u32) -> Option<Location<'_>> {
        let node = self.metadata.find(number)?;
        let Place { file, line, column } = self.place(types, node, MAX_SCOPES).filter(|place| place.line > 0)?;
        Some(Location { file, line: *line, column: *column })
    }

    /// Only a place that has been found is remembered, since how far the search may go depends on where it began.
    fn place(&self, types: &Types, node: MetadataSlot, budget: u32) -> Option<&Place> {
        let places = self.places.0.get_or_init(|| (0..self.metadata.count()).map(|_| OnceLock::new()).collect());
        let known = &places[node.as_u32() as usize];
        if known.get().is_none() {
            let Fields { path, outer, line, column } = self.fields(types, node)?;
            let file = path.or_else(|| Some(self.place(types, outer?, budget.checked_sub(1)?)?.file.clone()))?;
            _ = known.set(Place { file, line, column });
        }
        known.get()
    }

    fn fields(&self, types: &Types, node: MetadataSlot) -> Option<Fields> {
        self.with_node(types, node, |pools, node| {
            let MetadataData::Node(kind, fields) = pools.metadata(node) else { return None };
            let field = |name| pools.fields[fields].iter().find(|it| it.schema.is_some_and(|it| it.name == name));
            let text = |name| match field(name).map(|it| &it.value) {
                Some(&FieldValue::String(text)) => String::from_utf8_lossy(&pools.bytes[text]),
                _ => "".into(),
            };
            let number = |name| match field(name).map(|it| &it.value) {
                Some(FieldValue::Integer(number)) => number.low_bits(32) as u32,
                _ => 0,
            };
            let link = |name| match field(name)?.value {
                FieldValue::Metadata(node) if let MetadataData::Slot(slot) = pools.metadata(node) => Some(slot),
                _ => None,
            };
            let path = (kind == NodeKind::File).then(|| join(&text("directory"), &text("filename")));
            Some(Fields {
                path,
                outer: link("file").or_else(|| link("scope")),
                line: number("line"),
                column: number("column"),
            })
        })
    }
}

/// The path is the front end's, so the rules of this system do not apply to it.
fn join(directory: &str, name: &str) -> Arc<str> {
    let is_absolute = name.starts_with(['/', '\\']) || name.get(1..2) == Some(":");
    if is_absolute || directory.is_empty() {
        name.into()
    } else {
        format!("{}/{name}", directory.trim_end_matches('/')).into()
    }
}
