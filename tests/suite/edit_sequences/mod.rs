//! Seeded sequences of edits, through broken states too. Every answer must be that of a new database, byte for byte.
//!
//! A new pass or analysis is covered once [`Answers`] asks for it, and `program.rs` gives it something to do.

mod program;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use lowerdb::{
    Database, Diagnostic, Error, FunctionRanges, FunctionRegions, FunctionUniformity, Layouts, Module, Options, Pass,
    Target, TypeActions,
};

use crate::support::damage::{Edit, damage};
use crate::support::{EXAMPLE, counting, kernels, language_samples, load, rounds};
use program::Program;

#[derive(Debug, PartialEq)]
struct Answers {
    functions: Vec<(String, Results)>,
    diagnostics: Vec<Diagnostic>,
    whole: Results,
}

/// For one function, or for all.
#[derive(Debug, PartialEq)]
struct Results {
    lowered: Result<String, Error>,
    ranges: Result<Vec<FunctionRanges>, Error>,
    uniformity: Result<Vec<FunctionUniformity>, Error>,
    regions: Result<Vec<FunctionRegions>, Error>,
    layouts: Result<Layouts, Error>,
    type_actions: Result<TypeActions, Error>,
}

impl Answers {
    fn of(db: &Database, module: Module) -> Self {
        let results = |lowered, name| Results {
            lowered,
            ranges: db.ranges(module, name),
            uniformity: db.uniformity(module, name),
            regions: db.regions(module, name),
            layouts: db.layouts(module, name),
            type_actions: db.type_actions(module, name),
        };
        let one = |name| results(db.lower_function(module, name), Some(name));
        let answers = Self {
            functions: db.functions(module).map(|name| (name.to_owned(), one(name))).collect(),
            diagnostics: db.diagnostics(module),
            whole: results(db.lower(module).map(|it| it.to_string()), None),
        };
        if let (Ok(output), Some((_, function))) = (&answers.whole.lowered, answers.functions.last()) {
            assert!(output.contains(function.lowered.as_ref().unwrap()));
        }
        answers
    }
}

/// A database, with the text and options that it should have.
struct Subject {
    db: Database,
    module: Module,
    text: String,
    options: Options,
}

impl Subject {
    fn new(text: String, options: Options) -> Self {
        let mut db = counting();
        Self { module: db.add_module(&text, options.clone()), db, text, options }
    }

    /// As a range or as a whole text. Gives the edit that undoes it.
    fn edit(&mut self, edit: &Edit, random: &mut Rng) -> Edit {
        let undo = edit.apply(&mut self.text);
        if random.u8(..4) == 0 {
            assert_eq!(self.db.set_source(self.module, &self.text), edit.inserted != undo.inserted);
        } else {
            self.db.edit(self.module, edit.removed.clone(), &edit.inserted).unwrap();
        }
        undo
    }

    fn set_text(&mut self, text: &str, random: &mut Rng) {
        self.edit(&Edit::between(&self.text, text), random);
    }

    fn assert_as_new(&self) -> Answers {
        let ((fresh, module), found) = (load(&self.text, self.options.clone()), Answers::of(&self.db, self.module));
        assert_eq!(found, Answers::of(&fresh, module));
        found
    }

    /// Asks for a part of the answers, changes the options or goes on in another database, as a user may between edits.
    fn wander(&mut self, random: &mut Rng) {
        let (db, module) = (&mut self.db, self.module);
        let name = random.choice(db.functions(module).collect::<Vec<_>>()).unwrap_or_default().to_owned();
        match random.u8(..12) {
            0 => _ = db.diagnostics(module),
            1 => _ = db.lower(module),
            2 => _ = db.lower_function(module, &name),
            3 => _ = db.ranges(module, Some(&name)),
            4 => {
                self.options.target = *random.choice(&[None, Some(Target::Dxil), Some(Target::Amdgpu)]).unwrap();
                self.options.passes = random.choice([None, None, Some(Vec::new()), Some(Pass::ALL.to_vec())]).unwrap();
                (self.options.skip_uniform_regions, self.options.reprint) = (random.bool(), random.bool());
                db.set_options(module, self.options.clone());
            }
            5 => {
                db.remove_module(module);
                self.module = db.add_module(&self.text, self.options.clone());
            }
            6 => _ = db.uniformity(module, Some(&name)),
            _ => {}
        }
    }

    /// Goes on in a new database that has this one's cache, with a text that may have changed meanwhile.
    fn restart(&mut self, text: String) {
        let cache = self.db.export_cache(self.module);
        *self = Self::new(text, self.options.clone());
        self.db.import_cache(self.module, &cache);
    }

    /// As a watcher builds. Gives the functions that it lowered.
    fn build(&self) -> (Result<String, Error>, BTreeSet<String>) {
        let output = self.db.lower(self.module).map(|output| output.to_string());
        self.db.diagnostics(self.module);
        (output, self.db.take_statistics().lowered)
    }
}

fn for_each_seed(name: &str, usual: u64, start: impl Fn(&mut Rng) -> Subject, mut run: impl FnMut(&mut Subject, Rng)) {
    for seed in 0..rounds(usual) {
        let mut subject = start(&mut Rng::with_seed(seed));
        let outcome = catch_unwind(AssertUnwindSafe(|| run(&mut subject, Rng::with_seed(seed))));
        assert!(outcome.is_ok(), "{name} with seed {seed}:\n{}", subject.text);
    }
}

fn model(random: &mut Rng) -> Subject {
    let (text, mut options) = (Program::random(random).text(), Options::default());
    (options.passes, options.skip_uniform_regions) = (Some(Pass::ALL.to_vec()), random.bool());
    Subject::new(text, options)
}

