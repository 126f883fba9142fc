//! No run of a random program gives a value that lies outside its range.

mod operations;
mod program;

use std::collections::HashMap;

use fastrand::Rng;
use lowerdb::Options;

use crate::support::{load, rounds};
use operations::signed;
use program::Program;

const RUNS_PER_PROGRAM: usize = 60;

#[test]
fn facts_hold_in_every_run() {
    let mut checked = 0u64;
    for seed in 0..rounds(3000) {
        let mut random = Rng::with_seed(seed);
        let program = Program::generate(&mut random);
        let text = program.to_string();
        let (db, module) = load(&text, Options::default());
        let report =
            db.ranges(module, None).unwrap_or_else(|_| panic!("{:?}\n{text}", db.diagnostics(module))).remove(0);
        let unsigned = report.ranges.iter().map(|it| (&*it.value, (it.low as i64..it.high as i64, false)));
        let both =
            unsigned.chain(report.signed_ranges.iter().map(|it| (&*it.value, (it.low as i64..it.high as i64, true))));
        let facts: HashMap<_, _> = both.collect();
        for _ in 0..RUNS_PER_PROGRAM {
            program.run(&mut random, |name, bits, value| {
                let Some((range, is_signed)) = facts.get(name) else { return };
                let value = if *is_signed { signed(value, bits) } else { value };
                assert!(range.contains(&value), "seed {seed}: {name} is {value}, outside {range:?}\n{text}");
                checked += 1;
            });
        }
    }
    assert!(checked > 1_000_000, "only {checked} values had a fact");
}
