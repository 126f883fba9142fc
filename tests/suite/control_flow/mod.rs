//! Control flow on seeded random graphs: what the structurizer makes of them, and what the analyses say.

mod device;
mod interpreter;
mod program;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fastrand::Rng;
use lowerdb::{FunctionUniformity, Options};

use crate::support::{AMDGPU, definitions, llvm, load, lower, rounds, shape, structurizing};
use interpreter::{Program, Trace};
use program::{DECLARATIONS, Style};

const THREADS: u32 = 6;

/// A function `@fN` for each seed.
fn functions(count: u64, style: impl Fn(&mut Rng) -> Style) -> Vec<String> {
    let function = |seed| {
        let mut random = Rng::with_seed(seed);
        program::function(&format!("f{seed}"), style(&mut random), &mut random)
    };
    (0..rounds(count)).map(function).collect()
}

fn module(functions: &[String]) -> String {
    format!("{AMDGPU}{}{DECLARATIONS}", functions.concat())
}

/// For each seed, a module with one function of any style.
pub(crate) fn random_modules(count: u64) -> Vec<String> {
    functions(count, Style::any).chunks(1).map(module).collect()
}

#[track_caller]
fn assert_same_behaviour(source: &str, lowered: &str) {
    let [before, after] = [source, lowered].map(Program::parse);
    for (seed, thread) in (0..3).flat_map(|seed| (0..THREADS).map(move |thread| (seed, thread))) {
        let traces = [&before, &after].map(|program| program.run(seed, thread, |_| {}));
        // Which threads meet in an irreducible cycle is for the implementation to say.
        let [expected, found] = if before.is_reducible() { traces } else { traces.map(Trace::without_iterations) };
        assert!(expected.allows(&found), "{expected:?}\n{found:?}\n{source}\n{lowered}");
    }
    assert!(lowered.matches("@emit(").count() <= source.matches("@emit(").count(), "a call was copied:\n{lowered}");
}

#[test]
fn any_graph_is_structured_and_behaves_as_before() {
    let functions = functions(1500, Style::any);
    let lowered = lower(&module(&functions), structurizing(false));
    for (source, lowered) in functions.iter().zip(definitions(&lowered)) {
        assert!(shape::is_structured(&Program::parse(lowered).function.body), "{source}\n{lowered}");
        assert_same_behaviour(source, lowered);
    }
    llvm::normal_form(&lowered);
    assert!(lower(&lowered, structurizing(false)) == lowered, "a second run changed something");
    for made in ["Flow:", "Case:", "Dispatch:", "Return:", "Trap:", "select i1", "br i1 true", "xor i1"] {
        assert!(lowered.contains(made), "no graph called for `{made}`");
    }
}

#[test]
fn structured_functions_are_copied_from_the_source() {
    let functions = functions(1500, |random| Style { blocks: random.usize(2..8), ..Style::tame(random) });
    let lowered = lower(&module(&functions), structurizing(false));
    let pairs = functions.iter().zip(definitions(&lowered));
    let structured: Vec<_> =
        pairs.filter(|(source, _)| shape::is_structured(&Program::parse(source).function.body)).collect();
    assert!(structured.len() > 300);
    structured.into_iter().for_each(|(source, lowered)| assert_eq!(source.trim_end(), lowered));
}

#[test]
fn skipping_uniform_regions_keeps_behaviour_and_marks_only_uniform_branches() {
    let functions = functions(1500, Style::any);
    let lowered = lower(&module(&functions), structurizing(true));
    for (source, lowered) in functions.iter().zip(definitions(&lowered)) {
        assert_same_behaviour(source, lowered);
        let (program, marked) = (Program::parse(lowered), marked_blocks(lowered));
        assert_threads_agree(&program, lowered, |_| false, |block| marked.contains(block));
    }
    llvm::normal_form(&lowered);
    assert!(lowered.matches("!structurizecfg.uniform").count() > 1000);
}

/// The blocks of the source whose terminators have `!structurizecfg.uniform`.
fn marked_blocks(function: &str) -> BTreeSet<String> {
    let (mut block, mut marked) = ("", BTreeSet::new());
    for line in function.lines() {
        block = line.strip_suffix(':').unwrap_or(block);
        marked.extend(line.contains("!structurizecfg.uniform").then(|| format!("%{block}")));
    }
    marked
}

#[test]
fn the_skipped_regions_are_those_that_llvm_skips() {
    let source = module(&functions(1500, Style::tame));
    let (ours, theirs) =
        (lower(&source, structurizing(true)), llvm::after("structurizecfg<skip-uniform-regions>", &source));
    let (found, reference) = (uniformity(&source), llvm_divergence(&source));
    let (mut compared, mut mixed) = (0, 0);
    for ((ours, theirs), report) in definitions(&ours).into_iter().zip(definitions(&theirs)).zip(&found) {
        // LLVM misses some divergent phis, and then skips what it must not.
        if names(report) == reference[&report.name] {
            assert_eq!(marked_blocks(ours), marked_blocks(theirs), "{ours}\n{theirs}");
            compared += 1;
            mixed += usize::from(ours.contains("Flow") && ours.contains("!structurizecfg.uniform"));
        }
    }
    assert!(compared * 10 > found.len() * 9 && mixed > 100, "{compared} compared, {mixed} with both kinds of region");
}

