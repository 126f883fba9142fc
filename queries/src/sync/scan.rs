//! Cuts text into segments, on all cores.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use lowerdb_syntax::{ItemKind, ItemSpan, Strings, likely_item_starts, split};

use super::document::BYTE_ORDER_MARK;
use super::segment::Segment;
use crate::workers::Crew;

/// Small enough that a chunk is still in the processor's cache when its stencils are made.
const CHUNK_BYTES: usize = 128 << 10;
/// A run of items other than definitions ends its segment at about this length.
const RUN_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Scanned {
    pub segments: Vec<Arc<Segment>>,
    /// Where the next segment would begin.
    pub end: usize,
    pub has_unclosed_string: bool,
}

/// How much is found out about a definition.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    /// Enough for a library, most of whose functions are never looked at.
    Items,
    Stencils,
}

/// Text that begins where a segment does.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub text: &'a str,
    /// The same text, if it outlives the database. Otherwise each segment gets a copy, so that it is freed alone.
    pub lasting: Option<&'static str>,
    pub begins_module: bool,
    pub strings: Strings,
    pub detail: Detail,
}

impl Scanner<'_> {
    /// The segments of a whole module, and how it had to be split.
    pub(super) fn module(
        text: &str,
        lasting: Option<&'static str>,
        detail: Detail,
        crew: Crew,
    ) -> (Vec<Arc<Segment>>, Strings) {
        let scan = |strings| Scanner { text, lasting, begins_module: true, strings, detail }.up_to(text.len(), crew);
        match Some(scan(Strings::SpanLines)).filter(|scanned| !scanned.has_unclosed_string) {
            Some(scanned) => (scanned.segments, Strings::SpanLines),
            None => (scan(Strings::EndWithLine).segments, Strings::EndWithLine),
        }
    }

    /// The segments up to the first restart from `limit` on.
    pub(super) fn up_to(self, limit: usize, crew: Crew) -> Scanned {
        let _span = tracing::info_span!("scan").entered();
        let mut guesses = likely_item_starts(&self.text[..limit], CHUNK_BYTES);
        guesses.push(limit);
        // A worker sees only one chunk past its own. Else a brace that is never closed would take each to the end.
        let horizon =
            |chunk: usize| guesses.get(chunk + 2).copied().filter(|&it| it < limit).unwrap_or(self.text.len());
        let chunks = crew.map((0..guesses.len() - 1).collect(), |chunk| {
            let scanned = Self { text: &self.text[..horizon(chunk)], ..self }.chunk(guesses[chunk]..guesses[chunk + 1]);
            (scanned.end < horizon(chunk) || scanned.end == self.text.len()).then_some(scanned)
        });

        let mut all = Scanned::default();
        for (guess, chunk) in guesses.windows(2).zip(chunks) {
            // A guess is wrong if it fell inside a comment, a string or an item.
            let chunk = match chunk {
                Some(chunk) if guess[0] == all.end => chunk,
                _ => self.chunk(all.end..guess[1]),
            };
            all.segments.extend(chunk.segments);
            (all.end, all.has_unclosed_string) = (chunk.end, all.has_unclosed_string || chunk.has_unclosed_string);
        }
        all
    }

    fn chunk(self, bytes: Range<usize>) -> Scanned {
        let has_mark = self.begins_module && bytes.start == 0 && self.text.starts_with(BYTE_ORDER_MARK);
        let chunk =
            split(self.text, if has_mark { BYTE_ORDER_MARK.len() } else { bytes.start }..bytes.end, self.strings);
        let (mut segments, mut start, mut first) = (Vec::new(), bytes.start, 0);
        for (next, pair) in (1..).zip(chunk.items.windows(2)) {
            let end = pair[1].bytes.start as usize;
            let is_due = end - start >= RUN_BYTES || pair.iter().any(|item| item.kind == ItemKind::Definition);
            if is_due && pair[1].is_restart {
                segments.push(self.segment(start..end, &chunk.items[first..next]));
                (start, first) = (end, next);
            }
        }
        segments.extend((start < chunk.end).then(|| self.segment(start..chunk.end, &chunk.items[first..])));
        Scanned { segments, end: chunk.end, has_unclosed_string: chunk.has_unclosed_string }
    }

    fn segment(self, bytes: Range<usize>, items: &[ItemSpan]) -> Arc<Segment> {
        let within = |range: &Range<u32>| range.start - bytes.start as u32..range.end - bytes.start as u32;
        let items = items.iter().map(|item| ItemSpan { bytes: within(&item.bytes), name: within(&item.name), ..*item });
        let text = match self.lasting {
            Some(text) => Cow::Borrowed(&text[bytes.clone()]),
            None => Cow::Owned(self.text[bytes.clone()].to_owned()),
        };
        Arc::new(Segment::new(text, items.collect(), self.detail))
    }
}
