//! What SPIR-V cannot express is named at its place, with the kernels that reach it.

use expect_test::expect;
use lowerdb::BuildOptions;

use super::{keeping, lines_with};
use crate::support::opencl::try_build;

fn refusals(text: &str) -> String {
    try_build(text, &BuildOptions::default()).unwrap_err()
}

const CALLS: &str = r#"declare float @_Z10frobnicatef(float)
define internal void @shared(ptr %function) {
  call void asm sideeffect "nop", ""()
  call void %function()
  ret void
}
define internal void @even() {
  call void @odd()
  ret void
}
define internal void @odd() {
  call void @even()
  ret void
}
define void @exported() {
  call void @llvm.exotic()
  ret void
}
define spir_kernel void @first() {
  call void @shared(ptr @even)
  ret void
}
define spir_kernel void @second() {
  call void @shared(ptr null)
  call void @even()
  ret void
}
define spir_kernel void @guess() {
  %1 = call float @_Z10frobnicatef(float 1.0)
  ret void
}
define spir_kernel void @sound() {
  ret void
}
"#;

#[test]
fn calls_that_spirv_has_no_form_for() {
    expect![[r#"
        3:3 SPIR-V has no inline assembly; reached from the kernels @first, @second, as in @first -> @shared
        4:3 SPIR-V has no indirect calls; reached from the kernels @first, @second, as in @first -> @shared
        12:3 OpenCL has no recursion: @even -> @odd -> @even; reached from the kernel @second, as in @second -> @even -> @odd
        16:3 `llvm.exotic` has no translation to SPIR-V; no kernel reaches it, so it is left out when kernels are named
        20:3 the address of @even is taken, and SPIR-V has no function pointers; reached from the kernel @first
        29:3 `_Z10frobnicatef` is not a built-in that lowerdb knows; reached from the kernel @guess
    "#]]
    .assert_eq(&refusals(CALLS));
}

#[test]
fn the_other_kernels_can_still_be_built() {
    assert_eq!(lines_with(&try_build(CALLS, &keeping(&["sound"])).unwrap(), "OpName"), "OpName %sound \"sound\"\n");
    let mut options = keeping(&["guess"]);
    options.import_unknown = true;
    assert!(try_build(CALLS, &options).unwrap().assembly().contains("LinkageAttributes \"_Z10frobnicatef\" Import"));
}

#[test]
fn a_long_list_of_kernels_is_cut() {
    let kernel = |number| format!("define spir_kernel void @k{number}() {{\ncall void @again()\nret void\n}}\n");
    let text = "define void @again() {\ncall void @again()\nret void\n}\n".to_owned()
        + &(0..11).map(kernel).collect::<String>();
    expect![[r#"
        2:1 OpenCL has no recursion: @again -> @again; reached from the kernels @k0, @k1, @k2, @k3, @k4, @k5, @k6, @k7 and others, as in @k0 -> @again
    "#]].assert_eq(&refusals(&text));
}

#[test]
fn variables_and_initializers() {
    let text = r#"@self = addrspace(1) global ptr addrspace(1) @next
@next = internal addrspace(1) global ptr addrspace(1) @self
@function = addrspace(1) global ptr @k
@private = global i32 0
@local = addrspace(3) global i32 0
@thread = thread_local addrspace(1) global i32 0
@lanes = addrspace(1) global <2 x ptr addrspace(1)> <ptr addrspace(1) @self, ptr addrspace(1) null>
@cast = addrspace(1) global ptr addrspace(4) addrspacecast (ptr addrspace(2) @"\FF" to ptr addrspace(4))
@"\FF" = addrspace(2) constant i8 0
@bit = addrspace(1) global i1 ptrtoint (ptr addrspace(1) @self to i1)
@alias = alias i32, ptr addrspace(1) @thread
@far = addrspace(9) global i32 0
@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @k, ptr null }]
define spir_kernel void @k() {
  %1 = load ptr addrspace(1), ptr addrspace(1) @next
  ret void
}"#;
    expect![[r#"
        2:1 SPIR-V has no initializer that leads back to its variable: @self -> @next -> @self; reached from the kernel @k
        3:1 the address of @k is taken, and SPIR-V has no function pointers
        4:1 a program-scope variable must be in global, constant or local memory: address space 1, 2 or 3
        5:1 OpenCL cannot initialize a variable in local memory; its initializer must be `undef`
        6:1 OpenCL has no thread-local variables
        7:1 SPIR-V cannot hold an address within a value of `<2 x ptr addrspace(1)>`
        8:1 OpenCL cannot cast a pointer from constant to generic memory
        9:1 SPIR-V needs this name to be UTF-8 of up to 65535 bytes
        10:1 SPIR-V cannot hold an address within a value of `i1`
        11:1 SPIR-V has no aliases
        12:1 OpenCL has no address space 9
        13:1 SPIR-V has no list such as @llvm.global_ctors, and runs no code when a module is loaded
    "#]]
        .assert_eq(&refusals(text).replace("; no kernel reaches it, so it is left out when kernels are named", ""));
}

#[test]
fn instructions_and_types() {
    let text = r#"declare void @variadic(...)
define spir_kernel void @k(i32 %n, ptr addrspace(1) %g, ptr addrspace(2) %c) !reqd_work_group_size !{i32 0} {
  %stack = alloca i32, i32 %n
  store i32 0, ptr addrspace(2) %c
  %byte = atomicrmw add ptr addrspace(1) %g, i8 1 monotonic
  %local = addrspacecast ptr addrspace(1) %g to ptr addrspace(3)
  call void (...) @variadic(i32 1)
  call void @k(i32 1)
  %handle = alloca target("dx.RawBuffer", i8, 1, 0)
  call void @exotic(ptr addrspace(1) %g)
  br label %again
again:
  %repeated = alloca i32
  indirectbr ptr blockaddress(@k, %again), [label %again]
}
define internal void @exotic(ptr addrspace(1) %g) {
  %x = load fp128, ptr addrspace(1) %g
  %square = fmul fp128 %x, %x
  ret void
}"#;
    expect![[r#"
        2:25 `!reqd_work_group_size` must hold one to three sizes above 0
        3:3 SPIR-V has no stack, so an `alloca` must have a constant size and lie in no loop
        4:3 constant memory cannot be written
        5:3 OpenCL has atomic accesses only for numbers and pointers of 32 or 64 bits
        6:3 OpenCL cannot cast a pointer from global to local memory
        7:3 SPIR-V has no functions with a variable number of arguments, but for `printf`
        8:3 OpenCL has no recursion: @k -> @k
        8:3 this call does not have the type of @k, which is `void (i32, ptr addrspace(1), ptr addrspace(2))`
        9:3 SPIR-V for OpenCL has no type like `target("dx.RawBuffer", i8, 1, 0)`
        14:3 SPIR-V has nothing like `indirectbr`
        18:3 `fmul` on `fp128` cannot be legalized: no target computes in that type, and there is no library to call, as in @k -> @exotic
    "#]]
    .assert_eq(&refusals(text).replace("; reached from the kernel @k", ""));
}

#[test]
fn modules_for_other_machines() {
    let texts = [
        "\ntarget triple = \"dxil\"",
        "target triple = \"spirv-unknown-vulkan\"",
        "\ntarget datalayout = \"E\"",
        "target datalayout = \"p:16:16\"",
        "\nmodule asm \"nop\"",
    ];
    expect![[r#"
        2:1 this shader is for DirectX; compile it for `spirv-unknown-vulkan-compute`
        1:1 this is a shader, which only `--target vulkan` builds
        2:1 OpenCL needs a little-endian data layout with pointers of 32 or 64 bits
        1:1 OpenCL needs a little-endian data layout with pointers of 32 or 64 bits
        2:1 SPIR-V has no inline assembly
    "#]]
    .assert_eq(&texts.map(refusals).concat());
}

#[test]
fn each_limit_is_reached_and_then_refused() {
    let list =
        |count: usize, item: &dyn Fn(usize) -> String, between| (0..count).map(item).collect::<Vec<_>>().join(between);
    let params = |count| format!("define void @f({}) {{ ret void }}", list(count, &|_| "i32".into(), ", "));
    let fields =
        |count| format!("@v = addrspace(1) global {{ {} }} zeroinitializer", list(count, &|_| "i24".into(), ", "));
    let cases = |count| {
        let cases = list(count, &|case| format!("i64 {case}, label %end"), " ");
        format!("define void @f(i64 %x) {{\nswitch i64 %x, label %end [{cases}]\nend:\nret void\n}}")
    };
    let depth = |count| {
        let types = list(count, &|level| format!("%t{} = type {{ %t{level} }}", level + 1), "\n");
        format!("%t0 = type {{ i8 }}\n{types}\n@v = addrspace(1) global %t{count} zeroinitializer")
    };
    let limits: [(usize, &dyn Fn(usize) -> String); 4] =
        [(255, &params), (8191, &fields), (16383, &cases), (248, &depth)];
    for (limit, module) in limits {
        try_build(&module(limit), &BuildOptions::default()).unwrap();
        assert!(refusals(&module(limit + 1)).contains("limit of"));
    }
}

#[test]
fn a_long_chain_of_calls_is_walked_once_and_without_recursion() {
    let link = |number: usize| {
        let next = number + 1;
        format!(
            "define internal void @f{number}() {{ call void @f{next}() ret void }}
            define spir_kernel void @k{number}() {{ call void @f{number}() ret void }}\n"
        )
    };
    let text = (0..20_000).map(link).collect::<String>()
        + "define internal void @f20000() { call void @llvm.exotic() ret void }";
    let found =
        std::thread::Builder::new().stack_size(256 << 10).spawn(move || refusals(&text)).unwrap().join().unwrap();
    assert!(
        found.ends_with("@k7 and others, as in @k19999 -> @f19999 -> @f20000\n") && found.lines().count() == 1,
        "{found}"
    );
}
