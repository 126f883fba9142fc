//! Gives each irreducible cycle a single header, which sends each thread on to the block that it was heading for.
//!
//! Such a cycle is one among the children of a block in the dominator tree. Taking those as they are, with no nest of
//! cycles inside, needs one sweep and changes no dominance between the function's blocks.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{Block, Cfg, Dominators, Multimap, Op, Stem, Type, Value};
use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::inputs::slots;
use super::switches;

/// Gives whether there was such a cycle.
pub(super) fn add_dispatchers(draft: &mut Draft, cfg: &Cfg, dominators: &Dominators) -> bool {
    let order = dominators.reverse_post_order();
    let strays = |from, to| dominators.rank(to) < dominators.rank(from) && !dominators.dominates(to, from);
    if !order.iter().any(|&from| cfg.successors(from).iter().any(|&to| strays(from, to))) {
        return false;
    }
    let mut pairs: Vec<_> = order.iter().filter_map(|&block| Some((dominators.immediate(block)?, block))).collect();
    pairs.sort_unstable_by_key(|&(_, child)| dominators.subtree(child).start);
    let children = &Multimap::new(cfg.block_count(), &pairs);
    // For each edge to a block from outside its subtree: the sibling above its source, or `None` if that is the parent.
    let sources = |block: Block| {
        let siblings = dominators.immediate(block).map_or(&[][..], |parent| &children[parent]);
        cfg.predecessors(block).iter().filter(move |&&from| !dominators.dominates(block, from)).map(move |&from| {
            let before = siblings.partition_point(|&it| dominators.subtree(it).start <= dominators.subtree(from).start);
            siblings[..before].last().copied()
        })
    };

    // Kosaraju's second search. The order of the blocks stands in for his first.
    let mut components = SecondaryMap::<Block, Option<Block>>::new();
    for &first in order {
        let (mut members, mut stack) = (Vec::new(), vec![first]);
        while let Some(block) = stack.pop() {
            if components[block].is_none() {
                components[block] = Some(first);
                members.push(block);
                stack.extend(sources(block).flatten());
            }
        }
        if members.len() > 1 {
            let precedes = |source: Block, block| {
                components[source] == Some(first) && dominators.rank(source) < dominators.rank(block)
            };
            members.retain(|&block| !sources(block).all(|source| source.is_some_and(|it| precedes(it, block))));
            members.sort_unstable_by_key(|&block| dominators.rank(block));
            add_dispatcher(draft, cfg, dominators, &members);
        }
    }
    true
}

/// Leads all edges to the entries through one new block, but for those that close a loop of an entry's own.
fn add_dispatcher(draft: &mut Draft, cfg: &Cfg, dominators: &Dominators, entries: &[Block]) {
    let is_routed = |from, to| !dominators.dominates(to, from);
    let is_early = |from: &Block| dominators.rank(*from) < dominators.rank(entries[0]);
    let header = draft.block(Stem::Dispatch, cfg.predecessors(entries[0]).iter().copied().filter(is_early));
    // Each new edge to the header: its source, and the old edge that it stands for.
    let mut edges = Vec::new();
    for &entry in entries {
        let mut sources = cfg.predecessors(entry).to_vec();
        sources.dedup();
        for from in sources.into_iter().filter(|&from| is_routed(from, entry)) {
            for (edge, _) in cfg.successors(from).iter().enumerate().filter(|&(_, &to)| to == entry) {
                // A phi cannot tell two edges from one block apart.
                let is_second = draft.body().successors(from).any(|to| to == header);
                let source =
                    if is_second && cfg.successors(from) != [entry, entry] { draft.relay(from, header) } else { from };
                draft.retarget(from, edge, if source == from { header } else { source });
                edges.push((source, from, entry));
            }
        }
    }

    let numbers: Vec<_> = (0..entries.len()).map(|number| draft.int(32, number as i64)).collect();
    let (mut phis, mut shared) = (vec![draft.phi(Type::I32, [])], FxHashMap::default());
    let (mut inputs, mut start) = (vec![vec![numbers[0]; edges.len()]], 0);
    for (group, &number) in edges.chunk_by(|one, other| one.2 == other.2).zip(&numbers) {
        inputs[0][start..][..group.len()].fill(number);
        let entry = group[0].2;
        for (phi, slot) in slots(draft.body(), entry).collect::<Vec<_>>() {
            let index = *shared.entry(slot).or_insert_with(|| {
                phis.push(draft.phi(slot.0, []));
                inputs.push(vec![draft.poison(slot.0); edges.len()]);
                phis.len() - 1
            });
            let (routed, kept): (Vec<_>, Vec<_>) = draft.body().incoming(phi).partition(|it| is_routed(it.1, entry));
            let routed: FxHashMap<Block, Value> = routed.into_iter().map(|(value, from)| (from, value)).collect();
            inputs[index][start..].iter_mut().zip(group).for_each(|(input, (_, from, _))| *input = routed[from]);
            draft.set_incoming(phi, kept.into_iter().chain([(phis[index].into(), header)]));
        }
        start += group.len();
    }
    for (&phi, inputs) in phis.iter().zip(inputs) {
        draft.set_incoming(phi, inputs.into_iter().zip(edges.iter().map(|&(source, ..)| source)));
    }

    let cases =
        numbers.iter().zip(entries).take(entries.len() - 1).flat_map(|(&number, &entry)| [number, entry.into()]);
    let default = entries[entries.len() - 1].into();
    let switch = draft.inst(Op::Switch, Type::VOID, [phis[0].into(), default].into_iter().chain(cases));
    draft.set_insts(header, phis.into_iter().chain([switch]));
    switches::lower(draft, header, |_| false);
}
