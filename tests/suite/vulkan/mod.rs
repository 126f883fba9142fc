//! `build --target vulkan` and `run`. The tests of `spirv` and `legalize` that hold for both APIs run on both.

mod accuracy;
mod examples;
mod expressions;
mod kernels;
mod launch_info;
mod module;
mod refusals;
mod running;
mod shaders;
mod traps;
mod vendors;
mod waves;

use lowerdb::Binary;
use serde_json::Value;

use crate::support::opencl::clang;
use crate::support::vulkan::build;

const SPIRV64: &str = "target triple = \"spirv64\"\n";

fn fixture(name: &str) -> String {
    std::fs::read_to_string(crate::support::path("tests/vulkan").join(name)).unwrap()
}

/// From OpenCL C.
#[track_caller]
fn compile(source: &str, flags: &str) -> Binary {
    build(&clang(source, &format!("--target=spirv64 {flags}")))
}

fn info(binary: &Binary) -> Value {
    serde_json::from_str(&binary.launch_info().unwrap()).unwrap()
}
