//! The names that are offered.

use serde_json::Value;

use super::{Editor, SAMPLE, large};

fn labels(list: &Value) -> String {
    list["items"].as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_sigil_and_the_place_say_what_is_offered() {
    let mut editor = Editor::open(SAMPLE);
    for (typed, replaced, offered) in [
        ("%x = add i32 %|", "%", "%x %sum %0 %value %long %pair"),
        ("%x = add i32 %va|lu", "%valu", "%x %sum %0 %value %long %pair"),
        ("%x = add i32 %\"|, 1", "%\"", "%x %sum %0 %value %long %pair"),
        ("ret i32 |", "", "%sum %0 %value %long %pair"),
        ("next: br label %|", "%", "%next %0"),
        ("call void @|", "@", "@table @fill @twice @llvm.nvvm.read.ptx.sreg.tid.x"),
        ("call void @fill() #|", "#", "#0"),
        ("ret void, !note !|", "!", "!0 !1"),
        ("call void @fill() ; %|", "", ""),
        ("call void asm \"%|\"", "", ""),
    ] {
        editor.set_text(&SAMPLE.replace("  %long =", &format!("  {}\n  %long =", typed.replace('|', ""))));
        let list = editor.at("completion", &format!("{typed}\n  %long"));
        assert_eq!((labels(&list), &list["isIncomplete"]), (offered.to_owned(), &false.into()), "{typed}");
        if let Some(first) = list["items"].get(0) {
            assert_eq!(&editor.text[editor.bytes(&first["textEdit"]["range"])], replaced);
        }
    }
    editor.set_text(&format!("{SAMPLE}@g = global %"));
    assert_eq!(labels(&editor.at("completion", "global %|")), "%pair");
    editor.set_text("define void @open(i8 %a) {\nentry:\n  %b = add i8 ");
    let list = editor.at("completion", "add i8 |");
    assert_eq!((labels(&list), &list["items"][0]["detail"]), ("%b %entry %a".into(), &"%b = add i8".into()));
}

#[test]
fn of_very_many_names_those_that_match_are_offered() {
    let mut editor = Editor::open(&large());
    editor.replace("ptr %field, !note", "ptr @kernel1999, !note");
    let [few, many] = ["ptr @kernel1999|", "ptr @|kernel1999"].map(|marked| editor.at("completion", marked));
    assert!(labels(&few).starts_with("@kernel1999 @kernel19990 ") && labels(&few).contains("@kernel10999"));
    assert_eq!((many["items"].as_array().unwrap().len(), &many["isIncomplete"]), (1000, &true.into()));
}
