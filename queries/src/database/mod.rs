//! The public database, and the changes that can be made to it.

mod build;
mod cache;
mod decode;
mod gather;
mod inputs;
mod reports;
mod requests;
mod snapshot;
mod state;
mod warming;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use salsa::Database as _;

use crate::graph::{Db, Graph};
use crate::statistics::Counters;
use crate::sync::{Change, File};
use crate::workers::Workers;
use crate::{Config, Error, Library, MAX_SOURCE_BYTES, Meter, Options, Statistics};
use inputs::Inputs;
use snapshot::Published;

pub use snapshot::Snapshot;
pub(crate) use state::ModuleState;

/// Holds modules, and remembers all that has been computed from them.
///
/// It can move between threads. To read it from several at once, take a [`Snapshot`].
pub struct Database {
    /// Shared with the readers of snapshots.
    modules: Arc<Modules>,
    workers: Arc<Workers>,
    counters: Option<Arc<Counters>>,
    meter: Option<Arc<Meter>>,
    published: Published,
    /// Dropped last: a change waits for each reader's graph, and then takes the rest to be its own.
    graph: Graph,
}

#[derive(Default)]
struct Modules {
    states: FxHashMap<Module, ModuleState>,
    added: u64,
    /// salsa never frees an input, so those of removed modules are used again.
    spare_inputs: Vec<Inputs>,
}

/// A module of the [`Database`] that made it. Using it with another, or after its removal, is a bug and may panic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module(u64);