fn uniformity(source: &str) -> Vec<FunctionUniformity> {
    let (db, module) = load(source, Options::default());
    db.uniformity(module, None).unwrap()
}

/// Values and blocks have different names here.
fn names(report: &FunctionUniformity) -> BTreeSet<String> {
    report.values.iter().chain(&report.branches).map(|it| it.name.clone()).collect()
}

/// LLVM's time for a report grows with the square of the module, so it is given a few functions at a time.
fn llvm_report(analysis: &str, source: &str) -> String {
    let report = |functions: &[&str]| {
        let piece = format!("{AMDGPU}{}\n{DECLARATIONS}", functions.join("\n"));
        let finished = llvm::tool("opt", &["-disable-output", &format!("-passes=print<{analysis}>")], &piece);
        assert_eq!(finished.status, Some(0), "{}", finished.stderr);
        finished.stderr
    };
    definitions(source).chunks(50).map(report).collect()
}

/// For each function its divergent values, and the blocks that end in a divergent branch.
fn llvm_divergence(source: &str) -> BTreeMap<String, BTreeSet<String>> {
    let report = llvm_report("uniformity", source);
    let function = |text: &str| {
        let (mut block, mut found) = ("", BTreeSet::new());
        for line in text.lines() {
            block = line.strip_prefix("BLOCK ").unwrap_or(block);
            match line.strip_prefix("  DIVERGENT:").and_then(|rest| rest.split_whitespace().next()) {
                Some("br" | "switch") => _ = found.insert(format!("%{block}")),
                Some(value) if value.starts_with('%') => _ = found.insert(value.to_owned()),
                _ => {}
            }
        }
        (text.split('\'').next().unwrap().to_owned(), found)
    };
    report.split("UniformityInfo for function '").skip(1).map(function).collect()
}

/// Threads that run a block in the same iteration of each cycle around it must agree on the values and branches named.
#[track_caller]
fn assert_threads_agree(
    program: &Program,
    text: &str,
    is_value: impl Fn(&str) -> bool,
    is_branch: impl Fn(&str) -> bool,
) {
    for seed in 0..3 {
        let mut seen = HashMap::new();
        for thread in 0..THREADS {
            program.run(seed, thread, |step| {
                let name = program.function.body.spelling(step.subject).to_string();
                if if step.subject.as_block().is_some() { is_branch(&name) } else { is_value(&name) } {
                    let first = *seen.entry((step.subject, step.iterations.to_vec())).or_insert(step.value);
                    assert!(first == step.value, "{name} differs in iterations {:?}:\n{text}", step.iterations);
                }
            });
        }
    }
}

#[test]
fn threads_agree_on_what_is_called_uniform() {
    let functions = functions(2000, Style::any);
    let (mut uniform, mut divergent) = (0, 0);
    for (source, report) in functions.iter().zip(uniformity(&module(&functions))) {
        let names = names(&report);
        assert_threads_agree(&Program::parse(source), source, |it| !names.contains(it), |it| !names.contains(it));
        (uniform, divergent) =
            (uniform + source.matches(" = ").count() - report.values.len(), divergent + report.values.len());
    }
    assert!(uniform > divergent / 2 && divergent > uniform / 4, "{uniform} uniform and {divergent} divergent values");
}

#[test]
fn reducible_graphs_diverge_where_llvm_says_and_seldom_elsewhere() {
    let source = module(&functions(1500, |random| Style { is_reducible: true, ..Style::any(random) }));
    let (reference, mut extra) = (llvm_divergence(&source), 0);
    for (report, text) in uniformity(&source).iter().zip(definitions(&source)) {
        let (ours, theirs) = (names(report), &reference[&report.name]);
        assert!(theirs.is_subset(&ours), "{:?} should diverge:\n{text}", theirs.difference(&ours));
        extra += usize::from(ours != *theirs);
    }
    assert!(extra * 50 < reference.len(), "{extra} functions have more than in LLVM");
}

#[test]
fn the_region_tree_is_llvms() {
    let source = module(&functions(3000, Style::any));
    let (db, handle) = load(&source, Options::default());
    let reference = llvm_report("regions", &source);
    let trees = db.regions(handle, None).unwrap();
    for ((tree, reference), text) in
        trees.iter().zip(reference.split("Region Tree for function").skip(1)).zip(definitions(&source))
    {
        let name = |block: usize| &tree.blocks[block].name[1..];
        let line = |it: &lowerdb::Region| {
            format!("[{}] {} => {}", it.depth, name(it.entry), it.exit.map_or("<Function Return>", name))
        };
        let expected: BTreeSet<_> =
            reference.lines().map(str::trim).filter(|it| it.starts_with('[')).map(str::to_owned).collect();
        assert_eq!(tree.regions.iter().map(line).collect::<BTreeSet<_>>(), expected, "{text}");
    }
    assert!(trees.iter().filter(|tree| tree.regions.iter().any(|it| it.depth > 2)).count() > 100);
}
