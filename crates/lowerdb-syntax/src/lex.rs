//! Where tokens begin and end. The parser reads bytes directly; this is for everything that only skips text.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};
use serde::{Deserialize, Serialize};

use crate::search::{any_of, within};

const NAME: u8 = 1;
const SPACE: u8 = 2;
const COMMENT_START: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'$' | b'.' | b'_' => NAME,
            b' ' | b'\t' | b'\r' | b'\n' => SPACE,
            b';' | b'/' => COMMENT_START,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// A byte of a bare name, label, keyword or number.
#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    CLASSES[byte as usize] & NAME != 0
}

#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    CLASSES[byte as usize] & SPACE != 0
}

#[inline]
pub(crate) fn may_begin_trivia(byte: u8) -> bool {
    CLASSES[byte as usize] & (SPACE | COMMENT_START) != 0
}

/// A stored range of bytes, as one that can index text.
#[inline]
pub fn wide(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// The byte at an offset, or NUL past the end.
#[inline]
pub(crate) fn byte_at(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(0)
}

#[inline]
pub(crate) fn run_end(text: &[u8], mut at: usize, belongs: impl Fn(u8) -> bool) -> usize {
    while text.get(at).is_some_and(|&byte| belongs(byte)) {
        at += 1;
    }
    at
}

#[inline(always)]
pub(crate) fn name_bytes<S: Simd, V: SimdInt<S, Element = u8>>(bytes: V) -> V::Mask {
    within(bytes | 0x20, b'a', b'z') | within(bytes, b'0', b'9') | any_of(bytes, *b"-$._")
}

/// The end of a run of name bytes.
#[inline(always)]
pub(crate) fn word_end(text: &[u8], mut at: usize) -> usize {
    while let Some(&chunk) = text.get(at..).and_then(<[u8]>::first_chunk) {
        // What every processor of its kind has, so that this is inlined.
        let names = dispatch!(Level::baseline(), simd => name_bytes(u8x16::load_array(simd, chunk)).to_bitmask());
        let length = names.trailing_ones();
        at += length as usize;
        if length < 16 {
            return at;
        }
    }
    run_end(text, at, is_name_byte)
}

/// The end of the comment at `at`, without its line break. `None` if there is none, or it is never closed.
pub(crate) fn comment_end(text: &[u8], at: usize) -> Option<usize> {
    match &text[at..] {
        [b';', rest @ ..] => Some(at + 1 + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())),
        [b'/', b'*', rest @ ..] => memchr::memmem::find(rest, b"*/").map(|end| at + end + 4),
        _ => None,
    }
}

/// Skips white space and comments.
#[inline]
pub(crate) fn skip_trivia(text: &[u8], mut at: usize) -> usize {
    loop {
        // LLVM pads a label to column 50 before its comment.
        while text.get(at..).is_some_and(|rest| rest.starts_with(&[b' '; 8])) {
            at += 8;
        }
        at = run_end(text, at, is_space);
        if !may_begin_trivia(byte_at(text, at)) {
            return at;
        }
        let Some(end) = comment_end(text, at) else { return at };
        at = end;
    }
}

/// The end of the string that opens at `at`, if it is closed. A quote inside is always written `\22`.
#[inline]
pub(crate) fn string_end(text: &[u8], at: usize) -> Option<usize> {
    memchr::memchr(b'"', &text[at + 1..]).map(|length| at + length + 2)
}

/// The end of the bare or quoted name that begins at `at`, after its sigil. `None` if there is no name.
#[inline]
pub(crate) fn name_end(text: &[u8], at: usize) -> Option<usize> {
    if byte_at(text, at) == b'"' {
        return string_end(text, at);
    }
    Some(word_end(text, at)).filter(|&end| end > at)
}

/// The end of a name such as `llvm.loop`, which is never quoted but may hold escapes.
#[inline]
pub(crate) fn metadata_name_end(text: &[u8], at: usize) -> usize {
    run_end(text, at, |byte| is_name_byte(byte) || byte == b'\\')
}

