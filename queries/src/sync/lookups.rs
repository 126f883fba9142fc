//! What an editor looks up by name.

use lowerdb_ir::{Declaration, Type, Types};
use lowerdb_syntax::{ItemKind, Mention, NameKind, mentions, parse_leading_type};

use super::Source;
use super::index::Index;
use super::scope::ModuleScope;
use super::segment::SourceItem;

/// Names are canonical.
impl Index {
    pub(crate) fn global(&self, name: &str) -> Option<SourceItem<'_>> {
        self.symbols.find(name).map(|symbol| self.symbol_item(symbol))
    }

    pub(crate) fn named_type(&self, name: &str) -> Option<Type> {
        self.named_types.get(name).flatten()
    }

    pub(crate) fn variable_type(&self, types: &Types, name: &str) -> Option<Type> {
        let symbol = self.symbols.find(name).filter(|&symbol| self.symbol_item(symbol).kind == ItemKind::Global)?;
        if let Declaration::Variable { value_type, .. } = self.declaration(types, symbol).value {
            Some(value_type)
        } else {
            None
        }
    }

    /// The type with which a text begins, and its length there.
    pub(crate) fn leading_type(&self, types: &Types, text: &str) -> Option<(Type, usize)> {
        parse_leading_type(text, types, &mut ModuleScope::shallow(self)).ok()
    }
}

impl Source {
    /// The labels of a function that a `blockaddress` names.
    pub(crate) fn addressed_blocks(&self, item: SourceItem) -> &[Box<str>] {
        self.function_of(item.id).map_or(&[], |function| &function.source.environment.addressed_blocks)
    }

    /// Those of an item that stand before an offset of the module.
    pub(crate) fn mentions<'a>(&self, types: &Types, item: SourceItem<'a>, end: usize) -> Vec<Mention<'a>> {
        let (index, text) = (&self.index, &item.text()[..end - item.bytes().start]);
        let (is_addressed, strings) = (!self.addressed_blocks(item).is_empty(), index.document.strings);
        let mut found = mentions(text, item.kind, is_addressed, strings, types, &mut ModuleScope::shallow(index));
        for global in found.iter_mut().filter(|mention| mention.kind == NameKind::Variable) {
            global.kind =
                index.global(&global.name).and_then(|item| NameKind::of_item(item.kind)).unwrap_or(global.kind);
        }
        found
    }
}
