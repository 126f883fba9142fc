//! Finds the tools that the tests and benchmarks judge lowerdb with.

use std::path::{Path, PathBuf};

pub const LLVM_VERSION: u32 = 22;
/// Names a folder with LLVM's tools, for systems whose `PATH` does not have them with a version suffix.
pub const LLVM_FOLDER_VARIABLE: &str = "LOWERDB_LLVM_BIN";
/// Names a conda environment with PoCL, the OpenCL loader and SPIRV-Tools, in place of the one that set-up makes.
pub const OPENCL_PREFIX_VARIABLE: &str = "LOWERDB_OPENCL_PREFIX";

/// The folder whose `bin`, `etc`, `include` and `lib` hold those.
pub fn opencl_prefix() -> PathBuf {
    let own = || Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("target").join("opencl");
    std::env::var_os(OPENCL_PREFIX_VARIABLE).map_or_else(own, PathBuf::from)
}

/// The program to run for a tool such as `opt`.
pub fn llvm_tool(name: &str) -> PathBuf {
    match std::env::var_os(LLVM_FOLDER_VARIABLE) {
        Some(folder) => PathBuf::from(folder).join(name),
        None => format!("{name}-{LLVM_VERSION}").into(),
    }
}
