//! What a divergent branch does to the rest of the CFG.
//!
//! Each successor gets a label, and labels travel forward until only one is left. A node that gets two is a join, and
//! passes on a label of its own. A label jumps straight to its node's dominance frontier, as none can meet it sooner.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use lowerdb_ir::{Block, Cfg, Dominators};

use super::iteration_graph::{IterationGraph, Node};
use crate::{Cycle, Cycles};

/// Following every branch is quadratic in some graphs. Real code takes a few steps for each edge.
const STEPS_PER_EDGE: usize = 24;
const STEPS_PER_FUNCTION: usize = 1 << 17;

pub(super) enum Effect {
    /// Threads that went different ways meet at this block.
    Join(Block),
    /// The same, for threads that all come from the cycle.
    ExitJoin(Block, Cycle),
    /// Threads leave the cycle in different iterations.
    DivergentExit(Cycle),
    /// The cycle is irreducible, and threads need not agree on where an iteration begins.
    OutOfStep(Cycle),
}

pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn spend(&mut self, steps: usize) -> Option<()> {
        self.0.checked_sub(steps).map(|left| self.0 = left)
    }
}

#[derive(Clone, Copy)]
struct Shape<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    cycles: &'a Cycles,
}

pub(super) struct Joins<'a> {
    shape: Shape<'a>,
    /// `None` once the budget is spent.
    search: Option<Search<'a>>,
    /// By block: whether a branch has reached it since then.
    flooded: Vec<bool>,
}

struct Search<'a> {
    shape: Shape<'a>,
    graph: IterationGraph<'a>,
    is_reducible: bool,
    budget: Budget,
    labels: Labels,
}

struct Labels {
    /// By node: a branch, and the label that has arrived from it.
    arrived: Vec<Option<(Block, Node)>>,
    /// The ranks of the nodes that have not passed theirs on.
    fresh: BinaryHeap<Reverse<u32>>,
}

impl<'a> Joins<'a> {
    pub(super) fn new(cfg: &'a Cfg, dominators: &'a Dominators, cycles: &'a Cycles) -> Self {
        let shape = Shape { cfg, dominators, cycles };
        let edges: usize = dominators.reverse_post_order().iter().map(|&block| cfg.successors(block).len()).sum();
        let mut budget = Budget(STEPS_PER_FUNCTION + STEPS_PER_EDGE * edges);
        let search = IterationGraph::new(cfg, dominators, cycles, &mut budget).map(|graph| Search {
            labels: Labels { arrived: vec![None; graph.edges.block_count()], fresh: BinaryHeap::new() },
            is_reducible: cycles.all().all(|cycle| cycles.is_reducible(cycle)),
            shape,
            graph,
            budget,
        });
        Self { shape, search, flooded: vec![false; cfg.block_count()] }
    }

    /// Adds the effects of a reachable branch, some perhaps twice, and gives whether they are precise.
    pub(super) fn find_effects(&mut self, branch: Block, effects: &mut Vec<Effect>) -> bool {
        if self.search.as_mut().and_then(|search| search.follow(branch, effects)).is_none() {
            self.search = None;
            self.flood(branch, effects);
        }
        self.search.is_some()
    }

    /// Assumes the worst of every block that the branch reaches.
    fn flood(&mut self, branch: Block, effects: &mut Vec<Effect>) {
        let Shape { cfg, cycles, .. } = self.shape;
        let mut stack = cfg.successors(branch).to_vec();
        while let Some(block) = stack.pop() {
            if !std::mem::replace(&mut self.flooded[block.index()], true) {
                stack.extend(cfg.successors(block));
                effects.push(Effect::Join(block));
                if let Some(cycle) = cycles.headed_by(block) {
                    effects.push(Effect::DivergentExit(cycle));
                    effects.extend((!cycles.is_reducible(cycle)).then_some(Effect::OutOfStep(cycle)));
                }
            }
        }
    }
}

