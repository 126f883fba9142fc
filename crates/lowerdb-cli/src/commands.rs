//! What each command does.

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::Path;

use lowerdb::{Config, Database, Error, Module, Options, Severity};

use crate::arguments::{Analysis, Arguments, Command, Shared};
use crate::{Failure, input, is_standard, output, ranges};

pub(crate) fn run(Arguments { command, shared }: &Arguments) -> Result<(), Failure> {
    let mut options = Options::default();
    options.target = shared.target;
    // The process is about to end, and freeing a large module piece by piece would only delay that.
    let open_last = |path, options| Input::open(path, shared, options).map(ManuallyDrop::new);
    match command {
        Command::Check { files } => {
            let check = |(index, path): (usize, &std::path::PathBuf)| {
                let input = Input::open(path, shared, options.clone())?;
                let verdict = input.report_diagnostics();
                if index + 1 == files.len() {
                    std::mem::forget(input);
                }
                verdict
            };
            files.iter().enumerate().map(check).fold(Ok(()), Result::and)
        }
        Command::Lower { file, passes, reprint, output } => {
            (options.passes, options.reprint) = (passes.clone().map(|passes| passes.0), *reprint);
            let input = open_last(file, options)?;
            let lowered = input.answer(input.db.lower(input.module))?;
            input.write(output, |writer| lowered.write_to(writer))
        }
        Command::Analyze { analysis: Analysis::Ranges, file, function, format } => {
            let input = open_last(file, options)?;
            let report = input.answer(input.db.ranges(input.module, function.as_deref()))?;
            input.write(Path::new("-"), |writer| ranges::write(&report, *format, writer))
        }
    }
}

/// One file in a database of its own.
struct Input<'a> {
    path: &'a Path,
    shared: &'a Shared,
    db: Database,
    module: Module,
    guard: input::Guard,
}

impl<'a> Input<'a> {
    fn open(path: &'a Path, shared: &'a Shared, options: Options) -> Result<Self, Failure> {
        let (text, guard) = input::read(path).map_err(|message| {
            shared.message_format.error(Some(path), &message);
            Failure::Input
        })?;
        let mut config = Config::default();
        config.threads = shared.jobs;
        let mut db = Database::with_config(config);
        let module = db.add_module(text, options);
        Ok(Self { path, shared, db, module, guard })
    }

    fn report_diagnostics(&self) -> Result<(), Failure> {
        let diagnostics = self.db.diagnostics(self.module);
        if let Err(error) = self.guard.check() {
            self.shared.message_format.error(Some(self.path), &error.to_string());
            return Err(Failure::Input);
        }
        self.shared.message_format.diagnostics(self.path, &diagnostics);
        if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            Err(Failure::Input)
        } else {
            Ok(())
        }
    }

    /// Reports the module's diagnostics, and then why a request had no answer.
    fn answer<T>(&self, result: Result<T, Error>) -> Result<T, Failure> {
        self.report_diagnostics()?;
        result.map_err(|error| {
            let (hint, failure) = match error {
                Error::NoTarget { .. } => ("; name a target with --target", Failure::Usage),
                Error::NoSuchFunction(_) => ("", Failure::Usage),
                _ => ("", Failure::Input),
            };
            self.shared.message_format.error(Some(self.path), &format!("{error}{hint}"));
            failure
        })
    }

    fn write(&self, path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        output::write(path, |writer| content(writer).and_then(|()| writer.flush()).and_then(|()| self.guard.check()))
            .map_err(|error| {
                let (path, what) =
                    if is_standard(path) { (None, "standard output") } else { (Some(path), "this file") };
                self.shared.message_format.error(path, &format!("cannot write {what}: {error}"));
                Failure::Input
            })
    }
}
