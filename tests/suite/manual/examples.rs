//! Runs the blocks of each page in order, in a folder with a copy of `examples`.
//!
//! A block is checked, or one of the tables here says why not. Any other fails the test.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::assert_no_faults;
use super::page::{Block, Page};
use crate::support::path;
use crate::support::process::{piped, run};
use crate::support::vulkan::on_lavapipe;

/// Each with the test that runs its examples.
const PAGES_TESTED_ELSEWHERE: [(&str, &str); 2] =
    [("docs/languages.md", "vulkan::examples"), ("docs/build-systems.md", "the test of build systems")];

/// By page, and by how the block begins.
const BLOCKS_NOT_RUN: [(&str, &str, &str); 8] = [
    ("docs/architecture.md", "Bucket (input", "a diagram"),
    ("docs/commands.md", "lowerdb check   FILE", "the synopsis, which is compared with --help"),
    ("docs/commands.md", "error: %index has type", "it shows a form, of a file that is not there"),
    ("docs/spirv.md", "error: OpenCL has no recursion", "it shows a form, of a file that is not there"),
    ("docs/editors.md", "vim.", "`cargo xtask neovim` runs it"),
    ("docs/editors.md", "[language-server", "the tests do not install Helix"),
    ("docs/library.md", "$ cargo run", "the example's own test compares it"),
    ("docs/rebuilds.md", "$ lowerdb lower --watch", "it waits for saves and shows times; `watch` tests those"),
];

/// A pipeline is run up to the first program that is none of these, such as cargo, npm or Graphviz.
const PROGRAMS: [&str; 3] = ["lowerdb", "clang", "head"];

/// The page whose Rust the package `lowerdb` runs as doctests.
const RUST_PAGE: &str = "docs/library.md";

struct Reader {
    folder: tempfile::TempDir,
    /// By the last command that was run to its end.
    printed: Option<String>,
    /// Of each kind of check.
    counts: BTreeMap<&'static str, usize>,
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy(&from, &to) } else { _ = fs::copy(from, to).unwrap() }
    }
}

impl Reader {
    /// Gives the faults, and how many checks of each kind it has made.
    fn read(page: &Page) -> (Vec<String>, BTreeMap<&'static str, usize>) {
        let mut reader = Self { folder: tempfile::tempdir().unwrap(), printed: None, counts: BTreeMap::new() };
        copy(&path("examples"), &reader.folder.path().join("examples"));
        let mut faults = Vec::new();
        for (index, block) in page.blocks.iter().enumerate() {
            let is_excused = BLOCKS_NOT_RUN.iter().any(|it| it.0 == page.name && block.text.starts_with(it.1));
            if !is_excused && let Err(fault) = reader.check(page, index) {
                faults.push(format!("{}:{}: {fault}", page.name, block.line));
            }
        }
        (faults, reader.counts)
    }

    fn count(&mut self, kind: &'static str) {
        *self.counts.entry(kind).or_default() += 1;
    }

    fn check(&mut self, page: &Page, index: usize) -> Result<(), String> {
        let is_output = |index: usize| {
            let shows_output = |block: &Block| block.language == "text" && block.is_adjacent;
            page.blocks.get(index).is_some_and(shows_output) && page.blocks[index - 1].language == "sh"
        };
        let Block { language, text, .. } = &page.blocks[index];
        let joined = text.replace("\\\n", "");
        match &**language {
            "sh" => {
                let (commands, shown) = (joined.lines().collect::<Vec<_>>(), is_output(index + 1));
                let (last, earlier) = commands.split_last().ok_or("it is empty")?;
                earlier.iter().try_for_each(|command| self.run(command, None))?;
                self.run(last, shown.then(|| &*page.blocks[index + 1].text))
            }
            "text" if is_output(index) => Ok(()),
            "console" => {
                let session =
                    joined.strip_prefix("$ ").ok_or("it does not begin with a prompt")?.replace("\n$ ", "\n\0");
                let mut steps = session.split('\0').filter_map(|step| step.split_once('\n'));
                steps.try_for_each(|(command, shown)| self.run(command, Some(shown)))
            }
            "llvm" if text.lines().any(|line| line.starts_with("define ")) => {
                self.count("modules");
                let checked = piped("check -", text);
                if checked.status == Some(0) { Ok(()) } else { Err(checked.stderr) }
            }
            "llvm" => {
                self.count("excerpts");
                let is_printed = self.printed.as_ref().is_some_and(|printed| printed.contains(text));
                if is_printed { Ok(()) } else { Err("the command before it does not print this".to_owned()) }
            }
            "json" => {
                self.count("JSON");
                serde_json::from_str::<serde_json::Value>(text).map(drop).map_err(|error| error.to_string())
            }
            "rust" if page.name == RUST_PAGE => {
                self.count("doctests");
                Ok(())
            }
            _ => {
                Err(format!("nothing checks this `{language}` block; make it an example, or add it to BLOCKS_NOT_RUN"))
            }
        }
    }