impl Labels {
    /// Gives whether the label met another.
    fn send(&mut self, graph: &IterationGraph, branch: Block, label: Node, to: Node) -> bool {
        match &mut self.arrived[to.index()] {
            Some((owner, old)) if *owner == branch => {
                let meets = *old != label;
                *old = if meets { to } else { label };
                meets
            }
            unlabelled => {
                *unlabelled = Some((branch, label));
                self.fresh.push(Reverse(graph.dominators.rank(to)));
                false
            }
        }
    }
}

impl Search<'_> {
    /// `None` if the budget runs out.
    fn follow(&mut self, branch: Block, effects: &mut Vec<Effect>) -> Option<()> {
        let Self { shape, graph, budget, labels, is_reducible } = self;
        let cycles = shape.cycles;
        labels.fresh.clear();
        for successor in shape.cfg.successors(branch).iter().map(|&to| graph.target(branch, to)) {
            labels.send(graph, branch, successor, successor);
        }
        while labels.fresh.len() > 1 {
            let node = graph.dominators.reverse_post_order()[labels.fresh.pop()?.0 as usize];
            let (_, label) = labels.arrived[node.index()]?;
            let repeated = graph.cycle(node).filter(|&cycle| cycles.contains(cycle, branch));
            let targets = if repeated.is_some() { graph.edges.successors(node) } else { &graph.frontiers[node] };
            budget.spend(1 + targets.len())?;
            for &target in targets.iter().filter(|&&target| labels.send(graph, branch, label, target)) {
                let (join, mut fork) = (graph.block(target), branch);
                if let Some(repeated) = repeated {
                    let left = outermost(cycles, repeated, budget, |cycle| !cycles.contains(cycle, join))?;
                    effects.extend([Effect::ExitJoin(join, left), Effect::DivergentExit(left)]);
                    // LLVM goes by depth, and so names an inner cycle if the exit enters another. What it calls
                    // divergent gets a vector register whatever is said here, so the answer includes that one.
                    if let Some(entered) = cycles.innermost(join).filter(|&it| !cycles.contains(it, branch)) {
                        let is_deeper = |cycle| cycles.depth(cycle) > cycles.depth(entered);
                        effects.push(Effect::DivergentExit(outermost(
                            cycles,
                            cycles.innermost(branch)?,
                            budget,
                            is_deeper,
                        )?));
                    }
                    fork = cycles.header(left);
                } else {
                    effects.push(Effect::Join(join));
                }
                if !*is_reducible {
                    effects.extend(shape.cycle_out_of_step(fork, join, budget)?.map(Effect::OutOfStep));
                }
            }
        }
        Some(())
    }
}

/// From `cycle` outward, the last cycle before one that fails the test. `None` if the budget runs out.
fn outermost(cycles: &Cycles, mut cycle: Cycle, budget: &mut Budget, test: impl Fn(Cycle) -> bool) -> Option<Cycle> {
    while let Some(parent) = cycles.parent(cycle).filter(|&parent| test(parent)) {
        budget.spend(1)?;
        cycle = parent;
    }
    Some(cycle)
}

impl Shape<'_> {
    /// The irreducible cycle, if any, whose threads may be out of step if those that part at `fork` meet at `join`.
    /// Another of its entries could be taken for its header, and they would then meet in different iterations.
    fn cycle_out_of_step(self, fork: Block, join: Block, budget: &mut Budget) -> Option<Option<Cycle>> {
        let Self { cycles, dominators, .. } = self;
        let Some(innermost) = cycles.innermost(join) else { return Some(None) };
        let entered = match cycles.contains(innermost, fork) {
            true => None,
            false => Some(outermost(cycles, innermost, budget, |cycle| !cycles.contains(cycle, fork))?),
        };
        let is_bypassed = |cycle| !dominators.strictly_dominates(cycles.header(cycle), join);
        match entered.map_or(Some(innermost), |entered| cycles.parent(entered)) {
            Some(shared)
                if !cycles.is_reducible(shared)
                    && is_bypassed(shared)
                    && !dominators.strictly_dominates(fork, join) =>
            {
                outermost(cycles, shared, budget, is_bypassed).map(Some)
            }
            _ => Some(entered.filter(|&entered| !cycles.is_reducible(entered))),
        }
    }
}
