//! The public database: it applies changes to the query graph's inputs and assembles answers from its buckets.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use lowerdb_syntax::{Template, canonical};
use salsa::Setter;

use crate::diagnostic::{Notice, locate};
use crate::graph::{self, BUCKETS, Bucket, Db, Graph, Settings, Unit};
use crate::statistics::Counters;
use crate::sync::{FunctionEntry, Source};
use crate::workers::{Crew, Workers};
use crate::{Config, Diagnostic, Error, FunctionRanges, Options, Output, Severity, Statistics, Target};

/// Holds modules, and remembers all that has been computed from them.
pub struct Database {
    graph: Graph,
    workers: Workers,
    counters: Option<Arc<Counters>>,
    modules: Vec<ModuleState>,
}

/// A module of the [`Database`] that made it. Using it with another is a bug, and may panic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module(usize);

struct ModuleState {
    source: Arc<Source>,
    options: Options,
    buckets: Vec<Bucket>,
    /// Whether this source's new functions have been through [`Database::warm`].
    is_warm: AtomicBool,
}

impl ModuleState {
    fn target(&self) -> Result<Target, Error> {
        let triple = &self.source.index.triple;
        let implied = || triple.as_deref().and_then(Target::from_triple);
        self.options.target.or_else(implied).ok_or_else(|| Error::NoTarget { triple: triple.clone() })
    }

    fn settings(&self) -> Settings {
        let target = self.target().ok();
        let passes = self.options.passes.as_deref().or(target.map(Target::default_passes));
        Settings::new(target, passes.unwrap_or_default(), self.options.reprint)
    }

    fn unit<'db>(&self, db: &'db dyn Db, function: &FunctionEntry) -> Unit<'db> {
        graph::units(db, self.buckets[function.bucket])[function.place]
    }

    fn filled_buckets(&self) -> impl Iterator<Item = (usize, Bucket)> {
        self.buckets.iter().copied().enumerate().filter(|&(number, _)| !self.source.buckets[number].is_empty())
    }
}

impl Default for Database {
    fn default() -> Self {
        Self::new()
    }
}

impl Database {
    /// An empty database with the default [`Config`].
    pub fn new() -> Self {
        Self::with_config(Config::default())
    }

    /// An empty database.
    pub fn with_config(config: Config) -> Self {
        let counters = config.statistics.then(Arc::default);
        Self {
            graph: Graph::new(counters.clone()),
            workers: Workers::new(config.threads),
            counters,
            modules: Vec::new(),
        }
    }

    /// Adds a module of LLVM IR text. Any text is taken; what is wrong with it shows in [`Database::diagnostics`].
    pub fn add_module(&mut self, text: impl Into<Cow<'static, str>>, options: Options) -> Module {
        let source = self.read(text.into(), None);
        let mut state = ModuleState { source, options, buckets: Vec::new(), is_warm: false.into() };
        let settings = state.settings();
        state.buckets = (0..BUCKETS)
            .map(|number| Bucket::new(&self.graph, state.source.bucket_sources(number), settings))
            .collect();
        self.modules.push(state);
        Module(self.modules.len() - 1)
    }

    /// Replaces a module's text. The results for every function that is the same as before are kept.
    pub fn set_source(&mut self, module: Module, text: impl Into<Cow<'static, str>>) {
        self.modules[module.0].source = self.read(text.into(), Some(&self.modules[module.0].source));
        self.modules[module.0].is_warm = false.into();
        self.update_inputs(module);
    }

    /// Replaces a module's options.
    pub fn set_options(&mut self, module: Module, options: Options) {
        self.modules[module.0].options = options;
        self.update_inputs(module);
    }

    /// The errors and warnings, in the order of the source. Every function is parsed and verified.
    pub fn diagnostics(&self, module: Module) -> Vec<Diagnostic> {
        let state = &self.modules[module.0];
        self.warm(state, |db, unit| _ = graph::unit_problems(db, unit), |db, bucket| _ = graph::problems(db, bucket));
        locate(&state.source.index.text, state.source.index.start, self.notices(state))
    }

    /// The module after its passes.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], or [`Error::NoTarget`] unless the options list no passes.
    pub fn lower(&self, module: Module) -> Result<Output, Error> {
        let state = &self.modules[module.0];
        self.warm(
            state,
            |db, unit| _ = (graph::unit_problems(db, unit), graph::lowered(db, unit)),
            |db, bucket| _ = (graph::problems(db, bucket), graph::templates(db, bucket)),
        );
        if self.has_errors(state) {
            return Err(Error::Invalid);
        }
        if state.options.passes.as_ref().is_none_or(|passes| !passes.is_empty()) {
            state.target()?;
        }
        let template = |function: &FunctionEntry| -> Option<Arc<Template>> {
            graph::templates(&self.graph, state.buckets[function.bucket])[function.place].clone()
        };
        let (source, templates) = (state.source.clone(), state.source.functions.iter().map(template));
        if !state.options.reprint {
            return Ok(Output::spliced(source, templates));
        }
        let (types, index) = (self.graph.types(), &state.source.index);
        let texts = self.crew(state).map(index.items.iter().collect(), |item| index.reprint(types, item));
        Ok(Output::reprinted(source, templates.flatten(), texts))
    }

