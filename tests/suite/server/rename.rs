//! After a rename, LLVM reads the same program.

use expect_test::expect;
use serde_json::{Value, json};

use super::{Editor, SAMPLE, URI};
use crate::support::{assert_same, language_samples, llvm};

impl Editor {
    /// Applies the edits, or gives the message.
    fn rename(&mut self, offset: usize, name: &str) -> Result<(), String> {
        let edit = self
            .try_at("rename", offset, json!({ "newName": name }))
            .map_err(|it| it["message"].as_str().unwrap().to_owned())?;
        for edit in edit["changes"][URI].as_array().unwrap().iter().rev() {
            self.splice(self.bytes(&edit["range"]), edit["newText"].as_str().unwrap());
        }
        Ok(())
    }

    /// Renames each symbol of the outline that `name_for` has a name for, from the last to the first.
    fn rename_all(&mut self, name_for: impl Fn(&Value) -> Option<String>) -> usize {
        fn flatten(symbols: &Value, all: &mut Vec<Value>) {
            for symbol in symbols.as_array().into_iter().flatten() {
                all.push(symbol.clone());
                flatten(&symbol["children"], all);
            }
        }
        let mut count = 0;
        for index in 0.. {
            let mut all = Vec::new();
            flatten(&self.whole("documentSymbol"), &mut all);
            let Some(symbol) = all.iter().nth_back(index) else { break };
            let bytes = self.bytes(&symbol["selectionRange"]);
            if let Some(name) = name_for(symbol).filter(|_| !bytes.is_empty()) {
                self.rename(bytes.start, &name).unwrap();
                count += 1;
            }
        }
        count
    }
}

/// LLVM prints the address of a nameless struct within a target type, so those lines are left out.
fn nameless(text: &str) -> String {
    llvm::after("strip", text).split_inclusive('\n').filter(|line| !line.contains("%\"type 0x")).collect()
}

fn with_suffix(name: &str) -> String {
    let name = name[1..].trim_matches('"');
    format!("\"{name}.renamed\"")
}

#[test]
fn renaming_everything_in_the_samples_changes_nothing_else() {
    let (mut editor, mut count) = (Editor::open(""), 0);
    let optimized = llvm::clang(include_str!("../../front_ends/kernel.cl"), "-x cl --target=spirv64 -O2 -g");
    for (file, text) in language_samples().into_iter().chain([("clang".into(), optimized)]) {
        editor.set_text(&text);
        count += editor.rename_all(|symbol| {
            let name = symbol["name"].as_str().unwrap();
            match name[1..].parse::<u32>() {
                Ok(number) => name.starts_with(['!', '#']).then(|| (number + 7000).to_string()),
                Err(_) if name.starts_with('!') || name.starts_with("@llvm.") || name.contains(".renamed") => None,
                Err(_) => Some(with_suffix(name)),
            }
        });
        let restored = llvm::normal_form(&editor.text).replace(".renamed", "");
        assert_same(&file, &llvm::normal_form(&restored), &llvm::normal_form(&llvm::normal_form(&text)));

        editor.set_text(&text);
        count += editor.rename_all(|symbol| {
            let number = symbol["name"].as_str().unwrap().strip_prefix('%')?.parse::<u32>().ok()?;
            Some(format!("named{number}"))
        });
        assert_same(&file, &nameless(&editor.text), &nameless(&text));
    }
    assert!(count > 400, "{count}");
}

