//! The flags, the exit status and the output file.

use expect_test::expect;

use super::{SEARCH, checked, explain, listing, overview, section_ids};
use crate::support::folder::Folder;
use crate::support::process::piped;
use crate::support::{AMDGPU, NVPTX, kernels};

#[test]
fn the_flags_choose_the_passes_as_for_lower() {
    let uniform = SEARCH.replace("call i32 @llvm.amdgcn.workitem.id.x()", "add i32 %length, 1");
    for (flags, sections, has_flow) in [
        ("", "ranges mem-intrinsics legalize-types structurize", false),
        ("--target dxil --function @search", "ranges mem-intrinsics legalize-types structurize", true),
        ("--target opencl", "ranges legalize-types", false),
        ("--passes structurize,ranges,ranges", "ranges structurize", true),
        ("--passes structurize --skip-uniform-regions", "structurize", false),
        ("--passes none", "", false),
    ] {
        let page = explain(flags, &uniform);
        assert_eq!(section_ids(&page).join(" "), format!("source {sections} lowered").replace("  ", " "));
        let (result, flags) = (listing(page.one("#lowered")), flags.replace("--function @search", ""));
        assert!(piped(&format!("lower - {flags}"), &uniform).success().contains(&result), "{flags}");
        assert_eq!(result.contains("Flow"), has_flow, "{flags}");
    }
}

#[test]
fn a_fault_leaves_the_output_as_it_was() {
    let folder = Folder::new();
    folder.write("two.ll", kernels(2));
    folder.write("none.ll", NVPTX);
    folder.write("host.ll", "define void @f() { ret void }");
    let faults = [
        ("two.ll -o out.ll", 2),
        ("two.ll --function kernel2 -o out.ll", 2),
        ("none.ll -o out.ll", 2),
        ("host.ll --passes none -o out.ll", 2),
        ("broken.ll --target nvptx -o out.ll", 1),
        ("out.ll -o out.ll", 2),
        ("good.ll --link out.ll -o out.ll", 2),
    ];
    let messages =
        faults.map(|(flags, status)| folder.run(&format!("explain {flags} --message-format short")).failure(status));
    expect![[r#"
        two.ll: error: the module defines 2 functions; name one with --function
        two.ll: error: the module defines no function named "kernel2"
        none.ll: error: the module defines no function to explain
        host.ll: error: the module has no target triple; name a target with --target
        broken.ll:2:21: error: %missing is not defined
        out.ll: error: the page would replace its own source; name another output
        out.ll: error: the output would replace this library; name another output
    "#]]
    .assert_eq(&messages.concat());
    assert_eq!(folder.read("out.ll"), "old");

    let done = folder.run("explain two.ll --function kernel1 -o out.ll");
    assert_eq!(done.stderr.clone() + &done.success(), "");
    assert_eq!(checked(&folder.read("out.ll")).one("h1").text, "@kernel1");
}

#[test]
fn a_refusal_is_shown_at_its_pass_and_only_for_its_function() {
    let module = format!(
        "{AMDGPU}define void @\"refused\"(ptr %p, fp128 %x) {{
          call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 4, i1 false)
          %\"<y>\" = fadd fp128 %x, %x
          store fp128 %\"<y>\", ptr %p
          ret void
        }}
        define void @other(ptr %p) {{ store i128 0, ptr %p ret void }}"
    );
    let finished = piped("explain - --function refused --message-format short", &module);
    assert_eq!(finished.stderr, "<stdin>: warning: `legalize-types` refuses @\"refused\"; the page shows why\n");
    let page = checked(&finished.success());
    expect![[r#"
        Source |  | 4 | 1 | 3 | 0
        ranges | no change
        mem-intrinsics | 1 removed 7 added | 10 | 1 | 6 | 0
        legalize-types | refused
        structurize | not reached
    "#]]
    .assert_eq(&overview(&page));
    let shown = &page.one("#legalize-types").one(".refusal").text;
    assert!(shown.starts_with(&piped("lower - --message-format short", &module).failure(1)), "{shown}");
    assert!(page.one(".refusal").one("mark").text.contains("fadd fp128") && page.all("#lowered").is_empty());

    let other = piped("explain - --function other", &module);
    assert_eq!(other.stderr, "");
    assert_eq!(listing(checked(&other.success()).one("#lowered")).matches("store i64").count(), 2);
}

#[test]
fn libraries_are_linked_and_no_folder_is_named() {
    let folder = Folder::new();
    let kernel = r#"define ptx_kernel void @k() "nvvm.reqntid"="32" {
          call i32 @id() call void @jump(ptr null) ret void }
        declare i32 @id() declare void @jump(ptr)"#;
    let library = "define i32 @id() { %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x() %n = zext i32 %id to i128
          %square = mul i128 %n, %n %low = trunc i128 %square to i32 ret i32 %low }
        define void @jump(ptr %to) { indirectbr ptr %to, [label %end] end: ret void }";
    folder.write("k.ll", format!("{NVPTX}{kernel}"));
    folder.write("<lib>.ll", format!("{NVPTX}{library}"));
    let files = format!("{} --link {}", folder.join("k.ll").display(), folder.join("<lib>.ll").display());
    let page = |flags: &str| {
        let text = folder.run(&format!("explain {files} {flags}")).success();
        assert!(!text.contains(folder.path().to_str().unwrap()));
        checked(&text)
    };
    assert_eq!(page("").one("header").one("p").text, "From k.ll with <lib>.ll, lowered for nvptx.");
    let result = listing(page("--function id").one("#lowered"));
    assert!(!result.contains("i128") && folder.run(&format!("lower {files}")).success().contains(&result));
    assert!(page("--function jump --passes structurize").one(".refusal").text.starts_with("<lib>.ll:4:"));
}
