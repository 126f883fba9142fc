//! A database with its libraries, the file that it is working on, and the messages about that.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use lowerdb::{Database, Error, Library, Module, Options, Severity};

use crate::arguments::Shared;
use crate::libraries::LibraryFile;
use crate::messages::{MessageFormat, file_name};
use crate::{Failure, input, output};

pub(crate) struct Session<'a> {
    pub db: Database,
    pub file: OpenFile<'a>,
    pub libraries: Vec<LibraryFile<'a>>,
    /// Of the messages since it was last taken.
    pub tally: Tally,
    options: Options,
    messages: MessageFormat,
}

pub(crate) struct OpenFile<'a> {
    pub path: &'a Path,
    /// `None` until the file has been read.
    pub module: Option<Module>,
    /// The versions of the libraries that the module has.
    linked: Vec<Library>,
    guard: input::Guard,
}

#[derive(Clone, Copy, Default, serde::Serialize)]
pub(crate) struct Tally {
    pub errors: usize,
    pub warnings: usize,
}

impl<'a> OpenFile<'a> {
    pub(crate) fn new(path: &'a Path) -> Self {
        Self { path, module: None, linked: Vec::new(), guard: input::Guard::default() }
    }
}

impl<'a> Session<'a> {
    pub(crate) fn new(path: &'a Path, shared: &Shared, options: Options, statistics: bool) -> Self {
        Self::in_database(shared.database(statistics), path, shared.message_format, options)
    }

    pub(crate) fn in_database(db: Database, path: &'a Path, messages: MessageFormat, options: Options) -> Self {
        Self { db, file: OpenFile::new(path), libraries: Vec::new(), tally: Tally::default(), options, messages }
    }

    /// Works on another file of this database for a while.
    pub(crate) fn visit<R>(&mut self, file: &mut OpenFile<'a>, work: impl FnOnce(&mut Self) -> R) -> R {
        std::mem::swap(&mut self.file, file);
        let result = work(self);
        std::mem::swap(&mut self.file, file);
        result
    }

    /// Frees the file's module, and keeps the libraries for the next.
    pub(crate) fn close_file(&mut self) {
        self.file.module.take().inspect(|&module| self.db.remove_module(module));
        // Freeing runs queries, which are no work on the next file.
        self.db.take_statistics();
    }

    /// For the only file of a run, as its text is never freed.
    pub(crate) fn read_for_good(&mut self) -> Result<(), Failure> {
        let (file, guard) = input::read_for_good(self.file.path).map_err(|message| self.refuse(&message))?;
        let text = input::leak(self.decode(file)?);
        self.libraries.iter_mut().for_each(|library| library.read_for_good(&self.db));
        self.take_libraries()?;
        (self.file.module, self.file.guard) = (Some(self.db.add_static_module(text, self.options.clone())), guard);
        Ok(())
    }

    /// Takes the outcome of reading the file, and gives whether its text or a library's is new.
    pub(crate) fn take_file(&mut self, file: Result<&[u8], String>) -> Result<bool, Failure> {
        let text = file.map_err(|message| self.refuse(&message)).and_then(|file| self.decode(file))?;
        let has_new_library = self.take_libraries()?;
        let Some(module) = self.file.module else {
            self.file.module = Some(self.db.add_module(text, self.options.clone()));
            return Ok(true);
        };
        if has_new_library {
            self.db.set_options(module, self.options.clone());
        }
        Ok(self.db.set_source(module, text) || has_new_library)
    }

    /// Puts the libraries into the options as they were last read, and gives whether they are new to this file.
    fn take_libraries(&mut self) -> Result<bool, Failure> {
        let mut libraries = Vec::new();
        for (path, library) in self.libraries.iter().filter_map(|it| Some((it.path, it.library.clone()?))) {
            match library {
                Ok(library) => libraries.push(library),
                Err(message) => self.messages.error(Some(path), &message),
            }
        }
        self.tally.errors += self.libraries.len() - libraries.len();
        if libraries.len() < self.libraries.len() {
            return Err(Failure::Input);
        }
        self.options.libraries.clone_from(&libraries);
        Ok(std::mem::replace(&mut self.file.linked, libraries) != self.file.linked)
    }

    /// The first mapped file that is no longer what it was.
    fn changed_file(&self) -> Option<(&'a Path, io::Error)> {
        let libraries = self.libraries.iter().map(|library| (library.path, &*library.guard));
        [(self.file.path, &self.file.guard)]
            .into_iter()
            .chain(libraries)
            .find_map(|(path, guard)| Some((path, guard.check().err()?)))
    }

    fn decode<'f>(&mut self, file: &'f [u8]) -> Result<Cow<'f, str>, Failure> {
        self.db.decode(file).map_err(|error| self.refuse(&error.to_string()))
    }

    /// Makes a request, and reports the module's diagnostics, and then why the request had no answer.
    pub(crate) fn ask<T>(&mut self, request: impl FnOnce(&Database, Module) -> Result<T, Error>) -> Result<T, Failure> {
        let module = self.file.module.expect("the file is read first");
        let (mut result, mut diagnostics) = (request(&self.db, module), self.db.diagnostics(module));
        match &mut result {
            Err(Error::Refused(errors)) => diagnostics.append(errors),
            Err(Error::Internal(error)) if !diagnostics.contains(error) => diagnostics.push((**error).clone()),
            _ => {}
        }
        let number = |name: &str| self.libraries.iter().position(|library| file_name(library.path) == name);
        diagnostics.sort_by_key(|diagnostic| (diagnostic.library.as_deref().and_then(number), diagnostic.start.offset));
        if let Some((path, error)) = self.changed_file() {
            return Err(self.refuse_file(path, &error.to_string()));
        }
        self.messages.diagnostics(self.file.path, &diagnostics);
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
        self.tally = Tally { errors, warnings: diagnostics.len() - errors };
        if errors > 0 {
            return Err(Failure::Input);
        }
        result.map_err(|error| self.fail(&error))
    }

    /// Reports why a request had no answer.
    pub(crate) fn fail(&mut self, error: &Error) -> Failure {
        let (hint, failure) = match error {
            Error::NoTarget { .. } | Error::NoBinary(_) => ("; name a target with --target", Failure::Usage),
            Error::NoSuchFunction(_) | Error::NoSuchKernel(_) => ("", Failure::Usage),
            _ => ("", Failure::Input),
        };
        self.refuse(&format!("{error}{hint}"));
        failure
    }

    /// With the libraries, once the file has been read.
    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn make_folder(&mut self, folder: Option<&Path>) -> Result<(), Failure> {
        let Some(folder) = folder else { return Ok(()) };
        std::fs::create_dir_all(folder)
            .map_err(|error| self.refuse_file(folder, &format!("cannot make this folder: {error}")))
    }

    pub(crate) fn write(
        &mut self,
        path: &Path,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        self.write_at_least(path, 0, content)
    }

    pub(crate) fn write_at_least(
        &mut self,
        path: &Path,
        bytes: usize,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let unchanged = |()| self.changed_file().map_or(Ok(()), |(_, error)| Err(error));
        output::write_at_least(path, bytes, |writer| content(writer).and_then(|()| writer.flush()).and_then(unchanged))
            .map_err(|error| {
                output::complain(self.messages, path, &error);
                self.tally.errors += 1;
                Failure::Input
            })
    }

    fn refuse(&mut self, message: &str) -> Failure {
        self.refuse_file(self.file.path, message)
    }

    fn refuse_file(&mut self, path: &Path, message: &str) -> Failure {
        self.messages.error(Some(path), message);
        self.tally.errors += 1;
        Failure::Input
    }
}
