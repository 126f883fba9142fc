//! Keeps the IR of recently used functions in memory, and lets the rest be made again.
//!
//! IR is larger than the text that it comes from, and seldom read after a function's results are remembered. Holding
//! all of it made a cold run wait on fresh pages for longer than it parsed. salsa's own LRU cannot help, since it
//! evicts only between revisions. Making IR again gives the same handles, so remembered analyses stay right.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Weak};

use lowerdb_ir::Function;
use parking_lot::Mutex;

use crate::workers::PerWorker;

/// Little enough that the memory which is freed, and then used again, is still in the processor's cache.
const INSTS_PER_THREAD: usize = 512;
/// What a function costs besides its instructions, in instructions.
const FUNCTION_OVERHEAD: usize = 32;
/// So many stay whatever their size, so that a huge function and its stages are not made anew for each query.
const MIN_FUNCTIONS: usize = 4;

/// Boxed, since a `Weak` keeps its allocation and an empty function is large.
pub(crate) type Resident = Arc<Box<Function>>;

/// The IR that is in memory, for the whole database. Each worker has its own queue, so none waits or evicts another's.
#[derive(Default)]
pub(crate) struct Residents(PerWorker<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    functions: VecDeque<Resident>,
    insts: usize,
}

/// The IR of one function at one stage, if it is still in memory.
#[derive(Clone)]
pub(crate) struct Ir(Arc<Mutex<Weak<Box<Function>>>>);

fn weight(function: &Function) -> usize {
    function.body.insts.len() + FUNCTION_OVERHEAD
}

impl Residents {
    pub(super) fn admit(&self, function: Function) -> Ir {
        Ir(Arc::new(Mutex::new(Arc::downgrade(&self.hold(function)))))
    }

    fn hold(&self, function: Function) -> Resident {
        let mut queue = self.0.own().lock();
        let function = Arc::new(Box::new(function));
        queue.insts += weight(&function);
        queue.functions.push_back(function.clone());
        while queue.insts > INSTS_PER_THREAD && queue.functions.len() > MIN_FUNCTIONS {
            queue.insts -= queue.functions.pop_front().map_or(0, |evicted| weight(&evicted));
        }
        function
    }
}

impl Ir {
    /// `make` must give the function that was admitted.
    pub(super) fn get_or_make(&self, residents: &Residents, make: impl FnOnce() -> Function) -> Resident {
        let resident = self.0.lock().upgrade();
        resident.unwrap_or_else(|| {
            let function = residents.hold(make());
            *self.0.lock() = Arc::downgrade(&function);
            function
        })
    }
}

/// By address. The query that makes a stage is sealed, so there is never an older one to compare with.
impl PartialEq for Ir {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Ir {}

impl Hash for Ir {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}
