//! Cuts a module into its top-level items without parsing them.
//!
//! An item ends where the next begins. That rule needs no line breaks, and it keeps an error inside its own item.

use std::ops::Range;

use crate::lex::{byte_at, comment_end, is_name_byte, run_end, skip_trivia, string_end, token_end};
use crate::search::{any_of, find};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Definition,
    Declaration,
    /// A variable, alias or ifunc.
    Global,
    Type,
    Comdat,
    AttributeGroup,
    MetadataNode,
    NamedMetadata,
    /// `source_filename`, `target triple` or `target datalayout`.
    Preamble,
    ModuleAsm,
    UseListOrder,
    /// An entry of a summary, or text that begins no item.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ItemSpan {
    pub kind: ItemKind,
    /// From its first token to its last.
    pub bytes: Range<u32>,
    /// What it defines, with the sigil; else its first token.
    pub name: Range<u32>,
    /// Whether splitting may begin anew here: the items before it were found without reading past its first tokens,
    /// and have no bearing on those after. Only an unclosed brace makes it otherwise.
    pub is_restart: bool,
}

/// LLVM lets a string span lines, so one missing quote would swallow the rest of the module. Once that is known to
/// have happened, splitting again with strings that end with their line finds the items after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strings {
    SpanLines,
    EndWithLine,
}

impl Strings {
    /// Of the string that opens at `quote`; `None` if the text ends first.
    #[inline]
    pub(crate) fn end(self, text: &[u8], quote: usize) -> Option<usize> {
        match self {
            Self::SpanLines => string_end(text, quote),
            Self::EndWithLine => memchr::memchr2(b'"', b'\n', &text[quote + 1..]).map(|end| quote + end + 2),
        }
    }
}

#[derive(Debug)]
pub struct Chunk {
    pub items: Vec<ItemSpan>,
    /// Where the item after the last one begins.
    pub end: usize,
    pub has_unclosed_string: bool,
}

/// Offsets about `spacing` apart at which an item probably begins, from 0. Only [`Chunk::end`] confirms one.
pub fn likely_item_starts(text: &str, spacing: usize) -> Vec<usize> {
    let (text, mut starts) = (text.as_bytes(), vec![0]);
    let mut at = spacing;
    while let Some(newline) = find!(text, at, |it| any_of(it.bytes, *b"\n") & any_of(it.next, *b"d!@")) {
        at = newline + 1;
        if text[at] != b'd' || text[at..].starts_with(b"define ") || text[at..].starts_with(b"declare ") {
            starts.push(at);
            at += spacing;
        }
    }
    starts
}

/// The items that begin within `bytes`, taking its start to lie between two items, and any more up to the next
/// [restart](ItemSpan::is_restart).
pub fn split(text: &str, bytes: Range<usize>, strings: Strings) -> Chunk {
    let text = text.as_bytes();
    let mut splitter = Splitter { text, strings, has_unclosed_string: false, unbalanced_until: 0 };
    let (mut items, mut at) = (Vec::new(), skip_trivia(text, bytes.start));
    while at < bytes.end.max(splitter.unbalanced_until) {
        let (item, next) = splitter.item(at);
        items.push(item);
        at = next;
    }
    Chunk { items, end: at, has_unclosed_string: splitter.has_unclosed_string }
}

struct Splitter<'a> {
    text: &'a [u8],
    strings: Strings,
    has_unclosed_string: bool,
    /// Up to here a brace is known to be unclosed, so skipping to its partner would only scan the same text again.
    unbalanced_until: usize,
}

