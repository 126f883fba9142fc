//! The files of `--link`.

use std::path::{Path, PathBuf};

use lowerdb::{Database, Error, Library};
use xxhash_rust::xxh3::xxh3_128;

use crate::input::{self, Guard};
use crate::messages::{MessageFormat, file_name};
use crate::output::is_same_file;
use crate::{Failure, is_standard};

pub(crate) struct LibraryFile<'a> {
    pub path: &'a Path,
    /// `None` until it has been read. The error is a message about the file.
    pub library: Option<Result<Library, String>>,
    pub guard: Guard,
    /// Of the bytes that were last read under `--watch`.
    digest: Option<u128>,
}

/// Each file once, however often and by whichever names it was given.
pub(crate) fn distinct<'a>(
    paths: &'a [PathBuf],
    input: &Path,
    output: &Path,
    messages: MessageFormat,
) -> Result<Vec<&'a Path>, Failure> {
    let mut distinct = Vec::<&Path>::new();
    for path in paths {
        let misuses = [
            (is_same_file(path, output), "the output would replace this library; name another output"),
            (is_same_file(path, input), "a module cannot be its own library"),
            (is_standard(path) && is_standard(input), "standard input cannot be both the module and a library"),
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

impl<'a> LibraryFile<'a> {
    pub(crate) fn new(path: &'a Path) -> Self {
        Self { path, library: None, guard: Guard::default(), digest: None }
    }

    /// Its text is never freed.
    pub(crate) fn read_for_good(&mut self, db: &Database) {
        self.library = Some(input::read_for_good(self.path).and_then(|(file, guard)| {
            self.guard = guard;
            let library =
                db.decode(file).and_then(|text| db.read_static_library(&file_name(self.path), input::leak(text)));
            library.map_err(|error| error.to_string())
        }));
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
