//! Which types a call is expanded into, and what its accesses keep of it.

use expect_test::expect;
use lowerdb::Target;

use super::{DXIL, expand_body, expanding, module, refusal, stored};
use crate::support::{AMDGPU, NVPTX, lower};

fn copy(to: &str, from: &str, length: &str) -> String {
    format!("call void @llvm.memcpy(ptr {to}, ptr {from}, i64 {length}, i1 false)")
}

fn fill(to: &str, byte: &str, length: &str) -> String {
    format!("call void @llvm.memset(ptr {to}, i8 {byte}, i64 {length}, i1 false)")
}

#[test]
fn the_pointee_is_found_through_each_kind_of_pointer() {
    let items = format!(
        "{NVPTX}%pair = type {{ float, half, half }}
        %nest = type {{ i64, [4 x %pair] }}
        @nest = addrspace(3) global %nest undef
        @open = external addrspace(3) global [0 x %pair]
        declare ptr @make()"
    );
    for pointer in [
        "%p = alloca %pair",
        "%p = alloca [3 x [2 x %pair]], i32 5",
        "%p = getelementptr %pair, ptr %a, i64 %n",
        "%p = getelementptr %nest, ptr %a, i64 1, i32 1, i64 %n",
        "%p = addrspacecast ptr addrspace(3) @open to ptr",
        "%p = bitcast ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(3) @nest to ptr), i64 16) to ptr",
        "%x = alloca %nest\n%y = getelementptr i8, ptr %x, i64 40\n%p = getelementptr i8, ptr %y, i64 -8",
        "%x = alloca %nest\n%y = getelementptr i8, ptr %x, i64 8\n%p = getelementptr [8 x i8], ptr %y, i64 %n",
        "%x = alloca [9 x %pair]\n%y = shl i64 %n, 3\n%p = getelementptr i8, ptr %x, i64 %y",
        "%x = alloca [64 x i8]\n%p = getelementptr %pair, ptr %x, i64 1",
    ] {
        for call in [copy("%p", "%b", "8"), copy("%b", "%p", "8"), fill("%p", "1", "8")] {
            assert_eq!(stored(&items, &format!("{pointer}\n{call}")), "float 2*half", "{pointer}");
        }
    }
    for attribute in ["byval", "sret", "byref"] {
        let text =
            module(&items, &fill("%a", "0", "8")).replace("ptr %a, ptr", &format!("ptr {attribute}(%pair) %a, ptr"));
        assert!(lower(&text, expanding(None)).contains("store half"), "{attribute}");
    }
    for unknown in [
        "%p = load ptr, ptr %a",
        "%p = call ptr @make()",
        "%p = select i1 true, ptr %a, ptr %b",
        "%p = alloca [8 x i8]",
        "%p = alloca <vscale x 4 x float>",
        "%x = alloca %nest\n%p = getelementptr i8, ptr %x, i64 %n",
    ] {
        assert_eq!(stored(&items, &format!("{unknown}\n{}", fill("align 4 %p", "0", "8"))), "2*i32", "{unknown}");
    }
}

#[test]
fn a_resource_pointer_has_the_type_that_its_handle_names() {
    let through = |items, family, handle: &str, index| {
        let pointer = format!("%p = call ptr @llvm.{family}.resource.getpointer({handle} poison, i32 {index})");
        stored(items, &format!("%x = alloca [3 x i32]\n{pointer}\n{}", copy("%x", "%p", "12")))
    };
    assert_eq!(through(DXIL, "dx", "target(\"dx.RawBuffer\", { <2 x float>, i32 }, 1, 0)", 7), "<2 x float> i32");
    assert_eq!(through(DXIL, "dx", "target(\"dx.TypedBuffer\", <3 x float>, 1, 0, 0)", 7), "<3 x float>");
    assert_eq!(through(DXIL, "dx", "target(\"dx.RawBuffer\", i8, 0, 0)", 7), "3*i32");
    let constants = "target(\"dx.CBuffer\", <{ i32, float, target(\"dx.Padding\", 4), half, half }>)";
    assert_eq!(through(DXIL, "dx", constants, 4), "float i32 2*half");
    let vulkan = "target triple = \"spirv-unknown-vulkan-compute\"";
    assert_eq!(through(vulkan, "spv", "target(\"spirv.VulkanBuffer\", [0 x float], 12, 1)", 7), "3*float");
    assert_eq!(through(vulkan, "spv", "target(\"spirv.VulkanBuffer\", { i32, [6 x half] }, 2, 0)", 1), "6*half");
}

