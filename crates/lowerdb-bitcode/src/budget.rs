//! Bitcode shares what text spells out each time, so a small file can stand for any amount of text.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::{Error, Result};

/// Real modules grow 4 to 30 times. Those that repeat a large struct in every instruction reach a few hundred.
const MAX_GROWTH: usize = 1024;
const ALWAYS_ALLOWED: usize = 16 << 20;

/// How much more text may be made.
pub(crate) struct Budget {
    limit: usize,
    is_relative: bool,
    spent: AtomicUsize,
}

impl Budget {
    pub(crate) fn new(file_bytes: usize, max_text_bytes: usize) -> Self {
        let relative = file_bytes.saturating_mul(MAX_GROWTH).max(ALWAYS_ALLOWED);
        Self { limit: relative.min(max_text_bytes), is_relative: relative < max_text_bytes, spent: AtomicUsize::new(0) }
    }

    pub(crate) fn left(&self) -> usize {
        self.limit.saturating_sub(self.spent.load(Ordering::Relaxed))
    }

    pub(crate) fn spend(&self, bytes: usize) -> Result<()> {
        let bytes = bytes.min(self.limit + 1);
        if self.spent.fetch_add(bytes, Ordering::Relaxed) + bytes > self.limit { Err(self.exceed()) } else { Ok(()) }
    }

    /// Also makes the other parts give up.
    pub(crate) fn exceed(&self) -> Error {
        self.spent.store(self.limit + 1, Ordering::Relaxed);
        let limit = match self.is_relative {
            true => format!("{MAX_GROWTH} times its size"),
            false => format!("{} MiB", self.limit >> 20),
        };
        Error::refused(format!("the text of this bitcode would be larger than the limit of {limit}"))
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.spend(0)
    }
}
