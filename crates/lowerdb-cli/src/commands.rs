//! What each command does.

use std::slice;

use lowerdb::Options;

use crate::arguments::{Arguments, Command};
use crate::builds::Builder;
use crate::{Failure, reports, watch};

pub(crate) fn run(Arguments { command, shared }: &Arguments) -> Result<(), Failure> {
    let mut options = Options::default();
    // Only `lower` runs passes, so no other command reports what a pass would refuse.
    (options.target, options.passes) = (shared.target, Some(Vec::new()));
    let (files, output, rebuilding) = match command {
        Command::Check { files, rebuilding } => (&files[..], None, rebuilding),
        Command::Lower { file, passes, skip_uniform_regions, reprint, output, rebuilding } => {
            options.passes = passes.clone().map(|passes| passes.0);
            (options.skip_uniform_regions, options.reprint) = (*skip_uniform_regions, *reprint);
            (slice::from_ref(file), Some(&**output), rebuilding)
        }
        Command::Analyze { analysis, file, function, format } => {
            return reports::run(file, shared, options, *analysis, function.as_deref(), *format);
        }
    };
    let mut builder = Builder::new(shared, rebuilding, options, output)?;
    if rebuilding.watch { watch::run(&mut builder, files) } else { builder.build_once(files) }
}
