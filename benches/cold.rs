//! Whole runs of the executable, with and without its cache, and of LLVM on the same work.

mod support;

use std::fs;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use lowerdb::{BuildOptions, Database, Options};

use support::{REDUCE, median, print_ratio, run, run_quietly, slow_group};

const LOWERDB: &str = env!("CARGO_BIN_EXE_lowerdb");
const COPIES: usize = 5000;
const SEARCH: &str = include_str!("../examples/search.ll");
const PARTICLES: &str = include_str!("../examples/particles.ll");
const PIXELS: &str = include_str!("../examples/pixels.ll");
const BLUR: &str = include_str!("../examples/blur.ll");
const EXPAND_MEMORY: &[&str] = &["-S", "-mem-intrinsic-expand-size=0", "-passes=pre-isel-intrinsic-lowering"];
const SCALARIZE: &[&str] = &["-S", "-passes=scalarizer<load-store>"];
const STRUCTURIZE: &[&str] =
    &["-S", "-passes=lower-switch,mergereturn,fix-irreducible,unify-loop-exits,structurizecfg"];
/// A name, the example to repeat and how often, lowerdb's flags and LLVM's arguments.
const WORKLOADS: [(&str, &str, usize, &str, &[&str]); 5] = [
    ("read", REDUCE, COPIES, "--passes=none", &["-S", "-passes=no-op-module"]),
    ("ranges", REDUCE, COPIES, "--passes=ranges", &["-S", "-passes=nvvm-intr-range"]),
    ("mem-intrinsics", PARTICLES, 10_000, "--passes=mem-intrinsics", EXPAND_MEMORY),
    // DXIL has no vectors, so both tools scalarize them all.
    ("legalize-types", PIXELS, COPIES, "--passes=legalize-types --target=dxil", SCALARIZE),
    ("structurize", SEARCH, COPIES, "--passes=structurize", STRUCTURIZE),
];

fn cold(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (workload, example, copies, our_flags, llvm_arguments) in WORKLOADS {
        let module = support::module(example, copies);
        fs::write(folder.join("module.ll"), &module).unwrap();
        let mut group = slow_group(criterion, workload);
        group.throughput(Throughput::Bytes(module.len() as u64));
        let plain: Vec<_> = ["lower"].into_iter().chain(our_flags.split(' ')).collect();
        let cached = [&plain[..], &["--cache-dir", "cache"]].concat();
        let ours = median(&mut group, "lowerdb", || run(LOWERDB, &plain, folder));
        let llvms = median(&mut group, "opt", || run(xtask::llvm_tool("opt"), llvm_arguments, folder));
        let filling = median(&mut group, "empty cache", || {
            _ = fs::remove_dir_all(folder.join("cache"));
            run(LOWERDB, &cached, folder)
        });
        let warm = median(&mut group, "full cache", || run(LOWERDB, &cached, folder));
        let mut versions = (0..).map(|number| format!("{module}define i32 @edited() {{ ret i32 {number} }}\n"));
        let edited = median(&mut group, "cache after an edit", || {
            fs::write(folder.join("module.ll"), versions.next().unwrap()).unwrap();
            run(LOWERDB, &cached, folder)
        });
        group.finish();
        print_ratio(workload, ours, "opt", llvms);
        print_ratio(&format!("{workload} with an empty cache"), filling, "with none", ours);
        print_ratio(&format!("{workload} with a full cache"), warm, "with none", ours);
        print_ratio(&format!("{workload} with a cache, after an edit"), edited, "with none", ours);
    }
}

/// Both tools tell bitcode by its first bytes, so it takes the place of the text.
fn bitcode(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("module.ll"), support::module(REDUCE, COPIES)).unwrap();
    run_quietly(xtask::llvm_tool("llvm-as"), &[], folder);
    fs::rename(folder.join("module.bc"), folder.join("module.ll")).unwrap();
    let mut group = slow_group(criterion, "bitcode");
    let ours = median(&mut group, "lowerdb", || run(LOWERDB, &["lower", "--passes=none"], folder));
    let llvms = median(&mut group, "llvm-dis", || run(xtask::llvm_tool("llvm-dis"), &[], folder));
    group.finish();
    print_ratio("bitcode", ours, "llvm-dis", llvms);
}

