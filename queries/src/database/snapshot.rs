//! Reading a database from other threads.
//!
//! salsa makes a change wait until every other handle is dropped, so a handle that merely lay in a snapshot would
//! block it for ever. Snapshots therefore share one parked handle, which a change takes away, and a reader has a handle
//! of its own only while it reads.

use std::cell::RefCell;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Database;
use crate::Error;

type Parked = Mutex<Option<Database>>;

/// A way to read a [`Database`] from any thread, until its next change.
///
/// Readers share their results with each other and with the database. Keeping a snapshot delays no change.
///
/// ```
/// use lowerdb::{Database, Error, Options};
///
/// let mut db = Database::new();
/// let module = db.add_module("define void @f() { ret void }", Options::default());
/// let snapshot = db.snapshot();
/// let found = std::thread::scope(|scope| scope.spawn(|| snapshot.read(|db| db.diagnostics(module))).join());
/// assert_eq!(found.unwrap(), Ok(vec![]));
///
/// db.edit(module, 0..0, "; a comment\n")?;
/// assert_eq!(snapshot.read(|db| db.diagnostics(module)), Err(Error::Cancelled));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot(Arc<Parked>);

/// The database's side of its current snapshots.
#[derive(Clone, Default)]
pub(super) struct Published(RefCell<Weak<Parked>>);

impl Published {
    pub(super) fn withdraw(&mut self) {
        if let Some(parked) = self.0.take().upgrade() {
            parked.lock().take();
        }
    }
}

impl Database {
    /// A [`Snapshot`] of every module as it is now.
    pub fn snapshot(&self) -> Snapshot {
        let current = self.published.0.borrow().upgrade();
        Snapshot(current.unwrap_or_else(|| {
            Arc::new_cyclic(|parked| {
                self.published.0.replace(parked.clone());
                Mutex::new(Some(self.handle()))
            })
        }))
    }

    fn handle(&self) -> Self {
        Self {
            modules: self.modules.clone(),
            workers: self.workers.clone(),
            counters: self.counters.clone(),
            meter: self.meter.clone(),
            published: self.published.clone(),
            graph: self.graph.clone(),
        }
    }
}

impl Snapshot {
    /// Runs requests, all on the same version.
    ///
    /// A change to the database waits for `requests` to end, and ends it at its next query by unwinding. So it should
    /// do little besides ask, and must not itself wait for a change. The program must not be built to abort on panic.
    ///
    /// # Errors
    ///
    /// [`Error::Cancelled`] if the database has changed since the snapshot was taken, or does so meanwhile.
    pub fn read<R>(&self, requests: impl FnOnce(&Database) -> R) -> Result<R, Error> {
        let db = self.0.lock().as_ref().map(Database::handle).ok_or(Error::Cancelled)?;
        salsa::Cancelled::catch(AssertUnwindSafe(|| requests(&db))).map_err(|_| Error::Cancelled)
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").finish_non_exhaustive()
    }
}