#[test]
fn every_byte_is_covered_and_none_beyond() {
    for (ty, length, expected) in [
        ("{ i8, i32 }", 8, "2*i32"),
        ("{ i16, double }", 16, "2*i16 i32 double"),
        ("{ i1, i24, i128 }", 32, "4*i64"),
        ("<{ i8, float }>", 5, "i8 float"),
        ("[2 x <3 x float>]", 32, "<3 x float> i32 <3 x float> i32"),
        ("[2 x double]", 15, "double i32 i16 i8"),
        ("<4 x float>", 14, "3*float i16"),
        ("<64 x double>", 512, "| double |"),
        ("{ ptr, ptr addrspace(6) }", 16, "ptr ptr addrspace(6) i32"),
        ("[16 x i16]", 32, "16*i16"),
        ("{ float, [17 x i16], i16 }", 40, "float | i16 | i16"),
        ("[9 x { i32, [20 x float] }]", 9 * 84, "| i32 | float |"),
        ("[4 x i32]", 0, ""),
    ] {
        let body = format!("%p = alloca {ty}, align 16\n{}", copy("%p", "align 16 %b", &length.to_string()));
        assert_eq!(stored(NVPTX, &body), expected, "{ty}");
    }
}

#[test]
fn of_two_types_the_one_with_pointers_is_followed_and_else_the_destinations() {
    let between =
        |to, from| stored(NVPTX, &format!("%x = alloca {to}\n%y = alloca {from}\n{}", copy("%x", "%y", "16")));
    assert_eq!(between("[4 x float]", "[2 x i64]"), "4*float");
    assert_eq!(between("[4 x float]", "{ ptr, i64 }"), "ptr i64");
    assert_eq!(between("[16 x i8]", "[2 x double]"), "2*double");
}

#[test]
fn chunks_are_as_wide_as_the_alignment_and_the_target_allow() {
    let opaque = "%opaque = type opaque\n@g = external global %opaque";
    assert_eq!(stored(NVPTX, &copy("align 16 %a", "align 8 %b", "23")), "2*i64 i32 i16 i8");
    assert_eq!(stored(NVPTX, &copy("align 16 %a", "align 2 %b", "7")), "3*i16 i8");
    assert_eq!(stored(&format!("{NVPTX}{opaque}"), &fill("align 16 @g", "0", "16")), "2*i64");
    assert_eq!(stored(&format!("{DXIL}{opaque}"), &fill("align 16 @g", "0", "16")), "4*i32");
}

