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
    // Only a command with one file has libraries.
    let followed: Vec<_> = files.iter().map(PathBuf::as_path).chain(builder.libraries.iter().copied()).collect();
    for path in &followed {
        refuse_unwatchable(path, builder.product.path()).map_err(|(failure, message)| {
            messages.error(Some(path), &message);
            failure
        })?;
    }
    let mut saves = Saves::watch(&followed, messages);
    let mut jobs: Vec<_> = files.iter().map(|path| builder.job(path)).collect();
    let mut buffer = Vec::new();
    loop {
        let (number, sighting) = saves.next();
        let started = Instant::now();
        if let Sighting::Absent(how) = sighting {
            messages.note(followed[number], &format!("the file is {how}; waiting for it to be saved"));
            continue;
        }
        let library = number.checked_sub(files.len());
        let own = if library.is_some() { 0 } else { number };
        let (job, path) = (&mut jobs[own], followed[own]);
        if let Some(library) = library {
            // A library is large and seldom saved, so its buffer is not kept.
            let mut buffer = Vec::new();
            let file = read_whole(&mut saves, number, followed[number], &mut buffer);
            if !file.is_some_and(|file| job.session.libraries[library].take_file(&job.session.db, file)) {
                continue;
            }
        }
        if job.session.libraries.iter().any(|file| file.library.is_none()) {
            continue;
        }
        let Some(file) = read_whole(&mut saves, own, path, &mut buffer) else { continue };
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
