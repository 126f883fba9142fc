//! Each query of a cold run, without the queries that it asks, and each kind of edit that reaches past one body.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use criterion::{BenchmarkGroup, Criterion, SamplingMode, criterion_group, criterion_main, measurement::WallTime};
use lowerdb::{BuildOptions, Config, Database, Options, Target};
use tracing::span::Id;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::Context;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Layer, Registry};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Between them they run every query.
const MODULES: [(&str, Target); 10] = [
    (include_str!("../examples/reduce.ll"), Target::Nvptx),
    (include_str!("../examples/search.ll"), Target::Amdgpu),
    (include_str!("../examples/particles.ll"), Target::Dxil),
    (include_str!("../examples/pixels.ll"), Target::Dxil),
    (include_str!("../examples/hazards.ll"), Target::Nvptx),
    (include_str!("../examples/languages/drift.ll"), Target::Vulkan),
    (include_str!("../examples/languages/total.ll"), Target::Vulkan),
    (include_str!("../examples/languages/divisors.ll"), Target::Vulkan),
    (SELDOM, Target::Nvptx),
    (SELDOM, Target::Vulkan),
];

/// What no example has: an heir, a callee that traps, and what only an older LLVM writes.
const SELDOM: &str = r#"
    target triple = "nvptx64-nvidia-cuda"
    @shared = addrspace(3) global i32 undef
    define internal i32 @heir(i32 %limit) {
      %slot = alloca i32
      %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      store i32 %id, ptr %slot
      %fits = icmp ult i32 %id, %limit
      br i1 %fits, label %wait, label %fail
    wait:
      call void @llvm.nvvm.barrier0()
      %most = call i32 @llvm.nvvm.max.i(i32 %id, i32 mul (i32 ptrtoint (ptr addrspace(3) @shared to i32), i32 3))
      ret i32 %most
    fail:
      call void @llvm.trap()
      unreachable
    }
    define ptx_kernel void @kernel(ptr %out) "nvvm.maxntid"="64" {
      %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %is_first = icmp eq i32 %id, 0
      br i1 %is_first, label %call, label %done
    call:
      %most = call i32 @heir(i32 32)
      store i32 %most, ptr %out
      br label %done
    done:
      ret void
    }"#;

/// Sums the time in the spans of each name, less that in the spans within them. Each query enters one.
#[derive(Clone, Default)]
struct Stopwatch(Arc<Mutex<Laps>>);

#[derive(Default)]
struct Laps {
    /// When each was entered, and how long those within it took.
    open: Vec<(Instant, Duration)>,
    totals: BTreeMap<&'static str, Duration>,
}

impl Layer<Registry> for Stopwatch {
    fn on_enter(&self, _: &Id, _: Context<Registry>) {
        self.0.lock().unwrap().open.push((Instant::now(), Duration::ZERO));
    }

    fn on_exit(&self, id: &Id, context: Context<Registry>) {
        let (now, Laps { open, totals }) = (Instant::now(), &mut *self.0.lock().unwrap());
        let (entered, within) = open.pop().unwrap();
        open.last_mut().into_iter().for_each(|outer| outer.1 += now - entered);
        *totals.entry(context.metadata(id).unwrap().name()).or_default() += now - entered - within;
    }
}

fn short_group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(500));
    group
}

/// Asks all that can be asked of each module, in a new database.
fn ask_everything() {
    let mut config = Config::default();
    config.threads = NonZeroUsize::new(1);
    let mut db = Database::with_config(config);
    for (text, target) in MODULES {
        let mut options = Options::default();
        (options.target, options.hazards) = (Some(target), true);
        let module = db.add_module(text, options);
        black_box((db.lower(module).unwrap(), db.ranges(module, None).unwrap(), db.regions(module, None).unwrap()));
        black_box((db.layouts(module, None).unwrap(), db.type_actions(module, None).unwrap()));
        if target == Target::Vulkan {
            black_box(db.build(module, &BuildOptions::default()).unwrap());
        }
    }
}

