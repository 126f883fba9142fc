//! Counts of salsa's events.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use dashmap::DashMap;
use salsa::{Event, EventKind, IngredientIndex};

/// What the queries did. The names of queries may change between releases.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// How often each query ran.
    pub executed: BTreeMap<String, u64>,
    /// How many remembered results were checked and found still to hold.
    pub validated: u64,
}

#[derive(Default)]
pub(crate) struct Counters {
    executed: DashMap<IngredientIndex, u64>,
    validated: AtomicU64,
}

impl Counters {
    pub(crate) fn record(&self, event: &Event) {
        match event.kind {
            EventKind::WillExecute { database_key } => {
                *self.executed.entry(database_key.ingredient_index()).or_default() += 1
            }
            EventKind::DidValidateMemoizedValue { .. } => _ = self.validated.fetch_add(1, Ordering::Relaxed),
            _ => {}
        }
    }

    pub(crate) fn take(&self, db: &dyn salsa::Database) -> Statistics {
        let mut executed = BTreeMap::new();
        self.executed.retain(|&query, &mut count| {
            executed.insert(db.ingredient_debug_name(query).into_owned(), count);
            false
        });
        Statistics { executed, validated: self.validated.swap(0, Ordering::Relaxed) }
    }
}
