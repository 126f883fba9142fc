//! What `analyze uniformity` and `analyze regions` print.

use expect_test::expect;

use crate::support::NVPTX;
use crate::support::process::piped;

const SEARCH: &str = "define ptx_kernel void @search(ptr %out) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %found = icmp eq i32 %i, %id
  br i1 %found, label %after, label %loop
after:
  %late = icmp ugt i32 %i, 9
  br i1 %late, label %write, label %done
write:
  br label %done
dead:
  br label %done
done:
  ret void
}
define void @plain() {
  ret void
}";

fn analyze(arguments: &str, text: &str) -> String {
    piped(&format!("analyze {arguments} -"), format!("{NVPTX}{text}")).success()
}

#[test]
fn uniformity_as_text_and_json() {
    expect![[r#"
        @search
          the branch in %loop uses %found
            %found uses %id
            %id is a thread's id (@llvm.nvvm.read.ptx.sreg.tid.x)
          the branch in %after uses %late
            %late uses %i after its loop, which the branch in %loop makes threads leave at different times
            the branch in %loop uses %found, as above
          divergent values: %id %found %late
        @plain: everything is uniform
    "#]]
    .assert_eq(&analyze("uniformity", SEARCH));
    expect![[r#"
        {"functions":[{"name":"search","divergent_values":["%id","%found","%late"],"divergent_branches":["%loop","%after"],"value_causes":[{"kind":"thread_id","callee":"llvm.nvvm.read.ptx.sreg.tid.x"},{"kind":"operand","value":"%id"},{"kind":"temporal","value":"%i","branch":"%loop"}],"branch_causes":[{"kind":"operand","value":"%found"},{"kind":"operand","value":"%late"}],"precise":true}]}
    "#]].assert_eq(&analyze("uniformity --function search --format json", SEARCH));
}

#[test]
fn regions_as_text_and_json() {
    expect![[r#"
        @search
          %entry to the end: %entry %done
            %loop to %after: %loop
            %after to %done: %after %write
        @plain
          %0 to the end: %0
    "#]]
    .assert_eq(&analyze("regions", SEARCH));
    expect![[r#"
        {"functions":[{"name":"search","regions":[{"depth":0,"entry":"%entry","exit":null,"blocks":["%entry","%done"]},{"depth":1,"entry":"%loop","exit":"%after","blocks":["%loop"]},{"depth":1,"entry":"%after","exit":"%done","blocks":["%after","%write"]}]}]}
    "#]].assert_eq(&analyze("regions --function search --format json", SEARCH));
}

#[test]
fn the_graph_nests_regions_and_marks_divergent_branches() {
    let graph = analyze("regions --format dot", SEARCH);
    expect![[r##"
        digraph lowerdb {
          graph [fontname=monospace, fontsize=10, labeljust=l, style="rounded,filled", color=gray60]
          node [fontname=monospace, fontsize=11, shape=box, style=filled, fillcolor=white]
          subgraph cluster_f0r0 { graph [label="@search", fillcolor="#f7f9fc"]
          f0b0 [label="%entry"]
          f0b5 [label="%done"]
          f0b4 [label="%dead\nunreachable", style=dashed]
          subgraph cluster_f0r1 { graph [label="%loop to %after", fillcolor="#e3edf7"]
          f0b1 [label="%loop\ndivergent: uses %found", color="#c0392b", fillcolor="#fdecea", penwidth=2]
          }
          subgraph cluster_f0r2 { graph [label="%after to %done", fillcolor="#e3edf7"]
          f0b2 [label="%after\ndivergent: uses %late", color="#c0392b", fillcolor="#fdecea", penwidth=2]
          f0b3 [label="%write"]
          }
          }
          f0b0 -> f0b1
          f0b1 -> f0b2 [color="#c0392b", penwidth=2]
          f0b1 -> f0b1 [color="#c0392b", penwidth=2]
          f0b2 -> f0b3 [color="#c0392b", penwidth=2]
          f0b2 -> f0b5 [color="#c0392b", penwidth=2]
          f0b3 -> f0b5
          f0b4 -> f0b5
          subgraph cluster_f1r0 { graph [label="@plain", fillcolor="#f7f9fc"]
          f1b0 [label="%0"]
          }
        }
    "##]]
    .assert_eq(&graph);
    assert_eq!(analyze("uniformity --format dot", SEARCH), graph);
}

#[test]
fn names_stay_text() {
    let text = SEARCH.replace("%loop", "%\"a\x1b\\22]&lt;\\\\\"").replace("loop:", "\"a\x1b\\22]&lt;\\\\\":");
    for arguments in ["uniformity", "regions", "regions --format dot"] {
        assert!(!analyze(arguments, &text).contains('\x1b'), "{arguments}");
    }
    assert!(analyze("regions --format dot", &text).contains(r#"[label="%\"a\\1B\\22]&amp;lt;\\\\\"\ndivergent"#));
    let report: serde_json::Value = serde_json::from_str(&analyze("uniformity --format json", &text)).unwrap();
    assert_eq!(report["functions"][0]["divergent_branches"][0], "%\"a\x1b\\22]&lt;\\\\\"");
}

#[test]
fn only_lower_reports_what_a_pass_refuses() {
    let text = "target triple = \"dxil\"\ndefine void @f(ptr %p) {\n  indirectbr ptr %p, []\n}";
    let finished = |arguments| piped(arguments, text);
    assert_eq!(finished("check -").success(), "");
    assert!(finished("analyze regions -").success().starts_with("@f"));
    assert!(finished("lower - --message-format short").failure(1).starts_with("<stdin>:3:3: error: `indirectbr`"));
}
