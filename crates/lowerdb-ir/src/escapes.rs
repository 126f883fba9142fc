//! From LLVM's spelling of a string or a name to what it stands for.

use std::borrow::Cow;

/// The bytes that the inside of a string literal stands for.
pub fn unescape(literal: &str) -> Cow<'_, [u8]> {
    if !literal.contains('\\') {
        return Cow::Borrowed(literal.as_bytes());
    }
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    let (mut rest, mut bytes) = (literal.as_bytes(), Vec::with_capacity(literal.len()));
    loop {
        let (byte, length) = match *rest {
            [] => return Cow::Owned(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// A name without its quotes and escapes. The error has U+FFFD for the bytes that are not UTF-8.
pub fn unquoted(spelling: &str) -> Result<Cow<'_, str>, String> {
    let Some(literal) = spelling.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return Ok(spelling.into());
    };
    let lossy = |error: std::string::FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into_owned();
    String::from_utf8(unescape(literal).into_owned()).map(Cow::Owned).map_err(lossy)
}

/// The same, for a name that is only shown.
pub fn unquoted_lossy(spelling: &str) -> Cow<'_, str> {
    unquoted(spelling).unwrap_or_else(Cow::Owned)
}
