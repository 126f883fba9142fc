//! The control flow of a function that goes well: without the paths into a trap, which a failed check takes.

use cranelift_entity::{EntityRef, SecondaryMap};
use lowerdb_ir::{Block, Body, Cfg, Dominators, Op};

use crate::flow::mark_leading_to;
use crate::{Cycles, PostDominators};

pub(super) struct Paths {
    cfg: Cfg,
    /// By block.
    is_live: Vec<bool>,
}

impl Paths {
    /// In a function that never returns, a path ends where an outermost loop begins again.
    pub(super) fn of(body: &Body, cfg: &Cfg, dominators: &Dominators, cycles: &Cycles) -> Self {
        let blocks = dominators.reverse_post_order().iter().copied();
        let returns = |&block: &Block| body.terminator(block).is_some_and(|last| body[last].op == Op::Ret);
        let is_endless = !blocks.clone().any(|block| returns(&block));
        let restarts = |from, to| {
            is_endless
                && cycles.headed_by(to).is_some_and(|it| cycles.parent(it).is_none() && cycles.contains(it, from))
        };
        let mut is_live = vec![false; cfg.block_count()];
        for end in blocks.clone().filter(|it| returns(it) || cfg.successors(*it).iter().any(|&to| restarts(*it, to))) {
            mark_leading_to(cfg, &mut is_live, end);
        }
        let edges = blocks.flat_map(|from| cfg.successors(from).iter().map(move |&to| (from, to)));
        let edges = edges.filter(|&(from, to)| is_live[to.index()] && !restarts(from, to));
        Self { cfg: Cfg::from_edges(cfg.entry(), cfg.block_count(), edges.collect()), is_live }
    }

    pub(super) fn is_live(&self, block: Block) -> bool {
        self.is_live[block.index()]
    }

    /// Whether paths lead from a block to more than one other.
    pub(super) fn forks(&self, block: Block) -> bool {
        self.cfg.successors(block).windows(2).any(|pair| pair[0] != pair[1])
    }

    /// For each block that lies between a divergent branch and the place where all its paths meet, the outermost one.
    pub(super) fn governors(
        &self,
        body: &Body,
        diverges: impl Fn(Block) -> bool,
    ) -> SecondaryMap<Block, Option<Block>> {
        let (post_dominators, mut governors) = (PostDominators::of(&self.cfg, &body.layout), SecondaryMap::new());
        let mut branches: Vec<_> = body.layout.iter().copied().filter(|&it| self.forks(it) && diverges(it)).collect();
        // With the latest meeting place first, all that lies beyond a marked block is marked too.
        branches.sort_by_key(|&branch| post_dominators.immediate(branch).map(|join| post_dominators.rank(join)));
        for branch in branches {
            let (join, mut stack) = (post_dominators.immediate(branch), self.cfg.successors(branch).to_vec());
            while let Some(block) = stack.pop() {
                if Some(block) != join && Option::is_none(&governors[block]) {
                    governors[block] = Some(branch);
                    stack.extend(self.cfg.successors(block));
                }
            }
        }
        governors
    }
}
