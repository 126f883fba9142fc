//! The requests for diagnostics and for lowered text. Each answer is assembled from the results of buckets and units.

use std::fmt::Write;

use super::inputs::{Health, Progress};
use super::state::ModuleState;
use super::{Database, Module};
use crate::crash::guarded;
use crate::diagnostic::{Notice, locate};
use crate::graph::{self, Db};
use crate::sync::{BUCKETS, FunctionEntry};
use crate::{Diagnostic, Error, Output, Target};

impl Database {
    /// The names of the functions that a module defines, in its order, as they are spelled but without `@`.
    pub fn functions(&self, module: Module) -> impl ExactSizeIterator<Item = &str> {
        let source = &self.state(module).source;
        source.functions.iter().map(|function| source.document().item(function.item).spelling())
    }

    /// The target that the module's options name, or else the one that its triple implies.
    ///
    /// # Errors
    ///
    /// [`Error::NoTarget`].
    pub fn target(&self, module: Module) -> Result<Target, Error> {
        self.state(module).target()
    }

    /// The errors and warnings, in the order of the source and then of its libraries. Every function of the module is
    /// parsed and verified, with those that it reaches in them.
    pub fn diagnostics(&self, module: Module) -> Vec<Diagnostic> {
        let state = self.state(module);
        self.warm(state);
        let (source, mut notices) = (&state.source, state.source.notices.clone());
        notices.extend(state.size_notice());
        for number in state.filled_buckets() {
            for (place, problem) in graph::problems(&self.graph, state.inputs.bucket(number)) {
                let function = &source.functions[source.buckets[number][*place]];
                notices.push(source.document().item(function.item).notice(problem));
            }
        }
        let has_errors = state.is_doomed() || notices.iter().any(Notice::is_error);
        let version = has_errors.then(|| source.index.version_notice(self.graph.types())).flatten();
        state.inputs.note_health(if has_errors { Health::Broken } else { Health::Sound });
        match &source.document().origins {
            Some(origins) => {
                // It would explain nothing of another file's errors.
                notices.extend(version.filter(|version| origins.shares_file_with_error(version, &notices)));
                origins.locate(notices, &origins.faults)
            }
            None => locate(source.document(), notices.into_iter().chain(version).collect()),
        }
    }

    /// The module after its passes.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], or [`Error::NoTarget`] unless the options list no passes.
    pub fn lower(&self, module: Module) -> Result<Output, Error> {
        let state = self.state(module);
        let verdict = guarded(&state.source, || self.lower_buckets(state));
        state.inputs.note_health(if verdict.is_ok() { Health::Sound } else { Health::Broken });
        verdict?;
        let mut by_bucket = [&[][..]; BUCKETS];
        state.filled_buckets().for_each(|it| by_bucket[it] = graph::templates(&self.graph, state.inputs.bucket(it)));
        let (source, document) = (&state.source, state.source.document().clone());
        let template = |function: &FunctionEntry| by_bucket[function.bucket][function.place].as_ref();
        let (templates, crew) = (Vec::from_iter(source.functions.iter().map(template)), self.crew(state));
        let declarations = source.declaration_changes(state.settings(), &templates, crew);
        if !state.options.reprint {
            let changed =
                source.functions.iter().zip(templates).filter_map(|(it, template)| Some((it.item, template?.clone())));
            return Ok(Output::spliced(
                document,
                changed,
                source.respelled_items(self.graph.types()),
                declarations,
                crew,
            ));
        }
        let texts = crew.map_with(self.graph.clone(), document.items().collect(), |db, item| {
            salsa::Database::unwind_if_revision_cancelled(db);
            source.index.reprint(db.types(), item)
        });
        Ok(Output::reprinted(document, templates.into_iter().flatten().cloned(), texts, declarations, crew))
    }

    /// One function after its passes, from `define` to its closing brace, as it stands in the lowered module. It is
    /// named with or without `@` and quotes.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchFunction`], [`Error::NoTarget`] unless the options list no passes, or [`Error::Invalid`] if
    /// this function has errors. Errors elsewhere in the module do not matter.
    pub fn lower_function(&self, module: Module, name: &str) -> Result<String, Error> {
        let state = self.state(module);
        state.check_target()?;
        let function = find_function(state, name)?;
        let (item, unit) = (state.source.document().item(function.item), state.unit(&self.graph, function));
        let is_about_it = |notice: &Notice| notice.is_error() && item.bytes().contains(&notice.bytes.start);
        let checked = graph::checked(&self.graph, unit);
        if !checked.is_valid || state.source.notices.iter().any(is_about_it) {
            return Err(Error::Invalid);
        }
        if checked.heir().is_some() {
            self.warm(state);
        }
        let unit = graph::unit_to_lower(&self.graph, state.inputs.bucket(function.bucket), function.place);
        let mut text = String::new();
        match guarded(&state.source, || Ok(graph::template(&self.graph, unit)))? {
            Some(template) => item.fill(template, |piece| text.write_str(piece)).expect("a string takes any text"),
            None => text.push_str(item.text()),
        }
        Ok(text)
    }

    fn lower_buckets(&self, state: &ModuleState) -> Result<(), Error> {
        self.check_then(state, state.check_target().is_ok().then_some(Progress::Lowered), |db, unit, checked| {
            _ = checked.heir().is_none().then(|| graph::template(db, unit));
        })?;
        state.check_target()
    }
}

/// A request about one function counts as finding the module sound, or edits between such requests would all be kept.
pub(super) fn find_function<'a>(state: &'a ModuleState, name: &str) -> Result<&'a FunctionEntry, Error> {
    state.inputs.note_health(Health::Sound);
    let bare = name.strip_prefix('@').unwrap_or(name);
    let found = state.source.function(bare).or_else(|| state.source.function(&format!("\"{bare}\"")));
    found.ok_or_else(|| Error::NoSuchFunction(name.to_owned()))
}
