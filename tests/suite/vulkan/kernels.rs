//! What clang makes of OpenCL C gives on lavapipe the values that PoCL's own compiler gives.

use fastrand::Rng;

use super::{compile, fixture};
use crate::support::opencl::{self, Program, Ran, words};
use crate::support::vulkan::{Bench, launch};

/// `is_alike` judges a pair of words, given their index.
fn compare(
    source: &str,
    standard: &str,
    kernels: &[&str],
    sizes: [usize; 2],
    memory: &[u8],
    is_alike: impl Fn(usize, u32, u32) -> bool,
) -> String {
    let Ran { buffers, printed } = opencl::launch(Program::Source(source, standard), kernels, sizes, memory);
    for level in ["-O0 -g", "-O2"] {
        let found = launch(&compile(source, &format!("{standard} {level}")), kernels, sizes, memory);
        for ((kernel, found), expected) in kernels.iter().zip(&found.buffers).zip(&buffers) {
            assert!(expected != memory, "{kernel} does nothing");
            let pairs = words(found).into_iter().zip(words(expected)).enumerate();
            let wrong: Vec<_> =
                pairs.filter(|&(index, (one, other))| one != other && !is_alike(index, one, other)).take(9).collect();
            assert!(wrong.is_empty(), "{kernel} at {level}: {wrong:x?}");
        }
        assert_eq!(found.printed, printed);
    }
    printed
}

#[test]
fn the_kernels_of_the_opencl_tests() {
    let (memory, classic) = (opencl::mixed_memory(), opencl::fixture("classic.cl"));
    let printed =
        compare(&classic, "-cl-std=CL1.2", &["data:vl", "unshared", "counters"], [16, 8], &memory, |_, _, _| false);
    assert!(printed.contains(" text "), "{printed}");
    // Its first results are sums of functions that may round either way.
    let is_close =
        |index: usize, one, other| index % 256 < 13 && (f32::from_bits(one) - f32::from_bits(other)).abs() < 0.01;
    compare(&classic, "-cl-std=CL1.2", &["numbers"], [16, 8], &memory, is_close);
    // PoCL takes a generic pointer to lie in every memory, and has other sub-groups.
    let is_left_open = |index: usize, _, _| (1024..5120).contains(&index) && [0, 3, 4, 5, 6].contains(&(index % 256));
    compare(&opencl::fixture("modern.cl"), "-cl-std=CL3.0", &["spaces", "together"], [16, 8], &memory, is_left_open);
}

#[test]
fn integers_conversions_and_every_kind_of_memory() {
    let mut random = Rng::with_seed(3);
    let edges = [
        0,
        1,
        u64::MAX,
        1 << 63,
        u64::MAX >> 1,
        1 << 62,
        3 << 62,
        (1 << 63) + 1,
        1 << 56,
        1 << 48,
        1 << 32,
        u64::MAX << 32,
    ];
    let integers: Vec<_> =
        (0..256).map(|index| edges.get(index % 16).copied().filter(|_| index < 16).unwrap_or(random.u64(..))).collect();
    let limits = [
        0.0,
        0.5,
        1.5,
        2.5,
        127.5,
        65504.0,
        65520.0,
        65535.5,
        2147483647.5,
        4294967296.0,
        9.3e18,
        2e19,
        6e-8,
        1e300,
        f64::INFINITY,
    ];
    let chosen = limits.into_iter().flat_map(|it| [it, -it]);
    let floats =
        chosen.chain(std::iter::repeat_with(|| (random.f64() - 0.5) * (random.f64() * 70.0 - 20.0).exp2())).take(256);
    let all = integers.into_iter().chain(floats.map(f64::to_bits)).chain(std::iter::repeat_n(0, 512 * 128));
    let memory: Vec<_> = all.flat_map(u64::to_le_bytes).collect();
    compare(
        &fixture("exact.cl"),
        "-cl-std=CL3.0",
        &["integers", "conversions", "places"],
        [128, 16],
        &memory,
        |_, _, _| false,
    );
}

#[test]
fn groups_fields_and_dot_products() {
    let mut random = Rng::with_seed(4);
    for level in ["-O0", "-O2"] {
        let bench = Bench::new(&compile(&fixture("groups.cl"), &format!("-cl-std=CL3.0 -w {level}")));
        for (items, flags) in
            [(42, "--kernel together --global 14,3 --local 7,3 --arg local:84"), (54, "--kernel fields --global 54")]
        {
            let memory: Vec<_> = (0..16 * items).map(|_| random.u8(..)).collect();
            assert_eq!(words(&bench.run_on(&memory, flags).0[8 * items..]), vec![0; 2 * items], "{flags} at {level}");
        }
    }
}

