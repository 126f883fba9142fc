//! Every built-in that clang declares has a translation, and so have the `__spirv_*` spellings.

use std::fmt::Write;

use expect_test::expect;

use super::near_misses::assert_near_misses_are_refused_or_valid;
use super::{SPIRV64, keeping, lines_with};
use crate::support::device::Device;
use crate::support::llvm::tool;
use crate::support::opencl::{build, clang, fixture, try_build};

/// Those of vendors, and what the manual lists as refused.
fn is_left_out(name: &str, params: &[&str]) -> bool {
    let is_intel = name.starts_with("intel_") && !name.contains("shuffle") && !name.contains("block_read_us");
    let has = |part: &str| params.iter().any(|param| param.contains(part));
    name.starts_with("amd_")
        || is_intel
        || name.starts_with("intel_") && has("image")
        || has("atomic_half")
        || name.starts_with("write_image") && params.len() == 4
}

/// A function for each declaration in clang's header, which calls it.
fn callers(flags: &str) -> String {
    let flags = format!("-xcl {flags} -fsyntax-only -fno-color-diagnostics -Xclang -ast-dump -");
    let (tree, mut source) = (tool("clang", &flags.split(' ').collect::<Vec<_>>(), "").success(), String::new());
    for (number, line) in tree.lines().filter(|line| line.starts_with("|-FunctionDecl")).enumerate() {
        let (head, ty) = line.split_once(" '").unwrap();
        let (name, (result, params)) = (head.rsplit(' ').next().unwrap(), ty.split_once(" (").unwrap());
        let params: Vec<_> =
            params.split_once(')').unwrap().0.split(", ").filter(|it| !["void", ""].contains(it)).collect();
        if is_left_out(name, &params) || name == "printf" {
            continue;
        }
        let mut arguments: Vec<_> = (0..params.len()).map(|index| format!("a{index}")).collect();
        let declared: Vec<_> = params.iter().zip(&arguments).map(|(ty, name)| format!("{ty} {name}")).collect();
        if name.contains("clustered") {
            *arguments.last_mut().unwrap() = "4u".into();
        }
        _ = writeln!(
            source,
            "{result} f{number}({}) {{ return {name}({}); }}",
            declared.join(", "),
            arguments.join(", ")
        );
    }
    format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{source}")
}

#[test]
fn each_overload_in_clangs_header() {
    for flags in ["-cl-std=CL1.2 --target=spirv32", "-cl-std=CL3.0 --target=spirv64"] {
        let flags = format!("{flags} -cl-no-stdinc -include opencl-c.h");
        let source = callers(&flags);
        assert!(source.lines().count() > 10_000, "{}", source.lines().count());
        let text = clang(&source, &format!("{flags} -O0 -w"));
        assert!(!build(&text).assembly().contains(" Import\n"));
        assert_near_misses_are_refused_or_valid(Device::OpenCl, &text, 1);
    }
}

#[test]
fn each_overload_that_vulkan_can_have() {
    let flags = "-cl-std=CL3.0 --target=spirv64 -cl-no-stdinc -include opencl-c.h";
    let absent = ["image", "intel_", "clock_read", "clk_event", "queue_t", "ndrange", "reserve_id"];
    let source: Vec<_> =
        callers(flags).lines().filter(|line| !absent.iter().any(|it| line.contains(it))).map(str::to_owned).collect();
    assert!(source.len() > 10_000, "{}", source.len());
    let text = clang(&source.join("\n"), &format!("{flags} -O0 -w"));
    Device::Vulkan.try_build_all(&text).unwrap_or_else(|refusals| panic!("{refusals:.4000}"));
    assert_near_misses_are_refused_or_valid(Device::Vulkan, &text, 1);
}

const IMAGE: &str = "target(\"spirv.Image\", void, 1, 0, 0, 0, 0, 0, 0)";

