//! The declarations of intrinsics that the passes leave without a use, and those that they need.

use std::sync::Arc;

use lowerdb_analysis::MemoryIntrinsic;
use lowerdb_ir::{Declaration, is_intrinsic_name};
use lowerdb_syntax::{ItemKind, Template};
use lowerdb_target::Pass;
use lowerdb_transform::is_debug_intrinsic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::of_kind;
use super::segment::{ItemId, SourceItem};
use super::{FunctionEntry, Source};
use crate::settings::Settings;
use crate::workers::Crew;

const FUNCTIONS_PER_JOB: usize = 512;

#[derive(Default)]
pub(crate) struct DeclarationChanges {
    /// In the order of the text.
    pub unused: Vec<ItemId>,
    /// Lines, in the order of their names.
    pub added: String,
}

/// The declarations of intrinsics, but for the `named` ones, in the order of the text.
pub(super) fn removable(items: &[SourceItem], named: &[Box<str>]) -> Vec<ItemId> {
    let is_removable = |name: &str| is_intrinsic_name(name) && named.binary_search(&name.into()).is_err();
    of_kind(items, ItemKind::Declaration).filter(|item| is_removable(&item.name())).map(|item| item.id).collect()
}

fn intrinsic_name(symbol: &Declaration) -> Option<&str> {
    symbol.external_name().filter(|name| is_intrinsic_name(name))
}

/// What some functions do with intrinsics.
#[derive(Default)]
struct Uses<'a> {
    /// For each that a function of the source names, whether a lowered one does.
    is_named: FxHashMap<&'a str, bool>,
    /// The name and the declaration of each that a transform has called.
    called: FxHashSet<(&'a str, &'a str)>,
}

impl<'a> Uses<'a> {
    fn of(functions: &'a [FunctionEntry], templates: &[Option<&'a Arc<Template>>]) -> Self {
        let mut uses = Self::default();
        for (function, template) in functions.iter().zip(templates) {
            for (slot, symbol) in function.source.environment.symbols.iter().enumerate() {
                let Some(name) = intrinsic_name(symbol) else { continue };
                let names_it = |it: &Arc<Template>| it.symbols().any(|it| it.as_u32() as usize == slot);
                let is_named = uses.is_named.entry(name).or_default();
                *is_named = *is_named || template.is_none_or(names_it);
            }
            uses.called.extend(template.iter().flat_map(|template| template.declarations()));
        }
        uses
    }

    fn and(mut self, other: Self) -> Self {
        other.is_named.into_iter().for_each(|(name, is_named)| *self.is_named.entry(name).or_default() |= is_named);
        self.called.extend(other.called);
        self
    }
}

impl Source {
    /// `templates` are those of the functions.
    pub(crate) fn declaration_changes(
        &self,
        settings: Settings,
        templates: &[Option<&Arc<Template>>],
        crew: Crew,
    ) -> DeclarationChanges {
        let (expands_memory, legalizes) = (settings.runs(Pass::MemIntrinsics), settings.runs(Pass::LegalizeTypes));
        let has_debug_intrinsics =
            self.removable.iter().any(|&it| is_debug_intrinsic(&self.document().item(it).name()));
        let may_call = || templates.iter().flatten().any(|it| it.declarations().next().is_some());
        if !expands_memory && !legalizes && !has_debug_intrinsics && !may_call() {
            return DeclarationChanges::default();
        }
        let runs = self.functions.chunks(FUNCTIONS_PER_JOB).zip(templates.chunks(FUNCTIONS_PER_JOB)).collect();
        let Uses { is_named, called } = crew
            .map(runs, |(functions, templates)| Uses::of(functions, templates))
            .into_iter()
            .fold(Uses::default(), Uses::and);
        let mut called: Vec<_> = called.into_iter().collect();
        called.sort_unstable();
        let is_unused = |name: &str| match is_named.get(name) {
            _ if called.binary_search_by_key(&name, |it| it.0).is_ok() => false,
            Some(is_named) => !is_named,
            None => expands_memory && MemoryIntrinsic::named(name).is_some() || is_debug_intrinsic(name),
        };
        let unused = self.removable.iter().copied().filter(|&item| is_unused(&self.document().item(item).name()));
        let missing = called.iter().filter(|(name, _)| self.index.symbols.find(name).is_none());
        DeclarationChanges { unused: unused.collect(), added: missing.flat_map(|&(_, line)| [line, "\n"]).collect() }
    }
}