#[test]
fn the_numbers_that_follow_a_renamed_one_stay() {
    let text = "define i32 @f(i32 %0, i32, i32 %2) {
  br label %4
4:                 ; preds = %3
  phi i32 [ %1, %3 ]
  %6 = add i32 %5, %2
  br label %7
  ret i32 %6
}";
    let (mut editor, expected) = (Editor::open(text), nameless(text));
    for marked in ["%0", "%1", "%2", "%3 ]", "4:", "%5", "%6", "%7"] {
        editor.set_text(text);
        editor.rename(editor.find(marked), "new").unwrap();
        assert_same(marked, &nameless(&editor.text), &expected);
    }
    editor.set_text(text);
    [("%2", "last"), ("%3 ]", "entry"), ("%5", "first")]
        .iter()
        .for_each(|it| editor.rename(editor.find(it.0), it.1).unwrap());
    expect![[r#"
        define i32 @f(i32 %0, i32, i32 %last) {
        entry:
          br label %4
        4:                 ; preds = %entry
          %first = phi i32 [ %1, %entry ]
          %6 = add i32 %first, %last
          br label %7
          ret i32 %6
        }"#]]
    .assert_eq(&editor.text);

    let addressed = "@a = global ptr blockaddress(@f, %2)\ndefine void @f() { %1 = add i8 1, 1 ret void ret void }";
    editor.set_text(addressed);
    editor.rename(editor.find("%1"), "sum").unwrap();
    assert_eq!(editor.diagnostics(), "");
}

#[test]
fn a_new_name_gets_the_quotes_that_it_needs() {
    let mut editor = Editor::open("");
    for (typed, spelled) in [
        ("plain", "plain"),
        ("%sigil", "sigil"),
        ("\"needless\"", "needless"),
        ("two words", "\"two words\""),
        ("größe", "\"größe\""),
        ("1st", "\"1st\""),
        ("\"5\"", "\"5\""),
        ("a\"b\\41\n!", "\"a\\22b\\\\41\\0A!\""),
        ("define", "define"),
    ] {
        editor.set_text("define void @f() { br label %old old: ret void }");
        editor.rename(editor.find("%old"), typed).unwrap();
        assert_eq!(editor.text, format!("define void @f() {{ br label %{spelled} {spelled}: ret void }}"));
        assert!(editor.diagnostics().is_empty() && !llvm::rejects(&editor.text));
    }
}

#[test]
fn a_global_keeps_the_comdat_that_it_joins_by_name() {
    let mut editor = Editor::open(SAMPLE);
    editor.rename(editor.find("@twice"), "double").unwrap();
    assert_eq!(editor.text, SAMPLE.replace("twice", "double"));
    editor.rename(editor.find("$double"), "group").unwrap();
    assert!(
        editor.text.contains("$group = comdat any") && editor.text.contains("@double(i32 %value) comdat($group) {")
    );
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let broken = "define void @g(i8 %0, i8 %pair) { oops add i8 %0, %pair ret i8 %2 }";
    let mut editor = Editor::open(&format!("{SAMPLE}{broken}"));
    let attempts = [
        ("%last", "count"),
        ("%last", "done"),
        ("@fill", "@\"table\""),
        ("!0", "1"),
        ("#0", "name"),
        ("%last", "7"),
        ("%last", " "),
        ("%last", "\"a\\00\""),
        ("@fill", "llvm.fill"),
        ("@llvm.nvvm", "id"),
        ("!notes", "1"),
        ("define", "x"),
        ("%pair", "couple"),
        ("%0", "first"),
    ];
    let messages = attempts.map(|(marked, name)| editor.rename(editor.find(marked), name).unwrap_err() + "\n");
    expect![[r#"
        %count is defined already
        %done is defined already
        @table is defined already
        !1 is defined already
        only a number can follow `#` here
        a number says where a definition stands, so it cannot be chosen; quote it to make it a name
        a name cannot be empty
        a name cannot hold a NUL
        names that begin with `llvm.` are LLVM's
        @llvm.nvvm.read.ptx.sreg.tid.x means something to LLVM by its name
        !notes means something to LLVM by its name
        there is no name here
        %pair is both a type and a local of a function with an error; mend that first
        %2 may take its number from %0; mend the function first
    "#]]
    .assert_eq(&messages.concat());
    assert!(editor.try_at("prepareRename", editor.find("@llvm.nvvm"), json!({})).is_err());
    let prepared = editor.at("prepareRename", "%\"𝑥 id\"");
    assert_eq!((editor.show(&prepared["range"]), &prepared["placeholder"]), ("9:%\"𝑥 id\"".into(), &json!("\"𝑥 id\"")));
}

#[test]
fn the_edits_name_their_version_for_a_client_that_checks_it() {
    let mut editor = Editor::with(json!({ "workspace": { "workspaceEdit": { "documentChanges": true } } }), SAMPLE);
    editor.replace("The kernel", "A kernel");
    let edit = editor.try_at("rename", editor.find("entry:"), json!({ "newName": "start" })).unwrap();
    let change = &edit["documentChanges"][0];
    assert_eq!(change["textDocument"], json!({ "uri": URI, "version": 1 }));
    assert_eq!(editor.show_all(&change["edits"]), "8:entry 14:%entry");
}
