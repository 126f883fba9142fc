//! From a module's text to the inputs of the query graph, in plain Rust.
//!
//! This layer owns all that depends on position: offsets, bindings, and the items other than definitions, which it
//! also checks. What it hands to the queries for a function is a [`FunctionSource`], which is equal to the last one
//! unless the function, or something that it depends on, has really changed.
//!
//! A change is scanned only where it lies. If it stays within one definition, and no other item can tell, that
//! definition alone is keyed again. After any other change the module is *linked* again from its segments.

mod change;
mod checks;
mod declarations;
mod document;
mod environments;
mod function;
mod in_place;
mod index;
mod libraries;
mod locations;
mod lookups;
mod metadata;
mod named_types;
mod parts;
mod reprint;
mod scan;
mod scope;
mod segment;
mod symbols;
mod version;

use std::ops::Range;
use std::sync::Arc;

use lowerdb_ir::{Digest, Types};
use lowerdb_syntax::{ItemKind, canonical};

use crate::diagnostic::Notice;
use crate::workers::Workers;
use environments::{Environments, Marks};
use index::{Index, of_kind};

pub(crate) use change::Change;
pub(crate) use declarations::DeclarationChanges;
pub(crate) use document::Document;
pub(crate) use function::{FunctionEntry, FunctionSource, FunctionText};
pub(crate) use libraries::{File, Origins, linked_text};
pub(crate) use segment::{ItemId, SourceItem};

/// An edit re-checks a few results for each bucket and revisits the functions of one, so both numbers stay small.
pub(crate) const BUCKETS: usize = 256;
const FUNCTIONS_PER_JOB: usize = 64;

/// The current version of a module's text, and what its names mean.
pub(crate) struct Source {
    pub index: Index,
    marks: Marks,
    /// The definitions, in the order of the text.
    pub functions: Vec<FunctionEntry>,
    /// For each bucket its indices into `functions`, ordered by key.
    pub buckets: Vec<Vec<usize>>,
    /// The local functions that a variable, an alias or a declaration names, in ascending order.
    pub exposed: Vec<Box<str>>,
    /// The declarations of intrinsics that only definitions name.
    removable: Vec<ItemId>,
    /// The items other than definitions that LLVM 22 would not read as they are.
    respelled: Vec<ItemId>,
    /// What is wrong outside the definitions, and the names in them that nothing defines.
    pub notices: Vec<Notice>,
}

/// What a text is read with.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub types: &'a Types,
    pub workers: &'a Workers,
    /// The function with a key, if the graph holds it in that bucket.
    pub known: &'a (dyn Fn(usize, Digest) -> Option<Arc<FunctionSource>> + Sync),
}

/// What a change may have given new keys.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    Nothing,
    OneFunction { bucket: usize },
    Module,
}

/// Bytes within an item, as bytes of the module.
fn shifted(bytes: Range<usize>, item_start: usize) -> Range<usize> {
    item_start + bytes.start..item_start + bytes.end
}

impl Source {
    /// `lasting` is the same text, if it need not be copied.
    pub(crate) fn read(text: &str, lasting: Option<&'static str>, context: Context) -> Self {
        Self::link(Arc::new(Document::read(text, lasting, context.workers.crew(text.len()))), context)
    }

    pub(crate) fn apply(&mut self, change: &Change, context: Context) -> Reach {
        let splice = change.splice(self.document(), context.workers);
        if splice.replaced.is_empty() && splice.segments.is_empty() && splice.strings == self.document().strings {
            return Reach::Nothing;
        }
        let candidate = self.replaceable_in_place(&splice);
        // An output that is still alive keeps the version that it was made from.
        splice.apply_to(Arc::make_mut(&mut self.index.document));
        if let Some(bucket) = candidate.and_then(|candidate| self.replace_in_place(candidate, context)) {
            return Reach::OneFunction { bucket };
        }
        *self = Self::link(self.index.document.clone(), context);
        Reach::Module
    }

    pub(crate) fn set_origins(&mut self, origins: Option<Origins>) {
        Arc::make_mut(&mut self.index.document).origins = origins.map(Arc::new);
    }

    pub(crate) fn document(&self) -> &Arc<Document> {
        &self.index.document
    }

    /// The definition of a name as it is spelled, without `@`.
    pub(crate) fn function(&self, spelling: &str) -> Option<&FunctionEntry> {
        self.definition(self.index.symbols.find(&canonical(spelling))?)
    }

    pub(crate) fn function_of(&self, item: ItemId) -> Option<&FunctionEntry> {
        Some(&self.functions[self.function_number(item)?])
    }

    fn function_number(&self, item: ItemId) -> Option<usize> {
        self.functions.binary_search_by_key(&item, |function| function.item).ok()
    }

    /// In the bucket's order.
    pub(crate) fn bucket_functions(&self, bucket: usize) -> impl Iterator<Item = &FunctionEntry> {
        self.buckets[bucket].iter().map(|&number| &self.functions[number])
    }

    /// Indexes and checks the items, and keys the functions. It reads no function's text past its header.
    fn link(document: Arc<Document>, context: Context) -> Self {
        let (types, crew) = (context.types, context.workers.crew(document.len()));
        let (items, mut notices) = (document.all_items(crew), Vec::new());
        let index = Index::new(document.clone(), &items, types, crew, &mut notices);
        let checks::Findings { addressed, exposed, intrinsics, respelled } =
            checks::check_items(&index, &items, types, crew, &mut notices);
        let removable = declarations::removable(&items, &intrinsics);

        let _span = tracing::info_span!("environments").entered();
        let marks = Marks::new(&index, &items, types, crew, addressed, &mut notices);
        let environments = Environments { index: &index, marks: &marks, context };
        let definitions: Vec<_> = of_kind(&items, ItemKind::Definition).collect();
        let resolved = crew.map(definitions.chunks(FUNCTIONS_PER_JOB).collect(), |run| {
            let mut notices = Vec::new();
            (run.iter().map(|&item| environments.resolve(item, &mut notices)).collect::<Vec<_>>(), notices)
        });
        let (mut functions, mut buckets) = (Vec::with_capacity(definitions.len()), vec![Vec::new(); BUCKETS]);
        for (entries, run_notices) in resolved {
            functions.extend(entries);
            notices.extend(run_notices);
        }
        functions.iter().enumerate().for_each(|(number, function)| buckets[function.bucket].push(number));
        let mut source = Self { index, marks, functions, buckets, exposed, removable, respelled, notices };
        (0..BUCKETS).for_each(|bucket| source.order_bucket(bucket));
        source
    }

    fn order_bucket(&mut self, bucket: usize) {
        let (members, functions) = (&mut self.buckets[bucket], &mut self.functions);
        members.sort_by_key(|&number| (functions[number].key, number));
        members.iter().enumerate().for_each(|(place, &number)| functions[number].place = place);
    }
}
