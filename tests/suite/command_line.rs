//! The executable: arguments, exit status, messages, reports and files.

use std::fs;

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::folder::{BROKEN, Folder};
use crate::support::process::{lowerdb, piped, run};
use crate::support::{EXAMPLE, NVPTX, llvm, path};

#[test]
fn lower_writes_the_same_to_a_file_and_to_standard_output() {
    let folder = Folder::new();
    assert_eq!(folder.run("lower good.ll -o out.ll").success(), "");
    let output = folder.read("out.ll");
    assert!(llvm::normal_form(&output).contains("call range(i32 0, 128) i32"));
    assert_eq!(folder.run("lower good.ll").success(), output);
    assert_eq!(piped("lower - -o - -j 3 --passes ranges --target nvptx", EXAMPLE).success(), output);
    assert_eq!(folder.run("lower good.ll --passes none").success(), EXAMPLE);
    assert!(!folder.run("lower good.ll --reprint").success().contains(';'));
}

#[test]
fn an_error_is_underlined_and_leaves_the_output_alone() {
    let folder = Folder::new();
    expect![[r#"
        error: %missing is not defined
         --> broken.ll:2:21
          |
        2 |     %sum = add i32 %x, %missing
          |                        ^^^^^^^^

    "#]]
    .assert_eq(&folder.run("lower broken.ll --passes none -o out.ll").failure(1));
    assert_eq!((folder.read("out.ll"), fs::read_dir(folder.path()).unwrap().count()), ("old".into(), 3));
}

#[test]
fn the_column_is_right_in_a_line_of_any_length() {
    for indent in [0, 100, 100_000] {
        let stderr = piped("check -", format!("{}@\"核\" = global i8 oops", " ".repeat(indent))).failure(1);
        assert!(stderr.contains(&format!("<stdin>:1:{}\n", indent + 18)) && stderr.len() < 1000, "{stderr}");
    }
}

#[test]
fn check_goes_through_every_file() {
    let folder = Folder::new();
    assert_eq!(folder.run("check good.ll good.ll").success(), "");
    let stderr = folder.run("check --message-format short broken.ll absent.ll good.ll").failure(1);
    let [broken, absent] = stderr.lines().collect::<Vec<_>>()[..] else { panic!("{stderr}") };
    assert_eq!(broken, "broken.ll:2:21: error: %missing is not defined");
    assert!(absent.starts_with("absent.ll: error: cannot read this file: "), "{absent}");
}

#[test]
fn messages_as_json() {
    let stderr = piped("check - --message-format json", BROKEN).failure(1);
    let expected = json!({
        "severity": "error", "message": "%missing is not defined", "file": "<stdin>", "function": "f",
        "line": 2, "column": 21, "end_line": 2, "end_column": 29,
    });
    assert_eq!(serde_json::from_str::<Value>(&stderr).unwrap(), expected);
}

#[test]
fn a_warning_is_no_failure() {
    let finished = piped("lower - --message-format short", EXAMPLE.replace("\"128\"", "\"0\""));
    expect![[r#"
        <stdin>:7:24: warning: the launch bound `nvvm.reqntid` of 0 is ignored: it cannot be zero
    "#]]
    .assert_eq(&finished.stderr);
    assert!(!finished.success().contains("range("));
}

#[test]
fn a_target_is_needed_only_to_run_passes_or_analyses() {
    for module in ["@g = global i8 0\n", "target triple = \"x86_64-linux-gnu\"\n"] {
        for arguments in ["check -", "lower - --passes none", "lower - --target dxil"] {
            piped(arguments, module).success();
        }
        for arguments in ["lower -", "lower - --passes ranges", "analyze ranges -"] {
            assert!(piped(arguments, module).failure(2).contains("name a target with --target"));
        }
    }
}

#[test]
fn wrong_usage_is_named() {
    for (arguments, culprit) in [
        ("lower - --passes ranges,inline", "no pass `inline`"),
        ("lower - --passes ranges,", "no pass ``"),
        ("lower - --target x86", "'x86'"),
        ("lower - -j 0", "--jobs"),
        ("analyze aliases -", "'aliases'"),
        ("analyze type-actions - --format dot", "has no graph"),
        ("analyze ranges - --format dot", "has no graph"),
        ("analyze ranges - --function absent", "no function named \"absent\""),
        ("check", "<FILE>"),
    ] {
        let stderr = piped(arguments, EXAMPLE).failure(2);
        assert!(stderr.contains(culprit), "{arguments}: {stderr}");
    }
}

#[test]
fn what_is_not_text_is_named() {
    let utf16: Vec<u8> = "\u{feff}; a".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [
        (&b"BC\xc0\xde5\x14"[..], "the bitcode is damaged"),
        (b"\n; caf\xe9", "line 2 is not UTF-8"),
        (&utf16, "UTF-8"),
    ] {
        assert!(piped("check -", bytes).failure(1).contains(cause), "{cause}");
    }
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let folder = Folder::new();
    fs::File::create(folder.path().join("huge.ll")).unwrap().set_len((1 << 30) + 1).unwrap();
    assert!(folder.run("check huge.ll").failure(1).contains("the limit of 1 GiB"));
}

#[test]
fn the_report_of_ranges() {
    let module = format!(
        "{NVPTX}define void @\"two words\"(i8 %0) {{ %wide = zext i8 %0 to i128 %\"a b\" = sub i128 %wide, 1 ret void }}
        define void @nothing() {{ ret void }}"
    );
    expect![[r#"
        @"two words"
          %wide   i128 [0, 256)
          %"a b"  i128 [-1, 255) signed
        @nothing: nothing is known
    "#]]
    .assert_eq(&piped("analyze ranges -", &module).success());
    let mut only_first = lowerdb(&path(""), "analyze ranges - --format json --function");
    let expected = json!({"functions": [{
        "name": "\"two words\"",
        "ranges": [{"value": "%wide", "low": 0, "high": 256, "bits": 128}],
        "signed_ranges": [{"value": "%\"a b\"", "low": -1, "high": 255, "bits": 128}],
    }]});
    assert_eq!(serde_json::from_str::<Value>(&run(only_first.arg("two words"), &module).success()).unwrap(), expected);
}

#[test]
fn names_cannot_control_a_terminal() {
    let name = "\"\x1b[2J\x07\r\u{9b}\u{202e}\"";
    let valid = format!("{NVPTX}define void @{name}(i1 %c) {{ %{name} = zext i1 %c to i8 ret void }}");
    let invalid = valid.replace("ret void", &format!("ret i8 %{name} %{name} = add i8 1, 1"));
    let mut logged = lowerdb(&path(""), "lower -");
    for text in [
        piped("analyze ranges -", &valid).success(),
        piped("check -", &invalid).failure(1),
        piped("check - --message-format short", &invalid).failure(1),
        run(logged.env("LOWERDB_LOG", "lowerdb=debug"), &valid).stderr,
    ] {
        assert!(text.contains("[2J"), "{text}");
        assert!(!text.contains(|it: char| it != '\n' && it.is_control() || it == '\u{202e}'), "{text:?}");
    }
}

#[test]
fn the_log_has_a_span_for_each_query() {
    let logged = |command, filter| run(lowerdb(&path(""), command).env("LOWERDB_LOG", filter), EXAMPLE);
    let log = ["lower -", "analyze ranges -"].map(|command| logged(command, "lowerdb=debug").stderr).concat();
    for query in ["parse", "launch_bounds", "cfg", "dominators", "range_facts", "ranges", "lowered"] {
        assert!(log.contains(&format!("{query}{{function=\"reduce\"}}")), "{query}: {log}");
    }
    assert_eq!(logged("lower -", "").stderr, "");
    assert!(logged("lower -", "lowerdb=loud").failure(2).contains("LOWERDB_LOG"));
}

#[test]
fn it_tells_its_version() {
    assert_eq!(piped("--version", "").success(), concat!("lowerdb ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn shells_complete_commands_flags_and_values() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert!(piped(&format!("completions {shell}"), "").success().contains("out-dir"), "{shell}");
    }
    assert!(piped("completions csh", "").failure(2).contains("bash"));
    let script = piped("completions bash", "").success();
    for (typed, expected) in [("bui", "build"), ("lower --out-", "--out-dir"), ("build --target vu", "vulkan")] {
        let words = format!("COMP_WORDS=(lowerdb {typed}); COMP_CWORD={}", typed.split(' ').count());
        let ask =
            r#"_lowerdb lowerdb "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD-1]}"; echo "${COMPREPLY[@]}""#;
        let mut bash = std::process::Command::new("bash");
        assert_eq!(run(&mut bash, format!("{script}\n{words}\n{ask}")).success().trim(), expected);
    }
}
