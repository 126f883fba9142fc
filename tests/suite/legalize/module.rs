//! What the pass does at a function's boundary, to a module as a whole, and on large input.

use expect_test::expect;
use lowerdb::{Options, Target};

use super::{legalize, legalizing, legalizing_and_structurizing};
use crate::support::{NVPTX, assert_same, counting, definitions, language_samples, llvm, load, lower, path};

#[test]
fn signatures_assembly_atomics_and_target_intrinsics_keep_their_types() {
    let source = r#"define signext i8 @f(ptr %p, <2 x float> %v, i8 zeroext %n) {
      %twice = fadd <2 x float> %v, %v
      %any = call i1 @llvm.dx.any.v2f32(<2 x float> %twice)
      %one = call <1 x i32> asm "mov $0, $1", "=r,r"(<2 x float> %twice)
      %more = add i8 %n, 1
      %pair = cmpxchg ptr %p, i8 %n, i8 %more monotonic monotonic
      %old = extractvalue { i8, i1 } %pair, 0
      %less = sub i8 %old, %n
      ret i8 %less
    }"#;
    expect![[r#"
        define signext i8 @f(ptr %p, <2 x float> %v, i8 zeroext %n) {
          %v.part0 = extractelement <2 x float> %v, i32 0
          %v.part1 = extractelement <2 x float> %v, i32 1
          %n.part0 = zext i8 %n to i16
          %twice.part0 = fadd float %v.part0, %v.part0
          %twice.part1 = fadd float %v.part1, %v.part1
          %1 = insertelement <2 x float> poison, float %twice.part0, i32 0
          %2 = insertelement <2 x float> %1, float %twice.part1, i32 1
          %any = call i1 @llvm.dx.any.v2f32(<2 x float> %2)
          %one = call <1 x i32> asm "mov $0, $1", "=r,r"(<2 x float> %2)
          %more = add i16 %n.part0, 1
          %3 = trunc i16 %more to i8
          %pair = cmpxchg ptr %p, i8 %n, i8 %3 monotonic monotonic
          %4 = extractvalue { i8, i1 } %pair, 0
          %pair.part0 = zext i8 %4 to i16
          %less = sub i16 %pair.part0, %n.part0
          %5 = trunc i16 %less to i8
          ret i8 %5
        }"#]]
    .assert_eq(&legalize(Target::Dxil, source));
}

#[test]
fn a_function_that_only_passes_values_on_is_copied() {
    let source = "define <3 x i8> @f(ptr %p, <3 x i8> %v, i32 %n) {
      %byte = load i8, ptr %p ; A comment stays.
      %wide = sext i8 %byte to i32
      %low = trunc i32 %n to i8
      store i8 %low, ptr %p
      %r = musttail call <3 x i8> @f(ptr %p, <3 x i8> %v, i32 %wide)
      ret <3 x i8> %r
    }";
    assert_eq!(legalize(Target::Dxil, source), source);
}

