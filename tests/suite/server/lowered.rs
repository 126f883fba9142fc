//! The lowered function, as text and in a window.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Editor, SAMPLE, URI, modern};
use crate::support::client::Client;
use crate::support::{NVPTX, definitions, lower};

impl Editor {
    fn lowered(&mut self, marked: &str) -> Result<Value, Value> {
        let at = json!({ "textDocument": { "uri": URI }, "position": self.position(self.find(marked)) });
        self.client.request("lowerdb/lowered", at)
    }

    fn actions(&mut self, marked: &str, only: Value) -> Value {
        let (range, context) =
            (self.range(self.find(marked)..self.find(marked)), json!({ "diagnostics": [], "only": only }));
        self.client.about(URI, "codeAction", json!({ "range": range, "context": context })).unwrap()
    }
}

#[test]
fn a_function_is_lowered_as_in_its_module_even_while_another_is_broken() {
    let (mut editor, module) = (Editor::open(SAMPLE), lower(SAMPLE, Default::default()));
    let [fill, twice] = definitions(&module)[..] else { panic!("{module}") };
    assert_eq!(editor.lowered("define ptx"), Ok(json!({ "text": fill, "function": "fill", "target": "nvptx" })));
    assert_eq!(editor.lowered("%long\n}|").unwrap()["text"], twice);
    assert_eq!([editor.lowered("@table"), editor.lowered("The kernel")], [Ok(Value::Null), Ok(Value::Null)]);

    editor.replace("add i32", "ad i32");
    assert_eq!(editor.lowered("%last").unwrap()["text"], fill);
    assert_eq!(editor.lowered("%sum").unwrap_err()["message"], "@twice has errors, or depends on an item that has");
    editor.replace(NVPTX, "");
    assert!(
        editor.lowered("%last").unwrap_err()["message"].as_str().unwrap().ends_with("the setting `lowerdb.target`")
    );
}

#[test]
fn what_a_pass_refuses_is_an_error_and_the_facts_stay() {
    let mut editor =
        Editor::open(&format!("{NVPTX}define fp128 @f(fp128 %x) {{ %y = fadd fp128 %x, %x ret fp128 %y }}"));
    assert!(editor.diagnostics().starts_with("2:%y = fadd fp128 %x, %x [1] "));
    assert!(editor.hover("%y").contains("%y uses %x"));
}

#[test]
fn the_action_opens_a_file_that_has_no_diagnostics_and_goes_with_the_server() {
    let mut capabilities = modern();
    capabilities["window"] = json!({ "showDocument": { "support": true } });
    let mut editor = Editor::with(capabilities, &SAMPLE.replace("@fill", "@\"../a b\""));
    assert_eq!(
        [editor.actions("@table", Value::Null), editor.actions("%last", json!(["quickfix"]))],
        [json!([]), json!([])]
    );
    let action = editor.actions("%last", Value::Null)[0].take();
    assert_eq!(action["title"], "Open @\"../a b\" lowered for nvptx");
    assert_eq!(editor.client.request("workspace/executeCommand", action["command"].clone()), Ok(Value::Null));

    let shown = editor.answer("window/showDocument", json!({ "success": false }));
    let uri = shown["uri"].as_str().unwrap();
    let path = PathBuf::from(uri.strip_prefix("file://").unwrap());
    let text = std::fs::read_to_string(&path).unwrap();
    assert_eq!(
        (path.ends_with("___a_b.nvptx.ll"), text.trim_end()),
        (true, editor.lowered("%last").unwrap()["text"].as_str().unwrap())
    );
    assert!(editor.told("window/showMessage")["message"].as_str().unwrap().ends_with(path.to_str().unwrap()));
    editor.client.open(uri, &text);
    assert_eq!(editor.client.about(uri, "diagnostic", json!({})).unwrap()["items"], json!([]));
    let unknown = editor.client.request("workspace/executeCommand", json!({ "command": "lowerdb.openLowered" }));
    assert_eq!(unknown.unwrap_err()["code"], -32602);
    drop(editor);
    assert!(!path.parent().unwrap().parent().unwrap().exists());
}

#[test]
fn a_client_that_cannot_show_a_file_edits_it_or_is_told_where_it_is() {
    for applies_edits in [true, false] {
        let mut editor = Editor::with(json!({ "workspace": { "applyEdit": applies_edits } }), SAMPLE);
        let command = editor.actions("%sum", Value::Null)[0].take();
        editor.client.request("workspace/executeCommand", command).unwrap();
        let message = editor.told("window/showMessage");
        let path = message["message"].as_str().unwrap().split_once(" is in ").unwrap().1;
        assert!(std::fs::read_to_string(path).unwrap().starts_with("define i128 @twice("));
        let edit = editor.client.backlog.iter().find(|message| message["method"] == "workspace/applyEdit");
        assert_eq!(
            edit.is_some_and(|it| it["params"]["edit"]["changes"][format!("file://{path}")].is_array()),
            applies_edits
        );
    }
}

#[test]
fn helix_is_shown_the_file_and_may_kill_the_server_after_its_shutdown() {
    let mut client = Client::spawn(&[]);
    client.initialize(json!({ "capabilities": {}, "clientInfo": { "name": "helix" } }));
    client.open(URI, SAMPLE);
    let command = json!({ "command": "lowerdb.openLowered", "arguments": [URI, "twice"] });
    client.request("workspace/executeCommand", command).unwrap();
    let shown = client.receive(|message| message["method"] == "window/showDocument");
    let path = PathBuf::from(&shown["params"]["uri"].as_str().unwrap()["file://".len()..]);
    assert!(path.exists() && client.request("shutdown", Value::Null).is_ok() && !path.exists());
}
