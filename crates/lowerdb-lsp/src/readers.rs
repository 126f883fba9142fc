//! The threads that answer requests, each from a snapshot.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};

use lowerdb::Database;
use lowerdb::editing::View;
use lsp_types::Uri;
use parking_lot::{Condvar, Mutex};
use serde::Serialize;

use crate::capabilities::Client;
use crate::fault::{Answer, Code, contained};
use crate::features::lowered::Scratch;
use crate::file::File;
use crate::outbox::{Outbox, reply_body};
use crate::transport::Id;
use crate::workspace::{Document, Latest, World};

/// More than an editor asks at once, so that a quick request seldom waits behind slow ones.
const THREADS: usize = 8;

/// What lasts as long as the connection.
pub(crate) struct Connection {
    pub client: Client,
    pub outbox: Arc<Outbox>,
    pub latest: Latest,
    pub scratch: Scratch,
}

/// One request, or one piece of the server's own work.
pub(crate) struct Task {
    pub connection: Arc<Connection>,
    /// As it was when the task came.
    asked_of: Arc<World>,
    is_withdrawn: Arc<AtomicBool>,
}

/// One try at a task.
pub(crate) struct Reading<'a> {
    pub world: &'a Arc<World>,
    db: &'a Database,
    task: &'a Task,
}

/// The requests that have no reply yet. Whoever takes one out sends it.
#[derive(Default)]
struct Pending {
    requests: Mutex<HashMap<Id, Arc<AtomicBool>>>,
    answered: Condvar,
}

pub(crate) struct Readers {
    pub connection: Arc<Connection>,
    jobs: Sender<Box<dyn FnOnce() + Send>>,
    pending: Arc<Pending>,
}

impl Readers {
    pub(crate) fn new(connection: Connection) -> Self {
        let (jobs, queue) = channel::<Box<dyn FnOnce() + Send>>();
        let queue = Arc::new(Mutex::new(queue));
        for queue in std::iter::repeat_n(queue, THREADS) {
            std::thread::spawn(move || std::iter::from_fn(|| queue.lock().recv().ok()).for_each(|job| job()));
        }
        Self { connection: Arc::new(connection), jobs, pending: Arc::default() }
    }

    fn start(&self, is_withdrawn: Arc<AtomicBool>, work: impl FnOnce(&Task) + Send + 'static) {
        let asked_of = self.connection.latest.lock().clone();
        let task = Task { connection: self.connection.clone(), asked_of, is_withdrawn };
        _ = self.jobs.send(Box::new(move || work(&task)));
    }

    pub(crate) fn in_background(&self, work: impl FnOnce(&Task) -> Answer<()> + Send + 'static) {
        self.start(Arc::default(), |task| _ = contained(|| work(task)));
    }

    pub(crate) fn answer<T: Serialize>(&self, id: Id, work: impl FnOnce(&Task) -> Answer<T> + Send + 'static) {
        let (pending, is_withdrawn) = (self.pending.clone(), Arc::<AtomicBool>::default());
        if pending.requests.lock().contains_key(&id) {
            return self
                .connection
                .outbox
                .refuse(&id, Code::InvalidRequest.because("a request with this id is under way"));
        }
        pending.requests.lock().insert(id.clone(), is_withdrawn.clone());
        self.start(is_withdrawn, move |task| {
            let answer = contained(|| work(task));
            // From here on a cancellation comes too late.
            if !task.is_withdrawn.swap(true, Ordering::Relaxed) {
                let outbox = &task.connection.outbox;
                let body = reply_body(&id, answer);
                pending.settle(&id, || outbox.post(body));
            }
        });
    }

    pub(crate) fn cancel(&self, id: &Id) {
        let flag = self.pending.requests.lock().get(id).cloned();
        if flag.is_some_and(|flag| !flag.swap(true, Ordering::Relaxed)) {
            self.pending
                .settle(id, || self.connection.outbox.refuse(id, Code::Cancelled.because("the request was cancelled")));
        }
    }

    /// Waits until each request has its reply.
    pub(crate) fn finish(&self) {
        let Pending { requests, answered } = &*self.pending;
        answered.wait_while(&mut requests.lock(), |requests| !requests.is_empty());
    }
}

impl Pending {
    /// In one step, since a client may use an id again as soon as it has the reply.
    fn settle(&self, id: &Id, reply: impl FnOnce()) {
        let mut requests = self.requests.lock();
        requests.remove(id);
        reply();
        self.answered.notify_all();
    }
}

impl Task {
    /// Reads the latest world, and begins again whenever a change ends that. The change waits for `read` to reach its
    /// next query, so that should do no I/O.
    pub(crate) fn read<T>(&self, read: impl Fn(&Reading) -> Answer<T>) -> Answer<T> {
        while !self.is_withdrawn.load(Ordering::Relaxed) {
            let world = self.connection.latest.lock().clone();
            if let Ok(answer) = world.snapshot.read(|db| read(&Reading { world: &world, db, task: self })) {
                return answer;
            }
        }
        Err(Code::Cancelled.because("the request was cancelled"))
    }

    pub(crate) fn read_file<T>(&self, uri: &Uri, read: impl Fn(&File) -> Answer<T>) -> Answer<T> {
        self.read(|reading| read(&reading.file(uri)?))
    }
}

impl<'a> Reading<'a> {
    /// As it was when the task came, since the task's positions are in that text.
    pub(crate) fn file(&self, uri: &Uri) -> Answer<File<'a>> {
        let asked = self.task.asked_of.document(uri)?;
        let same = self.world.document(uri).ok().filter(|document| document.revision == asked.revision);
        Ok(self.open(uri.clone(), same.ok_or_else(|| Code::Modified.because("the file has changed"))?))
    }

    pub(crate) fn latest_file(&self, uri: &Uri) -> Answer<File<'a>> {
        Ok(self.open(uri.clone(), self.world.document(uri)?))
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = File<'a>> {
        let all = self.world.documents.iter().map(|(uri, &document)| self.open(Uri(uri.clone()), document));
        all.filter(|file| !file.is_lowered_view)
    }

    fn open(&self, uri: Uri, document: Document) -> File<'a> {
        let Connection { client, scratch, .. } = &*self.task.connection;
        let view = View::of(self.db, document.module).until(&self.task.is_withdrawn);
        File {
            is_lowered_view: scratch.holds(&uri),
            uri,
            document,
            db: self.db,
            view,
            client,
            settings: self.world.settings,
        }
    }
}

#[cfg(test)]
mod tests;
