//! Reading single tokens, and describing the ones that were not expected.

use std::borrow::Cow;
use std::ops::Range;

use lowerdb_ir::Text;

use super::{Failed, Parser, Result, SyntaxError};
use crate::lex::{
    byte_at, is_name_byte, may_begin_trivia, name_end, run_end, skip_trivia, string_end, tokens, word_end,
};
use crate::names::{canonical, flaw, unescape};

impl<'a> Parser<'a> {
    #[inline(always)]
    pub(super) fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes()
    }

    #[inline(always)]
    pub(super) fn peek(&self) -> u8 {
        byte_at(self.bytes(), self.at)
    }

    #[inline(always)]
    pub(super) fn peek_second(&self) -> u8 {
        byte_at(self.bytes(), self.at + 1)
    }

    /// Moves to the first token from `end` on.
    #[inline(always)]
    pub(super) fn advance_to(&mut self, end: usize) {
        self.at = end + usize::from(byte_at(self.bytes(), end) == b' ');
        if may_begin_trivia(self.peek()) {
            self.skip_trivia();
        }
    }

    #[inline(never)]
    fn skip_trivia(&mut self) {
        self.at = match self.bytes()[self.at..] {
            [b'\n', b' ', b' ', first, ..] if !may_begin_trivia(first) => self.at + 3,
            _ => skip_trivia(self.bytes(), self.at),
        };
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == punctuation;
        if found {
            self.advance_to(self.at + 1);
        }
        found
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected_token(&[punctuation])) }
    }

    /// Eats a comma, unless it is the one that begins the attachments.
    #[inline]
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        let start = self.at;
        let found = self.eat(b',') && self.peek() != b'!';
        if !found {
            self.at = start;
        }
        found
    }

    /// The keyword here, or nothing: a label is none.
    #[inline(always)]
    pub(super) fn word(&self) -> &'a str {
        let end = word_end(self.bytes(), self.at);
        if byte_at(self.bytes(), end) == b':' { "" } else { &self.text[self.at..end] }
    }

    #[inline(always)]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let end = self.at + word.len();
        let found = self.bytes().get(self.at..end) == Some(word.as_bytes()) && {
            let next = byte_at(self.bytes(), end);
            !is_name_byte(next) && next != b':'
        };
        if found {
            self.advance_to(end);
        }
        found
    }

    #[inline(always)]
    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_token(word.as_bytes())) }
    }

    /// Eats the keyword here if `lookup` knows it.
    #[inline(always)]
    pub(super) fn eat_keyword<T>(&mut self, lookup: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let word = self.word();
        let found = lookup(word)?;
        self.advance_to(self.at + word.len());
        Some(found)
    }

    #[inline(always)]
    pub(super) fn keyword<T>(&mut self, what: &str, lookup: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        self.eat_keyword(lookup).ok_or_else(|| self.expected(what))
    }

    /// Eats `word:` if `lookup` knows the word.
    pub(super) fn eat_field<T>(&mut self, lookup: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let end = word_end(self.bytes(), self.at);
        let colon = Some(skip_trivia(self.bytes(), end)).filter(|&at| byte_at(self.bytes(), at) == b':')?;
        let found = lookup(&self.text[self.at..end])?;
        self.advance_to(colon + 1);
        Some(found)
    }

    /// Elements with commas between them, after their opening bracket and up to and with the closing one.
    #[inline]
    pub(super) fn list(&mut self, close: u8, mut element: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            element(self)?;
            if !self.eat(b',') {
                return if self.eat(close) {
                    Ok(())
                } else {
                    Err(self.expected(&format!("`,` or `{}`", close as char)))
                };
            }
        }
    }

    #[inline]
    pub(super) fn parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let result = inside(self)?;
        self.expect(b')')?;
        Ok(result)
    }

    pub(super) fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        let start = self.at;
        let end = (self.peek() == b'"').then(|| string_end(self.bytes(), start)).flatten();
        let end = end.ok_or_else(|| self.expected("a string"))?;
        self.advance_to(end);
        Ok(unescape(&self.text[start + 1..end - 1]))
    }

    pub(super) fn pooled_string(&mut self) -> Result<Text> {
        let string = self.string()?;
        Ok(self.pools.add_text(&string))
    }

    /// The string after a keyword, if that is here.
    pub(super) fn string_after(&mut self, word: &str) -> Result<Option<Text>> {
        self.eat_word(word).then(|| self.pooled_string()).transpose()
    }

    /// Where the spelling after a sigil is.
    #[inline]
    pub(super) fn spelling(&mut self, sigil: u8, what: &str) -> Result<Range<usize>> {
        let start = self.at + 1;
        let end = (self.peek() == sigil).then(|| name_end(self.bytes(), start)).flatten();
        let end = end.ok_or_else(|| self.expected(what))?;
        self.advance_to(end);
        Ok(start..end)
    }

    /// The canonical name after a sigil.
    pub(super) fn name(&mut self, sigil: u8, what: &str) -> Result<Cow<'a, str>> {
        let start = self.at;
        let name = canonical(&self.text[self.spelling(sigil, what)?]);
        flaw(&name).map_or(Ok(name), |flaw| Err(self.error_at(start, flaw)))
    }

    /// The digits of `!7` or `#7`.
    pub(super) fn slot_digits(&mut self) -> Result<&'a str> {
        let (start, end) = (self.at + 1, run_end(self.bytes(), self.at + 1, |byte| byte.is_ascii_digit()));
        if start == end || is_name_byte(byte_at(self.bytes(), end)) {
            return Err(self.error("expected a number directly after the sigil"));
        }
        self.advance_to(end);
        Ok(&self.text[start..end])
    }

    pub(super) fn expect_end(&self) -> Result<()> {
        if self.at == self.text.len() { Ok(()) } else { Err(self.expected("a top-level item such as `define`")) }
    }

    #[cold]
    pub(super) fn error(&self, message: impl Into<String>) -> Failed {
        self.error_at(self.at, message)
    }

    #[cold]
    pub(super) fn error_at(&self, at: usize, message: impl Into<String>) -> Failed {
        self.fail(at..at + 1, Some(message.into()))
    }

    /// An error about all that was read from `start` on.
    #[cold]
    pub(super) fn error_since(&self, start: usize, message: impl Into<String>) -> Failed {
        self.fail(start..self.at, Some(message.into()))
    }

    #[cold]
    pub(super) fn fail(&self, bytes: Range<usize>, message: Option<String>) -> Failed {
        self.error.set(SyntaxError { bytes, message });
        Failed
    }

    #[cold]
    fn expected_token(&self, token: &[u8]) -> Failed {
        self.expected(&format!("`{}`", token.escape_ascii()))
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> Failed {
        let rest = &self.text[self.at..];
        let token = tokens(rest).next().map_or("", |token| &rest[token]);
        let found = match token.as_bytes() {
            [] => "the end of the item".into(),
            [b'/', b'*', ..] => return self.error("this comment is never closed"),
            [b'"', inside @ ..] | [b'%' | b'@' | b'$', b'"', inside @ ..] if !inside.ends_with(b"\"") => {
                return self.error("this string is never closed");
            }
            [0x80..=0xff, ..] if token.contains(char::is_alphanumeric) => {
                return self.error(format!("`{token}` can stand only in a string, a quoted name or a comment"));
            }
            [b'"', ..] => "a string".into(),
            [b'@', _, ..] => "a global's name".into(),
            [b'!', b'0'..=b'9', ..] => "a metadata number".into(),
            [b'#', b'0'..=b'9', ..] => "an attribute group".into(),
            _ if token.len() > 40 => "something else".into(),
            [b'%' | b'$', ..] => format!("`{}{}`", &token[..1], canonical(&token[1..])),
            _ => format!("`{}`", token.escape_debug()),
        };
        self.error(format!("expected {what}, found {found}"))
    }
}
