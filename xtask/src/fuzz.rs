//! Runs libFuzzer on each reader in turn. Its corpus grows from run to run, in `target/fuzzing`.

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};
use xtask::{FUZZ_CORPUS_VARIABLE, FUZZ_READER_VARIABLE, tool_prefix};

const READERS: [&str; 4] = ["text", "bitcode", "cache", "launch"];
const DEFAULT_SECONDS: u32 = 600;
/// The coverage that libFuzzer steers by. These need no nightly compiler.
const INSTRUMENTS: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";
/// An input of 16 KB that takes longer or more is a finding too.
const LIMITS: [&str; 3] = ["-max_len=16384", "-timeout=25", "-rss_limit_mb=2048"];

/// The arguments are names of readers, and a number of seconds for each.
pub(crate) fn run(shell: &Shell, arguments: &[String]) -> Result<()> {
    let (numbers, mut readers): (Vec<_>, Vec<_>) =
        arguments.iter().map(|it| &**it).partition(|it| it.parse::<u32>().is_ok());
    let seconds = numbers.last().map_or(Ok(DEFAULT_SECONDS), |it| it.parse())?.to_string();
    ensure!(readers.iter().all(|it| READERS.contains(it)), "the readers are {}", READERS.join(", "));
    if readers.is_empty() {
        readers = READERS.into();
    }
    // With a target named, the flags do not reach build scripts, which are not linked with libFuzzer.
    let (host, folder) = (cmd!(shell, "rustc --print host-tuple").read()?, tool_prefix("fuzzing"));
    cmd!(shell, "cargo build --locked --package lowerdb-fuzz --example fuzzer --features libfuzzer --profile fuzz")
        .args(["--target", &host, "--target-dir"])
        .arg(&folder)
        .env("RUSTFLAGS", INSTRUMENTS)
        .run()?;
    for reader in readers {
        let (fuzzer, corpus) =
            (folder.join(&host).join("fuzz/examples/fuzzer"), shell.create_dir(folder.join("corpus").join(reader))?);
        cmd!(shell, "{fuzzer} {LIMITS...} -max_total_time={seconds} -artifact_prefix={folder}/{reader}- {corpus}")
            .env(FUZZ_READER_VARIABLE, reader)
            .env(FUZZ_CORPUS_VARIABLE, &corpus)
            .run()
            .with_context(|| format!("the reader of {reader} has failed on the input that is named above"))?;
    }
    Ok(())
}
