//! The code that the pass writes: which pieces it takes, and what it spares.

use expect_test::expect;
use lowerdb::Target::{self, Amdgpu, Dxil, Nvptx, OpenCl, Vulkan};

use super::legalize;
use crate::support::definitions;

/// What becomes of a body, without its indentation.
#[track_caller]
fn body(target: Target, params: &str, body: &str) -> String {
    let lowered = legalize(target, &format!("define void @f(ptr %p, {params}) {{\n{body}\nret void\n}}"));
    let lines = definitions(&lowered)[0].lines().skip(1).map(str::trim_start);
    lines.take_while(|line| *line != "ret void").flat_map(|line| [line, "\n"]).collect()
}

/// The types that a copy of a value comes to load and store, which must be all that it does.
#[track_caller]
fn pieces(target: Target, ty: &str) -> String {
    let lowered = body(target, "ptr %q", &format!("%v = load {ty}, ptr %p\nstore {ty} %v, ptr %q"));
    let loaded: Vec<_> =
        lowered.lines().filter_map(|it| Some(it.split_once("= load ")?.1.split_once(", ptr")?.0)).collect();
    let others = lowered.lines().filter(|it| !it.contains("= load ") && !it.contains("= getelementptr"));
    assert!(others.zip(&loaded).all(|(line, ty)| line.starts_with(&format!("store {ty} "))), "{lowered}");
    loaded.join(" + ")
}

