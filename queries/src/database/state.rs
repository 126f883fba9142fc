//! One module: its text, its options and its inputs, kept in step.

use std::sync::Arc;

use lowerdb_analysis::TypeFacts;
use lowerdb_ir::DataLayout;
use lowerdb_spirv::Api;
use lowerdb_target::Rules;
use lowerdb_transform::Coverage;

use super::inputs::Inputs;
use crate::diagnostic::Notice;
use crate::graph::{Db, Graph, TypeQueries};
use crate::settings::Settings;
use crate::sync::BUCKETS;
use crate::sync::{self, Change, Context, Document, Origins, Reach, Source};
use crate::workers::Workers;
use crate::{Error, MAX_SOURCE_BYTES, Options, Target};

pub(crate) struct ModuleState {
    /// With what it reaches of its libraries.
    pub source: Source,
    /// Its text without them, if it has any.
    own: Option<Arc<Document>>,
    /// The source is then empty.
    pub is_too_large: bool,
    pub options: Options,
    pub inputs: Inputs,
}

fn linked(own: &Arc<Document>, options: &Options, graph: &Graph) -> (String, Origins) {
    let libraries: Vec<_> = options.libraries.iter().map(|library| library.file(graph.types())).collect();
    let measure = |layout: &DataLayout, ty| TypeQueries::new(graph, layout, None).flattened(ty).cloned();
    sync::linked_text(own.clone(), &libraries, graph.types(), &measure)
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
        let text = if is_too_large { "" } else { text };
        let own =
            (!options.libraries.is_empty()).then(|| Arc::new(Document::read(text, lasting, workers.crew(text.len()))));
        let source = match &own {
            Some(own) => {
                let (text, origins) = linked(own, &options, graph);
                let mut source = Source::read(&text, None, context);
                source.set_origins(Some(origins));
                source
            }
            None => Source::read(text, lasting, context),
        };
        let mut state = Self { source, own, is_too_large, options, inputs };
        state.update_inputs(Reach::Module, graph);
        state
    }

    /// The text that the module was given, and that changes apply to.
    pub(super) fn own_text(&self) -> &Arc<Document> {
        self.own.as_ref().unwrap_or(self.source.document())
    }

    pub(super) fn apply(&mut self, change: &Change, graph: &mut Graph, workers: &mut Workers) {
        let reach = match &mut self.own {
            Some(own) => {
                change.apply_to(Arc::make_mut(own), workers);
                self.link_again(graph, workers)
            }
            None => self.change_source(change, graph, workers),
        };
        // Small edits come in long runs, during which an idle worker would hold on to the memory that they free.
        if reach != Reach::Module {
            workers.dismiss();
        }
        self.update_inputs(reach, graph);
    }

    pub(super) fn set_options(&mut self, options: Options, graph: &mut Graph, workers: &Workers) {
        if std::mem::replace(&mut self.options, options).libraries != self.options.libraries {
            self.own = Some(self.own_text().clone());
            self.link_again(graph, workers);
        }
        self.update_inputs(Reach::Module, graph);
    }

    fn change_source(&mut self, change: &Change, graph: &Graph, workers: &Workers) -> Reach {
        let known = &|bucket, key| self.inputs.known(bucket, key);
        self.source.apply(change, Context { types: graph.types(), workers, known })
    }

    /// The source takes the new linked text as it takes any other, and so keeps the results that still hold.
    fn link_again(&mut self, graph: &Graph, workers: &Workers) -> Reach {
        let own = self.own_text().clone();
        let (text, origins) = if self.options.libraries.is_empty() {
            self.own = None;
            (own.text(0..own.len()).into_owned(), None)
        } else {
            let (text, origins) = linked(&own, &self.options, graph);
            (text, Some(origins))
        };
        let change = Change::between(self.source.document(), &text);
        let reach = change.map_or(Reach::Nothing, |change| self.change_source(&change, graph, workers));
        self.source.set_origins(origins);
        reach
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

    /// Whether it has an error that no query finds.
    pub(super) fn is_doomed(&self) -> bool {
        let faults = self.source.document().origins.iter().flat_map(|origins| &origins.faults);
        self.is_too_large || self.source.notices.iter().chain(faults.map(|it| &it.notice)).any(Notice::is_error)
    }

    /// The numbers of the buckets that hold a function.
    pub(super) fn filled_buckets(&self) -> impl Iterator<Item = usize> {
        (0..BUCKETS).filter(|&number| !self.source.buckets[number].is_empty())
    }
}
