//! `--watch`: builds each file, and again whenever it is saved, until the process is ended.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::builds::Builder;
use crate::output::is_same_file;
use crate::saves::{Saves, Sighting};
use crate::{Failure, input, is_standard};

pub(crate) fn run<'a>(builder: &mut Builder<'a>, files: &'a [PathBuf]) -> Result<(), Failure> {
    let messages = builder.shared.message_format;
    for path in files {
        refuse_unwatchable(path, builder.product.path()).map_err(|(failure, message)| {
            messages.error(Some(path), &message);
            failure
        })?;
    }
    let mut saves = Saves::watch(files, messages);
    let mut jobs: Vec<_> = files.iter().map(|path| builder.job(path)).collect();
    let mut buffer = Vec::new();
    loop {
        let (number, sighting) = saves.next();
        let (job, path, started) = (&mut jobs[number], &files[number], Instant::now());
        if let Sighting::Absent(how) = sighting {
            messages.note(path, &format!("the file is {how}; waiting for it to be saved"));
            continue;
        }
        let file = input::read_into(path, &mut buffer);
        if saves.is_overtaken(number, file.as_ref().ok().map(|file| file.len())) {
            continue;
        }
        let read = job.session.take_file(file);
        if read == Ok(false) && builder.is_up_to_date(job) {
            continue;
        }
        let (build, _) = builder.build(job, started, read.map(drop));
        messages.note(path, &build.summary(builder.product.path().is_some()));
        builder.record(&build)?;
        // The allocator gives freed pages back only while it is in use, and a watcher mostly waits.
        mimalloc::collect(true);
    }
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
