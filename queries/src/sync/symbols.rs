//! The module's functions, variables and aliases by name, and what their users may know of them.

use std::sync::{Arc, OnceLock};

use lowerdb_analysis::declared_types;
use lowerdb_ir::{Declaration, Digested, Function, FunctionDeclaration, Item, Type, Types};
use lowerdb_spirv::{Api, Fragment};
use lowerdb_syntax::{ItemKind, parse_declaration_head, parse_global_head};
use lowerdb_target::is_per_thread_variable;
use rustc_hash::FxHashMap;

use super::index::Index;
use super::scope::ModuleScope;
use super::segment::{ItemId, SourceItem};
use crate::diagnostic::Notice;
use crate::workers::Crew;

#[derive(Default)]
pub(super) struct Symbols {
    numbers: FxHashMap<Box<str>, u32>,
    entries: Vec<Symbol>,
}

struct Symbol {
    item: ItemId,
    /// Read when it is first needed: most definitions are never called.
    declaration: OnceLock<Arc<Digested<Declaration>>>,
    /// By [`Api`]: for anything but a definition, once it has been built.
    fragments: [OnceLock<Arc<Fragment>>; 2],
}

impl Symbols {
    pub(super) fn new(items: &[SourceItem], crew: Crew, notices: &mut Vec<Notice>) -> Self {
        let is_symbol = |item: &&SourceItem| {
            matches!(item.kind, ItemKind::Definition | ItemKind::Declaration | ItemKind::Global)
                && !item.spelling().is_empty()
        };
        // Each name lies in another page of the text.
        let named =
            crew.flat_map(items, |run| run.iter().filter(is_symbol).map(|item| (item, Box::<str>::from(item.name()))));
        let numbers = FxHashMap::with_capacity_and_hasher(named.len(), rustc_hash::FxBuildHasher);
        let (mut symbols, mut last_numbered) = (Self { numbers, entries: Vec::with_capacity(named.len()) }, None);
        for (item, name) in named {
            let next = symbols.entries.len() as u32;
            if let Ok(number) = name.parse::<u64>()
                && let Some(last) = last_numbered.replace(number).filter(|&last| number < last)
            {
                notices
                    .push(Notice::error(item.name_bytes(), format!("numbers must ascend: this comes after @{last}")));
            }
            if *symbols.numbers.entry(name).or_insert(next) == next {
                symbols.entries.push(Symbol {
                    item: item.id,
                    declaration: OnceLock::new(),
                    fragments: Default::default(),
                });
            } else {
                notices.push(item.redefinition());
            }
        }
        symbols
    }

    /// `name` is canonical.
    pub(super) fn find(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).copied()
    }

    pub(super) fn count(&self) -> u32 {
        self.entries.len() as u32
    }

    pub(super) fn fragment(&self, symbol: u32, api: Api) -> &OnceLock<Arc<Fragment>> {
        &self.entries[symbol as usize].fragments[api as usize]
    }

    pub(super) fn item(&self, symbol: u32) -> ItemId {
        self.entries[symbol as usize].item
    }
}

pub(super) fn digested(types: &Types, declaration: Declaration) -> Arc<Digested<Declaration>> {
    Arc::new(Digested { digest: declaration.digest(types), value: declaration })
}

impl Index {
    pub(super) fn declaration(&self, types: &Types, symbol: u32) -> &Arc<Digested<Declaration>> {
        self.symbols.entries[symbol as usize].declaration.get_or_init(|| self.current_declaration(types, symbol))
    }

    /// The named types, and those of the variables and of the functions that are defined elsewhere.
    pub(crate) fn declared_types(&self, types: &Types) -> Vec<Type> {
        let symbols =
            (0..self.symbols.entries.len() as u32).filter(|&it| self.symbol_item(it).kind != ItemKind::Definition);
        self.named_types.all().chain(symbols.flat_map(|it| declared_types(self.declaration(types, it)))).collect()
    }

    /// Whether something has read the symbol's declaration, and the text now gives another.
    pub(super) fn is_declaration_stale(&self, types: &Types, symbol: u32) -> bool {
        let read = self.symbols.entries[symbol as usize].declaration.get();
        read.is_some_and(|read| read.digest != self.current_declaration(types, symbol).digest)
    }

    fn current_declaration(&self, types: &Types, symbol: u32) -> Arc<Digested<Declaration>> {
        digested(types, self.read_declaration(types, self.symbol_item(symbol)).unwrap_or(Declaration::Unknown))
    }

    pub(crate) fn symbol_item(&self, symbol: u32) -> SourceItem<'_> {
        self.document.item(self.symbols.item(symbol))
    }

    pub(super) fn function_head(&self, types: &Types, item: SourceItem) -> Option<Function> {
        parse_declaration_head(item.text(), types, &mut ModuleScope::shallow(self)).ok()
    }

    fn read_declaration(&self, types: &Types, item: SourceItem) -> Option<Declaration> {
        if item.kind == ItemKind::Global {
            return match parse_global_head(item.text(), types, &mut ModuleScope::shallow(self)).ok()? {
                Item::Variable(it) => Some(Declaration::Variable {
                    address_space: it.global.address_space,
                    value_type: it.value_type,
                    constant: it.constant,
                    per_thread: it.global.thread_local.is_some() || is_per_thread_variable(&it.global.name),
                }),
                Item::Alias(alias) => Some(Declaration::Alias { address_space: alias.global.address_space }),
                _ => None,
            };
        }
        let Function { header, body, pools } = self.function_head(types, item)?;
        let groups = pools.groups[header.attributes.groups].iter().filter_map(|slot| self.groups.get(&slot.as_u32()));
        Some(Declaration::Function(FunctionDeclaration {
            is_local: header.global.linkage.is_some_and(|linkage| linkage.is_local()),
            name: header.global.name,
            address_space: header.global.address_space,
            signature: header.signature,
            convention: header.convention,
            defined: item.kind == ItemKind::Definition,
            attributes: pools[header.attributes.inline].clone(),
            groups: groups.cloned().collect(),
            result_attributes: pools[header.result_attributes].clone(),
            param_attributes: body.params.values().map(|param| pools[param.attributes].clone()).collect(),
        }))
    }
}
