//! Which definitions are taken, and what becomes of their linkage.

use expect_test::expect;

use super::{assert_links_as_llvm, defined, linked, lower};
use crate::support::without_passes;

const ONLY_NEEDED: &[&str] = &["--only-needed"];

#[test]
fn only_what_is_reached_comes() {
    let own = "declare i32 @used() declare i32 @unused() declare void @elsewhere()
        define i32 @main() { call void @elsewhere() %x = call i32 @used() ret i32 %x }";
    let library = "@table = internal constant [1 x ptr] [ptr @listed] @spare = global i8 0
        define i32 @used() personality ptr @unwind {
          %f = load ptr, ptr @table %x = call i32 %f(), !callees !0 ret i32 %x }
        define linkonce_odr i32 @listed() { call void @outside() ret i32 1 }
        define i32 @unused() { ret i32 2 } define void @unwind() { ret void } define i32 @hinted() { ret i32 3 }
        declare void @outside() declare void @never() !0 = !{ptr @hinted}";
    assert_eq!(defined(&linked(own, &[library])), ["main", "used", "listed", "unwind", "hinted"]);
    assert_links_as_llvm(ONLY_NEEDED, &own.replace("declare i32 @unused()", ""), &[library]);
}

#[test]
fn a_library_that_is_not_needed_leaves_no_trace() {
    let own = "declare void @f() ; no line break";
    let library = "define void @f() { ret void } module asm \"nop\" !list = !{!0} !0 = !{}";
    assert_eq!(lower(own, &[library], without_passes(false)), own);
}

#[test]
fn libraries_need_each_other_and_the_module_in_any_order() {
    let calling = |name: &str, callee: &str| format!("define void @{name}() {{ call void @{callee}() ret void }}\n");
    let own = calling("main", "a1") + "declare void @a1() define void @hook() { ret void } ; no line break";
    let a = calling("a1", "b1") + &calling("a2", "hook") + "declare void @b1() declare void @hook()";
    let b = calling("b1", "a2") + "declare void @a2()";
    assert_eq!(defined(&linked(&own, &[&a, &b])), ["main", "hook", "a1", "a2", "b1"]);
    assert_eq!(defined(&linked(&own, &[&b, &a])), ["main", "hook", "b1", "a1", "a2"]);
}

/// Every pair of linkages, for a name that the module refers to. LLVM's full link is the judge, as it lets the stronger
/// definition win.
#[test]
fn the_stronger_definition_wins() {
    let linkages = [
        "",
        "weak",
        "weak_odr",
        "linkonce",
        "linkonce_odr",
        "available_externally",
        "common",
        "external",
        "extern_weak",
    ];
    let variable = |name: &str, linkage: &str, ty: &str| {
        let value = if linkage.starts_with("extern") { "" } else { "0" };
        format!("@{name} = {linkage} global {ty} {value}\n")
    };
    let (mut own, mut library) = (String::new(), String::new());
    for (first, second) in linkages.iter().flat_map(|first| linkages.map(|second| (*first, second))).skip(1) {
        // Two declarations are no definition.
        let is_declared = |linkage: &str| linkage.starts_with("extern");
        if is_declared(first) && is_declared(second) {
            continue;
        }
        let name = format!("v.{first}.{second}");
        own += &(variable(&name, first, "i16") + &format!("@use.{name} = global ptr @{name}\n"));
        library += &variable(&name, second, "i32");
    }
    assert_links_as_llvm(&[], &own, &[&library]);
}

#[test]
fn a_replaced_definition_reaches_nothing() {
    let own = "define weak void @f() { call void @fallback() ret void } declare void @fallback()";
    let library = "define void @f() { ret void } define void @fallback() { ret void }";
    assert_eq!(defined(&linked(own, &[library])), ["f"]);
}

#[test]
fn what_declarations_say_is_merged() {
    let own = "@hidden = external hidden global i8 @named = external global i8 @shifted = external global i8
        @changing = external constant i8 @shared = common global i64 0, align 2
        @all = global [5 x ptr] [ptr @hidden, ptr @named, ptr @shifted, ptr @needs, ptr @changing]
        @needs = external global i8";
    let library =
        "@hidden = protected global i8 1 @named = unnamed_addr constant i8 2 @shifted = addrspace(1) global i32 3
        @changing = external global i8 @shared = common global i8 0, align 16
        @needs = global [2 x ptr] [ptr @changing, ptr @shared]";
    assert_links_as_llvm(&[], own, &[library]);
    assert!(linked(own, &[library]).contains("addrspacecast (ptr addrspace(1) @shifted to ptr)"));
}

