//! Runs a module's queries on all threads, so that a request which reads their results in order finds them remembered.

use super::Database;
use super::inputs::Progress;
use super::state::ModuleState;
use crate::Error;
use crate::answers::Checked;
use crate::graph::{self, Db, Unit};
use crate::sync::FunctionEntry;
use crate::workers::Crew;

/// What is done with a valid function while its IR is at hand.
pub(super) trait Work: for<'db> Fn(&'db dyn Db, Unit<'db>, &Checked) + Sync {}

impl<F: for<'db> Fn(&'db dyn Db, Unit<'db>, &Checked) + Sync> Work for F {}

impl Database {
    pub(super) fn crew(&self, state: &ModuleState) -> Crew<'_> {
        self.workers.crew(state.source.document().len())
    }

    /// Checks the buckets that have changed.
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
}

impl ModuleState {
    /// Without anything that it inherits.
    pub(crate) fn unit<'db>(&self, db: &'db dyn Db, function: &FunctionEntry) -> Unit<'db> {
        graph::units(db, self.inputs.bucket(function.bucket))[function.place]
    }
}