const UNKNOWN: &str = "this module has been removed, or is another database's";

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
            modules: Arc::default(),
            workers: Arc::new(Workers::new(config.threads)),
            graph: Graph::new(counters.clone()),
            counters,
            meter: config.meter,
            published: Published::default(),
        }
    }

    /// Adds a module of LLVM IR text. Any text is taken; what is wrong with it shows in [`Database::diagnostics`].
    pub fn add_module(&mut self, text: impl AsRef<str>, options: Options) -> Module {
        self.add(text.as_ref(), None, options)
    }

    /// Like [`Database::add_module`], but does not copy the text.
    pub fn add_static_module(&mut self, text: &'static str, options: Options) -> Module {
        self.add(text, Some(text), options)
    }

    /// Reads LLVM IR text for [`Options::libraries`]. Its functions are only found, and each is parsed when a module
    /// first reaches it. `name` is what [`Diagnostic::library`](crate::Diagnostic::library) calls it.
    ///
    /// ```
    /// use lowerdb::{Database, Options};
    ///
    /// let mut db = Database::new();
    /// let library = db.read_library("math.ll", "define i8 @one() { ret i8 1 } define i8 @two() { ret i8 2 }")?;
    /// let mut options = Options::default();
    /// options.libraries.push(library);
    /// let module = db.add_module("declare i8 @two() define i8 @f() { %x = call i8 @two() ret i8 %x }", options);
    /// assert!(db.functions(module).eq(["f", "two"]));
    /// # Ok::<(), lowerdb::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`]. What else is wrong with it shows in the diagnostics of the modules that use it.
    pub fn read_library(&self, name: &str, text: impl AsRef<str>) -> Result<Library, Error> {
        self.library(name, text.as_ref(), None)
    }

    /// Like [`Database::read_library`], but does not copy the text.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`].
    pub fn read_static_library(&self, name: &str, text: &'static str) -> Result<Library, Error> {
        self.library(name, text, Some(text))
    }

    /// Frees a module, and all that has been computed from it.
    pub fn remove_module(&mut self, module: Module) {
        let (modules, graph, _) = self.begin_change();
        let mut inputs = modules.states.remove(&module).expect(UNKNOWN).inputs;
        inputs.clear(graph);
        modules.spare_inputs.push(inputs);
    }

    /// Replaces a module's text, and gives whether that changed it. The results of every function that is the same as
    /// before are kept, even if its metadata and attribute groups have new numbers.
    pub fn set_source(&mut self, module: Module, text: impl AsRef<str>) -> bool {
        let (state, is_too_large) = (self.state(module), text.as_ref().len() > MAX_SOURCE_BYTES);
        let change = Change::between(state.own_text(), if is_too_large { "" } else { text.as_ref() });
        if change.is_none() && is_too_large == state.is_too_large {
            return false;
        }
        self.change(module, |state, graph, workers| {
            state.is_too_large = is_too_large;
            change.inspect(|change| state.apply(change, graph, workers));
        });
        true
    }

    /// Replaces a range of a module's text, counted in bytes from its very start. Within a function's body, the cost
    /// follows the size of that function and not of the module.
    ///
    /// ```
    /// use lowerdb::{Database, Options};
    ///
    /// let text = "define i32 @f(i32 %x) {\n  ret i32 %y\n}\n";
    /// let mut db = Database::new();
    /// let module = db.add_module(text, Options::default());
    /// let fault = &db.diagnostics(module)[0];
    /// db.edit(module, fault.start.offset..fault.end.offset, "%x")?;
    /// assert_eq!(db.diagnostics(module), []);
    /// # Ok::<(), lowerdb::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::BadRange`] or [`Error::TooLarge`], and the module stays as it was.
    pub fn edit(&mut self, module: Module, bytes: Range<usize>, text: &str) -> Result<(), Error> {
        let state = self.state(module);
        let document = state.own_text();
        if state.is_too_large {
            return Err(Error::TooLarge);
        }
        if bytes.start > bytes.end || !document.is_char_boundary(bytes.start) || !document.is_char_boundary(bytes.end) {
            return Err(Error::BadRange(bytes));
        }
        if document.len() - bytes.len() + text.len() > MAX_SOURCE_BYTES {
            return Err(Error::TooLarge);
        }
        self.change(module, |state, graph, workers| state.apply(&Change::of_range(bytes, text), graph, workers));
        Ok(())
    }

    /// Replaces a module's options.
    pub fn set_options(&mut self, module: Module, options: Options) {
        self.change(module, |state, graph, workers| state.set_options(options, graph, workers));
    }

    /// What the queries have done since the last call; nothing unless [`Config::statistics`] is set.
    pub fn take_statistics(&self) -> Statistics {
        self.counters.as_ref().map(|counters| counters.take(&self.graph)).unwrap_or_default()
    }

    fn add(&mut self, text: &str, lasting: Option<&'static str>, options: Options) -> Module {
        let (modules, graph, workers) = self.begin_change();
        let inputs = modules.spare_inputs.pop().unwrap_or_else(|| Inputs::new(graph));
        modules.added += 1;
        modules.states.insert(Module(modules.added), ModuleState::new(text, lasting, options, inputs, graph, workers));
        Module(modules.added)
    }

    fn library(&self, name: &str, text: &str, lasting: Option<&'static str>) -> Result<Library, Error> {
        if text.len() > MAX_SOURCE_BYTES {
            return Err(Error::TooLarge);
        }
        let _span = tracing::info_span!("read_library").entered();
        let file = File::of_library(name, text, lasting, self.graph.types(), self.workers.crew(text.len()));
        Ok(Library::new(file, self.graph.types()))
    }

    /// Every request begins here, so that a reader learns of a change even if it needs no query.
    pub(crate) fn state(&self, module: Module) -> &ModuleState {
        self.graph.unwind_if_revision_cancelled();
        self.modules.states.get(&module).expect(UNKNOWN)
    }

    pub(crate) fn graph(&self) -> &Graph {
        &self.graph
    }

    fn change(&mut self, module: Module, apply: impl FnOnce(&mut ModuleState, &mut Graph, &mut Workers)) {
        let (modules, graph, workers) = self.begin_change();
        apply(modules.states.get_mut(&module).expect(UNKNOWN), graph, workers);
    }

    /// Ends all snapshots, and waits for their readers to leave.
    fn begin_change(&mut self) -> (&mut Modules, &mut Graph, &mut Workers) {
        self.published.withdraw();
        self.graph.trigger_cancellation();
        self.graph.phrasebooks().forget();
        if let Some(counters) = &self.counters {
            counters.settle(&self.graph);
        }
        let own = Arc::get_mut(&mut self.modules).zip(Arc::get_mut(&mut self.workers));
        let (modules, workers) = own.expect("every reader has left");
        (modules, &mut self.graph, workers)
    }
}
