//! `cargo xtask compare`: times whole runs of lowerdb and of LLVM on real modules, and writes the figures into the
//! manual.

mod measure;
mod modules;
mod report;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::setup;
use measure::{Figures, Kind};

const DEFAULT_RUNS: usize = 11;
const STRUCTURIZE: &str = "opt -S -passes=lower-switch,mergereturn,fix-irreducible,unify-loop-exits,structurizecfg";

/// Both commands get the module and `-o` after these words.
struct Workload {
    name: &'static str,
    module: &'static str,
    kind: Kind,
    lowerdb: &'static str,
    llvm: &'static str,
}

const fn cold(name: &'static str, module: &'static str, lowerdb: &'static str, llvm: &'static str) -> Workload {
    Workload { name, module, kind: Kind::Cold, lowerdb, llvm }
}

const WORKLOADS: [Workload; 9] = [
    cold("Read", "amdgpu.ll", "lower --passes=none", "opt -S"),
    cold("Ranges", "nvptx.ll", "lower --passes=ranges", "opt -S -passes=nvvm-intr-range"),
    cold("Structurize", "amdgpu.ll", "lower --passes=structurize", STRUCTURIZE),
    cold(
        "Legalize",
        "nvptx.ll",
        "lower --passes=legalize-types --target=dxil",
        "opt -S -passes=scalarizer<load-store>",
    ),
    cold("SPIR-V", "darktable.ll", "build --target=opencl", "llc -O0 -filetype=obj"),
    cold("Link", "basic.ll", "lower --link=nvptx.ll", "llvm-link -S --only-needed {} nvptx.ll"),
    cold("Bitcode", "amdgpu.bc", "lower --passes=none", "llvm-dis"),
    cold("Small", "gaussian.ll", "lower --passes=structurize", STRUCTURIZE),
    Workload { kind: Kind::Rebuild, ..cold("Rebuild", "amdgpu.ll", "lower --passes=structurize", STRUCTURIZE) },
];

pub(crate) fn run(shell: &Shell, arguments: &[String]) -> Result<()> {
    let runs = match arguments {
        [] => Some(DEFAULT_RUNS),
        [runs] => runs.parse().ok().filter(|&runs| runs > 0),
        _ => None,
    };
    let runs = runs.context("the one argument of `compare` is the number of runs")?;
    setup::for_comparison(shell)?;
    cmd!(shell, "cargo build --locked --release --package lowerdb-cli").run()?;
    let lowerdb = crate::built_executables("release")?.join("lowerdb");

    let inside = shell.clone();
    inside.change_dir(shell.create_dir(xtask::tool_prefix("compare"))?);
    modules::prepare(&inside)?;
    let mut rows = Vec::<(&Workload, Figures)>::new();
    for workload in &WORKLOADS {
        eprintln!("timing {}", workload.name);
        rows.push((workload, measure::workload(&inside, &lowerdb, workload, runs).context(workload.name)?));
    }
    report::write(shell, &rows, runs)
}
