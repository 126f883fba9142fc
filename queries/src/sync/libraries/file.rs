//! A text that takes part in a link: cut into items and indexed, with no function read.

use std::sync::{Arc, OnceLock};

use lowerdb_ir::{Item, Types};
use lowerdb_syntax::{Heading, ItemKind, canonical, parse_definition};
use rustc_hash::FxHashMap;

use super::Part;
use crate::diagnostic::Notice;
use crate::sync::checks::check_item;
use crate::sync::document::Document;
use crate::sync::index::{Index, of_kind};
use crate::sync::scan::Detail;
use crate::sync::scope::ModuleScope;
use crate::sync::segment::{ItemId, SourceItem};
use crate::workers::Crew;

pub(crate) struct File {
    /// `None` for the module's own.
    pub name: Option<Arc<str>>,
    pub(super) index: Index,
    /// The types, comdats and attribute groups, by their sigils and canonical names.
    named: FxHashMap<Box<str>, ItemId>,
    /// The named metadata, the module assembly and the appending variables, which no reference leads to.
    pub(super) unnamed: Vec<ItemId>,
    pub(super) triple: Option<ItemId>,
    pub(super) data_layout: Option<ItemId>,
    pub(super) has_types: bool,
    /// By the comdat's name.
    members: OnceLock<FxHashMap<Box<str>, Vec<ItemId>>>,
    /// What is wrong with a library whichever of its items are taken.
    pub(super) flaws: Vec<Notice>,
}

pub(super) fn is_symbol(item: &SourceItem) -> bool {
    matches!(item.kind, ItemKind::Definition | ItemKind::Declaration | ItemKind::Global)
}

fn heading<'a>(item: SourceItem<'a>) -> Heading<'a> {
    Heading::of(item.text(), item.kind, Part { file: 0, item }.name_bytes())
}

impl File {
    /// `lasting` is the same text, if it need not be copied.
    pub(crate) fn of_library(name: &str, text: &str, lasting: Option<&'static str>, types: &Types, crew: Crew) -> Self {
        let document = Arc::new(Document::scan(text, lasting, Detail::Items, crew));
        Self { name: Some(name.into()), ..Self::new(document, types, crew) }
    }

    /// Its flaws are found again in the linked text.
    pub(super) fn of_module(document: Arc<Document>, types: &Types) -> Self {
        Self { flaws: Vec::new(), ..Self::new(document, types, Crew::NONE) }
    }

    fn new(document: Arc<Document>, types: &Types, crew: Crew) -> Self {
        let (items, mut flaws) = (document.all_items(crew), Vec::new());
        let index = Index::new(document.clone(), &items, types, crew, &mut flaws);
        let (mut named, mut unnamed, mut loose) = (FxHashMap::default(), Vec::new(), Vec::new());
        for &item in &items {
            match item.kind {
                ItemKind::Type | ItemKind::Comdat | ItemKind::AttributeGroup => {
                    named.insert(format!("{}{}", item.sigil_and_spelling().0, item.name()).into(), item.id);
                }
                ItemKind::NamedMetadata | ItemKind::ModuleAsm => unnamed.push(item.id),
                ItemKind::Global
                    if lowerdb_syntax::tokens(item.text()).nth(2).is_some_and(|it| item.text()[it] == *"appending") =>
                {
                    unnamed.push(item.id)
                }
                ItemKind::Preamble | ItemKind::Other => loose.push(item),
                _ => {}
            }
        }
        flaws.extend(loose.iter().flat_map(|&item| check_item(&index, item, types)));
        let last = |is_wanted: fn(&Item) -> bool| {
            let found = loose.iter().rfind(|&&item| index.parse(types, item, |item, _| is_wanted(item)) == Ok(true));
            found.map(|item| item.id)
        };
        let triple = last(|item| matches!(item, Item::Triple(text) if !text.is_empty()));
        let data_layout = last(|item| matches!(item, Item::DataLayout(text) if !text.is_empty()));
        let has_types = of_kind(&items, ItemKind::Type).next().is_some();
        Self { name: None, index, named, unnamed, triple, data_layout, has_types, members: OnceLock::new(), flaws }
    }

    pub(super) fn document(&self) -> &Arc<Document> {
        &self.index.document
    }

    /// The item that a name or number with its sigil stands for.
    pub(super) fn find(&self, reference: &str) -> Option<SourceItem<'_>> {
        let (sigil, spelling) = reference.split_at_checked(1)?;
        let named = |key: &str| self.named.get(key).map(|&id| self.document().item(id));
        match (sigil, canonical(spelling)) {
            ("@", name) => self.index.global(&name),
            ("!", number) => self.index.node(number.parse().ok()?),
            (_, name) if name == spelling => named(reference),
            (_, name) => named(&format!("{sigil}{name}")),
        }
    }

    pub(super) fn members(&self, comdat: &str) -> &[ItemId] {
        let members = self.members.get_or_init(|| {
            let mut members = FxHashMap::<_, Vec<_>>::default();
            for item in self.document().items().filter(is_symbol) {
                if let Some((comdat, _)) = heading(item).comdat {
                    members.entry(comdat.into()).or_default().push(item.id);
                }
            }
            members
        });
        members.get(comdat).map_or(&[], Vec::as_slice)
    }

    /// Of a definition, which [`check_item`] leaves out.
    pub(super) fn syntax_notice(&self, types: &Types, item: SourceItem) -> Option<Notice> {
        let mut scope = ModuleScope::new(&self.index, types);
        let error = (item.kind == ItemKind::Definition).then(|| parse_definition(item.text(), types, &mut scope))?;
        Some(item.syntax_notice(error.err()?)?.within(item.spelling()))
    }
}
