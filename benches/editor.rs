//! A keystroke in a large file, through the protocol, beside the time that LLVM takes to verify that file.

#[path = "../tests/suite/support/client.rs"]
mod client;
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod support;

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use serde_json::json;

use client::{Client, span};
use support::{median, print_ratio, run_quietly, slow_group, timed};

const URI: &str = "file:///module.ll";
/// About 50 MB.
const COPIES: usize = 28_000;
const PLACES: usize = 200;
const WINDOW_LINES: usize = 40;

/// Makes a change on one line, and waits for the diagnostics and for the hints of a window.
fn keystroke(client: &mut Client, line: usize, removed: usize, typed: &str) -> Duration {
    timed(|| {
        client.change(URI, 1, json!([{ "range": span([line, 0], [line, removed]), "text": typed }]));
        client.about(URI, "diagnostic", json!({})).unwrap();
        client.about(URI, "inlayHint", json!({ "range": span([line, 0], [line + WINDOW_LINES, 0]) })).unwrap();
    })
}

fn editor(criterion: &mut Criterion) {
    let (folder, text) = (tempfile::tempdir().unwrap(), support::module(support::REDUCE, COPIES));
    // A large function has more of these lines, and is typed in more often.
    let lines: Vec<_> = text.lines().enumerate().filter(|(_, line)| line.contains(" = add ")).map(|it| it.0).collect();
    let places: Vec<_> = lines.iter().copied().step_by(lines.len().div_ceil(PLACES)).collect();
    let mut client = Client::spawn(&[]);
    client.initialize(json!({ "capabilities": { "textDocument": { "diagnostic": {} } } }));
    client.open(URI, &text);
    client.about(URI, "diagnostic", json!({})).unwrap();

    let (mut group, mut turn) = (criterion.benchmark_group("keystroke"), 0);
    let mut time_typing = |name, operand: &str| {
        median(&mut group, name, || {
            turn += 1;
            let (line, typed) = (places[turn * 37 % places.len()], format!("%typed = add i32 {turn}, {operand}"));
            let time = keystroke(&mut client, line, 0, &typed);
            keystroke(&mut client, line, typed.len(), "");
            time
        })
    };
    let (valid, broken) = (time_typing("valid", "1"), time_typing("broken", "%missing"));
    group.finish();

    let mut group = slow_group(criterion, "keystroke, whole module");
    let (end, mut removed) = (text.matches('\n').count(), 0);
    let variable = median(&mut group, "in a variable", || {
        turn += 1;
        let typed = format!("@typed = global i32 {turn}");
        keystroke(&mut client, end, std::mem::replace(&mut removed, typed.len()), &typed)
    });
    std::fs::write(folder.path().join("module.ll"), &text).unwrap();
    let verify = || run_quietly(xtask::llvm_tool("opt"), &["-passes=verify", "-disable-output"], folder.path());
    let llvms = median(&mut group, "opt", verify);
    group.finish();

    print_ratio("a keystroke that leaves the function valid", valid, "opt", llvms);
    print_ratio("a keystroke that breaks it", broken, "opt", llvms);
    print_ratio("a keystroke in a variable", variable, "opt", llvms);
}

criterion_group!(benches, editor);
criterion_main!(benches);
