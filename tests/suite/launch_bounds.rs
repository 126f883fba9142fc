//! The `ranges` pass: which reads of ids and sizes get which range.

use expect_test::{Expect, expect};
use lowerdb::{Options, Target};

use crate::support::{NVPTX, llvm, lower, messages};

const AMDGPU: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";
const OPENCL: &str = "target triple = \"spirv64\"\n";
const SIZED_REGISTERS: [&str; 4] = ["tid", "ntid", "cluster.ctaid", "cluster.nctaid"];

/// The range on each line that defines a value, with the warnings before them. LLVM must take the output, and a second
/// run must leave it alone.
#[track_caller]
fn annotations(module: &str) -> String {
    let output = lower(module, Options::default());
    llvm::normal_form(&output);
    assert_eq!(lower(&output, Options::default()), output);
    let ranges = output.lines().filter_map(|line| {
        let (name, rest) = line.trim().strip_prefix('%')?.split_once(" = ")?;
        let bounds = rest.split_once("range(").or_else(|| rest.split_once("!range !{"))?.1.split([')', '}']).next()?;
        let numbers: Vec<_> = bounds.split([' ', ',']).filter(|word| word.parse::<i64>().is_ok()).collect();
        Some(format!("{name} [{})", numbers.join(", ")))
    });
    messages(module) + &ranges.collect::<Vec<_>>().join("  ") + "\n"
}

#[track_caller]
fn check(modules: impl IntoIterator<Item = String>, expected: Expect) {
    expected.assert_eq(&modules.into_iter().map(|module| annotations(&module)).collect::<String>());
}

fn nvvm_function(convention: &str, attributes: &str, registers: &[impl AsRef<str>]) -> String {
    let read = |name: &str| format!("%{name} = call i32 @llvm.nvvm.read.ptx.sreg.{name}()\n");
    let reads: String = registers.iter().map(|name| read(name.as_ref())).collect();
    format!("{NVPTX}define {convention} void @k() {attributes} {{\n{reads}ret void\n}}\n")
}

fn block_kernel(attributes: &str) -> String {
    nvvm_function("ptx_kernel", attributes, &["tid.x", "tid.y", "tid.z", "ntid.x", "ntid.z", "ctaid.x"])
}

