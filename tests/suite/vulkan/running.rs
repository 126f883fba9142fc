//! `lowerdb run`: its forms of arguments, its devices, and what it refuses.

use std::fs;

use expect_test::expect;

use super::compile;
use crate::support::opencl::words;
use crate::support::path;
use crate::support::process::{Finished, run};
use crate::support::vulkan::{Bench, on_lavapipe};

fn bench() -> Bench {
    Bench::new(&compile(
        "kernel void scale(global float *x, float by, global uchar *bytes, long3 more, local int *room) {
          size_t id = get_global_id(0);
          x[id] *= by;
          if (bytes) bytes[id] += more.z + get_local_size(0);
        }
        __attribute__((reqd_work_group_size(4, 2, 1))) kernel void fixed() {}",
        "-O2 -fno-discard-value-names",
    ))
}

/// Without the name of the device, which differs between machines.
fn outcome(finished: Finished) -> String {
    let text = format!("{} {}{}", finished.status.unwrap(), finished.stdout, finished.stderr);
    match text.find("llvmpipe (").and_then(|start| Some(start..start + text[start..].find(')')? + 1)) {
        Some(name) => text.replace(&text[name], "DEVICE"),
        None => text,
    }
}

#[test]
fn forms_for_people_and_files() {
    let (bench, rest) = (bench(), "--arg i64:0,0,10 --arg local:4 --kernel scale");
    let printed =
        bench.run(&format!("--global 6 --arg f32[6]:1,-0.5,inf --arg f32:3 --arg u8[]:0,1,2,3,4,250 {rest}")).success();
    assert_eq!(printed, "x = [3.0, -1.5, inf, 3.0, -1.5, inf]\nbytes = [16, 17, 18, 19, 20, 10]\n");
    fs::write(bench.0.path().join("in"), 2f32.to_le_bytes()).unwrap();
    assert_eq!(
        bench
            .run(&format!("--global 1 --arg file:in:out --arg hex:00008040 --arg null {rest} --device LLVM"))
            .success(),
        ""
    );
    let read = |name| f32::from_bits(words(&fs::read(bench.0.path().join(name)).unwrap())[0]);
    assert_eq!([read("in"), read("out")], [2.0, 8.0]);
    // The largest divisor of 2 * 1031 that the device takes is 2.
    assert!(
        bench
            .run(&format!("--global 2062 --arg f32[2062] --arg f32:3 --arg u8[2062] {rest}"))
            .success()
            .ends_with(" 12]\n")
    );
}