/// The end of the token at `at`, given where the string at an offset ends.
#[inline(always)]
pub(crate) fn token_end(text: &[u8], at: usize, string_end: impl FnOnce(usize) -> usize) -> usize {
    match text[at] {
        b'"' => string_end(at),
        b'%' | b'@' | b'$' if byte_at(text, at + 1) == b'"' => string_end(at + 1),
        b'%' | b'@' | b'#' | b'^' => word_end(text, at + 1),
        b'!' => metadata_name_end(text, at + 1),
        b'/' if byte_at(text, at + 1) == b'*' => text.len(),
        b'0'..=b'9' | b'-' | b'+' => run_end(text, at, |byte| is_name_byte(byte) || byte == b'+'),
        byte if is_name_byte(byte) => word_end(text, at),
        _ => run_end(text, at + 1, |byte| byte & 0xc0 == 0x80),
    }
}

/// The tokens of any text. A string or comment that is never closed is the last.
pub fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (text, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = Some(skip_trivia(text, end)).filter(|&start| start < text.len())?;
        end = token_end(text, start, |at| string_end(text, at).unwrap_or(text.len()));
        Some(start..end)
    })
}

/// A place in an item, counted in tokens, so that it stays right when comments, blank lines or bindings change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TokenSpan {
    first: u32,
    count: u32,
}

impl TokenSpan {
    /// The tokens that overlap a range of bytes.
    pub fn covering(text: &str, bytes: Range<usize>) -> Self {
        let mut span = Self { first: 0, count: 0 };
        for token in tokens(text).take_while(|token| token.start < bytes.end) {
            *(if token.end <= bytes.start { &mut span.first } else { &mut span.count }) += 1;
        }
        span
    }

    /// The same for many ranges, in one pass over the text.
    pub fn covering_each(text: &str) -> impl Fn(Range<usize>) -> Self {
        let all: Vec<_> = tokens(text).collect();
        move |bytes| {
            let first = all.partition_point(|token| token.end <= bytes.start);
            Self { first: first as u32, count: all[first..].partition_point(|token| token.start < bytes.end) as u32 }
        }
    }

    /// The bytes of the tokens in any text with the same stencil; past its last token, the place just after that.
    pub fn bytes(self, text: &str) -> Range<usize> {
        let mut bytes = 0..0;
        for (index, token) in tokens(text).enumerate().take((self.first + self.count) as usize) {
            match (index as u32).cmp(&self.first) {
                std::cmp::Ordering::Less => bytes = token.end..token.end,
                std::cmp::Ordering::Equal => bytes = token,
                std::cmp::Ordering::Greater => bytes.end = token.end,
            }
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_skip_comments_and_keep_strings_whole() {
        let text = "%\"a ;\" = fadd /* \" */ float -1.0e+00, é ; \"\n!a\\41 !{ \"open";
        let found: Vec<_> = tokens(text).map(|token| &text[token]).collect();
        assert_eq!(found, ["%\"a ;\"", "=", "fadd", "float", "-1.0e+00", ",", "é", "!a\\41", "!", "{", "\"open"]);
    }

    #[test]
    fn words_end_alike_at_any_distance_from_the_end() {
        for byte in 0..=255 {
            let text = [&[b'a'; 20][..], &[byte], &[b' '; 20]].concat();
            assert_eq!(word_end(&text, 0), 20 + usize::from(is_name_byte(byte)), "{byte}");
            assert_eq!(word_end(&text[..22], 10), word_end(&text, 0), "{byte}");
        }
    }

    #[test]
    fn a_span_follows_its_tokens_into_another_text() {
        let (before, after) = ("call @a(i32 1)", "; note\ncall @longer(i32 1)");
        assert_eq!(&after[TokenSpan::covering(before, 8..13).bytes(after)], "i32 1");
        assert_eq!(TokenSpan::covering(before, 14..15).bytes(after), after.len()..after.len());
    }
}
