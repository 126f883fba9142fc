//! Whatever is built is valid: from random modules, random types and damaged text.

use std::panic::catch_unwind;

use fastrand::Rng;
use lowerdb::{Binary, Severity};
use lowerdb_ir::Types;

use crate::support::damage::damage;
use crate::support::device::Device;
use crate::support::llvm::tool;
use crate::support::opencl::{clang, fixture};
use crate::support::random_types::aggregate;
use crate::support::{load, rounds};

/// Whether it is built for both APIs. Each module is validated.
fn is_built(text: &str, build: fn(Device, &str) -> Result<Binary, String>) -> bool {
    let (db, module) = load(text, Device::OpenCl.options());
    let is_valid = db.diagnostics(module).iter().all(|it| it.severity != Severity::Error);
    let attempt = || is_valid && Device::ALL.map(|device| build(device, text).is_ok()) == [true; 2];
    catch_unwind(attempt).unwrap_or_else(|_| panic!("{text}"))
}

#[test]
fn random_modules() {
    let stress = |seed| tool("llvm-stress", &["-size=200", &format!("-seed={seed}")], "").success();
    assert!((0..rounds(30)).map(stress).all(|text| is_built(&text, Device::try_build_all)));
}

#[test]
fn random_types_in_memory_and_in_signatures() {
    let (types, mut built) = (Types::default(), 0);
    for seed in 0..rounds(150) {
        let ty = aggregate(&types, &[], 2, &mut Rng::with_seed(seed));
        let ty = types.display(ty).to_string().replace("addrspace(8)", "addrspace(4)");
        built += u64::from(is_built(
            &format!(
                "@variable = addrspace(1) global {ty} zeroinitializer
            define {ty} @f({ty} %given, ptr byval({ty}) %copy, i1 %which, i32 %index) {{
              %place = getelementptr {ty}, ptr addrspace(1) @variable, i32 %index
              %loaded = load {ty}, ptr addrspace(1) %place
              %chosen = select i1 %which, {ty} %loaded, {ty} %given
              store {ty} %chosen, ptr %copy
              ret {ty} %chosen
            }}"
            ),
            Device::try_build_all,
        ));
    }
    assert!(built > rounds(150) * 9 / 10, "{built}");
}

#[test]
fn damaged_modules() {
    let compiled = [("classic.cl", "1.2"), ("modern.cl", "3.0"), ("enqueue.cl", "2.0")]
        .map(|(file, standard)| clang(&fixture(file), &format!("-cl-std=CL{standard} --target=spirv64 -O1")));
    let mut built = 0;
    for sample in compiled.into_iter().chain([fixture("memory.ll")]) {
        for seed in 0..rounds(200) {
            let mut text = sample.clone();
            damage(&sample, &mut Rng::with_seed(seed)).apply(&mut text);
            built += u32::from(is_built(&text, Device::try_build));
        }
    }
    assert!(built > 10, "{built}");
}