/// The worst case of `mem-intrinsics`: functions of nothing but a copy and a fill. LLVM makes a loop of any length.
fn bare_calls(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (workload, length) in [("bare calls of run-time length", "%n"), ("bare calls of 64 bytes", "64")] {
        let example = format!(
            "target triple = \"nvptx64\"
            define void @f(ptr %a, ptr %b, i64 %n) {{
              call void @llvm.memcpy.p0.p0.i64(ptr align 4 %a, ptr align 4 %b, i64 {length}, i1 false)
              call void @llvm.memset.p0.i64(ptr align 4 %b, i8 7, i64 {length}, i1 false)
              ret void
            }}
            declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
            declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)"
        );
        fs::write(folder.join("module.ll"), support::module(&example, 10_000)).unwrap();
        let mut group = slow_group(criterion, workload);
        let ours = median(&mut group, "lowerdb", || run(LOWERDB, &["lower", "--passes", "mem-intrinsics"], folder));
        let llvms = median(&mut group, "opt", || run(xtask::llvm_tool("opt"), EXPAND_MEMORY, folder));
        group.finish();
        print_ratio(workload, ours, "opt", llvms);
    }
}

fn spirv(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let (folder, module) = (folder.path(), support::module(BLUR, 2000));
    fs::write(folder.join("module.ll"), &module).unwrap();
    let (mut group, cached) = (slow_group(criterion, "spirv"), ["build", "--cache-dir", "cache"]);
    let ours = median(&mut group, "lowerdb", || run(LOWERDB, &["build"], folder));
    let llvms = median(&mut group, "llc", || run(xtask::llvm_tool("llc"), &["-O0", "-filetype=obj"], folder));
    let warm = median(&mut group, "full cache", || run(LOWERDB, &cached, folder));
    let vulkan = median(&mut group, "vulkan", || run(LOWERDB, &["build", "--target=vulkan"], folder));
    let mut db = Database::new();
    let (id, mut number) = (db.add_module(&module, Options::default()), 0);
    let body = module.find("\n  ret void").expect("a kernel returns");
    db.edit(id, body..body, "\n  %edited = add i32 0, 0000000").unwrap();
    let digits = body + "\n  %edited = add i32 0, ".len();
    let edited = median(&mut group, "an edit", || {
        number += 1;
        support::timed(|| {
            db.edit(id, digits..digits + 7, &format!("{number:07}")).unwrap();
            db.build(id, &BuildOptions::default()).unwrap();
        })
    });
    group.finish();
    print_ratio("spirv", ours, "llc", llvms);
    print_ratio("spirv for Vulkan", vulkan, "for OpenCL", ours);
    print_ratio("spirv with a full cache", warm, "with none", ours);
    print_ratio("spirv after an edit, through the library", edited, "llc", llvms);
}

/// `module.ll` is the library. Unless `LOWERDB_BENCH_CALLER` is set, the caller names one in 100 of its functions.
fn link(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let (folder, library) = (folder.path(), support::module(REDUCE, COPIES));
    let mut db = Database::new();
    let module = db.add_module(&library, Options::default());
    let refer = |name| format!("@{name} = external global i8 @use.{name} = global ptr @{name}\n");
    let caller = match std::env::var_os("LOWERDB_BENCH_CALLER") {
        Some(path) => fs::read_to_string(path).expect("LOWERDB_BENCH_CALLER must name a module"),
        None => db.functions(module).step_by(100).map(refer).collect(),
    };
    fs::write(folder.join("module.ll"), &library).unwrap();
    fs::write(folder.join("caller.ll"), caller).unwrap();
    let mut group = slow_group(criterion, "link");
    let ours = median(&mut group, "lowerdb", || run_quietly(LOWERDB, &["lower", "caller.ll", "--link"], folder));
    let llvms = median(&mut group, "llvm-link", || {
        run_quietly(xtask::llvm_tool("llvm-link"), &["-S", "--only-needed", "caller.ll"], folder)
    });
    group.finish();
    print_ratio("link", ours, "llvm-link", llvms);
}

/// lowerdb also writes its report. LLVM's printers are slow enough to hide the analysis, so it writes none.
fn reports(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("module.ll"), support::module(SEARCH, COPIES)).unwrap();
    for analysis in ["uniformity", "regions"] {
        let (mut group, passes) = (slow_group(criterion, analysis), format!("-passes=require<{analysis}>"));
        let ours =
            median(&mut group, "lowerdb", || run_quietly(LOWERDB, &["analyze", analysis, "--format=json"], folder));
        let llvms =
            median(&mut group, "opt", || run_quietly(xtask::llvm_tool("opt"), &[&passes, "-disable-output"], folder));
        group.finish();
        print_ratio(analysis, ours, "opt", llvms);
    }
}

criterion_group!(benches, cold, bitcode, bare_calls, spirv, link, reports);
criterion_main!(benches);
