//! A definition, in two parts: what the queries see, and what ties their results to one version of the text.

use std::borrow::Cow;
use std::fmt::Write;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use lowerdb_ir::{Digest, Environment};
use lowerdb_syntax::{Bindings, Hole, Stencil, Template, wide};

use super::shifted;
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
    pub(super) buffer: Arc<Cow<'static, str>>,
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
    pub(super) source: Arc<FunctionSource>,
    /// The source's, at hand for sorting.
    pub(super) key: Digest,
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
            Some(tokens) => shifted(tokens.bytes(&module_text[self.bytes.clone()]), self.bytes.start),
            None => self.name.start - 1..self.name.end,
        };
        Notice { severity: problem.severity, ..Notice::error(bytes, &problem.message) }.within(&self.name)
    }
}
