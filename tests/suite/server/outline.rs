//! Symbols, folds and semantic tokens.

use std::fmt::Write;

use expect_test::expect;
use serde_json::{Value, json};

use super::{Editor, SAMPLE, URI, large};
use crate::support::client::Client;

fn lines(range: &Value) -> String {
    let line = |end: &str| range[end]["line"].as_u64().unwrap() + 1;
    format!("{}-{}", line("start"), line("end"))
}

fn write_tree(symbols: &Value, depth: usize, text: &mut String) {
    for symbol in symbols.as_array().into_iter().flatten() {
        let (name, detail) = (symbol["name"].as_str().unwrap(), symbol["detail"].as_str().unwrap_or_default());
        *text += format!("{:depth$}{name} kind {} lines {} {detail}", "", symbol["kind"], lines(&symbol["range"]))
            .trim_end();
        text.push('\n');
        write_tree(&symbol["children"], depth + 2, text);
    }
}

fn names(symbols: &Value) -> Vec<&str> {
    symbols.as_array().unwrap().iter().map(|symbol| symbol["name"].as_str().unwrap()).collect()
}

#[test]
fn the_outline_is_a_tree_or_for_an_older_client_a_list() {
    let (text, mut tree) = (format!("{SAMPLE}declare void @_Z7barrierj(i32)"), String::new());
    write_tree(&Editor::open(&text).whole("documentSymbol"), 0, &mut tree);
    expect![[r#"
        %pair kind 23 lines 2-2
        $twice kind 3 lines 3-3
        @table kind 14 lines 4-4
        @fill kind 12 lines 7-22
          %out kind 13 lines 7-7
          %count kind 13 lines 7-7
          %entry kind 20 lines 8-12
            %"𝑥 id" kind 13 lines 9-9
            %last kind 13 lines 10-10
            %inside kind 13 lines 11-11
          %write kind 20 lines 14-18
            %cell kind 13 lines 15-15
            %wide kind 13 lines 16-16
          %done kind 20 lines 20-21
        @twice kind 12 lines 24-28
          %value kind 13 lines 24-24
          %0 kind 20 lines 25-27
            %sum kind 13 lines 25-25
            %long kind 13 lines 26-26
        @llvm.nvvm.read.ptx.sreg.tid.x kind 12 lines 30-30
        #0 kind 7 lines 31-31
        !0 kind 19 lines 32-32
        !1 kind 19 lines 33-33
        !notes kind 19 lines 34-34
        @_Z7barrierj kind 12 lines 35-35 barrier(unsigned int)
    "#]]
    .assert_eq(&tree);
    let list = Editor::with(json!({}), &text).whole("documentSymbol");
    assert_eq!(names(&list).len(), tree.lines().count());
    let last = &list[names(&list).iter().position(|name| *name == "%last").unwrap()];
    assert_eq!((&last["containerName"], lines(&last["location"]["range"])), (&json!("@fill"), "10-10".into()));
}

#[test]
fn a_search_covers_the_open_files_with_the_closest_match_first() {
    let mut editor = Editor::open(SAMPLE);
    editor.client.open("file:///other.ll", "declare void @the.widest.ice()\ndeclare void @Twice.more()");
    let mut search = |query: &str| editor.client.request("workspace/symbol", json!({ "query": query })).unwrap();
    let found = search("twice");
    assert_eq!(names(&found), ["$twice", "@twice", "@Twice.more", "@the.widest.ice"]);
    assert_eq!(
        (&found[2]["location"]["uri"], lines(&found[2]["location"]["range"])),
        (&json!("file:///other.ll"), "2-2".into())
    );
    assert_eq!(names(&search("@twice")), ["@twice", "@Twice.more", "@the.widest.ice"]);
    assert_eq!((names(&search("0")), names(&search("!0"))), (vec!["#0"], vec!["!0"]));
}

#[test]
fn functions_blocks_and_runs_of_items_fold() {
    let folds = |capabilities| {
        let folds = Editor::with(capabilities, SAMPLE).whole("foldingRange");
        let each = folds
            .as_array()
            .unwrap()
            .iter()
            .map(|it| ["startLine", "endLine"].map(|end| it[end].as_u64().unwrap() + 1));
        each.collect::<Vec<_>>()
    };
    assert_eq!(folds(json!({})), [[7, 22], [8, 12], [14, 18], [20, 21], [24, 28], [25, 27], [32, 34]]);
    assert_eq!(
        folds(json!({ "textDocument": { "foldingRange": { "rangeLimit": 3 } } })),
        [[7, 22], [24, 28], [32, 34]]
    );
}

impl Editor {
    /// Each token's text, type and modifiers, with a line for each line.
    pub(super) fn decode(&self, tokens: &Value, legend: &Value) -> String {
        let data: Vec<usize> = serde_json::from_value(tokens["data"].clone()).unwrap();
        let (mut line, mut column, mut text) = (0, 0, String::new());
        for &[down, right, width, kind, modifiers] in data.as_chunks().0 {
            (line, column) = (line + down, right + if down == 0 { column } else { 0 });
            let bytes = self.bytes(&crate::support::client::span([line, column], [line, column + width]));
            let (gap, kind) =
                (if down > 0 { "\n" } else { " " }, legend["tokenTypes"][kind].as_str().unwrap_or_default());
            write!(text, "{gap}{}/{kind}{}", &self.text[bytes], ["", "=", "@", "=@"][modifiers]).unwrap();
        }
        text.trim_start().to_owned()
    }
}

#[test]
fn every_token_has_its_class() {
    let legend =
        Client::spawn(&[]).initialize(json!({ "capabilities": {} }))["semanticTokensProvider"]["legend"].take();
    assert_eq!(legend["tokenModifiers"], json!(["definition", "static"]));
    let mut editor = Editor::open(
        "; 𝑥\r\n%T = type { i8 } /* two\r\nlines */ $c = comdat any\r
        @g = global %T zeroinitializer, section \"é\", comdat($c)\r
        define float @f(ptr %p) #0 {\r
        a: %x = load float, ptr @g, !dbg !0\r
          #dbg_value(ptr @f, !0, !DIExpression(), !{})\r
          br label %a ; preds = %a\r
        }\r
        !0 = !DILocation(line: 1) ; end",
    );
    let whole = editor.whole("semanticTokens/full");
    expect![[r#"
        ; 𝑥/comment
        %T/struct= type/keyword i8/type /* two/comment
        lines *//comment $c/namespace= comdat/keyword any/keyword
        @g/variable=@ global/keyword %T/struct zeroinitializer/keyword section/keyword "é"/string comdat/keyword $c/namespace
        define/keyword float/type @f/function= ptr/type %p/parameter= #0/decorator
        a/label= %x/variable= load/keyword float/type ptr/type @g/variable@ !dbg/property !0/macro
        #dbg_value/keyword ptr/type @f/function !0/macro !DIExpression/property
        br/keyword label/type %a/label ; preds = %a/comment
        !0/macro= !DILocation/property line/property 1/number ; end/comment"#]].assert_eq(&editor.decode(&whole, &legend));
    for (from, to, expected) in [
        ("lines", " = comdat", "/* two/comment\nlines *//comment $c/namespace="),
        ("a: %x", " = load", "a/label= %x/variable="),
    ] {
        let range = editor.range(editor.find(from)..editor.find(to));
        let part = editor.client.about(URI, "semanticTokens/range", json!({ "range": range })).unwrap();
        assert_eq!(editor.decode(&part, &legend), expected);
    }
}

#[test]
fn a_large_file_gets_less_detail() {
    let mut editor = Editor::open(&large());
    let symbols = editor.whole("documentSymbol");
    assert!(names(&symbols).len() == 20_003 && symbols[1]["children"].is_null());
    assert_eq!(names(&editor.client.request("workspace/symbol", json!({ "query": "" })).unwrap()).len(), 1000);
    let refusal = editor.client.about(URI, "semanticTokens/full", json!({})).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("4 MiB"));

    editor.replace("%id, 12345\n", "%id, 7\n");
    let (hints, edited) = (editor.whole("inlayHint"), 4 + 7 * 12345);
    let lines: Vec<_> =
        hints.as_array().unwrap().iter().map(|hint| hint["position"]["line"].as_u64().unwrap()).collect();
    assert!(lines.contains(&edited) && lines.iter().all(|line| line.abs_diff(edited) < 3000));
}
