//! The `lowerdb` executable: arguments, files and messages.
//!
//! It reaches the compiler through the public interface of the `lowerdb` crate alone.

mod arguments;
mod batch;
mod builds;
mod cache;
mod commands;
mod completions;
mod explain;
mod input;
mod interrupts;
mod libraries;
mod messages;
mod output;
mod panics;
mod progress;
mod reports;
mod run;
mod saves;
mod session;
mod stats;
mod tasks;
mod watch;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

use arguments::Arguments;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Why a command failed. The reason has been printed by then.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Failure {
    /// The input has errors, or a file cannot be read or written.
    Input = 1,
    Usage = 2,
}

/// Whether a path stands for standard input or output.
fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match start_logging(&arguments).and_then(|()| panics::reported(&arguments, || commands::run(&arguments))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => ExitCode::from(failure as u8),
    }
}

fn start_logging(arguments: &Arguments) -> Result<(), Failure> {
    let Some(filter) = std::env::var("LOWERDB_LOG").ok().filter(|filter| !filter.is_empty()) else { return Ok(()) };
    let filter: Targets = filter.parse().map_err(|error| {
        arguments
            .shared
            .message_format
            .error(None, &format!("LOWERDB_LOG is not a filter such as `lowerdb=debug`: {error}"));
        Failure::Usage
    })?;
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_span_events(FmtSpan::CLOSE);
    tracing_subscriber::registry().with(lines.with_timer(tracing_subscriber::fmt::time::uptime())).with(filter).init();
    Ok(())
}
