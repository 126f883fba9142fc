//! Tells when a file has been saved, however that was done.
//!
//! The system's events give a quick answer, and say on Linux when a writer has finished. Looking at each file a few
//! times a second covers what they miss: a network drive, a folder that was made anew, a link that points elsewhere.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::messages::MessageFormat;

const POLL_EVERY: Duration = Duration::from_millis(200);
/// How long a file that is being written must rest to count as saved. Where closing it is an event, this only matters
/// for a writer that keeps it open.
const REST: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 2000 } else { 50 });
/// How long a file may be gone or empty before that is worth a word. Many saves pass through both.
const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct Saves<'a> {
    files: Vec<Followed<'a>>,
    /// `None` if the system has none to spare.
    watcher: Option<RecommendedWatcher>,
    /// The sender keeps the channel open if there is no watcher.
    events: (Sender<notify::Result<Event>>, Receiver<notify::Result<Event>>),
    next_poll: Instant,
}

pub(crate) enum Sighting {
    Saved,
    /// With a word for its state.
    Absent(&'static str),
}

struct Followed<'a> {
    path: &'a Path,
    /// What events call it: the name in its folder, and what that is a link to.
    names: Vec<PathBuf>,
    seen: Stamp,
    /// When to look at it, unless more happens first.
    due: Option<Instant>,
    absent_since: Option<Instant>,
    /// The first look is a build, even of an empty file.
    is_new: bool,
}

/// `None` if there is no file.
type Stamp = Option<(u64, Option<SystemTime>)>;

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

impl<'a> Saves<'a> {
    /// Each file counts as just saved.
    pub(crate) fn watch(paths: &[&'a Path], messages: MessageFormat) -> Self {
        let (events, now) = (mpsc::channel(), Instant::now());
        let followed = |&path: &&'a Path| Followed {
            path,
            names: Vec::new(),
            seen: stamp(path),
            due: Some(now),
            absent_since: None,
            is_new: true,
        };
        let mut files: Vec<_> = paths.iter().map(followed).collect();
        let watcher = notify::recommended_watcher(events.0.clone())
            .and_then(|mut watcher| files.iter_mut().try_for_each(|file| file.arm(&mut watcher)).map(|()| watcher))
            .inspect_err(|error| messages.warning(None, &format!("saves will be noticed late, by polling: {error}")));
        Self { files, watcher: watcher.ok(), events, next_poll: now + POLL_EVERY }
    }

    /// Waits for a file to look at, and gives its index. A burst of saves gives one answer.
    pub(crate) fn next(&mut self) -> (usize, Sighting) {
        loop {
            self.take_events();
            let now = Instant::now();
            let earliest = (0..).zip(&self.files).filter_map(|(number, file)| Some((file.due?, number))).min();
            if let Some((_, number)) = earliest.filter(|&(due, _)| due <= now) {
                match self.files[number].look(now) {
                    Some(sighting) => return (number, sighting),
                    None => continue,
                }
            }
            if self.next_poll <= now {
                self.poll(now);
                continue;
            }
            let wake = earliest.map_or(self.next_poll, |(due, _)| due.min(self.next_poll));
            if let Ok(event) = self.events.1.recv_timeout(wake - now) {
                self.note(event);
            }
        }
    }

    /// Whether another save has begun since [`Saves::next`], so that what was read may be half of each. `length` is how
    /// much was read, which can tell where a coarse clock and a late event do not.
    pub(crate) fn is_overtaken(&mut self, number: usize, length: Option<usize>) -> bool {
        self.take_events();
        let (file, now) = (&mut self.files[number], Instant::now());
        if !file.note_stamp(now) && length.zip(file.seen).is_some_and(|(read, (found, _))| read as u64 != found) {
            file.due.get_or_insert(now + POLL_EVERY);
        }
        file.due.is_some()
    }

    fn take_events(&mut self) {
        while let Ok(event) = self.events.1.try_recv() {
            self.note(event);
        }
    }

    /// Polling makes up for events that are lost.
    fn note(&mut self, event: notify::Result<Event>) {
        let Ok(Event { kind, paths, .. }) = event else { return };
        let now = Instant::now();
        for file in self.files.iter_mut().filter(|file| paths.iter().any(|path| file.names.contains(path))) {
            file.due = match kind {
                EventKind::Access(AccessKind::Close(AccessMode::Write))
                | EventKind::Modify(ModifyKind::Name(RenameMode::To)) => Some(now),
                EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(RenameMode::From)) => Some(now + POLL_EVERY),
                // A rename is also reported by each of its ends.
                EventKind::Access(_) | EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => file.due,
                EventKind::Modify(ModifyKind::Metadata(_)) => file.due.or(Some(now)),
                _ => Some(now + REST),
            };
        }
    }

    fn poll(&mut self, now: Instant) {
        self.next_poll = now + POLL_EVERY;
        for file in &mut self.files {
            if let (true, Some(watcher)) = (file.note_stamp(now), &mut self.watcher) {
                // The folder may be a new one. If it is gone, the next change tries again.
                _ = file.arm(watcher);
            }
        }
    }
}

impl Followed<'_> {
    /// Watches folders, since a save by rename leaves a watch on the file with the old one.
    fn arm(&mut self, watcher: &mut RecommendedWatcher) -> notify::Result<()> {
        let path = std::path::absolute(self.path)?;
        let in_folder =
            path.parent().zip(path.file_name()).and_then(|(folder, name)| Some(folder.canonicalize().ok()?.join(name)));
        self.names = in_folder.into_iter().chain(path.canonicalize()).collect();
        self.names.dedup();
        let mut folders = self.names.iter().filter_map(|name| name.parent());
        folders.try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))
    }

    /// Gives whether the file has changed, and then waits for one more poll to show that it rests.
    fn note_stamp(&mut self, now: Instant) -> bool {
        let has_changed = std::mem::replace(&mut self.seen, stamp(self.path)) != self.seen;
        if has_changed {
            self.due = self.due.max(Some(now + POLL_EVERY * 3 / 2));
        }
        has_changed
    }

    fn look(&mut self, now: Instant) -> Option<Sighting> {
        (self.seen, self.due) = (stamp(self.path), None);
        let state = match (self.seen, std::mem::take(&mut self.is_new)) {
            (None, _) => "gone",
            (Some((0, _)), false) => "empty",
            _ => {
                self.absent_since = None;
                return Some(Sighting::Saved);
            }
        };
        let deadline = *self.absent_since.get_or_insert(now) + PATIENCE;
        self.due = Some(deadline).filter(|&deadline| now < deadline);
        self.due.is_none().then_some(Sighting::Absent(state))
    }
}
