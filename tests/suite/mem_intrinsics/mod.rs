//! The `mem-intrinsics` pass: that it does what the calls did, and the code that it does it with.

mod accesses;
mod loops;
mod machine;
mod module;
mod program;

use lowerdb::{Options, Pass, Target};
use lowerdb_ir::Types;
use lowerdb_target::implied_data_layout;

use crate::support::facts::Facts;
use crate::support::shape::is_structured;
use crate::support::{alone, definitions, describe, llvm, load, lower, programs, rounds};
use machine::Machine;
use program::Program;

const DXIL: &str = "target triple = \"dxil-pc-shadermodel6.6-compute\"\n";

fn expanding(target: Option<Target>) -> Options {
    let mut options = Options::default();
    (options.target, options.passes) = (target, Some(vec![Pass::MemIntrinsics]));
    options
}

/// The lowered module, which LLVM accepts.
#[track_caller]
fn expand(text: &str) -> String {
    let lowered = lower(text, expanding(None));
    llvm::normal_form(&lowered);
    lowered
}

/// `items` come before a function of `body`, which has a few parameters to use.
fn module(items: &str, body: &str) -> String {
    format!("{items}\ndefine void @f(ptr %a, ptr %b, i64 %n, i8 %byte) {{\n{body}\nret void\n}}")
}

/// What becomes of a body, without its indentation.
#[track_caller]
fn expand_body(items: &str, body: &str) -> String {
    let lowered = expand(&module(items, body));
    let lines = definitions(&lowered)[0].lines().skip(1).map(str::trim_start);
    lines.take_while(|line| *line != "ret void").flat_map(|line| [line, "\n"]).collect()
}

/// The types that a body comes to store, with a run of equal ones as a count, and the branches between them as `|`.
#[track_caller]
fn stored(items: &str, body: &str) -> String {
    fn kind(line: &str) -> Option<&str> {
        let Some(store) = line.strip_prefix("store ") else { return line.starts_with("br ").then_some("|") };
        let value = store.rsplit_once(", ptr").unwrap().0;
        Some(value.split_once(" splat").or(value.rsplit_once(' ')).unwrap().0)
    }
    let lowered = expand_body(items, body);
    let kinds: Vec<_> = lowered.lines().filter_map(kind).collect();
    let runs = kinds.chunk_by(|a, b| a == b).map(|run| match run {
        [kind, _, ..] if *kind != "|" => format!("{}*{kind}", run.len()),
        _ => run[0].to_owned(),
    });
    runs.collect::<Vec<_>>().join(" ")
}

fn refusal(items: &str, body: &str) -> String {
    let (db, module) = load(&module(items, body), expanding(None));
    assert!(db.lower(module).is_err());
    describe(&db, module)
}

#[test]
fn self_checking_programs_still_pass() {
    for (source, &target) in programs("mem").iter().flat_map(|source| Target::ALL.iter().map(move |it| (source, it))) {
        let lowered = lower(source, expanding(Some(target)));
        assert!(!lowered.contains("@llvm.mem"));
        llvm::tool("lli", &[], &lowered).success();
    }
}

#[test]
fn any_call_touches_the_same_bytes_once_and_leaves_the_same_memory() {
    let (types, mut all) = (&Types::default(), String::new());
    let triples = ["nvptx64", "amdgcn-amd-amdhsa", "dxil-pc-shadermodel6.6-compute", "spirv32", "spirv-unknown-vulkan"];
    for (number, triple) in (0..).zip(triples) {
        let facts = Facts::new(types, &implied_data_layout(triple).unwrap());
        let seeds = (0..rounds(800)).map(|round| 5 * round + number);
        let programs: Vec<_> = seeds.map(|seed| Program::new(seed, &facts, number < 2)).collect();
        let functions: String = programs.iter().map(|it| &*it.text).collect();
        let lowered = expand(&format!("target triple = \"{triple}\"\n{functions}"));
        for (program, text) in programs.iter().zip(definitions(&lowered)) {
            let [before, after] = [&*program.text, text].map(|text| alone::parse(text, types));
            assert!(!text.contains("@llvm.mem") && is_structured(&after.body), "{text}");
            let most = program.most_count;
            for count in [0, 1, 3, 8, 13, most / 2, most].into_iter().filter(|&count| count <= most) {
                let [expected, found] = [&before, &after].map(|it| Machine::run(&facts, it, program, count));
                let is_same = found.memory == expected.memory && found.touched == expected.touched;
                assert!(is_same, "{triple}, with %n = {count} at {:?}:\n{}{text}", program.addresses, program.text);
            }
        }
        all += &lowered;
    }
    for made in ["Backward:", "Move:", "Fill:", "urem", "icmp sgt", "shufflevector", "load ptr", "load volatile <"] {
        assert!(all.contains(made), "no call gave `{made}`");
    }
}
