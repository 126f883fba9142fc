//! `build`: that a SPIR-V module is valid, holds what it should, and computes what its source does.

mod built_ins;
mod command_line;
mod instructions;
mod kernels;
mod module;
mod near_misses;
mod rebuilds;
mod refusals;
mod tracker;
mod validity;

use lowerdb::{Binary, BuildOptions};

const SPIRV64: &str = "target triple = \"spirv64\"\n";

/// The lines of the assembly that hold one of these words, without their indentation.
fn lines_with(binary: &Binary, wanted: &str) -> String {
    let (assembly, is_wanted) = (binary.assembly(), |line: &&str| wanted.split(' ').any(|word| line.contains(word)));
    assembly.lines().filter(is_wanted).flat_map(|line| [line.trim_start(), "\n"]).collect()
}

fn keeping(kernels: &[&str]) -> BuildOptions {
    let mut options = BuildOptions::default();
    options.kernels = kernels.iter().map(|&name| name.into()).collect();
    options
}
