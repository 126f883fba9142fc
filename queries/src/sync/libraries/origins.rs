//! From places in a linked text back to the files.

use std::ops::Range;
use std::sync::Arc;

use lowerdb_syntax::ItemKind;
use rustc_hash::FxHashSet;

use super::{File, OWN, Part};
use crate::diagnostic::{Notice, locate_plainly};
use crate::sync::document::Document;
use crate::sync::segment::SourceItem;
use crate::{Diagnostic, Severity};

pub(crate) struct Origins {
    /// Each with its name, unless it is the module's own.
    files: Vec<(Option<Arc<str>>, Arc<Document>)>,
    runs: Vec<Run>,
    /// What is wrong with the link itself, or with an item that the linked text does not hold.
    pub faults: Vec<Fault>,
}

/// A stretch of the linked text, up to the next one.
pub(super) struct Run {
    pub start: usize,
    pub file: usize,
    /// The bytes of the file that it is a copy of, or stands for.
    pub source: Range<usize>,
    pub is_copy: bool,
}

/// A notice about one of the files.
#[derive(Clone)]
pub(crate) struct Fault {
    file: usize,
    pub notice: Notice,
    note: Option<Box<Fault>>,
}

impl Fault {
    pub(super) fn new(file: usize, notice: Notice) -> Self {
        Self { file, notice, note: None }
    }

    pub(super) fn into_warning(self) -> Self {
        Self { notice: self.notice.into_warning(), ..self }
    }

    pub(super) fn within(self, item: SourceItem) -> Self {
        let function = if item.kind == ItemKind::Definition { item.spelling() } else { "" };
        Self { notice: self.notice.within(function), ..self }
    }

    /// With a second place.
    pub(super) fn noting(self, other: Part, message: &str) -> Self {
        let bytes = if other.item.kind == ItemKind::Preamble { other.item.bytes() } else { other.item.name_bytes() };
        let notice = Notice { severity: Severity::Note, ..Notice::error(bytes, message) };
        Self { note: Some(Box::new(Self::new(other.file, notice).within(other.item))), ..self }
    }
}

impl Origins {
    pub(super) fn new(files: &[&File], runs: Vec<Run>, mut faults: Vec<Fault>) -> Self {
        let mut seen = FxHashSet::default();
        faults.retain(|fault| seen.insert((fault.file, fault.notice.bytes.start, fault.notice.message.clone())));
        Self { files: files.iter().map(|file| (file.name.clone(), file.document().clone())).collect(), runs, faults }
    }

    /// Of notices about the linked text and of `faults`, in the order of the files and their texts.
    pub(crate) fn locate(&self, notices: Vec<Notice>, faults: &[Fault]) -> Vec<Diagnostic> {
        // The linker knows better than the linked text which name a file lacks.
        let errors = faults.iter().filter(|fault| fault.notice.is_error());
        let reported: FxHashSet<_> = errors.map(|fault| (fault.file, fault.notice.bytes.start)).collect();
        let traced = notices.into_iter().map(|notice| self.trace(notice));
        let mut all: Vec<_> = traced.filter(|it| !reported.contains(&(it.file, it.notice.bytes.start))).collect();
        all.extend_from_slice(faults);
        all.sort_by_key(|fault| (fault.file, fault.notice.bytes.start));
        all.chunk_by(|a, b| a.file == b.file).flat_map(|faults| self.locate_in_file(faults)).collect()
    }

    pub(crate) fn shares_file_with_error(&self, notice: &Notice, others: &[Notice]) -> bool {
        let file = |notice: &Notice| self.trace(notice.clone()).file;
        others.iter().any(|other| other.is_error() && file(other) == file(notice))
    }

    fn locate_in_file(&self, faults: &[Fault]) -> Vec<Diagnostic> {
        let (name, document) = &self.files[faults[0].file];
        let mut located = locate_plainly(document, faults.iter().map(|fault| fault.notice.clone()).collect());
        for (diagnostic, fault) in located.iter_mut().zip(faults) {
            diagnostic.library = name.as_deref().map(str::to_owned);
            diagnostic.notes.extend(fault.note.iter().flat_map(|note| self.locate_in_file(std::slice::from_ref(note))));
        }
        located
    }

    fn trace(&self, notice: Notice) -> Fault {
        let run_at = |offset: usize| self.runs[..self.runs.partition_point(|run| run.start <= offset)].last();
        let Range { start, end } = notice.bytes;
        let Some(first) = run_at(start) else {
            let start = self.files[OWN].1.content().start;
            return Fault::new(OWN, Notice { bytes: start..start, ..notice });
        };
        let from = first.source.start + if first.is_copy { start - first.start } else { 0 };
        let to = match run_at(end.saturating_sub(1)).filter(|last| start < end && last.file == first.file) {
            Some(last) if last.is_copy => last.source.start + end - last.start,
            Some(last) => last.source.end,
            None => from,
        };
        Fault::new(first.file, Notice { bytes: from..to.max(from), ..notice })
    }
}
