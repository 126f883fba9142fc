//! `--watch`: builds each file, and again whenever it is saved, until the process is ended.

use std::fs;
use std::path::Path;
use std::time::Instant;

use crate::builds::{Builder, Job};
use crate::output::is_same_file;
use crate::saves::{Saves, Sighting};
use crate::session::{OpenFile, Session};
use crate::tasks::Task;
use crate::{Failure, input, is_standard, progress};

pub(crate) fn run<'a>(builder: &Builder<'a>, tasks: &'a [Task<'a>]) -> Result<(), Failure> {
    let messages = builder.shared.message_format;
    let followed: Vec<_> = tasks.iter().map(|task| task.input).chain(builder.libraries.iter().copied()).collect();
    for (number, path) in followed.iter().enumerate() {
        let output = tasks.get(number).and_then(|task| task.output.as_deref());
        refuse_unwatchable(path, output).map_err(|(failure, message)| {
            messages.error(Some(path), &message);
            failure
        })?;
    }
    let mut watcher = Watcher { builder, saves: Saves::watch(&followed, messages), buffer: Vec::new() };
    // All files are modules of one database, so they share its libraries and its threads.
    let mut session = builder.session(followed[0], builder.shared.jobs);
    let mut files: Vec<_> = tasks.iter().map(|task| (OpenFile::new(task.input), Job::new(task))).collect();
    loop {
        let (number, sighting) = watcher.saves.next();
        let mut started = Instant::now();
        if let Sighting::Absent(how) = sighting {
            messages.note(followed[number], &format!("the file is {how}; waiting for it to be saved"));
            continue;
        }
        let library = number.checked_sub(tasks.len());
        if let Some(library) = library {
            // A library is large and seldom saved, so its buffer is not kept.
            let mut buffer = Vec::new();
            let file = read_whole(&mut watcher.saves, number, followed[number], &mut buffer);
            if !file.is_some_and(|file| session.libraries[library].take_file(&session.db, file)) {
                continue;
            }
        }
        if session.libraries.iter().any(|file| file.library.is_none()) {
            continue;
        }
        for own in if library.is_some() { 0..tasks.len() } else { number..number + 1 } {
            let (file, job) = &mut files[own];
            session.visit(file, |session| watcher.rebuild(session, job, own, started))?;
            started = Instant::now();
        }
    }
}

struct Watcher<'a, 'b> {
    builder: &'b Builder<'a>,
    saves: Saves<'a>,
    buffer: Vec<u8>,
}

impl<'a> Watcher<'a, '_> {
    fn rebuild(
        &mut self,
        session: &mut Session<'a>,
        job: &mut Job<'a>,
        number: usize,
        started: Instant,
    ) -> Result<(), Failure> {
        let (builder, task) = (self.builder, job.task);
        let Some(file) = read_whole(&mut self.saves, number, task.input, &mut self.buffer) else { return Ok(()) };
        let read = session.take_file(file);
        if read == Ok(false) && job.is_up_to_date() {
            return Ok(());
        }
        let build = || builder.build(session, job, started, read.map(drop));
        let (build, _) = progress::of_functions(builder.meter.as_ref(), build);
        builder.tidy_cache();
        builder.shared.message_format.note(task.input, &build.summary(task.output.is_some()));
        builder.record(&build)?;
        // The allocator gives freed pages back only while it is in use, and a watcher mostly waits.
        mimalloc::collect(true);
        Ok(())
    }
}

/// `None` if another save has begun, which will be sighted in its turn.
fn read_whole<'b>(
    saves: &mut Saves,
    number: usize,
    path: &Path,
    buffer: &'b mut Vec<u8>,
) -> Option<Result<&'b [u8], String>> {
    let file = input::read_into(path, buffer);
    (!saves.is_overtaken(number, file.as_ref().ok().map(|file| file.len()))).then_some(file)
}

fn refuse_unwatchable(path: &Path, output: Option<&Path>) -> Result<(), (Failure, String)> {
    let usage = |message: &str| Err((Failure::Usage, message.into()));
    if is_standard(path) {
        return usage("--watch needs a file, and cannot follow standard input");
    }
    let real = fs::canonicalize(path).map_err(|error| (Failure::Input, input::unreadable(error)))?;
    if !real.is_file() {
        return usage("--watch needs an ordinary file");
    }
    if output.is_some_and(|output| is_same_file(path, output)) {
        return usage("under --watch the output cannot be the input");
    }
    Ok(())
}
