//! What each token is, for highlighting.

use std::ops::Range;

use lowerdb_syntax::{Class, Lexeme, Mention, NameKind, Occasion, lexemes};

use super::View;
use super::names::is_implied;

#[derive(Clone, Copy)]
pub enum Style {
    Name { kind: NameKind, is_definition: bool },
    Other(Class),
}

impl View<'_> {
    /// Gives each token and comment that overlaps the bytes, with its offset, in the order of the text.
    pub fn styles(&self, bytes: Range<usize>, mut each: impl FnMut(usize, &str, Style)) {
        let mut emit = |start: usize, text: &str, mentions: &[Mention]| {
            let mut names = mentions.iter().filter(|it| it.occasion != Occasion::Remark && !is_implied(it)).peekable();
            for Lexeme { bytes: token, class } in lexemes(text, self.document().strings) {
                let style = names.next_if(|name| name.bytes == token).map_or(Style::Other(class), |name| Style::Name {
                    kind: name.kind,
                    is_definition: name.occasion == Occasion::Definition,
                });
                if start + token.start < bytes.end && bytes.start < start + token.end {
                    each(start + token.start, &text[token], style);
                }
            }
        };
        let first = self.item_at(bytes.start).map_or(self.document().content().start, |item| item.bytes().start);
        let mut end = first;
        for item in self.items_in(first..bytes.end.max(first)).filter(|item| item.bytes().start >= first) {
            emit(end, &self.text(end..item.bytes().start), &[]);
            emit(item.bytes().start, item.text(), &self.mentions(item));
            end = item.bytes().end;
        }
        // The last comment may reach past the bytes.
        let next = self.items_in(end..self.size()).map(|item| item.bytes().start).find(|&start| start >= end);
        emit(end, &self.text(end..next.unwrap_or(self.size())), &[]);
    }
}
