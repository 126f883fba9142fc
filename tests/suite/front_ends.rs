//! What real compilers emit round-trips, for hosts as well as GPUs.

use std::process::Command;

use lowerdb::Options;

use crate::support::llvm::{assert_round_trip, clang, normal_form, tool};
use crate::support::process::run;
use crate::support::{lower, messages};

const LEVELS: [&str; 2] = ["-O0 -g", "-O2 -g -fno-discard-value-names"];

#[test]
fn cpp_for_each_model_of_exceptions() {
    for target in ["x86_64-linux-gnu", "x86_64-windows-msvc", "aarch64-linux-gnu"] {
        for level in LEVELS {
            let text =
                clang(include_str!("../front_ends/host.cpp"), &format!("-xc++ -std=c++20 --target={target} {level}"));
            assert!(text.contains(if target.ends_with("msvc") { "catchswitch" } else { "landingpad" }));
            assert_round_trip(&format!("{target} {level}"), &text);
        }
    }
}

#[test]
fn cpp_with_sanitizers_profiling_and_a_summary() {
    for flags in ["-fsanitize=address,undefined", "-fprofile-generate", "-flto=thin -fwhole-program-vtables"] {
        let flags = format!("-xc++ --target=x86_64-linux-gnu -O1 -fno-sanitize-ignorelist {flags}");
        assert_round_trip(&flags, &clang(include_str!("../front_ends/host.cpp"), &flags));
    }
}

#[test]
fn rust() {
    for level in ["-Copt-level=0", "-Copt-level=3"] {
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "--crate-type=lib", "--emit=llvm-ir=-", "-Dwarnings", "-g", level, "-"]);
        assert_round_trip(level, &run(&mut rustc, include_str!("../front_ends/host.rs")).success());
    }
}

#[test]
fn opencl_for_each_gpu_gets_its_work_group_size() {
    for target in ["nvptx64-nvidia-nvcl -nogpulib", "amdgcn-amd-amdhsa -nogpulib", "spirv64"] {
        for level in LEVELS {
            let text = clang(include_str!("../front_ends/kernel.cl"), &format!("-xcl --target={target} {level}"));
            assert_round_trip(&format!("{target} {level}"), &text);
            assert_eq!(messages(&text), "");
            let lowered = normal_form(&lower(&text, Options::default()));
            // Unless it inlines, clang leaves a kernel's body in an ordinary function, which any launch may reach.
            let kernel = lowered.split("\ndefine ").find(|function| function.contains("_kernel void @gather")).unwrap();
            let reads_ids = kernel.contains("get_local_id");
            assert_eq!(kernel.contains("range(i64 0, 16) i64 @_Z12get_local_idj(i32 noundef 0)"), reads_ids);
            assert!(reads_ids || level.contains("-O0") || target.starts_with("nvptx"), "{target} {level}");
        }
    }
}

#[test]
fn random_modules() {
    for seed in 0..20 {
        let text = tool("llvm-stress", &["-size=300", &format!("-seed={seed}")], "").success();
        assert_round_trip(&format!("llvm-stress -seed={seed}"), &text);
    }
}
