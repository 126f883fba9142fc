//! An edit runs the queries of what it changed, and no others. The counts come from salsa's events.

use expect_test::expect;
use lowerdb::{Database, Module, Options, Statistics, Target};

use crate::support::{assert_same, counting, describe, kernels, load, lower};

/// So many that no bucket is empty.
const MANY: usize = 3000;
const BUCKETS: u64 = 256;

struct Editor {
    db: Database,
    module: Module,
    text: String,
}

impl Editor {
    fn start(text: String) -> (Self, Statistics) {
        let mut db = counting();
        let module = db.add_module(&text, Options::default());
        let editor = Self { db, module, text };
        let statistics = editor.rebuild();
        (editor, statistics)
    }

    #[track_caller]
    fn edit(&mut self, replacements: &[(&str, &str)]) -> Statistics {
        for (from, to) in replacements {
            assert!(self.text.contains(from), "{from}");
            self.text = self.text.replace(from, to);
        }
        self.db.set_source(self.module, &self.text);
        self.rebuild()
    }

    /// The answers must be those of a database that has seen nothing else.
    #[track_caller]
    fn rebuild(&self) -> Statistics {
        let output = |db: &Database, module| db.lower(module).map(|output| output.to_string()).unwrap_or_default();
        let (found, statistics) = (output(&self.db, self.module), self.db.take_statistics());
        let (fresh, module) = load(&self.text, Options::default());
        assert_same("output", &found, &output(&fresh, module));
        assert_same("diagnostics", &describe(&self.db, self.module), &describe(&fresh, module));
        assert_eq!(self.db.take_statistics().executed, [].into(), "lowering has found the diagnostics too");
        statistics
    }
}

fn count(statistics: &Statistics, query: &str) -> u64 {
    statistics.executed.get(query).copied().unwrap_or(0)
}

