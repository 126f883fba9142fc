//! What a module for Vulkan holds: flat control flow, promoted variables, and only the routines that it uses.

use std::fmt::Write;

use lowerdb::{BuildOptions, SpirvVersion};

use super::{SPIRV64, compile, fixture, info};
use crate::support::opencl::{bytes, clang, opencl, words};
use crate::support::vulkan::{Bench, build, khronos, try_build, vulkan};
use crate::support::{counting, load};

/// Runs `body` for each `x` below `count`. Gives the kernel's nesting, and each `y`.
fn run_shape(body: &str, count: usize) -> (u64, Vec<u32>) {
    let source =
        format!("kernel void k(volatile global uint *out) {{ uint x = get_global_id(0);\n#define y out[x]\n{body} }}");
    let binary = compile(&source, "-O0 -fbracket-depth=999");
    let (found, _) = Bench::new(&binary).run_on(&vec![0; 4 * count], &format!("--global {count}"));
    (info(&binary)["kernels"][0]["nesting"].as_u64().unwrap(), words(&found))
}

/// lavapipe gives wrong values beyond 80 levels.
#[test]
fn long_chains_and_deep_selections_are_flat() {
    const COUNT: u32 = 120;
    let each = |piece: fn(u32) -> String| (0..COUNT).map(piece).collect::<String>();
    type Result = fn(u32) -> u32;
    let shapes: [(String, Result); 5] = [
        (each(|n| format!("if (x == {n}) y = {};\nelse ", 3 * n)) + "y = 1;", |x| if x < COUNT { 3 * x } else { 1 }),
        (each(|n| format!("if (x == {n}) return;\ny += 2;\n")), |x| 2 * x.min(COUNT)),
        (
            each(|n| format!("if (x > {n}) {{ uint a{n} = y++;\n"))
                + &each(|n| format!("y += a{} & 1; }}", COUNT - 1 - n)),
            |x| x.min(COUNT) + x.min(COUNT) / 2,
        ),
        (
            format!(
                "switch (x) {{ {} }}",
                each(|n| format!("case {n}: y += 1; {}\n", if n % 3 == 2 { "break;" } else { "" }))
            ),
            |x| {
                if x < COUNT { 3 - x % 3 } else { 0 }
            },
        ),
        (format!("while (y < 500) {{ {} }}", each(|n| format!("y++; if (x == {n}) break;\n"))), |x| {
            if x < COUNT { x + 1 } else { 600 }
        }),
    ];
    for (body, expected) in shapes {
        let (nesting, found) = run_shape(&body, 128);
        assert!(nesting <= if body.starts_with("while") { 5 } else { 4 }, "{nesting} in {body:.99}");
        assert_eq!(found, (0..128).map(expected).collect::<Vec<_>>(), "{body:.99}");
    }
}

#[test]
fn a_loop_takes_one_level_however_it_is_left() {
    let loops: String = (0..70).map(|n| format!("for (int i{n} = 0; i{n} <= (x == {n}); i{n}++) ")).collect();
    assert_eq!(run_shape(&format!("{loops} y++;"), 72), (70, [&[2; 70][..], &[1; 2]].concat()));
}

#[test]
fn a_chain_of_any_length_takes_no_stack() {
    let mut text = "define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {\nbr label %b0\n".to_owned();
    for n in 0..20_000 {
        _ = writeln!(text, "b{n}: %c{n} = icmp eq i32 %x, {n}\nbr i1 %c{n}, label %end, label %b{}", n + 1);
    }
    let (db, module) =
        load(&(text + "b20000: store i32 1, ptr addrspace(1) %out\nbr label %end\nend: ret void\n}"), vulkan());
    assert_eq!(info(&db.build(module, &BuildOptions::default()).unwrap())["kernels"][0]["nesting"], 4);
}

#[test]
fn variables_become_values_unless_their_address_is_needed() {
    let stack = |body: &str| {
        let source = format!(
            "typedef struct {{ int a; float b[2]; }} S;
            void f(int *p) {{}}
            kernel void k(global int *out) {{ {body} }}"
        );
        info(&compile(&source, "-O0 -g"))["kernels"][0]["stack_bytes"].as_u64().unwrap()
    };
    assert_eq!(stack("int sum = 0; for (int i = 0; i < out[0]; i++) sum += i; out[1] = sum;"), 0);
    assert_eq!(stack("S s = {1, {2, out[0]}}, t = s; if (out[1]) t.b[1] = 4; *out = t.b[1] + as_int(t.b[0]);"), 0);
    assert_eq!(stack("union { int i; float f; } u; u.f = out[0]; if (out[1]) u.i++; out[2] = u.f;"), 0);
    assert_eq!(stack("int a[8]; a[out[0]] = 1; out[1] = a[2];"), 32);
    assert_eq!(stack("int a = 1, b = 2; f(&a); *out = a + b;"), 16);
    assert_eq!(stack("volatile int a = 1; union { long l; int i[2]; } u; u.l = *out; *out = a + u.i[1];"), 16);
}

#[test]
fn a_generic_pointer_is_tested_only_where_its_memory_is_unknown() {
    let has_test = |other: &str| {
        let source = format!(
            "kernel void k(global int *a, global int *b, local int *c) {{
              int *p = *a ? (int *)a : (int *){other};
              for (int *q = p; q < p + 9; q++) *q = atomic_fetch_add((atomic_int *)q, 1);
            }}"
        );
        compile(&source, "-cl-std=CL3.0 -O0").assembly().contains("lowerdb_store")
    };
    assert_eq!([has_test("b"), has_test("0"), has_test("c")], [false, false, true]);
}

