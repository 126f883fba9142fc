//! The launch information: what it says, that it is found as the manual says, and that stored modules still run.

use std::fs;

use expect_test::expect;
use lowerdb::BuildOptions;

use super::{SPIRV64, compile, info};
use crate::support::opencl::bytes;
use crate::support::path;
use crate::support::process::{piped, run};
use crate::support::vulkan::{build, khronos, on_lavapipe, try_build};

const SOURCE: &str = r#"
    typedef struct { char tag; double weight; } Item;
    constant short table[] = {1, 2, 3};
    constant short *constant last = &table[2];
    __attribute__((reqd_work_group_size(2, 1, 1)))
    kernel void k(global int *out, char small, float3 place, Item item, local int *scratch, constant int *more) {
      local int own[3];
      int id = get_local_id(0);
      own[id] = small + id, scratch[id] = place.z + item.weight;
      barrier(CLK_LOCAL_MEM_FENCE);
      int sum = work_group_reduce_add(own[1 - id] + scratch[1 - id]);
      out[get_global_id(0) - 4] = sum + table[id] + *last + (more ? *more : 0) + 1000 * get_num_groups(0);
      if (get_global_id(0) == 5) printf("%d\n", sum);
    }"#;

#[test]
fn it_describes_the_kernels() {
    let binary = compile(SOURCE, "-cl-std=CL3.0 -O0 -fno-discard-value-names");
    let printed = piped("inspect -", bytes(&binary)).success();
    assert_eq!(printed, binary.launch_info().unwrap() + "\n");
    expect![[r#"
        {"data":{"align":8,"pieces":[{"hex":"010002000300","offset":0},
        {"hex":"0400000000000000","offset":8},
        {"hex":"25640a00","offset":16}],"relocations":[8],"size":20},
        "kernels":[{"arguments":[{"align":4,"kind":"global","name":"out","offset":0,"size":8,"type":"ptr addrspace(1)"},
        {"align":1,"kind":"value","name":"small","offset":8,"size":1,"type":"i8"},
        {"align":16,"kind":"value","name":"place","offset":16,"size":16,"type":"<3 x float>"},
        {"align":8,"kind":"value","name":"item","offset":32,"size":16,"type":"%struct.Item"},
        {"align":4,"kind":"local","name":"scratch","offset":48,"size":8,"type":"ptr addrspace(3)"},
        {"align":4,"kind":"constant","name":"more","offset":56,"size":8,"type":"ptr addrspace(2)"}],"arguments_size":64,"bindings":[],"has_dynamic_local":false,"is_shader":false,"local_bytes":12,"local_bytes_per_item":8,"max_group_items":null,"name":"k","nesting":2,"prints":true,"required_group_size":[2,1,1],"stack_bytes":48,"warp_lanes":null}],"requires":{"api_version":[1,2],"extensions":[],"features":["bufferDeviceAddress","shaderFloat64","shaderInt16","shaderInt64","shaderInt8","storageBuffer16BitAccess","storageBuffer8BitAccess","vulkanMemoryModel"],"properties":["VK_SUBGROUP_FEATURE_BASIC_BIT","shaderSignedZeroInfNanPreserveFloat32","shaderSignedZeroInfNanPreserveFloat64"]},
        "traps":null,"version":1}"#]].assert_eq(&info(&binary).to_string().replace("},", "},\n"));
}

/// `tests/vulkan/format-1.spv` is `SOURCE` as a user would have stored it. It must never be built again.
#[test]
fn a_module_of_format_1_runs() {
    let arguments =
        "--arg i32[4] --arg i8:-3 --arg f32:1,2,30 --arg hex:00000000000000000000000000002440 --arg local:8 --arg null";
    let mut command =
        on_lavapipe(&path("tests/vulkan"), &format!("run format-1.spv --global 4 --offset 4 {arguments}"));
    assert_eq!(run(&mut command, "").success(), "75\nout = [2079, 2080, 2079, 2080]\n");
}

#[test]
fn a_host_finds_it_in_the_source_extensions() {
    let name = "k\\22\\1B\\C2\\9B";
    let binary = build(&format!(
        "{SPIRV64}@text = addrspace(2) constant [80000 x i8] c\"{}\"
        define spir_kernel void @\"{name}\"() {{ load i8, ptr addrspace(2) @text ret void }}",
        "x".repeat(80_000)
    ));
    let text = khronos("spirv-dis", &["--no-indent"], bytes(&binary)).success();
    let parts: Vec<_> = text
        .lines()
        .filter_map(|line| line.strip_prefix("OpSourceExtension \"lowerdb.launch:")?.strip_suffix('"'))
        .collect();
    let json = parts.concat().replace("\\\\", "\0").replace('\\', "").replace('\0', "\\");
    assert!(parts.len() == 3 && serde_json::from_str::<serde_json::Value>(&json).unwrap() == info(&binary));
    assert!(binary.launch_info().unwrap().contains(r#""name": "k\"\u001b\u009b""#));
}

#[test]
fn stripping_leaves_it_without_the_names_of_arguments() {
    let mut options = BuildOptions::default();
    options.strip = true;
    let binary = try_build(&fs::read_to_string(path("examples/blur.ll")).unwrap(), &options).unwrap();
    let kernel = &info(&binary)["kernels"][0];
    assert!(
        kernel["name"] == "blur" && kernel["arguments"][1]["name"].is_null() && !binary.assembly().contains("OpName")
    );
}

#[test]
fn any_other_file_is_refused() {
    let good = bytes(&build(&fs::read_to_string(path("examples/blur.ll")).unwrap()));
    let for_opencl = bytes(&crate::support::opencl::build(&fs::read_to_string(path("examples/blur.ll")).unwrap()));
    let refusal = |bytes: &[u8]| piped("inspect -", bytes).failure(1);
    let mut newer = lowerdb_launch::read(&crate::support::opencl::words(&good)).unwrap();
    newer.version = 2;
    let newer: Vec<_> = lowerdb_launch::embed(&newer, vec![0x0723_0203, 0, 0, 1, 0], &[])
        .into_iter()
        .flat_map(u32::to_le_bytes)
        .collect();
    let files = [b"define".as_slice(), &for_opencl, &good[..good.len() - 4], &[&good[..], &[0]].concat(), &newer];
    expect![[r#"
        error: <stdin>: this is not a SPIR-V module; `lowerdb build --target vulkan` makes one
        error: <stdin>: this module has no launch information, so `lowerdb build --target vulkan` did not make it
        error: <stdin>: this module has been changed or cut since lowerdb built it
        error: <stdin>: this module has been changed or cut since lowerdb built it
        error: <stdin>: its launch information has version 2, and this lowerdb reads 1
    "#]]
    .assert_eq(&files.map(refusal).concat());
    for place in (0..good.len()).step_by(7) {
        let mut damaged = good.clone();
        damaged[place] ^= 0x10;
        assert!(
            lowerdb_vulkan::Module::read(&damaged).is_err() && lowerdb_vulkan::Module::read(&good[..place]).is_err()
        );
    }
}
