//! The tables through which a name leads to its item.

use std::sync::{Arc, OnceLock};

use lowerdb_ir::{AttributeSet, DataLayout, Digest, Digested, Item, ModuleFacts, Pools, Types};
use lowerdb_syntax::{ItemKind, SyntaxError, TokenSpan, with_item};
use lowerdb_target::implied_data_layout;
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::Document;
use super::locations::Places;
use super::metadata::MetadataTable;
use super::named_types::NamedTypes;
use super::parts::Preface;
use super::scope::ModuleScope;
use super::segment::SourceItem;
use super::symbols::Symbols;
use crate::diagnostic::Notice;
use crate::workers::Crew;

pub(crate) struct Index {
    pub document: Arc<Document>,
    pub module: Arc<Digested<ModuleFacts>>,
    pub(super) named_types: NamedTypes,
    pub(super) symbols: Symbols,
    pub(super) metadata: MetadataTable,
    pub(super) groups: FxHashMap<u32, Arc<Digested<AttributeSet>>>,
    pub(super) comdats: FxHashSet<Box<str>>,
    pub(super) preface: OnceLock<Preface>,
    /// The number of the node that names a writer which is not read, and its version.
    pub(super) unread_version: OnceLock<Option<(u32, u32)>>,
    pub(super) places: Places,
}

fn digested(facts: ModuleFacts) -> Arc<Digested<ModuleFacts>> {
    Arc::new(Digested { digest: Digest::build(|digester| _ = digester.add(&facts)), value: facts })
}

pub(super) fn of_kind<'a>(items: &[SourceItem<'a>], kind: ItemKind) -> impl Iterator<Item = SourceItem<'a>> {
    items.iter().copied().filter(move |item| item.kind == kind)
}

impl Index {
    /// `items` are all of the document's. Each table is filled from those before it. An item that does not parse is
    /// left out here, and reported when all items are checked.
    pub(super) fn new(
        document: Arc<Document>,
        items: &[SourceItem],
        types: &Types,
        crew: Crew,
        notices: &mut Vec<Notice>,
    ) -> Self {
        let _span = tracing::info_span!("index").entered();
        let mut index = Self {
            document,
            module: digested(ModuleFacts::default()),
            named_types: NamedTypes::default(),
            symbols: Symbols::default(),
            metadata: MetadataTable::default(),
            groups: FxHashMap::default(),
            comdats: FxHashSet::default(),
            preface: OnceLock::new(),
            unread_version: OnceLock::new(),
            places: Places::default(),
        };
        index.module = digested(index.preamble(items, types));
        index.named_types = NamedTypes::resolve(items, &index.module.data_layout, types, notices);
        index.groups = index.attribute_groups(items, types);
        index.comdats = comdat_names(items, notices);
        index.symbols = Symbols::new(items, crew, notices);
        index.metadata = MetadataTable::new(&index.document, items, notices);
        let amdhsa_code_object_version = index.module_flag(items, types, "amdhsa_code_object_version");
        index.module = digested(ModuleFacts { amdhsa_code_object_version, ..index.module.value.clone() });
        index
    }

    /// Parses an item other than a function or a type.
    pub(super) fn parse<R>(
        &self,
        types: &Types,
        item: SourceItem,
        read: impl FnOnce(&Item, &Pools) -> R,
    ) -> Result<R, SyntaxError> {
        with_item(item.text(), types, &mut ModuleScope::new(self, types), read)
    }

    fn preamble(&self, items: &[SourceItem], types: &Types) -> ModuleFacts {
        let (mut triple, mut layout) = (None::<Box<str>>, DataLayout::default());
        for item in of_kind(items, ItemKind::Preamble) {
            _ = self.parse(types, item, |item, pools| match *item {
                Item::Triple(text) => triple = Some(String::from_utf8_lossy(&pools.bytes[text]).into()),
                Item::DataLayout(text) => {
                    layout = DataLayout::parse(&String::from_utf8_lossy(&pools.bytes[text])).unwrap_or_default()
                }
                _ => {}
            });
        }
        if let Some(implied) = triple.as_deref().filter(|_| !layout.is_known()).and_then(implied_data_layout) {
            layout = DataLayout::parse(&implied).expect("the implied layouts are well formed");
        }
        ModuleFacts { data_layout: layout, triple, ..ModuleFacts::default() }
    }

    /// As in LLVM, a later definition of a group replaces an earlier one.
    fn attribute_groups(&self, items: &[SourceItem], types: &Types) -> FxHashMap<u32, Arc<Digested<AttributeSet>>> {
        let group = |item: &Item, _: &Pools| match item {
            Item::AttributeGroup { number, attributes } => {
                Some((*number, Arc::new(Digested { digest: attributes.digest(types), value: attributes.clone() })))
            }
            _ => None,
        };
        of_kind(items, ItemKind::AttributeGroup).filter_map(|item| self.parse(types, item, group).ok()?).collect()
    }
}

fn comdat_names(items: &[SourceItem], notices: &mut Vec<Notice>) -> FxHashSet<Box<str>> {
    let mut names = FxHashSet::default();
    for item in of_kind(items, ItemKind::Comdat) {
        if !names.insert(item.name().into()) {
            notices.push(item.redefinition());
        }
    }
    names
}

impl SourceItem<'_> {
    pub(super) fn syntax_notice(self, error: SyntaxError) -> Option<Notice> {
        let bytes = TokenSpan::covering(self.text(), error.bytes).bytes(self.text());
        Some(Notice::error(self.place(bytes), error.message?))
    }

    pub(super) fn redefinition(self) -> Notice {
        Notice::error(self.name_bytes(), format!("{}{} is defined twice", self.sigil_and_spelling().0, self.name()))
    }
}
