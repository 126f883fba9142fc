//! Joins a module's own text and what it reaches of its libraries into one text, which is then read like any other.
//!
//! A library's items get new numbers and, where they collide, new names. Neither the numbers nor the names of variables
//! are in a function's key, so its results outlive any edit that it does not depend on. No function is parsed here.

mod agreement;
mod appending;
mod comdats;
mod file;
mod flags;
mod lists;
mod names;
mod origins;
mod reach;
mod resolution;
mod rewriting;
mod structs;
mod writing;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use lowerdb_analysis::FlatType;
use lowerdb_ir::{DataLayout, Type, Types};
use lowerdb_syntax::Heading;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::check_item;
use super::document::Document;
use super::segment::{ItemId, SourceItem};
use crate::diagnostic::Notice;
use crate::{Error, MAX_SOURCE_BYTES};
use appending::Appended;
use lists::List;
use resolution::Symbol;
use writing::Text;

pub(crate) use file::File;
pub(crate) use origins::{Fault, Origins};

/// The number of the module's own file. The libraries follow it in their order.
const OWN: usize = 0;

/// How a type lies in memory under a data layout, if it has a size.
pub(crate) type Measure<'a> = &'a dyn Fn(&DataLayout, Type) -> Option<Arc<FlatType>>;

/// An item of one of the files.
#[derive(Clone, Copy)]
struct Part<'a> {
    file: usize,
    item: SourceItem<'a>,
}

/// It orders as the files and their texts do.
type PartId = (usize, ItemId);

/// Bytes of an item's text.
#[derive(Clone)]
struct Excerpt<'a> {
    part: Part<'a>,
    bytes: Range<usize>,
}

struct Linker<'a> {
    files: Vec<&'a File>,
    types: &'a Types,
    measure: Measure<'a>,
    headings: RefCell<FxHashMap<PartId, Rc<Heading<'a>>>>,
    /// What the linked text holds of the libraries, and the module's own symbols that stay.
    taken: BTreeMap<PartId, Part<'a>>,
    /// Those whose references have not been followed yet.
    pending: Vec<Part<'a>>,
    /// The names that are reached, and that a library shares with other files.
    symbols: BTreeMap<Cow<'a, str>, Symbol<'a>>,
    /// Those of them for which nothing has been chosen yet.
    undefined: Vec<Cow<'a, str>>,
    /// For a comdat's name the file whose members count, or `None` if all do.
    comdats: FxHashMap<Cow<'a, str>, Option<usize>>,
    /// The definitions that have lost their name and are kept for an alias.
    aliased: FxHashSet<PartId>,
    appended: BTreeMap<PartId, Appended<'a>>,
    lists: BTreeMap<Cow<'a, str>, List<'a>>,
    /// For a struct, an earlier one that it is the same as.
    same_structs: FxHashMap<PartId, Part<'a>>,
    /// The names and numbers that differ in the linked text, with their sigils.
    new_names: FxHashMap<PartId, String>,
    faults: Vec<Fault>,
}

/// The linked text, and where its pieces are from.
pub(crate) fn linked_text(
    own: Arc<Document>,
    libraries: &[&File],
    types: &Types,
    measure: Measure,
) -> (String, Origins) {
    let _span = tracing::info_span!("libraries").entered();
    let own = File::of_module(own, types);
    let mut linker = Linker::new([&own].into_iter().chain(libraries.iter().copied()).collect(), types, measure);
    linker.reach_symbols();
    let adopted = linker.check_agreement();
    linker.merge_lists();
    linker.merge_structs();
    let next_node = linker.choose_names();
    let mut text = linker.write(&adopted, next_node);
    if text.string.len() > MAX_SOURCE_BYTES {
        let start = own.document().content().start;
        linker.faults = vec![Fault::new(OWN, Notice::error(start..start, Error::TooLarge.to_string()))];
        text = Text::default();
    }
    (text.string, Origins::new(&linker.files, text.runs, linker.faults))
}

impl<'a> Part<'a> {
    fn id(self) -> PartId {
        (self.file, self.item.id)
    }

    fn excerpt(self, bytes: Range<usize>) -> Excerpt<'a> {
        Excerpt { part: self, bytes }
    }

    fn whole(self) -> Excerpt<'a> {
        self.excerpt(0..self.item.text().len())
    }

    fn name_bytes(self) -> Range<usize> {
        let (start, name) = (self.item.bytes().start, self.item.name_bytes());
        name.start - start..name.end - start
    }

    fn error(self, message: impl Into<String>) -> Fault {
        Fault::new(self.file, Notice::error(self.item.name_bytes(), message))
    }
}

impl<'a> Excerpt<'a> {
    fn text(&self) -> &'a str {
        &self.part.item.text()[self.bytes.clone()]
    }

    /// `bytes` are of its own text.
    fn narrowed(&self, bytes: Range<usize>) -> Self {
        self.part.excerpt(super::shifted(bytes, self.bytes.start))
    }

    /// Of the first list in it.
    fn members(&self) -> Vec<Self> {
        lowerdb_syntax::list_members(self.text()).into_iter().map(|bytes| self.narrowed(bytes)).collect()
    }

    fn error(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.part.file, Notice::error(self.part.item.place(self.bytes.clone()), message))
    }
}

impl<'a> Linker<'a> {
    fn new(files: Vec<&'a File>, types: &'a Types, measure: Measure<'a>) -> Self {
        let flaws =
            |(number, file): (usize, &&'a File)| file.flaws.iter().map(move |it| Fault::new(number, it.clone()));
        Self {
            faults: files.iter().enumerate().flat_map(flaws).collect(),
            files,
            types,
            measure,
            headings: RefCell::default(),
            taken: BTreeMap::new(),
            pending: Vec::new(),
            symbols: BTreeMap::new(),
            undefined: Vec::new(),
            comdats: FxHashMap::default(),
            aliased: FxHashSet::default(),
            appended: BTreeMap::new(),
            lists: BTreeMap::new(),
            same_structs: FxHashMap::default(),
            new_names: FxHashMap::default(),
        }
    }

    fn part(&self, file: usize, item: ItemId) -> Part<'a> {
        Part { file, item: self.files[file].document().item(item) }
    }

    /// What a reference such as `@f`, `%T`, `$c`, `!7` or `#0` means in a file.
    fn find(&self, file: usize, reference: &str) -> Option<Part<'a>> {
        Some(Part { file, item: self.files[file].find(reference)? })
    }

    fn heading(&self, part: Part<'a>) -> Rc<Heading<'a>> {
        let read = || Rc::new(Heading::of(part.item.text(), part.item.kind, part.name_bytes()));
        self.headings.borrow_mut().entry(part.id()).or_insert_with(read).clone()
    }

    /// The numbers of the libraries of which something is taken. The others leave no trace.
    fn used_libraries(&self) -> Vec<usize> {
        let lists = self.appended.values().flat_map(Appended::files);
        let mut files: Vec<_> = self.taken.keys().map(|id| id.0).chain(lists).filter(|&file| file != OWN).collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    /// For an item that the linked text does not hold as it is, so that nothing else would report its errors.
    fn check(&mut self, part: Part<'a>) -> bool {
        let mut notices = check_item(&self.files[part.file].index, part.item, self.types);
        notices.extend(self.files[part.file].syntax_notice(self.types, part.item));
        notices.retain(Notice::is_error);
        let is_sound = notices.is_empty();
        self.faults.extend(notices.into_iter().map(|notice| Fault::new(part.file, notice)));
        is_sound
    }
}
