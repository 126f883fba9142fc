//! The duplicates tracker: one id for each module-level item, however many fragments hold a copy of it.
//!
//! An item's key is its declaration and its decorations, with the final ids of what it names. So two items are merged
//! exactly if SPIR-V would see the same words, whatever LLVM types they came from. A fragment lists each item after
//! those that it names, and the first request writes it, which puts every item before its users. The one cycle, a
//! struct with a pointer to itself, is keyed with a mark in that pointer's place, and is opened by a forward pointer.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rspirv::spirv::Op;
use rustc_hash::FxBuildHasher;

use crate::code::{Code, IdKind, has_op, head, instructions, string};
use crate::fragment::Fragment;

/// In a key, the item's own id. The marks below it are its pointers, by storage class. No id is as large as they are.
const OWN: u32 = u32::MAX;

struct Entry {
    key: Range<usize>,
    id: u32,
    requests: u32,
    is_named: bool,
}

/// The sections that items are written to.
#[derive(Default)]
pub(super) struct Sections {
    pub imports: Vec<u32>,
    pub strings: Vec<u32>,
    pub names: Vec<u32>,
    pub decorations: Vec<u32>,
    pub globals: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Tracker {
    pub sections: Sections,
    last_id: u32,
    entries: Vec<Entry>,
    keys: Vec<u32>,
    table: HashTable<u32>,
    has_names: bool,
}

pub(super) fn add(section: &mut Vec<u32>, op: Op, operands: impl IntoIterator<Item = u32>) {
    let start = section.len();
    section.extend([0].into_iter().chain(operands));
    section[start] = head(op, section.len() - start);
}

impl Tracker {
    pub(super) fn new(has_names: bool) -> Self {
        Self { has_names, ..Self::default() }
    }

    /// Gives the first of so many new ids.
    pub(super) fn reserve(&mut self, count: u32) -> u32 {
        let first = self.bound();
        self.last_id = self.last_id.saturating_add(count);
        first
    }

    pub(super) fn bound(&self) -> u32 {
        self.last_id.saturating_add(1)
    }

    pub(super) fn requests(&self) -> impl Iterator<Item = (u32, u32)> {
        self.entries.iter().map(|entry| (entry.id, entry.requests.max(1)))
    }

    /// The id of each item that a fragment uses. `symbols` has those of its references.
    pub(super) fn admit(&mut self, fragment: &Fragment, symbols: &[u32]) -> Vec<u32> {
        let (mut ids, mut entries) = (vec![0; fragment.is_used.len()], vec![0; fragment.is_used.len()]);
        for index in (0..ids.len()).filter(|&index| fragment.is_used[index]) {
            entries[index] = self.request(&fragment.items, fragment.item(index), &ids, symbols);
            ids[index] = self.entries[entries[index]].id;
        }
        for (index, name) in fragment.item_names.iter().filter(|_| self.has_names) {
            let entry = &mut self.entries[entries[*index as usize]];
            if !std::mem::replace(&mut entry.is_named, true) {
                add(&mut self.sections.names, Op::Name, [entry.id].into_iter().chain(string(name)));
            }
        }
        ids
    }

    /// The name of a source file.
    pub(super) fn string(&mut self, text: &str) -> u32 {
        let id = self.reserve(1);
        add(&mut self.sections.strings, Op::String, [id].into_iter().chain(string(text)));
        id
    }

    fn request(&mut self, items: &Code, words: Range<usize>, ids: &[u32], symbols: &[u32]) -> usize {
        let start = self.keys.len();
        let outer = |kind| match kind {
            IdKind::Item(index) => ids[index],
            IdKind::Reference(index) => symbols[index],
            IdKind::OwnPointer(class) => OWN - 1 - class,
            IdKind::Own | IdKind::Local(_) => OWN,
        };
        items.relocate(words.clone(), &mut self.keys, outer);
        let (entry, is_new) = self.intern(start);
        self.entries[entry].requests += 1;
        if !is_new {
            return entry;
        }

        let (own, mut pointers, mut written) = (self.entries[entry].id, Vec::new(), Vec::new());
        items.relocate(words, &mut written, |kind| match kind {
            IdKind::Own => own,
            IdKind::OwnPointer(class) => self.forward_pointer(class, own, &mut pointers),
            _ => outer(kind),
        });
        for (number, instruction) in instructions(&written).enumerate() {
            let section = match number {
                0 if has_op(instruction, Op::ExtInstImport) => &mut self.sections.imports,
                0 => &mut self.sections.globals,
                _ => &mut self.sections.decorations,
            };
            section.extend_from_slice(instruction);
        }
        pointers.into_iter().for_each(|(id, class)| add(&mut self.sections.globals, Op::TypePointer, [id, class, own]));
        entry
    }

    /// Enters the pointer under its usual key, where later requests find it.
    fn forward_pointer(&mut self, class: u32, pointee: u32, pointers: &mut Vec<(u32, u32)>) -> u32 {
        let start = self.keys.len();
        add(&mut self.keys, Op::TypePointer, [OWN, class, pointee]);
        let (entry, is_new) = self.intern(start);
        let id = self.entries[entry].id;
        if is_new {
            add(&mut self.sections.globals, Op::TypeForwardPointer, [id, class]);
            pointers.push((id, class));
        }
        id
    }

    /// The entry for the key that has been appended from `start` on, and whether it is new.
    fn intern(&mut self, start: usize) -> (usize, bool) {
        let (keys, entries) = (&self.keys, &self.entries);
        let (key_of, hash) =
            (|&entry: &u32| &keys[entries[entry as usize].key.clone()], |key| FxBuildHasher.hash_one(key));
        let key: &[u32] = &keys[start..];
        if let Some(&entry) = self.table.find(hash(key), |entry| key_of(entry) == key) {
            self.keys.truncate(start);
            return (entry as usize, false);
        }
        self.table.insert_unique(hash(key), entries.len() as u32, |entry| hash(key_of(entry)));
        let id = self.reserve(1);
        self.entries.push(Entry { key: start..self.keys.len(), id, requests: 0, is_named: false });
        (self.entries.len() - 1, true)
    }
}
