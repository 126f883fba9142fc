//! An edit runs the queries of what it changed, and no others. The counts come from salsa's events.

use expect_test::expect;
use lowerdb::{Config, Database, Module, Options, Statistics, Target};

use crate::support::{assert_same, describe, kernels, load, lower};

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
        let mut config = Config::default();
        config.statistics = true;
        let mut db = Database::with_config(config);
        let module = db.add_module(text.clone(), Options::default());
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
        self.db.set_source(self.module, self.text.clone());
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
            "bodies": 1,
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
    // The four queries on each other bucket, and a few for each function that shares the edited one's. A query on
    // one function that read an input would add one for every function of the module.
    assert_eq!(statistics.validated, 4 * (BUCKETS - 1) + 76);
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
fn a_remembered_error_moves_with_its_text() {
    let (mut editor, _) = Editor::start(kernels(20));
    assert_eq!(count(&editor.edit(&[("%id, 7\n", "%sum, 7\n")]), "parse"), 1);
    assert!(describe(&editor.db, editor.module).starts_with("54:3 <%sum = add i32 %sum, 7>"));
    assert_eq!(editor.edit(&[("  %id =", "  ; one more line\n  %id =")]), Statistics::default());
    assert!(describe(&editor.db, editor.module).starts_with("62:3 <%sum = add i32 %sum, 7>"));
    assert_eq!(count(&editor.edit(&[("%sum, 7\n", "%id, 7\n")]), "lowered"), 1);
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
