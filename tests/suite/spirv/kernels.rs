//! What clang makes of OpenCL C gives, on a device, the values that the runtime's own compiler gives.

use crate::support::opencl::{Program, build, clang, fixture, launch, mixed_memory, words};

const SIZES: [usize; 2] = [16, 8];

fn compare(file: &str, standard: &str, kernels: &[&str]) -> String {
    let (source, memory) = (fixture(file), mixed_memory());
    let expected = launch(Program::Source(&source, standard), kernels, SIZES, &memory);
    for level in ["-O0 -g", "-O2"] {
        let binary = build(&clang(&source, &format!("{standard} --target=spirv64 {level}")));
        let found = launch(Program::Spirv(&binary), kernels, SIZES, &memory);
        for ((kernel, found), expected) in kernels.iter().zip(&found.buffers).zip(&expected.buffers) {
            assert!(*expected != memory, "{kernel} does nothing");
            let wrong = words(found).into_iter().zip(words(expected)).enumerate().filter(|(_, it)| it.0 != it.1);
            let wrong: Vec<_> =
                wrong.map(|(index, values)| format!("{}.{}: {values:x?}", index / 256, index % 256)).take(9).collect();
            assert!(wrong.is_empty(), "{kernel} at {level}: {wrong:#?}");
        }
        assert_eq!(found.printed, expected.printed);
    }
    expected.printed
}

#[test]
fn opencl_c_1_2() {
    let printed = compare("classic.cl", "-cl-std=CL1.2", &["data:vl", "numbers", "unshared", "counters"]);
    assert!(printed.contains(" text "), "{printed}");
}

#[test]
fn opencl_c_3_0() {
    compare("modern.cl", "-cl-std=CL3.0", &["spaces", "together"]);
}

#[test]
fn each_triple_and_level_gives_a_valid_module() {
    for (file, standard) in [
        ("classic.cl", "1.2"),
        ("classic.cl", "3.0"),
        ("modern.cl", "2.0"),
        ("enqueue.cl", "2.0"),
        ("images.cl", "1.2"),
    ] {
        for (triple, model) in [("spirv32", 32), ("spir", 32), ("spirv64", 64), ("spir64", 64)] {
            for level in ["-O0 -g", "-O2 -g -fno-discard-value-names -cl-fast-relaxed-math -Wno-nan-infinity-disabled"]
            {
                let binary = build(&clang(&fixture(file), &format!("-cl-std=CL{standard} --target={triple} {level}")));
                assert!(binary.assembly().contains(&format!("OpMemoryModel Physical{model} OpenCL")));
            }
        }
    }
}

#[test]
fn blocks_and_phis_in_an_order_that_spirv_does_not_take() {
    let first_words = |file: &str, kernel: &str, argument: u32| {
        let memory = [argument; 3].map(u32::to_le_bytes);
        words(&launch(Program::Spirv(&build(&fixture(file))), &[kernel], [1, 1], memory.as_flattened()).buffers[0])
    };
    assert_eq!(first_words("blocks-listed-before-their-dominators.ll", "squares:i", 4)[0], 14);
    assert_eq!(
        [4, 2, 1].map(|month| first_words("phi-with-repeated-predecessor.ll", "days:i", month)[0]),
        [30, 28, 31]
    );
    assert_eq!(first_words("odd-widths-share-one-integer-type.ll", "narrow:i", 62), [1, 3, 69]);
}

#[test]
fn an_aligned_store_of_three_halves_leaves_the_fourth() {
    let source = "kernel void k(global half *out) {
        vstorea_half3((float3)(1, 2, -2), 1, out);
        vstorea_half3_rtp((double3)(1.0001, 0, 0.5), get_work_dim() + 1, out);
    }";
    let ran = launch(Program::Spirv(&build(&clang(source, "--target=spirv64 -O0"))), &["k"], [1, 1], &[0xee; 24]);
    assert_eq!(words(&ran.buffers[0])[1..], [0xeeee_eeee, 0x4000_3c00, 0xeeee_c000, 0x0000_3c01, 0xeeee_3800]);
}
