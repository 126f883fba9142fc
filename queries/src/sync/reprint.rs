//! Prints the items other than definitions from their IR.

use std::fmt::Write;

use lowerdb_ir::{StructType, TypeData, Types};
use lowerdb_syntax::{Hole, ItemKind, parse_declaration, print_function, print_item};

use super::Source;
use super::index::Index;
use super::scope::ModuleScope;
use super::segment::{ItemId, SourceItem};

impl Source {
    /// The new text of each item that LLVM 22 would not read as it is, in their order.
    pub(crate) fn respelled_items(&self, types: &Types) -> impl Iterator<Item = (ItemId, String)> {
        self.respelled.iter().map(|&id| (id, self.index.reprint(types, self.document().item(id))))
    }
}

impl Index {
    /// Empty for a definition, and for an item that has an error.
    pub(crate) fn reprint(&self, types: &Types, source: SourceItem) -> String {
        let layout = &self.module.data_layout;
        let template = match source.kind {
            ItemKind::Definition => return String::new(),
            ItemKind::Type => return self.type_definition(types, source).unwrap_or_default(),
            ItemKind::Declaration => parse_declaration(source.text(), types, &mut ModuleScope::new(self, types))
                .map(|function| print_function(types, layout, &function, &[])),
            _ => self.parse(types, source, |item, pools| print_item(types, layout, item, pools)),
        };
        let mut text = String::new();
        template.unwrap_or_default().fill(&mut text, |text, hole| match hole {
            Hole::Symbol(slot) => text.push_str(&self.symbol_item(slot.as_u32()).name()),
            Hole::Group(slot) => _ = write!(text, "{}", slot.as_u32()),
            Hole::Metadata(slot) => _ = write!(text, "{}", self.metadata.number(slot)),
        });
        text
    }

    fn type_definition(&self, types: &Types, source: SourceItem) -> Option<String> {
        let name = source.name();
        let ty = self.named_types.get(&name)??;
        let is_own_struct =
            matches!(&types[ty], TypeData::Struct(StructType { name: Some(own), .. }) if **own == *name);
        Some(format!("%{name} = type {}", if is_own_struct { types.display_definition(ty) } else { types.display(ty) }))
    }
}
