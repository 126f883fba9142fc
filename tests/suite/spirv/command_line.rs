//! `lowerdb build` and `lowerdb analyze duplicates`.

use std::fs;

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::folder::Folder;
use crate::support::opencl::{build, bytes};
use crate::support::path;
use crate::support::process::piped;

const PAIR: &str = "target triple = \"spirv64\"
%\"a\\22<b>\" = type { float }
define spir_kernel void @one(ptr addrspace(1) %out) {
  %field = getelementptr %\"a\\22<b>\", ptr addrspace(1) %out, i32 1, i32 0
  store float 1.0, ptr addrspace(1) %field
  ret void
}
define spir_kernel void @two(ptr addrspace(1) %out) {
  store float 1.0, ptr addrspace(1) %out
  ret void
}
";

#[test]
fn the_example_is_built_to_a_file_or_shown() {
    let (folder, example) = (Folder::new(), fs::read_to_string(path("examples/blur.ll")).unwrap());
    folder.write("blur.ll", &example);
    assert_eq!(folder.run("build blur.ll -g -o blur.spv").success(), "");
    assert!(fs::read(folder.join("blur.spv")).unwrap() == bytes(&build(&example)));
    assert_eq!(piped("build examples/blur.ll --emit asm", "").success(), build(&example).assembly());
}

#[test]
fn flags_reach_the_module() {
    let assembly = piped("build - --emit asm --kernel two --spirv-version 1.2 --strip", PAIR).success();
    expect![[r#"
        ; SPIR-V
        ; Version: 1.2
        ; Bound: 9
                             OpCapability Addresses
                             OpCapability Kernel
                             OpMemoryModel Physical64 OpenCL
                             OpEntryPoint Kernel %1 "two"
                     %void = OpTypeVoid
                      %f32 = OpTypeFloat 32
        %f32_CrossWorkgroup = OpTypePointer CrossWorkgroup %f32
                        %5 = OpTypeFunction %void %f32_CrossWorkgroup
                  %f32_1_0 = OpConstant %f32 1.0

                        %1 = OpFunction %void None %5
                        %7 = OpFunctionParameter %f32_CrossWorkgroup
                        %8 = OpLabel
                             OpStore %7 %f32_1_0 Aligned 4
                             OpReturn
                             OpFunctionEnd
    "#]]
    .assert_eq(&assembly);
    assert!(piped("build - --emit asm --strip -g", PAIR).success().contains("OpName"));
}

#[test]
fn a_refusal_leaves_the_output_as_it_was() {
    let folder = Folder::new();
    folder.write("in.ll", PAIR.replace("ret void", "call void @llvm.exotic()\n  ret void"));
    expect![[r#"
        error: `llvm.exotic` has no translation to SPIR-V; reached from the kernel @two
          --> in.ll:11:3
           |
        11 |   call void @llvm.exotic()
           |   ^^^^^^^^^^^^^^^^^^^^^^^^

    "#]]
    .assert_eq(&folder.run("build in.ll --kernel two -o out.ll").failure(1));
    assert_eq!(folder.read("out.ll"), "old");
}

#[test]
fn wrong_usage() {
    let arguments = ["build -", "build - --kernel three -o -", "build - --target nvptx -o -"];
    expect![[r#"
        error: name the binary's file with -o, or ask for text with `--emit asm`
        error: <stdin>: the module defines no kernel named "three"
        error: <stdin>: a binary is built for `opencl` or `vulkan`, and the target is `nvptx`; name a target with --target
    "#]]
    .assert_eq(&arguments.map(|it| piped(it, PAIR).failure(2)).concat());
    assert!(piped("build - --spirv-version 2.0 -o -", PAIR).failure(2).contains("1.6"));
}

#[test]
fn statistics_count_the_merged_requests_and_a_cache_spares_the_fragments() {
    let folder = Folder::new();
    for text in [PAIR, PAIR, &PAIR.replace("i32 1, i32 0", "i32 2, i32 0")] {
        folder.write("in.ll", text);
        folder.run("build in.ll -o out.spv --cache-dir cache --stats stats").success();
        assert!(fs::read(folder.join("out.spv")).unwrap() == bytes(&build(text)));
    }
    let builds = folder.json_lines("stats");
    assert_eq!(
        Value::from_iter(builds.iter().map(|build| build["lowered"].clone())),
        json!([["one", "two"], [], ["one"]])
    );
    assert_eq!(builds[1]["items"], json!({"requested": 15, "merged": 4, "declared": 11}));
}

#[test]
fn the_graph_of_items_is_reported() {
    expect![[r#"
        15 requests for 11 items
             2  %void = OpTypeVoid
             2  %f32 = OpTypeFloat 32
             1  %a__b_ = OpTypeStruct %f32
             1  %a__b__CrossWorkgroup = OpTypePointer CrossWorkgroup %a__b_
             1  %7 = OpTypeFunction %void %a__b__CrossWorkgroup
             1  %i32 = OpTypeInt 32 0
             1  %i32_1 = OpConstant %i32 1
             1  %i32_0 = OpConstant %i32 0
             2  %f32_CrossWorkgroup = OpTypePointer CrossWorkgroup %f32
             2  %f32_1_0 = OpConstant %f32 1.0
             1  %16 = OpTypeFunction %void %f32_CrossWorkgroup
    "#]]
    .assert_eq(&piped("analyze duplicates -", PAIR).success());
    expect![[r#"
        digraph lowerdb {
          graph [rankdir=RL]
          node [fontname=monospace, fontsize=11, shape=box, style=filled]
          n2 [label="%void (1)\nOpTypeVoid", fillcolor="white"]
          n3 [label="%f32 (1)\nOpTypeFloat 32", fillcolor="white"]
          n4 [label="%f32_CrossWorkgroup (1)\nOpTypePointer CrossWorkgroup %f32", fillcolor="white"]
          n4 -> n3
          n5 [label="%5 (1)\nOpTypeFunction %void %f32_CrossWorkgroup", fillcolor="white"]
          n5 -> n2
          n5 -> n4
          n6 [label="%f32_1_0 (1)\nOpConstant %f32 1.0", fillcolor="white"]
          n6 -> n3
        }
    "#]]
    .assert_eq(&piped("analyze duplicates - --function two --format dot", PAIR).success());
    let report: Value = serde_json::from_str(&piped("analyze duplicates - --format json", PAIR).success()).unwrap();
    assert_eq!(
        report["items"][0],
        json!({"id": 3, "name": "%void", "declaration": "OpTypeVoid", "dependencies": [], "requests": 2})
    );
}
