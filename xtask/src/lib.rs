//! Finds the LLVM tools that the tests and benchmarks compare lowerdb with.

use std::path::PathBuf;

pub const LLVM_VERSION: u32 = 22;
/// Names a folder with LLVM's tools, for systems whose `PATH` does not have them with a version suffix.
pub const LLVM_FOLDER_VARIABLE: &str = "LOWERDB_LLVM_BIN";

/// The program to run for a tool such as `opt`.
pub fn llvm_tool(name: &str) -> PathBuf {
    match std::env::var_os(LLVM_FOLDER_VARIABLE) {
        Some(folder) => PathBuf::from(folder).join(name),
        None => format!("{name}-{LLVM_VERSION}").into(),
    }
}
