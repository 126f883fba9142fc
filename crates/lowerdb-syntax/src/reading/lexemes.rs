//! Tokens with their classes, comments included.

use std::ops::Range;

use lowerdb_ir::FloatKind;

use crate::Strings;
use crate::lex::{byte_at, comment_end, is_name_byte, is_space, run_end, token_end};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Comment,
    String,
    Number,
    Keyword,
    /// Such as `i32`.
    BuiltInType,
    /// Without its colon, as is a field.
    Label,
    /// Such as `line` in a debug node.
    Field,
    /// What follows this sigil, which may be nothing yet.
    Name(u8),
    Punctuation(u8),
}

#[derive(Clone, Debug)]
pub struct Lexeme {
    pub bytes: Range<usize>,
    pub class: Class,
}

fn is_built_in_type(word: &str) -> bool {
    word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok())
        || FloatKind::from_keyword(word).is_some()
        || matches!(word, "void" | "ptr" | "label" | "metadata" | "token" | "x86_amx")
}

pub fn lexemes(source: &str, strings: Strings) -> impl Iterator<Item = Lexeme> {
    let (text, mut end, mut expects_field) = (source.as_bytes(), 0, false);
    std::iter::from_fn(move || {
        let start = Some(run_end(text, end, is_space)).filter(|&start| start < text.len())?;
        if let Some(comment_end) = comment_end(text, start) {
            end = comment_end;
            return Some(Lexeme { bytes: start..end, class: Class::Comment });
        }
        end = token_end(text, start, |quote| strings.end(text, quote).unwrap_or(text.len()));
        let (first, second) = (text[start], byte_at(text, start + 1));
        // A label that begins its line is one even after a list that has been left open.
        let begins_line = || start > 0 && matches!(text[start - 1], b'\n' | b'\r');
        let class = match first {
            _ if byte_at(text, end) == b':' && (first == b'"' || is_name_byte(first)) => {
                if expects_field && !begins_line() { Class::Field } else { Class::Label }
            }
            b'"' => Class::String,
            b'/' if second == b'*' => Class::Comment,
            b'%' | b'@' | b'$' | b'!' | b'#' => Class::Name(first),
            b'0'..=b'9' | b'-' | b'+' | b'^' => Class::Number,
            _ if is_built_in_type(&source[start..end]) => Class::BuiltInType,
            _ if is_name_byte(first) => Class::Keyword,
            _ => Class::Punctuation(first),
        };
        expects_field = matches!(first, b'(' | b',');
        Some(Lexeme { bytes: start..end, class })
    })
}
