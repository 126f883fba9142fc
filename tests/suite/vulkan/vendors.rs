//! CUDA and HIP, from their own triples, on both APIs.

use expect_test::expect;

use super::{fixture, info};
use crate::support::device::Device;
use crate::support::llvm::clang;
use crate::support::opencl::words;
use crate::support::vulkan::{Bench, build};
use crate::support::{AMDGPU, NVPTX};

pub(super) const CUDA: &str = "-xcuda --offload-arch=sm_80 --cuda-feature=+ptx80";
pub(super) const HIP: &str = "-xhip --offload-arch=gfx1030";
const WIDE_HIP: &str = "-xhip --offload-arch=gfx900";

pub(super) fn module(language: &str, level: &str) -> String {
    clang(&fixture("vendors.cu"), &format!("{language} {level} --offload-device-only -nogpuinc -nogpulib"))
}

/// Each word is its own index.
pub(super) fn memory() -> Vec<u8> {
    (0..128u32).flat_map(u32::to_le_bytes).collect()
}

/// A kernel, with what a thread leaves by its id in the launch and in its block.
type Case<'a> = (&'a str, &'a dyn Fn(u32, u32) -> u32);

#[track_caller]
fn assert_values(device: Device, language: &str, level: &str, cases: &[Case]) {
    let kernels: Vec<_> = cases.iter().map(|case| case.0).collect();
    let ran = device.launch(&module(language, level), &kernels, [128, 64], &memory());
    for ((kernel, value), found) in cases.iter().zip(ran.buffers) {
        let expected: Vec<_> = (0..128).map(|id| value(id, id % 64)).collect();
        assert_eq!(words(&found), expected, "{kernel} {device:?} {language} {level}");
    }
}

#[test]
fn ids_and_every_kind_of_memory() {
    let cases: [Case; 5] = [
        ("ids", &|id, thread| thread + id / 64 * 100 + 264_000),
        ("generic", &|id, thread| [id, 1063 - thread, 5 + thread % 2, 7 + thread % 2, 9][thread as usize % 5]),
        ("dynamic:l", &|id, thread| (id ^ 63) + 2000 * (63 - thread)),
        ("by_value:v", &|_, thread| 100 + 1001 * (thread % 12) + u32::from(thread % 48 > 4 * (thread % 12))),
        ("atomics", &|id, _| if id == 0 { 256 } else { 2016 }),
    ];
    for (language, level) in [(CUDA, "-O0"), (CUDA, "-O2"), (HIP, "-O0"), (HIP, "-O2")] {
        Device::ALL.into_iter().for_each(|device| assert_values(device, language, level, &cases));
        // PoCL takes any pointer for a local one.
        assert_values(Device::Vulkan, language, level, &[("is_shared", &|_, thread| u32::from(thread % 3 == 1))]);
    }
}

#[test]
fn a_barrier_does_not_wait_for_threads_that_have_ended() {
    let value = |id, thread| if thread < 20 { id - thread + (thread + 3) % 20 + 3000 } else { id };
    for (language, level) in [(CUDA, "-O0"), (CUDA, "-O2"), (HIP, "-O2")] {
        assert_values(Device::Vulkan, language, level, &[("leaves", &value)]);
    }
}

#[test]
fn a_warp_has_its_own_width_on_any_device() {
    for (language, level, lanes) in
        [(CUDA, "-O0", 32), (CUDA, "-O2", 32), (HIP, "-O0", 32), (HIP, "-O2", 32), (WIDE_HIP, "-O2", 64)]
    {
        let votes =
            |thread: u32| (0..64).filter(|other| other / lanes == thread / lanes && other % 3 == 0).count() as u32;
        let value = |id: u32, thread| 2016 + id / 64 * 4096 + 100_000 * votes(thread);
        assert_values(Device::Vulkan, language, level, &[("warps", &value)]);
    }
}

#[test]
fn masks_say_which_lanes_wait_for_each_other() {
    let up = |id: u32| if id % 8 >= 3 { id - 3 } else { id };
    let shuffled = |id: u32| if id % 32 < 16 { up(id + u32::from(id % 16 < 15)) } else { id };
    let masks = |id: u32, thread| match thread {
        53.. => id,
        _ => shuffled(id) + 1000 * shuffled(if id % 16 < 5 { id ^ 16 } else { id }),
    };
    let votes = |_, thread: u32| if thread < 32 { 5 } else { 2 } + 8 * (thread % 32 + 1) + 16_000;
    for level in ["-O0", "-O2"] {
        assert_values(Device::Vulkan, CUDA, level, &[("masks", &masks), ("votes", &votes)]);
    }
    assert_values(Device::OpenCl, CUDA, "-O2", &[("votes", &votes)]);
}

