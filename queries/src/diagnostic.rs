//! Errors and warnings, and their places in the source.

use std::ops::Range;

/// How much of a long line an excerpt shows before and after the start of the fault, in bytes.
const EXCERPT_BEFORE: usize = 120;
const EXCERPT_AFTER: usize = 200;
/// A longer message quotes an enormous type or name, and is cut.
const MESSAGE_BYTES: usize = 600;

/// An error or a warning about a place in a module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the module from being lowered.
    pub severity: Severity,
    /// One line. It may hold any character that a name in the source does.
    pub message: String,
    /// Where the fault begins.
    pub start: Position,
    /// Just past its end.
    pub end: Position,
    /// The definition that it is in, as that is spelled but without `@`.
    pub function: Option<String>,
    /// The source line on which the fault begins, or of a long line the part around it.
    pub excerpt: String,
    /// The bytes of `excerpt` that are at fault.
    pub highlight: Range<usize>,
}

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The module is not valid.
    Error,
    /// The module is valid, but cannot mean what it says.
    Warning,
}

/// A place in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// In bytes, from 0.
    pub offset: usize,
    /// From 1.
    pub line: usize,
    /// In characters, from 1. A byte-order mark is not counted.
    pub column: usize,
}

/// A diagnostic before its lines and columns are counted.
#[derive(Clone, Debug)]
pub(crate) struct Notice {
    pub severity: Severity,
    pub bytes: Range<usize>,
    pub message: String,
    /// Where the name of the definition is.
    pub function: Option<Range<usize>>,
}

impl Notice {
    pub(crate) fn error(bytes: Range<usize>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, bytes, message: message.into(), function: None }
    }

    /// Marks it as being about the definition whose name is at these bytes, if it has one.
    pub(crate) fn within(self, name: &Range<usize>) -> Self {
        Self { function: Some(name.clone()).filter(|name| !name.is_empty()), ..self }
    }
}

/// Orders the notices and counts their positions, in one pass over the text from `start` on.
pub(crate) fn locate(text: &str, start: usize, mut notices: Vec<Notice>) -> Vec<Diagnostic> {
    notices.sort_by_key(|notice| notice.bytes.start);
    let mut position = Position { offset: start, line: 1, column: 1 };
    let located = notices.into_iter().map(|Notice { severity, bytes, mut message, function }| {
        position = advance(text, position, bytes.start);
        let before = &text[text.ceil_char_boundary(bytes.start.saturating_sub(EXCERPT_BEFORE).max(start))..bytes.start];
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = &text[bytes.start..text.floor_char_boundary(bytes.start + EXCERPT_AFTER)];
        let after = after.split(['\n', '\r']).next().unwrap_or_default();
        if message.len() > MESSAGE_BYTES {
            message.replace_range(message.floor_char_boundary(MESSAGE_BYTES).., "...");
        }
        Diagnostic {
            severity,
            message,
            start: position,
            end: advance(text, position, bytes.end),
            function: function.map(|name| text[name].to_owned()),
            excerpt: [before, after].concat(),
            highlight: before.len()..before.len() + after.len().min(bytes.len()),
        }
    });
    located.collect()
}

fn advance(text: &str, from: Position, offset: usize) -> Position {
    let passed = &text[from.offset..offset];
    let lines = passed.bytes().filter(|&byte| byte == b'\n').count();
    let columns = passed.rsplit('\n').next().unwrap_or_default().chars().count();
    Position { offset, line: from.line + lines, column: columns + if lines == 0 { from.column } else { 1 } }
}
