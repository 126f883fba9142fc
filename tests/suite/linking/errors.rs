//! Each fault is shown in the file that has it.

use expect_test::expect;
use fastrand::Rng;
use lowerdb::{BuildOptions, Error, Target};

use super::{describe, load, messages};
use crate::support::damage::damage;
use crate::support::{NVPTX, for_target, language_samples, rounds, without_passes};

const OWN: &str = "declare void @f()\ndefine void @k() { call void @f() ret void }\n";
const LIBRARY: &str = "define void @f() { ret void }\n";

#[test]
fn two_strong_definitions_show_both() {
    expect![[r#"
        b:2:1 <@f> @f is defined in two files, and neither definition is weak
        a:1:13 <@f> Note: the other definition
        b:3:13 <@k> @k is defined in two files, and neither definition is weak
        own:2:13 <@k> Note: the other definition
    "#]]
    .assert_eq(&messages(OWN, &[LIBRARY, "\n@f = global i8 0\ndefine void @k() { ret void }"]));
    let idle = "define void @idle() { ret void }";
    assert_eq!(messages(OWN, &[LIBRARY, idle, idle]), "");
}

#[test]
fn a_library_s_errors_have_its_own_positions() {
    let own = format!("{OWN}define i8 @mine() {{ ret i8 %lost }} !500 = !{{}} attributes #90 = {{ cold }}");
    let library = "\u{feff}define void @idle() { not even IR }\r
define void @f() #0 {\r
  call void @g(), !note !0 call void @k(), !note !0 %é = add i8 1, 1\r
}\r
define internal void @k() { call void @h() #0, !note !0 ret i8 0 }\r
define void @g() { store i8 0, ptr @v, !a !0 call void @mine() #90, !b !500 ret void }\r
define void @h() { ret void\r
@v = global i8 @v\r
attributes #0 = { cold } !0 = !{i8}";
    expect![[r#"
        own:3:28 <%lost> %lost is not defined
        a:3:53 <%> expected a name, found `%`
        a:5:57 <ret i8 0> the function returns `void`, not `i8`
        a:6:46 <call void @mine() #90, !b !500> Warning: @mine is declared as `i8 ()` but called as `void ()`
        a:6:56 <@mine> @mine is not defined
        a:6:64 <#90> Warning: the attribute group #90 is not defined, and is taken as empty
        a:6:72 <!500> !500 is not defined
        a:7:28 <> expected `}`, found the end of the item
        a:8:16 <@v> this global has type `ptr`, but is used as `i8`
        a:9:35 <}> expected a constant of type `i8`, found `}`
    "#]]
    .assert_eq(&messages(&own, &[library]));
}

#[test]
fn the_module_s_errors_are_not_hidden_by_what_replaces_them() {
    let own = "declare void @f()\ndefin void @lost() { ret void }
define weak void @w() { mul }
define void @k() { call void @f() call void @g(), !note !0 ret void }
!list = !{!1}";
    let library = "define void @f() { call void @g(), !a !0 ret void }
        define void @g() { ret void } define void @w() { ret void } !0 = !{}";
    expect![[r#"
        own:2:1 <defin> expected a top-level item such as `define`, found `defin`
        own:3:29 <}> expected a type, found `}`
        own:4:45 <@g> @g is not defined
        own:4:57 <!0> !0 is not defined
        own:5:11 <!1> this metadata is not defined
    "#]]
    .assert_eq(&messages(own, &[library]));
}

#[test]
fn a_file_that_is_no_module_is_refused_even_if_nothing_is_reached() {
    expect![[r#"
        a:1:1 <float> expected a top-level item such as `define`, found `float`
        b:2:13 <@f> @f is defined twice
    "#]]
    .assert_eq(&messages("", &["float f(float x);", &LIBRARY.repeat(2)]));
}

#[test]
fn triples_agree_in_their_architecture() {
    let with = |triple: &str, text: &str| format!("target triple = \"{triple}\"\n{text}");
    for (own, library) in [
        ("nvptx64-nvidia-cuda", "nvptx64-unknown-nvidiacl"),
        ("amdgpu9.42-amd-amdhsa", "amdgcn-mesa-mesa3d"),
        ("spirv64v1.2", "spir64-unknown-unknown"),
        ("spirv32", ""),
    ] {
        assert_eq!(messages(&with(own, OWN), &[&with(library, LIBRARY)]), "");
    }
    expect![[r#"
        a:1:1 <target triple = "nvptx--"> this library is for nvptx, and the module for nvptx64
        own:1:1 <target triple = "nvptx64--"> Note: the module's triple
        b:1:1 <target triple = "amdgcn--"> this library is for amdgcn, and the module for nvptx64
        own:1:1 <target triple = "nvptx64--"> Note: the module's triple
    "#]]
    .assert_eq(&messages(&with("nvptx64--", OWN), &[&with("nvptx--", LIBRARY), &with("amdgcn--", "")]));
}

#[test]
fn data_layouts_agree_in_what_is_used() {
    let library = |layout: &str, ty: &str| {
        format!(
            "target datalayout = \"{layout}\"\ndefine void @f() {{ %p = alloca {ty} %wide = add i128 1, 2 ret void }}"
        )
    };
    let found = |layout, ty| messages(&format!("{NVPTX}{OWN}"), &[&library(layout, ty)]);
    assert_eq!(found("e-i64:64-n32", "{ i8, i64 }"), "");
    expect![[r#"
        a:2:32 <{ i8, i128 }> Warning: `{ i8, i128 }` has another size or other offsets under the module's data layout
        a:1:1 <target datalayout = "e-i64:64"> Note: the library's data layout
        a:1:1 <target datalayout = "E"> this data layout and the module's differ in the byte order
        a:1:1 <target datalayout = "e-p:32:32"> this data layout and the module's differ in the size of a pointer
    "#]]
    .assert_eq(&[found("e-i64:64", "{ i8, i128 }"), found("E", "i8"), found("e-p:32:32", "i8")].concat());
}

#[test]
fn items_that_do_not_fit_together_show_both() {
    let own = "declare fastcc void @f(i8) declare void @llvm.trap() $a = comdat any $b = comdat samesize
@a = global i8 0, comdat @b = global i8 0, comdat
@c = appending global [1 x i8] [i8 0] @d = appending global [1 x i8] [i8 0] @e = appending global [0 x i8] []
define void @k() { call fastcc void @f(i8 0) call void @llvm.trap() ret void }";
    let library = "define void @f() { call void @llvm.trap(i8 0) ret void } declare void @llvm.trap(i8)
$a = comdat exactmatch $b = comdat samesize
@a = global i8 0, comdat @b = global i16 0, comdat
@c = appending global [1 x i16] [i16 0] @d = global i8 0 @e = appending global [1 x i8] c\"a\"";
    expect![[r#"
        own:1:21 <@f> Warning: @f has the calling convention `fastcc` here, and `ccc` once linked
        a:1:13 <@f> Note: it is linked with this
        own:4:20 <call fastcc void @f(i8 0)> Warning: @f is declared as `void ()` but called as `void (i8)`
        a:1:20 <call void @llvm.trap(i8 0)> @llvm.trap is declared as `void ()` but called as `void (i8)`
        a:1:71 <@llvm.trap> two files declare the intrinsic @llvm.trap with different types
        own:1:41 <@llvm.trap> Note: the other declaration
        a:2:1 <$a> the comdat $a is in two files, and it is `exactmatch` here and `any` there
        own:1:54 <$a> Note: the other comdat
        a:2:24 <$b> the comdat $b is in two files, and its variables differ, which `samesize` forbids
        own:1:70 <$b> Note: the other comdat
        a:4:1 <@c> @c is `appending` in two files, but differs in more than its length
        own:3:1 <@c> Note: the other definition
        a:4:41 <@d> @d is defined in two files, and only one is `appending`
        own:3:39 <@d> Note: the other definition
        a:4:58 <@e> @e can be appended to only if it lists its elements
    "#]]
    .assert_eq(&messages(own, &[library]));
}

#[test]
fn a_library_s_version_explains_only_its_own_errors() {
    let library =
        |body: &str| format!("define void @f() {{ {body} }} !llvm.ident = !{{!0}} !0 = !{{!\"clang version 3.8\"}}");
    assert!(!messages(&format!("{OWN} @bad = global"), &[&library("ret void")]).contains("clang 3"));
    assert!(messages(OWN, &[&library("unwind")]).contains("clang 3"));
}

#[test]
fn refusals_name_the_library() {
    let own = "target triple = \"spirv64\" declare void @f() define spir_kernel void @k() { call void @f() ret void }";
    let library = "\ndefine void @f() {\n  call void @f(), !note !0 call void asm \"\", \"\"()\n  ret void\n} !0 = !{}";
    let (db, module) = load(own, &[library], for_target(Target::OpenCl));
    let error = db.build(module, &BuildOptions::default()).unwrap_err();
    assert!(error.to_string().starts_with("a:3:"), "{error}");
    let Error::Refused(errors) = error else { panic!("{error}") };
    expect![[r#"
        a:3:3 <call void @f(), !note !0> OpenCL has no recursion: @f -> @f; reached from the kernel @k, as in @k -> @f
        a:3:28 <call void asm "", ""()> SPIR-V has no inline assembly; reached from the kernel @k, as in @k -> @f
    "#]]
    .assert_eq(&describe(&errors));
}

/// Each sample is its own library under another name, so all of its types, locals and numbers collide.
#[test]
fn damage_to_either_file_is_shown_within_it() {
    let samples = language_samples();
    for seed in 0..rounds(300) {
        let mut rng = Rng::with_seed(seed);
        let (_, sample) = rng.choice(&samples).unwrap();
        let names = sample
            .lines()
            .filter(|it| it.starts_with("define "))
            .filter_map(|it| it.split_once('@')?.1.split_once('('));
        let weakened = sample.replace("define void", "define weak void").replace("define i", "define weak i");
        let uses: String =
            names.zip(0..).map(|((name, _), number)| format!("@use{number} = global ptr @{name}\n")).collect();
        let mut texts = [weakened + &uses, sample.clone()];
        for _ in 0..rng.usize(1..4) {
            let text = &mut texts[rng.usize(0..2)];
            damage(text, &mut rng).apply(text);
        }
        let (db, module) = load(&texts[0], &[&texts[1]], without_passes(false));
        let diagnostics = db.diagnostics(module);
        describe(&diagnostics);
        for it in diagnostics {
            let text = &texts[usize::from(it.library.is_some())];
            assert!(text[it.start.offset..].starts_with(&it.excerpt[it.highlight]), "seed {seed}: {}", it.message);
        }
    }
}
