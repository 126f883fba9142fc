//! What a module for Vulkan cannot hold is named, with its place.

use expect_test::expect;
use lowerdb::{BuildOptions, SpirvVersion};

use super::{SPIRV64, info};
use crate::support::vulkan::try_build;

fn refusals(text: &str) -> String {
    try_build(text, &BuildOptions::default()).err().unwrap()
}

const MIXED: &str = r#"@outside = external addrspace(1) global i32
@shared = internal addrspace(3) global i32 undef
@pointer = addrspace(1) global ptr addrspace(3) @shared
declare void @elsewhere()
declare i64 @_Z17clock_read_devicev()
declare void @llvm.exotic()
define void @again() { call void @again() ret void }
define spir_kernel void @recursive() { call void @again() ret void }
define spir_kernel void @indirect(ptr addrspace(1) %f) { call addrspace(1) void %f() ret void }
define spir_kernel void @address(ptr addrspace(1) %out) { store ptr @again, ptr addrspace(1) %out ret void }
define spir_kernel void @image(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image) { ret void }
define spir_kernel void @pipe(target("spirv.Pipe", 0) %pipe) { ret void }
define spir_kernel void @imports() { call void @elsewhere() store i32 0, ptr addrspace(1) @outside ret void }
define spir_kernel void @private(ptr %p) { ret void }
define spir_kernel void @dynamic(i32 %n) { %a = alloca i8, i32 %n ret void }
define spir_kernel void @clock() { call i64 @_Z17clock_read_devicev() call void @llvm.exotic() ret void }
define spir_kernel void @sized() !intel_reqd_sub_group_size !{i32 8} { load i8, ptr addrspace(1) @pointer ret void }
define spir_kernel void @fine() { ret void }
"#;

#[test]
fn each_names_its_cause_and_its_kernels() {
    expect![[r#"
        2:1 @outside is not defined, and a Vulkan module can import nothing; reached from the kernel @imports
        4:1 an initializer can hold addresses only of global and constant memory; reached from the kernel @sized
        8:24 Vulkan has no recursion: @again -> @again; reached from the kernel @recursive, as in @recursive -> @again
        10:58 SPIR-V has no indirect calls; reached from the kernel @indirect
        11:59 the address of @again is taken, and SPIR-V has no function pointers; reached from the kernel @address
        12:25 a kernel for Vulkan can use no images or samplers, such as this `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)`; reached from the kernel @image
        13:25 a kernel for Vulkan can use no pipes, such as this `target("spirv.Pipe", 0)`; reached from the kernel @pipe
        14:38 @elsewhere is not defined, and a Vulkan module can import nothing; reached from the kernel @imports
        15:25 a kernel's pointer must be to global, constant or local memory; reached from the kernel @private
        16:44 SPIR-V has no stack, so an `alloca` must have a constant size and lie in no loop; reached from the kernel @dynamic
        17:36 this needs the capability ShaderClockKHR, which Vulkan lacks; reached from the kernel @clock
        17:71 `llvm.exotic` has no translation to SPIR-V; reached from the kernel @clock
        18:25 a Vulkan kernel cannot require a sub-group size; reached from the kernel @sized
    "#]].assert_eq(&refusals(&format!("{SPIRV64}{MIXED}")));
    let mut options = BuildOptions::default();
    options.kernels = vec!["fine".into()];
    assert_eq!(info(&try_build(MIXED, &options).unwrap())["kernels"][0]["name"], "fine");
}

#[test]
fn whole_modules_and_limits() {
    let kernel = "define spir_kernel void @k() { ret void }";
    let loops = (0..1100)
        .map(|n| format!("br label %h{n} h{n}: "))
        .chain((0..1100).rev().map(|n| format!("br i1 %c, label %h{n}, label %e{n} e{n}: ")));
    let texts = [
        format!("target triple = \"spirv32\"\n{kernel}"),
        format!("target triple = \"dxil\"\n{kernel}"),
        format!("target triple = \"spirv-unknown-vulkan\"\n{kernel}"),
        "define void @f() { ret void }".to_owned(),
        "define spir_kernel void @k() { %a = alloca [5000000000 x i8] store volatile i8 0, ptr %a ret void }"
            .to_owned(),
        "@big = addrspace(1) global [5000000000 x i8] zeroinitializer
        define spir_kernel void @k() { store i8 0, ptr addrspace(1) @big ret void }"
            .to_owned(),
        format!("define spir_kernel void @k(i1 %c) {{ {} ret void }}", loops.collect::<String>()),
    ];
    let mut old = BuildOptions::default();
    old.spirv_version = Some(SpirvVersion::V1_4);
    expect![[r#"
        1:1 Vulkan needs a little-endian data layout with pointers of 64 bits; compile for `spirv64`
        1:1 this shader is for DirectX; compile it for `spirv-unknown-vulkan-compute`
        2:25 a shader must have `hlsl.numthreads`, and no parameters; reached from the kernel @k
        1:1 this module has no kernel, and one for Vulkan needs some
        1:25 this kernel's private memory passes the limit of 4 GiB
        1:1 a variable for Vulkan must be smaller than 4 GiB; reached from the kernel @k
        1:25 its loops nest deeper than SPIR-V's limit of 1023 constructs
        1:1 a module for Vulkan needs SPIR-V 1.5 or later
    "#]]
    .assert_eq(&(texts.map(|text| refusals(&text)).concat() + &try_build(kernel, &old).err().unwrap()));
}
