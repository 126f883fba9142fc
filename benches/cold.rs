//! Whole runs of the executable, with and without its cache, and of `opt` on the same work.

mod support;

use std::fs;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};

use support::{median, print_ratio, run, slow_group};

const LOWERDB: &str = env!("CARGO_BIN_EXE_lowerdb");
const COPIES: usize = 5000;
/// A name, lowerdb's passes and LLVM's.
const WORKLOADS: [(&str, &str, &str); 2] = [("read", "none", "no-op-module"), ("ranges", "ranges", "nvvm-intr-range")];

fn cold(criterion: &mut Criterion) {
    let (folder, module) = (tempfile::tempdir().unwrap(), support::module(COPIES));
    let folder = folder.path();
    for (workload, our_passes, llvm_passes) in WORKLOADS {
        fs::write(folder.join("module.ll"), &module).unwrap();
        let mut group = slow_group(criterion, workload);
        group.throughput(Throughput::Bytes(module.len() as u64));
        let cached = ["lower", "--passes", our_passes, "--cache-dir", "cache"];
        let ours = median(&mut group, "lowerdb", || run(LOWERDB, &cached[..3], folder));
        let llvms = median(&mut group, "opt", || run(xtask::llvm_tool("opt"), &["-S", "-passes", llvm_passes], folder));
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

criterion_group!(benches, cold);
criterion_main!(benches);
