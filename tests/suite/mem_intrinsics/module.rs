//! What the pass does to a module as a whole, and on large input.

use expect_test::expect;
use lowerdb::{Options, Target};

use super::{expand, expanding, module, stored};
use crate::support::{NVPTX, assert_same, llvm, lower, without_passes};

const DECLARED: &str = "; Function Attrs: nounwind
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; Kept.
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1) declare void @llvm.trap()
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
define void @f(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 0, i1 true)
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 0, i1 false)
  ret void, !note !{ptr @llvm.memmove.p0.p0.i64}
}
!named = !{!0}
!0 = !{ptr @llvm.memmove.p0.p0.i32}
";

#[test]
fn declarations_go_unless_metadata_names_them() {
    let source = format!("{NVPTX}{DECLARED}");
    let lowered = expand(&source);
    expect![[r#"
        target triple = "nvptx64-nvidia-cuda"
        ; Kept.
        declare void @llvm.trap()
        declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
        declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
        define void @f(ptr %p) {
          ret void, !note !{ptr @llvm.memmove.p0.p0.i64}
        }
        !named = !{!0}
        !0 = !{ptr @llvm.memmove.p0.p0.i32}
    "#]]
    .assert_eq(&lowered);
    let mut reprinting = expanding(None);
    reprinting.reprint = true;
    assert_same("reprinted", &llvm::normal_form(&lower(&source, reprinting)), &llvm::normal_form(&lowered));
    let windows = lower(&source.replace('\n', "\r\n"), expanding(None));
    assert_same("with CRLF", &windows.replace('\r', ""), &lowered);
    assert_eq!(lower(&source, without_passes(false)), source);
}

#[test]
fn the_items_around_a_removed_declaration_stay_apart() {
    for gap in ["; Function Attrs: cold\n", " ", " /*\n; Function Attrs: */ ", " ; A comment.\n"] {
        let declaration = "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)";
        let lowered = expand(&format!("{NVPTX}@g = global i8 0{gap}{declaration}\ndeclare void @kept()"));
        assert!(llvm::normal_form(&lowered).contains("@kept") && !lowered.contains("memset"), "{lowered}");
    }
}

#[test]
fn every_target_but_opencl_expands_by_default() {
    for &target in Target::ALL {
        let mut options = Options::default();
        options.target = Some(target);
        assert_eq!(lower(DECLARED, options).contains("@llvm.memset"), target == Target::OpenCl, "{target}");
    }
}

#[test]
fn a_type_of_countless_leaves_is_copied_in_chunks() {
    let doubling: String = (1..50).map(|it| format!("%t{it} = type {{ %t{0}, i8, %t{0} }}\n", it - 1)).collect();
    let body = "%p = getelementptr %t49, ptr %a, i64 0\ncall void @llvm.memcpy(ptr align 4 %p, ptr align 4 %b, i64 4000000000, i1 false)";
    assert_eq!(stored(&format!("{NVPTX}%t0 = type {{ float }}\n{doubling}"), body), "| i32 |");
}

#[test]
fn deep_types_and_long_chains_need_no_deep_stack() {
    let nested = |wrap: fn(usize) -> String| -> String {
        (1..500).map(|it| format!("%t{it} = type {}\n", wrap(it - 1))).collect()
    };
    let wide = |inner| format!("{{ [1 x %t{inner}]{} }}", ", i32".repeat(33));
    for types in [nested(|inner| format!("{{ [1 x %t{inner}] }}")), nested(wide)] {
        let body = "%p = alloca %t499\ncall void @llvm.memset(ptr %p, i8 0, i64 4, i1 false)";
        assert_eq!(stored(&format!("{NVPTX}%t0 = type {{ float }}\n{types}"), body), "float");
    }

    const STEPS: usize = 30_000;
    let chain: String = (1..=STEPS).map(|it| format!("%p{it} = getelementptr i8, ptr %p{}, i64 4\n", it - 1)).collect();
    let calls: String =
        (1..=STEPS).rev().map(|it| format!("call void @llvm.memset(ptr %p{it}, i8 0, i64 4, i1 false)\n")).collect();
    let lowered = lower(&module(NVPTX, &format!("%p0 = alloca [40000 x float]\n{chain}{calls}")), expanding(None));
    assert_eq!(lowered.matches("store float").count(), STEPS);
}
