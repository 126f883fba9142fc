//! What a build did, for `--stats` and for the watcher's line.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use lowerdb::{Binary, Statistics};
use serde::Serialize;

use crate::messages::{MessageFormat, counted, file_name};
use crate::session::Tally;
use crate::{Failure, is_standard, progress};

pub(crate) struct Build<'a> {
    pub file: &'a Path,
    /// From 1, for each file.
    pub revision: u64,
    pub tally: Tally,
    /// From reading the input until the output is in place.
    pub elapsed: Duration,
    pub functions: usize,
    pub items: Option<Items>,
    pub statistics: Statistics,
}

/// What the duplicates tracker did.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Items {
    requested: u64,
    merged: u64,
    declared: u64,
}

impl Items {
    pub(crate) fn of(binary: &Binary) -> Self {
        let (requested, declared) = binary.item_counts();
        Self { requested, merged: requested - declared, declared }
    }
}

#[derive(Serialize)]
struct Line<'a> {
    revision: u64,
    #[serde(flatten)]
    tally: Tally,
    elapsed_ms: f64,
    functions: usize,
    checked: u64,
    lowered: &'a BTreeSet<String>,
    executed: &'a BTreeMap<String, u64>,
    validated: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Items>,
    file: Cow<'a, str>,
}

impl Build<'_> {
    fn elapsed_ms(&self) -> f64 {
        self.elapsed.as_micros() as f64 / 1000.0
    }

    pub(crate) fn summary(&self, is_lowering: bool) -> String {
        let Statistics { checked, lowered, .. } = &self.statistics;
        let (verb, count) = if is_lowering { ("lowered", lowered.len() as u64) } else { ("checked", *checked) };
        let work = format!("{verb} {count} of {} in {:.1} ms", counted(self.functions, "function"), self.elapsed_ms());
        match self.tally.errors {
            0 => work,
            errors if is_lowering => format!("{work}; {}, so the output stays as it was", counted(errors, "error")),
            errors => format!("{work}; {}", counted(errors, "error")),
        }
    }
}

pub(crate) struct StatsFile<'a> {
    path: &'a Path,
    writer: Box<dyn Write + Send>,
    messages: MessageFormat,
}

fn refuse(path: &Path, messages: MessageFormat, error: &io::Error) -> Failure {
    messages.error(Some(path).filter(|path| !is_standard(path)), &format!("cannot write the statistics: {error}"));
    Failure::Input
}

impl<'a> StatsFile<'a> {
    pub(crate) fn open(path: &'a Path, messages: MessageFormat) -> Result<Self, Failure> {
        let writer: Box<dyn Write + Send> = match is_standard(path) {
            true => Box::new(io::stdout()),
            false => Box::new(
                File::options().append(true).create(true).open(path).map_err(|it| refuse(path, messages, &it))?,
            ),
        };
        Ok(Self { path, writer, messages })
    }

    /// In one write, so that the lines of processes that share the file do not mix.
    pub(crate) fn append(&mut self, build: &Build) -> Result<(), Failure> {
        let Statistics { checked, lowered, executed, validated, .. } = &build.statistics;
        let line = Line {
            revision: build.revision,
            tally: build.tally,
            elapsed_ms: build.elapsed_ms(),
            functions: build.functions,
            checked: *checked,
            lowered,
            executed,
            validated: *validated,
            items: build.items,
            file: file_name(build.file),
        };
        let line = serde_json::to_string(&line).expect("strings and numbers always serialize") + "\n";
        let written = progress::aside(|| self.writer.write_all(line.as_bytes()).and_then(|()| self.writer.flush()));
        written.map_err(|error| refuse(self.path, self.messages, &error))
    }
}
