//! The report of `analyze type-actions`.

use std::io::{self, Write};

use lowerdb::{TypeActions, TypeCount, TypeStep};
use serde::Serialize;

#[derive(Serialize)]
struct Module<'a> {
    target: &'a str,
    types: Vec<Type<'a>>,
}

#[derive(Serialize)]
struct Type<'a> {
    name: &'a str,
    steps: Vec<Step<'a>>,
    registers: Vec<Count<'a>>,
}

#[derive(Serialize)]
struct Step<'a> {
    from: &'a str,
    action: &'a str,
    to: Vec<Count<'a>>,
}

#[derive(Serialize)]
struct Count<'a> {
    r#type: &'a str,
    count: u64,
}

pub(super) fn json(actions: &TypeActions) -> impl Serialize {
    fn counts(values: &[TypeCount]) -> Vec<Count<'_>> {
        values.iter().map(|it| Count { r#type: &it.ty, count: it.count }).collect()
    }
    fn step(it: &TypeStep) -> Step<'_> {
        Step { from: &it.from, action: it.action.name(), to: counts(&it.to) }
    }
    let types = actions.types.iter().map(|it| Type {
        name: &it.name,
        steps: it.steps.iter().map(step).collect(),
        registers: counts(&it.registers),
    });
    Module { target: actions.target.name(), types: types.collect() }
}

pub(super) fn write_text(actions: &TypeActions, writer: &mut dyn Write) -> io::Result<()> {
    if actions.types.is_empty() {
        return writeln!(writer, "no function has a value");
    }
    actions.types.iter().try_for_each(|chain| writeln!(writer, "{chain}"))
}