/// A kernel of calls, each declared as it is made. It has a few parameters to use.
fn calling(calls: &[&str]) -> String {
    let (mut declarations, mut body) = (String::new(), String::new());
    for (number, call) in calls.iter().enumerate() {
        let (start, arguments) = call.strip_suffix(')').unwrap().rsplit_once("@").unwrap();
        let (name, arguments) = arguments.split_once('(').unwrap();
        let types: Vec<_> = arguments.split("; ").filter_map(|argument| Some(argument.rsplit_once(' ')?.0)).collect();
        let result = if start == "void " { String::new() } else { format!("%r{number} = ") };
        _ = writeln!(declarations, "declare {start}@{name}({})", types.join(", "));
        _ = writeln!(body, "{result}call {start}@{name}({})", arguments.replace(';', ","));
    }
    format!(
        "{SPIRV64}{declarations}define spir_kernel void @k(ptr addrspace(1) %g, ptr addrspace(3) %l, i32 %i, <4 x float> %v,
            {IMAGE} %image, target(\"spirv.Sampler\") %sampler, <2 x i32> %place, ptr addrspace(4) %any) {{
        {body}ret void\n}}"
    )
}

#[test]
fn instructions_by_their_own_names() {
    let sampled = IMAGE.replace("Image", "SampledImage");
    let calls = [
        &format!("{sampled} @__spirv_SampledImage({IMAGE} %image; target(\"spirv.Sampler\") %sampler)"),
        &format!(
            "<4 x float> @__spirv_ImageSampleExplicitLod_Rfloat4({sampled} %r0; <2 x i32> %place; i32 2; float 0.0)"
        ),
        &format!("<2 x i32> @__spirv_ImageQuerySizeLod_Rint2({IMAGE} %image; i32 0)"),
        "i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 1)",
        "i64 @_Z21__spirv_WorkgroupId_zv()",
        "i32 @llvm.spv.subgroup.id()",
        "<4 x float> @_Z15__spirv_ocl_cosDv4_f(<4 x float> %v)",
        "i32 @_Z17__spirv_ocl_u_maxjj(i32 %i; i32 3)",
        "<4 x float> @__spirv_ocl_vloadn_Rfloat4(i64 1; ptr addrspace(1) %g; i32 4)",
        "void @__spirv_ocl_vstore_halfn_r(<4 x float> %v; i64 1; ptr addrspace(1) %g; i32 2)",
        "<4 x i8> @__spirv_ConvertFToU_Ruchar4_sat_rtp(<4 x float> %v)",
        "<4 x i8> @__spirv_IsNan(<4 x float> %v)",
        "float @__spirv_Dot(<4 x float> %v; <4 x float> %v)",
        "void @_Z22__spirv_ControlBarrieriii(i32 2; i32 2; i32 272)",
        "i32 @__spirv_AtomicUMax(ptr addrspace(3) %l; i32 2; i32 0; i32 %i)",
        "i32 @__spirv_AtomicCompareExchange(ptr addrspace(1) %g; i32 1; i32 8; i32 2; i32 %i; i32 7)",
        "i32 @__spirv_GroupSMin(i32 2; i32 1; i32 %i)",
        "i32 @__spirv_GroupNonUniformBitwiseOr(i32 3; i32 3; i32 %i; i32 4)",
        "ptr addrspace(3) @__spirv_GenericCastToPtrExplicit_ToLocal(ptr addrspace(4) %any; i32 4)",
        "target(\"spirv.Event\") @_Z22__spirv_GroupAsyncCopyjPU3AS3sPU3AS1Ksmm9ocl_event(i32 2; ptr addrspace(3) %l; \
            ptr addrspace(1) %g; i64 8; i64 1; target(\"spirv.Event\") zeroinitializer)",
    ];
    Device::ALL.into_iter().for_each(|device| assert_near_misses_are_refused_or_valid(device, &calling(&calls), 300));
    let assembly = build(&calling(&calls)).assembly();
    let body = assembly.split_once("OpLabel\n").unwrap().1.lines();
    expect![[r#"
        %60 = OpSampledImage %sampledimage %image %sampler
        %r1 = OpImageSampleExplicitLod %f32x4 %60 %place Lod %f32_0_0
        %r2 = OpImageQuerySizeLod %i32x2 %image %i32_0
        %63 = OpLoad %i64x3 %__spirv_BuiltInGlobalInvocationId Aligned 32
        %r3 = OpCompositeExtract %i64 %63 1
        %65 = OpLoad %i64x3 %__spirv_BuiltInWorkgroupId Aligned 32
        %r4 = OpCompositeExtract %i64 %65 2
        %r5 = OpLoad %i32 %__spirv_BuiltInSubgroupId Aligned 4
        %r6 = OpExtInst %f32x4 %opencl cos %v
        %r7 = OpExtInst %i32 %opencl u_max %i %i32_3
        %70 = OpBitcast %f32_CrossWorkgroup %g
        %r8 = OpExtInst %f32x4 %opencl vloadn %i64_1 %70 4
        %72 = OpBitcast %f16_CrossWorkgroup %g
        %73 = OpExtInst %void %opencl vstore_halfn_r %v %i64_1 %72 RTP
        %r10 = OpConvertFToU %i8x4 %v
        %75 = OpIsNan %boolx4 %v
        %r11 = OpSelect %i8x4 %75 %37 %i8x4_null
        %r12 = OpDot %f32 %v %v
        OpControlBarrier %i32_2 %i32_2 %i32_272
        %78 = OpBitcast %i32_Workgroup %l
        %r14 = OpAtomicUMax %i32 %78 %i32_2 %i32_0 %i
        %80 = OpBitcast %i32_CrossWorkgroup %g
        %r15 = OpAtomicCompareExchange %i32 %80 %i32_1 %i32_8 %i32_2 %i %i32_7
        %r16 = OpGroupSMin %i32 %i32_2 InclusiveScan %i
        %r17 = OpGroupNonUniformBitwiseOr %i32 %i32_3 ClusteredReduce %i %i32_4
        %r18 = OpGenericCastToPtrExplicit %i8_Workgroup %any Workgroup
        %85 = OpBitcast %i16_Workgroup %l
        %86 = OpBitcast %i16_CrossWorkgroup %g
        %r19 = OpGroupAsyncCopy %event %i32_2 %85 %86 %i64_8 %i64_1 %event_null
        OpReturn
        OpFunctionEnd
    "#]]
    .assert_eq(&body.flat_map(|line| [line.trim_start(), "\n"]).collect::<String>());
}

#[test]
fn a_built_in_variable_is_the_one_that_calls_read() {
    let binary = build(&format!(
        "{SPIRV64}@__spirv_BuiltInGlobalInvocationId = external addrspace(7) constant <3 x i64>
        declare i64 @_Z13get_global_idj(i32)
        define spir_kernel void @k() {{
          %whole = load <3 x i64>, ptr addrspace(7) @__spirv_BuiltInGlobalInvocationId
          %beyond = call i64 @_Z13get_global_idj(i32 3)
          %first = call i64 @_Z13get_global_idj(i32 0)
          ret void
        }}"
    ));
    expect![[r#"
        OpEntryPoint Kernel %k "k" %__spirv_BuiltInGlobalInvocationId
        OpName %__spirv_BuiltInGlobalInvocationId "__spirv_BuiltInGlobalInvocationId"
        OpDecorate %__spirv_BuiltInGlobalInvocationId BuiltIn GlobalInvocationId
        OpDecorate %__spirv_BuiltInGlobalInvocationId Constant
        %__spirv_BuiltInGlobalInvocationId = OpVariable %i64x3_Input Input
        %whole = OpLoad %i64x3 %__spirv_BuiltInGlobalInvocationId Aligned 32
        %10 = OpLoad %i64x3 %__spirv_BuiltInGlobalInvocationId Aligned 32
    "#]]
    .assert_eq(&lines_with(&binary, "BuiltIn"));
}

#[test]
fn calls_of_an_unknown_form_are_refused() {
    let calls = [
        "i32 @_Z3sinf(i32 %i)",
        "float @_Z12convert_int4f(float 1.0)",
        "<4 x float> @_Z6vload8mPU3AS1Kf(i64 0; ptr addrspace(1) %g)",
        "i32 @_Z10atomic_addPU3AS2Vii(ptr addrspace(2) null; i32 %i)",
        "i32 @__spirv_AtomicLoad(ptr addrspace(1) %g; i32 1; i32 4)",
        "void @__spirv_ControlBarrier(i32 9; i32 2; i32 0)",
        "i32 @__spirv_GroupIAdd(i32 2; i32 3; i32 %i)",
        "i32 @_Z30sub_group_clustered_reduce_addij(i32 %i; i32 %i)",
        "target(\"spirv.Sampler\") @__translate_sampler_initializer(i32 %i)",
        &format!("void @_Z12write_imagef14ocl_image2d_roDv2_iDv4_f({IMAGE} %image; <2 x i32> %place; <4 x float> %v)"),
        "<4 x float> @_Z11read_imagef14ocl_image2d_roDv2_i(ptr addrspace(1) %g; <2 x i32> %place)",
    ];
    let Err(refusals) = try_build(&calling(&calls), &Default::default()) else { panic!() };
    expect![[r#"
        15:9 the built-in `_Z3sinf` has no form `i32 (i32)`
        16:1 this `convert_int` does not have the types that its name says
        17:1 this vector load or store does not have the lanes or the rounding mode that it should
        18:1 the built-in `_Z10atomic_addPU3AS2Vii` has no form `i32 (ptr addrspace(2), i32)`
        19:1 what only reads cannot release, and what only writes cannot acquire
        20:1 the built-in `__spirv_ControlBarrier` has no form `void (i32, i32, i32)`
        21:1 `OpGroupIAdd` takes a work-group or a sub-group, and a reduction, a scan or an id that suits it
        22:1 the size of a cluster must be a constant power of two
        23:1 a sampler must be made of constant `CLK_` flags
        24:1 this image cannot be written with operands of these types
        25:1 the built-in `_Z11read_imagef14ocl_image2d_roDv2_i` has no form `<4 x float> (ptr addrspace(1), <2 x i32>)`, as only clang 17 and later give images, samplers, events and pipes types of their own
    "#]]
    .assert_eq(&refusals.replace("; reached from the kernel @k", ""));
}

/// From the opcode on. An id's number says nothing, and moves with any change before it.
fn without_numbered_ids(line: &str) -> String {
    let is_numbered = |word: &str| word.strip_prefix('%').is_some_and(|id| id.parse::<u32>().is_ok());
    let words = line.split(' ').skip_while(|word| !word.starts_with("Op"));
    words.map(|word| if is_numbered(word) { "_" } else { word }).collect::<Vec<_>>().join(" ") + "\n"
}

/// The runtime of the tests has no images, no pipes and no queue on the device, so their code is pinned.
#[test]
fn images_pipes_and_blocks() {
    let code = |file, standard, kernels: &[&str], wanted| {
        let text = clang(&fixture(file), &format!("-cl-std=CL{standard} --target=spirv64 -O2"));
        let lines = lines_with(&try_build(&text, &keeping(kernels)).unwrap(), wanted);
        lines.lines().map(without_numbered_ids).collect::<String>()
    };
    expect![[r#"
        OpCapability ImageBasic
        OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
        OpTypeImage %void 2D 0 0 0 0 Unknown WriteOnly
        OpConstantSampler %sampler ClampToEdge 0 Nearest
        OpConstantSampler %sampler RepeatMirrored 1 Linear
        OpTypeSampledImage %image
        OpSampledImage %sampledimage _ _
        OpImageSampleExplicitLod %f32x4 _ _ Lod %f32_0_0
        OpSampledImage %sampledimage _ _
        OpImageSampleExplicitLod %f32x4 _ _ Lod %f32_0_0
        OpImageRead %f32x4 _ _
        OpIAdd %i32x2 _ _
        OpSampledImage %sampledimage _ _
        OpImageSampleExplicitLod %i32x4 _ _ Lod %f32_0_0
        OpImageQuerySizeLod %i32x2 _ %i32_0
        OpImageQueryOrder %i32 _
        OpIAdd %i32 _ %i32_4272
        OpImageQueryFormat %i32 _
        OpIAdd %i32 _ %i32_4304
        OpIAdd %i64 _ %i64_128
        OpImageWrite _ _ _
    "#]]
    .assert_eq(&code("images.cl", "1.2", &["pictures"], "Image OpConstantSampler OpIAdd"));
    expect![[r#"
        OpCapability Kernel
        OpCapability Pipes
        OpEntryPoint Kernel %pipes "pipes"
        OpEntryPoint Kernel %blocks "blocks"
        OpEntryPoint Kernel %__blocks_block_invoke_kernel "__blocks_block_invoke_kernel"
        OpEntryPoint Kernel %__blocks_block_invoke_2_kernel "__blocks_block_invoke_2_kernel"
        OpEntryPoint Kernel %__blocks_block_invoke_3_kernel "__blocks_block_invoke_3_kernel"
        OpEntryPoint Kernel %__blocks_block_invoke_4_kernel "__blocks_block_invoke_4_kernel"
        OpTypePipe ReadOnly
        OpTypePipe WriteOnly
        OpTypeDeviceEvent
        OpReadPipe %i32 _ _ %i32_4 %i32_4
        OpGetNumPipePackets %i32 _ %i32_4 %i32_4
        OpGetMaxPipePackets %i32 _ %i32_64 %i32_16
        OpReserveWritePipePackets %reserveid _ _ %i32_64 %i32_16
        OpReservedWritePipe %i32 _ _ %i32_0 _ %i32_64 %i32_16
        OpCommitWritePipe _ _ %i32_64 %i32_16
        OpGroupReserveReadPipePackets %reserveid %i32_2 _ %i32_1 %i32_4 %i32_4
        OpGroupCommitReadPipe %i32_3 _ _ %i32_4 %i32_4
        OpBuildNDRange %struct_ndrange_t %i64_4 %i64_0 %i64_0
        OpBuildNDRange %struct_ndrange_t _ _ %15_null
        OpCreateUserEvent %deviceevent
        OpEnqueueKernel %i32 _ %i32_0 _ %i32_0 %deviceevent_Generic_null %deviceevent_Generic_null %__blocks_block_invoke_kernel _ _ _
        OpEnqueueKernel %i32 _ %i32_0 _ %i32_0 %deviceevent_Generic_null %deviceevent_Generic_null %__blocks_block_invoke_2_kernel _ _ _ _
        OpEnqueueKernel %i32 _ %i32_0 _ %i32_0 %deviceevent_Generic_null %deviceevent_Generic_null %__blocks_block_invoke_3_kernel _ _ _
        OpEnqueueKernel %i32 _ %i32_1 _ %i32_1 _ _ %__blocks_block_invoke_4_kernel _ _ _ _ _
        OpGetKernelWorkGroupSize %i32 %__blocks_block_invoke_kernel _ _ _
        OpGetKernelPreferredWorkGroupSizeMultiple %i32 %__blocks_block_invoke_kernel _ _ _
        OpGetKernelNDrangeSubGroupCount %i32 _ %__blocks_block_invoke_kernel _ _ _
        OpGetKernelNDrangeMaxSubGroupSize %i32 _ %__blocks_block_invoke_kernel _ _ _
        OpReleaseEvent _
    "#]].assert_eq(&code("enqueue.cl", "2.0", &["pipes", "blocks"], "Pipe Kernel NDRange Event"));
}
