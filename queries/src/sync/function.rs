//! A definition, in two parts: what the queries see, and what ties their results to one version of the text.

use std::fmt::Write;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use lowerdb_ir::{Digest, Environment};
use lowerdb_syntax::{Bindings, Hole, Stencil, Template};

use super::wide;
use crate::diagnostic::Notice;
use crate::graph::Problem;

/// All that the queries know of a function. Two with the same key are interchangeable.
pub(crate) struct FunctionSource {
    /// The digest of the stencil and the environment.
    pub key: Digest,
    /// Canonical.
    pub name: Box<str>,
    pub stencil: Stencil,
    pub environment: Environment,
    /// The first text that had this key, which need not be the current one.
    pub(super) buffer: Arc<String>,
    pub(super) bytes: Range<usize>,
}

impl FunctionSource {
    pub(crate) fn text(&self) -> &str {
        &self.buffer[self.bytes.clone()]
    }
}

impl PartialEq for FunctionSource {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for FunctionSource {}

impl Hash for FunctionSource {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

/// A function in the current text.
pub(crate) struct FunctionEntry {
    pub(super) bytes: Range<usize>,
    /// Without `@`.
    pub name: Range<usize>,
    pub(super) bindings: Bindings,
    pub bucket: usize,
    /// Within the bucket.
    pub place: usize,
    /// Whether no function of the previous version had its key.
    pub is_new: bool,
}

impl FunctionEntry {
    pub(crate) fn fill(&self, module_text: &str, template: &Template, output: &mut String) {
        let (text, bindings) = (&module_text[self.bytes.clone()], &self.bindings);
        template.fill(output, |output, hole| match hole {
            Hole::Symbol(slot) => output.push_str(&text[wide(&bindings.symbols[slot.as_u32() as usize])]),
            Hole::Group(slot) => _ = write!(output, "{}", bindings.groups[slot.as_u32() as usize]),
            Hole::Metadata(slot) => _ = write!(output, "{}", bindings.metadata[slot.as_u32() as usize]),
        });
    }

    pub(crate) fn notice(&self, module_text: &str, problem: &Problem) -> Notice {
        let bytes = match problem.tokens {
            Some(tokens) => self.absolute(tokens.bytes(&module_text[self.bytes.clone()])),
            None => self.name.start - 1..self.name.end,
        };
        self.own(Notice { severity: problem.severity, ..Notice::error(bytes, &problem.message) })
    }

    pub(super) fn absolute(&self, bytes: Range<usize>) -> Range<usize> {
        self.bytes.start + bytes.start..self.bytes.start + bytes.end
    }

    /// Marks a notice as being about this function.
    pub(super) fn own(&self, notice: Notice) -> Notice {
        Notice { function: Some(self.name.clone()).filter(|name| !name.is_empty()), ..notice }
    }
}
