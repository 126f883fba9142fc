//! The folder of `--cache-dir`: one pack of results for each input file and its options.
//!
//! A pack is written whole and renamed into place, and the library checks all that it reads. So processes need no
//! lock, and the worst that one can do to another is to cost it time.
//!
//! A pack's name only helps to find it. One half is a digest of the module's function names, which a copy of the file
//! shares. The other has a digest of the file's name, which another checkout shares, and one of its path, which the
//! next version shares.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use lowerdb::{Database, Module};
use parking_lot::Mutex;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::messages::MessageFormat;
use crate::{is_standard, output};

const EXTENSION: &str = ".lowerdb";
/// Tidying lists the folder, so small packs cannot be left to fill it.
const MAX_PACKS: usize = 10_000;
/// How many other packs are tried for a file that has none of its own.
const MAX_RELATIVES: usize = 3;
/// A half-written file of this age was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

pub(crate) struct Cache<'a> {
    folder: &'a Path,
    max_bytes: u64,
    /// The command and its options.
    task: String,
    messages: MessageFormat,
    has_warned: AtomicBool,
    /// The packs, as first listed since the last tidying. To list them for each of many files would be quadratic.
    listed: Mutex<Option<Arc<[Name]>>>,
    /// Each save since then, with its pack if that replaces the older ones of its file.
    saves: Mutex<Vec<Option<Name>>>,
}

#[derive(Clone, Copy, PartialEq)]
struct Name {
    functions: u64,
    /// The file's name gives the upper half.
    path: u64,
}

/// A file in the folder that is the cache's. No other is ever touched.
struct Entry {
    path: PathBuf,
    /// `None` if it is half-written.
    name: Option<Name>,
    bytes: u64,
    used: SystemTime,
}

impl Name {
    fn parse(file_name: &str) -> Option<Self> {
        let (functions, path) = file_name.strip_suffix(EXTENSION)?.split_once('-')?;
        let half = |digits: &str| u64::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 16);
        Some(Self { functions: half(functions)?, path: half(path)? })
    }

    /// Lower for a pack that is likelier to hold this one's functions.
    fn distance(self, other: Self) -> Option<usize> {
        let is_close = self.functions == other.functions || self.path == other.path;
        [is_close, self.path >> 32 == other.path >> 32].iter().position(|&holds| holds)
    }
}

impl<'a> Cache<'a> {
    pub(crate) fn new(folder: &'a Path, max_bytes: u64, task: String, messages: MessageFormat) -> Self {
        Self {
            folder,
            max_bytes,
            task,
            messages,
            has_warned: false.into(),
            listed: None.into(),
            saves: Mutex::default(),
        }
    }

    /// Gives whether the file's own pack had something for every function.
    pub(crate) fn load(&self, input: &Path, db: &Database, module: Module) -> bool {
        let _span = tracing::info_span!("load_cache").entered();
        let (name, mut missing) = (self.name(input, db, module), db.functions(module).len());
        let import = |path: &Path| fs::read(path).map(|pack| db.import_cache(module, &pack));
        if let Ok(restored) = import(&self.path(name)) {
            _ = File::open(self.path(name)).and_then(|pack| pack.set_modified(SystemTime::now()));
            return restored == missing;
        }
        let list = || self.entries().iter().filter_map(|entry| entry.name).collect();
        let packs = self.listed.lock().get_or_insert_with(list).clone();
        let mut relatives: Vec<_> = packs.iter().filter_map(|&other| Some((name.distance(other)?, other))).collect();
        relatives.sort_by_key(|&(distance, _)| distance);
        for &(_, relative) in relatives.iter().take(MAX_RELATIVES) {
            if missing > 0 {
                missing -= import(&self.path(relative)).unwrap_or(0);
            }
        }
        false
    }

    /// Gives whether it did. A cache that cannot be written gets one warning, and fails no build.
    pub(crate) fn save(&self, input: &Path, db: &Database, module: Module) -> bool {
        let _span = tracing::info_span!("save_cache").entered();
        let name = self.name(input, db, module);
        let outcome = self.store(name, &db.export_cache(module));
        self.saves.lock().push(Some(name).filter(|_| outcome.is_ok() && !is_standard(input)));
        if let Err(error) = &outcome
            && !self.has_warned.swap(true, Ordering::Relaxed)
        {
            self.messages.warning(Some(self.folder), &format!("cannot write the cache: {error}"));
        }
        outcome.is_ok()
    }

    fn store(&self, name: Name, pack: &[u8]) -> io::Result<()> {
        if pack.len() as u64 > self.max_bytes {
            return Err(io::Error::other(format!("this module needs {} bytes, more than --cache-size", pack.len())));
        }
        fs::create_dir_all(self.folder)?;
        output::replace(&self.path(name), None, pack.len(), |writer| writer.write_all(pack))
    }

    /// Leaves the most recently used packs, as many as fit, and no older version of a file that has been saved. It
    /// follows the saves, so that of processes which save at once the last sees all their packs.
    pub(crate) fn tidy(&self) {
        *self.listed.lock() = None;
        let saves = std::mem::take(&mut *self.saves.lock());
        if saves.is_empty() {
            return;
        }
        let _span = tracing::info_span!("tidy_cache").entered();
        let newest: HashMap<_, _> = saves.into_iter().flatten().map(|name| (name.path, name)).collect();
        let (mut room, mut kept) = (self.max_bytes, 0);
        for entry in self.entries() {
            let is_wanted = match entry.name {
                None => entry.used.elapsed().unwrap_or_default() < ABANDONED_AFTER,
                Some(name) if newest.get(&name.path).is_some_and(|&newest| newest != name) => false,
                Some(_) => entry.bytes <= room && kept < MAX_PACKS,
            };
            if is_wanted {
                (room, kept) = (room.saturating_sub(entry.bytes), kept + 1);
            } else {
                // Another process may have been quicker.
                _ = fs::remove_file(entry.path);
            }
        }
    }

    /// The most recently used first.
    fn entries(&self) -> Vec<Entry> {
        let describe = |entry: fs::DirEntry| {
            let file_name = entry.file_name().into_string().ok()?;
            let name = if file_name.starts_with(output::STAGED_PREFIX) { None } else { Some(Name::parse(&file_name)?) };
            let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
            Some(Entry { path: entry.path(), name, bytes: metadata.len(), used: metadata.modified().ok()? })
        };
        let mut entries: Vec<_> =
            fs::read_dir(self.folder).into_iter().flatten().flatten().filter_map(describe).collect();
        entries.sort_by_key(|entry| Reverse(entry.used));
        entries
    }

    fn name(&self, input: &Path, db: &Database, module: Module) -> Name {
        let seed = xxh3_64(format!("{} {}", env!("CARGO_PKG_VERSION"), self.task).as_bytes());
        let digest = |bytes: &[u8]| xxh3_64_with_seed(bytes, seed);
        // A sum, so that the order of the functions does not matter.
        let functions = db.functions(module).map(|name| digest(name.as_bytes())).fold(seed, u64::wrapping_add);
        let path = std::path::absolute(input).unwrap_or_else(|_| input.into());
        let [upper, lower] =
            [path.file_name().unwrap_or_default(), path.as_os_str()].map(|it| digest(it.as_encoded_bytes()));
        Name { functions, path: (upper << 32) | (lower >> 32) }
    }

    fn path(&self, Name { functions, path }: Name) -> PathBuf {
        self.folder.join(format!("{functions:016x}-{path:016x}{EXTENSION}"))
    }
}
