//! What an edit costs a program that embeds the library, beside a module a tenth the size and beside `opt`.

mod support;

use std::collections::HashMap;
use std::fmt::Write;
use std::hint::black_box;
use std::ops::Range;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use lowerdb::{Database, Module, Options};
use lowerdb_syntax::tokens;

use support::{median, print_ratio, run, slow_group, timed};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// About 50 MB.
const COPIES: usize = 28_000;
/// How many functions take turns at being edited, so that each edit finds its function out of the processor's cache.
const EDITED_FUNCTIONS: usize = 200;

/// The name and the bytes of each definition, in a module as LLVM prints it.
fn definitions(text: &str) -> Vec<(&str, Range<usize>)> {
    let definition = |(newline, _)| {
        let rest: &str = &text[newline + 1..];
        let name = tokens(rest).find_map(|token| rest[token].strip_prefix('@')).unwrap();
        (name, newline + 1..newline + 1 + rest.find("\n}\n").unwrap() + 3)
    };
    text.match_indices("\ndefine ").map(definition).collect()
}

/// Leaves out definitions until a tenth of the text is left, and none that the rest names.
fn tenth(text: &str) -> String {
    let all = definitions(text);
    let mut dropped: HashMap<_, _> = all.iter().cloned().collect();
    let (first, last) = (all[0].1.start, all[all.len() - 1].1.end);
    let (mut pending, mut bytes) = (vec![0..first, last..text.len()], 0);
    let mut candidates = (0..10).flat_map(|start| all.iter().skip(start).step_by(10));
    while let Some(kept) = pending.pop() {
        let kept = &text[kept];
        bytes += kept.len();
        pending.extend(tokens(kept).filter_map(|token| dropped.remove(kept[token].strip_prefix('@')?)));
        if pending.is_empty() && bytes < text.len() / 10 {
            pending.extend(candidates.find_map(|(name, _)| dropped.remove(name)));
        }
    }
    let (mut small, mut copied) = (String::new(), 0);
    for (_, bytes) in all.iter().filter(|(name, _)| dropped.contains_key(name)) {
        small +=
            text[copied..bytes.start].rsplit_once("; Function Attrs").map_or(&text[copied..bytes.start], |it| it.0);
        copied = bytes.end;
    }
    small + &text[copied..]
}

/// Where the last line of a definition's body begins.
fn last_line(text: &str, definition: &Range<usize>) -> usize {
    text[..definition.end - "\n}\n".len()].rfind('\n').unwrap() + 1
}

struct Editor {
    db: Database,
    module: Module,
    /// The functions to edit, in the order of the text, each with what has been typed into it.
    places: Vec<(String, Range<usize>)>,
    edits: usize,
}

impl Editor {
    fn new(text: &str, names: &[&str]) -> Self {
        let mut db = Database::new();
        let module = db.add_module(text, Options::default());
        db.lower(module).unwrap();
        let chosen = definitions(text).into_iter().filter(|(name, _)| names.contains(name));
        let places = chosen.map(|(name, bytes)| (name.to_owned(), last_line(text, &bytes)));
        Self { db, module, places: places.map(|(name, at)| (name, at..at)).collect(), edits: 0 }
    }

    /// Types a line into the next function's body, in place of the last one, and asks what an editor would show.
    fn edit(&mut self) -> Duration {
        self.edits += 1;
        let (turn, line) = (self.edits * 37 % self.places.len(), instruction(self.edits));
        let (name, typed) = self.places[turn].clone();
        let time = timed(|| {
            self.db.edit(self.module, typed.clone(), &line).unwrap();
            assert_eq!(self.db.diagnostics(self.module), []);
            black_box(self.db.lower_function(self.module, &name).unwrap());
        });
        self.places[turn].1.end = typed.start + line.len();
        for (_, later) in &mut self.places[turn + 1..] {
            *later = later.start + line.len() - typed.len()..later.end + line.len() - typed.len();
        }
        time
    }

