//! Finds the items and the functions' stencils, on all cores.

use std::ops::Range;

use lowerdb_syntax::{
    Bindings, Chunk, ItemKind, ItemSpan, Stencil, Strings, canonical, likely_item_starts, split, wide,
};

use super::index::Index;
use crate::workers::Crew;

/// Small enough that a chunk is still in the processor's cache when its stencils are made.
const CHUNK_BYTES: usize = 128 << 10;

pub(super) struct Scanned {
    /// Past any byte-order mark.
    pub start: usize,
    pub items: Vec<ItemSpan>,
    /// In runs that are each one job for a worker.
    pub functions: Vec<Vec<ScannedFunction>>,
}

pub(super) struct ScannedFunction {
    pub item: ItemSpan,
    pub stencil: Stencil,
    pub bindings: Bindings,
}

pub(super) fn scan(text: &str, crew: Crew) -> Scanned {
    let start = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
    match scan_with(text, start, Strings::SpanLines, crew) {
        (scanned, false) => scanned,
        (_, true) => scan_with(text, start, Strings::EndWithLine, crew).0,
    }
}

/// Also gives whether a string is never closed.
fn scan_with(text: &str, start: usize, strings: Strings, crew: Crew) -> (Scanned, bool) {
    let mut starts = likely_item_starts(text, CHUNK_BYTES);
    starts[0] = start;
    let ends = starts.iter().copied().skip(1).chain([text.len()]);
    let guesses: Vec<_> = starts.iter().zip(ends).map(|(&start, end)| start..end).collect();
    let chunks = crew.map(guesses.clone(), |bytes| scan_chunk(text, bytes, strings));

    let (mut scanned, mut reached, mut unclosed) =
        (Scanned { start, items: Vec::new(), functions: Vec::new() }, start, false);
    for (guess, chunk) in guesses.into_iter().zip(chunks) {
        // A guess is wrong if it fell inside a comment, a string or an item.
        let (chunk, functions) =
            if guess.start == reached { chunk } else { scan_chunk(text, reached..guess.end, strings) };
        (reached, unclosed) = (chunk.end, unclosed || chunk.has_unclosed_string);
        scanned.items.extend(chunk.items);
        scanned.functions.push(functions);
    }
    (scanned, unclosed)
}

fn scan_chunk(text: &str, bytes: Range<usize>, strings: Strings) -> (Chunk, Vec<ScannedFunction>) {
    let chunk = split(text, bytes, strings);
    let definitions = || chunk.items.iter().filter(|item| item.kind == ItemKind::Definition);
    let mut functions = Vec::with_capacity(definitions().count());
    for item in definitions() {
        let (stencil, bindings) = Stencil::of(&text[wide(&item.bytes)]);
        functions.push(ScannedFunction { item: item.clone(), stencil, bindings });
    }
    (chunk, functions)
}

/// A `blockaddress`.
pub(super) struct AddressedBlock {
    /// The function's number in the symbol table.
    pub symbol: u32,
    pub label: Box<str>,
    /// Where to report it.
    pub bytes: Range<usize>,
}

impl ScannedFunction {
    pub(super) fn addressed_blocks(&self, index: &Index) -> impl Iterator<Item = AddressedBlock> {
        let (text, offset) = (index.text_of(&self.item), self.item.bytes.start as usize);
        self.bindings.block_addresses.iter().filter_map(move |(slot, label)| {
            let symbol = index.symbols.find(&canonical(&text[wide(&self.bindings.symbols[*slot as usize])]))?;
            let label = wide(label);
            let bytes = offset + label.start - 1..offset + label.end;
            Some(AddressedBlock { symbol, label: canonical(&text[label]).into(), bytes })
        })
    }
}
