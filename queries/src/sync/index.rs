//! The tables through which a name leads to its item.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use lowerdb_ir::{AttributeSet, DataLayout, Digest, Digested, Item, ModuleFacts, Pools, Types};
use lowerdb_syntax::{ItemKind, ItemSpan, SyntaxError, TokenSpan, canonical, wide, with_item};
use rustc_hash::{FxHashMap, FxHashSet};

use super::metadata::MetadataTable;
use super::named_types::NamedTypes;
use super::scope::ModuleScope;
use super::shifted;
use super::symbols::Symbols;
use crate::diagnostic::Notice;

pub(crate) struct Index {
    pub text: Arc<Cow<'static, str>>,
    /// Past any byte-order mark.
    pub start: usize,
    pub items: Vec<ItemSpan>,
    pub triple: Option<String>,
    pub(super) module: Arc<Digested<ModuleFacts>>,
    pub(super) named_types: NamedTypes,
    pub(super) symbols: Symbols,
    pub(super) metadata: MetadataTable,
    pub(super) groups: FxHashMap<u32, Arc<Digested<AttributeSet>>>,
    pub(super) comdats: FxHashSet<Box<str>>,
}

fn digested(facts: ModuleFacts) -> Arc<Digested<ModuleFacts>> {
    Arc::new(Digested { digest: Digest::build(|digester| _ = digester.add(&facts)), value: facts })
}

impl Index {
    /// Each table is filled from those before it. An item that does not parse is left out here, and reported when
    /// all items are checked.
    pub(super) fn new(
        text: Cow<'static, str>,
        start: usize,
        items: Vec<ItemSpan>,
        types: &Types,
        notices: &mut Vec<Notice>,
    ) -> Self {
        let mut index = Self {
            text: Arc::new(text),
            start,
            items,
            triple: None,
            module: digested(ModuleFacts::default()),
            named_types: NamedTypes::default(),
            symbols: Symbols::default(),
            metadata: MetadataTable::default(),
            groups: FxHashMap::default(),
            comdats: FxHashSet::default(),
        };
        let (triple, data_layout) = index.target(types);
        (index.triple, index.module) = (triple, digested(ModuleFacts { data_layout, ..ModuleFacts::default() }));
        index.named_types = NamedTypes::resolve(&index, types, notices);
        index.groups = index.attribute_groups(types);
        index.comdats = index.comdat_names(notices);
        index.symbols = Symbols::new(&index, notices);
        index.metadata = MetadataTable::new(&index, notices);
        let amdhsa_code_object_version = index.module_flag(types, "amdhsa_code_object_version");
        index.module = digested(ModuleFacts { amdhsa_code_object_version, ..index.module.value.clone() });
        index
    }

    pub(super) fn text_of(&self, item: &ItemSpan) -> &str {
        &self.text[wide(&item.bytes)]
    }

    /// Where the item's name is, without its sigil; an empty range if the text has none.
    pub(super) fn name_bytes(&self, item: &ItemSpan) -> Range<usize> {
        let name = wide(&item.name);
        if self.text[name.clone()].starts_with(['@', '%', '$', '!', '#']) {
            name.start + 1..name.end
        } else {
            name.end..name.end
        }
    }

    pub(super) fn name_of(&self, item: &ItemSpan) -> Cow<'_, str> {
        canonical(&self.text[self.name_bytes(item)])
    }

    pub(super) fn of_kind(&self, kind: ItemKind) -> impl Iterator<Item = &ItemSpan> {
        self.items.iter().filter(move |item| item.kind == kind)
    }

    /// Parses an item other than a function or a type.
    pub(super) fn parse<R>(
        &self,
        types: &Types,
        item: &ItemSpan,
        read: impl FnOnce(&Item, &Pools) -> R,
    ) -> Result<R, SyntaxError> {
        with_item(self.text_of(item), types, &mut ModuleScope::new(self, types), read)
    }

    pub(super) fn syntax_notice(&self, item: &ItemSpan, error: SyntaxError) -> Option<Notice> {
        let text = self.text_of(item);
        let bytes = TokenSpan::covering(text, error.bytes).bytes(text);
        Some(Notice::error(shifted(bytes, item.bytes.start as usize), error.message?))
    }

    pub(super) fn redefinition(&self, item: &ItemSpan) -> Notice {
        let sigil = &self.text[item.name.start as usize..][..1];
        Notice::error(wide(&item.name), format!("{sigil}{} is defined twice", self.name_of(item)))
    }

    fn target(&self, types: &Types) -> (Option<String>, DataLayout) {
        let (mut triple, mut layout) = (None, DataLayout::default());
        for item in self.of_kind(ItemKind::Preamble) {
            _ = self.parse(types, item, |item, pools| match *item {
                Item::Triple(text) => triple = Some(String::from_utf8_lossy(&pools.bytes[text]).into_owned()),
                Item::DataLayout(text) => {
                    layout = DataLayout::parse(&String::from_utf8_lossy(&pools.bytes[text])).unwrap_or_default()
                }
                _ => {}
            });
        }
        (triple, layout)
    }

    /// As in LLVM, a later definition of a group replaces an earlier one.
    fn attribute_groups(&self, types: &Types) -> FxHashMap<u32, Arc<Digested<AttributeSet>>> {
        let group = |item: &Item, _: &Pools| match item {
            Item::AttributeGroup { number, attributes } => {
                Some((*number, Arc::new(Digested { digest: attributes.digest(types), value: attributes.clone() })))
            }
            _ => None,
        };
        self.of_kind(ItemKind::AttributeGroup).filter_map(|item| self.parse(types, item, group).ok()?).collect()
    }

    fn comdat_names(&self, notices: &mut Vec<Notice>) -> FxHashSet<Box<str>> {
        let mut names = FxHashSet::default();
        for item in self.of_kind(ItemKind::Comdat) {
            if !names.insert(self.name_of(item).into()) {
                notices.push(self.redefinition(item));
            }
        }
        names
    }
}
