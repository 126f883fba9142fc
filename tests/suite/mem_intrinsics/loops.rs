//! The loops for long and run-time lengths: their guards, their direction, and the blocks that they split.

use expect_test::expect;
use lowerdb::Options;

use super::{DXIL, expand, expand_body, expanding, module, refusal, stored};
use crate::support::shape::is_structured;
use crate::support::{AMDGPU, NVPTX, alone, definitions, llvm, lower};

#[test]
fn a_run_time_length_gives_a_guarded_loop_and_one_for_the_rest() {
    expect![[r#"
        %1 = and i64 %n, -8
        %2 = icmp ne i64 %1, 0
        br i1 %2, label %Copy, label %Done

        Copy:
        %3 = phi i64 [ 0, %0 ], [ %7, %Copy ]
        %4 = getelementptr inbounds i8, ptr %b, i64 %3
        %5 = getelementptr inbounds i8, ptr %a, i64 %3
        %6 = load i64, ptr %4, align 8
        store i64 %6, ptr %5, align 8
        %7 = add nuw i64 %3, 8
        %8 = icmp ult i64 %7, %1
        br i1 %8, label %Copy, label %Done

        Done:
        %9 = icmp ne i64 %n, %1
        br i1 %9, label %Copy1, label %Done1

        Copy1:
        %10 = phi i64 [ %1, %Done ], [ %14, %Copy1 ]
        %11 = getelementptr inbounds i8, ptr %b, i64 %10
        %12 = getelementptr inbounds i8, ptr %a, i64 %10
        %13 = load i8, ptr %11, align 1
        store i8 %13, ptr %12, align 1
        %14 = add nuw i64 %10, 1
        %15 = icmp ult i64 %14, %n
        br i1 %15, label %Copy1, label %Done1

        Done1:
    "#]]
    .assert_eq(&expand_body(NVPTX, "call void @llvm.memcpy(ptr align 8 %a, ptr align 8 %b, i64 %n, i1 false)"));
}

#[test]
fn a_huge_length_gives_a_loop() {
    let fill = |length| format!("call void @llvm.memset(ptr align 8 %a, i8 7, i64 {length}, i1 false)");
    expect![[r#"
        br label %Fill

        Fill:
        %1 = phi i64 [ 0, %0 ], [ %3, %Fill ]
        %2 = getelementptr inbounds i8, ptr %a, i64 %1
        store i64 506381209866536711, ptr %2, align 8
        %3 = add nuw i64 %1, 8
        %4 = icmp ult i64 %3, 1099511627776
        br i1 %4, label %Fill, label %Done

        Done:
    "#]]
    .assert_eq(&expand_body(NVPTX, &fill("1099511627776")));
    assert_eq!(stored(NVPTX, &fill("-1")), "| i64 | i32 i16 i8");
    let typed =
        format!("%p = getelementptr {{ i64, float, float }}, ptr %b, i64 1, i32 1\n{}", fill("-1").replace("%a", "%p"));
    assert_eq!(stored(NVPTX, &typed), "2*float | i64 2*float | i32 i16 i8");
}

#[test]
fn what_is_known_of_a_length_drops_guards_and_loops() {
    let parts = |length: &str| {
        let lowered =
            expand_body(NVPTX, &format!("{length}\ncall void @llvm.memset(ptr align 4 %a, i8 0, i64 %m, i1 false)"));
        ["icmp ne", "store i32", "store i8", "phi i32"].map(|part| lowered.matches(part).count())
    };
    let guarded =
        |test| format!("%m = add i64 %n, 1\n%c = icmp {test}\nbr i1 %c, label %yes, label %no\nno:\nunreachable\nyes:");
    for (length, expected) in [
        ("%m = add i64 %n, 1", [2, 1, 1, 0]),
        ("%m = shl i64 %n, 2", [1, 1, 0, 0]),
        ("%m = and i64 %n, 3", [1, 0, 1, 1]),
        ("%m = and i64 %n, 0", [0, 0, 0, 0]),
        ("%x = and i64 %n, 252\n%m = add i64 %x, 4", [0, 1, 0, 1]),
        ("%x = and i64 %n, 1\n%m = add i64 %x, 5", [0, 1, 1, 2]),
        ("%m = load i64, ptr %b, !range !{i64 4, i64 100}", [1, 1, 1, 2]),
        (&guarded("ugt i64 %m, 3"), [1, 1, 1, 0]),
    ] {
        assert_eq!(parts(length), expected, "{length}");
    }
}

#[test]
fn a_product_that_may_wrap_is_a_multiple_of_its_power_of_two_alone() {
    let body = |flag| {
        format!(
            "%p = alloca [99 x {{ i32, float, i32 }}]\n%m = mul {flag} i64 %n, 12
            call void @llvm.memset(ptr align 4 %p, i8 0, i64 %m, i1 false)"
        )
    };
    assert_eq!(stored(NVPTX, &body("nuw")), "| i32 float i32 |");
    assert_eq!(stored(NVPTX, &body("")), "| i32 float i32 | i32 |");
}

#[test]
fn launch_bounds_reach_a_length() {
    let kernel = "define ptx_kernel void @k(ptr %p) \"nvvm.reqntid\"=\"4\" {
      %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      call void @llvm.memset(ptr align 4 %p, i8 0, i32 %id, i1 false)
      ret void
    }";
    assert!(!expand(&format!("{NVPTX}{kernel}")).contains("store i32"));
}

/// How a `memmove` of run-time length comes to go through its bytes.
#[track_caller]
fn direction(items: &str, pointers: &str, to: &str, from: &str) -> &'static str {
    let lowered = expand_body(items, &format!("{pointers}\ncall void @llvm.memmove({to}, {from}, i64 %n, i1 false)"));
    match ["Backward:", "icmp sgt", "sub nuw"].map(|part| lowered.contains(part)) {
        [true, true, _] => "by offsets",
        [true, false, _] => "by pointers",
        [false, _, true] => "backward",
        [false, _, false] => "forward",
    }
}

#[test]
fn a_move_is_tested_only_where_its_direction_is_open() {
    let items = format!(
        "{NVPTX}@g = global [9 x i8] undef\n@h = global [9 x i8] undef\n@c = constant [9 x i8] undef
        @open = external global [0 x i8]\n@same = external global [0 x i8]\n@alias = alias i8, ptr @g"
    );
    let pointers = "%x = alloca [9 x i8]\n%y = alloca [9 x i8]\n%loaded = load ptr, ptr %a
        %at = getelementptr i32, ptr %a, i64 %n\n%next = getelementptr i8, ptr %at, i64 4";
    for (to, from, expected) in [
        ("%a", "%b", "by pointers"),
        ("%x", "%y", "forward"),
        ("%x", "%a", "forward"),
        ("%x", "%loaded", "by pointers"),
        ("@g", "@h", "forward"),
        ("@g", "%a", "by pointers"),
        ("@g", "@alias", "by pointers"),
        ("@open", "@same", "by pointers"),
        ("%loaded", "@c", "forward"),
        ("%next", "%at", "backward"),
        ("%at", "%next", "forward"),
        ("%at", "%a", "by pointers"),
    ] {
        assert_eq!(
            direction(&items, pointers, &format!("ptr {to}"), &format!("ptr {from}")),
            expected,
            "{to} from {from}"
        );
    }
    assert_eq!(direction(DXIL, pointers, "ptr %at", "ptr %a"), "by offsets");
}

#[test]
fn a_short_move_loads_everything_first() {
    expect![[r#"
          %1 = load i32, ptr %b, align 4
          %2 = getelementptr inbounds i8, ptr %b, i32 4
          %3 = load i16, ptr %2, align 4
          store i32 %1, ptr %a, align 4
          %4 = getelementptr inbounds i8, ptr %a, i32 4
          store i16 %3, ptr %4, align 4
    "#]]
    .assert_eq(&expand_body(NVPTX, "call void @llvm.memmove(ptr align 4 %a, ptr align 4 %b, i64 6, i1 false)"));
}

#[test]
fn a_move_across_address_spaces() {
    let pointers =
        |to, from| format!("%to = load ptr addrspace({to}), ptr %a\n%from = load ptr addrspace({from}), ptr %b");
    let operands = |to, from| [format!("ptr addrspace({to}) %to"), format!("ptr addrspace({from}) %from")];
    let opencl = "target triple = \"spirv64\"";
    for (triple, to, from, expected) in [
        (NVPTX, 1, 3, "forward"),
        (NVPTX, 0, 3, "by pointers"),
        (NVPTX, 7, 3, "by pointers"),
        (AMDGPU, 1, 4, "by pointers"),
        (AMDGPU, 7, 3, "forward"),
        (opencl, 0, 1, "forward"),
        (opencl, 4, 2, "forward"),
        (opencl, 4, 0, "by pointers"),
    ] {
        let [destination, source] = operands(to, from);
        assert_eq!(direction(triple, &pointers(to, from), &destination, &source), expected, "{triple} {to} {from}");
    }
    let body = |to, from| {
        format!("{}\ncall void @llvm.memmove({}, i64 %n, i1 false)", pointers(to, from), operands(to, from).join(", "))
    };
    expect![[r#"
        6:1 <call void @llvm.memmove(ptr addrspace(7) %to, ptr addrspace(1) %from, i64 %n, i1 false)> this `memmove` cannot be expanded: the address spaces 7 and 1 may overlap, and their pointers cannot be compared
    "#]].assert_eq(&refusal(AMDGPU, &body(7, 1)));
    // A host's address spaces are all one memory, whatever the target's are.
    let host =
        lower(&module("target triple = \"x86_64-pc-linux-gnu\"", &body(1, 3)), expanding(Some(lowerdb::Target::Nvptx)));
    assert!(host.contains("addrspacecast ptr addrspace(3) %from to ptr\n"), "{host}");
}

#[test]
fn a_split_block_keeps_its_allocas_its_token_and_its_edges() {
    let function = "define i32 @f(ptr %p, i32 %n) convergent {
entry:
  call void @llvm.memset(ptr %p, i8 0, i64 100, i1 false)
  %token = call token @llvm.experimental.convergence.entry()
  %fixed = alloca i32
  %sized = alloca i32, i32 %n
  br label %Fill
Fill:
  %i = phi i32 [ 0, %entry ], [ %n, %Fill ], [ %n, %Fill ]
  call void @llvm.memset(ptr %p, i8 1, i64 100, i1 false)
  %heart = call token @llvm.experimental.convergence.loop() [ \"convergencectrl\"(token %token) ]
  switch i32 %i, label %Fill [ i32 1, label %Fill  i32 2, label %end ], !llvm.loop !0
end:
  ret i32 %i
dead:
  %itself = getelementptr i32, ptr %itself, i32 1
  call void @llvm.memset(ptr %itself, i8 2, i64 1, i1 false)
  unreachable
}
!0 = distinct !{!0}";
    expect![[r#"
        define i32 @f(ptr %p, i32 %n) convergent {
        entry:
          %token = call token @llvm.experimental.convergence.entry()
          %fixed = alloca i32
          br label %Fill1

        Fill1:
          %0 = phi i32 [ 0, %entry ], [ %2, %Fill1 ]
          %1 = getelementptr inbounds i8, ptr %p, i32 %0
          store i8 0, ptr %1, align 1
          %2 = add nuw i32 %0, 1
          %3 = icmp ult i32 %2, 100
          br i1 %3, label %Fill1, label %Done

        Done:
          %sized = alloca i32, i32 %n
          br label %Fill

        Fill:
          %i = phi i32 [ 0, %Done ], [ %n, %Done1 ], [ %n, %Done1 ]
          %heart = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %token) ]
          br label %Fill2

        Fill2:
          %4 = phi i32 [ 0, %Fill ], [ %6, %Fill2 ]
          %5 = getelementptr inbounds i8, ptr %p, i32 %4
          store i8 1, ptr %5, align 1
          %6 = add nuw i32 %4, 1
          %7 = icmp ult i32 %6, 100
          br i1 %7, label %Fill2, label %Done1

        Done1:
          switch i32 %i, label %Fill [
            i32 1, label %Fill
            i32 2, label %end
          ], !llvm.loop !0

        end:
          ret i32 %i

        dead:
          %itself = getelementptr i32, ptr %itself, i32 1
          store i8 2, ptr %itself, align 1
          unreachable
        }"#]]
    .assert_eq(definitions(&expand(&format!("{NVPTX}{function}")))[0]);
}

#[test]
fn loops_are_structurized_with_the_code_around_them() {
    let function = "define amdgpu_kernel void @f(ptr %p, ptr %q, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @llvm.memmove(ptr align 4 %p, ptr align 4 %q, i32 %i, i1 false)
  %more = icmp ult i32 %i, %id
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}
define amdgpu_kernel void @straight(ptr %p, i32 %n) {
  call void @llvm.memset(ptr %p, i8 0, i32 %n, i1 false)
  ret void
}";
    let lowered = lower(&format!("{AMDGPU}{function}"), Options::default());
    llvm::normal_form(&lowered);
    let [nested, straight] = definitions(&lowered)[..] else { panic!("{lowered}") };
    assert!(nested.contains("Flow") && is_structured(&alone::parse(nested, &Default::default()).body), "{nested}");
    assert!(straight.contains("!structurizecfg.uniform"), "{straight}");
}
