//! The files of `--link`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lowerdb::{Database, Error, Library};
use xxhash_rust::xxh3::xxh3_128;

use crate::input::{self, Guard};
use crate::messages::{MessageFormat, file_name};
use crate::output::{is_same_file, place};
use crate::tasks::Task;
use crate::{Failure, is_standard};

pub(crate) struct LibraryFile<'a> {
    pub path: &'a Path,
    /// `None` until it has been read. The error is a message about the file.
    pub library: Option<Result<Library, String>>,
    pub guard: Arc<Guard>,
    /// Of the bytes that were last read under `--watch`.
    digest: Option<u128>,
}

/// A library as text, which any number of databases can index. It is never freed.
pub(crate) struct LibraryText {
    text: &'static str,
    guard: Arc<Guard>,
}

/// Each file once, however often and by whichever names it was given.
pub(crate) fn distinct<'a>(
    paths: &'a [PathBuf],
    tasks: &[Task],
    messages: MessageFormat,
) -> Result<Vec<&'a Path>, Failure> {
    let mut distinct = Vec::<&Path>::new();
    if paths.is_empty() {
        return Ok(distinct);
    }
    let inputs = places(tasks.iter().map(|task| task.input));
    let outputs = places(tasks.iter().filter_map(|task| task.output.as_deref()));
    for path in paths {
        let is_among = |places: &HashSet<_>| !is_standard(path) && path.is_file() && places.contains(&place(path));
        let is_piped_twice = is_standard(path) && tasks.iter().any(|task| is_standard(task.input));
        let misuses = [
            (is_among(&outputs), "the output would replace this library; name another output"),
            (is_among(&inputs), "a module cannot be its own library"),
            (is_piped_twice, "standard input cannot be both the module and a library"),
        ];
        if let Some((_, message)) = misuses.into_iter().find(|(applies, _)| *applies) {
            messages.error(Some(path), message);
            return Err(Failure::Usage);
        }
        if !distinct.iter().any(|known| known == path || is_same_file(known, path)) {
            distinct.push(path);
        }
    }
    Ok(distinct)
}

fn places<'a>(paths: impl Iterator<Item = &'a Path>) -> HashSet<PathBuf> {
    paths.filter(|path| !is_standard(path)).map(place).collect()
}

impl LibraryText {
    /// The error is a message about the file.
    pub(crate) fn read(path: &Path, db: &Database) -> Result<Self, String> {
        let (file, guard) = input::read_for_good(path)?;
        let text = db.decode(file).map_err(|error| error.to_string())?;
        Ok(Self { text: input::leak(text), guard: Arc::new(guard) })
    }
}

impl<'a> LibraryFile<'a> {
    pub(crate) fn new(path: &'a Path) -> Self {
        Self { path, library: None, guard: Arc::default(), digest: None }
    }

    /// Its text is never freed.
    pub(crate) fn read_for_good(&mut self, db: &Database) {
        match LibraryText::read(self.path, db) {
            Ok(text) => self.index(db, &text),
            Err(message) => self.library = Some(Err(message)),
        }
    }

    pub(crate) fn index(&mut self, db: &Database, LibraryText { text, guard }: &LibraryText) {
        self.library = Some(db.read_static_library(&file_name(self.path), text).map_err(|error| error.to_string()));
        self.guard = guard.clone();
    }

    /// Takes the outcome of reading the file, and gives whether its bytes are new.
    pub(crate) fn take_file(&mut self, db: &Database, file: Result<&[u8], String>) -> bool {
        let digest = file.as_deref().ok().map(xxh3_128);
        if std::mem::replace(&mut self.digest, digest) == digest && digest.is_some() {
            return false;
        }
        let read = |file| db.read_library(&file_name(self.path), db.decode(file)?);
        self.library = Some(file.and_then(|file| read(file).map_err(|error: Error| error.to_string())));
        true
    }
}