#[test]
fn an_edit_to_one_function_runs_its_queries_once() {
    let (mut editor, cold) = Editor::start(kernels(MANY));
    assert_eq!((count(&cold, "parse"), count(&cold, "lowered"), cold.validated), (MANY as u64, MANY as u64, 0));
    let statistics = editor.edit(&[("%id, 1234\n", "%id, -1\n")]);
    expect![[r#"
        {
            "checked": 1,
            "launch_bounds": 1,
            "lowered": 1,
            "parse": 1,
            "problems": 1,
            "ranges": 1,
            "source_stage": 1,
            "templates": 1,
            "units": 1,
        }
    "#]]
    .assert_debug_eq(&statistics.executed);
    // The three queries on each other bucket, and two for each function that shares the edited one's. A query on
    // one function that read an input would add one for every function of the module.
    assert_eq!(statistics.validated, 3 * (BUCKETS - 1) + 38);
}

#[test]
fn a_larger_module_adds_only_the_neighbours_in_one_bucket() {
    let [small, large] = [MANY, 3 * MANY].map(|size| Editor::start(kernels(size)).0.edit(&[("%id, 7\n", "%id, 8\n")]));
    assert_eq!(small.executed, large.executed);
    assert!(large.validated < small.validated + MANY as u64 / 10, "{small:?} {large:?}");
}

#[test]
fn what_leaves_every_stencil_alone_runs_and_validates_nothing() {
    let (mut editor, _) = Editor::start(kernels(50));
    let first = editor.text.split_inclusive("}\n").nth(1).unwrap().to_owned();
    for edit in [
        &[("  ret void\n", "\n  ; done\n  ret void   \n")][..],
        &[("!0", "!41"), ("#0", "#7")],
        &[("!{}", "!{!\"other content\"}")],
        &[("declare", "@unused = global i8 0\ndeclare")],
        &[("\n  ; done\n  ret void   \n", "  ret void\n"), ("!41", "!0"), ("#7", "#0")],
        &[(&first, ""), ("declare", &format!("{first}declare"))],
        &[("\n", "\r\n")],
    ] {
        assert_eq!(editor.edit(edit), Statistics::default(), "{edit:?}");
    }
}

#[test]
fn a_shared_item_lowers_just_its_users() {
    let user = "%own = type { i8 }
        @variable = global i8 0
        declare i8 @callee()
        define void @user() #1 {
          %a = alloca %own
          %b = load i8, ptr @variable, !range !1
          %c = call i8 @callee()
          ret void
        }
        attributes #1 = { cold }
        !1 = !{i8 0, i8 4}\n";
    let (mut editor, _) = Editor::start(kernels(20) + user);
    for (edit, users) in [
        (("{ i8 }", "{ i16 }"), 1),
        (("global i8 0", "constant i8 0"), 1),
        (("constant i8 0", "constant i8 1"), 0),
        (("@variable", "@.renamed.7"), 0),
        (("declare i8", "declare range(i8 0, 9) i8"), 1),
        (("{ cold }", "{ hot }"), 1),
        (("i8 0, i8 4", "i8 0, i8 5"), 1),
        (("%cell = type { i32 }", "%cell = type { i32, i8 }"), 20),
        (("\"64\"", "\"32\""), 20),
        (("target triple", "target datalayout = \"p:32:32\"\ntarget triple"), 21),
    ] {
        assert_eq!(count(&editor.edit(&[edit]), "lowered"), users, "{edit:?}");
    }
}

#[test]
fn a_type_is_flattened_once_and_its_users_stay_sealed() {
    let copy = "  call void @llvm.memcpy(ptr %field, ptr %out, i64 4, i1 false)\n  ret void";
    let user =
        format!("%own = type {{ %cell, half }}\ndefine void @user(ptr %out) {{\n  %field = alloca %own\n{copy}\n}}");
    let (mut editor, cold) = Editor::start(kernels(MANY).replace("  ret void", copy) + &user);
    assert_eq!((count(&cold, "mem_intrinsics"), count(&cold, "flattened_type")), (MANY as u64 + 1, 4));
    let statistics = editor.edit(&[("%id, 1234\n", "%id, -1\n")]);
    assert_eq!((count(&statistics, "mem_intrinsics"), count(&statistics, "flattened_type")), (1, 0));
    assert!(statistics.validated < 4 * BUCKETS, "{statistics:?}");
    let statistics = editor.edit(&[("%cell, half }", "half, %cell }")]);
    assert_eq!((count(&statistics, "flattened_type"), statistics.lowered), (1, ["user".to_owned()].into()));
}

#[test]
fn a_remembered_error_moves_with_its_text() {
    let (mut editor, _) = Editor::start(kernels(20));
    assert_eq!(count(&editor.edit(&[("%id, 7\n", "%sum, 7\n")]), "parse"), 1);
    assert!(describe(&editor.db, editor.module).starts_with("54:3 <%sum = add i32 %sum, 7>"));
    assert_eq!(editor.edit(&[("  %id =", "  ; one more line\n  %id =")]), Statistics::default());
    assert!(describe(&editor.db, editor.module).starts_with("62:3 <%sum = add i32 %sum, 7>"));
    assert_eq!(count(&editor.edit(&[("%sum, 7\n", "%id, 7\n")]), "lowered"), 1);
}

/// Each of these changes the key of every function for as long as it lasts.
#[test]
fn mending_a_shared_item_lowers_nothing() {
    let (mut editor, _) = Editor::start(kernels(20));
    for (whole, broken) in [("type { i32 }", "type { i3 2 }"), ("declare i32", "declare i32,"), ("triple =", "triple")]
    {
        editor.edit(&[(whole, broken)]);
        editor.edit(&[("ret void", "ret vod")]);
        editor.edit(&[("ret vod", "ret void")]);
        let mended = editor.edit(&[(broken, whole)]);
        assert_eq!((mended.checked, mended.lowered), (0, [].into()), "{broken}");
    }
}

#[test]
fn a_kernels_bound_lowers_the_callees_that_read_an_id() {
    let callees = "define internal void @middle() { call void @reader() call void @plain() ret void }
        define internal void @reader() { %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x() ret void }
        define internal void @plain() { %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid() ret void }
        define ptx_kernel void @caller() \"nvvm.maxntid\"=\"100\" { call void @middle() %x = add i8 1, 2 ret void }\n";
    let (mut editor, cold) = Editor::start(kernels(20) + callees);
    assert_eq!((count(&cold, "parse"), count(&cold, "lowered")), (24, 24));
    let statistics = editor.edit(&[("i8 1, 2", "i8 1, 3")]);
    assert_eq!((count(&statistics, "inherited_bounds"), statistics.lowered), (0, ["caller".into()].into()));
    for (edit, lowered) in [
        (("\"100\"", "\"200\""), &["caller", "reader"][..]),
        (("%sum = add i32 %id, 3\n", "call void @middle() %sum = add i32 %id, 3\n"), &["kernel3"]),
        (("\"200\"", "\"10\""), &["caller", "reader"]),
        (("\"10\"", "\"20\""), &["caller"]),
        (("declare", "@table = global ptr @middle\ndeclare"), &["reader"]),
    ] {
        assert_eq!(Vec::from_iter(editor.edit(&[edit]).lowered), lowered, "{edit:?}");
    }
}

#[test]
fn functions_come_and_go() {
    let (mut editor, _) = Editor::start(kernels(20));
    let added = "define void @added() { ret void }\n";
    assert_eq!(count(&editor.edit(&[("declare", &format!("{added}declare"))]), "lowered"), 1);
    assert_eq!(count(&editor.edit(&[(added, "")]), "lowered"), 0);
}

/// The module's IR is far more than stays in memory, so most of it is made again from the text.
#[test]
fn new_options_parse_and_verify_nothing_again() {
    let (Editor { mut db, module, text }, _) = Editor::start(kernels(200));
    let mut options = Options::default();
    (options.target, options.reprint) = (Some(Target::Amdgpu), true);
    db.set_options(module, options.clone());
    assert_same("output", &db.lower(module).unwrap().to_string(), &lower(&text, options));
    let statistics = db.take_statistics();
    assert_eq!((count(&statistics, "parse"), count(&statistics, "lowered")), (0, 200));
}

#[test]
fn a_report_runs_only_the_analyses_that_lowering_did_not() {
    let (Editor { db, module, .. }, _) = Editor::start(kernels(200));
    let report = db.ranges(module, None).unwrap();
    assert_eq!((report[199].ranges[1].low, report[199].ranges[1].high), (199, 199 + 64));
    let analyses = ["cfg", "dominators", "range_facts"].map(|query| (query.to_owned(), 200));
    assert_eq!(db.take_statistics().executed, analyses.into());
    assert_eq!((db.ranges(module, None).unwrap(), db.take_statistics()), (report, Statistics::default()));
}

#[test]
fn modules_in_one_database_do_not_disturb_each_other() {
    let (mut editor, _) = Editor::start(kernels(20));
    let other = editor.db.add_module(kernels(3).replace("{ i32 }", "{ i32, i8 }"), Options::default());
    editor.db.set_source(other, "not a module");
    assert!(editor.db.lower(other).is_err());
    editor.db.take_statistics();
    assert_eq!(editor.rebuild().executed, [].into());
}
