//! The CFG as one iteration of each cycle sees it, which is acyclic.
//!
//! Each cycle gets a node for all its later iterations. The edges back to its header go there instead, and from there
//! to each of its exits.

use cranelift_entity::EntityRef;
use lowerdb_ir::{Block, Cfg, Dominators, Multimap};

use super::joins::Budget;
use crate::{Cycle, Cycles};

/// A block, or past the blocks a cycle's later iterations.
pub(super) type Node = Block;

pub(super) struct IterationGraph<'a> {
    cycles: &'a Cycles,
    block_count: usize,
    pub edges: Cfg,
    pub dominators: Dominators,
    /// For each node the first ones behind it that other paths reach too.
    pub frontiers: Multimap<Node, Node>,
}

fn later_iterations(block_count: usize, cycle: Cycle) -> Node {
    Node::new(block_count + cycle.index())
}

fn target(cycles: &Cycles, block_count: usize, from: Block, to: Block) -> Node {
    let repeated = cycles.headed_by(to).filter(|&cycle| cycles.contains(cycle, from));
    repeated.map_or(to, |cycle| later_iterations(block_count, cycle))
}

impl<'a> IterationGraph<'a> {
    pub(super) fn new(cfg: &Cfg, dominators: &Dominators, cycles: &'a Cycles, budget: &mut Budget) -> Option<Self> {
        let (block_count, node_count) = (cfg.block_count(), cfg.block_count() + cycles.all().len());
        // These edges keep any other block from dominating the later iterations, so that no frontier skips them.
        let mut edges: Vec<_> = cycles.all().map(|it| (cycles.header(it), later_iterations(block_count, it))).collect();
        let mut last_exit = vec![None; cycles.all().len()];
        for &to in dominators.reverse_post_order() {
            for &from in cfg.predecessors(to).iter().filter(|&&from| dominators.is_reachable(from)) {
                let target = target(cycles, block_count, from, to);
                edges.push((from, target));
                for left in cycles.around(from).take_while(|&cycle| !cycles.contains(cycle, to)) {
                    if last_exit[left.index()].replace(to) == Some(to) {
                        break;
                    }
                    budget.spend(1)?;
                    edges.push((later_iterations(block_count, left), target));
                }
            }
        }
        let edges = Cfg::from_edges(cfg.entry(), node_count, edges);
        let dominators = Dominators::of(&edges);
        let frontiers = frontiers(&edges, &dominators, budget)?;
        Some(Self { cycles, block_count, edges, dominators, frontiers })
    }

    /// Where an edge of the CFG leads here.
    pub(super) fn target(&self, from: Block, to: Block) -> Node {
        target(self.cycles, self.block_count, from, to)
    }

    /// The cycle whose later iterations a node stands for.
    pub(super) fn cycle(&self, node: Node) -> Option<Cycle> {
        node.index().checked_sub(self.block_count).map(Cycle::new)
    }

    /// The block that threads run next at a node.
    pub(super) fn block(&self, node: Node) -> Block {
        self.cycle(node).map_or(node, |cycle| self.cycles.header(cycle))
    }
}

fn frontiers(edges: &Cfg, dominators: &Dominators, budget: &mut Budget) -> Option<Multimap<Node, Node>> {
    let (mut pairs, mut last_added) = (Vec::new(), vec![None; edges.block_count()]);
    for &join in dominators.reverse_post_order() {
        for &from in edges.predecessors(join) {
            for node in std::iter::successors(Some(from), |&node| dominators.immediate(node)) {
                if Some(node) == dominators.immediate(join) || last_added[node.index()].replace(join) == Some(join) {
                    break;
                }
                budget.spend(1)?;
                pairs.push((node, join));
            }
        }
    }
    Some(Multimap::new(edges.block_count(), &pairs))
}
