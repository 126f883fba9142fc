//! The names that may stand at a place.

use std::borrow::Cow;
use std::ops::Range;

use lowerdb_syntax::{Class, ItemKind, NameKind, Occasion, lexemes};

use super::names::spelling;
use super::{View, line_around, matches_loosely};
use crate::sync::SourceItem;

/// Of more, only those that match what has been typed are offered.
const MAX_CANDIDATES: usize = 1000;

pub struct Completions<'a> {
    /// What a candidate replaces, which begins with any sigil.
    pub bytes: Range<usize>,
    /// The likeliest first.
    pub candidates: Vec<Candidate<'a>>,
    /// Not so if typing on, or back, may bring others.
    pub is_complete: bool,
}

pub struct Candidate<'a> {
    pub kind: NameKind,
    /// As it is spelled, without its sigil.
    pub name: Cow<'a, str>,
    /// The line that defines it.
    pub line: &'a str,
}

impl<'a> View<'a> {
    /// `None` where no name can stand, as in a comment. Without a sigil they are those of `%`.
    pub fn completions(&self, offset: usize) -> Option<Completions<'a>> {
        let item = self.item_at(offset)?;
        let (start, text) = (item.bytes().start, self.text(item.bytes().start..item.bytes().end.max(offset)));
        let mut before: Vec<_> =
            lexemes(&text, self.document().strings).take_while(|it| start + it.bytes.start < offset).collect();
        let typed =
            before.pop_if(|last| start + last.bytes.end >= offset && !matches!(last.class, Class::Punctuation(_)));
        let (sigil, bytes) = match typed.map(|typed| (typed.class, item.place(typed.bytes))) {
            Some((Class::Comment | Class::String, _)) => return None,
            // A quote that has just been opened takes in the rest of its line.
            Some((Class::Name(sigil), bytes)) if self.text(bytes.clone()).contains('"') => (sigil, bytes.start..offset),
            Some((Class::Name(sigil), bytes)) => (sigil, bytes),
            Some((_, bytes)) => (b'%', bytes),
            None => (b'%', offset..offset),
        };
        let wants_block = sigil == b'%' && before.last().is_some_and(|last| text[last.bytes.clone()] == *"label");
        let is_in_body =
            item.kind == ItemKind::Definition && (offset < item.bytes().end || !item.text().ends_with('}'));
        let mut candidates =
            if sigil == b'%' && is_in_body { self.local_candidates(item, offset - start) } else { Vec::new() };
        if wants_block {
            candidates.retain(|candidate| candidate.kind == NameKind::Block);
        } else {
            candidates.extend(self.items().filter_map(|item| item_candidate(item, sigil.into())));
        }
        let is_complete = candidates.len() <= MAX_CANDIDATES;
        if !is_complete {
            let typed = self.text(bytes.start..offset);
            let query = typed.trim_start_matches([sigil.into(), '"']);
            candidates.retain(|candidate| matches_loosely(&candidate.name, query));
            candidates.sort_by_key(|candidate| !candidate.name.trim_start_matches('"').starts_with(query));
            candidates.truncate(MAX_CANDIDATES);
        }
        Some(Completions { bytes, candidates, is_complete })
    }

    /// From the nearest above the place upwards, and then those below it, which a phi or a branch may name.
    fn local_candidates(&self, function: SourceItem<'a>, at: usize) -> Vec<Candidate<'a>> {
        let mut locals = self.mentions(function);
        locals.retain(|it| it.kind.is_local() && it.occasion == Occasion::Definition);
        let above = locals.partition_point(|it| it.bytes.start <= at);
        locals[..above].reverse();
        let candidate = |it| Candidate {
            name: spelling(function, &it),
            kind: it.kind,
            line: line_around(function.text(), it.bytes.start),
        };
        locals.into_iter().map(candidate).collect()
    }
}

/// Named metadata is left out, since nothing can refer to it.
fn item_candidate(item: SourceItem<'_>, sigil: char) -> Option<Candidate<'_>> {
    let kind =
        NameKind::of_item(item.kind).filter(|kind| kind.sigil() == sigil && item.kind != ItemKind::NamedMetadata)?;
    (!item.spelling().is_empty()).then(|| Candidate {
        kind,
        name: item.spelling().into(),
        line: line_around(item.text(), 0),
    })
}
