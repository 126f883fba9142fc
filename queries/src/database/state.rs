//! One module: its text, its options and its inputs, kept in step.

use lowerdb_spirv::Api;
use lowerdb_target::Rules;
use lowerdb_transform::Coverage;

use super::inputs::Inputs;
use crate::diagnostic::Notice;
use crate::graph::{BUCKETS, Db, Graph, Settings};
use crate::sync::{Change, Context, Reach, Source};
use crate::workers::Workers;
use crate::{Error, MAX_SOURCE_BYTES, Options, Target};

pub(crate) struct ModuleState {
    pub source: Source,
    /// The source is then empty.
    pub is_too_large: bool,
    pub options: Options,
    pub inputs: Inputs,
}

impl ModuleState {
    /// `lasting` is the same text, if it need not be copied.
    pub(super) fn new(
        text: &str,
        lasting: Option<&'static str>,
        options: Options,
        inputs: Inputs,
        graph: &mut Graph,
        workers: &Workers,
    ) -> Self {
        let is_too_large = text.len() > MAX_SOURCE_BYTES;
        let context = Context { types: graph.types(), workers, known: &|_, _| None };
        let source = Source::read(if is_too_large { "" } else { text }, lasting, context);
        let mut state = Self { source, is_too_large, options, inputs };
        state.update_inputs(Reach::Module, graph);
        state
    }

    pub(super) fn apply(&mut self, change: &Change, graph: &mut Graph, workers: &mut Workers) {
        let known = &|bucket, key| self.inputs.known(bucket, key);
        let reach = self.source.apply(change, Context { types: graph.types(), workers, known });
        // Small edits come in long runs, during which an idle worker would hold on to the memory that they free.
        if reach != Reach::Module {
            workers.dismiss();
        }
        self.update_inputs(reach, graph);
    }

    pub(super) fn set_options(&mut self, options: Options, graph: &mut Graph) {
        self.options = options;
        self.update_inputs(Reach::Module, graph);
    }

    fn update_inputs(&mut self, reach: Reach, graph: &mut Graph) {
        let settings = self.settings();
        self.inputs.update(graph, &self.source, settings, reach);
    }

    pub(crate) fn target(&self) -> Result<Target, Error> {
        let triple = self.source.index.module.triple.as_deref();
        let implied = || triple.and_then(Target::from_triple);
        self.options.target.or_else(implied).ok_or_else(|| Error::NoTarget { triple: triple.map(str::to_owned) })
    }

    pub(super) fn api(&self) -> Result<Api, Error> {
        self.target().and_then(|target| Api::of(target).ok_or(Error::NoBinary(target)))
    }

    /// Lowering needs a target unless it is to run no pass.
    pub(super) fn check_target(&self) -> Result<(), Error> {
        if self.options.passes.as_ref().is_some_and(Vec::is_empty) { Ok(()) } else { self.target().map(drop) }
    }

    pub(super) fn settings(&self) -> Settings {
        let target = self.target().ok();
        let passes = self.options.passes.as_deref().or(target.map(Target::default_passes));
        let skips_by_default =
            self.options.passes.is_none() && target.is_some_and(|it| Rules::of(it).skips_uniform_regions);
        let coverage =
            if self.options.skip_uniform_regions || skips_by_default { Coverage::Divergent } else { Coverage::All };
        Settings::new(target, passes.unwrap_or_default(), coverage, &self.options)
    }

    pub(super) fn size_notice(&self) -> Option<Notice> {
        self.is_too_large.then(|| Notice::error(0..0, Error::TooLarge.to_string()))
    }

    /// The numbers of the buckets that hold a function.
    pub(super) fn filled_buckets(&self) -> impl Iterator<Item = usize> {
        (0..BUCKETS).filter(|&number| !self.source.buckets[number].is_empty())
    }
}