#[test]
fn a_wave_that_has_parted_without_a_mask_is_reported() {
    let bench = Bench::new(&build(&format!(
        "{AMDGPU}define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x() %few = icmp eq i32 %id, 0 br i1 %few, label %vote, label %end
         vote: %all = call i64 @llvm.amdgcn.ballot.i64(i1 true) store i64 %all, ptr addrspace(1) %out br label %end
         end: ret void }}"
    )));
    let finished = bench.run("--global 64 --arg u64[1]");
    assert!(
        finished.status == Some(1) && finished.stderr.contains("only a part of its wave reached"),
        "{}",
        finished.stderr
    );
}

#[test]
fn printf_takes_its_arguments_from_the_stack() {
    for (device, level) in [(Device::Vulkan, "-O0"), (Device::Vulkan, "-O2"), (Device::OpenCl, "-O2")] {
        assert_eq!(
            device.launch(&module(CUDA, level), &["prints"], [128, 64], &memory()).printed,
            "70 2.5 text\nend\n"
        );
    }
}

#[test]
fn a_launch_keeps_to_the_bounds_and_may_leave_out_shared_memory() {
    let binary = build(&format!(
        "{NVPTX}@room = external addrspace(3) global [0 x i32]
         define ptx_kernel void @k(ptr %out) \"nvvm.maxntid\"=\"6\" {{
           %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x() %far = getelementptr i32, ptr addrspace(3) @room, i32 4000
           store i32 %size, ptr addrspace(3) %far %back = load i32, ptr addrspace(3) %far store i32 %back, ptr %out ret void }}
         define ptx_kernel void @fixed() \"nvvm.reqntid\"=\"4,2\" {{ ret void }}"
    ));
    let (kernels, bench) = (&info(&binary)["kernels"], Bench::new(&binary));
    assert_eq!(
        (kernels[0]["arguments"][1]["name"].as_str(), kernels[1]["required_group_size"].to_string()),
        (Some("room"), "[4,2,1]".into())
    );
    assert_eq!(bench.run("--kernel k --global 20 --arg u32[1]").success(), "out = [5]\n");
    assert!(
        bench
            .run("--kernel k --global 20 --local 10 --arg u32[1]")
            .failure(2)
            .contains("allows 6 work-items in a group")
    );
}

#[test]
fn amds_narrow_pointers_take_32_bits_in_memory() {
    let text = format!(
        "{AMDGPU}@tile = addrspace(3) global [4 x i32] undef
         define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %given) {{
           %pair = alloca [3 x ptr addrspace(3)], addrspace(5)
           %third = getelementptr i32, ptr addrspace(3) @tile, i32 2
           %one = insertvalue [3 x ptr addrspace(3)] zeroinitializer, ptr addrspace(3) %third, 1
           %none = addrspacecast ptr null to ptr addrspace(3)
           %all = insertvalue [3 x ptr addrspace(3)] %one, ptr addrspace(3) %none, 2
           store volatile [3 x ptr addrspace(3)] %all, ptr addrspace(5) %pair
           %bits = load <3 x i32>, ptr addrspace(5) %pair, align 4  store <3 x i32> %bits, ptr addrspace(1) %out
           %place = getelementptr i8, ptr addrspace(5) %pair, i32 4  %again = load ptr addrspace(3), ptr addrspace(5) %place
           %flat = addrspacecast ptr addrspace(3) %again to ptr  store i32 40, ptr %flat
           %number = ptrtoint ptr addrspace(3) %given to i32  %same = inttoptr i32 %number to ptr addrspace(3)
           store i32 2, ptr addrspace(3) %same
           %a = load i32, ptr addrspace(3) %third  %b = load i32, ptr addrspace(3) %given  %sum = add i32 %a, %b
           %last = getelementptr i32, ptr addrspace(1) %out, i32 3  store i32 %sum, ptr addrspace(1) %last
           ret void }}"
    );
    assert_eq!(
        Bench::new(&build(&text)).run("--global 1 --arg i32[4] --arg local:4").success(),
        "out = [0, 8, -1, 42]\n"
    );
    assert!(
        Device::OpenCl
            .try_build(&text)
            .unwrap_err()
            .contains("cannot keep a pointer to local or private memory in 32 bits")
    );
}