#[test]
fn a_symbol_may_be_missing_only_if_all_its_users_allow_that() {
    let own =
        "@maybe = extern_weak global i8 @root = external global i8 @use = global [2 x ptr] [ptr @maybe, ptr @root]";
    for (root, expected) in [("ptr @maybe", "@maybe = external"), ("ptr null", "@maybe = extern_weak")] {
        assert!(linked(own, &[&format!("@maybe = external global i8 @root = global {root}")]).contains(expected));
    }
}

#[test]
fn a_convergent_declaration_stays() {
    let own = "declare void @wait() convergent declare void @f()
        define void @k() { call void @f() call void @wait() ret void }";
    let library = "declare void @wait() define void @f() { call void @wait() ret void }";
    assert_links_as_llvm(ONLY_NEEDED, own, &[library]);
}

#[test]
fn a_comdat_comes_whole_or_not_at_all() {
    let own = "$mine = comdat any define linkonce_odr i32 @mine() comdat { ret i32 1 } declare void @f()
        define void @k() { call i32 @mine() call void @f() ret void }";
    let library = "$mine = comdat any $f = comdat any $idle = comdat any
        @guard = linkonce_odr global i8 0, comdat($f) @extra = linkonce_odr global i8 0, comdat($mine)
        define weak_odr i32 @mine() comdat { ret i32 2 } define linkonce_odr void @idle() comdat { ret void }
        define linkonce_odr void @f() comdat { call i32 @mine() ret void }";
    assert_links_as_llvm(ONLY_NEEDED, own, &[library]);
    // The group decides, so strong members do not clash.
    let strong = |text: &str| text.replace("linkonce_odr i32", "i32").replace("weak_odr", "");
    assert_links_as_llvm(ONLY_NEEDED, &strong(own), &[&strong(library)]);
}

#[test]
fn each_kind_of_comdat_selects_as_in_llvm() {
    let file = |kind: &str, value: &str| format!("$v = comdat {kind} @v = weak global {value}, comdat");
    for (kind, first, second) in [
        ("largest", "i8 1", "i32 2"),
        ("largest", "i32 1", "i8 2"),
        ("samesize", "i32 1", "float 2.0"),
        ("exactmatch", "i32 1", "i32  1"),
    ] {
        assert_links_as_llvm(&[], &file(kind, first), &[&file(kind, second)]);
    }
    let member = |name: &str| format!("$c = comdat nodeduplicate @{name} = global ptr @y, comdat($c)\n");
    let both = linked(&(member("x") + "@y = external global ptr"), &[&member("y")]);
    assert_eq!(both, "$c = comdat nodeduplicate\n@x = global ptr @y, comdat($c)\n@y = global ptr @y, comdat($c)\n");
}

#[test]
fn an_alias_keeps_the_definition_in_its_own_file() {
    let own = "declare i32 @other() define i32 @f() { %x = call i32 @other() ret i32 %x }";
    let library = "@other = alias i32 (), ptr @f define weak hidden i32 @f() { ret i32 2 }";
    expect![[r#"
        @other = alias i32 (), ptr @f.1
        define hidden i32 @f() {
          %x = call i32 @other()
          ret i32 %x
        }
        define internal i32 @f.1() {
          ret i32 2
        }
    "#]]
    .assert_eq(&linked(own, &[library]));
    assert_links_as_llvm(ONLY_NEEDED, &own.replace("@f", "@main"), &[library]);
}

#[test]
fn appending_variables_are_joined() {
    let entry = |function: &str, data: &str| format!("{{ i32, ptr, ptr }} {{ i32 1, ptr @{function}, ptr {data} }}");
    let list = |entries: &[String]| {
        format!(
            "@llvm.global_ctors = appending global [{} x {{ i32, ptr, ptr }}] [{}]\n",
            entries.len(),
            entries.join(", ")
        )
    };
    let function = |name: &str| format!("define internal void @{name}() {{ ret void }}\n");
    let own = list(&[entry("first", "@data")])
        + &function("first")
        + "@data = weak global i8 0
        @empty = appending global [0 x i8] zeroinitializer";
    let library = list(&[entry("again", "@data"), entry("always", "null"), entry("with", "@more")])
        + &["again", "always", "with"].map(function).concat()
        + "@data = weak global i8 1 @more = global i8 2 @kept = internal global i8 3
        @empty = appending global [1 x i8] [i8 4]
        @llvm.used = appending global [1 x ptr] [ptr @kept], section \"llvm.metadata\"";
    assert_links_as_llvm(ONLY_NEEDED, &own, &[&library]);
}

#[test]
fn the_module_takes_a_triple_and_a_layout_that_it_lacks() {
    let own = "declare void @f() define void @k() { call void @f() ret void }";
    let library = "target datalayout = \"e-i64:64\" target triple = \"x86_64-unknown-linux-gnu\" module asm \"nop\"
        define void @f() { ret void }";
    assert_links_as_llvm(ONLY_NEEDED, own, &[library]);
}