    /// Changes an item at the end of the text, which links the module again.
    fn edit_item(&mut self, end: usize, item: fn(usize) -> String) -> Duration {
        self.edits += 1;
        let item = item(self.edits);
        timed(|| {
            self.db.edit(self.module, end..end + if self.edits == 1 { 0 } else { item.len() }, &item).unwrap();
            black_box(self.db.diagnostics(self.module));
        })
    }
}

/// The module as its compiler might write it again: one function has a new line, and all numbers and names have moved.
fn regenerated(text: &str, version: usize) -> String {
    let (mut new, mut copied) = (String::new(), 0);
    for token in tokens(text) {
        let (sigil, rest) = text[token.clone()].split_at(text.ceil_char_boundary(token.start + 1) - token.start);
        new += &text[std::mem::replace(&mut copied, token.end)..token.start];
        _ = match (sigil, rest.parse::<usize>()) {
            ("!" | "#", Ok(number)) => write!(new, "{sigil}{}", number + version),
            ("@", _) if rest == "partial" => write!(new, "@partial.{version}"),
            _ => write!(new, "{sigil}{rest}"),
        };
    }
    let at = last_line(&new, &definitions(&new)[0].1);
    new.insert_str(at, &instruction(version));
    new + "\n"
}

fn instruction(number: usize) -> String {
    format!("  %typed = add i32 1, {number}\n")
}

fn incremental(criterion: &mut Criterion) {
    let (folder, large) = (tempfile::tempdir().unwrap(), support::module(support::REDUCE, COPIES));
    let small = tenth(&large);
    let (all, few) = (definitions(&large), definitions(&small));
    println!("{} bytes and {} functions; a tenth has {} and {}\n", large.len(), all.len(), small.len(), few.len());
    let names: Vec<_> = few.iter().step_by(few.len().div_ceil(EDITED_FUNCTIONS)).map(|&(name, _)| name).collect();

    let mut group = criterion.benchmark_group("ranged edit");
    let [mut tenth, mut whole] = [&small, &large].map(|text| Editor::new(text, &names));
    let in_tenth = median(&mut group, "a tenth", || tenth.edit());
    let in_whole = median(&mut group, "whole", || whole.edit());
    group.finish();
    if in_tenth.and(in_whole).is_some() {
        // In turns, so that a machine whose speed drifts slows both alike.
        let batch = |editor: &mut Editor| (0..10 * EDITED_FUNCTIONS).map(|_| editor.edit()).sum::<Duration>();
        let mut ratios: Vec<_> = (0..21).map(|_| batch(&mut whole).div_duration_f64(batch(&mut tenth))).collect();
        ratios.sort_by(f64::total_cmp);
        println!("ranged edit: {:.2}x the time in a tenth of the module\n", ratios[ratios.len() / 2]);
    }
    drop((tenth, whole));

    let mut group = slow_group(criterion, "whole module");
    let mut time_item = |name, item| {
        let mut editor = Editor::new(&large, &[]);
        median(&mut group, name, || editor.edit_item(large.len(), item))
    };
    let variable = time_item("edit of a variable", |number| format!("@typed = global i32 {number:10}"));
    let string = time_item("edit of an open string", |number| format!("module asm \"{number:10}"));
    let Editor { mut db, module, .. } = Editor::new(&large, &[]);
    let versions = [1, 2, 3].map(|version| regenerated(&large, version));
    // Three versions, since going back to the one before lowers nothing.
    let mut turns = versions.iter().cycle();
    let regenerated = median(&mut group, "regenerated file", || {
        timed(|| {
            db.set_source(module, turns.next().unwrap());
            db.lower(module).unwrap().write_to(std::io::sink()).unwrap();
        })
    });
    std::fs::write(folder.path().join("module.ll"), &large).unwrap();
    let llvms = median(&mut group, "opt", || run(xtask::llvm_tool("opt"), &["-S"], folder.path()));
    group.finish();

    print_ratio("ranged edit", in_whole, "opt", llvms);
    print_ratio("edit of a variable", variable, "opt", llvms);
    print_ratio("edit of an open string", string, "opt", llvms);
    print_ratio("regenerated file", regenerated, "opt", llvms);
}

criterion_group!(benches, incremental);
criterion_main!(benches);
