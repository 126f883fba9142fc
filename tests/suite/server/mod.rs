//! `lowerdb lsp`, through its protocol.

mod completion;
mod hover;
mod lowered;
mod navigation;
mod outline;
mod protocol;
mod rename;
mod typing;

use std::ops::Range;

use serde_json::{Value, json};

use crate::support::client::Client;

const URI: &str = "file:///project/kernel.ll";

/// One of each kind of name, and facts of each kind.
const SAMPLE: &str = r#"target triple = "nvptx64-nvidia-cuda"
%pair = type { i8, i64 }
$twice = comdat any
@table = global [4 x %pair] zeroinitializer

; The kernel.
define ptx_kernel void @fill(ptr %out, i32 %count) #0 {
entry:
  %"𝑥 id" = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %last = sub i32 %count, 1 ; uniform
  %inside = icmp ult i32 %"𝑥 id", %last
  br i1 %inside, label %write, label %done

write:                         ; preds = %entry
  %cell = getelementptr %pair, ptr @table, i32 %"𝑥 id"
  %wide = call i128 @twice(i32 %last), !note !0
  store i128 %wide, ptr %cell
  br label %done

done:
  ret void
}

define i128 @twice(i32 %value) comdat {
  %sum = add i32 %value, %value
  %long = zext i32 %sum to i128
  ret i128 %long
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
attributes #0 = { "nvvm.reqntid"="128" }
!0 = !{!1}
!1 = !{}
!notes = !{!0}
"#;

/// A client with one file, and its own copy of the text.
struct Editor {
    client: Client,
    text: String,
    encoding: String,
    version: u64,
}

fn modern() -> Value {
    json!({
        "textDocument": {
            "diagnostic": {},
            "hover": { "contentFormat": ["markdown"] },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "codeAction": { "codeActionLiteralSupport": {} },
        },
    })
}

impl Editor {
    fn open(text: &str) -> Self {
        Self::with(modern(), text)
    }

    fn with(capabilities: Value, text: &str) -> Self {
        let mut client = Client::spawn(&[]);
        let encoding =
            client.initialize(json!({ "capabilities": capabilities }))["positionEncoding"].as_str().unwrap().to_owned();
        client.open(URI, text);
        Self { client, text: text.to_owned(), encoding, version: 0 }
    }

    fn width(&self, text: &str) -> usize {
        match &*self.encoding {
            "utf-8" => text.len(),
            "utf-16" => text.encode_utf16().count(),
            _ => text.chars().count(),
        }
    }

    fn line_starts(&self) -> Vec<usize> {
        let breaks = self.text.match_indices(['\n', '\r']).filter(|&(at, _)| !self.text[at..].starts_with("\r\n"));
        [0].into_iter().chain(breaks.map(|(at, _)| at + 1)).collect()
    }

    fn position(&self, offset: usize) -> Value {
        let (line, start) = self.line_starts().into_iter().enumerate().rfind(|&(_, start)| start <= offset).unwrap();
        json!({ "line": line, "character": self.width(&self.text[start..offset]) })
    }

    fn range(&self, bytes: Range<usize>) -> Value {
        json!({ "start": self.position(bytes.start), "end": self.position(bytes.end) })
    }

    #[track_caller]
    fn offset(&self, position: &Value) -> usize {
        let start = self.line_starts()[position["line"].as_u64().unwrap() as usize];
        let mut offsets = (start..=self.text.len()).filter(|&offset| self.text.is_char_boundary(offset));
        offsets.find(|&offset| position["character"] == self.width(&self.text[start..offset])).unwrap()
    }

    #[track_caller]
    fn bytes(&self, range: &Value) -> Range<usize> {
        self.offset(&range["start"])..self.offset(&range["end"])
    }

    /// The first place with this text, or where `|` stands in it.
    #[track_caller]
    fn find(&self, marked: &str) -> usize {
        self.text.find(&marked.replace('|', "")).unwrap_or_else(|| panic!("no {marked}"))
            + marked.find('|').unwrap_or(0)
    }

    /// The line, counted from 1, and the text.
    fn show(&self, range: &Value) -> String {
        format!("{}:{}", range["start"]["line"].as_u64().unwrap() + 1, &self.text[self.bytes(range)])
    }

    /// Of anything that has a range.
    fn show_all(&self, list: &Value) -> String {
        list.as_array().unwrap().iter().map(|it| self.show(&it["range"])).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn try_at(&mut self, feature: &str, offset: usize, mut params: Value) -> Result<Value, Value> {
        params["position"] = self.position(offset);
        self.client.about(URI, feature, params)
    }

    #[track_caller]
    fn at(&mut self, feature: &str, marked: &str) -> Value {
        self.try_at(feature, self.find(marked), json!({ "context": { "includeDeclaration": true } })).unwrap()
    }

    #[track_caller]
    fn whole(&mut self, feature: &str) -> Value {
        self.client.about(URI, feature, json!({ "range": self.range(0..self.text.len()) })).unwrap()
    }

    fn splice(&mut self, bytes: Range<usize>, text: &str) {
        self.version += 1;
        self.client.change(URI, self.version, json!([{ "range": self.range(bytes.clone()), "text": text }]));
        self.text.replace_range(bytes, text);
    }

    #[track_caller]
    fn replace(&mut self, old: &str, new: &str) {
        self.splice(self.find(old)..self.find(old) + old.len(), new);
    }

    fn set_text(&mut self, text: &str) {
        self.version += 1;
        self.client.change(URI, self.version, json!([{ "text": text }]));
        self.text = text.to_owned();
    }

    /// One line for each.
    fn diagnostics(&mut self) -> String {
        let report = self.whole("diagnostic");
        let line = |it: &Value| {
            format!("{} [{}] {}\n", self.show(&it["range"]), it["severity"], it["message"].as_str().unwrap())
        };
        report["items"].as_array().unwrap().iter().map(line).collect()
    }

    #[track_caller]
    fn hover(&mut self, marked: &str) -> String {
        self.at("hover", marked)["contents"]["value"].as_str().unwrap_or("nothing").to_owned()
    }

    /// Each with the text before it on its line.
    fn hints(&mut self) -> String {
        let hints = self.whole("inlayHint");
        let line = |hint: &Value| {
            let before = self.text[..self.offset(&hint["position"])].rsplit('\n').next().unwrap();
            format!("{} <{}>\n", before.trim_start(), hint["label"].as_str().unwrap())
        };
        hints.as_array().unwrap().iter().map(line).collect()
    }

    /// The parameters of the next such message from the server.
    #[track_caller]
    fn told(&mut self, method: &str) -> Value {
        self.client.receive(|message| message["method"] == method)["params"].take()
    }

    /// The same for a request, which gets this result.
    #[track_caller]
    fn answer(&mut self, method: &str, result: Value) -> Value {
        let mut request = self.client.receive(|message| message["method"] == method);
        self.client.send_body(json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }).to_string());
        request["params"].take()
    }
}

/// A module past the size at which the answers about a whole file leave out details.
fn large() -> String {
    let text = crate::support::kernels(20_000);
    assert!(text.len() > 4 << 20);
    text
}
