//! The editor's side of the protocol, talking to the executable. The benchmarks use it too.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// Only a server that hangs takes so long.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Client {
    pub child: Child,
    /// `None` closes it.
    pub input: Option<ChildStdin>,
    output: Receiver<Value>,
    /// The messages that came while another was awaited.
    pub backlog: VecDeque<Value>,
    requests: u64,
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&length| length > 0)?;
    }
    let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}

impl Client {
    pub(crate) fn spawn(arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lowerdb"));
        let mut child =
            command.arg("lsp").args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let ((messages, output), mut stdout) = (channel(), BufReader::new(child.stdout.take().unwrap()));
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut stdout)).try_for_each(|it| messages.send(it))
        });
        Self { input: child.stdin.take(), child, output, backlog: VecDeque::new(), requests: 0 }
    }

    /// Gives the server's capabilities.
    pub(crate) fn initialize(&mut self, params: Value) -> Value {
        let mut greeting = self.request("initialize", params).unwrap();
        self.notify("initialized", json!({}));
        greeting["capabilities"].take()
    }

    pub(crate) fn send_body(&mut self, body: impl AsRef<[u8]>) {
        let header = format!("Content-Length: {}\r\n\r\n", body.as_ref().len());
        self.input.as_mut().unwrap().write_all(&[header.as_bytes(), body.as_ref()].concat()).unwrap();
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send_body(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Gives its id.
    pub(crate) fn start(&mut self, method: &str, params: Value) -> u64 {
        self.requests += 1;
        self.send_body(
            json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params }).to_string(),
        );
        self.requests
    }

    /// The first message that is wanted.
    #[track_caller]
    pub(crate) fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.backlog.iter().position(&is_wanted) {
                return self.backlog.remove(index).unwrap();
            }
            self.backlog.push_back(self.output.recv_timeout(PATIENCE).expect("the server should answer"));
        }
    }

    /// The result, or the error.
    #[track_caller]
    pub(crate) fn reply(&mut self, id: impl Into<Value>) -> Result<Value, Value> {
        let id = id.into();
        let mut reply = self.receive(|message| message.get("id") == Some(&id) && message.get("method").is_none());
        reply.get_mut("result").map(Value::take).ok_or_else(|| reply["error"].take())
    }

    #[track_caller]
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.start(method, params);
        self.reply(id)
    }

    pub(crate) fn open(&mut self, uri: &str, text: &str) {
        self.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": uri, "languageId": "llvm", "version": 0, "text": text } }),
        );
    }

    pub(crate) fn change(&mut self, uri: &str, version: u64, changes: Value) {
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": changes }),
        );
    }

    /// A request about a file.
    #[track_caller]
    pub(crate) fn about(&mut self, uri: &str, feature: &str, mut params: Value) -> Result<Value, Value> {
        params["textDocument"] = json!({ "uri": uri });
        self.request(&format!("textDocument/{feature}"), params)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.input.take();
        _ = self.child.wait();
    }
}

pub(crate) fn span([start_line, start]: [usize; 2], [end_line, end]: [usize; 2]) -> Value {
    json!({ "start": { "line": start_line, "character": start }, "end": { "line": end_line, "character": end } })
}
