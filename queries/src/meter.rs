//! How far the requests have come.

use std::sync::atomic::{AtomicU64, Ordering};

/// Counts functions as a database works through them, for another thread to show. See
/// [`Config::meter`](crate::Config::meter).
///
/// It counts those that `diagnostics`, `lower` and `build` go through, and may leave out a few that follow a small
/// edit. Both numbers only grow.
#[derive(Debug, Default)]
pub struct Meter {
    planned: AtomicU64,
    done: AtomicU64,
}

impl Meter {
    /// How many functions the requests have set out to work on.
    pub fn planned(&self) -> u64 {
        self.planned.load(Ordering::Relaxed)
    }

    /// How many of those are finished.
    pub fn done(&self) -> u64 {
        self.done.load(Ordering::Relaxed)
    }

    pub(crate) fn plan(&self, functions: usize) {
        self.planned.fetch_add(functions as u64, Ordering::Relaxed);
    }

    pub(crate) fn advance(&self) {
        self.done.fetch_add(1, Ordering::Relaxed);
    }
}
