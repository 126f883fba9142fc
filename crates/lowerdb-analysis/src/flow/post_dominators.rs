//! The post-dominator tree: the dominator tree of the reversed CFG, from a root above all exits.
//!
//! An endless loop has no exit, so one of its blocks stands in for one. The choice shows in the region tree, and is
//! LLVM's: the last block that a search finds, from the first block in the layout that reaches no exit.

use cranelift_entity::EntityRef;
use lowerdb_ir::{Block, Cfg, Dominators};

/// The searches for stand-ins may visit each block this often. After that, each stops at its first dead end.
const VISITS_PER_BLOCK: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PostDominators {
    tree: Dominators,
    root: Block,
}

impl PostDominators {
    pub fn of(cfg: &Cfg, layout: &[Block]) -> Self {
        let root = Block::new(cfg.block_count());
        let reversed = layout.iter().flat_map(|&from| cfg.successors(from).iter().map(move |&to| (to, from)));
        let edges = exits(cfg, layout).into_iter().map(|exit| (root, exit)).chain(reversed).collect();
        Self { tree: Dominators::of(&Cfg::from_edges(root, cfg.block_count() + 1, edges)), root }
    }

    /// The nearest other block that every path from `block` to an exit passes.
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.tree.immediate(block).filter(|&parent| parent != self.root)
    }

    /// Less than that of any block which this one post-dominates.
    pub(crate) fn rank(&self, block: Block) -> u32 {
        self.tree.rank(block)
    }
}

/// Marks a block and all that reach it, and gives whether it was unmarked.
pub(crate) fn mark_leading_to(cfg: &Cfg, marks: &mut [bool], block: Block) -> bool {
    let (is_new, mut stack) = (!marks[block.index()], vec![block]);
    while let Some(block) = stack.pop() {
        if !std::mem::replace(&mut marks[block.index()], true) {
            stack.extend(cfg.predecessors(block));
        }
    }
    is_new
}

fn exits(cfg: &Cfg, layout: &[Block]) -> Vec<Block> {
    let mut ends = vec![false; cfg.block_count()];
    let mut exits: Vec<_> = layout.iter().copied().filter(|&block| cfg.successors(block).is_empty()).collect();
    exits.iter().for_each(|&exit| _ = mark_leading_to(cfg, &mut ends, exit));
    if layout.iter().all(|block| ends[block.index()]) {
        return exits;
    }
    let mut places = vec![0; cfg.block_count()];
    layout.iter().enumerate().for_each(|(place, block)| places[block.index()] = place);
    let (mut found_from, mut stand_ins) = (vec![None; cfg.block_count()], Vec::new());
    let mut visits_left = VISITS_PER_BLOCK * layout.len();
    for &start in layout {
        if ends[start.index()] {
            continue;
        }
        let (mut stack, mut last) = (vec![start], start);
        while let Some(block) = stack.pop() {
            if found_from[block.index()].replace(start) == Some(start) {
                continue;
            }
            let before = stack.len();
            stack.extend(cfg.successors(block).iter().filter(|it| found_from[it.index()] != Some(start)));
            stack[before..].sort_unstable_by_key(|it| places[it.index()]);
            (last, visits_left) = (block, visits_left.saturating_sub(1));
            if visits_left == 0 && stack.len() == before {
                break;
            }
        }
        mark_leading_to(cfg, &mut ends, last);
        stand_ins.push(last);
    }
    // One that leads to another is not needed, and it can lead only to a later one.
    ends.fill(false);
    exits.extend(stand_ins.into_iter().rev().filter(|&stand_in| mark_leading_to(cfg, &mut ends, stand_in)));
    exits
}
