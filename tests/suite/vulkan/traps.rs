//! A trap or a panic ends its thread alone, and is reported.

use std::fs;
use std::process::Command;

use expect_test::expect;
use lowerdb::BuildOptions;

use super::SPIRV64;
use super::vendors::{CUDA, HIP, memory, module};
use crate::support::device::Device;
use crate::support::opencl::{self, words};
use crate::support::process::run;
use crate::support::vulkan::{Bench, build, vulkan};
use crate::support::{NVPTX, counting, load, path};

fn after_traps() -> Vec<u32> {
    (0..128).map(|id| if id % 50 == 49 { 1 } else { 1001 + 2 * id }).collect()
}

#[test]
fn a_trap_leaves_every_caller_and_replaces_no_file() {
    for (language, level) in [(CUDA, "-O0"), (HIP, "-O2")] {
        let bench = Bench::new(&build(&module(language, level)));
        let finished = bench.run("--kernel traps --global 128 --local 64 --arg u32[128]");
        assert_eq!((finished.status, finished.stdout), (Some(1), format!("arg0 = {:?}\n", after_traps())));
        assert!(finished.stderr.contains("9 ran into a trap; 1 more trapped after it"), "{}", finished.stderr);
        fs::write(bench.0.path().join("old"), memory()).unwrap();
        bench.run("--kernel traps --global 128 --arg file:old:old").failure(1);
        assert_eq!(fs::read(bench.0.path().join("old")).unwrap(), memory());
        bench.run("--kernel traps --global 32 --arg u32[32]").success();
    }
}

#[test]
fn opencl_prints_a_line_for_each_trap() {
    let ran = Device::OpenCl.launch(&module(CUDA, "-O2"), &["traps"], [128, 64], &memory());
    assert_eq!(words(&ran.buffers[0]), after_traps());
    assert_eq!(ran.printed, "lowerdb: a work-item has ended in a trap\n".repeat(2));
    // No caller in another module would know to stop.
    let text = "define void @stops() { call void @llvm.trap() ret void } define void @goes_on() { ret void }";
    let assembly = opencl::build(&format!("{SPIRV64}{text}")).assembly();
    assert!(assembly.contains("\"goes_on\" Export") && !assembly.contains("stops"));
}

fn rust(level: &str) -> String {
    let mut rustc = Command::new("rustc");
    rustc.args([
        "--edition=2024",
        "--crate-type=lib",
        "--emit=llvm-ir=-",
        "-Dwarnings",
        "-Cpanic=abort",
        "-Cdebug-assertions=no",
    ]);
    let host = run(rustc.current_dir(path("tests/vulkan")).args([level, "panics.rs"]), "").success();
    let lines = host.lines().filter(|line| !line.starts_with("target ")).flat_map(|line| [line, "\n"]);
    let text = NVPTX.to_owned() + &lines.collect::<String>();
    text.replace("void @kernel(", "ptx_kernel void @kernel(").replace("@thread(", "@llvm.nvvm.read.ptx.sreg.tid.x(")
}

#[test]
fn a_panic_names_its_cause_and_its_place_and_needs_no_formatting() {
    let outcomes = ["-Copt-level=0", "-Copt-level=2"].map(|level| {
        let binary = build(&rust(level));
        assert!(!binary.assembly().contains("3fmt"));
        let bench = Bench::new(&binary);
        let outcome = |case| {
            let finished = bench.run(&format!("--global 8 --arg u32[8] --arg u32:{case}"));
            format!("{}{}", finished.stdout, finished.stderr)
        };
        (0..6).map(outcome).collect::<String>()
    });
    expect![[r#"
        numbers = [1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007]
        numbers = [1007, 1000, 1007, 1007, 1007, 1007, 1007, 1007]
        error: k.spv: work-item 1 ran into a panic for an index out of bounds at panics.rs:13:14
        numbers = [1004, 1002, 1000, 1008, 1001, 1001, 1002, 1001]
        error: k.spv: work-item 2 ran into a panic for a division by zero at panics.rs:14:14
        numbers = [1000, 1001, 1002, 1000, 1004, 1005, 1006, 1007]
        error: k.spv: work-item 3 ran into a panic in `unwrap` or `expect` at panics.rs:15:21
        numbers = [1000, 1001, 1002, 1003, 1000, 1005, 1006, 1007]
        error: k.spv: work-item 4 ran into a panic at panics.rs:16:25
        numbers = [1000, 1001, 1002, 1003, 1004, 1000, 1006, 1007]
        error: k.spv: work-item 5 ran into a failed assertion at panics.rs:18:13
    "#]]
    .assert_eq(&outcomes[0]);
    assert_eq!(outcomes[0], outcomes[1]);
}

#[test]
fn an_edit_translates_one_function_and_a_new_trap_those_that_unwind() {
    let text = format!(
        "{NVPTX}define void @leaf(ptr %p) {{ store i32 1, ptr %p ret void }}
         define void @middle(ptr %p) {{ call void @leaf(ptr %p) store i32 2, ptr %p ret void }}
         define ptx_kernel void @first(ptr %p) {{ call void @middle(ptr %p) ret void }}
         define ptx_kernel void @second(ptr %p) {{ store i32 3, ptr %p ret void }}"
    );
    let (mut db, trapping) = (counting(), text.replace("store i32 1, ptr %p", "call void @llvm.trap()"));
    let module = db.add_module("", vulkan());
    let mut translated = |text: &str| {
        db.set_source(module, text);
        let (found, (fresh, other)) = (db.build(module, &BuildOptions::default()).unwrap(), load(text, vulkan()));
        assert_eq!(fresh.import_cache(other, &db.export_cache(module)), 4);
        assert_eq!(found.words(), fresh.build(other, &BuildOptions::default()).unwrap().words());
        assert_eq!(found.words(), build(text).words());
        db.take_statistics().lowered.into_iter().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(translated(&text), "first leaf middle second");
    assert_eq!(translated(&trapping), "first leaf middle");
    assert_eq!(translated(&trapping.replace("i32 2", "i32 4")), "middle");
}
