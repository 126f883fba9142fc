//! Names and numbers that collide, and the ways in which files spell them.

use expect_test::expect;

use super::{linked, lower, messages};
use crate::support::{assert_same, decode, llvm, without_passes};

#[test]
fn local_and_numbered_symbols_get_names_of_their_own() {
    let own = r#"@0 = private global i8 0 @"a b" = private global i8 1 @x.1 = global i8 2 $hidden = comdat any
        @x = internal global [3 x ptr] [ptr @0, ptr @"a b", ptr @root] @hidden = internal global i8 3, comdat
        @root = external global i8"#;
    let library = r#"@0 = private global i8 10 @"\61 b" = private global i8 11 @x = internal global i8 12
        @hidden = global i8 13 @"root" = global [4 x ptr] [ptr @0, ptr @"a b", ptr @x, ptr @hidden]"#;
    expect![[r#"
        $hidden = comdat any
        @0 = private global i8 0
        @"a b" = private global i8 1
        @x.1 = global i8 2
        @x = internal global [3 x ptr] [ptr @0, ptr @"a b", ptr @root]
        @hidden.0 = internal global i8 3, comdat($hidden)
        @anon.0.1 = private global i8 10
        @"a b.1" = private global i8 11
        @x.1.1 = internal global i8 12
        @hidden = global i8 13
        @root = global [4 x ptr] [ptr @anon.0.1, ptr @"a b.1", ptr @x.1.1, ptr @hidden]
    "#]]
    .assert_eq(&linked(own, &[library]));
}

#[test]
fn structs_are_shared_or_renamed() {
    let own = "%same = type { i8 } %clash = type { i8 } %hollow = type opaque %solid = type { i64 } %0 = type { half }
        @a = global %same zeroinitializer @b = global %clash zeroinitializer @c = external global %hollow
        @d = global { %solid, %0 } zeroinitializer @use = global ptr @f declare void @f()";
    let library = "%same = type { i8 } %clash = type { i16, %same } %hollow = type { i32 } %solid = type opaque
        %0 = type { float } %idle = type {} @e = external global %solid
        define void @f() { clash: %hollow = alloca %hollow %0 = alloca %0 %1 = alloca %clash
          store ptr %0, ptr %hollow store ptr @e, ptr %1 br label %same same: ret void }";
    expect![[r#"
        %0 = type { half }
        %same = type { i8 }
        %clash = type { i8 }
        %hollow = type opaque
        %solid = type { i64 }
        %hollow.1 = type { i32 }
        %anon.0.1 = type { float }
        %clash.1 = type { i16, %same }
        @a = global %same zeroinitializer
        @b = global %clash zeroinitializer
        @c = external global %hollow
        @d = global { %solid, %0 } zeroinitializer
        @use = global ptr @f
        @e = external global %solid
        define void @f() {
        clash:
          %hollow = alloca %hollow.1, align 8
          %0 = alloca %anon.0.1, align 8
          %1 = alloca %clash.1, align 8
          store ptr %0, ptr %hollow, align 8
          store ptr @e, ptr %1, align 8
          br label %same
        same:
          ret void
        }
    "#]]
    .assert_eq(&linked(own, &[library]));
}

#[test]
fn a_call_keeps_its_callee_s_type_whatever_the_structs_are_called() {
    let own = "%inner = type { float } %one = type { %inner } %two = type { %inner }
        declare %one @make() declare float @take(%two)
        define float @k(%two %t) { %o = call %one @make() %x = call float @take(%two %t) ret float %x }";
    let library = "%lane = type { float } %box = type { %lane }
        define %box @make() { ret %box { %lane { float 1.0 } } }
        define float @take(%box %b) { %l = extractvalue %box %b, 0 %x = extractvalue %lane %l, 0 ret float %x }";
    assert_eq!(messages(own, &[library]), "");
    expect![[r#"
        %one = type { %inner }
        %inner = type { float }
        define float @k(%one %t) {
          %o = call %one @make()
          %x = call float @take(%one %t)
          ret float %x
        }
        define %one @make() {
          ret %one { %inner { float 1.000000e+00 } }
        }
        define float @take(%one %b) {
          %l = extractvalue %one %b, 0
          %x = extractvalue %inner %l, 0
          ret float %x
        }
    "#]]
    .assert_eq(&linked(own, &[library]));
}

#[test]
fn attribute_groups_and_nodes_are_renumbered() {
    let own = "declare i8 @f(ptr) #0 define i8 @k(ptr %p) #0 { %x = call i8 @f(ptr %p) #1, !range !0 ret i8 %x }
        attributes #0 = { cold } !0 = !{i8 0, i8 2}";
    let library = r#"define i8 @f(ptr %p) #1 { %x = load i8, ptr %p, !range !0, !note !7 ; !0 #1 @k
        ret i8 %x } attributes #0 = { hot } attributes #1 = { "says"="!0 #1" }
        !0 = !{i8 4, i8 8} !7 = distinct !{!7, !0}"#;
    expect![[r#"
        define i8 @k(ptr %p) #0 {
          %x = call i8 @f(ptr %p), !range !0
          ret i8 %x
        }
        define i8 @f(ptr %p) #1 {
          %x = load i8, ptr %p, align 1, !range !1, !note !2
          ret i8 %x
        }
        attributes #0 = { cold }
        attributes #1 = { "says"="!0 #1" }
        !0 = !{i8 0, i8 2}
        !1 = !{i8 4, i8 8}
        !2 = distinct !{!2, !1}
    "#]]
    .assert_eq(&linked(own, &[library]));
}

const OLD: &str = r#"target triple = "nvptx64-nvidia-gpulibs"
%pair = type { i32, %pair* }
@text = private addrspace(1) constant [2 x i8] c"a\00"
define i32 @old(%pair* byval %p) {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0(i64 1, i8* %slot)
  %field = getelementptr %pair, %pair* %p, i32 0, i32 0
  store i32 zext (i1 icmp eq (i8 addrspace(1)* bitcast ([2 x i8] addrspace(1)* @text to i8 addrspace(1)*),
    i8 addrspace(1)* null) to i32), i32* %field
  %x = load i32, i32* %field
  ret i32 %x
}
declare void @llvm.lifetime.start.p0(i64, i8*)
"#;
const NEW: &str = r#"target triple = "nvptx64-nvidia-cuda"
%pair = type { i8 }
define i32 @new(ptr %p) {
  %slot = alloca %pair
  call void @llvm.lifetime.start.p0(ptr %slot)
  %x = call i32 @old(ptr %p)
  ret i32 %x
}
declare i32 @old(ptr)
declare void @llvm.lifetime.start.p0(ptr)
"#;

#[test]
fn each_file_keeps_its_dialect() {
    let old_first = OLD.to_owned() + "declare i32 @new(i8*) @use = global i32 (i8*)* @new";
    for module in [linked(NEW, &[OLD]), linked(&old_first, &[NEW])] {
        assert_eq!(module.matches("call void @llvm.lifetime.start.p0(ptr %slot)").count(), 2, "{module}");
        assert!(module.contains("icmp eq ptr addrspace(1) @text, null") && module.contains("byval(%pair"), "{module}");
    }
}

#[test]
fn a_library_means_the_same_however_it_is_saved() {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\t"));
    let reprinted = |own: &str, library: &str| lower(own, &[library], without_passes(true));
    assert_same("saved", &reprinted(&saved(NEW), &saved(OLD)), &reprinted(NEW, OLD));
    assert_same("copied", &linked(&saved(NEW), &[&saved(OLD)]), &linked(NEW, &[OLD]));
    let current = llvm::normal_form(&crate::support::lower(OLD, without_passes(false)));
    assert_same("bitcode", &linked(NEW, &[&decode(&llvm::assemble(&current)).unwrap()]), &linked(NEW, &[&current]));
}
