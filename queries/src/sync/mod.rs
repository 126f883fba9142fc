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
    /// The functions of each bucket, ordered by key.
    pub buckets: Vec<Vec<Arc<FunctionSource>>>,
    /// The same, as indices into `functions`.
    pub members: Vec<Vec<usize>>,
    /// What is wrong outside the definitions, and the names in them that nothing defines.
    pub notices: Vec<Notice>,
}

pub(crate) fn wide(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Source {
    pub(crate) fn read(mut text: String, previous: Option<&Self>, types: &Types, crew: Crew) -> Self {
        let mut notices = Vec::new();
        if text.len() > MAX_SOURCE_BYTES {
            notices.push(Notice::error(0..0, "the module is larger than the limit of 1 GiB"));
            text = String::new();
        }
        let scanned = info_span!("scan").in_scope(|| scan::scan(&text, crew));
        let index =
            info_span!("index").in_scope(|| Index::new(text, scanned.start, scanned.items, types, &mut notices));
        let mut addressed =
            info_span!("check_items").in_scope(|| checks::check_items(&index, types, crew, &mut notices));

        let _span = info_span!("environments").entered();
        for function in &scanned.functions {
            addressed.extend(function.addressed_blocks(&index));
        }
        let environments = Environments::new(&index, types, previous, addressed, &mut notices);
        let (mut functions, mut keyed) = (Vec::with_capacity(scanned.functions.len()), vec![Vec::new(); BUCKETS]);
        for (entry, source, mut own_notices) in crew.map(scanned.functions, |function| environments.resolve(function)) {
            keyed[entry.bucket].push((source, functions.len()));
            functions.push(entry);
            notices.append(&mut own_notices);
        }
        for bucket in &mut keyed {
            bucket.sort_by_key(|(source, _)| source.key);
            bucket.iter().enumerate().for_each(|(place, &(_, function))| functions[function].place = place);
        }
        let (buckets, members) = keyed.into_iter().map(|bucket| bucket.into_iter().unzip()).unzip();
        Self { index, functions, buckets, members, notices }
    }
}
