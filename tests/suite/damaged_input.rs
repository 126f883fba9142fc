//! No input causes a panic. `LOWERDB_TEST_ROUNDS` makes these runs longer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use lowerdb::{Database, Error, Module, Options, Severity, Target};

use crate::support::damage::damage;
use crate::support::{EXAMPLE, describe, language_samples, load, lower, rounds, without_passes};

fn options() -> Options {
    let mut options = Options::default();
    (options.target, options.reprint) = (Some(Target::Nvptx), true);
    options
}

/// Everything that can be asked of a module.
fn answers(db: &Database, module: Module) -> (String, Option<String>, String) {
    let output = db.lower(module).ok().map(|output| output.to_string());
    let ranges = db.ranges(module, None);
    assert!(!matches!(ranges, Err(Error::Internal(_))), "{ranges:?}");
    assert_eq!(output.is_none(), db.diagnostics(module).iter().any(|it| it.severity == Severity::Error));
    (describe(db, module), output, format!("{ranges:?}"))
}

/// One database goes through all the versions, so this also shows that no answer depends on those before it.
#[test]
fn a_damaged_module_is_refused_or_lowered_to_a_valid_one_whatever_came_before() {
    let mut samples = language_samples();
    samples.push(("example".into(), EXAMPLE.into()));
    let (mut lowered, mut refused) = (0, 0);
    for (name, sample) in &samples {
        let (mut db, module) = load(sample, options());
        for seed in 0..rounds(400) {
            let mut random = Rng::with_seed(seed);
            let mut text = sample.clone();
            (0..random.u8(1..=2)).for_each(|_| _ = damage(&text, &mut random).apply(&mut text));
            let round = AssertUnwindSafe(|| {
                db.set_source(module, &text);
                let ((fresh, fresh_module), found) = (load(&text, options()), answers(&db, module));
                assert_eq!(found, answers(&fresh, fresh_module));
                found.1.map(|output| lower(&output, without_passes(false)))
            });
            let output = catch_unwind(round).unwrap_or_else(|_| panic!("{name} with seed {seed}:\n{text}"));
            *(if output.is_some() { &mut lowered } else { &mut refused }) += 1;
        }
    }
    assert!(lowered > 100 && refused > 100, "{lowered} lowered and {refused} refused");
}

#[test]
fn every_prefix_of_a_module_is_refused_or_whole() {
    for end in 0..EXAMPLE.len() {
        let (text, (db, module)) = (&EXAMPLE[..end], load(&EXAMPLE[..end], options()));
        let is_inside_function = text.contains("define") && !text.contains("\n}");
        assert!(answers(&db, module).1.is_none() || !is_inside_function, "{text}");
    }
}
