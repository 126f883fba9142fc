//! What the pass refuses, and where it says so.

use expect_test::expect;
use lowerdb::{Error, Options, Target};

use super::{legalize, legalizing};
use crate::support::{NVPTX, describe, load, lower, messages, without_passes};

fn function(body: &str) -> String {
    format!("define void @f(ptr %p) personality ptr @f {{\n  %n = load i32, ptr %p\n  {body}\n  ret void\n}}")
}

/// The same on every target.
#[track_caller]
fn refusal(text: &str) -> String {
    let on = |&target: &Target| {
        let (db, module) = load(text, legalizing(target));
        assert_eq!(db.lower(module).err(), Some(Error::Invalid), "{text}");
        describe(&db, module)
    };
    let found: Vec<_> = Target::ALL.iter().map(on).collect();
    assert!(found.iter().all(|it| *it == found[0]), "{found:?}");
    assert_eq!(lower(text, without_passes(false)), text);
    found[0].clone()
}

fn refusals(bodies: &[&str]) -> String {
    bodies.iter().map(|body| refusal(&function(body))).collect()
}

#[test]
fn scalable_vectors() {
    expect![[r#"
        3:3 <%v = load <vscale x 4 x i32>, ptr %p> `<vscale x 4 x i32>` cannot be legalized: no target has scalable vectors
        3:3 <store { <vscale x 1 x i8>, <vscale x 1 x i8> } poison, ptr %p> `<vscale x 1 x i8>` cannot be legalized: no target has scalable vectors
        3:3 <%a = alloca <vscale x 2 x double>> `<vscale x 2 x double>` cannot be legalized: no target has scalable vectors
        3:3 <%g = getelementptr <vscale x 2 x i64>, ptr %p, i32 1> `<vscale x 2 x i64>` cannot be legalized: no target has scalable vectors
    "#]].assert_eq(&refusals(&[
        "%v = load <vscale x 4 x i32>, ptr %p",
        "store { <vscale x 1 x i8>, <vscale x 1 x i8> } poison, ptr %p",
        "%a = alloca <vscale x 2 x double>",
        "%g = getelementptr <vscale x 2 x i64>, ptr %p, i32 1",
    ]));
}

#[test]
fn arithmetic_on_floats_of_more_than_64_bits() {
    expect![[r#"
        3:3 <%v = fneg fp128 poison> `fneg` on `fp128` cannot be legalized: no target computes in that type, and there is no library to call
        3:3 <%v = fadd <2 x x86_fp80> poison, poison> `fadd` on `x86_fp80` cannot be legalized: no target computes in that type, and there is no library to call
        3:3 <%v = fcmp oeq ppc_fp128 poison, poison> `fcmp` on `ppc_fp128` cannot be legalized: no target computes in that type, and there is no library to call
        3:3 <%v = sitofp i32 %n to fp128> `sitofp` on `fp128` cannot be legalized: no target computes in that type, and there is no library to call
        3:3 <%v = fptrunc x86_fp80 poison to float> `fptrunc` on `x86_fp80` cannot be legalized: no target computes in that type, and there is no library to call
        3:3 <%v = call fp128 @llvm.sqrt.f128(fp128 poison)> `sqrt` on `fp128` cannot be legalized: no target computes in that type, and there is no library to call
        3:3 <%v = call fp128 @llvm.vector.reduce.fmax(<2 x fp128> poison)> `vector.reduce.fmax` on `fp128` cannot be legalized: no target computes in that type, and there is no library to call
    "#]].assert_eq(&refusals(&[
        "%v = fneg fp128 poison",
        "%v = fadd <2 x x86_fp80> poison, poison",
        "%v = fcmp oeq ppc_fp128 poison, poison",
        "%v = sitofp i32 %n to fp128",
        "%v = fptrunc x86_fp80 poison to float",
        "%v = call fp128 @llvm.sqrt.f128(fp128 poison)",
        "%v = call fp128 @llvm.vector.reduce.fmax(<2 x fp128> poison)",
    ]));
}

#[test]
fn atomics_of_more_than_64_bits() {
    expect![[r#"
        3:3 <%v = load atomic i128, ptr %p acquire, align 16> `load` on `i128` cannot be legalized: an atomic access cannot be split, and the target's widest has 64 bits
        3:3 <store atomic <4 x float> poison, ptr %p release, align 16> `store` on `<4 x float>` cannot be legalized: an atomic access cannot be split, and the target's widest has 64 bits
        3:3 <%v = atomicrmw add ptr %p, i256 1 monotonic> `atomicrmw` on `i256` cannot be legalized: an atomic access cannot be split, and the target's widest has 64 bits
        3:3 <%v = cmpxchg ptr %p, i128 0, i128 1 seq_cst seq_cst> `cmpxchg` on `i128` cannot be legalized: an atomic access cannot be split, and the target's widest has 64 bits
    "#]].assert_eq(&refusals(&[
        "%v = load atomic i128, ptr %p acquire, align 16",
        "store atomic <4 x float> poison, ptr %p release, align 16",
        "%v = atomicrmw add ptr %p, i256 1 monotonic",
        "%v = cmpxchg ptr %p, i128 0, i128 1 seq_cst seq_cst",
    ]));
}

