//! Whole cold runs of the executable, and of `opt` on the same work, with the ratio between them.
//!
//! The module is the shipped example many times over, or the file that `LOWERDB_BENCH_MODULE` names.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};

const COPIES: usize = 5000;
/// A name, lowerdb's passes and LLVM's.
const WORKLOADS: [(&str, &str, &str); 2] = [("read", "none", "no-op-module"), ("ranges", "ranges", "nvvm-intr-range")];

fn repeated_example(folder: &Path) -> PathBuf {
    let example = include_str!("../examples/reduce.ll");
    let kernel = &example[example.find("define").unwrap()..example.find("declare").unwrap()];
    let copies: String = (0..COPIES).map(|copy| kernel.replace("@reduce", &format!("@reduce{copy}"))).collect();
    let path = folder.join("repeated.ll");
    std::fs::write(&path, example.replace(kernel, &copies)).unwrap();
    path
}

/// The median time of a run; `None` if criterion's filter left it out.
fn measure(group: &mut BenchmarkGroup<WallTime>, name: &str, command: &mut Command, output: &Path) -> Option<Duration> {
    let mut times = Vec::new();
    command.arg("-o").arg(output);
    let mut run = || {
        let start = Instant::now();
        let status = command.status().unwrap_or_else(|error| panic!("{command:?}: {error}; try `cargo xtask bench`"));
        let time = start.elapsed();
        assert!(status.success(), "{command:?} failed");
        std::fs::remove_file(output).unwrap();
        times.push(time);
        time
    };
    group.bench_function(name, |bencher| bencher.iter_custom(|runs| (0..runs).map(|_| run()).sum()));
    times.sort();
    times.get(times.len() / 2).copied()
}

fn cold(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let module =
        std::env::var_os("LOWERDB_BENCH_MODULE").map_or_else(|| repeated_example(folder.path()), PathBuf::from);
    let (bytes, output) = (module.metadata().expect("the module must exist").len(), folder.path().join("output.ll"));
    for (workload, our_passes, llvm_passes) in WORKLOADS {
        let mut group = criterion.benchmark_group(workload);
        group.sampling_mode(SamplingMode::Flat).sample_size(10).throughput(Throughput::Bytes(bytes));
        let (mut lowerdb, mut opt) =
            (Command::new(env!("CARGO_BIN_EXE_lowerdb")), Command::new(xtask::llvm_tool("opt")));
        let ours =
            measure(&mut group, "lowerdb", lowerdb.args(["lower", "--passes", our_passes]).arg(&module), &output);
        let llvms = measure(&mut group, "opt", opt.args(["-S", "-passes", llvm_passes]).arg(&module), &output);
        group.finish();
        if let Some((ours, llvms)) = ours.zip(llvms) {
            println!(
                "{workload}: {:.1}x as fast as opt ({ours:.1?} against {llvms:.1?})\n",
                llvms.div_duration_f64(ours)
            );
        }
    }
}

criterion_group!(benches, cold);
criterion_main!(benches);
