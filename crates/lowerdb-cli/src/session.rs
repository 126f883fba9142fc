//! One file in a database of its own, and the messages about it.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use lowerdb::{Database, Error, Module, Options, Severity};

use crate::arguments::Shared;
use crate::messages::MessageFormat;
use crate::{Failure, input, output};

pub(crate) struct Session<'a> {
    pub path: &'a Path,
    pub db: Database,
    /// `None` until the file has been read.
    pub module: Option<Module>,
    /// Of the messages since it was last taken.
    pub tally: Tally,
    options: Options,
    messages: MessageFormat,
    guard: input::Guard,
}

#[derive(Clone, Copy, Default, serde::Serialize)]
pub(crate) struct Tally {
    pub errors: usize,
    pub warnings: usize,
}

impl<'a> Session<'a> {
    pub(crate) fn new(path: &'a Path, shared: &Shared, options: Options, statistics: bool) -> Self {
        let (db, messages) = (shared.database(statistics), shared.message_format);
        Self { path, db, module: None, tally: Tally::default(), options, messages, guard: input::Guard::default() }
    }

    /// For the last file of a run, as its text is never freed.
    pub(crate) fn read_for_good(&mut self) -> Result<(), Failure> {
        let (file, guard) = input::read_for_good(self.path).map_err(|message| self.refuse(&message))?;
        let text = match self.decode(file)? {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => text.leak(),
        };
        (self.module, self.guard) = (Some(self.db.add_static_module(text, self.options.clone())), guard);
        Ok(())
    }

    /// Takes the outcome of reading the file, and gives whether its text is new.
    pub(crate) fn take_file(&mut self, file: Result<&[u8], String>) -> Result<bool, Failure> {
        let text = file.map_err(|message| self.refuse(&message)).and_then(|file| self.decode(file))?;
        match self.module {
            Some(module) => return Ok(self.db.set_source(module, text)),
            None => self.module = Some(self.db.add_module(text, self.options.clone())),
        }
        Ok(true)
    }

    fn decode<'f>(&mut self, file: &'f [u8]) -> Result<Cow<'f, str>, Failure> {
        self.db.decode(file).map_err(|error| self.refuse(&error.to_string()))
    }

    /// Makes a request, and reports the module's diagnostics, and then why the request had no answer.
    pub(crate) fn ask<T>(&mut self, request: impl FnOnce(&Database, Module) -> Result<T, Error>) -> Result<T, Failure> {
        let module = self.module.expect("the file is read first");
        let (mut result, mut diagnostics) = (request(&self.db, module), self.db.diagnostics(module));
        match &mut result {
            Err(Error::Refused(errors)) => diagnostics.append(errors),
            Err(Error::Internal(error)) if !diagnostics.contains(error) => diagnostics.push((**error).clone()),
            _ => {}
        }
        diagnostics.sort_by_key(|diagnostic| diagnostic.start.offset);
        self.guard.check().map_err(|error| self.refuse(&error.to_string()))?;
        self.messages.diagnostics(self.path, &diagnostics);
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
        self.tally = Tally { errors, warnings: diagnostics.len() - errors };
        if errors > 0 {
            return Err(Failure::Input);
        }
        result.map_err(|error| {
            let (hint, failure) = match error {
                Error::NoTarget { .. } => ("; name a target with --target", Failure::Usage),
                Error::NoSuchFunction(_) | Error::NoSuchKernel(_) | Error::NoBinary(_) => ("", Failure::Usage),
                _ => ("", Failure::Input),
            };
            self.refuse(&format!("{error}{hint}"));
            failure
        })
    }

    pub(crate) fn write(
        &mut self,
        path: &Path,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        output::write(path, |writer| content(writer).and_then(|()| writer.flush()).and_then(|()| self.guard.check()))
            .map_err(|error| {
                output::complain(self.messages, path, &error);
                self.tally.errors += 1;
                Failure::Input
            })
    }

    fn refuse(&mut self, message: &str) -> Failure {
        self.messages.error(Some(self.path), message);
        self.tally.errors += 1;
        Failure::Input
    }
}
