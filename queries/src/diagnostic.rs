//! Errors and warnings, and their places in the source.

use std::ops::Range;

use crate::sync::Document;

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
    /// The name of the [`Library`](crate::Library) in whose text it is, or `None` for the module's own.
    pub library: Option<String>,
    /// Other places that it is about, such as the first of two definitions.
    pub notes: Vec<Diagnostic>,
}

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The module is not valid.
    Error,
    /// The module is valid, but cannot mean what it says.
    Warning,
    /// It is among the [`Diagnostic::notes`] of another.
    Note,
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
    /// The definition whose own text is at fault.
    pub function: Option<String>,
}

impl Notice {
    pub(crate) fn error(bytes: Range<usize>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, bytes, message: message.into(), function: None }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// Marks it as being about the definition of this name, unless that is empty.
    pub(crate) fn within(self, name: &str) -> Self {
        Self { function: (!name.is_empty()).then(|| name.to_owned()), ..self }
    }
}

/// Orders the notices and counts their positions, in the files that a linked text is made from.
pub(crate) fn locate(document: &Document, notices: Vec<Notice>) -> Vec<Diagnostic> {
    match &document.origins {
        Some(origins) => origins.locate(notices, &[]),
        None => locate_plainly(document, notices),
    }
}

/// The same in the document itself.
pub(crate) fn locate_plainly(document: &Document, mut notices: Vec<Notice>) -> Vec<Diagnostic> {
    notices.sort_by_key(|notice| notice.bytes.start);
    let content = document.content();
    let mut position = Position { offset: content.start, line: 1, column: 1 };
    let located = notices.into_iter().map(|Notice { severity, bytes, mut message, function }| {
        position = document.advance(position, bytes.start);
        let is_boundary = |&offset: &usize| document.is_char_boundary(offset);
        let from = (bytes.start.saturating_sub(EXCERPT_BEFORE).max(content.start)..bytes.start).find(is_boundary);
        let to = (bytes.start..=content.end.min(bytes.start + EXCERPT_AFTER)).rfind(is_boundary);
        let before = document.text(from.unwrap_or(bytes.start)..bytes.start);
        let before = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let after = document.text(bytes.start..to.unwrap_or(bytes.start));
        let after = after.split(['\n', '\r']).next().unwrap_or_default();
        if message.len() > MESSAGE_BYTES {
            message.replace_range(message.floor_char_boundary(MESSAGE_BYTES).., "...");
        }
        Diagnostic {
            severity,
            message,
            start: position,
            end: document.advance(position, bytes.end),
            function,
            excerpt: [before, after].concat(),
            highlight: before.len()..before.len() + after.len().min(bytes.len()),
            library: None,
            notes: Vec::new(),
        }
    });
    located.collect()
}
