//! The module to measure on, and medians from which to print ratios.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};

pub(crate) type Group<'a> = BenchmarkGroup<'a, WallTime>;

pub(crate) const REDUCE: &str = include_str!("../../examples/reduce.ll");

/// The file that `LOWERDB_BENCH_MODULE` names, or else the kernel of a shipped example so many times over.
pub(crate) fn module(example: &str, copies: usize) -> String {
    if let Some(path) = std::env::var_os("LOWERDB_BENCH_MODULE") {
        return std::fs::read_to_string(path).expect("LOWERDB_BENCH_MODULE must name a module");
    }
    let kernel = &example[example.find("define").unwrap()..example.find("declare").unwrap()];
    let repeated: String = (0..copies).map(|copy| kernel.replacen('(', &format!("{copy}("), 1)).collect();
    example.replace(kernel, &repeated)
}

/// For work that takes milliseconds or more.
pub(crate) fn slow_group<'a>(criterion: &'a mut Criterion, name: &str) -> Group<'a> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group
}

/// The median of the times that `run` gives; `None` if criterion's filter left it out.
pub(crate) fn median(group: &mut Group, name: &str, mut run: impl FnMut() -> Duration) -> Option<Duration> {
    let mut times = Vec::new();
    group.bench_function(name, |bencher| {
        bencher.iter_custom(|runs| (0..runs).map(|_| run()).inspect(|&time| times.push(time)).sum())
    });
    times.sort();
    times.get(times.len() / 2).copied()
}

pub(crate) fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// One run of a command on `module.ll`, whose standard output is dropped.
pub(crate) fn run_quietly(program: impl AsRef<Path>, arguments: &[&str], folder: &Path) -> Duration {
    let mut command = Command::new(program.as_ref());
    command.current_dir(folder).args(arguments).arg("module.ll").stdout(Stdio::null());
    timed(|| match command.status() {
        Ok(status) => assert!(status.success(), "{command:?} failed"),
        Err(error) => panic!("{command:?}: {error}; try `cargo xtask bench`"),
    })
}

/// One run of a command, which writes a new file.
pub(crate) fn run(program: impl AsRef<Path>, arguments: &[&str], folder: &Path) -> Duration {
    let time = run_quietly(program, &[arguments, &["-o", "output.ll"]].concat(), folder);
    std::fs::remove_file(folder.join("output.ll")).unwrap();
    time
}

pub(crate) fn print_ratio(what: &str, ours: Option<Duration>, other: &str, theirs: Option<Duration>) {
    if let Some((ours, theirs)) = ours.zip(theirs) {
        println!(
            "{what}: {:.2}x as fast as {other} ({ours:.1?} against {theirs:.1?})\n",
            theirs.div_duration_f64(ours)
        );
    }
}
