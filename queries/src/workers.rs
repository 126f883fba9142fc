//! The one place where work fans out. It is never used inside a query: salsa would not see the other threads' reads.

use std::num::NonZeroUsize;
use std::sync::OnceLock;

use crossbeam_utils::CachePadded;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Below this much text, starting and waking threads costs more than they save.
const PARALLEL_BYTES: usize = 256 << 10;
/// More would have no bucket of functions to work on.
const MAX_THREADS: usize = 256;
const ITEMS_PER_RUN: usize = 1024;

pub(crate) struct Workers {
    threads: Option<NonZeroUsize>,
    /// `None` inside if there is one thread, by choice or because no more can be started.
    pool: OnceLock<Option<ThreadPool>>,
}

/// The threads, or none, for work on one module. They are started when there is first more than one job.
#[derive(Clone, Copy)]
pub(crate) struct Crew<'a>(Option<&'a Workers>);

/// A value for each worker, on cache lines of its own. Other threads share the first, and many workers share too.
#[derive(Default)]
pub(crate) struct PerWorker<T>([CachePadded<T>; 32]);

impl<T> PerWorker<T> {
    pub(crate) fn own(&self) -> &T {
        &self.0[rayon::current_thread_index().unwrap_or(0) % self.0.len()]
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|padded| &**padded)
    }
}

impl Workers {
    pub(crate) fn new(threads: Option<NonZeroUsize>) -> Self {
        Self { threads, pool: OnceLock::new() }
    }

    pub(crate) fn crew(&self, source_bytes: usize) -> Crew<'_> {
        Crew((source_bytes >= PARALLEL_BYTES).then_some(self))
    }

    /// Ends the threads until they are needed again. An idle one holds its scratch buffers, and the allocator keeps
    /// for it whatever it made that has since been freed.
    pub(crate) fn dismiss(&mut self) {
        self.pool.take();
    }

    fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            let threads = self.threads.or_else(|| std::thread::available_parallelism().ok())?.get();
            let builder = ThreadPoolBuilder::new().num_threads(threads.min(MAX_THREADS));
            (threads > 1).then(|| builder.thread_name(|index| format!("lowerdb-{index}")).build().ok())?
        };
        self.pool.get_or_init(start).as_ref()
    }
}

impl Crew<'_> {
    pub(crate) const NONE: Self = Self(None);

    /// The results in the order of the jobs.
    pub(crate) fn map<J: Send, R: Send>(self, jobs: Vec<J>, work: impl Fn(J) -> R + Sync) -> Vec<R> {
        self.map_with((), jobs, |(), job| work(job))
    }

    /// For many items that each take little time: what `work` gives for each run of them, joined in their order.
    pub(crate) fn flat_map<'i, T: Sync, R: Send, I: Iterator<Item = R>>(
        self,
        items: &'i [T],
        work: impl Fn(&'i [T]) -> I + Sync,
    ) -> Vec<R> {
        let runs = self.map(items.chunks(ITEMS_PER_RUN).collect(), |run| work(run).collect::<Vec<_>>());
        let mut all = Vec::with_capacity(runs.iter().map(Vec::len).sum());
        runs.into_iter().for_each(|run| all.extend(run));
        all
    }

    pub(crate) fn has_threads(self) -> bool {
        self.0.and_then(Workers::pool).is_some()
    }

    /// Like [`Crew::map`], with a clone of `state` for each run of jobs: a database cannot be shared between threads.
    pub(crate) fn map_with<S: Clone + Send, J: Send, R: Send>(
        self,
        state: S,
        jobs: Vec<J>,
        work: impl Fn(&S, J) -> R + Sync,
    ) -> Vec<R> {
        match self.0.filter(|_| jobs.len() > 1).and_then(Workers::pool) {
            Some(pool) => {
                // Functions differ greatly in size, so no thread may be left with a long run of them.
                let run = jobs.len().div_ceil(64 * pool.current_num_threads());
                let work = &work;
                pool.install(move || {
                    jobs.into_par_iter().with_max_len(run).map_with(state, |state, job| work(state, job)).collect()
                })
            }
            None => jobs.into_iter().map(|job| work(&state, job)).collect(),
        }
    }
}
