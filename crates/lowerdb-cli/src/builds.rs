//! One build of `check`, `lower` or `build`: the cache, the work, the output and the statistics, in that order.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use lowerdb::{BuildOptions, Config, Database, Meter, Options};
use parking_lot::Mutex;

use crate::arguments::{Emit, Rebuilding, Shared};
use crate::cache::Cache;
use crate::libraries::LibraryFile;
use crate::session::Session;
use crate::stats::{Build, Items, StatsFile};
use crate::tasks::Task;
use crate::{Failure, is_standard, progress};

pub(crate) struct Builder<'a> {
    pub shared: &'a Shared,
    pub libraries: Vec<&'a Path>,
    /// Only if a bar may show it.
    pub meter: Option<Arc<Meter>>,
    product: Product,
    options: Options,
    cache: Option<Cache<'a>>,
    stats: Option<Mutex<StatsFile<'a>>>,
    needs_statistics: bool,
}

/// What a build writes.
pub(crate) enum Product {
    Nothing,
    Ir,
    Spirv(BuildOptions, Emit),
}

impl Product {
    pub(crate) fn extension(&self) -> &'static str {
        match self {
            Self::Nothing | Self::Ir => "ll",
            Self::Spirv(_, Emit::Spv) => "spv",
            Self::Spirv(_, Emit::Asm) => "spvasm",
        }
    }

    pub(crate) fn is_text(&self) -> bool {
        !matches!(self, Self::Spirv(_, Emit::Spv))
    }

    /// The outer error is the text's, and the inner one the output's.
    fn make(
        &self,
        session: &mut Session,
        task: &Task,
        items: &mut Option<Items>,
    ) -> Result<Result<(), Failure>, Failure> {
        Ok(match (self, task.output.as_deref()) {
            (Self::Nothing, _) | (_, None) => Ok(session.ask(|_, _| Ok(()))?),
            (Self::Ir, Some(path)) => {
                let lowered = session.ask(|db, module| db.lower(module))?;
                session.make_folder(task.folder).and_then(|()| {
                    session.write_at_least(path, lowered.least_bytes(), |writer| lowered.write_to(writer))
                })
            }
            (Self::Spirv(options, emit), Some(path)) => {
                let binary = session.ask(|db, module| db.build(module, options))?;
                *items = Some(Items::of(&binary));
                session.make_folder(task.folder).and_then(|()| {
                    session.write(path, |writer| match emit {
                        Emit::Spv => binary.write_to(writer),
                        Emit::Asm => writer.write_all(binary.assembly().as_bytes()),
                    })
                })
            }
        })
    }
}

/// A task from one build to the next.
pub(crate) struct Job<'a> {
    pub task: &'a Task<'a>,
    revision: u64,
    outcome: Outcome,
    /// `None` until the cache has been read. Then whether it holds all that a new pack for this file would.
    is_cached: Option<bool>,
}

/// How the last build ended.
#[derive(Clone, Copy)]
enum Outcome {
    Done,
    /// The text is at fault.
    Refused,
    /// A file could not be read or written, which may go better next time.
    Unfinished,
}

impl<'a> Job<'a> {
    pub(crate) fn new(task: &'a Task<'a>) -> Self {
        Self { task, revision: 0, outcome: Outcome::Unfinished, is_cached: None }
    }

    /// Whether building the same text again would give nothing new.
    pub(crate) fn is_up_to_date(&self) -> bool {
        match self.outcome {
            Outcome::Done => self.task.output.as_deref().is_none_or(|output| is_standard(output) || output.exists()),
            Outcome::Refused => true,
            Outcome::Unfinished => false,
        }
    }
}

impl<'a> Builder<'a> {
    pub(crate) fn new(
        shared: &'a Shared,
        flags: &'a Rebuilding,
        options: Options,
        libraries: Vec<&'a Path>,
        product: Product,
    ) -> Result<Self, Failure> {
        let messages = shared.message_format;
        let stats = flags.stats.as_deref().map(|path| StatsFile::open(path, messages)).transpose()?.map(Mutex::new);
        let command = match product {
            Product::Nothing => "check",
            Product::Ir => "lower",
            Product::Spirv(..) => "build",
        };
        // Without their folders, so that a checkout in another place finds the same packs.
        let library_names: Vec<_> = libraries.iter().map(|path| path.file_name()).collect();
        let task = format!("{command} {options:?} {library_names:?}");
        let cache =
            flags.cache_dir.as_deref().map(|folder| Cache::new(folder, flags.cache_size.as_u64(), task, messages));
        let needs_statistics = flags.watch || stats.is_some() || cache.is_some();
        let meter = progress::is_wanted(messages).then(Arc::default);
        Ok(Self { shared, libraries, meter, product, options, cache, stats, needs_statistics })
    }

    /// It has read no file yet.
    pub(crate) fn session(&self, path: &'a Path, threads: Option<NonZeroUsize>) -> Session<'a> {
        let mut config = Config::default();
        (config.threads, config.statistics, config.meter) = (threads, self.needs_statistics, self.meter.clone());
        let db = Database::with_config(config);
        let mut session = Session::in_database(db, path, self.shared.message_format, self.options.clone());
        session.libraries = self.libraries.iter().map(|path| LibraryFile::new(path)).collect();
        session
    }

    /// The session's file is the job's. `read` is how reading it went, from `started` on.
    pub(crate) fn build(
        &self,
        session: &mut Session<'a>,
        job: &mut Job<'a>,
        started: Instant,
        read: Result<(), Failure>,
    ) -> (Build<'a>, Result<(), Failure>) {
        let Job { task, revision, outcome, is_cached } = job;
        let module = session.file.module.filter(|_| read.is_ok());
        if let (Some(cache), Some(module), None) = (&self.cache, module, *is_cached) {
            *is_cached = Some(cache.load(task.input, &session.db, module));
        }
        let mut items = None;
        let answer = read.and_then(|()| self.product.make(session, task, &mut items));
        let (is_refused, verdict) = (read.is_ok() && answer.is_err(), answer.flatten());
        *outcome = match verdict {
            Ok(()) => Outcome::Done,
            Err(_) if is_refused => Outcome::Refused,
            Err(_) => Outcome::Unfinished,
        };
        *revision += 1;
        let build = Build {
            file: task.input,
            revision: *revision,
            tally: std::mem::take(&mut session.tally),
            elapsed: started.elapsed(),
            functions: module.map_or(0, |module| session.db.functions(module).len()),
            items,
            statistics: session.db.take_statistics(),
        };
        if let (Some(cache), Some(module), Some(is_cached)) = (&self.cache, module, is_cached) {
            *is_cached &= build.statistics.checked == 0 && build.statistics.lowered.is_empty();
            // The last good results are worth more than those of a broken save.
            if verdict.is_ok() && !*is_cached {
                *is_cached = cache.save(task.input, &session.db, module);
            }
        }
        (build, verdict)
    }

    /// Due after each build, or each round of them.
    pub(crate) fn tidy_cache(&self) {
        self.cache.iter().for_each(Cache::tidy);
    }

    pub(crate) fn record(&self, build: &Build) -> Result<(), Failure> {
        self.stats.as_ref().map_or(Ok(()), |stats| stats.lock().append(build))
    }
}
