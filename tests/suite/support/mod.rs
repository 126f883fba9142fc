//! Short ways to ask the library, the executable and LLVM.

pub(crate) mod alone;
pub(crate) mod client;
pub(crate) mod damage;
pub(crate) mod device;
pub(crate) mod facts;
pub(crate) mod folder;
pub(crate) mod html;
pub(crate) mod large;
pub(crate) mod llvm;
pub(crate) mod opencl;
pub(crate) mod process;
pub(crate) mod random_types;
pub(crate) mod shape;
pub(crate) mod vulkan;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use lowerdb::{Config, Database, Module, Options, Pass, Severity, Target};

pub(crate) const NVPTX: &str = "target triple = \"nvptx64-nvidia-cuda\"\n";
pub(crate) const AMDGPU: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";
pub(crate) const EXAMPLE: &str = include_str!("../../../examples/reduce.ll");

/// A file of the repository.
pub(crate) fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(relative)
}

/// The modules in `tests/language`, each with its name.
pub(crate) fn language_samples() -> Vec<(String, String)> {
    files_in("tests/language")
}

fn files_in(folder: &str) -> Vec<(String, String)> {
    let files = std::fs::read_dir(path(folder)).unwrap().map(Result::unwrap);
    let mut samples: Vec<_> = files
        .map(|file| (file.file_name().into_string().unwrap(), std::fs::read_to_string(file.path()).unwrap()))
        .collect();
    samples.sort();
    assert!(!samples.is_empty());
    samples
}

/// The self-checking programs in `tests/programs` whose names begin alike. Each returns 0.
pub(crate) fn programs(prefix: &str) -> Vec<String> {
    let files = files_in("tests/programs").into_iter().filter(|(name, _)| name.starts_with(prefix));
    let programs: Vec<_> = files.map(|(_, text)| text).collect();
    assert!(!programs.is_empty());
    programs
}

/// The text of each function that lowerdb has printed, or that is laid out alike.
pub(crate) fn definitions(module: &str) -> Vec<&str> {
    module
        .match_indices("define ")
        .map(|(start, _)| &module[start..start + module[start..].find("\n}").unwrap() + 2])
        .collect()
}

pub(crate) fn load(text: &str, options: Options) -> (Database, Module) {
    let mut db = Database::new();
    let module = db.add_module(text, options);
    (db, module)
}

/// The text of a file, or why it has none.
pub(crate) fn decode(file: &[u8]) -> Result<String, String> {
    Database::new().decode(file).map(String::from).map_err(|error| error.to_string())
}

/// An empty database that keeps statistics.
pub(crate) fn counting() -> Database {
    let mut config = Config::default();
    config.statistics = true;
    Database::with_config(config)
}

pub(crate) fn for_target(target: Target) -> Options {
    let mut options = Options::default();
    options.target = Some(target);
    options
}

pub(crate) fn without_passes(reprint: bool) -> Options {
    let mut options = Options::default();
    (options.passes, options.reprint) = (Some(Vec::new()), reprint);
    options
}

pub(crate) fn structurizing(skip_uniform_regions: bool) -> Options {
    let mut options = Options::default();
    (options.passes, options.skip_uniform_regions) = (Some(vec![Pass::Structurize]), skip_uniform_regions);
    options
}

#[track_caller]
pub(crate) fn lower(text: &str, options: Options) -> String {
    let (db, module) = load(text, options);
    match db.lower(module) {
        Ok(output) => output.to_string(),
        Err(error) => panic!("{error}:\n{}", describe(&db, module)),
    }
}

/// One line for each diagnostic: its position, the text that it underlines, and its message.
pub(crate) fn messages(text: &str) -> String {
    let (db, module) = load(text, Options::default());
    describe(&db, module)
}

/// A panic that the library has caught must not pass for a refusal.
pub(crate) fn describe(db: &Database, module: Module) -> String {
    let mut lines = String::new();
    for it in db.diagnostics(module) {
        assert!(!it.message.starts_with("internal error"), "{}", it.message);
        let (fault, kind) = (&it.excerpt[it.highlight], if it.severity == Severity::Error { "" } else { "warning: " });
        writeln!(lines, "{}:{} <{fault}> {kind}{}", it.start.line, it.start.column, it.message).unwrap();
    }
    lines
}

/// Shows the first line that differs, since whole modules are too long to compare by eye.
#[track_caller]
pub(crate) fn assert_same(what: &str, found: &str, expected: &str) {
    let difference = found.lines().zip(expected.lines()).find(|(found, expected)| found != expected);
    if let Some((found, expected)) = difference {
        panic!("{what}:\n   found: {found}\nexpected: {expected}");
    }
    assert!(found == expected, "{what}: {} bytes instead of {}", found.len(), expected.len());
}

/// A module of kernels `@kernel0`, ..., in which each adds its own number to its thread's id.
pub(crate) fn kernels(count: usize) -> String {
    let mut text = format!("{NVPTX}%cell = type {{ i32 }}\n");
    for number in 0..count {
        text += &format!(
            "define ptx_kernel void @kernel{number}(ptr %out) #0 {{
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %sum = add i32 %id, {number}
  %field = getelementptr %cell, ptr %out, i32 %id, i32 0
  store i32 %sum, ptr %field, !note !0
  ret void
}}
"
        );
    }
    text + "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()\nattributes #0 = { \"nvvm.maxntid\"=\"64\" }\n!0 = !{}\n"
}

/// How many seeds a property test tries.
pub(crate) fn rounds(usual: u64) -> u64 {
    std::env::var("LOWERDB_TEST_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}