#[test]
fn memory_is_accessed_in_the_widest_legal_pieces() {
    for (target, ty, expected) in [
        (Amdgpu, "<7 x i8>", "i32 + i16 + i8"),
        (Amdgpu, "<16 x i8>", "i64 + i64"),
        (Amdgpu, "<7 x half>", "<4 x half> + <2 x half> + half"),
        (Amdgpu, "<4 x bfloat>", "<4 x i16>"),
        (Amdgpu, "<16 x i1>", "i16"),
        (Nvptx, "<7 x i8>", "<4 x i8> + i16 + i8"),
        (Nvptx, "<2 x ptr>", "ptr + ptr"),
        (Dxil, "<8 x i8>", "i32 + i32"),
        (Dxil, "<3 x float>", "float + float + float"),
        (Dxil, "i96", "i64 + i32"),
        (Dxil, "x86_fp80", "i64 + i16"),
        (Dxil, "{ [2 x i32], i128 }", "[2 x i32] + i64 + i64"),
        (Vulkan, "<7 x float>", "<4 x float> + <3 x float>"),
        (OpenCl, "<7 x float>", "<4 x float> + <3 x float>"),
        (OpenCl, "<8 x i1>", "i8"),
    ] {
        assert_eq!(pieces(target, ty), expected, "{ty} on {target}");
    }
    expect![[r#"
        store i16 513, ptr %p, align 4
        %1 = getelementptr inbounds i8, ptr %p, i32 2
        store i8 3, ptr %1, align 2
    "#]]
    .assert_eq(&body(Amdgpu, "i1 %unused", "store i24 197121, ptr %p"));
}

#[test]
fn pieces_keep_what_holds_for_each_of_them() {
    let lowered = legalize(
        Dxil,
        "define float @f(ptr %p) {
          %v = load volatile <2 x float>, ptr %p, align 8, !nontemporal !0, !noundef !1, !invariant.load !1
          %q = fdiv nnan <2 x float> %v, <float 3.0, float 5.0>, !fpmath !2
          %e = extractelement <2 x float> %q, i32 1
          ret float %e
        }\n!0 = !{i32 1}\n!1 = !{}\n!2 = !{float 2.5}",
    );
    expect![[r#"
        define float @f(ptr %p) {
          %v.part0 = load volatile float, ptr %p, align 8, !nontemporal !0, !invariant.load !1
          %1 = getelementptr inbounds i8, ptr %p, i32 4
          %v.part1 = load volatile float, ptr %1, align 4, !nontemporal !0, !invariant.load !1
          %q.part1 = fdiv nnan float %v.part1, 5.0, !fpmath !2
          ret float %q.part1
        }"#]]
    .assert_eq(definitions(&lowered)[0]);
}

#[test]
fn lanes_are_frozen_before_they_are_packed_and_the_last_byte_is_filled_with_zeros() {
    let source =
        "%v = insertelement <3 x i1> <i1 poison, i1 poison, i1 true>, i1 %bit, i32 0\nstore <3 x i1> %v, ptr %p";
    expect![[r#"
        %1 = freeze i1 %bit
        %2 = zext i1 %1 to i16
        %3 = or i16 %2, 4
        %4 = trunc i16 %3 to i8
        store i8 %4, ptr %p, align 1
    "#]]
    .assert_eq(&body(Dxil, "i1 %bit", source));
}

#[test]
fn a_frozen_integer_is_cleaned_again() {
    let source = "%a = trunc nuw i16 %x to i8\n%b = freeze i8 %a\n%c = zext i8 %b to i16\nstore i16 %c, ptr %p";
    expect![[r#"
        %b = freeze i16 %x
        %c = and i16 %b, 255
        store i16 %c, ptr %p
    "#]]
    .assert_eq(&body(Dxil, "i16 range(i16 0, 9) %x", source));
}

#[test]
fn a_widened_division_takes_no_padding() {
    let source = "%v = load <7 x i32>, ptr %p\n%a = add <7 x i32> %v, %v\n%q = udiv <7 x i32> %v, %a\nstore <7 x i32> %q, ptr %p";
    let lowered = body(OpenCl, "i1 %unused", source);
    let computed = lowered.lines().filter_map(|it| it.split_once(" = ")?.1.split_once(" %")).map(|it| it.0);
    let computed: Vec<_> = computed.filter(|it| it.starts_with("add") || it.starts_with("udiv")).collect();
    assert_eq!(computed, ["add <8 x i32>", "udiv <4 x i32>", "udiv <3 x i32>"]);
}

#[test]
fn only_the_lanes_that_are_used_are_computed() {
    let source = "%v = load <4 x float>, ptr %p
        %less = fcmp olt <4 x float> %v, zeroinitializer
        %s = select <4 x i1> %less, <4 x float> splat (float 1.0), <4 x float> %v
        %r = call <4 x float> @llvm.sqrt.v4f32(<4 x float> %s)
        %w = insertelement <4 x float> %r, float %x, i32 0
        %e = extractelement <4 x float> %w, i32 2
        store float %e, ptr %p";
    expect![[r#"
        %1 = getelementptr inbounds i8, ptr %p, i32 8
        %v.part2 = load float, ptr %1, align 8
        %less.part2 = fcmp olt float %v.part2, 0.0
        %s.part2 = select i1 %less.part2, float 1.0, float %v.part2
        %r.part2 = call float @llvm.sqrt.f32(float %s.part2)
        store float %r.part2, ptr %p
    "#]]
    .assert_eq(&body(Dxil, "float %x", source));
}

#[test]
fn nothing_is_extracted_from_what_was_just_inserted() {
    let source = "%less = fcmp olt <4 x float> %a, %b
        %s = select <4 x i1> %less, <4 x float> %a, <4 x float> %b
        %e = extractelement <4 x float> %s, i32 2
        store float %e, ptr %p";
    expect![[r#"
        %1 = extractelement <4 x float> %a, i32 2
        %2 = extractelement <4 x float> %b, i32 2
        %less.part2 = fcmp olt float %1, %2
        %3 = select i1 %less.part2, float %1, float %2
        store float %3, ptr %p
    "#]]
    .assert_eq(&body(Amdgpu, "<4 x float> %a, <4 x float> %b", source));
    let source = "%v = load <8 x i32>, ptr %p
        %both = call { <4 x i32>, <4 x i32> } @llvm.vector.deinterleave2.v8i32(<8 x i32> %v)
        %odd = extractvalue { <4 x i32>, <4 x i32> } %both, 1
        store <4 x i32> %odd, ptr %p";
    expect![[r#"
        %v.part0 = load <4 x i32>, ptr %p, align 32
        %1 = getelementptr inbounds i8, ptr %p, i32 16
        %v.part1 = load <4 x i32>, ptr %1, align 16
        %2 = shufflevector <4 x i32> %v.part0, <4 x i32> %v.part1, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
        store <4 x i32> %2, ptr %p
    "#]]
    .assert_eq(&body(Vulkan, "i1 %unused", source));
    let source = "%b = trunc i16 %x to i8
        %v = insertelement <4 x i8> %given, i8 %b, i32 1
        %e = extractelement <4 x i8> %v, i32 1
        store i8 %e, ptr %p";
    expect![[r#"
        %1 = trunc i16 %x to i8
        store i8 %1, ptr %p
    "#]]
    .assert_eq(&body(Nvptx, "i16 %x, <4 x i8> %given", source));
}

#[test]
fn ranges_spare_masks_and_extensions() {
    let source = "%a = trunc i32 %x to i8\n%b = add i8 %a, 100\n%c = zext i8 %b to i32\nstore i32 %c, ptr %p";
    let masks = |range| body(Dxil, &format!("i32 {range} %x"), source).matches("and ").count();
    assert_eq!(["range(i32 0, 156)", "range(i32 0, 157)", ""].map(masks), [0, 1, 1]);

    let source = "%a = trunc i32 %x to i24\n%b = sext i24 %a to i32\nstore i32 %b, ptr %p";
    assert_eq!(body(Dxil, "i32 range(i32 -100, 100) %x", source), "store i32 %x, ptr %p\n");

    let source = "%v = load <3 x i8>, ptr %p\n%e = extractelement <3 x i8> %v, i32 1\n%w = zext i8 %e to i16\nstore i16 %w, ptr %p";
    assert!(!body(Nvptx, "i1 %unused", source).contains("and "), "a lane stays clean in a vector of bytes");

    let counting = "entry: br label %loop
        loop: %i = phi i8 [ 0, %entry ], [ %next, %loop ]
        %wide = zext i8 %i to i32
        store i32 %wide, ptr %p
        %next = add i8 %i, 1
        %more = icmp ult i8 %next, 200
        br i1 %more, label %loop, label %done
        done:";
    expect![[r#"
        entry:
        br label %loop

        loop:
        %i = phi i16 [ 0, %entry ], [ %next, %loop ]
        %wide = zext i16 %i to i32
        store i32 %wide, ptr %p
        %next = add i16 %i, 1
        %more = icmp ult i16 %next, 200
        br i1 %more, label %loop, label %done

        done:
    "#]]
    .assert_eq(&body(Dxil, "i1 %unused", counting));
}

#[test]
fn a_wide_division_loops_only_if_it_must() {
    let loops = |params, operation: &str| {
        let second = if operation.starts_with("sdiv") { "srem i128 %a, %b" } else { "add i128 %r, 1" };
        let source = format!("%r = {operation}\n%s = {second}\nstore i128 %r, ptr %p\nstore i128 %s, ptr %p");
        body(Dxil, params, &source).lines().filter(|it| it.starts_with("Divide")).count()
    };
    assert_eq!(loops("i128 %a, i128 %b", "udiv i128 %a, %b"), 1);
    assert_eq!(loops("i128 %a, i128 %b", "sdiv i128 %a, %b"), 1, "the remainder comes from the same loop");
    assert_eq!(loops("i128 %a, i128 %b", "udiv i128 %a, 1000000000"), 0);
    assert_eq!(loops("i128 %a, i128 %b", "urem i128 %a, 18446744073709551616"), 0);
    assert_eq!(loops("i128 %a, i128 range(i128 1, 65536) %b", "udiv i128 %a, %b"), 0);
    assert_eq!(loops("i128 range(i128 -5, 5) %a, i128 range(i128 -9223372036854775808, 0) %b", "sdiv i128 %a, %b"), 0);
}

#[test]
fn a_constant_mask_needs_no_branch() {
    let load = |mask| {
        let source = format!(
            "%v = call <3 x i32> @llvm.masked.load.v3i32.p0(ptr align 16 %p, <3 x i1> {mask}, <3 x i32> zeroinitializer)
             store <3 x i32> %v, ptr %q"
        );
        body(Amdgpu, "ptr %q", &source)
    };
    expect![[r#"
        %v = load <3 x i32>, ptr %p, align 16
        store <3 x i32> %v, ptr %q
    "#]]
    .assert_eq(&load("splat (i1 true)"));
    expect![[r#"
        %1 = getelementptr i8, ptr %p, i32 8
        %2 = load i32, ptr %1, align 8
        %v = insertelement <3 x i32> <i32 0, i32 0, i32 poison>, i32 %2, i32 2
        store <3 x i32> %v, ptr %q
    "#]]
    .assert_eq(&load("<i1 false, i1 false, i1 true>"));
}

#[test]
fn constrained_operations_stay_constrained_in_every_real_lane() {
    let lowered = legalize(
        Vulkan,
        r#"define float @f(<5 x float> %a, i24 %n) strictfp {
          %s = call <5 x float> @llvm.experimental.constrained.fadd(<5 x float> %a, <5 x float> %a, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
          %c = call float @llvm.experimental.constrained.uitofp(i24 %n, metadata !"round.upward", metadata !"fpexcept.strict") strictfp
          ret float %c
        }"#,
    );
    expect![[r#"
        define float @f(<5 x float> %a, i24 %n) strictfp {
          %a.part0 = shufflevector <5 x float> %a, <5 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
          %a.part1 = extractelement <5 x float> %a, i32 4
          %n.part0 = zext i24 %n to i32
          %s.part0 = call <4 x float> @llvm.experimental.constrained.fadd.v4f32(<4 x float> %a.part0, <4 x float> %a.part0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
          %s.part1 = call float @llvm.experimental.constrained.fadd.f32(float %a.part1, float %a.part1, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
          %c = call float @llvm.experimental.constrained.uitofp.f32.i32(i32 %n.part0, metadata !"round.upward", metadata !"fpexcept.strict") strictfp
          ret float %c
        }
        declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)
        declare <4 x float> @llvm.experimental.constrained.fadd.v4f32(<4 x float>, <4 x float>, metadata, metadata)
        declare float @llvm.experimental.constrained.uitofp.f32.i32(i32, metadata, metadata)
    "#]].assert_eq(&lowered);
}
