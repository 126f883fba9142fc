//! From records to IR, for one function or for a run of other items.
//!
//! In that IR a symbol's slot is its id, a group's is its number, and a node's is its place among the module's nodes,
//! which the function's own follow.

mod constants;
mod debug_nodes;
mod dwarf;
mod items;
mod metadata;

use lowerdb_ir::typing::Typing;
use lowerdb_ir::{
    Align, Attribute, Attributes, Body, FunctionAttributes, GroupSlot, Metadata, MetadataSlot, Pools, Text,
};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result, no_such};
use crate::function::Listing;
use crate::module::{AttributeList, Module};
use constants::BuiltConstant;

pub(crate) use constants::{binary_op, cast_op, comparison, fast_math};
pub(crate) use items::calling_convention;

/// What is being built. It is used again for each function of a part.
#[derive(Default)]
pub(crate) struct Scratch {
    pub body: Body,
    pub pools: Pools,
    /// Numbered nodes that are to be printed, each with whether it is distinct.
    pub nodes: Vec<(MetadataSlot, bool, Metadata)>,
    // What the pools already hold, by its id. Copying it at each use would let a small file fill the memory.
    constants: FxHashMap<u32, BuiltConstant>,
    metadata: FxHashMap<u32, Metadata>,
    groups: FxHashMap<usize, Attributes>,
    names: FxHashMap<*const [u8], Text>,
}

/// Clearing costs a map's capacity, which one huge function must not impose on all later ones.
fn clear_map<K, V>(map: &mut FxHashMap<K, V>) {
    map.clear();
    if map.capacity() > 4096 {
        *map = FxHashMap::default();
    }
}

impl Scratch {
    pub(crate) fn clear(&mut self) {
        self.body.clear();
        self.pools.clear();
        self.nodes.clear();
        clear_map(&mut self.constants);
        clear_map(&mut self.metadata);
        clear_map(&mut self.groups);
        clear_map(&mut self.names);
    }
}

pub(crate) struct Unit<'a> {
    pub module: &'a Module<'a>,
    /// Empty outside a function's body.
    pub listing: &'a Listing<'a>,
    pub built: &'a mut Scratch,
}

/// One more than the logarithm, and 0 for none.
#[inline]
pub(crate) fn alignment(field: u64) -> Result<Option<Align>> {
    match field {
        0 => Ok(None),
        1..=33 => Ok(Align::new(1 << (field - 1))),
        _ => Err(no_such("alignment", field)),
    }
}

impl<'a> Unit<'a> {
    #[inline]
    pub(crate) fn typing(&self) -> Typing<'_> {
        Typing { types: &self.module.types, pools: &self.built.pools, body: &self.built.body }
    }

    /// A string of the module's tables, which its address identifies.
    pub(crate) fn name(&mut self, name: &'a [u8]) -> Text {
        let Scratch { names, pools, .. } = &mut *self.built;
        *names.entry(name).or_insert_with(|| pools.add_text(name))
    }

    pub(crate) fn function_attributes(&mut self, list: &AttributeList) -> FunctionAttributes {
        let groups = self.built.pools.groups.add(list.function.map(GroupSlot::from_u32));
        FunctionAttributes { groups, inline: Attributes::NONE }
    }

    /// Those of the result at place 0, or of a parameter. `signature` is the id of the function's type.
    #[inline]
    pub(crate) fn attributes(&mut self, list: &AttributeList, place: usize, signature: u64) -> Result<Attributes> {
        let Some(index) = list.group(place) else { return Ok(Attributes::NONE) };
        let (module, Scratch { groups, pools, .. }) = (self.module, &mut *self.built);
        let group = &module.attributes.groups[index];
        let Some(kind) = group.untyped else {
            return Ok(*groups.entry(index).or_insert_with(|| pools.add_attributes(group.set.clone())));
        };
        let pointee = place.checked_sub(1).and_then(|it| module.type_table.pointee(&module.records, signature, it));
        let pointee = pointee.ok_or_else(|| Error::refused(format!("a `{kind}` attribute does not say its type")))?;
        module.budget.spend(group.set.valued().len())?;
        let mut set = group.set.clone();
        set.push(Attribute::Type(kind, pointee));
        Ok(pools.add_attributes(set))
    }
}
