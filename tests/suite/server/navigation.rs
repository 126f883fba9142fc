//! Definitions, references and highlights.

use serde_json::{Value, json};

use super::{Editor, SAMPLE, URI, large};

impl Editor {
    #[track_caller]
    fn places(&mut self, feature: &str, marked: &str) -> String {
        let found = self.at(feature, marked);
        self.show_all(&found)
    }
}

#[test]
fn each_kind_of_name_leads_to_its_definition_and_its_uses() {
    for text in [SAMPLE.to_owned(), format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")), SAMPLE.replace('\n', "\r")] {
        let mut editor = Editor::open(&text);
        for (marked, definition, all) in [
            ("id\", %|last", "10:%last", "10:%last 11:%last 16:%last"),
            ("ult i32 %\"𝑥 id\"|", "9:%\"𝑥 id\"", "9:%\"𝑥 id\" 11:%\"𝑥 id\" 15:%\"𝑥 id\""),
            ("sub i32 |%count", "7:%count", "7:%count 10:%count"),
            ("label %d|one", "20:done", "12:%done 18:%done 20:done"),
            ("preds = |%entry", "8:entry", "8:entry"),
            ("|@twice", "24:@twice", "16:@twice 24:@twice"),
            ("ptr |@table", "4:@table", "4:@table 15:@table"),
            ("x |%pair", "2:%pair", "2:%pair 4:%pair 15:%pair"),
            ("|#0", "31:#0", "7:#0 31:#0"),
            ("!note |!0", "32:!0", "16:!0 32:!0 34:!0"),
            (") |comdat", "3:$twice", "3:$twice 24:comdat"),
        ] {
            assert_eq!([editor.places("definition", marked), editor.places("references", marked)], [definition, all]);
            assert_eq!(editor.places("documentHighlight", marked), all);
        }
        let kinds = editor.at("documentHighlight", "%count");
        assert_eq!([&kinds[0]["kind"], &kinds[1]["kind"]], [3, 2]);
        let uses =
            editor.try_at("references", editor.find("%count"), json!({ "context": { "includeDeclaration": false } }));
        assert_eq!(editor.show_all(&uses.unwrap()), "10:%count");
        assert_eq!(["ptx_|kernel", "The |kernel"].map(|it| editor.at("definition", it)), [Value::Null, Value::Null]);
    }
}

#[test]
fn a_name_is_found_in_any_spelling_and_never_in_a_string_or_another_function() {
    let mut editor = Editor::open(
        r#"@g = global [2 x i8] c"@g" ; @g
        @gg = global ptr @"\67"
        define ptr @f(i8 %x) { ret ptr @"g", !a !01 }
        define i8 @h(i8 %x) { ret i8 %"x" }
        !1 = !{!"!1", !10} !10 = !{}"#,
    );
    assert_eq!(editor.places("references", "@g"), r#"1:@g 2:@"\67" 3:@"g""#);
    assert_eq!(editor.places("references", "%\"x\""), r#"4:%x 4:%"x""#);
    assert_eq!(editor.places("references", "!01"), "3:!01 5:!1");
}

#[test]
fn a_type_and_a_value_of_one_name_are_told_apart() {
    let mut editor = Editor::open(
        "%0 = type { i8 }
        define %0 @f(%0 %0, { %0, %0 }, ptr byval(%0) %p) {
          %3 = insertvalue { %0, %0 } %1,
            %0
            %0, 1
          ret %0 %0
        }",
    );
    assert_eq!(editor.places("references", "%0"), "1:%0 2:%0 2:%0 2:%0 2:%0 2:%0 3:%0 3:%0 4:%0 6:%0");
    assert_eq!(editor.places("references", "ret %0 |%0"), "2:%0 5:%0 6:%0");
}

#[test]
fn what_has_no_name_is_found_by_its_number() {
    let mut editor = Editor::open(
        "define i32 @f(i32, i32 %named) {
          add i32 %0, 1
          br label %3
          phi i32 [ %2, %1 ]
          ret i32 %4
        }",
    );
    for (marked, begins) in [("%0", "i32, i32"), ("%1", "add"), ("%2", "add"), ("%3", "phi"), ("%4", "phi")] {
        let found = editor.at("definition", marked);
        assert_eq!(editor.bytes(&found[0]["range"]), editor.find(begins)..editor.find(begins), "{marked}");
    }
}

#[test]
fn a_block_is_found_through_its_address() {
    let mut editor = Editor::open(
        "@far = global ptr blockaddress(@f, %to)
        define void @f() { br label %to to: ret void }
        define ptr @g() { br label %to
        to: ret ptr blockaddress(@f, %to) }",
    );
    assert_eq!(editor.places("references", "%to"), "1:%to 2:%to 2:to 4:%to");
    assert_eq!(editor.places("references", "|to: ret ptr"), "3:%to 4:to");
}

#[test]
fn a_declaration_leads_on_to_a_body_in_another_file() {
    let mut editor = Editor::open("declare i128 @twice(i32)\n@use = global ptr @twice");
    assert_eq!(editor.places("definition", "@twice"), "1:@twice");
    editor.client.open("file:///library.ll", SAMPLE);
    let found = editor.at("definition", "@twice");
    assert_eq!((&found[0]["uri"], &found[0]["range"]["start"]["line"]), (&json!("file:///library.ll"), &json!(23)));
    assert_eq!(editor.at("definition", "ptr |@twice")[0]["uri"], URI);
}

#[test]
fn a_half_typed_function_keeps_its_names_and_the_others_their_facts() {
    let mut editor = Editor::open(SAMPLE);
    for (whole, half) in [
        ("sub i32 %count, 1", "su"),
        ("sub i32 %count, 1", "call void @f(i32 %"),
        ("sub i32 %count, 1", "add i32 %\"open"),
        ("  br label %done\n", "  call void @f(\n"),
        ("  ret void\n}", "  ret vo"),
        ("%count) #0 {", "%count, #0 {"),
        ("void @fill", "vod @fill"),
    ] {
        editor.replace(whole, half);
        assert!(editor.diagnostics().contains("[1]"), "{half}");
        let found = ["%inside, label", "label |%done", "i32 |%last)", "|@twice", "getelementptr |%pair"];
        let lines = found.map(|marked| editor.at("definition", marked)[0]["range"]["start"]["line"].take());
        assert_eq!(lines, [10, 19, 9, 23 - usize::from(half == "  ret vo"), 1], "{half}");
        assert!(editor.hover("%inside").ends_with("once this function has no errors."));
        assert!(editor.hover("%long").contains("[0, 4294967296)") && editor.hints().contains("%long"), "{half}");
        editor.set_text(SAMPLE);
    }
}

#[test]
fn in_a_large_file_highlights_stay_near_and_references_do_not() {
    let mut editor = Editor::open(&large());
    let [near, all] = ["documentHighlight", "references"].map(|it| editor.at(it, "!0").as_array().unwrap().len());
    assert!((100..1000).contains(&near) && all == 20_001, "{near} {all}");
}
