//! Modules that are linked with libraries. LLVM verifies each result, and `llvm-link` says what it should hold.

mod command_line;
mod errors;
mod metadata;
mod names;
mod programs;
mod rebuilds;
mod symbols;

use std::fmt::Write;

use lowerdb::{Database, Diagnostic, Module, Options, Severity};

use crate::support::folder::Folder;
use crate::support::{assert_same, llvm, without_passes};

/// The libraries are called `a`, `b` and so on.
fn with_libraries(db: &Database, mut options: Options, libraries: &[&str]) -> Options {
    let read = |(text, name): (&&str, char)| db.read_library(&name.to_string(), text).unwrap();
    options.libraries = libraries.iter().zip('a'..).map(read).collect();
    options
}

fn load(own: &str, libraries: &[&str], options: Options) -> (Database, Module) {
    let mut db = Database::new();
    let module = db.add_module(own, with_libraries(&db, options, libraries));
    (db, module)
}

/// A line for each diagnostic and note: its place, the text that it underlines, and its message.
fn describe(diagnostics: &[Diagnostic]) -> String {
    let mut lines = String::new();
    for it in diagnostics.iter().flat_map(|diagnostic| [diagnostic].into_iter().chain(&diagnostic.notes)) {
        assert!(!it.message.starts_with("internal error"), "{}", it.message);
        let (file, fault) = (it.library.as_deref().unwrap_or("own"), &it.excerpt[it.highlight.clone()]);
        let kind = if it.severity == Severity::Error { String::new() } else { format!("{:?}: ", it.severity) };
        writeln!(lines, "{file}:{}:{} <{fault}> {kind}{}", it.start.line, it.start.column, it.message).unwrap();
    }
    lines
}

/// It also checks that there is an output exactly if there is no error.
fn messages(own: &str, libraries: &[&str]) -> String {
    let (db, module) = load(own, libraries, without_passes(false));
    let diagnostics = db.diagnostics(module);
    assert_eq!(db.lower(module).is_err(), diagnostics.iter().any(|it| it.severity == Severity::Error));
    describe(&diagnostics)
}

#[track_caller]
fn lower(own: &str, libraries: &[&str], options: Options) -> String {
    let (db, module) = load(own, libraries, options);
    db.lower(module).unwrap_or_else(|error| panic!("{error}:\n{}", describe(&db.diagnostics(module)))).to_string()
}

/// Without blank lines and comments.
fn tidy(printed: &str) -> String {
    let is_noise = |line: &&str| line.is_empty() || line.starts_with(';') || line.starts_with("source_filename");
    printed.lines().filter(|line| !is_noise(line)).flat_map(|line| [line, "\n"]).collect()
}

/// The linked module as LLVM prints it. Reprinting gives the same one.
#[track_caller]
fn linked(own: &str, libraries: &[&str]) -> String {
    let [copied, reprinted] = [false, true].map(|it| llvm::normal_form(&lower(own, libraries, without_passes(it))));
    assert_same("reprinted", &reprinted, &copied);
    tidy(&copied)
}

#[track_caller]
fn llvm_link(flags: &[&str], own: &str, libraries: &[&str]) -> String {
    let folder = Folder::new();
    let write = |(number, text)| {
        folder.write(&format!("{number}.ll"), text);
        folder.join(&format!("{number}.ll")).to_str().unwrap().to_owned()
    };
    let files: Vec<_> = [&own].into_iter().chain(libraries).enumerate().map(write).collect();
    let arguments: Vec<_> = flags.iter().copied().chain(["-S"]).chain(files.iter().map(String::as_str)).collect();
    llvm::tool("llvm-link", &arguments, "").success()
}

/// The order of the items is lowerdb's own, so their lines are compared as a set.
#[track_caller]
fn assert_links_as_llvm(flags: &[&str], own: &str, libraries: &[&str]) {
    let sorted = |text: String| {
        let mut lines: Vec<_> = text.lines().collect();
        lines.sort_unstable();
        lines.join("\n")
    };
    let expected = tidy(&llvm::normal_form(&llvm_link(flags, own, libraries)));
    assert_same("linked", &sorted(linked(own, libraries)), &sorted(expected));
}

/// The names of a printed module's functions, in its order.
fn defined(module: &str) -> Vec<&str> {
    let headers = module.lines().filter(|line| line.starts_with("define "));
    headers.map(|line| line.split_once('@').unwrap().1.split_once('(').unwrap().0).collect()
}
