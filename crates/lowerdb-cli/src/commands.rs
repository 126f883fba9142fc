//! What each command does.

use std::io::{stdin, stdout};
use std::path::Path;
use std::slice;

use lowerdb::{BuildOptions, Options};
use lowerdb_lsp::Ending;

use crate::arguments::{Arguments, Command, Emit};
use crate::builds::{Builder, Product};
use crate::output::is_same_file;
use crate::run::Runner;
use crate::{Failure, libraries, reports, watch};

pub(crate) fn run(Arguments { command, shared }: &Arguments) -> Result<(), Failure> {
    let mut options = Options::default();
    // Only `lower` reports what a pass would refuse anywhere. `build` runs its own, on the functions that it keeps.
    (options.target, options.passes) = (shared.target, Some(Vec::new()));
    let (files, link, product, rebuilding) = match command {
        Command::Check { files, rebuilding } => {
            options.hazards = true;
            (&files[..], &[][..], Product::Nothing, rebuilding)
        }
        Command::Lower { file, link, passes, skip_uniform_regions, reprint, output, rebuilding } => {
            options.passes = passes.clone().map(|passes| passes.0);
            (options.skip_uniform_regions, options.reprint) = (*skip_uniform_regions, *reprint);
            (slice::from_ref(file), &link[..], Product::Ir(output), rebuilding)
        }
        Command::Build {
            file,
            link,
            kernels,
            spirv_version,
            emit,
            strip,
            debug: _,
            import_unknown,
            output,
            rebuilding,
        } => {
            let Some(output) = output.as_deref().or((*emit == Emit::Asm).then_some(Path::new("-"))) else {
                shared.message_format.error(None, "name the binary's file with -o, or ask for text with `--emit asm`");
                return Err(Failure::Usage);
            };
            if is_same_file(file, output) {
                shared.message_format.error(Some(file), "the SPIR-V would replace its own source; name another output");
                return Err(Failure::Usage);
            }
            let mut wanted = BuildOptions::default();
            (wanted.kernels, wanted.spirv_version) = (kernels.clone(), *spirv_version);
            (wanted.strip, wanted.import_unknown) = (*strip, *import_unknown);
            (slice::from_ref(file), &link[..], Product::Spirv(output, wanted, *emit), rebuilding)
        }
        Command::Run(launch) => return Runner(shared.message_format).run(launch),
        Command::Inspect { file } => return Runner(shared.message_format).inspect(file),
        Command::Analyze { analysis, file, function, format } => {
            return reports::run(file, shared, options, *analysis, function.as_deref(), *format);
        }
        Command::Lsp { stdio: _ } => {
            let ending = lowerdb_lsp::serve(stdin().lock(), stdout(), shared.database(false), shared.target);
            return if ending == Ending::Orderly { Ok(()) } else { Err(Failure::Input) };
        }
    };
    let libraries = product.path().map(|output| libraries::distinct(link, &files[0], output, shared.message_format));
    let mut builder = Builder::new(shared, rebuilding, options, libraries.transpose()?.unwrap_or_default(), product)?;
    if rebuilding.watch { watch::run(&mut builder, files) } else { builder.build_once(files) }
}
