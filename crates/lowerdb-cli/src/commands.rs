//! What each command does.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::slice;

use lowerdb::Options;

use crate::arguments::{Analysis, Arguments, Command};
use crate::builds::Builder;
use crate::session::Session;
use crate::{Failure, ranges, watch};

pub(crate) fn run(Arguments { command, shared }: &Arguments) -> Result<(), Failure> {
    let mut options = Options::default();
    options.target = shared.target;
    let (files, output, rebuilding) = match command {
        Command::Check { files, rebuilding } => (&files[..], None, rebuilding),
        Command::Lower { file, passes, reprint, output, rebuilding } => {
            (options.passes, options.reprint) = (passes.clone().map(|passes| passes.0), *reprint);
            (slice::from_ref(file), Some(&**output), rebuilding)
        }
        Command::Analyze { analysis: Analysis::Ranges, file, function, format } => {
            // The process is about to end, and freeing a large module piece by piece would only delay that.
            let mut session = ManuallyDrop::new(Session::new(file, shared, options, false));
            session.read_for_good()?;
            let report = session.ask(|db, module| db.ranges(module, function.as_deref()))?;
            return session.write(Path::new("-"), |writer| ranges::write(&report, *format, writer));
        }
    };
    let mut builder = Builder::new(shared, rebuilding, options, output)?;
    if rebuilding.watch { watch::run(&mut builder, files) } else { builder.build_once(files) }
}