#[test]
fn structurizing_afterwards_leaves_no_phi_of_a_type_from_the_boundary() {
    let source = "define <2 x float> @f(ptr %p, <2 x float> %v, i1 %c, i1 %d) {
    entry: br label %head
    head: br i1 %c, label %body, label %done
    body: %byte = load volatile i8, ptr %p
      br i1 %d, label %head, label %found
    found: store i8 %byte, ptr %p
      ret <2 x float> %v
    done: ret <2 x float> zeroinitializer
    }";
    expect![[r#"
        define <2 x float> @f(ptr %p, <2 x float> %v, i1 %c, i1 %d) {
        entry:
          %v.part0 = extractelement <2 x float> %v, i32 0
          %v.part1 = extractelement <2 x float> %v, i32 1
          br label %head

        head:
          br i1 %c, label %body, label %Flow

        body:
          %byte = load volatile i8, ptr %p
          %byte.part0 = zext i8 %byte to i16
          br label %Flow

        Flow:
          %0 = phi i16 [ poison, %head ], [ %byte.part0, %body ]
          %1 = phi i1 [ false, %head ], [ %d, %body ]
          br i1 %1, label %head, label %Flow1

        Flow1:
          br i1 %c, label %found, label %done

        found:
          %2 = trunc i16 %0 to i8
          store i8 %2, ptr %p
          br label %Return

        done:
          br label %Return

        Return:
          %3 = phi float [ %v.part0, %found ], [ 0.0, %done ]
          %4 = phi float [ %v.part1, %found ], [ 0.0, %done ]
          %5 = insertelement <2 x float> poison, float %3, i32 0
          %6 = insertelement <2 x float> %5, float %4, i32 1
          ret <2 x float> %6
        }"#]]
    .assert_eq(&lower(source, legalizing_and_structurizing(Target::Dxil)));
}

#[test]
fn the_result_of_an_invoke_is_converted_on_its_edge() {
    let source = "define i32 @f(i1 %c) personality ptr @f {
    entry: br i1 %c, label %call, label %join
    call: %r = invoke i24 @g() to label %join unwind label %pad
    join: %v = phi i24 [ 1, %entry ], [ %r, %call ]
      %w = sext i24 %v to i32
      ret i32 %w
    pad: %from = phi i32 [ 7, %call ]
      %caught = landingpad { ptr, i32 } cleanup
      ret i32 %from
    }\ndeclare i24 @g()";
    expect![[r#"
        define i32 @f(i1 %c) personality ptr @f {
        entry:
          br i1 %c, label %call, label %join

        call:
          %r = invoke i24 @g() to label %Returned unwind label %pad

        Returned:
          %r.part0 = zext i24 %r to i32
          br label %join

        join:
          %v = phi i32 [ 1, %entry ], [ %r.part0, %Returned ]
          %0 = shl i32 %v, 8
          %w = ashr i32 %0, 8
          ret i32 %w

        pad:
          %from = phi i32 [ 7, %call ]
          %caught = landingpad { ptr, i32 } cleanup
          ret i32 %from
        }"#]]
    .assert_eq(definitions(&legalize(Target::Dxil, source))[0]);
}

#[test]
fn a_fat_pointer_keeps_its_integer() {
    let source = "target triple = \"amdgcn-amd-amdhsa\" define ptr addrspace(8) @f(ptr %p) {
      %bits = load i128, ptr %p
      %resource = inttoptr i128 %bits to ptr addrspace(8)
      ret ptr addrspace(8) %resource
    }";
    assert!(llvm::normal_form(&lower(source, Options::default())).contains("= inttoptr i128 %"));
}

const DECLARED: &str = "define <2 x float> @f(<2 x float> %v, <2 x i16> %n) {
  %root = call <2 x float> @llvm.sqrt.v2f32(<2 x float> %v)
  %size = call <2 x float> @llvm.fabs.v2f32(<2 x float> %root)
  %up = call <2 x float> @llvm.ceil.v2f32(<2 x float> %size), !note !{ptr @llvm.ceil.v2f32}
  ret <2 x float> %up
}
; Function Attrs: nounwind
declare <2 x float> @llvm.sqrt.v2f32(<2 x float>)
declare <2 x float> @llvm.fabs.v2f32(<2 x float>)
declare <2 x float> @llvm.ceil.v2f32(<2 x float>)
declare float @llvm.fabs.f32(float)
declare <2 x float> @llvm.never.called()
!named = !{!0}
!0 = !{ptr @llvm.ceil.v2f32}
; No line break ends this.";

