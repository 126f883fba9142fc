//! Writes the linked text, and notes where each piece is from.

use std::ops::Range;

use lowerdb_syntax::ItemKind;

use super::file::is_symbol;
use super::origins::Run;
use super::{Excerpt, Fault, Linker, OWN, Part};
use crate::sync::document::Document;

/// LLVM needs a type to be defined before some of its uses. The rest is the order in which it prints a module.
const ORDER: [&[ItemKind]; 7] = [
    &[ItemKind::ModuleAsm],
    &[ItemKind::Type],
    &[ItemKind::Comdat],
    &[ItemKind::Global],
    &[ItemKind::Definition, ItemKind::Declaration],
    &[ItemKind::AttributeGroup],
    &[ItemKind::MetadataNode],
];

#[derive(Default)]
pub(super) struct Text {
    pub string: String,
    pub runs: Vec<Run>,
    /// Those that are found while it is written.
    pub faults: Vec<Fault>,
    pub renames_own_types: bool,
}

impl Text {
    fn push(&mut self, file: usize, source: Range<usize>, text: &str, is_copy: bool) {
        if !text.is_empty() {
            self.runs.push(Run { start: self.string.len(), file, source, is_copy });
            self.string.push_str(text);
        }
    }

    pub(super) fn copy(&mut self, excerpt: &Excerpt) {
        self.push(excerpt.part.file, excerpt.part.item.place(excerpt.bytes.clone()), excerpt.text(), true);
    }

    fn copy_own(&mut self, document: &Document, bytes: Range<usize>) {
        self.push(OWN, bytes.clone(), &document.text(bytes), true);
    }

    /// Text that no file has. It counts as standing at the end of what it follows.
    pub(super) fn add(&mut self, text: &str) {
        let (file, end) = self.runs.last().map_or((OWN, 0), |run| (run.file, run.source.end));
        self.push(file, end..end, text, false);
    }

    fn edited(&mut self, excerpt: &Excerpt, edits: Vec<(Range<usize>, String)>) {
        let (part, mut copied) = (excerpt.part, excerpt.bytes.start);
        for (bytes, new) in edits {
            if copied <= bytes.start && bytes.end <= excerpt.bytes.end {
                self.copy(&part.excerpt(copied..bytes.start));
                copied = bytes.end;
                self.push(part.file, part.item.place(bytes), &new, false);
            }
        }
        self.copy(&part.excerpt(copied..excerpt.bytes.end));
    }
}

impl<'a> Linker<'a> {
    /// `adopted` are the triple and data layout that the module takes from a library.
    pub(super) fn write(&mut self, adopted: &[Part<'a>], next_node: u64) -> Text {
        let renames_own_types = self.same_structs.keys().any(|&(file, _)| file == OWN);
        let mut text = Text { renames_own_types, ..Text::default() };
        for part in adopted {
            text.copy(&part.whole());
            text.add("\n");
        }
        self.write_own(&mut text);
        for kinds in ORDER {
            let is_due = |part: &Part<'a>| kinds.contains(&part.item.kind) && self.comes_after_own(*part);
            for (number, &part) in self.taken.values().filter(|part| is_due(part)).enumerate() {
                // This also ends a comment that ends the module's own text.
                if number == 0 || kinds.contains(&ItemKind::Definition) {
                    text.add("\n");
                }
                match self.appended.get(&part.id()) {
                    Some(list) => self.write_appended(&mut text, list),
                    None => self.rewrite(&mut text, &part.whole()),
                }
                text.add("\n");
            }
        }
        text.add(if self.lists.is_empty() { "" } else { "\n" });
        self.write_lists(&mut text, next_node);
        self.faults.append(&mut text.faults);
        text
    }

    fn comes_after_own(&self, part: Part<'a>) -> bool {
        match part.item.kind {
            ItemKind::Type => self.first_same(part).id() == part.id(),
            ItemKind::Comdat => !self.is_repeated(part),
            _ => part.file != OWN || self.appended.contains_key(&part.id()),
        }
    }

    /// Whether an item of the module's own is replaced by, or merged into, one that comes after them.
    fn is_superseded(&self, part: Part<'a>) -> bool {
        match part.item.kind {
            ItemKind::Type => self.same_structs.contains_key(&part.id()),
            ItemKind::NamedMetadata => !self.lists.is_empty(),
            _ if self.appended.contains_key(&part.id()) => true,
            _ => {
                is_symbol(&part.item)
                    && !self.taken.contains_key(&part.id())
                    && self.symbols.contains_key(&part.item.name())
            }
        }
    }

    fn write_own(&mut self, text: &mut Text) {
        let document = self.files[OWN].document();
        let (mut copied, mut previous_end) = (document.content().start, document.content().start);
        for part in document.items().map(|item| Part { file: OWN, item }) {
            let (bytes, gap_start) = (part.item.bytes(), std::mem::replace(&mut previous_end, part.item.bytes().end));
            if self.is_superseded(part) {
                if is_symbol(&part.item) {
                    self.check(part);
                }
                let dropped = document.with_surroundings(bytes, gap_start);
                text.copy_own(document, copied..dropped.start);
                copied = dropped.end;
            } else if let edits = self.edits(text, &part.whole())
                && !edits.is_empty()
            {
                text.copy_own(document, copied..bytes.start);
                text.edited(&part.whole(), edits);
                copied = bytes.end;
            }
        }
        text.copy_own(document, copied..document.len());
    }

    pub(super) fn rewrite(&self, text: &mut Text, excerpt: &Excerpt<'a>) {
        let edits = self.edits(text, excerpt);
        text.edited(excerpt, edits);
    }

    pub(super) fn write_members(&self, text: &mut Text, members: &[Excerpt<'a>]) {
        for (number, member) in members.iter().enumerate() {
            text.add(if number == 0 { "" } else { ", " });
            self.rewrite(text, member);
        }
    }
}
