//! Numbered metadata. Nodes are found by number, and only the few that have meaning are ever kept.

use std::sync::Arc;

use dashmap::DashMap;
use lowerdb_ir::{
    Annotation, CastOp, ConstantKind, Digested, Item, Metadata, MetadataContent, MetadataData, MetadataSlot, Op, Pools,
    Types,
};
use lowerdb_syntax::ItemKind;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::document::Document;
use super::index::{Index, of_kind};
use super::segment::{ItemId, SourceItem};
use crate::diagnostic::Notice;

#[derive(Default)]
pub(super) struct MetadataTable {
    /// A node's number and its item, ordered by number. A node's slot is its place here.
    nodes: Vec<(u32, ItemId)>,
    contents: DashMap<MetadataSlot, Arc<Digested<MetadataContent>>, FxBuildHasher>,
}

impl MetadataTable {
    pub(super) fn new(document: &Document, items: &[SourceItem], notices: &mut Vec<Notice>) -> Self {
        let number = |item: SourceItem| item.spelling().parse().ok().filter(|&number| number < u32::MAX);
        let mut nodes: Vec<(u32, ItemId)> =
            of_kind(items, ItemKind::MetadataNode).filter_map(|item| Some((number(item)?, item.id))).collect();
        nodes.sort_unstable();
        nodes.dedup_by(|later, earlier| {
            notices.extend((later.0 == earlier.0).then(|| document.item(later.1).redefinition()));
            later.0 == earlier.0
        });
        Self { nodes, contents: DashMap::default() }
    }

    pub(super) fn find(&self, number: u32) -> Option<MetadataSlot> {
        // LLVM numbers its nodes without gaps.
        let place = match self.nodes.get(number as usize) {
            Some(&(found, _)) if found == number => number as usize,
            _ => self.nodes.binary_search_by_key(&number, |&(number, _)| number).ok()?,
        };
        Some(MetadataSlot::from_u32(place as u32))
    }

    pub(super) fn count(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn number(&self, slot: MetadataSlot) -> u32 {
        self.nodes[slot.as_u32() as usize].0
    }
}

/// The content of a node, without the numbered nodes in it. Following those would make a key depend on any length of
/// chain, and on cycles.
fn shallow_content(types: &Types, pools: &Pools, node: Metadata) -> MetadataContent {
    pools.content(types, node, &|_| MetadataContent::Opaque)
}

impl Index {
    pub(crate) fn node(&self, number: u32) -> Option<SourceItem<'_>> {
        Some(self.node_item(self.metadata.find(number)?))
    }

    fn node_item(&self, slot: MetadataSlot) -> SourceItem<'_> {
        self.document.item(self.metadata.nodes[slot.as_u32() as usize].1)
    }

    pub(super) fn content(&self, types: &Types, slot: MetadataSlot) -> Arc<Digested<MetadataContent>> {
        if let Some(known) = self.metadata.contents.get(&slot) {
            return known.clone();
        }
        let content = self.with_node(types, slot, |pools, node| Some(shallow_content(types, pools, node)));
        let value = content.unwrap_or(MetadataContent::Opaque);
        self.metadata.contents.entry(slot).or_insert(Arc::new(Digested { digest: value.digest(), value })).clone()
    }

    /// The integer in a `!{behaviour, !"name", value}` of `!llvm.module.flags`.
    pub(super) fn module_flag(&self, items: &[SourceItem], types: &Types, name: &str) -> Option<u64> {
        self.named_nodes(items, types, "llvm.module.flags").into_iter().find_map(|slot| {
            match self.content(types, slot).members() {
                [_, MetadataContent::String(key), value] if **key == *name.as_bytes() => value.as_unsigned(),
                _ => None,
            }
        })
    }

    /// The pairs in each `!{ptr @function, !"key", value, ...}` of `!nvvm.annotations`, by symbol.
    pub(super) fn annotations(&self, items: &[SourceItem], types: &Types) -> FxHashMap<u32, Vec<Annotation>> {
        let (mut annotations, mut seen) = (FxHashMap::<u32, Vec<_>>::default(), rustc_hash::FxHashSet::default());
        for slot in self.named_nodes(items, types, "nvvm.annotations").into_iter().filter(|&slot| seen.insert(slot)) {
            self.with_node(types, slot, |pools, node| {
                let MetadataData::Tuple(members) = pools.metadata(node) else { return None };
                let (&subject, pairs) = pools.metadata_lists[members].split_first()?;
                let pairs = pairs.chunks_exact(2).filter_map(|pair| match shallow_content(types, pools, pair[0]) {
                    MetadataContent::String(key) => {
                        Some(Annotation { key, value: shallow_content(types, pools, pair[1]) })
                    }
                    _ => None,
                });
                annotations.entry(named_symbol(pools, subject)?).or_default().extend(pairs);
                Some(())
            });
        }
        annotations
    }

    pub(super) fn with_node<R>(
        &self,
        types: &Types,
        slot: MetadataSlot,
        read: impl FnOnce(&Pools, Metadata) -> Option<R>,
    ) -> Option<R> {
        self.parse(types, self.node_item(slot), |item, pools| {
            if let Item::MetadataNode { node, .. } = item { read(pools, *node) } else { None }
        })
        .ok()?
    }

    /// Several items of one name add up.
    pub(super) fn named_nodes(&self, items: &[SourceItem], types: &Types, name: &str) -> Vec<MetadataSlot> {
        let mut slots = Vec::new();
        for item in of_kind(items, ItemKind::NamedMetadata).filter(|item| item.name() == name) {
            _ = self.parse(types, item, |item, pools| {
                let Item::NamedMetadata { nodes, .. } = *item else { return };
                let nodes = pools.metadata_lists[nodes].iter().map(|&node| pools.metadata(node));
                slots.extend(
                    nodes.filter_map(|node| if let MetadataData::Slot(slot) = node { Some(slot) } else { None }),
                );
            });
        }
        slots
    }
}

/// The global that metadata wraps, through the `bitcast` that typed pointers needed.
fn named_symbol(pools: &Pools, metadata: Metadata) -> Option<u32> {
    let MetadataData::Value(mut value) = pools.metadata(metadata) else { return None };
    loop {
        match pools.constant_kind(value)? {
            ConstantKind::Global(slot) => return Some(slot.as_u32()),
            ConstantKind::Expr(cast) if matches!(cast.op, Op::Cast(CastOp::Bitcast, _)) => value = cast.operands[0],
            _ => return None,
        }
    }
}
