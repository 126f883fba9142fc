//! The life of a connection, bad messages, pushed diagnostics and settings.

use std::io::Write;

use serde_json::{Value, json};

use super::{Editor, SAMPLE, URI, large, modern};
use crate::support::client::{Client, span};

fn code(reply: Result<Value, Value>) -> i64 {
    reply.unwrap_err()["code"].as_i64().unwrap()
}

fn status(mut client: Client) -> Option<i32> {
    client.child.wait().unwrap().code()
}

#[test]
fn a_connection_begins_and_ends_in_order() {
    let mut client = Client::spawn(&["--stdio"]);
    client.open(URI, "dropped");
    assert_eq!(code(client.about(URI, "documentSymbol", json!({}))), -32002);
    assert_eq!(code(client.request("initialize", json!(7))), -32602);
    assert_eq!(client.initialize(json!({ "capabilities": {} }))["positionEncoding"], "utf-16");
    assert_eq!(code(client.request("initialize", json!({ "capabilities": {} }))), -32600);
    assert_eq!(code(client.about(URI, "documentSymbol", json!({}))), -32602);

    client.open(URI, SAMPLE);
    let earlier = client.start("textDocument/documentSymbol", json!({ "textDocument": { "uri": URI } }));
    assert_eq!(client.request("shutdown", Value::Null), Ok(Value::Null));
    assert!(client.backlog.iter().any(|reply| reply["id"] == earlier && reply["result"].is_array()));
    assert_eq!(code(client.about(URI, "documentSymbol", json!({}))), -32600);
    client.notify("exit", Value::Null);
    assert_eq!(status(client), Some(0));
}

#[test]
fn an_end_without_a_shutdown_is_a_failure() {
    let [mut exits, mut vanishes] = [(); 2].map(|()| Editor::open(SAMPLE).client);
    exits.notify("exit", Value::Null);
    vanishes.input.take().unwrap().write_all(b"Content-Length: 100\r\n\r\n{").unwrap();
    assert_eq!([exits, vanishes].map(status), [Some(1); 2]);
}

