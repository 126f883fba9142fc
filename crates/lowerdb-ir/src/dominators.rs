//! The dominator tree, by Lengauer and Tarjan's method with path compression and without recursion.

use std::ops::Range;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;

use crate::{Block, Cfg};

const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dominators {
    /// By block.
    places: Vec<Place>,
    reverse_post_order: Vec<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Place {
    /// The positions that the block's subtree takes in a pre-order of the tree. Empty if it is unreachable.
    start: u32,
    end: u32,
    immediate: PackedOption<Block>,
    rank: u32,
}

impl Dominators {
    pub fn of(cfg: &Cfg) -> Self {
        let mut search = Search::run(cfg);
        search.find_dominators(cfg);
        let nodes = &search.nodes;

        // A dominator is numbered before all it dominates, so two sweeps lay the tree out.
        let mut sizes = vec![1; nodes.len()];
        for (number, node) in nodes.iter().enumerate().skip(1).rev() {
            sizes[node.dominator as usize] += sizes[number];
        }
        let mut places = vec![Place { start: 0, end: 0, immediate: None.into(), rank: NONE }; cfg.block_count()];
        let mut next_free = vec![1; nodes.len()];
        places[cfg.entry().index()].end = sizes[0];
        for (number, node) in nodes.iter().enumerate().skip(1) {
            let start = next_free[node.dominator as usize];
            next_free[node.dominator as usize] += sizes[number];
            next_free[number] = start + 1;
            let immediate = nodes[node.dominator as usize].block.into();
            places[node.block.index()] = Place { start, end: start + sizes[number], immediate, rank: NONE };
        }
        search.post_order.reverse();
        search.post_order.iter().zip(0..).for_each(|(block, rank)| places[block.index()].rank = rank);
        Self { places, reverse_post_order: search.post_order }
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.places[block.index()].end != 0
    }

    /// Whether every path from the entry to `block` passes `dominator`. So all blocks dominate an unreachable one.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let (outer, inner) = (&self.places[dominator.index()], &self.places[block.index()]);
        inner.end == 0 || (outer.start <= inner.start && inner.start < outer.end)
    }

    pub fn strictly_dominates(&self, dominator: Block, block: Block) -> bool {
        dominator != block && self.dominates(dominator, block)
    }

    /// The block's parent in the tree; `None` for the entry and for an unreachable block.
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.places[block.index()].immediate.expand()
    }

    /// The positions, in a pre-order of the tree, of the block and all that it dominates.
    pub fn subtree(&self, block: Block) -> Range<u32> {
        self.places[block.index()].start..self.places[block.index()].end
    }

    /// The reachable blocks in the order in which they lie in memory, which a sweep takes least time in.
    pub fn reachable(&self) -> impl Iterator<Item = Block> + Clone {
        (0..self.places.len()).map(Block::new).filter(|&block| self.is_reachable(block))
    }

    /// The reachable blocks, each after all that dominate it.
    pub fn reverse_post_order(&self) -> &[Block] {
        &self.reverse_post_order
    }

    /// A block's position in [`Dominators::reverse_post_order`], and `u32::MAX` if it is unreachable.
    pub fn rank(&self, block: Block) -> u32 {
        self.places[block.index()].rank
    }
}

/// A reachable block. The fields are numbers in depth-first pre-order.
struct Node {
    block: Block,
    parent: u32,
    semidominator: u32,
    dominator: u32,
    /// An ancestor in the forest of finished nodes, and the node with the least semidominator on the way there.
    ancestor: u32,
    best: u32,
    /// The nodes whose semidominator this one is, as a linked list.
    first_waiting: u32,
    next_waiting: u32,
}

struct Search {
    numbers: Vec<u32>,
    nodes: Vec<Node>,
    post_order: Vec<Block>,
    path: Vec<u32>,
}