#[test]
fn only_what_is_used_is_linked_and_required() {
    let binary = compile(
        "float unused(float x) { return tan(x); }
        kernel void one(global float4 *x) { *x = tanh(*x) + sqrt(*x); }
        kernel void two(global float *x) { *x = expm1(*x); }",
        "-O2",
    );
    let assembly = binary.assembly();
    let functions: Vec<_> = assembly
        .lines()
        .filter(|it| it.contains("= OpFunction "))
        .flat_map(|it| it.split_whitespace().next())
        .collect();
    assert_eq!(functions, ["%one", "%two", "%lowerdb_tanh_f32", "%lowerdb_expm1_f32", "%lowerdb_hide_f32"]);
    assert_eq!(
        info(&binary)["requires"]["features"].to_string(),
        r#"["bufferDeviceAddress","shaderInt64","vulkanMemoryModel"]"#
    );
}

#[test]
fn kernels_do_not_pay_for_each_others_local_memory() {
    let binary = build(&format!(
        "{SPIRV64}@both = internal addrspace(3) global i8 undef
        @first = internal addrspace(3) global [5000 x i32] undef, align 16
        @second = internal addrspace(3) global [6000 x i32] undef
        define spir_kernel void @one() {{ store i8 1, ptr addrspace(3) @both
          store i32 1, ptr addrspace(3) @first ret void }}
        define spir_kernel void @two() {{ store i8 1, ptr addrspace(3) @both
          store i32 1, ptr addrspace(3) @second ret void }}
        define spir_kernel void @three() {{ ret void }}"
    ));
    assert_eq!(
        [0, 1, 2].map(|kernel| info(&binary)["kernels"][kernel]["local_bytes"].as_u64().unwrap()),
        [20016, 24004, 0]
    );
}

#[test]
fn variables_may_point_at_themselves_and_built_ins_may_be_variables() {
    let binary = build(&format!(
        "{SPIRV64}@ring = addrspace(1) global {{ ptr addrspace(1), [900 x i8], i64, i32 }} {{ ptr addrspace(1) @ring,
          [900 x i8] zeroinitializer, i64 add (i64 ptrtoint (ptr addrspace(1) @ring to i64), i64 920), i32 77 }}
        @__spirv_BuiltInGlobalInvocationId = external addrspace(7) constant <3 x i64>
        define spir_kernel void @k(ptr addrspace(1) %out) {{
          %y = load i64, ptr addrspace(7) getelementptr (i8, ptr addrspace(7) @__spirv_BuiltInGlobalInvocationId, i64 8)
          %again = load ptr addrspace(1), ptr addrspace(1) @ring
          %field = getelementptr i8, ptr addrspace(1) %again, i64 912
          %last = load ptr addrspace(1), ptr addrspace(1) %field
          %value = load i32, ptr addrspace(1) %last
          %place = getelementptr i32, ptr addrspace(1) %out, i64 %y
          store i32 %value, ptr addrspace(1) %place
          ret void
        }}"
    ));
    assert_eq!(Bench::new(&binary).run("--global 1,2 --arg i32[3]").success(), "out = [77, 77, 0]\n");
    assert_eq!(info(&binary)["data"]["pieces"].as_array().unwrap().len(), 2);
}

#[test]
fn the_text_assembles_to_the_same_instructions() {
    let text = clang(&fixture("groups.cl"), "--target=spirv64 -cl-std=CL3.0 -O1 -g -w");
    let mut options = BuildOptions::default();
    options.spirv_version = Some(SpirvVersion::V1_6);
    let (binary, file) = (try_build(&text, &options).unwrap(), tempfile::NamedTempFile::new().unwrap());
    khronos("spirv-as", &["--target-env", "vulkan1.3", "-o", file.path().to_str().unwrap()], binary.assembly())
        .success();
    let shown = |bytes: Vec<u8>| {
        let text = khronos("spirv-dis", &["--raw-id", "--no-header", "--no-indent"], bytes).success();
        text.split_whitespace().filter(|word| !word.starts_with('%')).collect::<String>()
    };
    assert!(shown(std::fs::read(file.path()).unwrap()) == shown(bytes(&binary)));
    assert_eq!(info(&binary)["requires"]["api_version"].to_string(), "[1,3]");
}

#[test]
fn an_edit_translates_one_function_and_a_cache_holds_the_others() {
    let (text, options) = (clang(&fixture("exact.cl"), "--target=spirv64 -cl-std=CL3.0 -O0"), BuildOptions::default());
    let (edited, mut db) = (text.replace("store i16 4660", "store i16 4661"), counting());
    let module = db.add_module(&text, opencl());
    db.build(module, &options).unwrap();
    db.set_options(module, vulkan());
    assert!(db.build(module, &options).unwrap().words() == build(&text).words());
    let (cache, _) = (db.export_cache(module), db.take_statistics());
    db.set_source(module, &edited);
    let mut later = counting();
    let later_module = later.add_module(&edited, vulkan());
    later.import_cache(later_module, &cache);
    for (db, module) in [(db, module), (later, later_module)] {
        assert!(db.build(module, &options).unwrap().words() == build(&edited).words());
        assert_eq!(Vec::from_iter(db.take_statistics().lowered), ["__clang_ocl_kern_imp_places"]);
    }
}