#[test]
fn a_malformed_message_gets_an_error_and_the_next_an_answer() {
    let mut editor = Editor::open(SAMPLE);
    let deep =
        format!(r#"{{"id": 9, "method": "workspace/symbol", "params": {}{}}}"#, "[".repeat(99_999), "]".repeat(99_999));
    for (body, id, expected) in [
        (&b"{"[..], Value::Null, -32700),
        (b"", Value::Null, -32700),
        (b"{\"id\": 1, \"method\": \"\xff\"}", Value::Null, -32700),
        (b"7", Value::Null, -32600),
        (b"[1, \"shutdown\", null, null, null]", Value::Null, -32600),
        (br#"{"id": {}, "method": "shutdown"}"#, Value::Null, -32600),
        (br#"{"id": "a"}"#, json!("a"), -32600),
        (br#"{"id": 5, "method": 6}"#, json!(5), -32600),
        (br#"{"id": 9007199254740993, "method": "$/none"}"#, json!(9007199254740993u64), -32601),
        (br#"{"id": 7, "method": "textDocument/hover"}"#, json!(7), -32602),
        (br#"{"id": 8, "method": "textDocument/hover", "params": {"position": {"line": -1}}}"#, json!(8), -32602),
        (deep.as_bytes(), json!(9), -32602),
    ] {
        editor.client.send_body(body);
        assert_eq!(code(editor.client.reply(id)), expected, "{}", body.escape_ascii());
    }
    for frame in ["Content-Type: x\r\n\r\n{}", "Content-Length: 1\r\n\r\n{}", "content-length: 99999999999\r\n\r\n{}"] {
        editor.client.input.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
        assert_eq!(code(editor.client.reply(Value::Null)), -32700, "{frame}");
        assert_eq!(editor.diagnostics(), "");
    }
    assert_eq!(editor.client.backlog, [] as [Value; 0]);
}

#[test]
fn a_malformed_change_is_reported_and_changes_nothing() {
    let mut editor = Editor::open(SAMPLE);
    editor.client.change(URI, 1, json!([{ "range": { "start": 1 }, "text": "?" }]));
    assert!(editor.told("window/showMessage")["message"].as_str().unwrap().contains("malformed"));
    editor.client.change("file:///other.ll", 1, json!([]));
    assert!(editor.told("window/showMessage")["message"].as_str().unwrap().contains("other.ll is not open"));
    editor.client.notify("$/unknown", json!(1));
    assert_eq!((editor.diagnostics(), editor.client.backlog.len()), (String::new(), 0));
}

#[test]
fn a_line_past_the_end_is_an_error_and_a_column_past_it_is_the_end() {
    let mut editor = Editor::open("define void @f() { ret void }\n@g = global ptr @f");
    let past = span([2, 0], [3, 0]);
    let params = json!({ "position": past["start"], "range": past, "newName": "x", "context": { "includeDeclaration": true, "diagnostics": [] } });
    let features = "hover definition references documentHighlight prepareRename rename completion inlayHint codeAction";
    for feature in features.split(' ').chain(["semanticTokens/range"]) {
        assert_eq!(code(editor.client.about(URI, feature, params.clone())), -32602, "{feature}");
    }
    let far = editor.client.about(URI, "definition", json!({ "position": { "line": 1, "character": u32::MAX } }));
    assert_eq!(editor.show_all(&far.unwrap()), "1:@f");
    assert_eq!(editor.client.about(URI, "inlayHint", json!({ "range": span([0, 0], [9, 0]) })), Ok(json!([])));
    assert_eq!(code(editor.client.about(URI, "inlayHint", json!({ "range": span([1, 0], [0, 0]) }))), -32602);
}

#[test]
fn each_request_has_one_reply_whatever_overtakes_it() {
    let mut editor = Editor::open(&large());
    let uses = json!({ "textDocument": { "uri": URI }, "position": editor.position(editor.find("#0")), "context": { "includeDeclaration": false } });
    let cancelled = editor.client.start("textDocument/references", uses.clone());
    editor.client.notify("$/cancelRequest", json!({ "id": cancelled }));
    let outdated = editor.client.start("textDocument/references", uses.clone());
    editor.replace("%id, 0\n", "%id, 1\n");
    let undisturbed = editor.client.start("textDocument/references", uses);
    editor.client.open("file:///other.ll", SAMPLE);
    let count =
        |reply: Result<Value, Value>| reply.map(|it| it.as_array().unwrap().len()).map_err(|it| it["code"].as_i64());
    // The server may be quicker than the next message.
    assert!([Err(Some(-32800)), Ok(20_000)].contains(&count(editor.client.reply(cancelled))));
    assert!([Err(Some(-32801)), Ok(20_000)].contains(&count(editor.client.reply(outdated))));
    assert_eq!(count(editor.client.reply(undisturbed)), Ok(20_000));
    assert_eq!((editor.diagnostics(), editor.client.backlog.len()), (String::new(), 0));
}

#[test]
fn a_client_that_does_not_ask_is_sent_the_diagnostics_of_each_file() {
    const PUBLISH: &str = "textDocument/publishDiagnostics";
    let mut editor = Editor::with(json!({}), SAMPLE);
    assert_eq!(editor.told(PUBLISH), json!({ "uri": URI, "version": 0, "diagnostics": [] }));
    for round in 0..30 {
        editor.replace("add i32 %value", &format!("add i32 %value{round}"));
        editor.client.open("file:///other.ll", "oops");
    }
    let mut versions = vec![0];
    while versions.last() != Some(&30) {
        let published = editor.client.receive(|message| message["params"]["uri"] == URI)["params"].take();
        versions.push(published["version"].as_u64().unwrap());
        assert_eq!(published["diagnostics"].as_array().unwrap().len(), 1);
    }
    assert!(versions.is_sorted(), "{versions:?}");
    assert_eq!(editor.told(PUBLISH)["diagnostics"][0]["range"], span([0, 0], [0, 4]));
    editor.client.notify("textDocument/didClose", json!({ "textDocument": { "uri": URI } }));
    assert_eq!(
        editor.client.receive(|it| it["params"]["uri"] == URI)["params"],
        json!({ "uri": URI, "diagnostics": [] })
    );
    assert_eq!(code(editor.client.about(URI, "foldingRange", json!({}))), -32602);
}

#[test]
fn of_very_many_diagnostics_those_near_the_last_change_are_sent() {
    let mut editor = Editor::open(&crate::support::kernels(1200).replace("add i32", "ad i32"));
    editor.replace("%id, 1199", "%id, 1");
    let items = editor.whole("diagnostic")["items"].take();
    assert!(items[0]["message"].as_str().unwrap().ends_with("(200 more errors and warnings are not shown)"));
    assert_eq!(editor.show(&items[999]["range"]), format!("{}:ad", 5 + 7 * 1199));
}

#[test]
fn the_target_comes_from_the_settings_the_command_line_or_the_triple() {
    let target = |arguments: &[&str], options: Value| {
        let mut client = Client::spawn(arguments);
        client.initialize(json!({ "capabilities": modern(), "initializationOptions": options }));
        client.open(URI, SAMPLE);
        let at = json!({ "textDocument": { "uri": URI }, "position": { "line": 8, "character": 0 } });
        client.request("lowerdb/lowered", at).unwrap()["target"].take()
    };
    assert_eq!(target(&[], Value::Null), "nvptx");
    assert_eq!(target(&["--target", "dxil"], json!({ "target": "auto" })), "dxil");
    assert_eq!(target(&["--target", "dxil"], json!({ "target": "vulkan" })), "vulkan");
    assert_eq!(target(&[], json!({ "lowerdb": { "target": "opencl" } })), "opencl");
}

#[test]
fn new_settings_are_fetched_or_taken_and_the_client_is_told_to_ask_again() {
    let mut capabilities = modern();
    let refreshes = json!({ "refreshSupport": true });
    capabilities["workspace"] = json!({ "configuration": true, "inlayHint": refreshes, "diagnostics": refreshes });
    let mut editor = Editor::with(capabilities, &SAMPLE.replace("%\"𝑥 id\", %last", "%\"𝑥 id\", 200"));
    assert!(editor.diagnostics().contains("[2] the kernel's launch bounds make this comparison always true"));
    let asked =
        editor.answer("workspace/configuration", json!([{ "hazards": false, "inlayHints": { "divergence": false } }]));
    assert_eq!(asked, json!({ "items": [{ "section": "lowerdb" }] }));
    editor.answer("workspace/diagnostic/refresh", Value::Null);
    editor.answer("workspace/inlayHint/refresh", Value::Null);
    assert_eq!(editor.diagnostics(), "");
    assert!(editor.hints().contains("<always true>") && !editor.hints().contains("divergent"));

    let mut configure =
        |settings| editor.client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    configure(json!({ "lowerdb": { "inlayHints": { "ranges": false } } }));
    configure(json!({ "lowerdb": { "target": "x86" } }));
    configure(Value::Null);
    assert!(
        editor.told("window/showMessage")["message"].as_str().unwrap().contains("\"x86\" is not one of auto, nvptx")
    );
    editor.answer("workspace/configuration", json!([null]));
    assert!(editor.hints().contains("<divergent>") && !editor.hints().contains("always"));
}
