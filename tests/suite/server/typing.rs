//! After any edits, in any encoding, the answers are those about a file that has just been opened.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Editor, SAMPLE, URI, modern};
use crate::support::client::span;
use crate::support::damage::damage;
use crate::support::{NVPTX, language_samples, load, rounds};

const FRESH: &str = "file:///fresh.ll";

fn in_encoding(encoding: &str, text: &str) -> Editor {
    let mut capabilities = modern();
    capabilities["general"] = json!({ "positionEncodings": ["ebcdic", encoding] });
    let editor = Editor::with(capabilities, text);
    assert_eq!(editor.encoding, encoding);
    editor
}

#[test]
fn columns_count_what_the_client_asks_for() {
    for (encoding, column) in [("utf-8", 34), ("utf-16", 31), ("utf-32", 30)] {
        let mut editor = in_encoding(encoding, "\r\ndefine i8 @\"é𝑥\"() {    ret i8 %y }");
        assert_eq!(editor.whole("diagnostic")["items"][0]["range"], span([1, column], [1, column + 2]), "{encoding}");
        editor.client.change(URI, 1, json!([{ "range": span([1, column], [1, column + 2]), "text": "0" }]));
        assert_eq!(editor.whole("diagnostic")["items"], json!([]));
    }
}

#[test]
fn changes_apply_in_order_and_may_name_the_line_after_the_last() {
    let mut editor = Editor::open("@a = global i8 0");
    let change = |start, end, text: &str| json!({ "range": span(start, end), "text": text });
    let changes =
        [change([0, 99], [1, 0], "\n@b = global i8 0"), change([1, 1], [1, 2], "𝑥\""), change([1, 2], [1, 2], "\"")];
    editor.client.change(URI, 1, json!(changes));
    assert_eq!(editor.client.about(URI, "documentSymbol", json!({})).unwrap()[1]["name"], "@\"𝑥\"");
}

fn assert_within(symbols: &Value, outer: Option<&std::ops::Range<usize>>, editor: &Editor) {
    for symbol in symbols.as_array().into_iter().flatten() {
        let [bytes, name] = ["range", "selectionRange"].map(|key| editor.bytes(&symbol[key]));
        for (inner, outer) in [(&name, &bytes), (&bytes, outer.unwrap_or(&bytes))] {
            assert!(outer.start <= inner.start && inner.end <= outer.end, "{symbol}\n{}", editor.text);
        }
        assert_within(&symbol["children"], Some(&bytes), editor);
    }
}

/// Nothing panics, every position lies in the text, and the edited file gives what a fresh one does.
fn check(editor: &mut Editor, random: &mut Rng, near: usize) {
    editor.client.open(FRESH, &editor.text.clone());
    let both = |editor: &mut Editor, feature: &str, params: Value| {
        let [edited, fresh] = [URI, FRESH].map(|uri| editor.client.about(uri, feature, params.clone()));
        assert!(
            edited.as_ref().err().is_none_or(|error| error["code"] == -32803),
            "{feature}: {edited:?}\n{}",
            editor.text
        );
        assert!(!format!("{edited:?}").contains("internal error"), "{feature}: {edited:?}\n{}", editor.text);
        assert_eq!(format!("{edited:?}").replace(URI, FRESH), format!("{fresh:?}"), "{feature}\n{}", editor.text);
        edited.unwrap_or_default()
    };
    let whole = json!({ "range": editor.range(0..editor.text.len()) });
    let [report, symbols, tokens, ..] =
        ["diagnostic", "documentSymbol", "semanticTokens/full", "inlayHint", "foldingRange"]
            .map(|it| both(editor, it, whole.clone()));
    assert_within(&symbols, None, editor);
    editor.decode(&tokens, &Value::Null);
    let (db, module) = load(&editor.text, Default::default());
    let errors = report["items"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["severity"] == 1)
        .map(|it| editor.offset(&it["range"]["start"]));
    let expected = db.diagnostics(module).into_iter().filter(|it| it.severity == lowerdb::Severity::Error);
    assert_eq!(errors.collect::<Vec<_>>(), expected.map(|it| it.start.offset).collect::<Vec<_>>(), "{}", editor.text);

    for offset in [near, near + random.usize(..20), random.usize(..=editor.text.len())] {
        let (at, end) =
            (editor.text.floor_char_boundary(offset), editor.text.floor_char_boundary(offset + random.usize(..200)));
        let (position, context) = (editor.position(at), json!({ "includeDeclaration": true, "diagnostics": [] }));
        let params =
            json!({ "position": position, "range": editor.range(at..end), "newName": "new", "context": context });
        for feature in
            "hover definition references completion rename codeAction inlayHint semanticTokens/range".split(' ')
        {
            both(editor, feature, params.clone());
        }
    }
}

#[test]
fn seeded_damage_leaves_the_server_in_step() {
    let mut samples: Vec<_> = language_samples().into_iter().map(|(_, text)| format!("{NVPTX}{text}")).collect();
    samples.extend([SAMPLE.into(), SAMPLE.replace('\n', "\r\n"), format!("\u{feff}{SAMPLE}")]);
    let mut editors = ["utf-8", "utf-16", "utf-32"].map(|encoding| in_encoding(encoding, ""));
    for seed in 0..rounds(44) {
        let (editor, mut random) = (&mut editors[seed as usize % 3], Rng::with_seed(seed));
        editor.set_text(&samples[seed as usize % samples.len()]);
        for _ in 0..4 {
            let edit = damage(&editor.text, &mut random);
            // No position lies between the two halves of a line break.
            let whole =
                |at: usize| at - usize::from(editor.text[..at].ends_with('\r') && editor.text[at..].starts_with('\n'));
            let bytes = whole(edit.removed.start)..whole(edit.removed.end);
            editor.splice(bytes.clone(), &edit.inserted);
            check(editor, &mut random, bytes.start + edit.inserted.len());
        }
    }
}
