//! The nest of cycles, reducible or not.
//!
//! A cycle is a strongly connected set of blocks, its header is the one that a depth-first search meets first, and its
//! children are the cycles that are left without the header. The search takes successors from last to first, so that
//! an irreducible cycle gets the header that LLVM gives it.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use lowerdb_ir::{Block, Cfg, Dominators};
use smallvec::SmallVec;

use super::DisjointSets;

/// A cycle of one function. An inner one is numbered before those around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cycle(u32);
entity_impl!(Cycle);

#[derive(Clone, Debug, PartialEq, Eq)]
struct CycleData {
    header: Block,
    parent: Option<Cycle>,
    is_reducible: bool,
    depth: u32,
    positions: Range<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cycles {
    cycles: PrimaryMap<Cycle, CycleData>,
    /// By block.
    innermost: Vec<PackedOption<Cycle>>,
    /// The blocks of all cycles. Those of each lie together, with its header first.
    order: Vec<Block>,
    /// By block: its place in `order`, or `u32::MAX`.
    positions: Vec<u32>,
}

impl Cycles {
    pub fn of(cfg: &Cfg, dominators: &Dominators) -> Self {
        let count = cfg.block_count();
        let (innermost, positions) = (vec![None.into(); count], vec![u32::MAX; count]);
        let mut cycles = Self { cycles: PrimaryMap::new(), innermost, order: Vec::new(), positions };
        let retreats =
            |&from: &Block| cfg.successors(from).iter().any(|&to| dominators.rank(to) <= dominators.rank(from));
        if dominators.reverse_post_order().iter().any(retreats) {
            cycles.search(cfg, dominators);
            cycles.lay_out();
        }
        cycles
    }

    /// An edge can lead into a cycle from within it only once the search has finished a block that is above both its
    /// ends. Holding it back until then lets each edge be followed once, however deep the cycles nest.
    fn search(&mut self, cfg: &Cfg, dominators: &Dominators) {
        struct Visit<'a> {
            block: Block,
            successors: &'a [Block],
            held: SmallVec<[(Block, Block); 2]>,
        }
        let visit = |block| Visit { block, successors: cfg.successors(block), held: SmallVec::new() };
        let (mut numbers, mut next_number) = (vec![0; cfg.block_count()], 2..);
        let mut sources = vec![SmallVec::<[Block; 2]>::new(); cfg.block_count()];
        let (mut collapsed, mut stack) = (DisjointSets::new(cfg.block_count()), vec![visit(cfg.entry())]);
        numbers[cfg.entry().index()] = 1;
        while let Some(top) = stack.last_mut() {
            if let Some(&to) = top.successors.split_off_last() {
                let from = top.block;
                if numbers[to.index()] == 0 {
                    numbers[to.index()] = next_number.next().unwrap_or(0);
                    top.held.push((from, to));
                    stack.push(visit(to));
                } else {
                    let above_both = stack.partition_point(|it| numbers[it.block.index()] <= numbers[to.index()]) - 1;
                    stack[above_both].held.push((from, to));
                }
                continue;
            }
            let (header, mut members) = (top.block, Vec::new());
            for &(from, to) in &top.held {
                if to == header { members.push(from) } else { sources[collapsed.find(to).index()].push(from) }
            }
            stack.pop();
            if members.is_empty() {
                continue;
            }
            let cycle =
                self.cycles.push(CycleData { header, parent: None, is_reducible: true, depth: 1, positions: 0..0 });
            self.innermost[header.index()] = cycle.into();
            while let Some(member) = members.pop() {
                let member = collapsed.find(member);
                if member != header {
                    collapsed.merge(member, header);
                    members.extend(std::mem::take(&mut sources[member.index()]));
                    self.cycles[cycle].is_reducible &= dominators.dominates(header, member);
                    match self.innermost(member) {
                        Some(child) => self.cycles[child].parent = Some(cycle),
                        None => self.innermost[member.index()] = cycle.into(),
                    }
                }
            }
        }
    }

    fn lay_out(&mut self) {
        let mut sizes = vec![0; self.cycles.len()];
        self.innermost.iter().filter_map(|it| it.expand()).for_each(|cycle| sizes[cycle.index()] += 1);
        for (cycle, data) in &self.cycles {
            data.parent.inspect(|parent| sizes[parent.index()] += sizes[cycle.index()]);
        }
        let (mut next_free, mut total) = (vec![0; self.cycles.len()], 0);
        for (cycle, data) in self.cycles.iter_mut().rev() {
            let free = data.parent.map_or(&mut total, |parent| &mut next_free[parent.index()]);
            data.positions = *free..*free + sizes[cycle.index()];
            *free = data.positions.end;
            next_free[cycle.index()] = data.positions.start + 1;
        }
        for cycle in self.cycles.keys().rev() {
            self.cycles[cycle].depth += self.parent(cycle).map_or(0, |parent| self.depth(parent));
        }
        self.order = vec![Block::new(0); total as usize];
        for block in (0..self.innermost.len()).map(Block::new) {
            let Some(cycle) = self.innermost(block) else { continue };
            let mut position = self.cycles[cycle].positions.start;
            if self.header(cycle) != block {
                position = next_free[cycle.index()];
                next_free[cycle.index()] += 1;
            }
            (self.positions[block.index()], self.order[position as usize]) = (position, block);
        }
    }

    /// Inner cycles first.
    pub fn all(&self) -> impl ExactSizeIterator<Item = Cycle> + use<> {
        self.cycles.keys()
    }

    pub fn innermost(&self, block: Block) -> Option<Cycle> {
        self.innermost[block.index()].expand()
    }

    /// The cycles that hold a block, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Cycle> {
        std::iter::successors(self.innermost(block), |&cycle| self.parent(cycle))
    }

    pub fn headed_by(&self, block: Block) -> Option<Cycle> {
        self.innermost(block).filter(|&cycle| self.header(cycle) == block)
    }

    pub fn header(&self, cycle: Cycle) -> Block {
        self.cycles[cycle].header
    }

    pub fn parent(&self, cycle: Cycle) -> Option<Cycle> {
        self.cycles[cycle].parent
    }

    /// 1 for an outermost cycle.
    pub fn depth(&self, cycle: Cycle) -> u32 {
        self.cycles[cycle].depth
    }

    /// Whether its header is the only way in.
    pub fn is_reducible(&self, cycle: Cycle) -> bool {
        self.cycles[cycle].is_reducible
    }

    pub fn contains(&self, cycle: Cycle, block: Block) -> bool {
        self.positions(cycle).contains(&self.position(block))
    }

    /// The header first, and the blocks of each child together.
    pub fn blocks(&self, cycle: Cycle) -> &[Block] {
        let Range { start, end } = self.positions(cycle);
        &self.order[start as usize..end as usize]
    }

    /// A number for each block, such that those of each cycle are consecutive.
    pub(crate) fn position(&self, block: Block) -> u32 {
        self.positions[block.index()]
    }

    pub(crate) fn positions(&self, cycle: Cycle) -> Range<u32> {
        self.cycles[cycle].positions.clone()
    }
}
