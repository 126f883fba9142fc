//! Counts of salsa's events.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};

use dashmap::DashMap;
use parking_lot::Mutex;
use salsa::plumbing::FromId;
use salsa::{Event, EventKind, Id, IngredientIndex};

use crate::graph::{Db, Unit, Variant};

/// What the queries did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The functions that were parsed and verified, counted once for each version of one.
    pub checked: u64,
    /// The functions that were lowered or translated, whether or not a pass changed them, as they are spelled but
    /// without `@`.
    pub lowered: BTreeSet<String>,
    /// How often each query ran. The names of queries may change between releases.
    pub executed: BTreeMap<String, u64>,
    /// How many remembered results were checked and found still to hold.
    pub validated: u64,
}

#[derive(Default)]
pub(crate) struct Counters {
    /// The keys that each query has run on since the last change.
    executed: DashMap<IngredientIndex, Vec<Id>>,
    validated: AtomicU64,
    settled: Mutex<Statistics>,
}

impl Counters {
    pub(crate) fn record(&self, event: &Event) {
        match event.kind {
            EventKind::WillExecute { database_key: key } => {
                self.executed.entry(key.ingredient_index()).or_default().push(key.key_index())
            }
            EventKind::DidValidateMemoizedValue { .. } => _ = self.validated.fetch_add(1, Ordering::Relaxed),
            _ => {}
        }
    }

    /// Turns keys into names. A change may free a key, so this must come before each.
    pub(crate) fn settle(&self, db: &dyn Db) {
        let mut settled = self.settled.lock();
        self.executed.retain(|&query, keys| {
            let query = db.ingredient_debug_name(query);
            let name = |unit: Unit| unit.body(db).source(db).text().name().to_owned();
            match &*query {
                "parse" => settled.checked += keys.len() as u64,
                "lowered" | "fragment" => settled.lowered.extend(keys.iter().map(|&key| name(Unit::from_id(key)))),
                "variant_fragment" => {
                    settled.lowered.extend(keys.iter().map(|&key| name(Variant::from_id(key).unit(db))))
                }
                _ => {}
            }
            *settled.executed.entry(query.into_owned()).or_default() += keys.len() as u64;
            false
        });
    }

    pub(crate) fn take(&self, db: &dyn Db) -> Statistics {
        self.settle(db);
        Statistics { validated: self.validated.swap(0, Ordering::Relaxed), ..std::mem::take(&mut self.settled.lock()) }
    }
}
