//! Writes messages on a thread of its own, so that a client that is slow to read holds up no change.

use std::collections::HashMap;
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use lsp_types::{MessageType, Notification, Request, ShowMessageNotification, ShowMessageParams};
use parking_lot::Mutex;
use serde::Serialize;

use crate::fault::{Answer, Fault};
use crate::transport::Id;

/// What the reply to one of the server's own requests is wanted for.
pub(crate) enum Awaited {
    Nothing,
    Settings,
    /// To tell the user this, if the client says that it has failed.
    Success(String),
}

pub(crate) struct Outbox {
    /// `None` ends the thread.
    bodies: Sender<Option<Vec<u8>>>,
    writer: Mutex<Option<JoinHandle<()>>>,
    awaited: Mutex<HashMap<u64, Awaited>>,
    requests: AtomicU64,
}

#[derive(Serialize)]
struct Envelope<'a, T> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<&'a str>,
    #[serde(flatten)]
    content: Option<Content<T>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Content<T> {
    Params(T),
    Result(T),
    Error(Fault),
}

fn body<T: Serialize>(id: Option<&Id>, method: Option<&str>, content: Option<Content<T>>) -> Vec<u8> {
    serde_json::to_vec(&Envelope { jsonrpc: "2.0", id, method, content }).expect("every key of a message is a string")
}

pub(crate) fn reply_body<T: Serialize>(id: &Id, answer: Answer<T>) -> Vec<u8> {
    body(Some(id), None, Some(answer.map_or_else(Content::Error, Content::Result)))
}

impl Outbox {
    pub(crate) fn new(mut output: impl Write + Send + 'static) -> Self {
        let (bodies, queue) = channel::<Option<Vec<u8>>>();
        // If the client has gone, the end of its input ends the server.
        let write_all = move || {
            _ = queue.into_iter().map_while(|body| body).try_for_each(|body| {
                output.write_all(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), &body].concat())?;
                output.flush()
            })
        };
        let writer = Mutex::new(Some(std::thread::spawn(write_all)));
        Self { bodies, writer, awaited: Mutex::default(), requests: AtomicU64::new(0) }
    }

    pub(crate) fn post(&self, body: Vec<u8>) {
        _ = self.bodies.send(Some(body));
    }

    pub(crate) fn reply<T: Serialize>(&self, id: &Id, answer: Answer<T>) {
        self.post(reply_body(id, answer));
    }

    pub(crate) fn refuse(&self, id: &Id, fault: Fault) {
        self.reply::<()>(id, Err(fault));
    }

    pub(crate) fn notify<N: Notification>(&self, params: N::Params) {
        self.post(body(None, Some(N::METHOD.as_str()), Some(Content::Params(params))));
    }

    pub(crate) fn tell_user(&self, kind: MessageType, message: &str) {
        self.notify::<ShowMessageNotification>(ShowMessageParams { kind, message: format!("lowerdb: {message}") });
    }

    /// `params` is `None` for a request that takes none.
    pub(crate) fn ask<R: Request>(&self, params: Option<R::Params>, awaited: Awaited) {
        let id = self.requests.fetch_add(1, Ordering::Relaxed);
        self.awaited.lock().insert(id, awaited);
        self.post(body(Some(&id.into()), Some(R::METHOD.as_str()), params.map(Content::Params)));
    }

    pub(crate) fn take_awaited(&self, id: &Id) -> Awaited {
        id.as_u64().and_then(|id| self.awaited.lock().remove(&id)).unwrap_or(Awaited::Nothing)
    }

    /// Waits until all that has been sent is written.
    pub(crate) fn close(&self) {
        _ = self.bodies.send(None);
        self.writer.lock().take().map(JoinHandle::join);
    }
}
