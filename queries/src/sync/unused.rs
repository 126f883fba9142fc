//! The declarations that expanding every memory intrinsic leaves without a use.

use std::sync::Arc;

use lowerdb_analysis::MemoryIntrinsic;
use lowerdb_ir::Declaration;
use lowerdb_syntax::{ItemKind, Template};
use rustc_hash::FxHashSet;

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
        &'a self,
        templates: impl Iterator<Item = &'a Option<Arc<Template>>>,
    ) -> Vec<ItemId> {
        if self.removable.is_empty() {
            return Vec::new();
        }
        let mut named = FxHashSet::default();
        for (function, template) in self.functions.iter().zip(templates) {
            let environment = &function.source.environment;
            let mut note =
                |symbol: &'a Declaration| named.extend(MemoryIntrinsic::declared(symbol).and(symbol.external_name()));
            match template {
                None => environment.symbols.iter().for_each(|symbol| note(symbol)),
                Some(template) => template.symbols().for_each(|slot| note(environment.symbol(slot))),
            }
        }
        self.removable.iter().copied().filter(|&item| !named.contains(&*self.document().item(item).name())).collect()
    }
}
