//! Unwinding, trait objects, closures, wide integers, atomics and thread-locals, as rustc emits them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::atomic::{AtomicU64, Ordering};

static CALLS: AtomicU64 = AtomicU64::new(0);
thread_local!(static DEPTH: Cell<u8> = const { Cell::new(0) });

#[derive(Debug)]
pub enum Größe {
    Empty,
    Wide(u128),
    Named { name: String, scale: f32 },
}

pub fn describe(items: Vec<Box<dyn Debug>>) -> BTreeMap<usize, String> {
    CALLS.fetch_add(1, Ordering::AcqRel);
    DEPTH.set(DEPTH.get().saturating_add(1));
    items.iter().enumerate().map(|(index, item)| (index, format!("{item:?}"))).collect()
}

pub fn survives(size: Größe, divisor: u128) -> bool {
    let measure = move || match size {
        Größe::Wide(value) => value / divisor,
        other => describe(vec![Box::new(other)]).len() as u128,
    };
    std::panic::catch_unwind(measure).is_ok()
}
