//! Which local functions get the launch bounds of their callers.

use lowerdb::Options;

use crate::support::{NVPTX, llvm, load, lower};

const READ: &str = "%id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()";

fn kernel(name: &str, attributes: &str, body: &str) -> String {
    format!("define ptx_kernel void @{name}() {attributes} {{\n{body}\nret void\n}}\n")
}

/// A module in which a kernel of 64 threads calls `@leaf`.
fn module(linkage: &str, rest: &str) -> String {
    let caller = kernel("first", r#""nvvm.reqntid"="64""#, "call void @leaf()");
    let size = "%size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()";
    format!("{NVPTX}{caller}define {linkage} void @leaf() {{\n{READ}\n{size}\nret void\n}}\n{rest}\n")
}

/// The ranges on the reads in `@leaf`. LLVM must take the output.
#[track_caller]
fn leaf_ranges(text: &str) -> Vec<String> {
    llvm::normal_form(&lower(text, Options::default()));
    let (db, module) = load(text, Options::default());
    let leaf = db.lower_function(module, "leaf").unwrap();
    leaf.split("range(i32 ").skip(1).map(|rest| rest.split_once(')').unwrap().0.to_owned()).collect()
}

#[test]
fn only_a_local_function_inherits() {
    for linkage in ["internal", "private"] {
        assert_eq!(leaf_ranges(&module(linkage, "")), ["0, 64", "64, 65"]);
    }
    for linkage in ["", "linkonce_odr", "weak", "hidden", "available_externally"] {
        assert_eq!(leaf_ranges(&module(linkage, "")), [""; 0], "{linkage}");
    }
}

#[test]
fn the_bounds_cover_every_caller() {
    let with_caller = |attributes| leaf_ranges(&module("internal", &kernel("second", attributes, "call void @leaf()")));
    assert_eq!(with_caller(r#""nvvm.reqntid"="128""#), ["0, 128", "64, 129"]);
    assert_eq!(with_caller(r#""nvvm.reqntid"="8,32""#), ["0, 64", "8, 65"]);
    assert_eq!(with_caller(r#""nvvm.maxntid"="32""#), ["0, 64", "1, 65"]);
    assert_eq!(with_caller(""), [""; 0]);
    assert_eq!(leaf_ranges(&module("internal", "define void @open() { call void @leaf() ret void }")), [""; 0]);
    let dead = "define internal void @dead() { call void @leaf() call void @dead() ret void }";
    assert_eq!(leaf_ranges(&module("internal", dead)), ["0, 64", "64, 65"]);
}

#[test]
fn any_use_but_a_call_hides_the_callers() {
    let in_kernel = |body| kernel("second", r#""nvvm.reqntid"="64""#, body) + "declare void @take(ptr)";
    for rest in [
        "@table = global [1 x ptr] [ptr @leaf]".into(),
        "@llvm.used = appending global [1 x ptr] [ptr @leaf], section \"llvm.metadata\"".into(),
        "@other = alias void (), ptr @leaf".into(),
        "@number = global i64 add (i64 ptrtoint (ptr @leaf to i64), i64 1)".into(),
        "define void @g() personality ptr @leaf { ret void }".into(),
        "define internal ptr @dead() { ret ptr @\"leaf\" }".into(),
        in_kernel("call void @take(ptr @leaf)"),
        in_kernel("call void @leaf() call void @take(ptr getelementptr (i8, ptr @leaf, i32 1))"),
        in_kernel("call void @leaf() [\"tag\"(ptr @leaf)]"),
        in_kernel("%f = select i1 true, ptr @leaf, ptr null call void %f()"),
    ] {
        assert_eq!(leaf_ranges(&module("internal", &rest)), [""; 0], "{rest}");
    }
    assert_eq!(leaf_ranges(&module("internal", "!named = !{!0} !0 = !{ptr @leaf}")), ["0, 64", "64, 65"]);
}

#[test]
fn a_local_kernel_keeps_its_own_bounds() {
    let annotated = "!nvvm.annotations = !{!0} !0 = !{ptr @leaf, !\"kernel\", i32 1, !\"maxntidx\", i32 256}";
    assert_eq!(leaf_ranges(&module("internal", annotated)), ["0, 256", "1, 257"]);
}

#[test]
fn a_report_has_the_inherited_bounds_unless_a_broken_function_names_the_heir() {
    let high = |rest: &str| {
        let (db, module) = load(&module("internal", rest), Options::default());
        db.ranges(module, Some("leaf")).unwrap()[0].ranges[0].high
    };
    assert_eq!(high(""), 64);
    assert_eq!(high("define void @broken() { oops }"), 64);
    assert_eq!(high("define internal void @broken() { oops @leaf }"), 1024);
}

/// Each link of a long ring of calls has a kernel of its own, and each kernel a looser bound than the last.
#[test]
fn a_long_cycle_takes_no_recursion_and_gets_the_loosest_bound() {
    const LINKS: usize = 20_000;
    let link = |number| {
        let bound = format!("\"amdgpu-max-num-workgroups\"=\"{}\"", number + 1);
        kernel(&format!("k{number}"), &bound, &format!("call void @f{number}()"))
            + &format!("define internal void @f{number}() {{ call void @f{}() ret void }}\n", number + 1)
    };
    let last = format!(
        "define internal void @f{LINKS}() {{ %id = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() call void @f0() ret void }}"
    );
    let (db, module) = load(&format!("{NVPTX}{}{last}", (0..LINKS).map(link).collect::<String>()), Options::default());
    assert_eq!(db.ranges(module, Some(&format!("f{LINKS}"))).unwrap()[0].ranges[0].high, LINKS as u128);
}
