//! The requests for what an analysis finds in a module as it was written.

use super::requests::find_function;
use super::state::ModuleState;
use super::{Database, Module};
use crate::crash::{blaming, guarded};
use crate::graph::{self, Db, TypeQueries, Unit};
use crate::sync::FunctionEntry;
use crate::{Error, FunctionRanges, FunctionRegions, FunctionUniformity, Layouts, TypeActions};

impl Database {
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
}

/// The function that is named, or all.
fn chosen<'a>(state: &'a ModuleState, name: Option<&str>) -> Result<Vec<&'a FunctionEntry>, Error> {
    Ok(match name {
        Some(name) => vec![find_function(state, name)?],
        None => state.source.functions.iter().collect(),
    })
}
