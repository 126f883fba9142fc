//! What a change to a module or to its libraries lowers again.

use lowerdb::{Database, Module, Options};

use super::{describe, lower, with_libraries};
use crate::support::{assert_same, counting};

const OWN: &str = r#"target triple = "nvptx64"
declare float @scale(float)
define float @k(float %x) #0 {
  %y = call float @scale(float %x), !note !0
  ret float %y
}
attributes #0 = { nounwind }
!0 = !{}
"#;
const LIBRARY: &str = r#"%pair = type { float, i24 }
@factor = internal constant %pair { float 2.0, i24 0 }
define float @scale(float %x) local_unnamed_addr #0 {
  %y = call float @size(float %x), !note !0
  ret float %y
}
define float @size(float %x) local_unnamed_addr #0 {
  %f = load %pair, ptr @factor, !noundef !0
  %y = call float @llvm.fabs.f32(float %x)
  ret float %y
}
define float @later(float %x) { ret float %x }
define float @idle(float %x) { not even IR }
declare float @llvm.fabs.f32(float) #0
attributes #0 = { readnone }
!0 = !{}
"#;

/// The functions that were lowered. No other was parsed, and the output is that of a new database.
#[track_caller]
fn lowered(db: &Database, module: Module, own: &str, libraries: &[&str]) -> Vec<String> {
    assert_same("output", &db.lower(module).unwrap().to_string(), &lower(own, libraries, Options::default()));
    let statistics = db.take_statistics();
    assert_eq!(statistics.checked, statistics.lowered.len() as u64);
    statistics.lowered.into_iter().collect()
}

fn start() -> (Database, Module) {
    let mut db = counting();
    let module = db.add_module(OWN, with_libraries(&db, Options::default(), &[LIBRARY]));
    assert_eq!(lowered(&db, module, OWN, &[LIBRARY]), ["k", "scale", "size"]);
    (db, module)
}

#[test]
fn an_edit_lowers_nothing_of_the_library_again() {
    let ((mut db, module), mut own) = (start(), OWN.to_owned());
    let calling = |name: &str| {
        format!(
            "declare float @{name}(float)\ndefine void @to.{name}() {{ call float @{name}(float 0.0) ret void }}\n!0 ="
        )
    };
    for (from, to, expected) in [
        ("ret float %y", "ret float %x".to_owned(), &["k"][..]),
        ("!0 =", "!7 = !{} attributes #3 = { cold }\n!0 =".to_owned(), &[]),
        ("!0 =", "@factor = global i8 0\n!0 =".to_owned(), &[]),
        ("!0 =", calling("size"), &["to.size"]),
        ("!0 =", calling("llvm.fabs.f32"), &["to.llvm.fabs.f32"]),
        ("!0 =", calling("later"), &["later", "to.later"]),
    ] {
        let start = own.find(from).unwrap();
        own.replace_range(start..start + from.len(), &to);
        db.edit(module, start..start + from.len(), &to).unwrap();
        assert_eq!(lowered(&db, module, &own, &[LIBRARY]), expected, "{to}");
        assert!(!db.set_source(module, &own));
    }
}

#[test]
fn mending_a_broken_module_finds_the_library_s_results() {
    let (mut db, module) = start();
    db.set_source(module, OWN.replace("declare float @scale(float)", ""));
    assert_eq!(describe(&db.diagnostics(module)), "own:4:19 <@scale> @scale is not defined\n");
    db.take_statistics();
    db.set_source(module, OWN);
    assert_eq!(lowered(&db, module, OWN, &[LIBRARY]), [""; 0]);
}

#[test]
fn a_new_library_lowers_what_differs() {
    let ((mut db, module), edited) = (start(), LIBRARY.replace("fabs.f32(float %x)", "fabs.f32(float 1.0)"));
    db.set_options(module, with_libraries(&db, Options::default(), &[&edited]));
    assert_eq!(lowered(&db, module, OWN, &[&edited]), ["size"]);
    db.set_options(module, Options::default());
    assert_eq!(lowered(&db, module, OWN, &[]), ["k"]);
}

#[test]
fn a_module_can_gain_its_first_library() {
    let mut db = counting();
    let module = db.add_module(OWN, Options::default());
    assert_eq!(lowered(&db, module, OWN, &[]), ["k"]);
    db.set_options(module, with_libraries(&db, Options::default(), &[LIBRARY]));
    assert_eq!(lowered(&db, module, OWN, &[LIBRARY]), ["k", "scale", "size"]);
}

#[test]
fn positions_follow_a_library_whose_reached_text_is_the_same() {
    let (mut db, module) = start();
    for (blank, line) in [("", 13), ("\n\n", 15)] {
        db.set_options(module, with_libraries(&db, Options::default(), &[&format!("{blank}{LIBRARY}")]));
        db.set_source(module, OWN.replace("@scale", "@idle"));
        let found = &db.diagnostics(module)[0];
        assert_eq!(
            (found.library.as_deref(), found.start.line, found.function.as_deref()),
            (Some("a"), line, Some("idle"))
        );
    }
}
