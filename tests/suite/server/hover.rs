//! Hovers and inlay hints.

use expect_test::expect;
use serde_json::json;

use super::{Editor, SAMPLE};
use crate::support::folder::Folder;
use crate::support::{NVPTX, llvm};

fn plain(text: &str) -> Editor {
    Editor::with(json!({ "textDocument": { "diagnostic": {} } }), text)
}

fn hovers(editor: &mut Editor, places: &[&str]) -> String {
    places.iter().map(|marked| format!("== {marked}\n{}\n", editor.hover(marked).replace("\n\n", "\n"))).collect()
}

#[test]
fn a_value_shows_its_type_its_divergence_its_range_and_its_fate() {
    let places = ["id\", |%last", "%\"𝑥", "|icmp", "%cell", "%long", "%value,", "br i1", "store"];
    expect![[r#"
        == id", |%last
        i32 %last
        The value is uniform across a wave.
        On nvptx: i32: legal
        == %"𝑥
        i32 %"𝑥 id"
        The value is divergent:
        %"𝑥 id" is a thread's id (@llvm.nvvm.read.ptx.sreg.tid.x)
        Range: [0, 128)
        On nvptx: i32: legal
        == |icmp
        i1 %inside
        The value is divergent:
        %inside uses %"𝑥 id"
        %"𝑥 id" is a thread's id (@llvm.nvvm.read.ptx.sreg.tid.x)
        On nvptx: i1: legal
        == %cell
        ptr %cell
        The value is divergent:
        %cell uses %"𝑥 id"
        %"𝑥 id" is a thread's id (@llvm.nvvm.read.ptx.sreg.tid.x)
        On nvptx: ptr: legal
        %pair: size 16, align 8, leaves 2, padding 7
          offset    size  type
               0       1  i8
               1       7  (padding)
               8       8  i64
        == %long
        i128 %long
        The value is divergent:
        %long uses %sum
        %sum uses %value
        %value is a parameter, and each thread may pass its own
        Range: [0, 4294967296)
        On nvptx:
        i128: held in 2 x i64
          expand i128 to 2 x i64
        == %value,
        i32 %value
        The value is divergent:
        %value is a parameter, and each thread may pass its own
        On nvptx: i32: legal
        == br i1
        br i1 %inside, label %write, label %done
        The branch is divergent:
        the branch in %entry uses %inside
        %inside uses %"𝑥 id"
        %"𝑥 id" is a thread's id (@llvm.nvvm.read.ptx.sreg.tid.x)
        == store
        nothing
    "#]]
    .assert_eq(&hovers(&mut plain(SAMPLE), &places));
}

#[test]
fn blocks_types_and_items_show_what_they_are() {
    let mut editor =
        plain(&format!("{SAMPLE}define void @f(<7 x i24> %v, <{{ i8, i16 }}> %s) {{ ret void dead: ret void }}"));
    let places = [
        "entry:", "%write", "%done", "dead", "%pair", "@table", "@twice", "#0", "!1", "i128", "x |i24", "<{ |i8",
        "The |k",
    ];
    expect![[r#"
        == entry:
        label %entry
        Predecessors: none
        Region: from %entry to %done
        The branch is divergent:
        the branch in %entry uses %inside
        %inside uses %"𝑥 id"
        %"𝑥 id" is a thread's id (@llvm.nvvm.read.ptx.sreg.tid.x)
        == %write
        label %write
        Predecessors: %entry
        Region: from %entry to %done
        == %done
        label %done
        Predecessors: %entry, %write
        Region: the whole function
        == dead
        label %dead
        Predecessors: none
        The block is unreachable.
        == %pair
        %pair = type { i8, i64 }
        On nvptx:
        %pair: held in i16 + i64
          flatten %pair to i8 + i64
        %pair: size 16, align 8, leaves 2, padding 7
          offset    size  type
               0       1  i8
               1       7  (padding)
               8       8  i64
        == @table
        @table = global [4 x %pair] zeroinitializer
        [4 x %pair]: size 64, align 8, leaves 8, padding 28
          offset    size  type
               0      64  4 x %pair
        == @twice
        define i128 @twice(i32 %value) comdat
        == #0
        attributes #0 = { "nvvm.reqntid"="128" }
        == !1
        !1 = !{}
        == i128
        i128
        On nvptx:
        i128: held in 2 x i64
          expand i128 to 2 x i64
        == x |i24
        <7 x i24>
        On nvptx:
        <7 x i24>: held in 7 x i32
          scalarize <7 x i24> to 7 x i24
          promote i24 to i32
        == <{ |i8
        <{ i8, i16 }>
        On nvptx:
        <{ i8, i16 }>: held in 2 x i16
          flatten <{ i8, i16 }> to i8 + i16
        <{ i8, i16 }>: size 3, align 1, leaves 2, padding 0
          offset    size  type
               0       1  i8
               1       2  i16
        == The |k
        nothing
    "#]]
    .assert_eq(&hovers(&mut editor, &places));
}

#[test]
fn a_hover_in_markdown_keeps_each_name_within_code() {
    let text = SAMPLE.replace("𝑥 id", "``` <b>*\u{1b}\n# x").replace("entry:", "\"`e\":").replace("%entry", "%\"`e\"");
    expect![[r#"
        == %inside
        ```llvm
        i1 %inside
        ```
        The value is divergent:
        ````text
        %inside uses %"``` <b>*\1B\0A# x"
        %"``` <b>*\1B\0A# x" is a thread's id (@llvm.nvvm.read.ptx.sreg.tid.x)
        ````
        On nvptx: `i1: legal`
        == %write
        ```llvm
        label %write
        ```
        Predecessors: `` %"`e" ``
        Region: from `` %"`e" `` to `%done`
    "#]]
    .assert_eq(&hovers(&mut Editor::open(&text), &["%inside", "%write"]));
}

#[test]
fn a_long_chain_keeps_its_two_ends() {
    let steps: String = (0..5000).map(|step| format!("%v{} = add i8 %v{step}, 1\n", step + 1)).collect();
    let hover = plain(&format!("{NVPTX}define void @f(i8 %v0) {{ {steps} ret void }}")).hover("%v5000");
    assert!(
        hover.contains("%v5000 uses %v4999")
            && hover.contains("\n... 4977 more\n")
            && hover.contains("%v0 is a parameter")
    );
}

#[test]
fn names_are_demangled() {
    // Each pair of parameters names the one before it twice, so the whole has billions of characters.
    let doubling: String = "0123456789ABCDEFGHIJKLMNOPQRSTU".chars().map(|it| format!("S_IS{it}_S{it}_E")).collect();
    let names = [
        ("_Z12get_local_idj", "get_local_id(unsigned int)"),
        ("_ZN4core3ptr4read17h0123456789abcdefE", "core::ptr::read"),
        ("_RNvCs15kBYyAo9fc_7mycrate7example", "mycrate::example"),
        (&format!("_Z1f1AIiE{doubling}"), "f(A<int>, A<A<int>, A<int> >, "),
    ];
    let mut editor = plain(&names.iter().map(|(name, _)| format!("declare void @{name}()\n")).collect::<String>());
    for (name, expected) in names {
        let hover = editor.hover(name);
        assert!(hover.contains(&format!("Demangled: {expected}")) && hover.len() < 2000, "{hover}");
    }
}

#[test]
fn debug_information_leads_to_the_line_of_the_source() {
    let (folder, source) = (Folder::new(), "kernel void scale(global int *out) {\n\tout[0] *= 3; // `thrice`\n}\n");
    let ir = llvm::clang(source, "-x cl --target=spirv64 -O2 -g -fdebug-compilation-dir=.")
        .replace("<stdin>", "my source.cl");
    let mut editor = Editor::open(&ir);
    assert!(editor.hover("|mul").ends_with("Source: `./my source.cl:2:9`"), "{}", editor.hover("|mul"));
    assert!(editor.hover("@scale").ends_with("Source: `./my source.cl:1`"));

    folder.write("my source.cl", source);
    let uri = format!("file://{}/in%20it.ll", folder.path().display());
    editor.client.open(&uri, &ir);
    let at = json!({ "position": editor.position(editor.find("|store")) });
    let hover = editor.client.about(&uri, "hover", at.clone()).unwrap();
    assert!(hover["contents"]["value"].as_str().unwrap().ends_with("```\nout[0] *= 3; // `thrice`\n```"), "{hover}");
    editor.client.open(&uri, &ir.replace("my source.cl", "/dev/stdin"));
    assert!(
        editor.client.about(&uri, "hover", at).unwrap()["contents"]["value"]
            .as_str()
            .unwrap()
            .ends_with("`/dev/stdin:2:9`")
    );
}

#[test]
fn without_a_target_a_hover_says_what_it_can_and_how_to_get_more() {
    let mut editor = plain(&SAMPLE[NVPTX.len()..]);
    expect![[r#"
        == %cell
        ptr %cell
        %pair: size 12, align 4, leaves 2, padding 3
          offset    size  type
               0       1  i8
               1       3  (padding)
               4       8  i64
        More is shown with a GPU's triple, or the setting lowerdb.target.
    "#]]
    .assert_eq(&hovers(&mut editor, &["%cell"]));
    assert_eq!((editor.hints(), editor.diagnostics()), (String::new(), String::new()));
}

#[test]
fn hints_mark_what_diverges_and_give_ranges() {
    let helper = "define internal i32 @helper(i8 range(i8 -3, 4), i1 %flag) {
      %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x() /* the id */ ; of the caller
      %low = icmp ult i32 %id, 128
      switch i32 %id, label %end [
        i32 0, label %end
      ]
    end:
      ret i32 %id
    }";
    let mut editor =
        Editor::open(&(SAMPLE.replace("  ret void", "  call i32 @helper(i8 0, i1 0)\n  ret void") + helper));
    expect![[r#"
        %"𝑥 id" = call i32 @llvm.nvvm.read.ptx.sreg.tid.x() <divergent, [0, 128)>
        %inside = icmp ult i32 %"𝑥 id", %last <divergent>
        br i1 %inside, label %write, label %done <divergent branch>
        %cell = getelementptr %pair, ptr @table, i32 %"𝑥 id" <divergent>
        %wide = call i128 @twice(i32 %last), !note !0 <divergent>
        call i32 @helper(i8 0, i1 0) <divergent>
        define i128 @twice(i32 %value <divergent>
        %sum = add i32 %value, %value <divergent>
        %long = zext i32 %sum to i128 <divergent, [0, 4294967296)>
        define internal i32 @helper(i8 range(i8 -3, 4) <divergent, [-3, 4)>
        define internal i32 @helper(i8 range(i8 -3, 4), i1 %flag <divergent>
        %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x() <divergent, [0, 128)>
        %low = icmp ult i32 %id, 128 <divergent, always true>
        switch i32 %id, label %end [ <divergent branch>
    "#]]
    .assert_eq(&editor.hints());
    editor.replace("\"128\"", "\"256\"");
    assert!(editor.hints().ends_with("<divergent, [0, 256)>\n%low = icmp ult i32 %id, 128 <divergent>\nswitch i32 %id, label %end [ <divergent branch>\n"));
    let range = editor.range(editor.find("%inside")..editor.find("br i1"));
    assert_eq!(
        editor.client.about(super::URI, "inlayHint", json!({ "range": range })).unwrap().as_array().unwrap().len(),
        1
    );
}