    /// The range facts of the source's functions, or of the one that is named, with or without `@` and quotes.
    ///
    /// # Errors
    ///
    /// [`Error::NoTarget`], [`Error::NoSuchFunction`], or [`Error::Invalid`] if a function that was asked for cannot
    /// be read. Errors elsewhere in the module do not matter.
    pub fn ranges(&self, module: Module, function: Option<&str>) -> Result<Vec<FunctionRanges>, Error> {
        let state = &self.modules[module.0];
        state.target()?;
        let functions = match function {
            Some(name) => vec![find_function(&state.source, name)?],
            None => state.source.functions.iter().collect(),
        };
        let reports = self.crew(state).map_with(self.graph.clone(), functions, |db, function| {
            let stage = graph::source_stage(db, state.unit(db, function))?;
            let name = &state.source.index.text[function.name.clone()];
            Some(FunctionRanges::new(name, &stage.function(db), graph::range_facts(db, stage)))
        });
        reports.into_iter().collect::<Option<_>>().ok_or(Error::Invalid)
    }

    /// What the queries have done since the last call; nothing unless [`Config::statistics`] is set.
    pub fn take_statistics(&self) -> Statistics {
        self.counters.as_ref().map(|counters| counters.take(&self.graph)).unwrap_or_default()
    }

    fn read(&self, text: Cow<'static, str>, previous: Option<&Source>) -> Arc<Source> {
        let crew = self.workers.crew(text.len());
        Arc::new(Source::read(text, previous, self.graph.types(), crew))
    }

    /// salsa's setters do not compare, so only what differs is set.
    fn update_inputs(&mut self, module: Module) {
        let (state, graph) = (&self.modules[module.0], &mut self.graph);
        let settings = state.settings();
        for (number, bucket) in state.buckets.iter().enumerate() {
            let functions = state.source.bucket_sources(number);
            if *bucket.functions(graph) != functions {
                bucket.set_functions(graph).to(functions);
            }
            if bucket.settings(graph) != settings {
                bucket.set_settings(graph).to(settings);
            }
        }
    }

    fn crew(&self, state: &ModuleState) -> Crew<'_> {
        self.workers.crew(state.source.index.text.len())
    }

    /// Runs queries on all cores, so that reading their results in order afterwards finds them remembered.
    ///
    /// New functions go first, one at a time and in the order of the text. That reads memory in sequence, and finishes
    /// a function while its IR is still in the processor's cache. The buckets then have little left to do but gather.
    fn warm(&self, state: &ModuleState, on_unit: fn(&dyn Db, Unit), on_bucket: fn(&dyn Db, Bucket)) {
        let _span = tracing::info_span!("queries").entered();
        let (crew, source) = (self.crew(state), &state.source);
        let buckets = || state.filled_buckets().map(|(_, bucket)| bucket).collect();
        if !state.is_warm.swap(true, Ordering::Relaxed) {
            crew.map_with(self.graph.clone(), buckets(), |db, bucket| _ = graph::units(db, bucket));
            let new = source.functions.iter().filter(|function| function.is_new).collect();
            crew.map_with(self.graph.clone(), new, |db, function| on_unit(db, state.unit(db, function)));
        }
        crew.map_with(self.graph.clone(), buckets(), |db, bucket| on_bucket(db, bucket));
    }

    /// Cheaper than [`Database::notices`], which reads a function's text again for each of its problems.
    fn has_errors(&self, state: &ModuleState) -> bool {
        let problems = state.filled_buckets().flat_map(|(_, bucket)| graph::problems(&self.graph, bucket));
        let notices = state.source.notices.iter().map(|notice| notice.severity);
        notices.chain(problems.map(|(_, problem)| problem.severity)).any(|severity| severity == Severity::Error)
    }

    fn notices(&self, state: &ModuleState) -> Vec<Notice> {
        let source = &state.source;
        let mut notices = source.notices.clone();
        for (number, bucket) in state.filled_buckets() {
            for (place, problem) in graph::problems(&self.graph, bucket) {
                notices.push(source.functions[source.buckets[number][*place]].notice(&source.index.text, problem));
            }
        }
        notices
    }
}

fn find_function<'a>(source: &'a Source, name: &str) -> Result<&'a FunctionEntry, Error> {
    let bare = name.strip_prefix('@').unwrap_or(name);
    let named = |spelling: &str| {
        let wanted = canonical(spelling);
        source.functions.iter().find(|function| canonical(&source.index.text[function.name.clone()]) == wanted)
    };
    named(bare).or_else(|| named(&format!("\"{bare}\""))).ok_or_else(|| Error::NoSuchFunction(name.to_owned()))
}
