//! The `legalize-types` pass: that it computes what the source did, and the code that it does it with.

mod code;
mod device;
mod lanes;
mod legality;
mod machine;
mod machine_calls;
mod module;
mod program;
mod refusals;

use std::collections::HashMap;

use fastrand::Rng;
use lowerdb::{Options, Pass, Target};
use lowerdb_ir::{Function, Types};
use num_bigint::BigInt;

use crate::support::facts::Facts;
use crate::support::{alone, definitions, llvm, lower, programs, rounds};
use machine::Machine;
use program::{INPUT_BYTES, MEMORY_BYTES, Program};

const LAYOUT: &str = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64";

fn legalizing(target: Target) -> Options {
    let mut options = Options::default();
    (options.target, options.passes) = (Some(target), Some(vec![Pass::LegalizeTypes]));
    options
}

fn legalizing_and_structurizing(target: Target) -> Options {
    let mut options = legalizing(target);
    options.passes = Some(vec![Pass::LegalizeTypes, Pass::Structurize]);
    options
}

/// The lowered module, which LLVM accepts.
#[track_caller]
fn legalize(target: Target, items: &str) -> String {
    let lowered = lower(&format!("target datalayout = \"{LAYOUT}\"\n{items}"), legalizing(target));
    llvm::normal_form(&lowered);
    lowered.split_once('\n').unwrap().1.into()
}

#[test]
fn self_checking_programs_still_pass() {
    for (source, &target) in programs("types").iter().flat_map(|source| Target::ALL.iter().map(move |it| (source, it)))
    {
        let lowered = lower(source, legalizing(target));
        let finished = llvm::tool("lli", &[], &lowered);
        assert_eq!(finished.status, Some(0), "{target}: {}\n{lowered}", finished.stderr);
    }
}

/// Runs of bytes that provoke carries, overflows, ties and NaNs, between random ones.
fn input(random: &mut Rng) -> Vec<Option<bool>> {
    let (mut bytes, edges) = (Vec::new(), random.u32(..4));
    while bytes.len() < INPUT_BYTES as usize {
        let (edge, len) = (
            random.choice([0, 0, 0xff, 0xff, 0x80, 0x7f, 1, 0x43]).unwrap(),
            random.choice([1, 1, 2, 3, 7, 8, 16]).unwrap(),
        );
        let is_edge = random.u32(..4) < edges;
        bytes.extend((0..len).map(|_| if is_edge { edge } else { random.u8(..) }));
    }
    bytes.resize(MEMORY_BYTES as usize, 0x5a);
    bytes.iter().flat_map(|byte| (0..8).map(move |bit| Some(byte >> bit & 1 == 1))).collect()
}

fn machine<'a>(
    facts: &'a Facts,
    (function, symbols): &'a (Function, Vec<String>),
    program: &Program,
    seed: u64,
) -> Machine<'a> {
    let (memory, touched) = (input(&mut Rng::with_seed(seed)), Default::default());
    let mut machine = Machine { facts, function, symbols, is_source: false, memory, touched, values: HashMap::new() };
    let given = program.boundary.map(|_| machine.load(function.body.params.values().nth(1).unwrap().ty, 0));
    let arguments = [vec![Some(BigInt::ZERO)]].into_iter().chain(given);
    machine.values.extend(function.body.params.keys().map(Into::into).zip(arguments));
    machine
}

fn refines<T: PartialEq>(found: &[Option<T>], expected: &[Option<T>]) -> Option<usize> {
    found.iter().zip(expected).position(|(found, expected)| expected.is_some() && found != expected)
}

#[test]
fn any_program_gives_the_same_values_with_no_more_poison_and_no_other_bytes() {
    let types = &Types::default();
    let (facts, all) = (&Facts::new(types, LAYOUT), (0..rounds(400)).map(Program::new).collect::<Vec<_>>());
    let source = format!(
        "target datalayout = \"{LAYOUT}\"\ndeclare void @echo()\n{}",
        all.iter().map(|it| &*it.text).collect::<String>()
    );
    let runs = Target::ALL.iter().map(|&target| (target, legalizing(target)));
    let (targets, outputs): (Vec<_>, Vec<_>) = runs
        .chain([Target::Dxil, Target::Vulkan].map(|target| (target, legalizing_and_structurizing(target))))
        .map(|(target, options)| (target, lower(&source, options)))
        .unzip();
    let mut outputs: Vec<_> =
        outputs.iter().inspect(|text| _ = llvm::normal_form(text)).map(|text| definitions(text).into_iter()).collect();
    let mut undefined = 0;
    for (program, number) in all.iter().zip(0..) {
        let texts: Vec<_> = outputs.iter_mut().map(|it| it.next().unwrap()).collect();
        let parse = |text| alone::parse_with_symbols(text, types);
        let (before, after) = (parse(&program.text), texts.iter().copied().map(parse).collect::<Vec<_>>());
        for seed in 4 * number..4 * number + 4 {
            let mut expected = Machine { is_source: true, ..machine(facts, &before, program, seed) };
            let Ok(result) = expected.run() else {
                undefined += 1;
                continue;
            };
            for ((&target, text), after) in targets.iter().zip(&texts).zip(&after) {
                let mut found = machine(facts, after, program, seed);
                let fault = match found.run() {
                    Err(lanes::Undefined(why)) => why.into(),
                    Ok(found) if let Some(lane) = refines(&found, &result) => {
                        format!("lane {lane} of the result differs")
                    }
                    _ if let Some(bit) = refines(&found.memory, &expected.memory) => {
                        format!("byte {} differs", bit / 8)
                    }
                    _ if !found.touched[0].is_subset(&expected.touched[0]) => "it reads other bytes".into(),
                    _ if found.touched[1] != expected.touched[1] => "it writes other bytes".into(),
                    _ => match legality::check(types, target, &after.0, program.boundary.is_some()) {
                        Ok(()) => continue,
                        Err(fault) => fault,
                    },
                };
                panic!("{target}, input {seed}: {fault}\n{}{text}", program.text);
            }
        }
    }
    assert!(undefined < all.len() / 10 + 1, "{undefined} runs were undefined");
}
