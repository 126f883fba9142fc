//! The text of older and newer LLVMs becomes text that LLVM 22 reads, with the same meaning.

use expect_test::expect;
use lowerdb::{Options, Pass, Target};

use crate::support::llvm::{normal_form, rejects, tool};
use crate::support::{assert_same, counting, definitions, for_target, lower, messages, without_passes};

const NVVM_7: &str = include_str!("../dialects/nvvm-7.ll");
const LLVM_14: &str = include_str!("../dialects/llvm-14.ll");
const LLVM_15: &str = include_str!("../dialects/llvm-15.ll");
const LLVM_23: &str = include_str!("../dialects/llvm-23.ll");

#[test]
fn each_is_upgraded_alike_when_it_is_copied_and_when_it_is_reprinted() {
    for text in [NVVM_7, LLVM_14, LLVM_15, &LLVM_23.replace("amdgpu9.42", "amdgcn")] {
        assert!(rejects(text));
        let [copied, reprinted] = [false, true].map(|reprint| normal_form(&lower(text, without_passes(reprint))));
        assert_same(text.lines().next().unwrap(), &copied, &reprinted);
        normal_form(&lower(text, for_target(Target::Nvptx)));
    }
}

#[test]
fn retired_expressions_become_instructions_and_debug_intrinsics_records() {
    expect![[r#"
        define void @kernel(ptr addrspace(1) %out) !dbg !5 {
        entry:
          %slot = alloca %pair, align 4
            #dbg_declare(ptr %slot, !8, !DIExpression(), !10)
          %bytes = bitcast ptr %slot to ptr
          %0 = load i32, ptr addrspace(1) @table, align 16
          store i32 %0, ptr %bytes, align 4
          %1 = getelementptr inbounds i8, ptr addrspace(1) @table, i32 4
          %2 = load float, ptr addrspace(1) %1, align 4
          %3 = getelementptr inbounds i8, ptr %bytes, i32 4
          store float %2, ptr %3, align 4
          call void @take(ptr byval(%pair) align 4 %slot), !dbg !10
          %id = call range(i32 0, 64) i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !10
            #dbg_value(i32 %id, !9, !DIExpression(), !10)
            #dbg_value(ptr %bytes, !9, !DIExpression(DW_OP_deref), !10)
          %constexpr = icmp ne ptr @weak, null
          br i1 %constexpr, label %present, label %done

        present:
            #dbg_label(!11, !10)
          %constexpr1 = and i64 ptrtoint (ptr @weak to i64), 255
          store i64 %constexpr1, ptr addrspace(1) %out, align 8
          br label %done

        done:
          ret void
        }"#]]
    .assert_eq(definitions(&lower(LLVM_14, Options::default()))[0]);
}

#[test]
fn a_retired_expression_keeps_its_value_through_the_passes() {
    for options in [without_passes(false), for_target(Target::Nvptx), for_target(Target::Dxil)] {
        tool("lli", &[], lower(LLVM_15, options)).success();
    }
}

#[test]
fn a_retired_expression_is_refused_where_no_instruction_can_stand_for_it() {
    let quotient = "udiv (i64 1, i64 ptrtoint (ptr @g to i64))";
    let modules = [
        format!("@g = global i64 {quotient}"),
        format!("@g = global i8 0 define i64 @f() {{ a: br label %b b: %v = phi i64 [ {quotient}, %a ] ret i64 %v }}"),
    ];
    expect![[r#"
        1:17 <udiv> LLVM 22 has `udiv` only as an instruction, and no instruction can stand here
        1:69 <udiv> LLVM 22 has `udiv` only as an instruction, and a phi has no room for it
    "#]]
    .assert_eq(&modules.map(|module| messages(&module)).concat());
}

#[test]
fn old_intrinsics_are_replaced_for_the_sake_of_a_pass() {
    let mut options = Options::default();
    options.passes = Some(vec![Pass::LegalizeTypes]);
    expect![[r#"
        define void @swap(ptr noalias sret(%pair) %result, ptr byval(%pair) align 4 %pair) {
          %value = load %pair, ptr %pair
          store %pair %value, ptr %result
          ret void
        }
        define i8 @old(i32 %x, i64 %y, i16 %h, ptr addrspace(1) %counter, ptr %sum, i8 %narrow) {
          %reversed = call i32 @llvm.bitreverse.i32(i32 %x)
          %1 = zext i32 %reversed to i64
          %rotated = call i64 @llvm.fshr.i64(i64 %y, i64 %y, i64 %1)
          %swapped = call i64 @llvm.fshl.i64(i64 %rotated, i64 %rotated, i64 32)
          %2 = call i64 @llvm.ctlz.i64(i64 %swapped, i1 false)
          %zeros = trunc i64 %2 to i32
          %ones = call i32 @llvm.ctpop.i32(i32 %x)
          %size = call i32 @llvm.abs.i32(i32 %x, i1 false)
          %least = call i32 @llvm.umin.i32(i32 %zeros, i32 %size)
          %most = call i32 @llvm.smax.i32(i32 %least, i32 %ones)
          %3 = bitcast i16 %h to half
          %float = fpext half %3 to float
          %before = atomicrmw fadd ptr %sum, float %float seq_cst
          %bits = bitcast float %before to i32
          %flat = addrspacecast ptr addrspace(1) %counter to ptr
          %count = atomicrmw uinc_wrap ptr %flat, i32 %most seq_cst
          %mixed = xor i32 %count, %bits
          %low.part0 = trunc i32 %mixed to i16
          %4 = shl i16 %low.part0, 8
          %5 = ashr i16 %4, 8
          %6 = sext i8 %narrow to i16
          %result = sdiv i16 %5, %6
          %7 = trunc i16 %result to i8
          ret i8 %7
        }"#]]
    .assert_eq(&definitions(&lower(NVVM_7, options)).join("\n"));
    assert!(lower(NVVM_7, without_passes(false)).contains("call i32 @llvm.nvvm.brev32(i32 %x)"));
}

#[test]
fn the_next_llvm() {
    let (output, warnings) = (lower(LLVM_23, Options::default()), messages(LLVM_23));
    expect![[r#"
        13:82 <novel> warning: LLVM 22 has no field `novel` in `!DILocation`, so it is dropped
        23:53 <dialect> warning: LLVM 22 has no field `dialect` in `!DICompileUnit`, so it is dropped
        26:103 <a> warning: LLVM 22 has no field `a` in `!DISubprogram`, so it is dropped
        26:110 <b> warning: LLVM 22 has no field `b` in `!DISubprogram`, so it is dropped
        26:117 <c> warning: LLVM 22 has no field `c` in `!DISubprogram`, so it is dropped
        26:126 <d> warning: LLVM 22 has no field `d` in `!DISubprogram`, so it is dropped
        28:38 <novel> warning: LLVM 22 has no field `novel` in `!DILocation`, so it is dropped
        ; What LLVM 23 writes, and LLVM 22 does not read.
        target triple = "amdgpu9.42-amd-amdhsa"

        @halves = global [4 x half] [half 0xH3C00, half 0xH2E66, half 0xH7C00, half 0xHFE00]
        @floats = global [5 x float] [float 0x3EE4F8B580000000, float 0x3FE3333340000000, float 0xFFF0000000000000, float 0x7FF8000020000000, float 0xFFF0000040000000]
        @doubles = global [3 x double] [double 1.5, double 12.0, double 0x8000000000000001]
        @wide = global { bfloat, x86_fp80, fp128 } { bfloat 0xR4049, x86_fp80 0xK3FFFC000000000000000, fp128 0xL00000000000000013FFF800000000000 }

        declare void @consume(ptr) #1

        define float @scale(i32 %count) #0 !dbg !3 {
          %wide = uitofp nneg i32 %count to float
          %scaled = fmul float %wide, 0x3FE3333340000000, !dbg !DILocation(line: 2, scope: !3)
          ret float %scaled, !dbg !5
        }

        attributes #0 = { "flatten" "denormal-fp-math"="ieee,ieee" "denormal-fp-math-f32"="preserve-sign,dynamic" }
        attributes #1 = { "nooutline" memory(read, target_mem0: none, target_mem1: none) }

        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!2}

        !0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: LineTablesOnly)
        !1 = !DIFile(filename: "scale.py", directory: ".")
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = distinct !DISubprogram(name: "scale", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
        !4 = !DISubroutineType(types: !{})
        !5 = !DILocation(line: 3, scope: !3)
    "#]].assert_eq(&(warnings + &output));
}

#[test]
fn a_newer_float_is_rounded_once() {
    for (literal, expected) in [
        ("float 1.00000005960464478", "float 0x3FF0000020000000"),
        ("float 1.0000000596046447", "float 0x3FF0000000000000"),
        ("half 65519.0", "half 0xH7BFF"),
        ("float 1.0e-45", "float 0x36A0000000000000"),
        ("float f0x7F800001", "float 0x7FF0000020000000"),
        ("x86_fp80 -2.5", "x86_fp80 0xKC000A000000000000000"),
        ("ppc_fp128 1.5", "ppc_fp128 0xM3FF80000000000000000000000000000"),
    ] {
        let [found, expected] = [literal, expected].map(|it| lower(&format!("@g = global {it}"), without_passes(true)));
        assert_eq!(found, expected, "{literal}");
    }
    for literal in ["half 65520.0", "float 1.0e-50", "float f0x3C00", "half +nan(0x200)", "float +snan(0x0)"] {
        assert!(messages(&format!("@g = global {literal}")).contains("this is not a value of type"), "{literal}");
    }
}

#[test]
fn text_from_outside_the_versions_says_so() {
    let by = |clang: &str, item: &str| format!("{item}\n!llvm.ident = !{{!0}}\n!0 = !{{!\"{clang}\"}}");
    let modules = [
        "define i8 @f(i8* %p) { %v = load i8* %p ret i8 %v }".to_owned(),
        "define i8* @f(i8* %p) { %q = getelementptr i8* %p, i32 1 ret i8* %q }".to_owned(),
        "!0 = metadata !{}".to_owned(),
        by("Debian clang version 30.1.0", "@g = global novelty 0"),
        by("clang version 4.0.1", "@g = global novelty 0"),
        by("clang version 22.1.0", "@g = global novelty 0"),
        by("clang version 30.1.0", "@g = global i8 0"),
    ];
    expect![[r#"
        1:34 <i8> a typed pointer with no type before it is the spelling of LLVM 3.6 or older, and lowerdb reads the text of LLVM 7 to 23
        1:44 <i8> a typed pointer with no type before it is the spelling of LLVM 3.6 or older, and lowerdb reads the text of LLVM 7 to 23
        1:6 <metadata> `metadata` before a node is the spelling of LLVM 3.6 or older, and lowerdb reads the text of LLVM 7 to 23
        1:13 <novelty> expected a type, found `novelty`
        3:1 <!0> warning: clang 30 wrote this module, and lowerdb reads the text of LLVM 7 to 23
        1:13 <novelty> expected a type, found `novelty`
        3:1 <!0> warning: clang 4 wrote this module, and lowerdb reads the text of LLVM 7 to 23
        1:13 <novelty> expected a type, found `novelty`
    "#]].assert_eq(&modules.map(|module| messages(&module)).concat());
}

#[test]
fn an_edit_to_old_text_upgrades_one_function() {
    let function = |name| LLVM_15[LLVM_15.find("define").unwrap()..].replace("@main", name);
    let text = [LLVM_15, &function("@other"), &function("@edited").replace("ret i32 1", "ret i32 2")].concat();
    let mut db = counting();
    let module = db.add_module("", for_target(Target::Nvptx));
    let upgraded = [text.clone(), text.replace("ret i32 2", "ret i32 3")].map(|text| {
        db.set_source(module, &text);
        assert_same("output", &db.lower(module).unwrap().to_string(), &lower(&text, for_target(Target::Nvptx)));
        db.take_statistics().executed["upgraded"]
    });
    assert_eq!(upgraded, [3, 1]);
}
