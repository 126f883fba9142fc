//! Named metadata, module flags and debug information.

use expect_test::expect;

use super::{assert_links_as_llvm, defined, linked, llvm_link, lower, messages};
use crate::support::{NVPTX, llvm};

const OWN: &str = "declare void @f() @use = global ptr @f\n";
const LIBRARY: &str = "define void @f() { ret void }\n";

/// Each flag is the inside of its node.
fn with_flags(text: &str, flags: &[&str]) -> String {
    let list: Vec<_> = (0..flags.len()).map(|number| format!("!{number}")).collect();
    let nodes: String = flags.iter().zip(&list).map(|(flag, name)| format!("{name} = !{{{flag}}}\n")).collect();
    format!("{text}{nodes}!llvm.module.flags = !{{{}}}\n!90 = !{{!\"x\"}} !91 = !{{!90, !\"y\"}}", list.join(", "))
}

#[test]
fn module_flags_are_merged_as_in_llvm() {
    let cases: [(&[&str], &[&str]); 6] = [
        (
            &[r#"i32 1, !"a", !91"#, r#"i32 2, !"b", i32 1"#],
            &[r#"i32 2, !"b", i32 2"#, r#"i32 1, !"a", !91"#, r#"i32 1, !"c", i8 1"#],
        ),
        (&[r#"i32 4, !"a", i32 1"#, r#"i32 1, !"b", i32 1"#], &[r#"i32 7, !"a", i32 2"#, r#"i32 4, !"b", i32 2"#]),
        (
            &[r#"i32 7, !"a", i32 1"#, r#"i32 8, !"b", i32 1"#, r#"i32 2, !"c", i32 5"#],
            &[r#"i32 7, !"a", i32 2"#, r#"i32 8, !"b", i32 2"#, r#"i32 7, !"c", i32 3"#],
        ),
        (&[r#"i32 8, !"a", i32 3"#, r#"i32 7, !"PIC Level", i32 2"#], &[r#"i32 8, !"PIC Level", i32 1"#]),
        (&[r#"i32 5, !"a", !91"#], &[r#"i32 5, !"a", !{!"y", i8 1}"#]),
        (
            &[r#"i32 6, !"a", !91"#, r#"i32 1, !"b", i32 1"#],
            &[r#"i32 6, !"a", !{!90, !"z"}"#, r#"i32 3, !"r", !{!"b", i32 1}"#],
        ),
    ];
    // Each flag with what it leads to, whatever the numbers.
    let flags = |module: &str| {
        let nodes: Vec<_> =
            module.lines().filter_map(|line| line.split_once(" = ")).filter(|it| it.0.starts_with('!')).collect();
        let expand = |text: String| {
            let members = text.replace("distinct ", "");
            nodes.iter().fold(members, |text, (name, node)| {
                text.replace(&format!("{name},"), &format!("{node},"))
                    .replace(&format!("{name}}}"), &format!("{node}}}"))
            })
        };
        let mut flags: Vec<_> = nodes
            .iter()
            .filter(|it| it.1.contains("!{i32 "))
            .map(|it| expand(expand(expand(it.1.to_owned()))))
            .collect();
        flags.sort();
        flags
    };
    for (own, library) in cases {
        let (own, library) = (with_flags(OWN, own), with_flags(LIBRARY, library));
        let expected = flags(&llvm_link(&[], &own, &[&library]));
        assert!(!expected.is_empty());
        assert_eq!(flags(&linked(&own, &[&library])), expected);
    }
}

#[test]
fn flags_that_cannot_be_merged_show_both() {
    let own = [
        r#"i32 1, !"a", i32 1"#,
        r#"i32 2, !"b", i32 1"#,
        r#"i32 1, !"c", i32 1"#,
        r#"i32 7, !"d", i32 1"#,
        r#"i32 3, !"r", !{!"d", i32 1}"#,
    ];
    let library = [r#"i32 1, !"a", i32 2"#, r#"i32 2, !"b", i32 2"#, r#"i32 7, !"c", i32 1"#, r#"i32 7, !"d", i32 2"#];
    expect![[r#"
        own:6:29 <i32 1> the linked module's flag !"d" does not have the value that this requires
        a:2:21 <i32 2> two files give the module flag "a" different values
        own:2:1 <!0> Note: the other flag
        a:3:21 <i32 2> Warning: two files give the module flag "b" different values
        own:3:1 <!1> Note: the other flag
        a:4:21 <i32 1> two files give the module flag "c" different ways to be merged
        own:4:1 <!2> Note: the other flag
    "#]]
    .assert_eq(&messages(&with_flags(OWN, &own), &[&with_flags(LIBRARY, &library)]));
}

#[test]
fn named_metadata_describes_what_is_taken_and_takes_nothing() {
    let own = format!(
        "{OWN} define weak void @replaced() {{ ret void }} !notes = !{{!0, !1}} !0 = !{{i8 0}} !1 = !{{ptr @replaced}}"
    );
    let library = format!(
        "{LIBRARY} define void @idle() {{ ret void }} define void @replaced() {{ ret void }}
        !notes = !{{!0, !1, !2}} !0 = !{{ptr @f}} !1 = !{{ptr @idle}} !2 = !{{!3}}
        !3 = !{{i8 1, ptr getelementptr (i8, ptr @idle, i8 1), ptr @f}}"
    );
    expect![[r#"
        @use = global ptr @f
        define void @f() {
          ret void
        }
        define void @replaced() {
          ret void
        }
        !notes = !{!0, !1, !2}
        !0 = !{i8 0}
        !1 = !{ptr @f}
        !2 = !{!3}
        !3 = !{i8 1, null, ptr @f}
    "#]]
    .assert_eq(&linked(&own, &[&library]));
    assert_links_as_llvm(
        &["--only-needed"],
        &format!("{OWN} !a = !{{!0}} !0 = !{{}}"),
        &[&format!("{LIBRARY} !b = !{{!0}} !0 = !{{i8 1}}")],
    );
}

#[test]
fn a_library_s_annotations_bound_its_kernels() {
    let kernel =
        |name: &str| format!("define void @{name}() {{ %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x() ret void }}\n");
    let library = format!(
        r#"{NVPTX}{}{} !nvvm.annotations = !{{!0, !1}}
        !0 = !{{ptr @f, !"kernel", i32 1, !"reqntidx", i32 32}} !1 = !{{ptr @idle, !"kernel", i32 1}}"#,
        kernel("f"),
        kernel("idle")
    );
    let module = llvm::normal_form(&lower(&format!("{NVPTX}{OWN}"), &[&library], Default::default()));
    assert_eq!(defined(&module), ["f"]);
    assert!(module.contains("define ptx_kernel void @f") && module.contains("range(i32 0, 32)"), "{module}");
}

#[test]
fn each_file_keeps_its_debug_information() {
    let header =
        "struct Point { int x; }; template <class T> T twice(T x) { static int calls; return x + x + ++calls; }";
    let compile = |code: &str| llvm::clang(&format!("{header}{code}"), "-xc++ -g --target=x86_64-linux-gnu");
    let own = compile("int far(Point); static int help() { return 1; } int main() { return twice(far({help()})); }");
    let library = compile(
        "static int help() { return 2; } int idle() { return 3; } template <int (*F)()> struct Of {}; Of<idle> of;
        int far(Point p) { return twice(p.x) + (int)twice(1.0) + help(); }",
    );
    let (ours, llvms) = (linked(&own, &[&library]), llvm_link(&["--only-needed"], &own, &[&library]));
    for part in ["define ", "!DICompileUnit(", "distinct !DISubprogram(", "!DILocation(", "#dbg_declare(", "comdat any"]
    {
        assert_eq!(ours.matches(part).count(), llvms.matches(part).count(), "{part}");
    }
}
