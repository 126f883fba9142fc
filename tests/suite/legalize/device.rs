//! The same random programs as SPIR-V, on a device.

use fastrand::Rng;
use lowerdb_ir::Types;

use super::machine::Machine;
use super::program::{MEMORY_BYTES, Program};
use super::{LAYOUT, input, lanes, machine, refines};
use crate::support::device::Device;
use crate::support::facts::Facts;
use crate::support::{alone, rounds};

/// Whether a refusal is of an intrinsic that has no translation on legal types, or of one on single bits.
fn is_rare(refusal: &str) -> bool {
    let is_on_bits =
        refusal.contains("has no form") && refusal.split(|it: char| !it.is_alphanumeric()).any(|it| it == "i1");
    let is_unknown = [".fix", "clmul", "llvm.masked.", "vector."].iter().any(|part| refusal.contains(part));
    (is_on_bits || is_unknown) && !refusal.contains(".reduce.")
}

/// In global memory, with a callee of the right type for each call.
fn on_device(program: &Program, seed: u64) -> String {
    let (mut text, mut callees) = (String::new(), String::new());
    for (number, line) in program.text.lines().enumerate() {
        if let Some((_, ty)) = line.split_once(" @echo(").and_then(|(call, _)| call.split_once("call ")) {
            callees +=
                &format!("define internal {ty} @echo{seed}.{number}({ty} %given) noinline {{ ret {ty} %given }}\n");
        }
        let line = line.replace("@echo(", &format!("@echo{seed}.{number}("));
        text += &(line + "\n")
            .replace(" ptr ", " ptr addrspace(1) ")
            .replace("(ptr ", "(ptr addrspace(1) ")
            .replace("ptr>", "ptr addrspace(1)>")
            .replace(" ptr\n", " ptr addrspace(1)\n");
    }
    text + &callees
}

fn call(program: &Program, seed: u64, place: usize) -> String {
    let (memory, result) =
        (format!("ptr addrspace(1) %memory{seed}"), &program.text["define ".len()..program.text.find(" @f").unwrap()]);
    let start =
        format!("%memory{seed} = getelementptr i8, ptr addrspace(1) %all, i64 {}\n", place * MEMORY_BYTES as usize);
    match program.boundary {
        Some(ty) => format!(
            "{start}%given{seed} = load {ty}, {memory}, align 1\ncall {result} @f{seed}({memory}, {ty} %given{seed})\n"
        ),
        None => format!("{start}call void @f{seed}({memory})\n"),
    }
}

#[test]
fn any_program_gives_the_same_bytes_under_opencl() {
    compare_on(Device::OpenCl, rounds(300), 60);
}

#[test]
fn any_program_gives_the_same_bytes_under_vulkan() {
    compare_on(Device::Vulkan, rounds(40), 4);
}

/// So many programs are compiled as one kernel. lavapipe takes far longer for a large one than for its parts.
fn compare_on(device: Device, count: u64, batch: usize) {
    let types = &Types::default();
    let (facts, mut runnable) = (&Facts::new(types, LAYOUT), Vec::new());
    let module = |items: &str| format!("target datalayout = \"{LAYOUT}\"\n{items}");
    for seed in 0..count {
        let program = Program::new(seed);
        if let Err(refusals) = device.try_build_all(&module(&on_device(&program, seed))) {
            assert!(refusals.lines().all(is_rare), "{refusals}{}", program.text);
            continue;
        }
        let parsed = alone::parse_with_symbols(&program.text, types);
        let mut expected = Machine { is_source: true, ..machine(facts, &parsed, &program, seed) };
        lanes::HAS_MADE_NAN.set(false);
        lanes::HAS_MET_SUBNORMAL.set(false);
        let is_sound = expected.run().is_ok();
        // A device chooses its own NaN. PoCL has no `half`, and lavapipe no subnormal numbers.
        let is_lacking =
            if device == Device::Vulkan { lanes::HAS_MET_SUBNORMAL.get() } else { program.text.contains("half") };
        if is_sound && !lanes::HAS_MADE_NAN.get() && !is_lacking {
            runnable.push((seed, expected.memory, program));
        }
    }
    assert!(runnable.len() as u64 > count / 3, "{}", runnable.len());

    for batch in runnable.chunks(batch) {
        let functions: String = batch.iter().map(|(seed, _, program)| on_device(program, *seed)).collect();
        let calls: String =
            batch.iter().enumerate().map(|(place, (seed, _, program))| call(program, *seed, place)).collect();
        let text =
            module(&format!("{functions}define spir_kernel void @k(ptr addrspace(1) %all) {{\n{calls}ret void\n}}"));
        let bits: Vec<_> = batch.iter().flat_map(|(seed, ..)| input(&mut Rng::with_seed(*seed))).collect();
        let byte = |bits: &[Option<bool>]| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit == Some(true)));
        let ran = device.launch(&text, &["k"], [1, 1], &bits.chunks(8).map(byte).collect::<Vec<_>>());
        for ((seed, expected, program), found) in batch.iter().zip(ran.buffers[0].chunks(MEMORY_BYTES as usize)) {
            let found: Vec<_> =
                found.iter().flat_map(|byte| (0..8).map(move |bit| Some(byte >> bit & 1 == 1))).collect();
            assert_eq!(refines(&found, expected).map(|bit| bit / 8), None, "seed {seed}:\n{}", program.text);
        }
    }
}
