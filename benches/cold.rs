//! Whole runs of the executable, with and without its cache, and of `opt` on the same work.

mod support;

use std::fs;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};

use support::{REDUCE, median, print_ratio, run, run_quietly, slow_group};

const LOWERDB: &str = env!("CARGO_BIN_EXE_lowerdb");
const COPIES: usize = 5000;
const SEARCH: &str = include_str!("../examples/search.ll");
const PARTICLES: &str = include_str!("../examples/particles.ll");
/// A name, the example to repeat and how often, lowerdb's passes and LLVM's arguments.
const WORKLOADS: [(&str, &str, usize, &str, &[&str]); 4] = [
    ("read", REDUCE, COPIES, "none", &["-passes=no-op-module"]),
    ("ranges", REDUCE, COPIES, "ranges", &["-passes=nvvm-intr-range"]),
    (
        "mem-intrinsics",
        PARTICLES,
        10_000,
        "mem-intrinsics",
        &["-mem-intrinsic-expand-size=0", "-passes=pre-isel-intrinsic-lowering"],
    ),
    (
        "structurize",
        SEARCH,
        COPIES,
        "structurize",
        &["-passes=lower-switch,mergereturn,fix-irreducible,unify-loop-exits,structurizecfg"],
    ),
];

fn cold(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (workload, example, copies, our_passes, llvm_arguments) in WORKLOADS {
        let module = support::module(example, copies);
        fs::write(folder.join("module.ll"), &module).unwrap();
        let mut group = slow_group(criterion, workload);
        group.throughput(Throughput::Bytes(module.len() as u64));
        let cached = ["lower", "--passes", our_passes, "--cache-dir", "cache"];
        let ours = median(&mut group, "lowerdb", || run(LOWERDB, &cached[..3], folder));
        let llvms =
            median(&mut group, "opt", || run(xtask::llvm_tool("opt"), &[&["-S"], llvm_arguments].concat(), folder));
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

criterion_group!(benches, cold, reports);
criterion_main!(benches);