#[test]
fn a_fill_repeats_its_byte() {
    let body =
        |byte| format!("%p = alloca {{ i32, float, <2 x half>, i16, i8, ptr }}, align 8\n{}", fill("%p", byte, "24"));
    let values = |byte| {
        expand_body(NVPTX, &body(byte))
            .lines()
            .filter(|it| !it.contains("getelementptr"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    expect![[r#"
          %p = alloca { i32, float, <2 x half>, i16, i8, ptr }, align 8
          store i32 16843009, ptr %p, align 8
          store float 0x3820202020000000, ptr %1, align 4
          store <2 x half> splat (half 0xH0101), ptr %2, align 8
          store i16 257, ptr %3, align 4
          store i16 257, ptr %4, align 2
          store i64 72340172838076673, ptr %5, align 8"#]]
    .assert_eq(&values("1"));
    expect![[r#"
          %p = alloca { i32, float, <2 x half>, i16, i8, ptr }, align 8
          store i32 0, ptr %p, align 8
          store float 0.0, ptr %1, align 4
          store <2 x half> zeroinitializer, ptr %2, align 8
          store i16 0, ptr %3, align 4
          store i16 0, ptr %4, align 2
          store ptr null, ptr %5, align 8"#]]
    .assert_eq(&values("0"));
    expect![[r#"
          %p = alloca { i32, float, <2 x half>, i16, i8, ptr }, align 8
          %1 = zext i8 %byte to i32
          %2 = mul nuw i32 %1, 16843009
          %3 = bitcast i32 %2 to float
          %4 = zext i8 %byte to i16
          %5 = mul nuw i16 %4, 257
          %6 = bitcast i16 %5 to half
          %7 = insertelement <2 x half> poison, half %6, i32 0
          %8 = shufflevector <2 x half> %7, <2 x half> poison, <2 x i32> zeroinitializer
          %9 = zext i8 %byte to i64
          %10 = mul nuw i64 %9, 72340172838076673
          store i32 %2, ptr %p, align 8
          store float %3, ptr %11, align 4
          store <2 x half> %8, ptr %12, align 8
          store i16 %5, ptr %13, align 4
          store i16 %5, ptr %14, align 2
          store i64 %10, ptr %15, align 8"#]]
    .assert_eq(&values("%byte"));
}

#[test]
fn accesses_keep_volatility_alignment_aliasing_and_location() {
    let items = format!(
        "{NVPTX}!0 = !{{!1}}\n!1 = distinct !{{!1, !2}}\n!2 = distinct !{{!2}}\n!3 = !{{!4, !4, i64 0}}
        !4 = !{{!\"char\", !5, i64 0}}\n!5 = !{{!\"root\"}}\n!6 = !{{i64 0, i64 4, !3}}"
    );
    let call = "call void @llvm.memcpy(ptr align 16 %a, ptr align 4 %b, i64 8, i1 true), \
        !alias.scope !0, !noalias !0, !tbaa !3, !tbaa.struct !6, !unknown !5";
    expect![[r#"
          %1 = load volatile i32, ptr %b, align 4, !alias.scope !0, !noalias !0, !tbaa !3
          store volatile i32 %1, ptr %a, align 16, !alias.scope !0, !noalias !0, !tbaa !3
          %2 = getelementptr inbounds i8, ptr %b, i32 4
          %3 = load volatile i32, ptr %2, align 4, !alias.scope !0, !noalias !0, !tbaa !3
          %4 = getelementptr inbounds i8, ptr %a, i32 4
          store volatile i32 %3, ptr %4, align 4, !alias.scope !0, !noalias !0, !tbaa !3
    "#]]
    .assert_eq(&expand_body(&items, call));

    let call = "call void @llvm.memset(ptr %a, i8 %byte, i64 %n, i1 false), !dbg !7, !DIAssignID !8";
    let lowered = lower(&module(&format!("{NVPTX}!7 = !{{}}\n!8 = distinct !DIAssignID()"), call), expanding(None));
    let mut new = lowered.lines().filter(|line| line.starts_with("  ") && *line != "  ret void").peekable();
    assert!(new.peek().is_some());
    new.for_each(|line| {
        assert!(line.contains("!dbg !7") && line.contains("!DIAssignID") == line.contains("store"), "{line}")
    });
}

#[test]
fn an_objects_own_alignment_counts_where_the_call_states_less() {
    let body =
        format!("%x = alloca [64 x i8], align 16\n%p = getelementptr i8, ptr %x, i64 4\n{}", fill("%p", "0", "8"));
    assert_eq!(stored(NVPTX, &body), "2*i32");
}

#[test]
fn without_a_data_layout_nothing_rests_on_the_size_of_a_type() {
    let body = "%x = alloca { i32, i64, ptr }, align 16\n%p = getelementptr { i32, i64, ptr }, ptr %x, i32 0, i32 1";
    let lowered = lower(&module("", &format!("{body}\n{}", copy("%p", "%b", "16"))), expanding(Some(Target::Nvptx)));
    assert!(!lowered.contains("store ptr"), "{lowered}");
    assert!(lowered.lines().filter(|line| line.contains("store")).all(|line| line.ends_with("align 1")), "{lowered}");
}

#[test]
fn older_and_atomic_forms() {
    let old = "call void @llvm.memcpy.p0i8.p0i8.i32(i8* %a, i8* %b, i32 8, i32 4, i1 true)";
    assert_eq!(stored(NVPTX, old), "2*volatile i32");
    assert_eq!(stored(NVPTX, "call void @llvm.memcpy.inline(ptr align 2 %a, ptr align 2 %b, i8 4, i1 false)"), "2*i16");
    let atomic = "call void @llvm.memmove.element.unordered.atomic(ptr align 8 %a, ptr align 8 %b, i64 8, i32 4)
        call void @llvm.memset.element.unordered.atomic(ptr align 16 %a, i8 1, i64 16, i32 16)";
    expect![[r#"
          %1 = load atomic i32, ptr %b unordered, align 8
          %2 = getelementptr inbounds i8, ptr %b, i32 4
          %3 = load atomic i32, ptr %2 unordered, align 4
          store atomic i32 %1, ptr %a unordered, align 8
          %4 = getelementptr inbounds i8, ptr %a, i32 4
          store atomic i32 %3, ptr %4 unordered, align 4
          store atomic i128 1334440654591915542993625911497130241, ptr %a unordered, align 16
    "#]]
    .assert_eq(&expand_body(NVPTX, atomic));
}

#[test]
fn a_handle_is_copied_whole_or_refused() {
    let on = |call: String| format!("%p = alloca {{ i32, [2 x target(\"dx.RawBuffer\", float, 1, 0)] }}\n{call}");
    assert_eq!(stored(DXIL, &on(copy("%a", "%p", "12"))), "i32 2*target(\"dx.RawBuffer\", float, 1, 0)");
    assert_eq!(stored(DXIL, &on(fill("%p", "1", "4"))), "i32");
    let refused = [copy("%p", "%a", "6"), copy("%a", "%p", "%n"), fill("%p", "0", "12")];
    expect![[r#"
        5:1 <call void @llvm.memcpy(ptr %p, ptr %a, i64 6, i1 false)> this `memcpy` cannot be expanded: this target has no bytes for a handle, and its bytes may hold only a part of one
        5:1 <call void @llvm.memcpy(ptr %a, ptr %p, i64 %n, i1 false)> this `memcpy` cannot be expanded: this target has no bytes for a handle, and its bytes may hold only a part of one
        5:1 <call void @llvm.memset(ptr %p, i8 0, i64 12, i1 false)> this `memset` cannot be expanded: this target has no bytes for a handle, and it would overwrite one
    "#]].assert_eq(&refused.map(|call| refusal(DXIL, &on(call))).concat());
    assert_eq!(stored(NVPTX, &on(fill("align 8 %p", "0", "24"))), "2*i32 2*i64");
    let event = format!("%p = alloca target(\"spirv.Event\")\n{}", fill("%p", "0", "8"));
    assert_eq!(stored("target triple = \"spirv64\"", &event), "target(\"spirv.Event\")");
}

#[test]
fn a_malformed_call_is_refused() {
    let calls = [
        "call void @llvm.memcpy(ptr %a, i8 0, i64 4, i1 false)",
        "call void @llvm.memset(ptr %a, i32 0, i64 4, i1 false)",
        "call void @llvm.memmove(ptr %a, ptr %b, i64 4, i1 undef)",
        "call void @llvm.memmove(ptr %a, ptr %b, i64 4)",
        "%x = call ptr @llvm.memmove(ptr %a, ptr %b, i64 4, i1 false)",
        "call void @llvm.memcpy.element.unordered.atomic(ptr %a, ptr %b, i64 6, i32 3)",
    ];
    expect![[r#"
        4:1 <call void @llvm.memcpy(ptr %a, i8 0, i64 4, i1 false)> this `memcpy` cannot be expanded: it must take two pointers and a length
        4:1 <call void @llvm.memset(ptr %a, i32 0, i64 4, i1 false)> this `memset` cannot be expanded: it must take a pointer, an `i8` and a length
        4:1 <call void @llvm.memmove(ptr %a, ptr %b, i64 4, i1 undef)> this `memmove` cannot be expanded: its last argument must be `i1 true` or `i1 false`
        4:1 <call void @llvm.memmove(ptr %a, ptr %b, i64 4)> this `memmove` cannot be expanded: its last argument must be `i1 true` or `i1 false`
        4:1 <%x = call ptr @llvm.memmove(ptr %a, ptr %b, i64 4, i1 false)> this `memmove` cannot be expanded: it must be a plain `call` without a result
        4:1 <call void @llvm.memcpy.element.unordered.atomic(ptr %a, ptr %b, i64 6, i32 3)> this `memcpy` cannot be expanded: its elements must have 1, 2, 4, 8 or 16 bytes
    "#]].assert_eq(&calls.map(|call| refusal(AMDGPU, call)).concat());
}
