//! One name has many spellings: `a`, `"a"` and `"\61"` are the same, but `5` and `"5"` are not.

use std::borrow::Cow;

pub(crate) use lowerdb_ir::unescape;
use lowerdb_ir::{Quoted, Spelling};

use crate::lex::is_name_byte;

/// The spelling that LLVM would print for a name, given without its sigil. It holds only printable ASCII.
#[inline]
pub fn canonical(spelling: &str) -> Cow<'_, str> {
    match spelling.as_bytes() {
        [b'"', .., b'"'] => canonical_quoted(&spelling[1..spelling.len() - 1]),
        [b'0', _, ..] if spelling.bytes().all(|byte| byte.is_ascii_digit()) => {
            Cow::Borrowed(&spelling[spelling.bytes().position(|byte| byte != b'0').unwrap_or(spelling.len() - 1)..])
        }
        _ => Cow::Borrowed(spelling),
    }
}

fn canonical_quoted(literal: &str) -> Cow<'static, str> {
    spelling_of(&unescape(literal)).into_owned().into()
}

/// The canonical spelling of the name that has these bytes.
pub fn spelling_of(bytes: &[u8]) -> Cow<'_, str> {
    let bare =
        bytes.first().is_some_and(|first| !first.is_ascii_digit()) && bytes.iter().all(|&byte| is_name_byte(byte));
    if bare { String::from_utf8_lossy(bytes) } else { Quoted(bytes).to_string().into() }
}

/// `None` for a local that the source does not name or number.
pub fn canonical_local(spelling: Spelling<'_>) -> Option<Cow<'_, str>> {
    match spelling {
        Spelling::Text(text) => Some(canonical(text)),
        Spelling::Number(number) => Some(number.to_string().into()),
        Spelling::None | Spelling::Stem(_) => None,
    }
}

/// How to write a name that a person has typed, with or without quotes, or why it cannot be one.
pub fn spelling_for(typed: &str) -> Result<String, &'static str> {
    if !typed.is_empty() && typed.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err("a number says where a definition stands, so it cannot be chosen; quote it to make it a name");
    }
    let escape = |character: char| match character {
        '"' | '\0'..='\x1f' | '\x7f' => format!("\\{:02X}", character as u8),
        _ => character.to_string(),
    };
    let literal = match typed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(literal) => literal.to_owned(),
        None => typed.replace('\\', "\\\\"),
    };
    let quoted = format!("\"{}\"", literal.chars().map(escape).collect::<String>());
    match canonical(&quoted) {
        name if let Some(flaw) = flaw(&name) => Err(flaw),
        name if name.starts_with('"') => Ok(quoted.clone()),
        name => Ok(name.into_owned()),
    }
}

/// Why a canonical spelling cannot name anything.
pub(crate) fn flaw(name: &str) -> Option<&'static str> {
    match name.as_bytes() {
        b"\"\"" => Some("a name cannot be empty"),
        [b'"', ..] if unescape(name).contains(&0) => Some("a name cannot hold a NUL"),
        [b'0'..=b'9', rest @ ..] if !rest.iter().all(u8::is_ascii_digit) => {
            Some("a name that begins with a digit must be quoted")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_agree() {
        let spellings = [r#""a""#, r#""\61""#, r#""5""#, "007", "00", r#""a\5Cb""#, r#""a\b""#, "\"é\""];
        let expected = ["a", "a", r#""5""#, "7", "0", r#""a\\b""#, r#""a\\b""#, r#""\C3\A9""#];
        assert_eq!(spellings.map(canonical), expected);
    }
}