#[test]
fn declarations_come_in_the_order_of_their_names_and_go_with_their_last_use() {
    let lowered = lower(DECLARED, legalizing(Target::Dxil));
    expect![[r#"

        }
        declare <2 x float> @llvm.ceil.v2f32(<2 x float>)
        declare float @llvm.fabs.f32(float)
        declare <2 x float> @llvm.never.called()
        !named = !{!0}
        !0 = !{ptr @llvm.ceil.v2f32}
        ; No line break ends this.
        declare float @llvm.ceil.f32(float)
        declare float @llvm.sqrt.f32(float)
    "#]]
    .assert_eq(&lowered[lowered.find("\n}").unwrap()..]);
    let mut reprinting = legalizing(Target::Dxil);
    reprinting.reprint = true;
    let declarations = |text: &str| text.lines().filter(|it| it.starts_with("declare")).collect::<Vec<_>>().join("\n");
    assert_same("reprinted", &declarations(&lower(DECLARED, reprinting)), &declarations(&lowered));
    assert_same(
        "with CRLF",
        &lower(&DECLARED.replace('\n', "\r\n"), legalizing(Target::Dxil)).replace('\r', ""),
        &lowered,
    );
}

#[test]
fn the_cache_holds_the_declarations() {
    let (first, module) = load(DECLARED, legalizing(Target::Dxil));
    let (expected, cache) = (first.lower(module).unwrap().to_string(), first.export_cache(module));
    let (later, module) = load(DECLARED, legalizing(Target::Dxil));
    assert_eq!((later.import_cache(module, &cache), later.lower(module).unwrap().to_string()), (1, expected));
}

#[test]
fn names_are_derived_only_where_none_can_be_taken() {
    let source = |name| {
        format!(
            "define void @f(ptr %p, ptr {name}) {{ %\"a b\" = load i128, ptr %p store i128 %\"a b\", ptr %p ret void }}"
        )
    };
    assert!(legalize(Target::Dxil, &source("%q")).contains("%\"a b.part1\" = load i64"));
    for taken in ["%\"a b.part1\"", "%\"a b\\2Epart1\""] {
        assert_eq!(legalize(Target::Dxil, &source(taken)).matches("part1").count(), 1);
    }
}

#[test]
fn debug_records_follow_a_legal_value_and_lose_a_split_one() {
    let source = "define float @f(ptr %p) !dbg !3 {
      %v = load <2 x float>, ptr %p, !dbg !5
        #dbg_value(<2 x float> %v, !4, !DIExpression(), !5)
      %e = extractelement <2 x float> %v, i32 1
        #dbg_value(float %e, !4, !DIExpression(), !5)
      ret float %e
    }
    !llvm.module.flags = !{!0}
    !llvm.dbg.cu = !{!1}
    !0 = !{i32 2, !\"Debug Info Version\", i32 3}
    !1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
    !2 = !DIFile(filename: \"f.c\", directory: \"\")
    !3 = distinct !DISubprogram(name: \"f\", file: !2, spFlags: DISPFlagDefinition, unit: !1)
    !4 = !DILocalVariable(name: \"v\", scope: !3)
    !5 = !DILocation(line: 1, scope: !3)";
    expect![[r#"
        define float @f(ptr %p) !dbg !3 {
          %1 = getelementptr inbounds i8, ptr %p, i32 4, !dbg !5
          %v.part1 = load float, ptr %1, align 4, !dbg !5
            #dbg_value(<2 x float> poison, !4, !DIExpression(), !5)
            #dbg_value(float %v.part1, !4, !DIExpression(), !5)
          ret float %v.part1
        }"#]]
    .assert_eq(definitions(&legalize(Target::Dxil, source))[0]);
}

#[test]
fn code_that_never_runs_may_use_itself() {
    let source = "define void @f(ptr %p) { ret void
      dead: %a = add i128 %b, 1  %b = mul i128 %a, %b  %v = insertelement <3 x i8> %v, i8 1, i32 1  %n = add i32 %n, 1
      store i128 %b, ptr %p  store <3 x i8> %v, ptr %p  store i32 %n, ptr %p  br label %dead }";
    assert!(Target::ALL.iter().all(|&target| !legalize(target, source).contains("i128")));
}

#[test]
fn a_fixed_alloca_stays_in_the_entry_when_that_is_split() {
    let source = "define void @f(i128 %a, i128 %b) { %q = udiv i128 %a, %b  %slot = alloca i128, i8 2  store i128 %q, ptr %slot  ret void }";
    let lowered = legalize(Target::Dxil, source);
    assert!(lowered.contains("%slot = alloca i128, i16 2\n  br label %Divide"), "{lowered}");
}

#[test]
fn without_a_data_layout_no_offset_or_alignment_is_guessed() {
    let source = "define void @f(ptr %p, ptr %q) {
      %s = load { i8, <2 x ptr> }, ptr %p, align 16
      store { i8, <2 x ptr> } %s, ptr %q, align 16
      ret void
    }";
    let lowered = lower(source, legalizing(Target::Dxil));
    let loads: Vec<_> = lowered.lines().filter(|it| it.contains("= load") || it.contains("ptr %p")).skip(1).collect();
    expect![[r#"
        %1 = load i8, ptr %p, align 16
        %2 = getelementptr inbounds { i8, <2 x ptr> }, ptr %p, i32 0, i32 1
        %s.part1 = load ptr, ptr %2, align 1
        %s.part2 = load ptr, ptr %3, align 1
    "#]]
    .assert_eq(&loads.iter().flat_map(|it| [it.trim(), "\n"]).collect::<String>());
}

#[test]
fn each_type_action_is_worked_out_once_and_legal_functions_are_not_asked() {
    let function = |number, ty| {
        format!("define void @f{number}(ptr %p) {{ %v = load {ty}, ptr %p store {ty} %v, ptr %p ret void }}\n")
    };
    let text: String =
        (0..40).map(|number| function(number, if number < 30 { "i128" } else { "<2 x half>" })).collect();
    let mut db = counting();
    let module = db.add_module(format!("{NVPTX}{text}"), Options::default());
    db.lower(module).unwrap();
    let executed = db.take_statistics().executed;
    assert_eq!((executed["legalize_types"], executed["type_action"], executed.get("range_facts")), (30, 2, None));
    db.set_source(module, format!("{NVPTX}{}", text.replacen("ret void", "unreachable", 1)));
    db.lower(module).unwrap();
    let executed = db.take_statistics().executed;
    assert_eq!((executed["legalize_types"], executed.get("type_action")), (1, None));
}

#[test]
fn every_construct_of_the_language_is_legalized_or_refused() {
    let stress = (0..12).map(|seed| llvm::tool("llvm-stress", &["-size=200", &format!("-seed={seed}")], "").success());
    let mut lowered = 0;
    for text in language_samples().into_iter().map(|sample| sample.1).chain(stress) {
        for &target in Target::ALL {
            let (db, module) = load(&text, legalizing(target));
            match db.lower(module) {
                Ok(output) => lowered += llvm::normal_form(&output.to_string()).len().min(1),
                Err(_) => assert!(db.diagnostics(module).iter().any(|it| it.message.contains("cannot be legalized"))),
            }
        }
    }
    assert!(lowered > 12 * Target::ALL.len());
}

#[test]
fn a_gpu_back_end_takes_the_example() {
    let lowered = lower(&std::fs::read_to_string(path("examples/pixels.ll")).unwrap(), Options::default());
    assert!(!lowered.contains("<3 x") && !lowered.contains("i24") && !lowered.contains("add i128"));
    assert!(llvm::tool("llc", &[], &lowered).success().contains(".entry brighten"));
}

/// Each would take minutes if every step went through all lanes.
#[test]
fn long_chains_on_long_vectors() {
    const COUNT: usize = 30_000;
    let each = |line: fn(usize, usize) -> String| (0..COUNT).map(|it| line(it, it + 1)).collect::<String>();
    let chain = each(|this, next| {
        format!(
            "%s{this} = shufflevector V %a, V poison, <1 x i32> <i32 {this}> %e{this} = bitcast <1 x i8> %s{this} to i8
             %v{next} = insertelement V %v{this}, i8 %e{this}, i32 {this} %t{next} = insertvalue T %t{this}, i8 %e{this}, {this}\n"
        )
    });
    let text = format!(
        "define void @f(ptr %p) {{ %a = load V, ptr %p %v0 = freeze V poison %t0 = freeze T poison
         {chain} store V %v{COUNT}, ptr %p store T %t{COUNT}, ptr %p ret void }}"
    );
    let text = text.replace('V', &format!("<{COUNT} x i8>")).replace('T', &format!("[{COUNT} x i8]"));
    assert_eq!(lower(&text, legalizing(Target::Dxil)).matches("store i32").count(), COUNT / 4);
}
