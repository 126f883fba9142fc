//! Finds the tools that the tests and benchmarks judge lowerdb with.

use std::env::JoinPathsError;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub const LLVM_VERSION: u32 = 22;
/// Names a folder with LLVM's tools, for systems whose `PATH` does not have them with a version suffix.
pub const LLVM_FOLDER_VARIABLE: &str = "LOWERDB_LLVM_BIN";
/// Names a conda environment with PoCL, the OpenCL loader and SPIRV-Tools, in place of the one that set-up makes.
pub const OPENCL_PREFIX_VARIABLE: &str = "LOWERDB_OPENCL_PREFIX";

/// Tell the fuzzer which reader to run, and where to put its seeds.
pub const FUZZ_READER_VARIABLE: &str = "LOWERDB_FUZZ_READER";
pub const FUZZ_CORPUS_VARIABLE: &str = "LOWERDB_FUZZ_CORPUS";

/// The folder whose `bin`, `etc`, `include` and `lib` hold those.
pub fn opencl_prefix() -> PathBuf {
    std::env::var_os(OPENCL_PREFIX_VARIABLE).map_or_else(|| tool_prefix("opencl"), PathBuf::from)
}

/// Names a conda environment with lavapipe, the Vulkan loader and SPIRV-Tools, in place of the one that set-up makes.
pub const VULKAN_PREFIX_VARIABLE: &str = "LOWERDB_VULKAN_PREFIX";

/// The folder whose `bin`, `lib` and `share` hold those.
pub fn vulkan_prefix() -> PathBuf {
    std::env::var_os(VULKAN_PREFIX_VARIABLE).map_or_else(|| tool_prefix("vulkan"), PathBuf::from)
}

/// Where set-up puts a conda environment.
pub fn tool_prefix(name: &str) -> PathBuf {
    repository().join("target").join(name)
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the repository")
}

/// A value for `PATH` in which a folder comes first.
pub fn path_with(folder: PathBuf) -> Result<OsString, JoinPathsError> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&path)))
}

/// The program to run for a tool such as `opt`.
pub fn llvm_tool(name: &str) -> PathBuf {
    match std::env::var_os(LLVM_FOLDER_VARIABLE) {
        Some(folder) => PathBuf::from(folder).join(name),
        None => format!("{name}-{LLVM_VERSION}").into(),
    }
}