/// Damages a text and mends it again, a few edits deep. Gives how many of the versions could be lowered.
fn damage_and_undo(subject: &mut Subject, steps: usize, random: &mut Rng) -> usize {
    let (mut undos, mut lowered) = (Vec::new(), 0);
    for _ in 0..steps {
        if random.usize(..3) < undos.len() {
            subject.edit(&undos.pop().unwrap(), random);
        } else {
            undos.push(subject.edit(&damage(&subject.text, random), random));
        }
        subject.wander(random);
        if random.u8(..4) > 0 {
            lowered += usize::from(subject.assert_as_new().whole.lowered.is_ok());
        }
    }
    lowered
}

#[test]
fn damage_to_any_construct() {
    let (mut samples, mut lowered) = (language_samples(), 0);
    samples.push(("example".into(), EXAMPLE.into()));
    samples.push(("example on one line".into(), EXAMPLE.split_once('\n').unwrap().1.replace('\n', " ")));
    for (name, sample) in samples {
        let mut options = Options::default();
        options.target = Some(Target::Nvptx);
        let start = |_: &mut Rng| Subject::new(sample.clone(), options.clone());
        for_each_seed(&name, 12, start, |subject, mut random| lowered += damage_and_undo(subject, 20, &mut random));
    }
    assert!(lowered > 100, "{lowered}");
}

/// Several chunks for the threads, and runs of metadata that fill several segments.
#[test]
fn damage_to_a_large_module() {
    let nodes: String = (1..1500).map(|number| format!("!{number} = !{{!\"{:80}\", !{}}}\n", "", number - 1)).collect();
    let text = kernels(80).replace("  ret", &format!("  ;{:2500}\n  ret", "")) + &nodes;
    let start = |_: &mut Rng| Subject::new(text.clone(), Options::default());
    for_each_seed("large", 4, start, |subject, mut random| _ = damage_and_undo(subject, 20, &mut random));
}

#[test]
fn changes_to_a_program_between_damage_options_and_restarts() {
    for_each_seed("program", 40, model, |subject, mut random| {
        let mut program = Program::random(&mut random);
        for _ in 0..15 {
            program.change(&mut random);
            match random.u8(..6) {
                0 => subject.restart(program.text()),
                _ => subject.set_text(&program.text(), &mut random),
            }
            subject.wander(&mut random);
            subject.assert_as_new();
            if random.u8(..3) == 0 {
                let undo = subject.edit(&damage(&subject.text, &mut random), &mut random);
                subject.assert_as_new();
                subject.edit(&undo, &mut random);
                _ = subject.db.lower(subject.module);
            }
        }
    });
}

/// The name of the last definition that begins at or before an offset.
fn enclosing_function(text: &str, offset: usize) -> &str {
    let starts = text.match_indices("\ndefine ").map(|(newline, _)| newline).take_while(|&newline| newline < offset);
    let name = starts.last().and_then(|start| text[start..].split_once('@')?.1.split_once('('));
    name.map_or("", |(name, _)| name)
}

/// The model says what each function depends on, and which bound reaches it. A function that was damaged may be
/// lowered once it is mended.
#[test]
fn exactly_the_functions_whose_dependencies_changed_are_lowered() {
    let (mut inherited, mut mended) = (0, 0);
    for_each_seed("program", 60, model, |subject, mut random| {
        let mut program = Program::random(&mut random);
        assert_eq!(subject.build().1, program.dependencies().into_keys().collect());
        let mut seen: BTreeSet<_> = program.dependencies().into_values().collect();
        // These have been lowered in versions that the model knows nothing of.
        let mut strays = BTreeSet::new();
        for _ in 0..30 {
            let mut before = program.dependencies();
            if random.u8(..4) == 0 {
                let mut break_once = |subject: &mut Subject, random: &mut Rng| {
                    let edit = damage(&subject.text, random);
                    before.remove(enclosing_function(&subject.text, edit.removed.start.saturating_sub(1)));
                    before.remove(enclosing_function(&subject.text, edit.removed.end));
                    subject.edit(&edit, random)
                };
                let undo = break_once(subject, &mut random);
                let (output, lowered) = subject.build();
                strays.extend(lowered);
                mended += usize::from(output.is_err());
                // Damage that happens to be valid is a version like any other.
                if output.is_ok() {
                    subject.edit(&undo, &mut random);
                    strays.extend(subject.build().1);
                } else if random.bool() {
                    break_once(subject, &mut random);
                }
            }
            program.change(&mut random);
            subject.db.set_source(subject.module, program.text());
            subject.text = program.text();
            let (output, lowered) = subject.build();
            for (name, dependencies) in program.dependencies() {
                let (has_changed, is_new) = (before.get(&name) != Some(&dependencies), seen.insert(dependencies));
                assert!(has_changed || !lowered.contains(&name), "{name} was lowered for nothing");
                assert!(!is_new || lowered.contains(&name) || strays.contains(&name), "{name} was not lowered");
            }
            for (name, bound) in program.bounds() {
                let mut definitions = output.as_ref().unwrap().split("\ndefine ").skip(1);
                let text = definitions.find(|it| it.lines().next().unwrap().contains(&format!("@{name}("))).unwrap();
                let range = text.split_once("call range(i32 0, ").map(|(_, rest)| rest.split_once(')').unwrap().0);
                assert_eq!(range.map(|high| high.parse().unwrap()), bound, "{name}");
                inherited += usize::from(bound.is_some() && text.starts_with("internal"));
            }
        }
    });
    assert!(inherited > 500 && mended > 100, "{inherited} inherited bounds, and {mended} versions mended");
}
