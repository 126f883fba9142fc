//! Finds where the values of a slot meet.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{Block, Body, Cfg, Dominators, Multimap, Op};

use super::slots::{Fate, Slot, Slots};

/// The iterated dominance frontier of each slot's stores. A slot that no block reads before it writes needs none.
pub(super) fn meetings(body: &Body, cfg: &Cfg, dominators: &Dominators, slots: &Slots) -> Vec<(Block, Slot)> {
    let (mut stores, mut last_stored) = (Vec::new(), SecondaryMap::<Slot, Option<Block>>::new());
    let mut is_carried = SecondaryMap::<Slot, bool>::new();
    for block in dominators.reachable() {
        for &inst in body.block_insts(block) {
            match slots.fates[inst] {
                Fate::Accesses(slot) if last_stored[slot] == Some(block) => {}
                Fate::Accesses(slot) if matches!(body[inst].op, Op::Load(_)) => is_carried[slot] = true,
                Fate::Accesses(slot) => {
                    last_stored[slot] = Some(block);
                    stores.push((slot, block));
                }
                Fate::Kept | Fate::Dropped => {}
            }
        }
    }
    let (stores, frontiers) = (Multimap::new(slots.all.len(), &stores), frontiers(cfg, dominators));
    let (mut found, mut last_met, mut work) = (Vec::new(), SecondaryMap::<Block, Option<Slot>>::new(), Vec::new());
    for slot in slots.all.keys().filter(|&slot| is_carried[slot]) {
        work.extend_from_slice(&stores[slot]);
        while let Some(block) = work.pop() {
            for &join in frontiers[block].iter().filter(|&&join| last_met[join].replace(slot) != Some(slot)) {
                found.push((join, slot));
                work.push(join);
            }
        }
    }
    found
}

fn frontiers(cfg: &Cfg, dominators: &Dominators) -> Multimap<Block, Block> {
    let (mut pairs, mut last_join) = (Vec::new(), SecondaryMap::<Block, Option<Block>>::new());
    for join in dominators.reachable() {
        for &from in cfg.predecessors(join).iter().filter(|&&from| dominators.is_reachable(from)) {
            let above = std::iter::successors(Some(from), |&block| dominators.immediate(block));
            let is_new = |&block: &Block| {
                Some(block) != dominators.immediate(join) && last_join[block].replace(join) != Some(join)
            };
            pairs.extend(above.take_while(is_new).map(|block| (block, join)));
        }
    }
    Multimap::new(cfg.block_count(), &pairs)
}
