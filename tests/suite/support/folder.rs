//! A folder of its own for each test of the executable.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use super::EXAMPLE;
use super::process::{Finished, lowerdb, run};

pub(crate) const BROKEN: &str = "define i32 @f(i32 %x) {\n\t%sum = add i32 %x, %missing\n\tret i32 %sum\n}\n";

pub(crate) struct Folder(TempDir);

impl Folder {
    /// With `good.ll`, `broken.ll`, and an `out.ll` that holds "old".
    pub(crate) fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        [("good.ll", EXAMPLE), ("broken.ll", BROKEN), ("out.ll", "old")].iter().for_each(|it| folder.write(it.0, it.1));
        folder
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn join(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.join(name), content).unwrap();
    }

    /// Whoever opens one end of it waits until the other is opened.
    #[cfg(unix)]
    pub(crate) fn make_pipe(&self, name: &str) {
        run(std::process::Command::new("mkfifo").arg(self.join(name)), "").success();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.join(name)).unwrap()
    }

    /// The names in a folder within this one, in order.
    pub(crate) fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.join(name)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The finished lines of a file of JSON objects.
    pub(crate) fn json_lines(&self, name: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.join(name)).unwrap_or_default();
        let lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        lines.map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub(crate) fn run(&self, arguments: &str) -> Finished {
        run(&mut lowerdb(self.path(), arguments), "")
    }
}