    /// It must succeed, unless the page shows its error.
    fn run(&mut self, line: &str, shown: Option<&str>) -> Result<(), String> {
        let line = line.replace("cargo run --release --", "lowerdb");
        let words = shlex::split(&line).ok_or("a quote is not closed")?;
        let (mut stdout, mut stderr) = (String::new(), String::new());
        for stage in words.split(|word| word == "|") {
            let Some((program, arguments)) = stage.split_first().filter(|it| PROGRAMS.contains(&&**it.0)) else {
                return shown.map_or(Ok(()), |_| Err(format!("`{line}` is not run, so its output is not checked")));
            };
            let mut command = match &**program {
                "lowerdb" => on_lavapipe(self.folder.path(), ""),
                "clang" => Command::new(xtask::llvm_tool("clang")),
                other => Command::new(other),
            };
            let finished = run(command.args(arguments).current_dir(self.folder.path()), &stdout);
            self.count("commands");
            if finished.status != Some(i32::from(shown.is_some_and(|shown| shown.contains("error: ")))) {
                return Err(format!("`{line}` ends with {:?}:\n{}", finished.status, finished.stderr));
            }
            (stdout, stderr) = (finished.stdout, stderr + &finished.stderr);
        }
        let printed = self.printed.insert(stdout + &stderr);
        match shown {
            Some(shown) if shown != printed => return Err(format!("`{line}` prints:\n{printed}")),
            Some(_) => self.count("outputs"),
            None => {}
        }
        Ok(())
    }
}

#[test]
fn each_example_does_what_its_page_shows() {
    let (pages, mut faults, mut totals) = (Page::all(), Vec::new(), BTreeMap::<_, usize>::new());
    for page in pages.iter().filter(|page| PAGES_TESTED_ELSEWHERE.iter().all(|it| it.0 != page.name)) {
        let (found, counts) = Reader::read(page);
        faults.extend(found);
        counts.into_iter().for_each(|(kind, count)| *totals.entry(kind).or_default() += count);
    }
    for (name, beginning, _) in BLOCKS_NOT_RUN {
        let blocks = pages.iter().filter(|page| page.name == name).flat_map(|page| &page.blocks);
        if blocks.filter(|block| block.text.starts_with(beginning)).count() != 1 {
            faults.push(format!("{name}: the excuse for `{beginning}` must fit one block"));
        }
    }
    assert_no_faults(&faults);
    for (kind, least) in [("commands", 20), ("outputs", 8), ("excerpts", 4), ("JSON", 6), ("doctests", 2)] {
        assert!(totals.get(kind) >= Some(&least), "{totals:?}");
    }
}

#[test]
fn each_kind_of_wrong_example_is_found() {
    let faults = |blocks: &str| Reader::read(&Page::parse("page.md", &blocks.replace('~', "```"))).0.concat();
    assert_eq!(faults("~llvm\ndefine i8 @f() { ret i8 0 }\n~\n~console\n$ lowerdb check examples/blur.ll\n~"), "");
    for (blocks, fault) in [
        ("~sh\nlowerdb check missing.ll\nlowerdb check examples/blur.ll\n~", "ends with Some(1)"),
        ("Try `lowerdb check examples/blur.ll --missing`.", "ends with Some(2)"),
        ("~sh\nlowerdb check examples/blur.ll\n~\n\n~text\nfine\n~", "prints:"),
        ("~console\n$ lowerdb check examples/blur.ll\n$ lowerdb --version\nlowerdb 0\n~", "--version` prints:"),
        ("~console\n$ make\ndone\n~", "is not run"),
        ("`lowerdb lower examples/blur.ll` gives\n~llvm\n  ret i7 0\n~", "does not print this"),
        ("~llvm\ndefine i8 @f() { ret i8 %x }\n~", "%x is not defined"),
        ("~json\n{\"a\": 1,}\n~", "trailing comma"),
        ("~text\nsome output\n~", "nothing checks"),
        ("~rust\nlet x = 1;\n~", "nothing checks"),
    ] {
        assert!(faults(blocks).contains(fault), "{blocks}\n{}", faults(blocks));
    }
}
