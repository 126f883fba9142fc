//! One version of a module's text, as a row of segments.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use lowerdb_syntax::{Strings, line_breaks};

use super::libraries::Origins;
use super::scan::{Detail, Scanner};
use super::segment::{ItemId, Segment, SourceItem, line_ends};
use crate::Position;
use crate::workers::Crew;

pub(super) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// An edit shifts the two tables of numbers, which for 50 MB takes a few microseconds. A tree would save no more.
#[derive(Clone)]
pub(crate) struct Document {
    /// None is empty.
    pub(super) segments: Vec<Arc<Segment>>,
    /// The offset of each segment, and of the end.
    pub(super) starts: Vec<u32>,
    /// The number of line breaks before each of those.
    lines: Vec<u32>,
    /// The whole text, if it outlives the database and has not been changed.
    pub lasting: Option<&'static str>,
    /// How the text was split.
    pub strings: Strings,
    /// If it has been linked from several.
    pub origins: Option<Arc<Origins>>,
}

impl Default for Document {
    fn default() -> Self {
        Self {
            segments: Vec::new(),
            starts: vec![0],
            lines: vec![0],
            lasting: None,
            strings: Strings::SpanLines,
            origins: None,
        }
    }
}

/// Replaces the terms of a running sum.
fn splice_sums(sums: &mut Vec<u32>, replaced: Range<usize>, terms: impl ExactSizeIterator<Item = u32>) {
    let (mut sum, old_sum, rest) = (sums[replaced.start], sums[replaced.end], replaced.start + 1 + terms.len());
    let new = terms.map(|term| {
        sum += term;
        sum
    });
    sums.splice(replaced.start + 1..replaced.end + 1, new);
    let shift = sum.wrapping_sub(old_sum);
    if shift != 0 {
        sums[rest..].iter_mut().for_each(|sum| *sum = sum.wrapping_add(shift));
    }
}

impl Document {
    /// `lasting` is the same text, if it need not be copied.
    pub(super) fn scan(text: &str, lasting: Option<&'static str>, detail: Detail, crew: Crew) -> Self {
        let (segments, strings) = Scanner::module(text, lasting, detail, crew);
        let mut document = Self { strings, ..Self::default() };
        document.splice(0..0, segments);
        Self { lasting, ..document }
    }

    pub(crate) fn read(text: &str, lasting: Option<&'static str>, crew: Crew) -> Self {
        Self::scan(text, lasting, Detail::Stencils, crew)
    }

    pub(super) fn splice(&mut self, replaced: Range<usize>, segments: Vec<Arc<Segment>>) {
        splice_sums(&mut self.starts, replaced.clone(), segments.iter().map(|segment| segment.text.len() as u32));
        splice_sums(&mut self.lines, replaced.clone(), segments.iter().map(|segment| segment.line_breaks));
        self.segments.splice(replaced, segments);
        self.lasting = None;
    }

    pub(crate) fn len(&self) -> usize {
        self.start_of(self.segments.len())
    }

    /// The whole text but for any byte-order mark.
    pub(crate) fn content(&self) -> Range<usize> {
        let has_mark = self.segments.first().is_some_and(|first| first.text.starts_with(BYTE_ORDER_MARK));
        usize::from(has_mark) * BYTE_ORDER_MARK.len()..self.len()
    }

    pub(super) fn start_of(&self, segment: usize) -> usize {
        self.starts[segment] as usize
    }

