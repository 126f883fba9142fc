//! Finds the segments that a change to the text replaces, reading little more than those.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use lowerdb_syntax::Strings;

use super::document::Document;
use super::scan::{Detail, Scanner};
use super::segment::Segment;
use crate::workers::Workers;

pub(crate) struct Change<'a> {
    /// Bytes of the old text.
    removed: Range<usize>,
    inserted: &'a str,
    /// The new text, if it exists in one piece.
    whole: Option<&'a str>,
}

pub(super) struct Splice {
    /// Indices of old segments.
    pub replaced: Range<usize>,
    pub segments: Vec<Arc<Segment>>,
    pub strings: Strings,
}

impl<'a> Change<'a> {
    pub(crate) fn of_range(removed: Range<usize>, inserted: &'a str) -> Self {
        Self { removed, inserted, whole: None }
    }

    /// What lies between the segments with which a new text still begins and ends; `None` if it is the old one.
    pub(crate) fn between(old: &Document, new: &'a str) -> Option<Self> {
        let _span = tracing::info_span!("compare").entered();
        let mut rest = new;
        let head = old.segments.iter().map_while(|it| rest.strip_prefix(&*it.text).map(|after| rest = after)).count();
        let later = old.segments[head..].iter().rev();
        let tail = later.map_while(|it| rest.strip_suffix(&*it.text).map(|before| rest = before)).count();
        let removed = old.start_of(head)..old.start_of(old.segments.len() - tail);
        (!removed.is_empty() || !rest.is_empty()).then_some(Self { removed, inserted: rest, whole: Some(new) })
    }

    /// What has become of old bytes that enclose the change.
    fn applied(&self, old: &Document, bytes: Range<usize>) -> Cow<'a, str> {
        let length = bytes.len() - self.removed.len() + self.inserted.len();
        if let Some(whole) = self.whole {
            return whole[bytes.start..][..length].into();
        }
        let mut text = String::with_capacity(length);
        let (before, after) = (old.slices(bytes.start..self.removed.start), old.slices(self.removed.end..bytes.end));
        text.extend(before.chain([self.inserted]).chain(after));
        text.into()
    }

    /// For a text that is only cut into items.
    pub(crate) fn apply_to(&self, document: &mut Document, workers: &Workers) {
        self.splice(document, workers).apply_to(document);
    }

    /// The items that result are those that a scan of the whole new text finds.
    pub(super) fn splice(&self, old: &Document, workers: &Workers) -> Splice {
        let mut splice = self.rescan_nearby(old, workers).unwrap_or_else(|| {
            let text = self.applied(old, 0..old.len());
            let (segments, strings) = Scanner::module(&text, None, Detail::Stencils, workers.crew(text.len()));
            Splice { replaced: 0..old.segments.len(), segments, strings }
        });
        splice.trim(old);
        splice
    }

    /// Scans until it meets a restart that the old text has too. `None` if a string is never closed, before or after
    /// the change, since that alters how all of the module is split.
    fn rescan_nearby(&self, old: &Document, workers: &Workers) -> Option<Splice> {
        let strings = Some(old.strings).filter(|&strings| strings == Strings::SpanLines)?;
        // An item ends where the next is recognized, so the segment before the changed one may grow.
        let first = old.segment_at(self.removed.start.saturating_sub(1)).saturating_sub(1);
        let after = old.starts.partition_point(|&start| (start as usize) < self.removed.end);
        let (count, mut slack) = (old.segments.len(), 0);
        loop {
            let [goal, horizon] = [after + slack, after + 2 * slack + 1].map(|segment| segment.min(count));
            let (text, old_end) =
                (self.applied(old, old.start_of(first)..old.start_of(horizon)), old.start_of(horizon));
            let limit = text.len() - (old_end - old.start_of(goal));
            let scanner =
                Scanner { text: &text, lasting: None, begins_module: first == 0, strings, detail: Detail::Stencils };
            let scanned = scanner.up_to(limit, workers.crew(limit));
            if scanned.has_unclosed_string && horizon == count {
                return None;
            }
            // A scan that ran into the horizon might have gone on.
            if let Ok(end) = old.starts.binary_search(&((old_end - (text.len() - scanned.end)) as u32))
                && (end < horizon || end == count)
            {
                return Some(Splice { replaced: first..end, segments: scanned.segments, strings });
            }
            slack = 8 * slack + 1;
        }
    }
}

impl Splice {
    pub(super) fn apply_to(self, document: &mut Document) {
        document.splice(self.replaced, self.segments);
        document.strings = self.strings;
    }

    /// Leaves out the segments at either end that have come out as they were.
    fn trim(&mut self, old: &Document) {
        let is_same = |(old, new): &(&Arc<Segment>, &Arc<Segment>)| old.text == new.text && old.items == new.items;
        let head = old.segments[self.replaced.clone()].iter().zip(&self.segments).take_while(is_same).count();
        self.replaced.start += head;
        self.segments.drain(..head);
        let from_the_end = old.segments[self.replaced.clone()].iter().rev().zip(self.segments.iter().rev());
        let tail = from_the_end.take_while(is_same).count();
        self.replaced.end -= tail;
        self.segments.truncate(self.segments.len() - tail);
    }
}
