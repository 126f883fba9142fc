//! Between offsets and an editor's lines and columns, which count from 0.

use super::View;
use crate::Position;
use crate::sync::Document;

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Columns {
    Utf8,
    Utf16,
    Utf32,
}

impl Columns {
    fn of(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }

    pub fn width(self, text: &str) -> usize {
        if text.is_ascii() { text.len() } else { text.chars().map(|character| self.of(character)).sum() }
    }
}

/// Finds positions. Ascending ones take one pass over the text.
#[derive(Clone, Copy)]
pub struct Locator<'a> {
    document: &'a Document,
    columns: Columns,
    last: Position,
}

const START: Position = Position { offset: 0, line: 1, column: 1 };

impl Locator<'_> {
    /// The line and the column.
    pub fn locate(&mut self, offset: usize) -> [usize; 2] {
        let from = if offset < self.last.offset { START } else { self.last };
        self.last = self.document.advance_by(from, offset, |text| self.columns.width(text));
        [self.last.line - 1, self.last.column - 1]
    }
}

impl<'a> View<'a> {
    pub fn locator(&self, columns: Columns) -> Locator<'a> {
        Locator { document: self.document(), columns, last: START }
    }

    /// `None` if there is no such line. A column past the line's end is that end, and one within a character its start.
    pub fn offset(&self, line: usize, column: usize, columns: Columns) -> Option<usize> {
        let (start, mut width) = (self.document().line_start(line)?, 0);
        let before = self.document().slices(start..self.size()).flat_map(str::chars).take_while(|&character| {
            width += columns.of(character);
            width <= column && !matches!(character, '\n' | '\r')
        });
        Some(start + before.map(char::len_utf8).sum::<usize>())
    }
}
