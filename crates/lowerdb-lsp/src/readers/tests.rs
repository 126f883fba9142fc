//! Requests that no client can make: ones that panic, and ones that never end by themselves.

use std::io::{BufReader, PipeReader};
use std::sync::mpsc::Receiver;

use serde_json::{Value, json};

use super::*;
use crate::settings::Settings;
use crate::workspace::Workspace;

struct Bench {
    workspace: Workspace,
    readers: Readers,
    replies: BufReader<PipeReader>,
}

fn uri(name: &str) -> Uri {
    Uri(name.into())
}

impl Bench {
    fn new() -> Self {
        let (replies, output) = std::io::pipe().unwrap();
        let mut workspace = Workspace::new(Database::new(), Settings::new(None));
        ["a", "b"].iter().for_each(|name| workspace.open(&uri(name), 0, "declare void @f()").unwrap());
        let (client, outbox, latest) =
            (Client::of(&Value::Null, &Value::Null), Arc::new(Outbox::new(output)), workspace.latest.clone());
        let readers = Readers::new(Connection { client, outbox, latest, scratch: Scratch::default() });
        Self { workspace, readers, replies: BufReader::new(replies) }
    }

    /// Reads the file `a` until the file `b` is empty. Gives a message for each try.
    fn start_endless(&self) -> Receiver<()> {
        let (tries, tried) = channel();
        self.readers.answer(json!(1), move |task| {
            task.read(|reading| {
                let (file, other) = (reading.file(&uri("a"))?, reading.latest_file(&uri("b"))?);
                tries.send(()).unwrap();
                while other.view.size() > 0 {
                    file.view.outline(false).count();
                }
                Ok("done")
            })
        });
        tried.recv().unwrap();
        tried
    }

    fn reply(&mut self) -> Value {
        serde_json::from_slice(&crate::transport::read_body(&mut self.replies).unwrap().unwrap()).unwrap()
    }
}

#[test]
fn a_panic_is_the_reply_to_its_request_and_costs_no_thread() {
    let mut bench = Bench::new();
    for id in 0..2 * THREADS {
        bench.readers.answer::<()>(json!(id), |task| task.read(|_| panic!("on purpose")));
        let error = json!({ "code": Code::Internal as i32, "message": "internal error in lowerdb: on purpose" });
        assert_eq!(bench.reply(), json!({ "jsonrpc": "2.0", "id": id, "error": error }));
    }
    bench.workspace.open(&uri("a"), 1, "new").unwrap();
    bench.readers.answer(json!("next"), |task| task.read_file(&uri("a"), |file| Ok(file.view.size())));
    assert_eq!(bench.reply()["result"], 3);
}

#[test]
fn a_slow_request_holds_up_no_other_and_ends_with_a_change_to_its_file() {
    let mut bench = Bench::new();
    let _tried = bench.start_endless();
    bench.readers.answer(json!(2), |task| task.read_file(&uri("a"), |file| Ok(file.view.size())));
    assert_eq!(bench.reply()["id"], 2);
    bench.workspace.open(&uri("a"), 1, "").unwrap();
    assert_eq!(bench.reply()["error"]["code"], Code::Modified as i32);
}

#[test]
fn a_change_to_another_file_has_a_request_begin_again() {
    let mut bench = Bench::new();
    let tried = bench.start_endless();
    bench.workspace.open(&uri("b"), 1, "").unwrap();
    assert_eq!((&bench.reply()["result"], tried.iter().count()), (&json!("done"), 1));
}

#[test]
fn a_cancelled_request_has_one_reply_and_stops() {
    let mut bench = Bench::new();
    let tried = bench.start_endless();
    bench.readers.cancel(&json!(1));
    bench.readers.cancel(&json!(1));
    assert_eq!((&bench.reply()["error"]["code"], tried.iter().count()), (&json!(Code::Cancelled as i32), 0));
    bench.readers.answer(json!(1), |_| Ok("again"));
    assert_eq!(bench.reply()["result"], "again");
}
