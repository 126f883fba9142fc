//! What each worker's parser has learned since the last change.

use lowerdb_syntax::Phrasebook;
use parking_lot::Mutex;

use crate::workers::PerWorker;

#[derive(Default)]
pub(crate) struct Phrasebooks(PerWorker<Mutex<Option<Box<Phrasebook>>>>);

impl Phrasebooks {
    /// A thread that finds the book in use begins another, and one that panics loses it.
    pub(super) fn lend<R>(&self, work: impl FnOnce(&mut Phrasebook) -> R) -> R {
        let mut book = self.0.own().lock().take().unwrap_or_default();
        let result = work(&mut book);
        *self.0.own().lock() = Some(book);
        result
    }

    /// Else a long run of edits would fill them with lines that are gone.
    pub(crate) fn forget(&self) {
        self.0.all().for_each(|book| *book.lock() = None);
    }
}