/// Each row is a call, and the bits of its result.
const NVIDIA_NUMBERS: &[(&str, u32)] = &[
    ("float @llvm.nvvm.fabs.ftz.f32(float 0xB800000000000000)", 0),
    ("float @llvm.nvvm.round.f(float 2.5)", 2f32.to_bits()),
    ("float @llvm.nvvm.floor.f(float -2.5)", (-3f32).to_bits()),
    ("float @llvm.nvvm.saturate.f(float 0x7FF8000000000000)", 0),
    ("float @llvm.nvvm.sqrt.rn.f(float 16.0)", 4f32.to_bits()),
    ("float @llvm.nvvm.rcp.rn.ftz.f(float 4.0)", 0.25f32.to_bits()),
    ("float @llvm.nvvm.ex2.approx.f32(float 3.0)", 8f32.to_bits()),
    ("float @llvm.nvvm.lg2.approx.f(float 8.0)", 3f32.to_bits()),
    ("float @llvm.nvvm.div.full(float 3.0, float 2.0)", 1.5f32.to_bits()),
    ("float @llvm.nvvm.fma.rn.f(float 3.0, float 2.0, float 1.0)", 7f32.to_bits()),
    ("float @llvm.nvvm.fmin.f(float 3.0, float 0x7FF8000000000000)", 3f32.to_bits()),
    ("float @llvm.nvvm.i2f.rp(i32 16777217)", 16_777_218f32.to_bits()),
    ("float @llvm.nvvm.d2f.rz(double 0x3FFFFFFFFFFFFFFF)", 0x3fff_ffff),
    ("i32 @llvm.nvvm.f2i.rm(float -2.5)", -3i32 as u32),
    ("i32 @llvm.nvvm.f2ui.rz(float 1.0e10)", u32::MAX),
    ("i32 @llvm.nvvm.d2i.rn(double 0x7FF8000000000000)", 1 << 31),
    ("i32 @llvm.nvvm.d2i.hi(double 2.0)", 0x4000_0000),
    ("i32 @llvm.nvvm.mulhi.ui(i32 -1, i32 3)", 2),
    ("i32 @llvm.nvvm.mul24.i(i32 16777215, i32 3)", -3i32 as u32),
    ("i32 @llvm.nvvm.prmt(i32 u0x44332211, i32 u0x88776655, i32 u0xF705)", 0xff88_1166),
    ("i32 @llvm.nvvm.ldg.global.i.i32.p0(ptr %far, i32 4)", 100),
    ("i32 @__nvvm_reflect(ptr %far)", 0),
    ("i32 @llvm.nvvm.f2i.rp.ftz(float 0x3800000000000000)", 0),
    ("float @llvm.nvvm.add.rz.f(float 1.0, float 0xB900000000000000)", 0x3f7f_ffff),
    ("float @llvm.nvvm.add.rp.f(float 1.0, float 0x3900000000000000)", 0x3f80_0001),
    ("float @llvm.nvvm.add.rm.ftz.f(float 1.0, float 0x3900000000000000)", 0x3f80_0000),
    ("float @llvm.nvvm.add.rm.f(float 1.0, float -1.0)", 1 << 31),
    ("float @llvm.nvvm.mul.rp.f(float 0x3FF0000020000000, float 0x3FF0000020000000)", 0x3f80_0003),
    ("float @llvm.nvvm.mul.rz.f(float 0x47E0000000000000, float 4.0)", f32::MAX.to_bits()),
    ("float @llvm.nvvm.fma.rm.f(float 0x3900000000000000, float -3.0, float -2.0)", 0xc000_0001),
    ("float @__nv_roundf(float 2.5)", 3f32.to_bits()),
    ("float @__nv_powif(float -2.0, i32 3)", (-8f32).to_bits()),
    ("float @__nv_modff(float 2.25, ptr %spare)", 0.25f32.to_bits()),
    ("float @__nv_fast_log2f(float 8.0)", 3f32.to_bits()),
    ("float @__nv_int_as_float(i32 7)", 7),
    ("i32 @__nv_isinfd(double 0xFFF0000000000000)", 1),
    ("i32 @__nv_min(i32 -1, i32 1)", u32::MAX),
    ("i32 @__nv_umin(i32 -1, i32 1)", 1),
    ("i32 @__nv_clzll(i64 2)", 62),
];

const AMD_NUMBERS: &[(&str, u32)] = &[
    ("float @llvm.amdgcn.rcp.f32(float 4.0)", 0.25f32.to_bits()),
    ("float @llvm.amdgcn.log.f32(float 8.0)", 3f32.to_bits()),
    ("float @llvm.amdgcn.exp2.f32(float 3.0)", 8f32.to_bits()),
    ("float @llvm.amdgcn.sin.f32(float 0.25)", 1f32.to_bits()),
    ("float @llvm.amdgcn.readfirstlane.f32(float 5.0)", 5f32.to_bits()),
    ("i32 @llvm.amdgcn.wavefrontsize()", 64),
    ("float @__ocml_exp2_f32(float 3.0)", 8f32.to_bits()),
    ("float @__ocml_ldexp_f32(float 3.0, i32 2)", 12f32.to_bits()),
];