impl Splitter<'_> {
    /// The item at `start`, and where the next begins.
    fn item(&mut self, start: usize) -> (ItemSpan, usize) {
        let (mut end, is_restart) = (self.token_end(start), start >= self.unbalanced_until);
        let kind = self.kind_at(start, end).unwrap_or(ItemKind::Other);
        let mut name = start..end;
        let mut awaited_sigil = match kind {
            ItemKind::Definition | ItemKind::Declaration => Some(b'@'),
            ItemKind::AttributeGroup => Some(b'#'),
            _ => None,
        };
        let mut depth = 0usize;
        loop {
            let at = skip_trivia(self.text, end);
            if matches!(byte_at(self.text, at), b'(' | b')' | b',' | b':') {
                end = at + 1;
                continue;
            }
            let token_end = if at < self.text.len() { self.token_end(at) } else { at };
            // `uselistorder` may also stand inside a function.
            let begins_item = |kind| depth == 0 || kind != ItemKind::UseListOrder;
            if at == self.text.len() || self.kind_at(at, token_end).is_some_and(begins_item) {
                let narrow = |range: Range<usize>| range.start as u32..range.end as u32;
                return (ItemSpan { kind, bytes: narrow(start..end), name: narrow(name), is_restart }, at);
            }
            end = token_end;
            match self.text[at] {
                b'{' => match self.skip_braces(at) {
                    Some(closed) => end = closed,
                    None => depth += 1,
                },
                b'}' => depth = depth.saturating_sub(1),
                sigil if Some(sigil) == awaited_sigil => (name, awaited_sigil) = (at..end, None),
                _ => {}
            }
        }
    }

    /// The end of the partner of the brace at `open`, unless other items begin before it.
    fn skip_braces(&mut self, open: usize) -> Option<usize> {
        if open < self.unbalanced_until {
            return None;
        }
        let (mut at, mut depth) = (open + 1, 1usize);
        while let Some(found) = find!(self.text, at, |window| any_of(window.bytes, *b"{}\";/")) {
            at = found + 1;
            let byte = self.text[found];
            match byte {
                b'{' => depth += 1,
                b'}' if depth == 1 => return Some(at),
                b'}' if self.item_follows(at) => {
                    self.unbalanced_until = at;
                    return None;
                }
                b'}' => depth -= 1,
                b'"' => at = self.string_end(found),
                _ => at = comment_end(self.text, found).unwrap_or_else(|| self.token_end(found)),
            }
        }
        self.unbalanced_until = self.text.len();
        None
    }

    fn item_follows(&mut self, at: usize) -> bool {
        let start = skip_trivia(self.text, at);
        start < self.text.len() && {
            let end = self.token_end(start);
            self.kind_at(start, end).is_some()
        }
    }

    /// The kind of item that a token begins.
    #[inline(always)]
    fn kind_at(&self, start: usize, end: usize) -> Option<ItemKind> {
        let text = self.text;
        let after = |at| skip_trivia(text, at);
        let word_after = |at| &text[after(at)..run_end(text, after(at), is_name_byte)];
        let is_assigned = || byte_at(text, after(end)) == b'=';
        let kind = match &text[start..end] {
            [b'@', ..] if is_assigned() => ItemKind::Global,
            [b'%', ..] if is_assigned() && word_after(after(end) + 1) == b"type" => ItemKind::Type,
            [b'$', ..] if is_assigned() => ItemKind::Comdat,
            [b'!', b'0'..=b'9', ..] if is_assigned() => ItemKind::MetadataNode,
            [b'!', _, ..] if is_assigned() => ItemKind::NamedMetadata,
            [b'^', ..] if is_assigned() => ItemKind::Other,
            b"define" => ItemKind::Definition,
            b"declare" => ItemKind::Declaration,
            b"attributes" => ItemKind::AttributeGroup,
            b"target" if matches!(word_after(end), b"triple" | b"datalayout") => ItemKind::Preamble,
            b"module" if word_after(end) == b"asm" => ItemKind::ModuleAsm,
            b"source_filename" => ItemKind::Preamble,
            b"uselistorder" | b"uselistorder_bb" => ItemKind::UseListOrder,
            _ => return None,
        };
        (byte_at(text, end) != b':').then_some(kind)
    }

    #[inline(always)]
    fn token_end(&mut self, at: usize) -> usize {
        token_end(self.text, at, |quote| self.string_end(quote))
    }

    fn string_end(&mut self, quote: usize) -> usize {
        let end = self.strings.end(self.text, quote);
        self.has_unclosed_string |= end.is_none();
        end.unwrap_or(self.text.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str, strings: Strings) -> Vec<&str> {
        let items = split(text, 0..text.len(), strings).items;
        items.iter().map(|item| &text[crate::wide(&item.name)]).collect()
    }

    #[test]
    fn needs_no_line_breaks() {
        let text = "%T = type { i8 } @g = global %T { i8 1 } define { i8 } @f() { define: %x = add i8 1, 1 \
                    ret { i8 } { i8 1 } } /* } define void @no() { */ attributes #0 = { \"}\" } !0 = !{} !n = !{!0}";
        assert_eq!(names(text, Strings::SpanLines), ["%T", "@g", "@f", "#0", "!0", "!n"]);
    }

    #[test]
    fn recovers_from_a_missing_brace() {
        let text =
            "define void @a() { ret void\ndefine void @b() { ret void\ndefine void @c() { ret void }\n@g = global i8 0";
        assert_eq!(names(text, Strings::SpanLines), ["@a", "@b", "@c", "@g"]);
        let items = split(text, 0..1, Strings::SpanLines).items;
        assert_eq!(items.iter().map(|item| item.is_restart).collect::<Vec<_>>(), [true, false, false]);
    }

    #[test]
    fn recovers_from_a_missing_quote() {
        let text = "define void @a() { call void asm \"x\n}\ndefine void @b() { ret void }";
        assert!(split(text, 0..text.len(), Strings::SpanLines).has_unclosed_string);
        assert_eq!(names(text, Strings::EndWithLine), ["@a", "@b"]);
    }
}