    /// The segment that holds a byte; for the end of the text, their number.
    pub(super) fn segment_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= offset) - 1
    }

    pub(crate) fn item(&self, id: ItemId) -> SourceItem<'_> {
        self.segments[id.segment as usize].item(id, self.starts[id.segment as usize])
    }

    pub(super) fn items_of(&self, segments: Range<usize>) -> impl Iterator<Item = SourceItem<'_>> {
        segments.flat_map(move |segment| {
            let indices = 0..self.segments[segment].items.len() as u32;
            indices.map(move |index| self.item(ItemId { segment: segment as u32, index }))
        })
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = SourceItem<'_>> {
        self.items_of(0..self.segments.len())
    }

    pub(super) fn all_items(&self, crew: Crew) -> Vec<SourceItem<'_>> {
        let segments: Vec<_> = (0..self.segments.len()).collect();
        crew.flat_map(&segments, |run| self.items_of(run[0]..run[0] + run.len()))
    }

    /// Where the item before this one ends, or else the text begins.
    pub(crate) fn end_before(&self, id: ItemId) -> usize {
        let segment = id.segment as usize;
        let earlier = || (0..segment).rev().find_map(|segment| self.items_of(segment..segment + 1).last());
        let previous = id.index.checked_sub(1).map(|index| self.item(ItemId { index, ..id })).or_else(earlier);
        previous.map_or(self.content().start, |item| item.bytes().end)
    }

    /// Those of the segments that hold the bytes, or end where they begin.
    pub(crate) fn items_near(&self, bytes: Range<usize>) -> impl Iterator<Item = SourceItem<'_>> {
        let end = self.segments.len().min(self.segment_at(bytes.end) + 1);
        self.items_of(self.segment_at(bytes.start.saturating_sub(1))..end)
    }

    /// Of a line that is counted from 0.
    pub(crate) fn line_start(&self, line: usize) -> Option<usize> {
        let Some(segment) = self.lines.partition_point(|&lines| (lines as usize) < line).checked_sub(1) else {
            return Some(0);
        };
        let end = line_ends(&self.segments.get(segment)?.text).nth(line - self.lines[segment] as usize - 1)?;
        Some(self.start_of(segment) + end)
    }

    /// The text in pieces.
    pub(crate) fn slices(&self, bytes: Range<usize>) -> impl Iterator<Item = &str> {
        let segments = self.segment_at(bytes.start)..self.starts.partition_point(|&at| (at as usize) < bytes.end);
        segments.map(move |segment| {
            let (text, start) = (&self.segments[segment].text, self.start_of(segment));
            &text[bytes.start.saturating_sub(start)..text.len().min(bytes.end - start)]
        })
    }

    pub(crate) fn text(&self, bytes: Range<usize>) -> Cow<'_, str> {
        self.slices(bytes).fold(Cow::default(), |text, slice| text + slice)
    }

    /// An item with the blank space after it, and with the comment before it in which LLVM lists its attributes.
    pub(crate) fn with_surroundings(&self, item: Range<usize>, previous_end: usize) -> Range<usize> {
        let gap = self.text(previous_end..item.start);
        let last_line = gap.split_inclusive('\n').next_back().unwrap_or_default();
        let is_own_line = last_line.len() < gap.len() || previous_end == self.content().start;
        let is_preface = is_own_line && last_line.starts_with("; Function Attrs:") && !last_line.contains("*/");
        let blank = self.slices(item.end..self.len()).flat_map(str::bytes).take_while(u8::is_ascii_whitespace);
        item.start - if is_preface { last_line.len() } else { 0 }..item.end + blank.count()
    }

    pub(crate) fn is_char_boundary(&self, offset: usize) -> bool {
        let segment = self.segment_at(offset);
        match self.segments.get(segment) {
            Some(found) => found.text.is_char_boundary(offset - self.start_of(segment)),
            None => offset == self.len(),
        }
    }

    /// The position of an offset, given that of an earlier one. Between them it reads only the last line break's
    /// segment and what follows.
    pub(crate) fn advance(&self, position: Position, offset: usize) -> Position {
        self.advance_by(position, offset, |text| text.chars().count())
    }

    /// The same with another measure for columns.
    pub(crate) fn advance_by(&self, mut position: Position, offset: usize, width: impl Fn(&str) -> usize) -> Position {
        let lines_before = self.lines[self.segment_at(offset)];
        let with_last_break = self.lines.partition_point(|&lines| lines < lines_before).saturating_sub(1);
        if self.start_of(with_last_break) > position.offset {
            // The line break that lies ahead will set the column.
            (position.offset, position.line) =
                (self.start_of(with_last_break), self.lines[with_last_break] as usize + 1);
        }
        self.slices(position.offset..offset).fold(position, |from, passed| {
            let (lines, last_line) = (line_breaks(passed), passed.rsplit(['\n', '\r']).next().unwrap_or_default());
            let column = width(last_line) + if lines == 0 { from.column } else { 1 };
            Position { offset: from.offset + passed.len(), line: from.line + lines, column }
        })
    }
}