fn queries(criterion: &mut Criterion) {
    let (stopwatch, filter) = (Stopwatch::default(), "lowerdb::graph=debug".parse::<Targets>().unwrap());
    let _listening = tracing::subscriber::set_default(Registry::default().with(stopwatch.clone()).with(filter));
    let time = |runs: u64| {
        (0..runs).for_each(|_| ask_everything());
        std::mem::take(&mut stopwatch.0.lock().unwrap().totals)
    };
    let mut group = short_group(criterion, "query");
    for query in time(1).into_keys() {
        group.bench_function(query, |bencher| bencher.iter_custom(|runs| time(runs)[query]));
    }
    group.finish();
}

const FUNCTIONS: usize = 10_000;
/// So many of them name each shared item.
const USERS: usize = 100;

/// Each with the text that the edited digit follows.
const EDITS: [(&str, &str); 10] = [
    ("a comment", "; Note "),
    ("a body", "%sum = add i32 %x, "),
    ("a function's name", "@alone"),
    ("a callee's header", "@callee(ptr dereferenceable("),
    ("a kernel's launch bounds", "\"nvvm.maxntid\"=\"12"),
    ("a variable's initializer", "@variable = global i32 "),
    ("a named type", "%Record = type { [1"),
    ("an attribute group", "\"weight\"=\""),
    ("metadata with meaning", "!0 = !{i32 0, i32 10"),
    ("other metadata", "!1 = !{i32 "),
];

fn shared_items() -> String {
    let function = |number: usize| match number % (FUNCTIONS / USERS) {
        0 => format!(
            "define i32 @f{number}(ptr %p) #0 {{
               %field = getelementptr %Record, ptr %p, i64 0, i32 1
               call void @callee(ptr @variable)
               %x = load i32, ptr %field, !range !0, !note !1
               ret i32 %x
             }}\n"
        ),
        _ => format!("define i32 @f{number}(i32 %x) {{\n  %y = mul i32 %x, {number}\n  ret i32 %y\n}}\n"),
    };
    let functions: String = (0..FUNCTIONS).map(function).collect();
    format!(
        r#"target triple = "nvptx64-nvidia-cuda"
        %Record = type {{ [11 x i8], i32 }}
        @variable = global i32 1
        {functions}
        define i32 @alone1(i32 %x) {{
          ; Note 1
          %sum = add i32 %x, 1
          ret i32 %sum
        }}
        define void @callee(ptr dereferenceable(1) %p) {{ ret void }}
        define internal i32 @heir() {{
          %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          ret i32 %id
        }}
        define ptx_kernel void @kernel() "nvvm.maxntid"="121" {{
          %id = call i32 @heir()
          ret void
        }}
        attributes #0 = {{ "weight"="1" }}
        !0 = !{{i32 0, i32 101}}
        !1 = !{{i32 1}}"#
    )
}

/// From the edit to the lowered module.
fn edits(criterion: &mut Criterion) {
    let (mut group, text, mut db) = (short_group(criterion, "edit"), shared_items(), Database::new());
    let module = db.add_module(&text, Options::default());
    for (kind, before) in EDITS {
        let (digit, mut digits) = (text.find(before).unwrap() + before.len(), ["2", "3", "4"].into_iter().cycle());
        group.bench_function(kind, |bencher| {
            bencher.iter(|| {
                db.edit(module, digit..digit + 1, digits.next().unwrap()).unwrap();
                black_box(db.lower(module).unwrap());
            })
        });
    }
    let mut targets = [Target::Amdgpu, Target::Dxil, Target::Nvptx].into_iter().cycle();
    group.bench_function("the options", |bencher| {
        bencher.iter(|| {
            let mut options = Options::default();
            options.target = targets.next();
            db.set_options(module, options);
            black_box(db.lower(module).unwrap());
        })
    });
    group.finish();
}

criterion_group!(benches, queries, edits);
criterion_main!(benches);
