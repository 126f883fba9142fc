//! LLVM as the judge of what a module means.

use std::process::Command;

use super::process::{Finished, run};
use super::{assert_same, decode, lower, without_passes};

#[track_caller]
pub(crate) fn tool(name: &str, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Finished {
    run(Command::new(xtask::llvm_tool(name)).args(arguments), stdin)
}

/// `flags` are split at spaces.
#[track_caller]
pub(crate) fn clang(source: &str, flags: &str) -> String {
    let flags = format!("-S -emit-llvm -Wall -Werror -o - {flags} -");
    tool("clang", &flags.split(' ').collect::<Vec<_>>(), source).success()
}

/// The module as LLVM prints it after the passes. The order of `; preds` follows that of parsing, so they are cut.
#[track_caller]
pub(crate) fn after(passes: &str, module: impl AsRef<[u8]>) -> String {
    let finished = tool("opt", &["-S", "-passes", passes], module);
    // LLVM drops debug information that is invalid, and would then compare nothing of it.
    assert!(!finished.stderr.contains("invalid debug info"), "{}", finished.stderr);
    let printed = finished.success();
    printed.lines().flat_map(|line| [line.split("; preds = ").next().unwrap_or(line).trim_end(), "\n"]).collect()
}

#[track_caller]
pub(crate) fn normal_form(text: &str) -> String {
    after("verify", text)
}

#[track_caller]
pub(crate) fn assemble(text: &str) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    tool("llvm-as", &["-o", file.path().to_str().unwrap()], text).success();
    std::fs::read(file.path()).unwrap()
}

/// LLVM reads the same module from the bitcode and from lowerdb's output for it.
#[track_caller]
pub(crate) fn assert_bitcode_is_read(what: &str, bitcode: &[u8]) {
    let text = decode(bitcode).unwrap_or_else(|why| panic!("{what}: {why}"));
    assert_same(what, &normal_form(&lower(&text, without_passes(false))), &normal_form(&after("verify", bitcode)));
}

pub(crate) fn rejects(text: &str) -> bool {
    tool("opt", &["-disable-output", "-passes=verify"], text).status == Some(1)
}

/// LLVM reads the same module from the text, from lowerdb's copy of it, and from lowerdb's reprint.
#[track_caller]
pub(crate) fn assert_round_trip(what: &str, text: &str) {
    let (expected, reprinted) = (normal_form(text), lower(text, without_passes(true)));
    assert_same(&format!("{what}, copied"), &normal_form(&lower(text, without_passes(false))), &expected);
    assert_same(&format!("{what}, reprinted"), &normal_form(&reprinted), &expected);
    assert_same(&format!("{what}, reprinted twice"), &lower(&reprinted, without_passes(true)), &reprinted);
}
