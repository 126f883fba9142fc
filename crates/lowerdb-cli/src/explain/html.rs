//! Keeps what comes from a module as text.

use std::fmt::{self, Display, Write};

use lowerdb::printable;

/// Safe within an element or a quoted attribute.
pub(super) struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        printable(self.0).chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            _ => f.write_char(character),
        })
    }
}

/// For a line of the user's own layout.
pub(super) fn with_tabs(line: &str) -> String {
    line.split('\t').map(|part| Text(part).to_string()).collect::<Vec<_>>().join("\t")
}

/// A character beyond ASCII may be taken from another font, so it gets room for two.
fn width(character: char) -> usize {
    if character.is_ascii() { 1 } else { 2 }
}

pub(super) fn columns(text: &str) -> usize {
    text.chars().map(width).sum()
}

/// Printable text, with an ellipsis for what lies past the limit.
pub(super) fn shortened(text: &str, max_columns: usize) -> String {
    let (head, mut used) = (printable(&text[..text.ceil_char_boundary(4 * max_columns + 1)]), 0);
    let cut = head.find(|character| {
        used += width(character);
        used > max_columns
    });
    cut.map_or_else(|| head.to_string(), |cut| format!("{}…", &head[..cut]))
}
