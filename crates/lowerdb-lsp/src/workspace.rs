//! The database, with a module for each open file. Only the thread that reads the messages changes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use lowerdb::editing::{Columns, View};
use lowerdb::{Database, Module, Snapshot};
use lsp_types::{Position, Range, Uri};
use parking_lot::Mutex;
use serde::Deserialize;

use crate::fault::{Answer, Code, contained};
use crate::settings::Settings;

#[derive(Clone, Copy)]
pub(crate) struct Document {
    pub module: Module,
    /// The client's.
    pub version: i32,
    /// Differs after each change, whatever versions the client gives.
    pub revision: u64,
    /// The offset of the last change.
    pub focus: usize,
}

/// All that a reader sees, as it was after one change.
pub(crate) struct World {
    pub snapshot: Snapshot,
    pub documents: BTreeMap<String, Document>,
    pub settings: Settings,
}

impl World {
    pub(crate) fn document(&self, uri: &Uri) -> Answer<Document> {
        find(&self.documents, uri)
    }
}

fn find(documents: &BTreeMap<String, Document>, uri: &Uri) -> Answer<Document> {
    documents.get(&uri.0).copied().ok_or_else(|| Code::InvalidParams.because(format!("{uri} is not open")))
}

/// It is locked during a change, so a reader that the change has ended finds the next world there.
pub(crate) type Latest = Arc<Mutex<Arc<World>>>;

/// The protocol's own type would take a change with a malformed range for the whole text.
#[derive(Deserialize)]
pub(crate) struct Change {
    range: Option<Range>,
    text: String,
}

pub(crate) struct Workspace {
    db: Database,
    documents: BTreeMap<String, Document>,
    settings: Settings,
    revisions: u64,
    pub latest: Latest,
}

impl Workspace {
    pub(crate) fn new(db: Database, settings: Settings) -> Self {
        let world = World { snapshot: db.snapshot(), documents: BTreeMap::new(), settings };
        Self { db, documents: BTreeMap::new(), settings, revisions: 0, latest: Arc::new(Mutex::new(Arc::new(world))) }
    }

    pub(crate) fn open(&mut self, uri: &Uri, version: i32, text: &str) -> Answer<()> {
        self.change(|this| {
            let module = match this.documents.remove(&uri.0) {
                Some(Document { module, .. }) => {
                    this.db.set_source(module, text);
                    module
                }
                None => this.db.add_module(text, this.settings.options()),
            };
            this.documents.insert(uri.0.clone(), Document { module, version, revision: this.revisions, focus: 0 });
            Ok(())
        })
    }

    /// If a change fails, the file counts as closed, since any answer would be about another text than the editor's.
    pub(crate) fn edit(&mut self, uri: &Uri, version: i32, changes: &[Change], columns: Columns) -> Answer<()> {
        let Document { module, mut focus, .. } = find(&self.documents, uri)?;
        self.change(|this| {
            this.documents.remove(&uri.0);
            for Change { range, text } in changes {
                let Some(range) = range else {
                    this.db.set_source(module, text);
                    continue;
                };
                // Editors name the line after the last to mean the end.
                let view = View::of(&this.db, module);
                let offset =
                    |at: Position| view.offset(at.line as usize, at.character as usize, columns).unwrap_or(view.size());
                let [start, end] = [range.start, range.end].map(offset);
                focus = start.min(end);
                if let Err(error) = this.db.edit(module, focus..start.max(end), text) {
                    this.db.remove_module(module);
                    return Err(Code::Failed.because(format!("{error}; open {uri} again")));
                }
            }
            this.documents.insert(uri.0.clone(), Document { module, version, revision: this.revisions, focus });
            Ok(())
        })
    }

    pub(crate) fn close(&mut self, uri: &Uri) -> Answer<()> {
        self.change(|this| {
            this.documents.remove(&uri.0).inspect(|document| this.db.remove_module(document.module));
            Ok(())
        })
    }

    /// Gives whether they differ from the last.
    pub(crate) fn configure(&mut self, settings: Settings) -> Answer<bool> {
        if settings == self.settings {
            return Ok(false);
        }
        self.change(|this| {
            this.settings = settings;
            this.documents.values().for_each(|document| this.db.set_options(document.module, settings.options()));
            Ok(true)
        })
    }

    pub(crate) fn uris(&self) -> impl Iterator<Item = Uri> {
        self.documents.keys().cloned().map(Uri)
    }

    fn change<T>(&mut self, apply: impl FnOnce(&mut Self) -> Answer<T>) -> Answer<T> {
        let latest = self.latest.clone();
        let mut latest = latest.lock();
        self.revisions += 1;
        let outcome = contained(|| apply(self));
        *latest = Arc::new(World {
            snapshot: self.db.snapshot(),
            documents: self.documents.clone(),
            settings: self.settings,
        });
        outcome
    }
}
