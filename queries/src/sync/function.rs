//! A definition, in two parts: what the queries see, and what ties their results to one version of the text.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, OnceLock};

use lowerdb_ir::{Digest, Environment};
use lowerdb_spirv::Role;
use lowerdb_syntax::{Hole, Stencil, Template, wide};
use parking_lot::Mutex;

use super::segment::{ItemId, Segment, SourceItem};
use crate::answers::{Problem, Restored};
use crate::diagnostic::Notice;

/// All that the queries know of a function. Two with the same key are interchangeable.
pub(crate) struct FunctionSource {
    /// The digest of the stencil and the environment.
    pub key: Digest,
    pub environment: Environment,
    /// What an earlier process found for this key.
    pub restored: OnceLock<Box<Restored>>,
    /// A bit for each [`Role`] in which it has been built. It only tells what is worth a thread, or a place in a cache.
    built: AtomicU8,
    /// Any text with this key will do. It follows the module's, so that no older one stays in memory.
    text: Mutex<FunctionText>,
}

#[derive(Clone)]
pub(crate) struct FunctionText {
    segment: Arc<Segment>,
    id: ItemId,
}

impl FunctionSource {
    pub(super) fn new(key: Digest, environment: Environment, item: SourceItem) -> Self {
        Self {
            key,
            environment,
            restored: OnceLock::new(),
            built: AtomicU8::new(0),
            text: Mutex::new(FunctionText::of(item)),
        }
    }

    pub(crate) fn text(&self) -> FunctionText {
        self.text.lock().clone()
    }

    pub(crate) fn has_fragment(&self, role: Role) -> bool {
        self.built.load(Ordering::Relaxed) >> role.index() & 1 == 1
    }

    pub(crate) fn note_fragment(&self, role: Role) {
        self.built.fetch_or(1 << role.index(), Ordering::Relaxed);
    }

    pub(super) fn follow(&self, item: SourceItem) {
        let mut text = self.text.lock();
        if !Arc::ptr_eq(&text.segment, item.segment) {
            *text = FunctionText::of(item);
        }
    }
}

/// Offers only what the key covers: no offset, and no binding.
impl FunctionText {
    pub(crate) fn of(item: SourceItem) -> Self {
        Self { segment: item.segment.clone(), id: item.id }
    }

    fn item(&self) -> SourceItem<'_> {
        self.segment.item(self.id, 0)
    }

    pub(crate) fn as_str(&self) -> &str {
        self.item().text()
    }

    /// As it is spelled, without `@`.
    pub(crate) fn name(&self) -> &str {
        self.item().spelling()
    }

    pub(crate) fn stencil(&self) -> &Stencil {
        &self.item().definition().stencil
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
    pub source: Arc<FunctionSource>,
    /// The source's, at hand for sorting.
    pub key: Digest,
    pub item: ItemId,
    pub bucket: usize,
    /// Within the bucket.
    pub place: usize,
}

/// For a definition.
impl SourceItem<'_> {
    /// Writes a template in pieces, with this version's bindings in its holes.
    pub(crate) fn fill<E>(self, template: &Template, mut write: impl FnMut(&str) -> Result<(), E>) -> Result<(), E> {
        let (source, bindings, mut digits) = (self.text(), &self.definition().bindings, itoa::Buffer::new());
        template.pieces().try_for_each(|(text, hole)| {
            write(text)?;
            write(match hole {
                Some(Hole::Symbol(slot)) => &source[wide(&bindings.symbols[slot.as_u32() as usize])],
                Some(Hole::Group(slot)) => digits.format(bindings.groups[slot.as_u32() as usize]),
                Some(Hole::Metadata(slot)) => digits.format(bindings.metadata[slot.as_u32() as usize]),
                None => "",
            })
        })
    }

    pub(crate) fn notice(self, problem: &Problem) -> Notice {
        let bytes = problem.tokens.map_or_else(|| self.name_bytes(), |tokens| self.place(tokens.bytes(self.text())));
        Notice { severity: problem.severity(), ..Notice::error(bytes, &problem.message) }.within(self.spelling())
    }
}
