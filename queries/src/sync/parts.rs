//! What a SPIR-V module takes from the items other than definitions. It is remembered until the module is linked again.

use std::sync::Arc;

use lowerdb_ir::{ConstantKind, Item, Metadata, MetadataData, Pools, SymbolSlot, Types, is_intrinsic_name};
use lowerdb_spirv::{Api, Context, Fragment, import_fragment, member_fragment, variable_fragment};
use lowerdb_syntax::{ItemKind, canonical, wide};
use lowerdb_target::Dialect;
use rustc_hash::FxHashMap;

use super::index::Index;
use super::segment::{ItemId, SourceItem};
use super::{FunctionEntry, Source};

/// What the module says of itself.
pub(crate) struct Preface {
    /// Of OpenCL C.
    pub language_version: Option<[u32; 2]>,
    pub triple: Option<ItemId>,
    pub data_layout: Option<ItemId>,
    pub assembly: Option<ItemId>,
    /// For each member of a constant buffer, the variable that keeps the buffer's handle, and its number there.
    members: FxHashMap<u32, (SymbolSlot, usize)>,
}

/// Each `!{ptr @handle, ptr @member, ...}` of `!hlsl.cbs` has `null` for a member that has been removed.
fn buffer_members(pools: &Pools, node: Metadata) -> Option<Vec<(u32, (SymbolSlot, usize))>> {
    let symbol = |&node: &Metadata| match pools.metadata(node) {
        MetadataData::Value(value) if let Some(&ConstantKind::Global(slot)) = pools.constant_kind(value) => Some(slot),
        _ => None,
    };
    let MetadataData::Tuple(list) = pools.metadata(node) else { return None };
    let (holder, members) = pools.metadata_lists[list].split_first()?;
    let (holder, members) = (symbol(holder)?, members.iter().map(symbol).enumerate());
    Some(members.filter_map(|(number, member)| Some((member?.as_u32(), (holder, number)))).collect())
}

impl Index {
    pub(crate) fn preface(&self, types: &Types) -> &Preface {
        self.preface.get_or_init(|| {
            let items: Vec<_> = self.document.items().filter(|item| item.kind != ItemKind::MetadataNode).collect();
            let find = |is_wanted: fn(&Item) -> bool| {
                let early = items.iter().filter(|item| matches!(item.kind, ItemKind::Preamble | ItemKind::ModuleAsm));
                early.copied().rfind(|&item| self.parse(types, item, |item, _| is_wanted(item)).unwrap_or(false))
            };
            let versions = self.named_nodes(&items, types, "opencl.ocl.version").into_iter().filter_map(|node| {
                let content = self.content(types, node);
                let [major, minor] = content.members() else { return None };
                let digit =
                    |it: &lowerdb_ir::MetadataContent| it.as_unsigned().filter(|&it| it < 10).map(|it| it as u32);
                Some([digit(major)?, digit(minor)?])
            });
            let buffers = self.named_nodes(&items, types, "hlsl.cbs").into_iter();
            Preface {
                members: buffers.filter_map(|node| self.with_node(types, node, buffer_members)).flatten().collect(),
                language_version: versions.max(),
                triple: find(|item| matches!(item, Item::Triple(_))).map(|item| item.id),
                data_layout: find(|item| matches!(item, Item::DataLayout(_))).map(|item| item.id),
                assembly: find(|item| matches!(item, Item::ModuleAsm(text) if !text.is_empty())).map(|item| item.id),
            }
        })
    }

    /// The symbol that a slot of a definition or a variable stands for. The module must have no errors.
    pub(crate) fn bound_symbol(&self, item: SourceItem, slot: SymbolSlot) -> u32 {
        if item.kind != ItemKind::Definition {
            return slot.as_u32();
        }
        let spelling = &item.text()[wide(&item.definition().bindings.symbols[slot.as_u32() as usize])];
        self.symbols.find(&canonical(spelling)).expect("an undefined name is an error")
    }

    pub(crate) fn has_fragment(&self, symbol: u32, api: Api) -> bool {
        self.symbols.fragment(symbol, api).get().is_some()
    }

    /// For a symbol that is no definition.
    pub(crate) fn fragment(&self, context: Context, symbol: u32) -> &Arc<Fragment> {
        let (types, make) = (context.types, |item: &Item, pools: &_| match item {
            Item::Variable(variable)
                if context.machine.dialect == Dialect::Shader
                    && let Some(&(holder, number)) = self.preface(context.types).members.get(&symbol) =>
            {
                member_fragment(context, variable, holder, self.declaration(context.types, holder.as_u32()), number)
            }
            Item::Variable(variable) => {
                variable_fragment(context, variable, pools, &|slot| self.declaration(context.types, slot.as_u32()))
            }
            Item::Alias(alias) => {
                Fragment::refused(context.machine, &alias.global, false, None, "SPIR-V has no aliases".to_owned())
            }
            _ => unreachable!("a symbol is a function, a variable or an alias"),
        });
        self.symbols.fragment(symbol, context.machine.api).get_or_init(|| {
            Arc::new(match self.declaration(types, symbol).as_function() {
                Some(function) => import_fragment(context, function),
                None => self.parse(types, self.symbol_item(symbol), make).expect("the module has no errors"),
            })
        })
    }

    /// The variables and aliases, but for LLVM's own lists.
    pub(crate) fn variables(&self) -> impl Iterator<Item = u32> {
        let is_variable = |item: SourceItem| item.kind == ItemKind::Global && !is_intrinsic_name(&item.name());
        (0..self.symbols.count()).filter(move |&symbol| is_variable(self.symbol_item(symbol)))
    }

    /// The lists of constructors and destructors, which no kernel names and each may rely on.
    pub(crate) fn run_at_load(&self) -> impl Iterator<Item = u32> {
        ["llvm.global_ctors", "llvm.global_dtors"].into_iter().filter_map(|name| self.symbols.find(name))
    }
}

impl Source {
    pub(crate) fn definition(&self, symbol: u32) -> Option<&FunctionEntry> {
        self.function_of(self.index.symbols.item(symbol))
    }

    pub(crate) fn symbol_of(&self, function: &FunctionEntry) -> Option<u32> {
        self.index.symbols.find(&self.document().item(function.item).name())
    }
}
