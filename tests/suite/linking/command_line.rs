//! `--link`. Its tests under `--watch` are with the watcher's.

use expect_test::expect;
use serde_json::{Value, json};

use super::defined;
use crate::support::folder::Folder;
use crate::support::llvm;
use crate::support::opencl::khronos;
use crate::support::process::{lowerdb, run};

const OWN: &str = r#"target triple = "spirv64"
declare spir_func i32 @near()
declare spir_func i32 @far()
define spir_kernel void @one(ptr addrspace(1) %out) {
  %x = call spir_func i32 @near()
  store i32 %x, ptr addrspace(1) %out
  ret void
}
define spir_kernel void @two(ptr addrspace(1) %out) {
  %x = call spir_func i32 @far()
  store i32 %x, ptr addrspace(1) %out
  ret void
}
"#;
const NEAR: &str = "define spir_func i32 @near() { ret i32 1234 }\ndefine spir_kernel void @idle() { ret void }\n";
const FAR: &str = "define spir_func i32 @far() { ret i32 5678 }\ndefine spir_func void @export() { ret void }\n";
const LINKED: &str = "own.ll --link near.ll --link far.bc";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("own.ll", OWN);
    folder.write("near.ll", NEAR);
    folder.write("far.bc", llvm::assemble(FAR));
    folder
}

#[test]
fn lower_and_build_take_text_and_bitcode() {
    let folder = folder();
    let lowered = folder.run(&format!("lower {LINKED} --link ./near.ll")).success();
    assert_eq!(defined(&lowered), ["one", "two", "near", "far"]);
    assert_eq!(run(&mut lowerdb(folder.path(), "lower own.ll --link - --link far.bc"), NEAR).success(), lowered);
    for (flags, has_far) in [("", true), ("--kernel one", false), ("--kernel one --target vulkan", false)] {
        let text = folder.run(&format!("build {LINKED} --emit asm {flags}")).success();
        let holds = ["1234", "5678", "idle", "export", "Import\n"].map(|part| text.contains(part));
        assert_eq!(holds, [true, has_far, false, false, false], "{text}");
    }
    folder.run(&format!("build {LINKED} -o out.spv")).success();
    khronos("spirv-val", &[], std::fs::read(folder.join("out.spv")).unwrap()).success();
    folder.run(&format!("build {LINKED} --kernel idle -o out.spv")).failure(2);
}

#[test]
fn each_format_shows_both_definitions() {
    let folder = folder();
    folder.write("again.ll", "\ndefine void @one() { ret void }");
    let messages = |format: &str| {
        folder.run(&format!("lower own.ll --link again.ll -o out.ll --message-format {format}")).failure(1)
    };
    expect![[r#"
        error: @one is defined in two files, and neither definition is weak
         --> again.ll:2:13
          |
        2 | define void @one() { ret void }
          |             ^^^^
          |
        note: the other definition
         --> own.ll:4:25
          |
        4 | define spir_kernel void @one(ptr addrspace(1) %out) {
          |                         ^^^^

        again.ll:2:13: error: @one is defined in two files, and neither definition is weak
        own.ll:4:25: note: the other definition
        {"severity":"error","message":"@one is defined in two files, and neither definition is weak","file":"again.ll","line":2,"column":13,"end_line":2,"end_column":17,"function":null,"notes":[{"severity":"note","message":"the other definition","file":"own.ll","line":4,"column":25,"end_line":4,"end_column":29,"function":"one"}]}
    "#]].assert_eq(&["human", "short", "json"].map(messages).concat());
    assert_eq!(folder.read("out.ll"), "old");
}

#[test]
fn files_that_cannot_be_libraries_are_named() {
    let folder = folder();
    folder.write("binary", b"\xff");
    let fail =
        |(arguments, status): (&str, i32)| folder.run(&format!("{arguments} --message-format short")).failure(status);
    let messages = [
        ("lower own.ll --link near.ll -o ./near.ll", 2),
        ("build own.ll --link far.bc -o far.bc", 2),
        ("lower own.ll --link own.ll", 2),
        ("lower - --link -", 2),
        ("lower own.ll --link - --watch", 2),
        ("lower own.ll --link binary", 1),
    ];
    expect![[r#"
        near.ll: error: the output would replace this library; name another output
        far.bc: error: the output would replace this library; name another output
        own.ll: error: a module cannot be its own library
        <stdin>: error: standard input cannot be both the module and a library
        <stdin>: error: --watch needs a file, and cannot follow standard input
        binary: error: this is not LLVM bitcode, and line 1 is not UTF-8 text
    "#]]
    .assert_eq(&messages.map(fail).concat());
    assert!(fail(("lower own.ll --link missing.ll", 1)).starts_with("missing.ll: error: cannot read this file"));
    assert_eq!(folder.read("near.ll"), NEAR);
}

#[test]
fn a_cache_keeps_the_library_s_functions_through_an_edit() {
    for command in ["lower", "build"] {
        let folder = folder();
        let build = || folder.run(&format!("{command} {LINKED} -o out --cache-dir cache --stats stats")).success();
        build();
        folder.write("own.ll", OWN.replacen("i32 %x, ", "i32 7, ", 1) + "!0 = !{}");
        build();
        folder.write("near.ll", NEAR.replace("1234", "4321"));
        build();
        let work: Value = folder.json_lines("stats").iter().map(|it| json!([it["checked"], it["lowered"]])).collect();
        assert_eq!(work, json!([[4, ["far", "near", "one", "two"]], [1, ["one"]], [1, ["near"]]]));
    }
}
