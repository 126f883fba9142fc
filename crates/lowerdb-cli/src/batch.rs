//! Builds each file of a run once. Small files are built side by side, and a large one alone on all threads.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Instant;
use std::{fs, mem, thread};

use parking_lot::Mutex;

use crate::builds::{Builder, Job};
use crate::libraries::LibraryText;
use crate::messages::Held;
use crate::session::Session;
use crate::stats::Build;
use crate::tasks::Task;
use crate::{Failure, input, is_standard, panics, progress};

/// From here on a file keeps the threads busy by itself, and several at once would only multiply the memory.
const LARGE_BYTES: u64 = 4 << 20;
/// For each worker, so many files make a round. That bounds the reports that wait for a slow file's.
const FILES_PER_ROUND: usize = 64;
/// A database never frees a type, so one that is kept for its libraries is still replaced after so many files.
const FILES_PER_DATABASE: usize = 256;

pub(crate) fn run<'a>(builder: &Builder<'a>, tasks: &'a [Task<'a>]) -> Result<(), Failure> {
    if let [task] = tasks {
        return progress::of_functions(builder.meter.as_ref(), || only(builder, task));
    }
    let batch = Batch { builder, libraries: read_libraries(builder)?, done: 0.into(), failure: None.into() };
    match progress::is_wanted(builder.shared.message_format) {
        true => {
            progress::shown("files", || (batch.done.load(Ordering::Relaxed), tasks.len() as u64), || batch.all(tasks))
        }
        false => batch.all(tasks),
    }
    batch.failure.lock().map_or(Ok(()), Err)
}

fn only<'a>(builder: &Builder<'a>, task: &'a Task<'a>) -> Result<(), Failure> {
    let (started, mut session) = (Instant::now(), builder.session(task.input, builder.shared.jobs));
    let read = session.read_for_good();
    let (build, verdict) = builder.build(&mut session, &mut Job::new(task), started, read);
    // The process is about to end, and freeing a large module piece by piece would only delay that.
    mem::forget(session);
    builder.tidy_cache();
    verdict.and(builder.record(&build))
}

/// One that cannot be read would fail every file, so it is reported once.
fn read_libraries(builder: &Builder) -> Result<Vec<LibraryText>, Failure> {
    let read = |&path| {
        LibraryText::read(path, &builder.shared.database(false)).map_err(|message| {
            builder.shared.message_format.error(Some(path), &message);
            Failure::Input
        })
    };
    builder.libraries.iter().map(read).collect::<Vec<_>>().into_iter().collect()
}

/// A pipe counts as large, since its size is not known.
fn is_small(task: &Task) -> bool {
    !is_standard(task.input) && fs::metadata(task.input).map_or(true, |it| it.is_file() && it.len() < LARGE_BYTES)
}

struct Batch<'a, 'b> {
    builder: &'b Builder<'a>,
    libraries: Vec<LibraryText>,
    done: AtomicU64,
    /// The gravest so far.
    failure: Mutex<Option<Failure>>,
}

/// Takes one file after another.
struct Worker<'a> {
    /// `None` for one on each core.
    threads: Option<NonZeroUsize>,
    /// With the libraries indexed, and the number of files that it has seen.
    kept: Option<(Session<'a>, usize)>,
    buffer: Vec<u8>,
}

/// All that is to be said of a file, when its turn comes.
struct Report<'a> {
    messages: Held,
    /// `None` after a panic.
    build: Option<Build<'a>>,
    verdict: Result<(), Failure>,
}

impl<'a> Batch<'a, '_> {
    fn all(&self, tasks: &'a [Task<'a>]) {
        // Counting the cores reads several files, which one small module would notice.
        let threads = self.builder.shared.jobs.or_else(|| (tasks.len() > 1).then(thread::available_parallelism)?.ok());
        let are_small: Vec<_> = tasks.iter().map(is_small).collect();
        let count = are_small.iter().filter(|&&is_small| is_small).count().clamp(1, threads.map_or(1, usize::from));
        let share = threads.and_then(|threads| NonZeroUsize::new(threads.get() / count));
        let worker = |threads| Worker { threads, kept: None, buffer: Vec::new() };
        let (mut for_large, mut for_small) = ([worker(threads)], Vec::from_iter((0..count).map(|_| worker(share))));
        let mut rest = tasks;
        for run in are_small.chunk_by(PartialEq::eq) {
            let workers = if run[0] { &mut for_small[..] } else { &mut for_large };
            let tasks = rest.split_off(..run.len()).expect("each task is in one run");
            for round in tasks.chunks(if run[0] { FILES_PER_ROUND * count } else { 1 }) {
                self.round(round, workers);
                self.builder.tidy_cache();
            }
        }
    }

    fn round(&self, tasks: &'a [Task<'a>], workers: &mut [Worker<'a>]) {
        let (next, queue) = (AtomicUsize::new(0), Mutex::new((0, BTreeMap::new())));
        let work = |worker: &mut Worker<'a>| {
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                let Some(task) = tasks.get(number) else { break };
                let report = self.report(task, worker);
                self.done.fetch_add(1, Ordering::Relaxed);
                let (turn, waiting) = &mut *queue.lock();
                waiting.insert(number, report);
                while let Some(report) = waiting.remove(turn) {
                    self.publish(report);
                    *turn += 1;
                }
            }
        };
        let (own, others) = workers.split_first_mut().expect("there is always a worker");
        thread::scope(|scope| {
            for worker in others.iter_mut().take(tasks.len() - 1) {
                // The files of a thread that cannot be started go to the rest.
                _ = thread::Builder::new().spawn_scoped(scope, || work(worker));
            }
            work(own);
        });
    }

    fn report(&self, task: &'a Task<'a>, worker: &mut Worker<'a>) -> Report<'a> {
        let format = self.builder.shared.message_format;
        match Held::during(|| panics::caught(format, Some(task.input), || self.build(task, worker))) {
            (messages, Ok((build, verdict))) => Report { messages, build: Some(build), verdict },
            (messages, Err(failure)) => Report { messages, build: None, verdict: Err(failure) },
        }
    }

    fn build(&self, task: &'a Task<'a>, worker: &mut Worker<'a>) -> (Build<'a>, Result<(), Failure>) {
        let started = Instant::now();
        let (mut session, seen) = worker.kept.take().unwrap_or_else(|| {
            let mut session = self.builder.session(task.input, worker.threads);
            session.libraries.iter_mut().zip(&self.libraries).for_each(|(it, text)| it.index(&session.db, text));
            (session, 0)
        });
        session.file.path = task.input;
        let read = session.take_file(input::read_into(task.input, &mut worker.buffer)).map(drop);
        let built = self.builder.build(&mut session, &mut Job::new(task), started, read);
        if !self.libraries.is_empty() && seen + 1 < FILES_PER_DATABASE {
            session.close_file();
            worker.kept = Some((session, seen + 1));
        }
        built
    }

    fn publish(&self, Report { messages, build, verdict }: Report) {
        messages.print();
        let recorded = build.map_or(Ok(()), |build| self.builder.record(&build));
        let mut failure = self.failure.lock();
        *failure = failure.max(verdict.err()).max(recorded.err());
    }
}