#[test]
fn an_atomic_that_another_pass_wrote_is_refused_at_its_call() {
    let copy = "call void @llvm.memcpy.element.unordered.atomic(ptr align 16 %p, ptr align 16 %p, i32 %n, i32 16)";
    expect![[r#"
        4:3 <call void @llvm.memcpy.element.unordered.atomic(ptr align 16 %p, ptr align 16 %p, i32 %n, i32 16)> `load` on `i128` cannot be legalized: an atomic access cannot be split, and the target's widest has 64 bits
    "#]].assert_eq(&messages(&format!("{NVPTX}{}", function(copy))));
}

#[test]
fn intrinsics_that_have_no_code_here() {
    expect![[r#"
        3:3 <%v = call <33 x i8> @llvm.matrix.transpose(<33 x i8> poison, i32 3, i32 11)> `llvm.matrix.transpose` on `<33 x i8>` cannot be legalized: this intrinsic, or this form of it, is not supported
        3:3 <%v = call <33 x i8> @llvm.vector.reverse(i8 0)> `llvm.vector.reverse` on `<33 x i8>` cannot be legalized: this intrinsic, or this form of it, is not supported
        3:3 <%v = call <33 x i3> @llvm.masked.load(ptr %p, <33 x i1> poison, <33 x i3> poison)> `masked.load` on `<33 x i3>` cannot be legalized: its lanes share their bytes
        3:3 <%v = call i128 @llvm.clmul(i128 1, i128 2)> `clmul` on `i128` cannot be legalized: it is not supported for integers of more than 64 bits
        3:3 <%v = call float @llvm.experimental.constrained.sitofp(i128 1, metadata !"round.dynamic", metadata !"fpexcept.ignore")> `experimental.constrained.sitofp` on `i128` cannot be legalized: the code for that type rounds only to the nearest
        3:3 <%v = call i128 @llvm.experimental.constrained.fptosi(float 1.0, metadata !"fpexcept.strict")> `experimental.constrained.fptosi` on `i128` cannot be legalized: the code for that type does not raise the right exceptions
        3:3 <%v = callbr i24 asm "", "=r"() to label %next []> `callbr` on `i24` cannot be legalized: it leaves no place for a conversion
    "#]].assert_eq(&refusals(&[
        "%v = call <33 x i8> @llvm.matrix.transpose(<33 x i8> poison, i32 3, i32 11)",
        "%v = call <33 x i8> @llvm.vector.reverse(i8 0)",
        "%v = call <33 x i3> @llvm.masked.load(ptr %p, <33 x i1> poison, <33 x i3> poison)",
        "%v = call i128 @llvm.clmul(i128 1, i128 2)",
        "%v = call float @llvm.experimental.constrained.sitofp(i128 1, metadata !\"round.dynamic\", metadata !\"fpexcept.ignore\")",
        "%v = call i128 @llvm.experimental.constrained.fptosi(float 1.0, metadata !\"fpexcept.strict\")",
        "%v = callbr i24 asm \"\", \"=r\"() to label %next []\nnext:",
    ]));
}

#[test]
fn packing_in_a_big_endian_layout() {
    let module = |body| format!("target datalayout = \"E\"\n{}", function(body));
    let found = [refusal(&module("store i24 1, ptr %p")), refusal(&module("%v = bitcast i32 %n to <32 x i1>"))];
    expect![[r#"
        4:3 <store i24 1, ptr %p> `store` on `i24` cannot be legalized: the data layout is big-endian, and no target is
        4:3 <%v = bitcast i32 %n to <32 x i1>> `bitcast` on `i32` cannot be legalized: the data layout is big-endian, and no target is
    "#]].assert_eq(&found.concat());
    assert!(!lower(&module("%v = add i24 1, 2"), legalizing(Target::Dxil)).contains("i24"));
}

#[test]
fn a_type_past_the_limit() {
    let unused = |ty| function(&format!("%v = freeze {ty} poison"));
    for ty in ["i8388608", "<131072 x i8>", "[65536 x i128]"] {
        assert!(!legalize(Target::Dxil, &unused(ty)).contains("freeze"));
    }
    let found: String =
        ["<131073 x i16>", "[65537 x i128]", "<1048576 x i8388608>"].map(|it| refusal(&unused(it))).concat();
    expect![[r#"
        3:3 <%v = freeze <131073 x i16> poison> `<131073 x i16>` cannot be legalized: it has more than 131072 lanes, words or members
        3:3 <%v = freeze [65537 x i128] poison> `[65537 x i128]` cannot be legalized: it has more than 131072 lanes, words or members
        3:3 <%v = freeze <1048576 x i8388608> poison> `<1048576 x i8388608>` cannot be legalized: it has more than 131072 lanes, words or members
    "#]].assert_eq(&found);
    let doubling: String = (1..70).map(|it| format!("%t{it} = type {{ %t{0}, %t{0} }}\n", it - 1)).collect();
    assert!(
        refusal(&format!("%t0 = type {{ i24 }}\n{doubling}{}", unused("%t69"))).contains("`%t69` cannot be legalized")
    );
}

#[test]
fn a_refusal_is_a_diagnostic_of_its_function_alone() {
    let (db, module) =
        load(&format!("{NVPTX}{}\ndefine i8 @g() {{ ret i8 0 }}", function("fneg fp128 poison")), Options::default());
    assert_eq!(db.diagnostics(module)[0].function.as_deref(), Some("f"));
    assert_eq!((db.lower_function(module, "f"), db.lower_function(module, "g").is_ok()), (Err(Error::Invalid), true));
    assert!(db.type_actions(module, None).is_ok());
}

#[test]
fn a_malformed_call_is_left_as_it_is() {
    for call in [
        "i24 @llvm.ctpop()",
        "i24 @llvm.smax(i24 1, i7 2)",
        "i24 @llvm.smul.fix(i24 1, i24 2, i32 %n)",
        "{ i24, i24 } @llvm.ctpop(i24 1)",
    ] {
        let text = function(&format!("%v = call {call}"));
        assert_eq!(lower(&text, legalizing(Target::Dxil)), text);
    }
}
