//! What the language server asks of a module, by offsets into its text.
//!
//! Internal to lowerdb: nothing here is a stable interface. Names come from tokens, so they are found in an item that
//! does not parse; facts come from the queries.

mod completion;
mod facts;
mod hints;
mod inspection;
mod names;
mod outline;
mod positions;
mod rename;
mod styles;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use lowerdb_syntax::{ItemKind, Mention};
use salsa::Database as _;

use crate::database::ModuleState;
use crate::graph::{Db, Graph};
use crate::sync::{Document, SourceItem};
use crate::{Database, Module, Target};

pub use completion::{Candidate, Completions};
pub use facts::{BlockFacts, Facts, Gap, Origin, Variation};
pub use hints::Hint;
pub use lowerdb_syntax::{Class, NameKind};
pub use names::{Name, Occurrence};
pub use outline::Entry;
pub use positions::{Columns, Locator};
pub use styles::Style;

/// A longer line is cut where it is shown.
const MAX_SHOWN_BYTES: usize = 400;

/// One version of a module.
#[derive(Clone, Copy)]
pub struct View<'a> {
    db: &'a Database,
    state: &'a ModuleState,
    is_withdrawn: Option<&'a AtomicBool>,
}

impl<'a> View<'a> {
    pub fn of(db: &'a Database, module: Module) -> Self {
        Self { db, state: db.state(module), is_withdrawn: None }
    }

    /// Has long work end once the flag is set, as it does at a change. Only for the reader of a snapshot.
    pub fn until(self, is_withdrawn: &'a AtomicBool) -> Self {
        Self { is_withdrawn: Some(is_withdrawn), ..self }
    }

    pub fn size(&self) -> usize {
        self.document().len()
    }

    pub fn text(&self, bytes: Range<usize>) -> Cow<'a, str> {
        self.document().text(bytes)
    }

    pub fn target(&self) -> Option<Target> {
        self.state.target().ok()
    }

    /// The definition that an offset is in or at the end of, as it is spelled but without `@`.
    pub fn function_at(&self, offset: usize) -> Option<&'a str> {
        let item = self.item_at(offset).filter(|item| item.kind == ItemKind::Definition && offset <= item.bytes().end);
        item.map(SourceItem::spelling).filter(|name| !name.is_empty())
    }

    fn graph(&self) -> &'a Graph {
        self.db.graph()
    }

    fn document(&self) -> &'a Document {
        self.state.source.document()
    }

    /// For each step of work that runs no query.
    fn yield_to_changes(&self) {
        if self.is_withdrawn.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            self.graph().cancellation_token().cancel();
        }
        self.graph().unwind_if_revision_cancelled();
    }

    /// Those that overlap or touch the bytes.
    fn items_in(&self, bytes: Range<usize>) -> impl Iterator<Item = SourceItem<'a>> + use<'a> {
        let view = *self;
        let near = self.document().items_near(bytes.clone()).inspect(move |_| view.yield_to_changes());
        near.filter(move |item| item.bytes().start <= bytes.end && bytes.start <= item.bytes().end)
    }

    fn items(&self) -> impl Iterator<Item = SourceItem<'a>> + use<'a> {
        self.items_in(0..self.size())
    }

    /// The last to begin at or before an offset.
    fn item_at(&self, offset: usize) -> Option<SourceItem<'a>> {
        self.document().items_near(offset..offset).take_while(|item| item.bytes().start <= offset).last()
    }

    /// With their bytes and offsets counted in the item.
    fn mentions(&self, item: SourceItem<'a>) -> Vec<Mention<'a>> {
        self.state.source.mentions(self.graph().types(), item, item.bytes().end)
    }
}

/// The line of `text` that holds an offset, without its indentation.
fn line_around(text: &str, offset: usize) -> &str {
    // Searching no further than can be shown keeps a module on one line from taking quadratic time.
    let from = text.floor_char_boundary(offset.saturating_sub(MAX_SHOWN_BYTES / 2));
    let start = text[from..offset].rfind(['\n', '\r']).map_or(from, |at| from + at + 1);
    let shown = &text[start..text.floor_char_boundary(start + MAX_SHOWN_BYTES)];
    shown.split(['\n', '\r']).next().unwrap_or_default().trim()
}

/// Whether the characters of `query` stand in `name` in their order, in either case.
pub fn matches_loosely(name: &str, query: &str) -> bool {
    let mut rest = name.chars();
    query.chars().all(|wanted| rest.any(|found| found.eq_ignore_ascii_case(&wanted)))
}
