//! What can be asked of a database. Each answer is assembled from the results of buckets and units.

use std::fmt::Write;

use super::inputs::{Health, Progress};
use super::state::ModuleState;
use super::{Database, Module};
use crate::crash::{blaming, guarded};
use crate::diagnostic::{Notice, locate};
use crate::graph::{self, BUCKETS, Checked, Db, TypeQueries, Unit};
use crate::sync::FunctionEntry;
use crate::workers::Crew;
use crate::{
    Diagnostic, Error, FunctionRanges, FunctionRegions, FunctionUniformity, Layouts, Output, Target, TypeActions,
};

/// What is done with a valid function while its IR is at hand.
pub(super) trait Work: for<'db> Fn(&'db dyn Db, Unit<'db>, &Checked) + Sync {}

impl<F: for<'db> Fn(&'db dyn Db, Unit<'db>, &Checked) + Sync> Work for F {}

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

    /// The range facts of the source's functions, or of the one that is named, with or without `@` and quotes.
    ///
    /// # Errors
    ///
    /// [`Error::NoTarget`], [`Error::NoSuchFunction`], or [`Error::Invalid`] if a function that was asked for cannot
    /// be read. Errors elsewhere in the module do not matter.
    pub fn ranges(&self, module: Module, function: Option<&str>) -> Result<Vec<FunctionRanges>, Error> {
        self.report(module, function, |db, name, unit| {
            let stage = graph::source_stage(db, unit)?;
            Some(FunctionRanges::new(name, &stage.function(db), graph::range_facts(db, stage)))
        })
    }

    /// What may differ between the threads of a wave in the source's functions, or in the one that is named, and why.
    ///
    /// # Errors
    ///
    /// As for [`Database::ranges`].
    pub fn uniformity(&self, module: Module, function: Option<&str>) -> Result<Vec<FunctionUniformity>, Error> {
        self.report(module, function, |db, name, unit| {
            let stage = graph::source_stage(db, unit)?;
            let (function, uniformity) = (stage.function(db), graph::uniformity(db, stage));
            Some(FunctionUniformity::new(name, &stage.body(db).source(db).environment, &function, uniformity))
        })
    }

    /// The region trees of the source's functions, or of the one that is named.
    ///
    /// # Errors
    ///
    /// As for [`Database::ranges`].
    pub fn regions(&self, module: Module, function: Option<&str>) -> Result<Vec<FunctionRegions>, Error> {
        self.report(module, function, |db, name, unit| {
            let stage = graph::source_stage(db, unit)?;
            Some(FunctionRegions::new(name, &stage.function(db).body, graph::regions(db, stage)))
        })
    }

    /// The layouts of the module's structs and arrays, or of those that the named function uses. It needs no target.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchFunction`], or [`Error::Invalid`] if a function that was asked for cannot be read.
    pub fn layouts(&self, module: Module, function: Option<&str>) -> Result<Layouts, Error> {
        let (state, types) = (self.state(module), self.graph.types());
        let mut mentioned = if function.is_some() { Vec::new() } else { state.source.index.declared_types(types) };
        let types_of = |db: &graph::Graph, function: &FunctionEntry| {
            blaming(&function.source, || graph::compound_types(db, state.unit(db, function).body(db)).clone())
        };
        let functions = chosen(state, function)?;
        let in_functions = || Ok(self.crew(state).map_with(self.graph.clone(), functions.clone(), types_of));
        for found in guarded(&state.source, in_functions)? {
            mentioned.extend(found.ok_or(Error::Invalid)?);
        }
        let layout = &state.source.index.module.data_layout;
        Ok(Layouts::new(types, layout, &TypeQueries::new(&self.graph, layout, None), mentioned))
    }

    /// What the target makes of the type of each value in the module's functions, or in the one that is named.
    ///
    /// # Errors
    ///
    /// As for [`Database::ranges`].
    pub fn type_actions(&self, module: Module, function: Option<&str>) -> Result<TypeActions, Error> {
        let state = self.state(module);
        let (target, layout) = (state.target()?, &state.source.index.module.data_layout);
        let mentioned = self.report(module, function, |db, _, unit| {
            Some(graph::value_types(db, graph::source_stage(db, unit)?).clone())
        })?;
        let facts = TypeQueries::new(&self.graph, layout, Some(target));
        Ok(TypeActions::new(self.graph.types(), target, &facts, mentioned.into_iter().flatten()))
    }

    /// `describe` gives `None` for a function that has errors.
    fn report<R: Send>(
        &self,
        module: Module,
        name: Option<&str>,
        describe: for<'db> fn(&'db dyn Db, &str, Unit<'db>) -> Option<R>,
    ) -> Result<Vec<R>, Error> {
        let state = self.state(module);
        state.target()?;
        let functions = chosen(state, name)?;
        let describe = |db: &graph::Graph, function: &FunctionEntry| {
            let unit = graph::unit_in_context(db, state.inputs.bucket(function.bucket), function.place);
            blaming(&function.source, || describe(db, state.source.document().item(function.item).spelling(), unit))
        };
        guarded(&state.source, || self.describe_each(state, &functions, describe).ok_or(Error::Invalid))
    }

    fn describe_each<R: Send>(
        &self,
        state: &ModuleState,
        functions: &[&FunctionEntry],
        describe: impl Fn(&graph::Graph, &FunctionEntry) -> Option<R> + Sync,
    ) -> Option<Vec<R>> {
        // An heir waits for all other functions to be checked, which the first round mostly does on its way.
        let early = self.crew(state).map_with(self.graph.clone(), functions.to_vec(), |db, function| {
            graph::checked(db, state.unit(db, function)).heir().is_none().then(|| describe(db, function))
        });
        let heirs: Vec<_> = functions.iter().zip(&early).filter(|(_, it)| it.is_none()).map(|(&it, _)| it).collect();
        if !heirs.is_empty() {
            self.warm(state);
        }
        let mut late = self.crew(state).map_with(self.graph.clone(), heirs, describe).into_iter();
        early.into_iter().map(|report| report.or_else(|| late.next()).flatten()).collect()
    }

    pub(super) fn crew(&self, state: &ModuleState) -> Crew<'_> {
        self.workers.crew(state.source.document().len())
    }

    /// Checks the buckets that have changed, on all cores, so that reading results in order finds them remembered.
    ///
    /// Functions go one at a time and in the order of the text. That reads memory in sequence, and finishes a function
    /// while its IR is still in the processor's cache. The buckets then have little left to do but gather.
    pub(crate) fn warm(&self, state: &ModuleState) {
        self.warm_then(state, Progress::Checked, |_, _, _| {});
    }

    /// The same for the buckets that have not reached a goal, with more work on each valid function.
    fn warm_then(&self, state: &ModuleState, goal: Progress, work: impl Work) {
        let _span = tracing::info_span!("queries").entered();
        let ModuleState { source, inputs, .. } = state;
        let stale: Vec<_> = state.filled_buckets().filter(|&number| !inputs.has_reached(number, goal)).collect();
        let crew = self.crew(state);
        if stale.len() > 1 {
            crew.map_with(self.graph.clone(), stale.clone(), |db, number| _ = graph::units(db, inputs.bucket(number)));
            let mut functions: Vec<_> = stale.iter().flat_map(|&number| &source.buckets[number]).copied().collect();
            functions.sort_unstable();
            let meter = self.meter.as_deref().inspect(|meter| meter.plan(functions.len()));
            crew.map_with(self.graph.clone(), functions, |db, function| {
                let unit = state.unit(db, &source.functions[function]);
                let checked = graph::checked(db, unit);
                if checked.is_valid {
                    work(db, unit, checked);
                }
                meter.inspect(|meter| meter.advance());
            });
        }
        crew.map_with(self.graph.clone(), stale, |db, number| {
            let is_sound = graph::problems(db, inputs.bucket(number)).iter().all(|(_, problem)| problem.is_warning);
            inputs.note_progress(number, Progress::Checked);
            // Now, since the results of its functions have just been brought into the processor's cache.
            if is_sound && goal == Progress::Lowered {
                graph::templates(db, inputs.bucket(number));
                inputs.note_progress(number, Progress::Lowered);
            }
        });
    }

    /// Fails if the module has errors. Unless that is plain from the start, `work` is done on the way to any `goal`.
    pub(super) fn check_then(&self, state: &ModuleState, goal: Option<Progress>, work: impl Work) -> Result<(), Error> {
        let (inputs, is_doomed) = (&state.inputs, state.is_doomed());
        match goal.filter(|_| !is_doomed) {
            Some(goal) => self.warm_then(state, goal, work),
            None => self.warm(state),
        }
        // Cheaper than the diagnostics, which read a function's text again for each of its problems.
        let mut problems =
            state.filled_buckets().flat_map(|number| graph::problems(&self.graph, inputs.bucket(number)));
        if is_doomed || problems.any(|(_, problem)| !problem.is_warning) {
            return Err(Error::Invalid);
        }
        Ok(())
    }

    fn lower_buckets(&self, state: &ModuleState) -> Result<(), Error> {
        self.check_then(state, state.check_target().is_ok().then_some(Progress::Lowered), |db, unit, checked| {
            _ = checked.heir().is_none().then(|| graph::template(db, unit));
        })?;
        state.check_target()
    }
}

impl ModuleState {
    /// Without anything that it inherits.
    pub(crate) fn unit<'db>(&self, db: &'db dyn Db, function: &FunctionEntry) -> Unit<'db> {
        graph::units(db, self.inputs.bucket(function.bucket))[function.place]
    }
}

/// The function that is named, or all.
fn chosen<'a>(state: &'a ModuleState, name: Option<&str>) -> Result<Vec<&'a FunctionEntry>, Error> {
    Ok(match name {
        Some(name) => vec![find_function(state, name)?],
        None => state.source.functions.iter().collect(),
    })
}

/// A request about one function counts as finding the module sound, or edits between such requests would all be kept.
pub(super) fn find_function<'a>(state: &'a ModuleState, name: &str) -> Result<&'a FunctionEntry, Error> {
    state.inputs.note_health(Health::Sound);
    let bare = name.strip_prefix('@').unwrap_or(name);
    let found = state.source.function(bare).or_else(|| state.source.function(&format!("\"{bare}\"")));
    found.ok_or_else(|| Error::NoSuchFunction(name.to_owned()))
}
