//! One build of `check`, `lower` or `build`: the cache, the work, the output and the statistics, in that order.

use std::path::{Path, PathBuf};
use std::time::Instant;

use lowerdb::{BuildOptions, Options};

use crate::arguments::{Emit, Rebuilding, Shared};
use crate::cache::Cache;
use crate::libraries::LibraryFile;
use crate::session::Session;
use crate::stats::{Build, Items, StatsFile};
use crate::{Failure, input, is_standard};

pub(crate) struct Builder<'a> {
    pub shared: &'a Shared,
    pub product: Product<'a>,
    pub libraries: Vec<&'a Path>,
    options: Options,
    cache: Option<Cache<'a>>,
    stats: Option<StatsFile<'a>>,
    needs_statistics: bool,
}

/// What a build writes, and where.
pub(crate) enum Product<'a> {
    Nothing,
    Ir(&'a Path),
    Spirv(&'a Path, BuildOptions, Emit),
}

impl Product<'_> {
    pub(crate) fn path(&self) -> Option<&Path> {
        if let Self::Ir(path) | Self::Spirv(path, ..) = self { Some(path) } else { None }
    }

    /// The outer error is the text's, and the inner one the output's.
    fn make(&self, session: &mut Session, items: &mut Option<Items>) -> Result<Result<(), Failure>, Failure> {
        Ok(match self {
            Self::Nothing => Ok(session.ask(|_, _| Ok(()))?),
            Self::Ir(path) => {
                let lowered = session.ask(|db, module| db.lower(module))?;
                session.write(path, |writer| lowered.write_to(writer))
            }
            Self::Spirv(path, options, emit) => {
                let binary = session.ask(|db, module| db.build(module, options))?;
                *items = Some(Items::of(&binary));
                session.write(path, |writer| match emit {
                    Emit::Spv => binary.write_to(writer),
                    Emit::Asm => writer.write_all(binary.assembly().as_bytes()),
                })
            }
        })
    }
}

/// A file from one build to the next.
pub(crate) struct Job<'a> {
    pub session: Session<'a>,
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

impl<'a> Builder<'a> {
    pub(crate) fn new(
        shared: &'a Shared,
        flags: &'a Rebuilding,
        options: Options,
        libraries: Vec<&'a Path>,
        product: Product<'a>,
    ) -> Result<Self, Failure> {
        let stats = flags.stats.as_deref().map(|path| StatsFile::open(path, shared.message_format)).transpose()?;
        let command = match product {
            Product::Nothing => "check",
            Product::Ir(_) => "lower",
            Product::Spirv(..) => "build",
        };
        let task = format!("{command} {options:?} {libraries:?}");
        let cache = (flags.cache_dir.as_deref())
            .map(|folder| Cache::new(folder, flags.cache_size.as_u64(), task, shared.message_format));
        let needs_statistics = flags.watch || stats.is_some() || cache.is_some();
        Ok(Self { shared, product, libraries, options, cache, stats, needs_statistics })
    }

    pub(crate) fn job(&self, path: &'a Path) -> Job<'a> {
        let mut session = Session::new(path, self.shared, self.options.clone(), self.needs_statistics);
        session.libraries = self.libraries.iter().map(|path| LibraryFile::new(path)).collect();
        Job { session, revision: 0, outcome: Outcome::Unfinished, is_cached: None }
    }

    /// Whether building the same text again would give nothing new.
    pub(crate) fn is_up_to_date(&self, job: &Job) -> bool {
        match job.outcome {
            Outcome::Done => self.product.path().is_none_or(|output| is_standard(output) || output.exists()),
            Outcome::Refused => true,
            Outcome::Unfinished => false,
        }
    }

    pub(crate) fn build_once(&mut self, files: &'a [PathBuf]) -> Result<(), Failure> {
        let (mut buffer, mut verdict) = (Vec::new(), Ok(()));
        for (path, number) in files.iter().zip(1..) {
            let (started, mut job, is_last) = (Instant::now(), self.job(path), number == files.len());
            let read = match is_last {
                true => job.session.read_for_good(),
                false => job.session.take_file(input::read_into(path, &mut buffer)).map(drop),
            };
            let (build, built) = self.build(&mut job, started, read);
            verdict = verdict.and(built).and(self.record(&build));
            // The process is about to end, and freeing a large module piece by piece would only delay that.
            if is_last {
                std::mem::forget(job);
            }
        }
        verdict
    }

    /// `read` is how reading the file went, from `started` on.
    pub(crate) fn build(
        &mut self,
        job: &mut Job<'a>,
        started: Instant,
        read: Result<(), Failure>,
    ) -> (Build<'a>, Result<(), Failure>) {
        let Job { session, revision, outcome, is_cached } = job;
        let module = session.module.filter(|_| read.is_ok());
        if let (Some(cache), Some(module), None) = (&self.cache, module, *is_cached) {
            *is_cached = Some(cache.load(session.path, &session.db, module));
        }
        let mut items = None;
        let answer = read.and_then(|()| self.product.make(session, &mut items));
        let (is_refused, verdict) = (read.is_ok() && answer.is_err(), answer.flatten());
        *outcome = match verdict {
            Ok(()) => Outcome::Done,
            Err(_) if is_refused => Outcome::Refused,
            Err(_) => Outcome::Unfinished,
        };
        *revision += 1;
        let build = Build {
            file: session.path,
            revision: *revision,
            tally: std::mem::take(&mut session.tally),
            elapsed: started.elapsed(),
            functions: module.map_or(0, |module| session.db.functions(module).len()),
            items,
            statistics: session.db.take_statistics(),
        };
        if let (Some(cache), Some(module), Some(is_cached)) = (&mut self.cache, module, is_cached) {
            *is_cached &= build.statistics.checked == 0 && build.statistics.lowered.is_empty();
            // The last good results are worth more than those of a broken save.
            if verdict.is_ok() && !*is_cached {
                *is_cached = cache.save(session.path, &session.db, module);
            }
        }
        (build, verdict)
    }

    pub(crate) fn record(&mut self, build: &Build) -> Result<(), Failure> {
        self.stats.as_mut().map_or(Ok(()), |stats| stats.append(build))
    }
}
