//! Looks lines up ahead of the parser, several at a time.
//!
//! Each step of a look-up waits for the one before, and the last ones for memory. Taking one step for many lines lets
//! the processor overlap those waits.

use fearless_simd::{Level, Simd, dispatch};

use super::line::{Line, REACH};
use super::table::{Table, hash};
use crate::lex::{byte_at, is_space, run_end, word_end};

const LINES: usize = 16;
const CACHE_LINE: usize = 64;
const PREFETCHED_LINES: usize = 4096;

/// A line after which the parser would not go on reading an instruction that is complete.
pub(super) struct WholeLine {
    pub line: Line,
    /// The first token after it.
    pub next: usize,
    /// It may be missed.
    pub entry: Option<u16>,
}

pub(super) struct Lookahead {
    /// The end of the function and then blanks, so that its last lines can be read like the others.
    tail: [u8; 2 * REACH],
    tail_start: usize,
    lines: [WholeLine; LINES],
    /// The lines that the parser has not passed.
    first: usize,
    count: usize,
    /// Up to here the text has been looked at.
    end: usize,
}

impl Lookahead {
    pub(super) const EMPTY: Self = Self {
        tail: [0; _],
        tail_start: 0,
        lines: [const { WholeLine { line: Line::EMPTY, next: 0, entry: None } }; _],
        first: 0,
        count: 0,
        end: 0,
    };

    pub(super) fn begin_function(&mut self, text: &[u8]) {
        // Read line by line, the text would come from memory a piece at a time.
        std::hint::black_box(text.iter().step_by(CACHE_LINE).take(PREFETCHED_LINES).fold(0, |all, byte| all | byte));
        (self.tail_start, self.count, self.end) = (text.len().saturating_sub(REACH), 0, 0);
        let (tail, rest) = self.tail.split_at_mut(text.len() - self.tail_start);
        tail.copy_from_slice(&text[self.tail_start..]);
        rest[..REACH].fill(b' ');
    }

    /// Those from an offset on. The first may begin later.
    #[inline(always)]
    pub(super) fn lines_from(&mut self, table: &Table, text: &[u8], at: usize) -> &[WholeLine] {
        if at >= self.end {
            self.refill(table, text, at);
        }
        while self.first < self.count && self.lines[self.first % LINES].line.start < at {
            self.first += 1;
        }
        self.lines.get(self.first..self.count).unwrap_or_default()
    }

    pub(super) fn pass(&mut self, lines: usize) {
        self.first += lines;
    }

    #[inline(never)]
    fn refill(&mut self, table: &Table, text: &[u8], at: usize) {
        dispatch!(Level::new(), simd => self.refill_with(simd, table, text, at));
    }

    #[inline(always)]
    fn refill_with<S: Simd>(&mut self, simd: S, table: &Table, text: &[u8], mut at: usize) {
        let mut count = 0;
        // The last byte is the closing brace.
        while count < LINES && at + 1 < text.len() {
            let (whole, start) = (&mut self.lines[count], at);
            let source = if at < self.tail_start { &text[at..] } else { &self.tail[at - self.tail_start..] };
            let source = source.first_chunk().expect("the tail is padded");
            // Such a line begins with a label, or is one of a `switch`'s cases.
            let is_passed_over = source[0].is_ascii_digit() || source[0] == b'i' && source[1].is_ascii_digit();
            let Some(length) = (if is_passed_over { None } else { whole.line.read(simd, source) }) else {
                at = memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |end| run_end(text, at + end, is_space));
                continue;
            };
            let is_whole;
            (at, is_whole) = match text[at + length..] {
                [_, b' ', b' ', b'%', ..] => (at + length + 3, true),
                _ => next_line(text, at + length),
            };
            (whole.line.start, whole.next) = (start, at);
            count += usize::from(is_whole);
        }
        for whole in &mut self.lines[..count] {
            whole.entry = table.guess(hash(whole.line.text()));
        }
        for whole in &mut self.lines[..count] {
            if whole.entry.is_some_and(|entry| !table.has_text(entry, whole.line.text())) {
                whole.entry = None;
            }
        }
        (self.first, self.count, self.end) = (0, count, at);
    }
}

/// Where the text goes on after a line, and whether that could be no part of an instruction which is complete without
/// it, as a comma or an attribute could.
#[inline(never)]
fn next_line(text: &[u8], line_break: usize) -> (usize, bool) {
    const OPCODES: [&[u8]; 8] = [b"br ", b"tail ", b"store ", b"call ", b"ret ", b"#dbg_", b"switch ", b"unreachable"];
    let at = run_end(text, line_break, is_space);
    let is_label = || Some(word_end(text, at)).is_some_and(|end| end > at && byte_at(text, end) == b':');
    let has_opcode = || OPCODES.iter().any(|opcode| text[at..].starts_with(opcode));
    (at, matches!(byte_at(text, at), b'%' | b'}' | b'0'..=b'9') || has_opcode() || is_label())
}