#[test]
fn a_required_size_is_exact_and_a_limit_bounds_only_the_product() {
    let attributes = [
        r#""nvvm.reqntid"="32,4,2""#,
        r#""nvvm.reqntid"="128""#,
        r#""nvvm.maxntid"="16,2""#,
        r#""nvvm.maxntid"="256""#,
        r#""nvvm.maxntid"="512" "nvvm.reqntid"="0x10, 010""#,
        "!reqd_work_group_size !{i32 8, i32 2, i32 1}",
    ];
    check(
        attributes.map(block_kernel),
        expect![[r#"
        tid.x [0, 32)  tid.y [0, 4)  tid.z [0, 2)  ntid.x [32, 33)  ntid.z [2, 3)
        tid.x [0, 128)  tid.y [0, 1)  tid.z [0, 1)  ntid.x [128, 129)  ntid.z [1, 2)
        tid.x [0, 32)  tid.y [0, 32)  tid.z [0, 32)  ntid.x [1, 33)  ntid.z [1, 33)
        tid.x [0, 256)  tid.y [0, 256)  ntid.x [1, 257)
        tid.x [0, 16)  tid.y [0, 8)  tid.z [0, 1)  ntid.x [16, 17)  ntid.z [1, 2)
        tid.x [0, 8)  tid.y [0, 2)  tid.z [0, 1)  ntid.x [1, 9)  ntid.z [1, 2)
    "#]],
    );
}

#[test]
fn clusters() {
    let registers = ["cluster.ctaid.x", "cluster.ctaid.y", "cluster.nctaid.x", "cluster.ctarank", "cluster.nctarank"];
    let attributes = [r#""nvvm.cluster_dim"="4,2""#, r#""nvvm.maxclusterrank"="8""#];
    check(
        attributes.map(|it| nvvm_function("ptx_kernel", it, &registers)),
        expect![[r#"
        cluster.ctaid.x [0, 4)  cluster.ctaid.y [0, 2)  cluster.nctaid.x [4, 5)  cluster.ctarank [0, 8)  cluster.nctarank [8, 9)
        cluster.ctaid.x [0, 8)  cluster.ctaid.y [0, 8)  cluster.nctaid.x [1, 9)  cluster.ctarank [0, 8)  cluster.nctarank [1, 9)
    "#]],
    );
}

#[test]
fn a_function_that_gains_nothing_is_copied() {
    for module in [
        block_kernel(""),
        block_kernel(r#""nvvm.maxntid"="4096" "nvvm.minctasm"="2" "nvvm.cluster_dim"="0,0,0""#),
        nvvm_function("ptx_device", r#""nvvm.reqntid"="32""#, &["tid.x"]),
        nvvm_function("ptx_kernel", r#""nvvm.reqntid"="32""#, &["laneid", "smid", "ctaid.y", "tid.w"]),
    ] {
        assert_eq!((messages(&module), lower(&module, Options::default())), (String::new(), module));
    }
}

#[test]
fn a_bound_that_makes_no_sense_gets_a_warning_and_no_range() {
    let attributes = [
        r#""nvvm.maxntid"="0""#,
        r#""nvvm.maxntid"="134217729,32""#,
        r#""nvvm.maxntid"="65536,65536""#,
        r#""nvvm.maxntid"="4294967328""#,
        r#""nvvm.maxntid"="many""#,
        r#""nvvm.maxntid"="-1""#,
        r#""nvvm.reqntid"="2,2,2,2""#,
        r#""nvvm.reqntid"="1,1,128""#,
        r#""nvvm.reqntid"="64,32""#,
        "!reqd_work_group_size !{!\"wide\"}",
    ];
    for module in attributes.map(block_kernel) {
        assert_eq!(lower(&module, Options::default()), module);
    }
    expect![[r#"
        2:24 <@k> warning: the launch bound `nvvm.maxntid` of 0 is ignored: it cannot be zero
        2:24 <@k> warning: the launch bound `nvvm.maxntid` of 134217729,32 is ignored: the product of its dimensions does not fit 32 bits
        2:24 <@k> warning: the launch bound `nvvm.maxntid` of 65536,65536 is ignored: the product of its dimensions does not fit 32 bits
        2:24 <@k> warning: the launch bound `nvvm.maxntid` of 4294967328 is ignored: it does not fit 32 bits
        2:24 <@k> warning: the launch bound `nvvm.maxntid` of "many" is ignored: it must be numbers with commas between them
        2:24 <@k> warning: the launch bound `nvvm.maxntid` of "-1" is ignored: it must be numbers with commas between them
        2:24 <@k> warning: the launch bound `nvvm.reqntid` of 2,2,2,2 is ignored: it must have one to three dimensions
        2:24 <@k> warning: the launch bound `nvvm.reqntid` of 1,1,128 is ignored: the target's limits or another bound rule that size out
        2:24 <@k> warning: the launch bound `nvvm.reqntid` of 64,32 is ignored: the target's limits or another bound rule that size out
        2:24 <@k> warning: the launch bound `reqd_work_group_size` is ignored: its values must be integers
    "#]].assert_eq(&attributes.map(|it| messages(&block_kernel(it))).concat());
}

#[test]
fn of_two_bounds_that_contradict_each_other_llvms_choice_stays() {
    check(
        [block_kernel(r#""nvvm.maxntid"="16" "nvvm.reqntid"="64""#)],
        expect![[r#"
        2:24 <@k> warning: the launch bound `nvvm.maxntid` of 16 is ignored: the target's limits or another bound rule it out
        tid.x [0, 64)  tid.y [0, 1)  tid.z [0, 1)  ntid.x [64, 65)  ntid.z [1, 2)
    "#]],
    );
}

#[test]
fn a_stated_range_is_intersected_and_never_emptied() {
    let module = format!(
        "{NVPTX}define ptx_kernel void @k() \"nvvm.maxntid\"=\"32\" {{
          %overlapping = call noundef range(i32 4, 100) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          %narrower = call range(i32 0, 8) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          %wrapping = call range(i32 30, 2) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          %disjoint = call range(i32 64, 128) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          %metadata = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !0
          ret void
        }}
        !0 = !{{i32 2, i32 6, i32 10, i32 500}}"
    );
    assert!(lower(&module, Options::default()).contains("call noundef range(i32 4, 32)"));
    check(
        [module],
        expect![[r#"
        overlapping [4, 32)  narrower [0, 8)  wrapping [0, 32)  disjoint [64, 128)  metadata [2, 32)
    "#]],
    );
}

#[test]
fn the_old_annotations() {
    let function = nvvm_function("", "", &["tid.x", "tid.y", "tid.z", "cluster.ctarank"]);
    let nodes = [
        r#"!{ptr @k, !"kernel", i32 1, !"reqntidx", i32 32} !1 = !{ptr @k, !"reqntidz", i32 2}"#,
        r#"!{void ()* @k, !"maxntidx", i32 8, !"maxntidy", i32 4} !1 = !{void ()* @k, !"kernel", i32 1}"#,
        r#"!{ptr @k, !"kernel", i32 1} !1 = !{ptr @k, !"cluster_max_blocks", i32 4}"#,
        r#"!{ptr @k, !"kernel", i32 0} !1 = !{ptr @k, !"maxntidx", i32 4}"#,
    ];
    check(
        nodes.map(|nodes| format!("{function}!nvvm.annotations = !{{!0, !1}}\n!0 = {nodes}")),
        expect![[r#"
        tid.x [0, 32)  tid.y [0, 1)  tid.z [0, 2)
        tid.x [0, 32)  tid.y [0, 32)  tid.z [0, 32)
        cluster.ctarank [0, 4)

    "#]],
    );
}

#[test]
fn no_range_is_wider_than_llvms() {
    let registers = SIZED_REGISTERS.iter().flat_map(|family| ["x", "y", "z"].map(|axis| format!("{family}.{axis}")));
    let registers: Vec<_> = registers.chain(["cluster.ctarank".into(), "cluster.nctarank".into()]).collect();
    // What LLVM's optimizer knows of a read: its call's range within its declaration's.
    let known = |module: &str| -> Vec<(u32, u32)> {
        let bounds = |start: &str, register: &str| {
            let line = module.lines().find(|it| it.contains(start) && it.contains(&format!("sreg.{register}(")))?;
            let (low, high) = line.split_once("range(i32 ")?.1.split_once(')')?.0.split_once(", ")?;
            Some((low.parse::<i32>().ok()? as u32, high.parse::<i32>().ok()? as u32))
        };
        let within = |a: (u32, u32), b: (u32, u32)| (a.0.max(b.0), a.1.min(b.1));
        let both = |it: &String| {
            ["call ", "declare "].into_iter().filter_map(|start| bounds(start, it)).fold((0, u32::MAX), within)
        };
        registers.iter().map(both).collect()
    };
    let sizes = ["", r#""nvvm.reqntid"="8,4,2""#, r#""nvvm.maxntid"="100,3""#, r#""nvvm.maxntid"="2000""#];
    let clusters = ["", r#""nvvm.cluster_dim"="2,3""#, r#""nvvm.maxclusterrank"="70000" "nvvm.cluster_dim"="4""#];
    for attributes in sizes.iter().flat_map(|size| clusters.map(|cluster| format!("{size} {cluster}"))) {
        let module = nvvm_function("ptx_kernel", &attributes, &registers);
        let ours = known(&llvm::normal_form(&lower(&module, Options::default())));
        for ((low, high), llvms) in ours.into_iter().zip(known(&llvm::after("nvvm-intr-range", &module))) {
            assert!(llvms.0 <= low && low < high && high <= llvms.1, "{attributes}: {low}, {high} against {llvms:?}");
        }
    }
}

#[test]
fn amdgpu() {
    let kernel = |bounds: &str| {
        format!(
            "{AMDGPU}define amdgpu_kernel void @k() {bounds} {{
              %x = call i32 @llvm.amdgcn.workitem.id.x()
              %z = call i32 @llvm.amdgcn.workitem.id.z()
              %group = call i32 @llvm.amdgcn.workgroup.id.y()
              %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
              %at = getelementptr i8, ptr addrspace(4) %packet, i64 6
              %size.y = load i16, ptr addrspace(4) %at
              %straddling = load i32, ptr addrspace(4) %at
              %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
              %groups.x = load i32, ptr addrspace(4) %implicit
              ret void
            }}
            !llvm.module.flags = !{{!0}}
            !0 = !{{i32 1, !\"amdhsa_code_object_version\", i32 600}}"
        )
    };
    let modules = [
        kernel("!reqd_work_group_size !{i32 64, i32 2, i32 1}"),
        kernel(r#""amdgpu-flat-work-group-size"="1,256""#),
        kernel(r#""amdgpu-max-num-workgroups"="10,20,30""#),
        kernel(r#""amdgpu-max-num-workgroups"="10,20,30" "uniform-work-group-size"="true""#),
        kernel(r#""amdgpu-max-num-workgroups"="10,20,30""#).replace("i32 600", "i32 400"),
        kernel(r#""amdgpu-flat-work-group-size"="256,1""#),
    ];
    check(
        modules,
        expect![[r#"
        x [0, 64)  z [0, 1)  size.y [2, 3)
        x [0, 256)  z [0, 256)  size.y [1, 257)
        group [0, 20)  groups.x [0, 11)
        group [0, 20)  groups.x [1, 11)
        group [0, 20)
        2:27 <@k> warning: the launch bound `amdgpu-flat-work-group-size` of 256,1 is ignored: it must be a least and a greatest size

    "#]],
    );
}

#[test]
fn opencl_where_the_last_group_may_be_smaller() {
    let kernel = |bounds: &str| {
        format!(
            "{OPENCL}define spir_kernel void @k(i32 %any) {bounds} !{{i32 16, i32 4, i32 1}} {{
              %y = call i64 @_Z12get_local_idj(i32 1)
              %some = call i64 @_Z12get_local_idj(i32 %any)
              %odd = and i32 %any, 1
              %late = add i32 %odd, 1
              %y.or.z = call i64 @_Z12get_local_idj(i32 %late)
              %size = call i64 @_Z14get_local_sizej(i32 0)
              %enqueued = call i64 @_Z23get_enqueued_local_sizej(i32 0)
              %global = call i64 @_Z13get_global_idj(i32 0)
              ret void
            }}
            declare i64 @_Z12get_local_idj(i32)
            declare i64 @_Z14get_local_sizej(i32)
            declare i64 @_Z23get_enqueued_local_sizej(i32)
            declare i64 @_Z13get_global_idj(i32)"
        )
    };
    let modules = [
        kernel("!reqd_work_group_size"),
        kernel(r#""uniform-work-group-size"="true" !reqd_work_group_size"#),
        kernel("!work_group_size_hint"),
        // A function that the module defines is its own, whatever its name.
        kernel("!reqd_work_group_size")
            .replace("declare i64 @_Z12get_local_idj(i32)", "define i64 @_Z12get_local_idj(i32) { ret i64 99 }"),
    ];
    check(
        modules,
        expect![[r#"
            y [0, 4)  some [0, 16)  y.or.z [0, 4)  size [1, 17)  enqueued [16, 17)
            y [0, 4)  some [0, 16)  y.or.z [0, 4)  size [16, 17)  enqueued [16, 17)

            size [1, 17)  enqueued [16, 17)
        "#]],
    );
}

#[test]
fn hlsl_for_both_of_its_targets() {
    let shader = |triple: &str, family: &str, suffix: &str| {
        format!(
            "target triple = \"{triple}\"
            define void @main() \"hlsl.shader\"=\"compute\" \"hlsl.numthreads\"=\"8,4,2\" {{
              %y = call i32 @llvm.{family}.thread.id.in.group{suffix}(i32 1)
              %flat = call i32 @llvm.{family}.flattened.thread.id.in.group()
              ret void
            }}"
        )
    };
    let modules = [shader("dxil-pc-shadermodel6.6-compute", "dx", ""), shader("spirv-unknown-vulkan", "spv", ".i32")];
    check(
        modules,
        expect![[r#"
        y [0, 4)  flat [0, 64)
        y [0, 4)  flat [0, 64)
    "#]],
    );
}

#[test]
fn a_named_target_picks_the_rules_and_leaves_the_triple() {
    let module = block_kernel(r#""nvvm.reqntid"="32""#).replace("nvptx64-nvidia-cuda", "x86_64-linux-gnu");
    let with = |target| {
        let mut options = Options::default();
        options.target = Some(target);
        lower(&module, options)
    };
    assert!(with(Target::Nvptx).contains("range(i32 0, 32)") && with(Target::Nvptx).contains("x86_64-linux-gnu"));
    assert_eq!(with(Target::Amdgpu), module);
}
