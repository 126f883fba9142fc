//! A stretch of a module's text, with all that can be told from that text alone.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use lowerdb_syntax::{Bindings, ItemKind, ItemSpan, Stencil, canonical, line_breaks, wide};
use smallvec::SmallVec;

use super::scan::Detail;
use super::shifted;

/// One definition, or a run of other items, with the comments that follow. An unclosed brace may tie several together.
/// It holds no offset in the module, so it is shared by every version in which its text is the same.
pub(crate) struct Segment {
    pub text: Cow<'static, str>,
    pub items: SmallVec<[ItemSpan; 1]>,
    definitions: SmallVec<[Definition; 1]>,
    pub(super) line_breaks: u32,
}

pub(crate) struct Definition {
    /// Its index among the segment's items.
    item: u32,
    pub stencil: Stencil,
    pub bindings: Bindings,
}

/// An item in one version of the text.
#[derive(Clone, Copy)]
pub(crate) struct SourceItem<'a> {
    pub id: ItemId,
    pub kind: ItemKind,
    pub(super) segment: &'a Arc<Segment>,
    /// Where the segment begins in the module.
    pub(super) offset: u32,
}

/// Stays right through an edit that replaces one segment with one of the same shape. It orders as the text does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ItemId {
    pub(super) segment: u32,
    pub(super) index: u32,
}

impl Segment {
    /// `items` are spans of `text`.
    pub(super) fn new(text: Cow<'static, str>, items: SmallVec<[ItemSpan; 1]>, detail: Detail) -> Self {
        let definitions = (0..)
            .zip(&items)
            .filter(|(_, span)| detail == Detail::Stencils && span.kind == ItemKind::Definition)
            .map(|(item, span)| {
                let (stencil, bindings) = Stencil::of(&text[wide(&span.bytes)]);
                Definition { item, stencil, bindings }
            });
        Self { definitions: definitions.collect(), line_breaks: line_breaks(&text) as u32, text, items }
    }

    pub(super) fn item<'a>(self: &'a Arc<Self>, id: ItemId, offset: u32) -> SourceItem<'a> {
        SourceItem { id, kind: self.items[id.index as usize].kind, segment: self, offset }
    }
}

/// The offset after each line break. A CR alone is one too, as it is to editors.
pub(super) fn line_ends(text: &str) -> impl Iterator<Item = usize> {
    let text = text.as_bytes();
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n")).map(|at| at + 1)
}

impl<'a> SourceItem<'a> {
    fn span(self) -> &'a ItemSpan {
        &self.segment.items[self.id.index as usize]
    }

    pub(crate) fn text(self) -> &'a str {
        &self.segment.text[wide(&self.span().bytes)]
    }

    pub(crate) fn bytes(self) -> Range<usize> {
        shifted(wide(&self.span().bytes), self.offset as usize)
    }

    /// Bytes of the item's text, as bytes of the module.
    pub(crate) fn place(self, bytes: Range<usize>) -> Range<usize> {
        shifted(bytes, self.bytes().start)
    }

    /// Where what it defines is named, with the sigil; else its first token.
    pub(crate) fn name_bytes(self) -> Range<usize> {
        shifted(wide(&self.span().name), self.offset as usize)
    }

    /// The sigil and the name as it is spelled. Both are empty if the text has no name.
    pub(super) fn sigil_and_spelling(self) -> (&'a str, &'a str) {
        let token = &self.segment.text[wide(&self.span().name)];
        if token.starts_with(['@', '%', '$', '!', '#']) { token.split_at(1) } else { ("", "") }
    }

    pub(crate) fn spelling(self) -> &'a str {
        self.sigil_and_spelling().1
    }

    pub(crate) fn name(self) -> Cow<'a, str> {
        canonical(self.spelling())
    }

    /// The item must be one, and not a library's.
    pub(crate) fn definition(self) -> &'a Definition {
        let definitions = &self.segment.definitions;
        &definitions[definitions.partition_point(|definition| definition.item < self.id.index)]
    }
}