#[test]
fn ids_in_three_dimensions_and_past_the_groups_of_one_dispatch() {
    let bench = Bench::new(&compile(
        "kernel void k(global uint *out) {
          size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
          out[get_global_linear_id()] = x + 10 * y + 100 * z + 1000 * get_work_dim() + 10000 * get_num_groups(1)
            + 100000 * get_group_id(0) + (x >> 32);
        }",
        "-cl-std=CL3.0 -O1",
    ));
    let (found, _) = bench.run_on(&[0; 48], "--global 2,3,2 --local 2,1,2 --offset 4294967296,2,7");
    assert_eq!(words(&found), [721, 722, 731, 732, 741, 742, 821, 822, 831, 832, 841, 842].map(|it| 33000 + it));
    let (found, _) = bench.run_on(&vec![0; 4 * 140_000], "--global 140000 --local 1");
    assert!((0u32..).zip(words(&found)).all(|(x, found)| found == x.wrapping_mul(100_001).wrapping_add(11_000)));
}

#[test]
fn printf_follows_opencl() {
    let bench = Bench::new(&compile(
        r#"kernel void k(global int *n) {
          printf("%5.1f|%-4d|%+v2hhd|%#x|%s|%c%%|%hhu|%lu|%v3hlg|%e\n", 2.26f, -7, (char2)(-1, 2), 255, "é\033", 'c',
            257, -1L, (float3)(0.5f, 1e20f, INFINITY), 1234.5);
          for (int i = 0; i < n[0]; i++) n[1] = printf("%v16d", (int16)(0));
          if (n[0] == 1) printf("%d %d\n", 1);
        }"#,
        "-O2 -w",
    ));
    let run = |count: u32| bench.run(&format!("--global 1 --arg i32[]:{count},9"));
    expect_test::expect![[r#"
          2.3|-7  |-1,+2|0xff|é\1B|c%|1|18446744073709551615|0.5,1e+20,inf|1.234500e+03
        arg0 = [0, 9]
    "#]]
    .assert_eq(&run(0).success());
    assert!(run(1).stderr.contains("in 1 of the calls of `printf` the arguments do not fit"));
    let flooded = run(60_000);
    assert!(flooded.stderr.contains("was full at 8 MiB") && flooded.stdout.ends_with("[60000, -1]\n"));
}

#[test]
fn a_generic_pointer_knows_its_memory_and_a_guarded_load_is_not_made() {
    let bench = Bench::new(&compile(
        "kernel void k(global int *out, global int *absent, int which) {
          local int shared;
          int own = 5;
          shared = 6;
          int *p = which == 0 ? (int *)&own : which == 1 ? (int *)&shared : (int *)out;
          int found = *p + (absent ? *absent : 10);
          out[1] = found, out[2] = !!to_private(p) + 2 * !!to_local(p) + 4 * !!to_global(p), out[3] = get_fence(p);
        }",
        "-cl-std=CL3.0 -O2",
    ));
    let run = |which| bench.run(&format!("--global 1 --arg i32[4]:7 --arg null --arg i32:{which}")).success();
    assert_eq!([0, 1, 2].map(run).concat(), "arg0 = [7, 15, 1, 2]\narg0 = [7, 16, 2, 1]\narg0 = [7, 17, 4, 2]\n");
}

/// PoCL has no `half` to compare with.
#[test]
fn conversions_to_half_round_once_and_as_they_are_told() {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global half *out, int odd, double near) {
          out[0] = convert_half_rtz(odd * 64), out[1] = convert_half_rtp(odd), out[2] = convert_half_rtn(-odd);
          out[3] = convert_half_rte(odd), out[4] = near, out[5] = convert_half_rtz(near), out[6] = (float)near;
          out[7] = convert_char_sat(out[0]);
        }";
    let printed =
        Bench::new(&compile(source, "-O0")).run("--global 1 --arg f16[8] --arg i32:2049 --arg f64:2049.00000001");
    assert_eq!(printed.success(), "arg0 = [65504.0, 2050.0, -2050.0, 2048.0, 2050.0, 2048.0, 2048.0, 127.0]\n");
}

#[test]
fn a_round_trip_through_another_type_is_not_folded() {
    let source = "kernel void k(global float *x, global int *n) {
          x[0] = (int)x[0], x[1] = (long)x[1], x[2] = (uint)x[2], x[3] = (double)(char)x[3];
          n[0] = (float)n[0], n[1] = (float)(uint)n[1], n[2] = (float)(double)n[2];
        }";
    let printed = Bench::new(&compile(source, "-O0")).run("--global 1 --arg f32[4]:-0.5 --arg i32[3]:16777217");
    assert_eq!(printed.success(), "arg0 = [0.0, 0.0, 0.0, 0.0]\narg1 = [16777216, 16777216, 16777216]\n");
}
