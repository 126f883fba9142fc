use std::borrow::Cow;
use std::fmt::Write;

/// The controls of text direction count too: they can reorder the rest of a line.
fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text with each control character written as LLVM escapes it, so that a name from a module is safe to show.
///
/// ```
/// assert_eq!(lowerdb::printable("%\"a\u{1b}b\""), r#"%"a\1Bb""#);
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if is_control(character) {
            character.to_string().bytes().for_each(|byte| _ = write!(escaped, "\\{byte:02X}"));
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}
