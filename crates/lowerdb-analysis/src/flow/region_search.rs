//! Finds the canonical regions of each entry block.
//!
//! The members of a region are the blocks that its entry dominates, less those that its exit does. So whether two
//! blocks bound a region depends only on the edges that leave their subtrees of the dominator tree. Those are counted,
//! since listing them, as dominance frontiers do, takes quadratic space in a deep nest of loops.

use cranelift_entity::EntityRef;
use lowerdb_ir::{Block, Cfg, Dominators, Multimap};

use super::{DisjointSets, PostDominators};

/// For each entry the exits of its regions, the smallest region first.
pub(super) fn exits_by_entry(cfg: &Cfg, dominators: &Dominators, post: &PostDominators) -> Multimap<Block, Block> {
    let (boundaries, count) = (Boundaries::of(cfg, dominators), cfg.block_count());
    // The exit of a block's last region in sequence. A search goes on behind it, and so finds no sequence of regions.
    let mut furthest: Vec<Option<Block>> = vec![None; count];
    // A block that leads back into the members of one entry does so for all entries above that too.
    let mut ruled_out = DisjointSets::new(count + 1);
    let (mut regions, nowhere) = (Vec::new(), Block::new(count));
    for &entry in dominators.reverse_post_order().iter().rev() {
        let (mut candidate, mut last_exit) = (post.immediate(entry).unwrap_or(nowhere), None);
        loop {
            if candidate != nowhere && dominators.dominates(entry, candidate) {
                candidate = ruled_out.find(candidate);
            }
            let exit = candidate;
            if exit == nowhere {
                break;
            }
            let is_dominated = dominators.dominates(entry, exit);
            candidate = post.immediate(furthest[exit.index()].unwrap_or(exit)).unwrap_or(nowhere);
            if is_dominated && boundaries.leads_back_below(exit, entry) {
                ruled_out.merge(exit, candidate);
                continue;
            }
            // A stray edge from these members is one from those of any later exit too.
            if !boundaries.members_leave_only_to(entry, exit) {
                break;
            }
            last_exit = Some(exit);
            if cfg.successors(entry) != [exit] {
                regions.push((entry, exit));
            }
            if !is_dominated {
                break;
            }
        }
        furthest[entry.index()] = last_exit.map(|exit| furthest[exit.index()].unwrap_or(exit));
    }
    Multimap::new(count, &regions)
}

/// What is known of the edges that leave each block's subtree.
struct Boundaries<'a> {
    dominators: &'a Dominators,
    /// By block: how many there are.
    leaving: Vec<i64>,
    /// By block: the lowest immediate dominator of any of their targets.
    lowest_landing: Vec<Option<Block>>,
    /// Where each block's predecessors lie in the pre-order of the tree, sorted.
    sources: Multimap<Block, u32>,
}

impl<'a> Boundaries<'a> {
    fn of(cfg: &Cfg, dominators: &'a Dominators) -> Self {
        let (order, count) = (dominators.reverse_post_order(), cfg.block_count());
        let mut sources: Vec<_> = (order.iter())
            .flat_map(|&from| cfg.successors(from).iter().map(move |&to| (to, dominators.subtree(from).start)))
            .collect();
        sources.sort_unstable_by_key(|&(_, position)| position);

        let mut joins: Vec<_> = order.iter().filter_map(|&to| Some((dominators.immediate(to)?, to))).collect();
        joins.sort_unstable_by_key(|&(landing, _)| std::cmp::Reverse(dominators.rank(landing)));
        let (mut leaving, mut lowest_landing) = (vec![0; count], vec![None; count]);
        let mut unlanded = DisjointSets::new(count);
        for (landing, to) in joins {
            for &from in cfg.predecessors(to).iter().filter(|&&from| dominators.is_reachable(from)) {
                // The edge leaves the subtrees from its source up to here.
                let above_both = if dominators.dominates(to, from) { to } else { landing };
                leaving[from.index()] += 1;
                leaving[above_both.index()] -= 1;
                while let block = unlanded.find(from)
                    && dominators.strictly_dominates(above_both, block)
                {
                    lowest_landing[block.index()] = Some(landing);
                    unlanded.merge(block, dominators.immediate(block).unwrap_or(above_both));
                }
            }
        }
        for &block in order.iter().rev() {
            dominators.immediate(block).inspect(|parent| leaving[parent.index()] += leaving[block.index()]);
        }
        Self { dominators, leaving, lowest_landing, sources: Multimap::new(count, &sources) }
    }

    /// Whether an edge goes from the subtree of `exit` to another block that `entry` strictly dominates.
    fn leads_back_below(&self, exit: Block, entry: Block) -> bool {
        self.lowest_landing[exit.index()].is_some_and(|landing| self.dominators.dominates(entry, landing))
    }

    /// If `entry` dominates `exit`, this takes for granted that `exit` does not lead back below it.
    fn members_leave_only_to(&self, entry: Block, exit: Block) -> bool {
        let explained = match self.dominators.dominates(entry, exit) {
            true => self.leaving[exit.index()] - self.edges_from_subtree(exit, entry),
            false => self.edges_from_subtree(entry, exit),
        };
        self.leaving[entry.index()] == explained
    }

    fn edges_from_subtree(&self, root: Block, to: Block) -> i64 {
        let (subtree, sources) = (self.dominators.subtree(root), &self.sources[to]);
        (sources.partition_point(|&it| it < subtree.end) - sources.partition_point(|&it| it < subtree.start)) as i64
    }
}