#[test]
fn the_vendors_numbers() {
    for (triple, rows) in [(NVPTX, NVIDIA_NUMBERS), (AMDGPU, AMD_NUMBERS)] {
        let line = |(number, (call, _)): (usize, &(&str, u32))| {
            let ty = call.split(' ').next().unwrap();
            format!(
                "%r{number} = call {call} %p{number} = getelementptr i32, ptr %out, i32 {number} store {ty} %r{number}, ptr %p{number}\n"
            )
        };
        let lines: String = rows.iter().enumerate().map(line).collect();
        let declaration = |(call, _): &(&str, u32)| {
            let (head, arguments) = call.split_once('(').filter(|_| call.contains("@__"))?;
            let types: Vec<_> = arguments.split(", ").filter_map(|it| it.split(' ').next()).collect();
            Some(format!("declare {head}({})\n", types.join(", ")))
        };
        let declarations: String = rows.iter().filter_map(declaration).collect();
        let text = format!(
            "{triple}{declarations}
             define spir_kernel void @k(ptr %out) {{ %far = getelementptr i32, ptr %out, i32 100
               %spare = getelementptr i32, ptr %out, i32 101\n{lines}ret void }}"
        );
        for device in Device::ALL {
            let found = words(&device.launch(&text, &["k"], [64, 64], &memory()).buffers[0]);
            rows.iter()
                .zip(found)
                .for_each(|((call, expected), found)| assert_eq!(found, *expected, "{call} {device:?}"));
        }
    }
}

#[test]
fn a_definition_takes_the_place_of_lowerdbs_own_math() {
    let kernel = "define ptx_kernel void @k(ptr %out) {
        %next = getelementptr float, ptr %out, i32 1 call void @__nv_sincosf(float 0.0, ptr %out, ptr %next) ret void }";
    let own = "define void @__nv_sincosf(float, ptr %sine, ptr) { store float 5.0, ptr %sine ret void }";
    let values = ["declare void @__nv_sincosf(float, ptr, ptr)", own].map(|callee| {
        Bench::new(&build(&format!("{NVPTX}{callee}\n{kernel}"))).run("--global 1 --arg f32[]:7,7").success()
    });
    assert_eq!(values, ["out = [0.0, 1.0]\n", "out = [5.0, 7.0]\n"]);
}

#[test]
fn a_refusal_shows_the_chain_of_calls() {
    let text = r#"declare float @_Z5otherf(float)
define void @assembly() { call void asm "exit;", ""() ret void }
define void @indirect(ptr %f) { call void %f() ret void }
define void @undefined() { call float @_Z5otherf(float 1.0) ret void }
define void @even() { call void @odd() ret void }
define void @odd() { call void @even() ret void }
define void @middle(ptr %f) { call void @assembly() call void @indirect(ptr %f) call void @undefined() ret void }
define ptx_kernel void @first(ptr %f) { call void @middle(ptr %f) call void @even() ret void }
define ptx_kernel void @second(i32 %n, ptr addrspace(7) %p) { call void @llvm.nvvm.barrier.n(i32 %n) ret void }
define ptx_kernel void @third() { call float @llvm.nvvm.div.rz.f(float 1.0, float 1.0) ret void }
"#;
    let queue = "define amdgpu_kernel void @k() { %all = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
        %queue = getelementptr i8, ptr addrspace(4) %all, i64 200 ret void }";
    let refusals =
        [Device::Vulkan.try_build(&format!("{NVPTX}{text}")), Device::OpenCl.try_build(&format!("{AMDGPU}{queue}"))];
    expect![[r#"
        3:27 SPIR-V has no inline assembly; reached from the kernel @first, as in @first -> @middle -> @assembly
        4:33 SPIR-V has no indirect calls; reached from the kernel @first, as in @first -> @middle -> @indirect
        5:28 @_Z5otherf is not defined, and a Vulkan module can import nothing; reached from the kernel @first, as in @first -> @middle -> @undefined
        7:22 Vulkan has no recursion: @even -> @odd -> @even; reached from the kernel @first, as in @first -> @even -> @odd
        10:24 this triple's address space 7 has no translation to SPIR-V; reached from the kernel @second
        10:63 SPIR-V has one barrier for a work-group, so the number of this one must be a constant; reached from the kernel @second
        11:35 `llvm.nvvm.div.rz.f` has no translation to SPIR-V; reached from the kernel @third
        3:9 of a launch's parameters only the sizes exist, and not what is at offset 200; reached from the kernel @k
    "#]].assert_eq(&refusals.map(Result::unwrap_err).concat());
    let for_opencl = Device::OpenCl.try_build(&format!("{NVPTX}{text}")).unwrap_err();
    assert!(
        for_opencl
            .contains("can import nothing; reached from the kernel @first, as in @first -> @middle -> @undefined")
    );
}