#[test]
fn a_wrong_request_is_refused_without_a_driver() {
    let (bench, good) = (
        bench(),
        "--kernel scale --global 4 --arg file:k.spv:out --arg f32:1 --arg null --arg i64:1,2,3 --arg local:4",
    );
    let refusal = |flags: &str| {
        let mut command = on_lavapipe(bench.0.path(), &format!("run k.spv {flags}"));
        outcome(run(command.env("VK_DRIVER_FILES", "none.json"), "")).lines().next().unwrap().to_owned() + "\n"
    };
    let changes = [
        ("--kernel scale", ""),
        ("scale", "scales"),
        (" --arg local:4", ""),
        ("local:4", "local:4 --arg null"),
        ("f32:1", "i32:1"),
        ("f32:1", "hex:0000"),
        ("f32:1", "f32[1]"),
        ("i64:1,2,3", "i64:1"),
        ("null", "u64:0"),
        ("local:4", "local:0"),
        ("local:4", "null"),
        ("f32:1", "f32:one"),
        ("f32:1", "hex:123"),
        ("null", "u8[]:256"),
        ("null", "u8[1]:1,2"),
        ("null", "nothing"),
        ("k.spv:", "absent:"),
        ("--global 4", "--global 0"),
        ("--global 4", "--global 1,1,1,1"),
        ("--global 4", "--global 4 --local 3"),
        ("--global 4", "--global 4,1 --local 4"),
        ("--global 4", "--global 4 --offset 18446744073709551614"),
        (good, "--kernel fixed --global 4,2 --local 2,2"),
        (good, "--kernel fixed --global 4"),
        (good, good),
    ];
    expect![[r#"
        2 error: k.spv: the module has 2 kernels; name one with --kernel
        2 error: k.spv: the module has no kernel named "scales"; it has "scale", "fixed"
        2 error: k.spv: the kernel "scale" takes 5 arguments, and got 4
        2 error: k.spv: the kernel "scale" takes 5 arguments, and got 6
        2 error: k.spv: argument 1 must be `float`, and is given as i32
        2 error: k.spv: argument 1 (by) must be a value of 4 bytes for `float`, and is a value of 2 bytes
        2 error: k.spv: argument 1 (by) must be a value of 4 bytes for `float`, and is a buffer
        2 error: k.spv: argument 3 (more) must be a value of 32 bytes for `<3 x i64>`, and is a value of 8 bytes
        2 error: k.spv: argument 2 (bytes) must be a buffer or null, and is a value of 8 bytes
        2 error: k.spv: argument 4 (room) must be some local memory, and is 0 bytes of local memory
        2 error: k.spv: argument 4 (room) must be some local memory, and is null
        2 error: invalid value 'f32:one' for '--arg <ARG>': "one" is not a value of f32
        2 error: invalid value 'hex:123' for '--arg <ARG>': `hex:` takes two digits for each byte
        2 error: invalid value 'u8[]:256' for '--arg <ARG>': "256" is not a value of u8
        2 error: invalid value 'u8[1]:1,2' for '--arg <ARG>': the length in brackets must be from 2 to 268435456
        2 error: invalid value 'nothing' for '--arg <ARG>': give `i32:7`, `f32[]:1,2,3`, `f32[64]`, `file:IN[:OUT]`, `hex:BYTES`, `local:NBYTES` or `null`
        1 error: absent: cannot read this file: No such file or directory (os error 2)
        2 error: k.spv: a size must be at least 1 on each axis
        2 error: k.spv: the global size has 4 axes, and must have one to three
        2 error: k.spv: the global size [4, 1, 1] is not a multiple of the local size [3, 1, 1]
        2 error: k.spv: the local size and the global size differ in their axes: 1 and 2
        2 error: k.spv: the offset and the global size give ids that do not fit 64 bits
        2 error: k.spv: the kernel requires the local size [4, 2, 1], and [2, 2, 1] is given
        2 error: k.spv: the global size [4, 1, 1] is not a multiple of the local size [4, 2, 1]
        1 error: k.spv: Vulkan finds no device; install a GPU's driver, or Mesa's lavapipe to run on the processor
    "#]].assert_eq(&changes.map(|(from, to)| refusal(&good.replace(from, to))).concat());
    assert!(!bench.0.path().join("out").exists());
}

#[test]
fn what_the_device_lacks_is_named() {
    let (bench, good) =
        (bench(), "--kernel scale --global 2048 --arg f32[2048] --arg f32:1 --arg null --arg i64:1,2,3 --arg local:4");
    let changes = [
        ("local:4", "local:99999"),
        ("local:4", "local:4 --local 2048"),
        ("local:4", "local:4 --device 1"),
        ("2048 ", "1099511627791 "),
    ];
    let mut found = changes.map(|(from, to)| outcome(bench.run(&good.replace(from, to)))).concat();

    let file = bench.0.path().join("k.spv");
    let mut info = lowerdb_launch::read(&words(&fs::read(&file).unwrap())).unwrap();
    info.requires.features.push("shaderFloat128".into());
    info.requires.extensions.push("VK_NONE".into());
    let demanding = lowerdb_launch::embed(&info, vec![0x0723_0203, 0, 0, 1, 0], &[]);
    fs::write(file, demanding.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>()).unwrap();
    found += &outcome(bench.run(good));

    let loops = "for (volatile int i = 0; i < 1; i++) ".repeat(90);
    found += &outcome(Bench::new(&compile(&format!("kernel void k() {{ {loops} {{}} }}"), "-O0")).run("--global 1"));
    expect![[r#"
        1 error: k.spv: the launch needs 100000 bytes of local memory, and there are 32768 on DEVICE
        1 error: k.spv: the local size [2048, 1, 1] passes the limit of [1024, 1024, 1024], or of 1024 work-items, on DEVICE
        2 error: k.spv: no device has the number or the name "1"
        1 error: k.spv: [1099511627791, 1, 1] work-groups are more than can be launched on DEVICE
        1 error: k.spv: no device can run this module: DEVICE lacks VK_NONE, shaderFloat128
        1 error: k.spv: the kernel's loops and calls nest 90 deep, and more than 76 give wrong values on DEVICE
    "#]].assert_eq(&found);
}

#[test]
fn only_running_needs_the_loader() {
    let bench = bench();
    fs::write(bench.0.path().join("libvulkan.so.1"), "no library").unwrap();
    let without = |arguments| run(on_lavapipe(bench.0.path(), arguments).env("LD_LIBRARY_PATH", bench.0.path()), "");
    without("inspect k.spv").success();
    assert!(without("run k.spv --kernel fixed --global 4,2").failure(1).contains("cannot open the Vulkan loader"));
}

#[test]
fn devices_are_listed() {
    let listed = outcome(run(&mut on_lavapipe(&path(""), "run --list-devices"), ""));
    assert!(listed.starts_with("0 0: DEVICE; CPU; Vulkan 1.") && listed.lines().count() == 1, "{listed}");
}
