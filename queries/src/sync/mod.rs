//! From a module's text to the inputs of the query graph, in plain Rust.
//!
//! This layer owns all that depends on position: offsets, bindings, and the items other than definitions, which it
//! also checks. What it hands to the queries for a function is a [`FunctionSource`], which is equal to the last one
//! unless the function, or something that it depends on, has really changed.

mod checks;
mod environments;
mod function;
mod index;
mod metadata;
mod named_types;
mod reprint;
mod scan;
mod scope;
mod symbols;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use lowerdb_ir::Types;
use tracing::info_span;

use crate::MAX_SOURCE_BYTES;
use crate::diagnostic::Notice;
use crate::graph::BUCKETS;
use crate::workers::Crew;
use environments::Environments;
use index::Index;

pub(crate) use function::{FunctionEntry, FunctionSource};

/// One version of a module's text.
pub(crate) struct Source {
    pub index: Index,
    /// The definitions, in the order of the text.
    pub functions: Vec<FunctionEntry>,
    /// For each bucket its indices into `functions`, ordered by key.
    pub buckets: Vec<Vec<usize>>,
    /// What is wrong outside the definitions, and the names in them that nothing defines.
    pub notices: Vec<Notice>,
}

/// Bytes within an item, as bytes of the module.
fn shifted(bytes: Range<usize>, item_start: usize) -> Range<usize> {
    item_start + bytes.start..item_start + bytes.end
}

impl Source {
    pub(crate) fn read(mut text: Cow<'static, str>, previous: Option<&Self>, types: &Types, crew: Crew) -> Self {
        let mut notices = Vec::new();
        if text.len() > MAX_SOURCE_BYTES {
            notices.push(Notice::error(0..0, "the module is larger than the limit of 1 GiB"));
            text = Cow::default();
        }
        let scanned = info_span!("scan").in_scope(|| scan::scan(&text, crew));
        let index =
            info_span!("index").in_scope(|| Index::new(text, scanned.start, scanned.items, types, &mut notices));
        let mut addressed =
            info_span!("check_items").in_scope(|| checks::check_items(&index, types, crew, &mut notices));

        let _span = info_span!("environments").entered();
        addressed.extend(scanned.functions.iter().flatten().flat_map(|function| function.addressed_blocks(&index)));
        let environments = Environments::new(&index, types, previous, addressed, &mut notices);
        let mut functions = Vec::with_capacity(scanned.functions.iter().map(Vec::len).sum());
        let resolved = crew.map(scanned.functions, |run| {
            let mut notices = Vec::new();
            let entries: Vec<_> =
                run.into_iter().map(|function| environments.resolve(function, &mut notices)).collect();
            (entries, notices)
        });
        for (entries, run_notices) in resolved {
            functions.extend(entries);
            notices.extend(run_notices);
        }

        let mut buckets = vec![Vec::new(); BUCKETS];
        functions.iter().enumerate().for_each(|(number, function)| buckets[function.bucket].push(number));
        for members in &mut buckets {
            members.sort_by_key(|&number| functions[number].key);
            members.iter().enumerate().for_each(|(place, &number)| functions[number].place = place);
        }
        Self { index, functions, buckets, notices }
    }

    /// A bucket's input.
    pub(crate) fn bucket_sources(&self, bucket: usize) -> Vec<Arc<FunctionSource>> {
        self.buckets[bucket].iter().map(|&number| self.functions[number].source.clone()).collect()
    }
}
