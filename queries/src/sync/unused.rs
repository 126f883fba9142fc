//! The declarations that expanding every memory intrinsic leaves without a use.

use std::sync::Arc;

use lowerdb_analysis::MemoryIntrinsic;
use lowerdb_ir::SymbolSlot;
use lowerdb_syntax::{ItemKind, Template};

use super::Source;
use super::index::of_kind;
use super::segment::{ItemId, SourceItem};

/// The declarations of memory intrinsics, but for the `named` ones, in the order of the text.
pub(super) fn removable(items: &[SourceItem], named: &[Box<str>]) -> Vec<ItemId> {
    let is_removable =
        |name: &str| MemoryIntrinsic::named(name).is_some() && named.binary_search(&name.into()).is_err();
    of_kind(items, ItemKind::Declaration).filter(|item| is_removable(&item.name())).map(|item| item.id).collect()
}

impl Source {
    /// `templates` are those of the functions. No call is left in them, but metadata may still name an intrinsic.
    pub(crate) fn unused_declarations<'a>(
        &self,
        templates: impl Iterator<Item = &'a Option<Arc<Template>>>,
    ) -> Vec<ItemId> {
        let mut unused = self.removable.clone();
        for (function, template) in self.functions.iter().zip(templates).filter(|_| !self.removable.is_empty()) {
            for (slot, symbol) in (0..).map(SymbolSlot::from_u32).zip(&function.source.environment.symbols) {
                if MemoryIntrinsic::declared(symbol).is_some() && template.as_ref().is_none_or(|it| it.names(slot)) {
                    unused.retain(|&item| Some(&*self.document().item(item).name()) != symbol.external_name());
                }
            }
        }
        unused
    }
}
