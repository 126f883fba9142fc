//! What each command does.

use std::io::{stdin, stdout};

use lowerdb::{BuildOptions, Options};
use lowerdb_lsp::Ending;

use crate::arguments::{Arguments, Command};
use crate::builds::{Builder, Product};
use crate::run::Runner;
use crate::{Failure, batch, completions, libraries, reports, tasks, watch};

pub(crate) fn run(Arguments { command, shared }: &Arguments) -> Result<(), Failure> {
    let mut options = Options::default();
    // Only `lower` reports what a pass would refuse anywhere. `build` runs its own, on the functions that it keeps.
    (options.target, options.passes) = (shared.target, Some(Vec::new()));
    let (files, link, product, destination, rebuilding) = match command {
        Command::Check { files, rebuilding } => {
            options.hazards = true;
            (files, &[][..], Product::Nothing, None, rebuilding)
        }
        Command::Lower { files, lowering, reprint, destination, rebuilding } => {
            lowering.choose_passes(&mut options);
            options.reprint = *reprint;
            (files, &lowering.link[..], Product::Ir, Some(destination), rebuilding)
        }
        Command::Build {
            files,
            link,
            kernels,
            spirv_version,
            emit,
            strip,
            debug: _,
            import_unknown,
            destination,
            rebuilding,
        } => {
            let mut wanted = BuildOptions::default();
            (wanted.kernels, wanted.spirv_version) = (kernels.clone(), *spirv_version);
            (wanted.strip, wanted.import_unknown) = (*strip, *import_unknown);
            (files, &link[..], Product::Spirv(wanted, *emit), Some(destination), rebuilding)
        }
        Command::Run(launch) => return Runner(shared.message_format).run(launch),
        Command::Inspect { file } => return Runner(shared.message_format).inspect(file),
        Command::Analyze { analysis, file, function, format } => {
            return reports::run(file, shared, options, *analysis, function.as_deref(), *format);
        }
        Command::Explain(explain) => return explain.run(shared, options),
        Command::Lsp { stdio: _ } => {
            let ending = lowerdb_lsp::serve(stdin().lock(), stdout(), shared.database(false), shared.target);
            return if ending == Ending::Orderly { Ok(()) } else { Err(Failure::Input) };
        }
        Command::Completions { shell } => return completions::run(*shell, shared.message_format),
    };
    let tasks = match destination {
        Some(destination) => tasks::with_outputs(files, destination, &product, shared.message_format)?,
        None => tasks::without_outputs(files),
    };
    let libraries = libraries::distinct(link, &tasks, shared.message_format)?;
    let builder = Builder::new(shared, rebuilding, options, libraries, product)?;
    if rebuilding.watch { watch::run(&builder, &tasks) } else { batch::run(&builder, &tasks) }
}
