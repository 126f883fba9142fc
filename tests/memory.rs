//! Memory does not grow with the number of edits. This is an executable of its own, as it counts every allocation.

use std::alloc::System;
use std::ops::Range;

use fastrand::Rng;
use lowerdb::{Config, Database, Module, Options};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const PAIRS: usize = 150;
/// Stands where edits go. Each writes as many bytes, so the module keeps its size.
const FIELD: &str = "777";

fn bytes_in_use() -> usize {
    let counts = ALLOCATOR.stats();
    counts.bytes_allocated - counts.bytes_deallocated
}

/// Kernels that each call a function of their own, with a field in a header, a comment and two bodies.
fn module() -> String {
    let padding = "  store i32 0, ptr null\n".repeat(20);
    let pair = |number| {
        format!(
            "define ptx_kernel void @k{number}x() \"nvvm.maxntid\"=\"{FIELD}\" {{ ; {FIELD}\n{padding}  \
               call void @f{number}x(i32 {FIELD})\n  ret void\n}}\n\
             define internal void @f{number}x(i32 %x) {{\n  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n{padding}  \
               %sum = add i32 %id, {FIELD}\n  ret void\n}}\n"
        )
    };
    let pairs: String = (0..PAIRS).map(pair).collect();
    format!("target triple = \"nvptx64\"\n@g = global i32 {FIELD}\n{pairs}!0 = !{{i32 {FIELD}}}\n")
}

struct Editor {
    db: Database,
    module: Module,
    text: String,
    fields: Vec<Range<usize>>,
    random: Rng,
}

impl Editor {
    fn write(&mut self, field: Range<usize>, value: &str) {
        self.text.replace_range(field.clone(), value);
        match self.random.u8(..20) {
            0 => _ = self.db.set_source(self.module, &self.text),
            _ => self.db.edit(self.module, field, value).unwrap(),
        }
    }

    /// One in ten breaks the module first.
    fn edit(&mut self, ask: fn(&Database, Module)) {
        let field = self.random.choice(&self.fields).unwrap().clone();
        if self.random.u8(..10) == 0 {
            self.write(field.clone(), "%no");
            ask(&self.db, self.module);
        }
        let value = self.random.u32(100..1000).to_string();
        self.write(field, &value);
        ask(&self.db, self.module);
        self.db.take_statistics();
    }
}

fn assert_flat(what: &str, before: usize, mut step: impl FnMut()) {
    let mut after = |steps| {
        (0..steps).for_each(|_| step());
        bytes_in_use() - before
    };
    let (early, late) = (after(100), after(9900));
    println!("{what}: {early} bytes after 100, and {late} after 10,000");
    assert!(late <= early + early / 10);
}

fn assert_edits_flat(what: &str, tail: &str, ask: fn(&Database, Module)) {
    let (text, mut config) = (module() + tail, Config::default());
    let fields = text.match_indices(FIELD).map(|(at, _)| at..at + FIELD.len()).collect();
    let before = bytes_in_use();
    config.statistics = true;
    let mut db = Database::with_config(config);
    let module = db.add_module(&text, Options::default());
    ask(&db, module);
    let mut editor = Editor { db, module, text, fields, random: Rng::with_seed(1) };
    assert_flat(what, before, || editor.edit(ask));
}

/// One test, since two at once would count each other's memory.
#[test]
fn memory_after_10_000_edits_is_within_a_tenth_of_that_after_100() {
    assert_edits_flat("as a watcher", "", |db, module| _ = (db.lower(module), db.diagnostics(module)));
    assert_edits_flat("as an editor, with an error that stays", "oops", |db, module| {
        _ = db.snapshot().read(|db| (db.diagnostics(module), db.lower_function(module, "f0x")));
    });

    let (before, mut db, text) = (bytes_in_use(), Database::new(), module());
    let small = &text[..text.find("define ptx_kernel void @k1x").unwrap()];
    assert_flat("modules that come and go", before, || {
        let module = db.add_module(small, Options::default());
        db.lower(module).unwrap();
        db.remove_module(module);
    });
}
