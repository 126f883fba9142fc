//! What a module states of itself: capabilities, versions, entry points, linkage, names and lines.

use expect_test::expect;
use lowerdb::{BuildOptions, Error, Options, SpirvVersion};

use super::{SPIRV64, keeping, lines_with};
use crate::support::load;
use crate::support::opencl::{build, bytes, clang, fixture, khronos, opencl, try_build};

fn capabilities(source: &str) -> String {
    let source = format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{source}");
    let binary = build(&clang(&source, "-cl-std=CL3.0 --target=spirv32 -O1"));
    let listed = lines_with(&binary, "Version OpCapability OpExtension");
    let usual = ["Addresses", "Kernel", "Linkage"];
    listed
        .lines()
        .filter_map(|line| line.rsplit(' ').next())
        .filter(|it| !usual.contains(it))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn only_what_is_in_use_is_asked_for() {
    let functions = [
        "int f(int x) { return x + 1; }",
        "double f(short x) { return x; }",
        "int8 f(int8 x) { return x * x; }",
        "float f(global half *p) { return vload_half(1, p); }",
        "half f(half x) { return x * x; }",
        "long f(global atomic_long *p) { return atomic_load(p); }",
        "int f(read_only image1d_buffer_t image) { return get_image_width(image); }",
        "int f(int x) { return work_group_reduce_add(x); }",
        "int f(int x) { return sub_group_shuffle_up(x, 1u); }",
        "int f(int x) { return sub_group_non_uniform_broadcast(x, 1u); }",
        "int f(int x, uint from) { return sub_group_non_uniform_broadcast(x, from); }",
        "uint f(uint x) { return bitfield_extract_unsigned(x, 1u, 2u); }",
    ];
    expect![[r#"
        1.0
        1.0 Float64 Int16
        1.0 Vector16
        1.0 Float16Buffer GenericPointer Int8
        1.0 Float16
        1.0 Int64 Int64Atomics GenericPointer Int8
        1.0 ImageBasic SampledBuffer
        1.0 Groups
        1.3 GroupNonUniformShuffleRelative
        1.3 GroupNonUniformBallot
        1.5 GroupNonUniformBallot
        1.0 BitInstructions "SPV_KHR_bit_instructions"
    "#]]
    .assert_eq(&functions.map(|it| capabilities(it) + "\n").concat());
}

#[test]
fn a_kernels_attributes_are_its_execution_modes() {
    let source = "__attribute__((reqd_work_group_size(4, 2, 1), work_group_size_hint(8, 1, 1), vec_type_hint(float4),
            intel_reqd_sub_group_size(8))) kernel void hinted() {}
        __attribute__((noinline)) static float product(float a, float b) { return a * b; }
        kernel void exact(global float *p) { p[0] = product(p[1], p[2]); }
        kernel void fused(global float *p) { p[0] = p[1] * p[2] + p[3]; }";
    let binary = build(&clang(source, "--target=spirv64 -O1"));
    expect![[r#"
        ; Version: 1.1
        OpExecutionMode %hinted LocalSize 4 2 1
        OpExecutionMode %hinted LocalSizeHint 8 1 1
        OpExecutionMode %hinted SubgroupSize 8
        OpExecutionMode %hinted VecTypeHint 262149
        OpExecutionMode %exact ContractionOff
        OpSource OpenCL_C 102000
    "#]]
    .assert_eq(&lines_with(&binary, "Version OpExecutionMode OpSource"));
}

const LINKED: &str = r#"
@imported = external addrspace(1) global i32
@exported = addrspace(1) global i32 1
@own = internal addrspace(3) global i32 undef
@unused = internal addrspace(1) global i32 2
@llvm.used = appending addrspace(1) global [1 x ptr addrspace(1)] [ptr addrspace(1) @unused]
declare i32 @helper(i32 signext)
declare i64 @_Z12get_local_idj(i32)
declare void @never()
define i32 @"näme"(i32 %x) {
  %value = load i32, ptr addrspace(1) @imported
  %helped = call i32 @helper(i32 %value)
  ret i32 %helped
}
define linkonce_odr void @inline() {
  %id = call i64 @_Z12get_local_idj(i32 0)
  store i32 0, ptr addrspace(3) @own
  ret void
}
define internal void @dead() {
  call void asm "", ""()
  ret void
}
define spir_kernel void @first() {
  call void @inline()
  ret void
}
define spir_kernel void @second() {
  call void @first()
  ret void
}
"#;

#[test]
fn what_other_modules_can_name_is_linked_and_what_none_reaches_is_dropped() {
    expect![[r#"
        OpCapability Linkage
        OpEntryPoint Kernel %first "first" %__spirv_BuiltInLocalInvocationId
        OpEntryPoint Kernel %second "second" %__spirv_BuiltInLocalInvocationId
        OpDecorate %imported LinkageAttributes "imported" Import
        OpDecorate %exported LinkageAttributes "exported" Export
        OpDecorate %helper LinkageAttributes "helper" Import
        OpDecorate %n_me LinkageAttributes "näme" Export
        %imported = OpVariable %i32_CrossWorkgroup CrossWorkgroup
        %exported = OpVariable %i32_CrossWorkgroup CrossWorkgroup %i32_1
        %own = OpVariable %i32_Workgroup Workgroup
        %__spirv_BuiltInLocalInvocationId = OpVariable %i64x3_Input Input
        %helper = OpFunction %i32 None %14
        %15 = OpFunctionParameter %i32
        %n_me = OpFunction %i32 None %14
        %x = OpFunctionParameter %i32
        %helped = OpFunctionCall %i32 %helper %value
        %inline = OpFunction %void None %21
        %first = OpFunction %void None %21
        %31 = OpFunctionCall %void %inline
        %first_called = OpFunction %void None %21
        %33 = OpFunctionCall %void %inline
        %second = OpFunction %void None %21
        %35 = OpFunctionCall %void %first_called
    "#]]
    .assert_eq(
        &lines_with(&build(LINKED), "Linkage OpEntryPoint OpFunction OpVariable").replace("OpFunctionEnd\n", ""),
    );
}

#[test]
fn named_kernels_keep_only_what_they_reach() {
    let binary = try_build(LINKED, &keeping(&["@first", "first"])).unwrap();
    expect![[r#"
        OpEntryPoint Kernel %first "first" %__spirv_BuiltInLocalInvocationId
        OpName %own "own"
        OpName %__spirv_BuiltInLocalInvocationId "__spirv_BuiltInLocalInvocationId"
        OpName %inline "inline"
        OpName %id "id"
        OpName %first "first"
    "#]]
    .assert_eq(&lines_with(&binary, "Linkage OpEntryPoint OpName"));
    let (db, module) = load(LINKED, opencl());
    for name in ["inline", "missing", "helper"] {
        assert_eq!(db.build(module, &keeping(&[name])).unwrap_err(), Error::NoSuchKernel(name.into()));
    }
}

#[test]
fn each_version_is_written_and_lists_its_own_interface() {
    for &version in SpirvVersion::ALL {
        let mut options = BuildOptions::default();
        options.spirv_version = Some(version);
        let assembly = try_build(LINKED, &options).unwrap().assembly();
        assert!(assembly.contains(&format!("; Version: {version}\n")));
        assert_eq!(assembly.contains("\"second\" %own"), version >= SpirvVersion::V1_4);
        try_build(&clang(&fixture("classic.cl"), "--target=spirv64 -O2"), &options).unwrap();
    }
    assert!(
        build(&format!("target triple = \"spirv64v1.3-unknown-unknown\"{LINKED}"))
            .assembly()
            .contains("; Version: 1.3")
    );
}

#[test]
fn a_version_that_lacks_something_is_refused() {
    let mut options = keeping(&["k"]);
    options.spirv_version = Some(SpirvVersion::V1_2);
    let text = "declare i32 @_Z15sub_group_electv()
define spir_kernel void @k() {
%1 = call i32 @_Z15sub_group_electv()
ret void
}";
    expect![[r#"
        3:1 the capability GroupNonUniform needs SPIR-V 1.3, and the version is 1.2; reached from the kernel @k
    "#]]
    .assert_eq(&try_build(text, &options).unwrap_err());
}

#[test]
fn debug_locations_become_lines() {
    let source = "int twice(int x) {\n  if (x)\n    x *= 2;\n#line 70 \"/other.h\"\n  return x;\n}\n";
    let text = clang(source, "--target=spirv64 -O0 -gline-tables-only -fdebug-compilation-dir=/home");
    expect![[r#"
        %18 = OpString "/home/<stdin>"
        %19 = OpString "/other.h"
        OpLine %18 1 0
        %twice = OpFunction %i32 DontInline %3
        %8 = OpFunctionParameter %i32
        %9 = OpLabel
        OpLine %18 1 0
        OpNoLine
        OpLine %18 2 7
        %10 = OpLabel
        OpLine %18 3 7
        %16 = OpIMul %i32 %15 %i32_2
        OpLine %18 3 5
        %11 = OpLabel
        OpLine %19 70 10
        OpLine %19 70 3
        OpReturnValue %17
        OpFunctionEnd
    "#]]
    .assert_eq(&lines_with(&build(&text), "Line OpString OpLabel OpIMul OpReturn OpFunction"));
    let mut options = BuildOptions::default();
    options.strip = true;
    assert_eq!(lines_with(&try_build(&text, &options).unwrap(), "Line OpString OpName"), "");
}

#[test]
fn the_assembly_assembles_to_the_same_module() {
    let floats = format!(
        "{SPIRV64}@\"a\\22b\\5C\" = addrspace(1) global {{ [3 x half], [4 x float], [2 x double] }} {{
          [3 x half] [half 1.5, half 0xH0001, half 0xHFE01],
          [4 x float] [float 0x7FF0000000000000, float 0x7FF8000020000000, float 0x36B8000000000000, float 0x3FB99999A0000000],
          [2 x double] [double 0x0000000000000003, double -1.0e300] }}"
    );
    let compiled = [("classic.cl", "1.2"), ("modern.cl", "3.0"), ("enqueue.cl", "2.0")]
        .map(|(file, standard)| clang(&fixture(file), &format!("-cl-std=CL{standard} --target=spirv64 -O1 -g")));
    for text in compiled.iter().chain([&floats, &fixture("memory.ll")]) {
        let (binary, folder) = (build(text), tempfile::tempdir().unwrap());
        let assembled = folder.path().join("assembled.spv");
        khronos("spirv-as", &["-o", assembled.to_str().unwrap()], binary.assembly()).success();
        // The assembler numbers the ids anew.
        let [found, expected] = [std::fs::read(assembled).unwrap(), bytes(&binary)].map(|module| {
            let text = khronos("spirv-dis", &["--raw-id", "--no-header", "--no-indent"], module).success();
            let mut ids = std::collections::HashMap::new();
            let mut renumber = |word: &str| {
                let count = ids.len();
                if word.starts_with('%') {
                    ids.entry(word.to_owned()).or_insert(count).to_string()
                } else {
                    word.into()
                }
            };
            text.lines()
                .map(|line| line.split(' ').map(&mut renumber).collect::<Vec<_>>().join(" ") + "\n")
                .collect::<String>()
        });
        crate::support::assert_same("the assembled module", &found, &expected);
    }
}

#[test]
fn a_module_without_a_binary_target_is_not_built() {
    let error = |text: &str| {
        let (db, module) = load(text, Options::default());
        db.build(module, &BuildOptions::default()).unwrap_err()
    };
    assert_eq!(error(""), Error::NoTarget { triple: None });
    assert_eq!(error(crate::support::NVPTX), Error::NoBinary(lowerdb::Target::Nvptx));
    assert_eq!(error(&format!("{SPIRV64}define")), Error::Invalid);
    assert!(build(SPIRV64).assembly().contains("OpCapability Linkage"));
}