impl Search {
    fn run(cfg: &Cfg) -> Self {
        let count = cfg.block_count();
        let (nodes, post_order) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut search = Self { numbers: vec![NONE; count], nodes, post_order, path: Vec::new() };
        search.discover(cfg.entry(), NONE);
        let mut stack = vec![(cfg.entry(), cfg.successors(cfg.entry()).iter())];
        while let Some((block, successors)) = stack.last_mut() {
            let block = *block;
            if let Some(&next) = successors.find(|next| search.numbers[next.index()] == NONE) {
                search.discover(next, search.numbers[block.index()]);
                stack.push((next, cfg.successors(next).iter()));
            } else {
                search.post_order.push(block);
                stack.pop();
            }
        }
        search
    }

    fn discover(&mut self, block: Block, parent: u32) {
        let number = self.nodes.len() as u32;
        self.numbers[block.index()] = number;
        self.nodes.push(Node {
            block,
            parent,
            semidominator: number,
            dominator: NONE,
            ancestor: NONE,
            best: number,
            first_waiting: NONE,
            next_waiting: NONE,
        });
    }

    fn node(&mut self, number: u32) -> &mut Node {
        &mut self.nodes[number as usize]
    }

    fn semidominator(&self, number: u32) -> u32 {
        self.nodes[number as usize].semidominator
    }

    fn find_dominators(&mut self, cfg: &Cfg) {
        for number in (1..self.nodes.len() as u32).rev() {
            let Node { block, parent, .. } = *self.node(number);
            let mut least = parent;
            for predecessor in cfg.predecessors(block) {
                let from = self.numbers[predecessor.index()];
                if from != NONE {
                    let best = self.best_above(from);
                    least = least.min(self.semidominator(best));
                }
            }
            let next_waiting = std::mem::replace(&mut self.node(least).first_waiting, number);
            let node = self.node(number);
            (node.semidominator, node.ancestor, node.next_waiting) = (least, parent, next_waiting);

            let mut waiting = std::mem::replace(&mut self.node(parent).first_waiting, NONE);
            while waiting != NONE {
                let best = self.best_above(waiting);
                self.node(waiting).dominator = if self.semidominator(best) < parent { best } else { parent };
                waiting = self.node(waiting).next_waiting;
            }
        }
        for number in 1..self.nodes.len() as u32 {
            let Node { dominator, semidominator, .. } = *self.node(number);
            if dominator != semidominator {
                self.node(number).dominator = self.node(dominator).dominator;
            }
        }
    }

    /// The node with the least semidominator from `start` up to, but without, the root of its tree in the forest.
    fn best_above(&mut self, start: u32) -> u32 {
        let mut top = start;
        while let ancestor = self.node(top).ancestor
            && ancestor != NONE
            && self.node(ancestor).ancestor != NONE
        {
            self.path.push(top);
            top = ancestor;
        }
        while let Some(below) = self.path.pop() {
            let (Node { ancestor, best, .. }, own) = (&self.nodes[top as usize], self.nodes[below as usize].best);
            let (ancestor, best) =
                (*ancestor, if self.semidominator(*best) < self.semidominator(own) { *best } else { own });
            let node = self.node(below);
            (node.ancestor, node.best) = (ancestor, best);
            top = below;
        }
        self.node(start).best
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn reaches(cfg: &Cfg, avoided: Block, goal: Block) -> bool {
        let (mut seen, mut stack) = (vec![avoided], vec![cfg.entry()]);
        while let Some(block) = stack.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                stack.extend(cfg.successors(block));
            }
        }
        seen[1..].contains(&goal)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_the_definition(edges in prop::collection::vec((0..12usize, 0..12usize), 0..30)) {
            let edges = edges.into_iter().map(|(from, to)| (Block::new(from), Block::new(to))).collect();
            let cfg = Cfg::from_edges(Block::new(0), 12, edges);
            let dominators = Dominators::of(&cfg);
            for (a, b) in (0..144).map(|pair| (Block::new(pair / 12), Block::new(pair % 12))) {
                prop_assert_eq!(dominators.dominates(a, b), !reaches(&cfg, a, b), "{:?} over {:?}", a, b);
                let through_parent = dominators.immediate(b).is_some_and(|parent| dominators.dominates(a, parent));
                prop_assert!(!dominators.is_reachable(b) || through_parent == dominators.strictly_dominates(a, b));
            }
        }
    }
}
