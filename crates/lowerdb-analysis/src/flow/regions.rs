//! The tree of canonical regions, as LLVM's `RegionInfo` defines it.
//!
//! Every edge into a region goes to its entry, and every edge out of it to its exit, which is no member. A canonical
//! region is not two others in sequence.

use std::ops::Index;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use lowerdb_ir::{Block, Cfg, Dominators, Multimap};

use super::PostDominators;
use super::region_search::exits_by_entry;

/// A region of one function. It is numbered before those inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region(u32);
entity_impl!(Region);

impl Region {
    /// The whole function.
    pub const TOP: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionData {
    pub entry: Block,
    /// `None` at the top, as is the parent.
    pub exit: Option<Block>,
    pub parent: Option<Region>,
    pub depth: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Regions {
    regions: PrimaryMap<Region, RegionData>,
    /// By block.
    innermost: Vec<PackedOption<Region>>,
}

impl Regions {
    pub fn of(cfg: &Cfg, dominators: &Dominators, post_dominators: &PostDominators) -> Self {
        let exits = exits_by_entry(cfg, dominators, post_dominators);
        let mut tree = Self { regions: PrimaryMap::new(), innermost: vec![None.into(); cfg.block_count()] };
        tree.regions.push(RegionData { entry: cfg.entry(), exit: None, parent: None, depth: 0 });
        for &block in dominators.reverse_post_order() {
            let mut region = dominators.immediate(block).and_then(|it| tree.innermost(it)).unwrap_or(Region::TOP);
            while let RegionData { exit: Some(exit), parent: Some(parent), .. } = tree[region]
                && exit == block
            {
                region = parent;
            }
            for &exit in exits[block].iter().rev() {
                let depth = tree[region].depth + 1;
                region = tree.regions.push(RegionData { entry: block, exit: Some(exit), parent: Some(region), depth });
            }
            tree.innermost[block.index()] = region.into();
        }
        tree
    }

    /// Each before those inside it.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = Region> + ExactSizeIterator + use<> {
        self.regions.keys()
    }

    /// Each directly before those inside it.
    pub fn pre_order(&self) -> Vec<Region> {
        let pairs: Vec<_> = self.all().filter_map(|region| Some((self[region].parent?, region))).collect();
        let children = Multimap::new(self.regions.len(), &pairs);
        let (mut order, mut stack) = (Vec::with_capacity(self.regions.len()), vec![Region::TOP]);
        while let Some(region) = stack.pop() {
            order.push(region);
            stack.extend(children[region].iter().rev());
        }
        order
    }

    /// `None` for an unreachable block.
    pub fn innermost(&self, block: Block) -> Option<Region> {
        self.innermost[block.index()].expand()
    }
}

impl Index<Region> for Regions {
    type Output = RegionData;

    fn index(&self, region: Region) -> &RegionData {
        &self.regions[region]
    }
}
