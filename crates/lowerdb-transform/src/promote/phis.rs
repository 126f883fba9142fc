//! Finds where the values of a slot meet.
//!
//! Those are the iterated dominance frontiers of its stores. Exact liveness would cost a walk for each slot, so two
//! quick tests leave out the joins where it is plainly dead, such as the exit that all early returns share.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{Block, Body, Cfg, Dominators, Multimap, Op};

use super::slots::{Fate, Slot, Slots};

#[derive(Clone, Copy, Default)]
struct Use {
    last_stored: Option<Block>,
    /// The highest rank of a block that loads it before any store.
    last_read: Option<u32>,
    /// A block that stores it before any load, and dominates all other accesses.
    scope: Option<Block>,
}

pub(super) fn meetings(body: &Body, cfg: &Cfg, dominators: &Dominators, slots: &Slots) -> Vec<(Block, Slot)> {
    let (mut stores, mut uses) = (Vec::new(), SecondaryMap::<Slot, Use>::new());
    for &block in dominators.reverse_post_order() {
        for &inst in body.block_insts(block) {
            let Fate::Accesses(slot) = slots.fates[inst] else { continue };
            let own = &mut uses[slot];
            own.scope = own.scope.filter(|&scope| dominators.dominates(scope, block));
            match body[inst].op {
                _ if own.last_stored == Some(block) => {}
                Op::Load(_) => own.last_read = Some(dominators.rank(block)),
                _ => {
                    let is_first = own.last_stored.replace(block).is_none() && own.last_read.is_none();
                    own.scope = own.scope.or(is_first.then_some(block));
                    stores.push((slot, block));
                }
            }
        }
    }
    let (stores, frontiers, floors) =
        (Multimap::new(slots.all.len(), &stores), frontiers(cfg, dominators), floors(cfg, dominators));
    let (mut found, mut last_met, mut work) = (Vec::new(), SecondaryMap::<Block, Option<Slot>>::new(), Vec::new());
    for slot in slots.all.keys() {
        let Use { last_read: Some(last_read), scope, .. } = uses[slot] else { continue };
        let may_be_live = |join: Block| {
            floors[dominators.rank(join) as usize] <= last_read
                && scope.is_none_or(|it| dominators.strictly_dominates(it, join))
        };
        work.extend_from_slice(&stores[slot]);
        while let Some(block) = work.pop() {
            for &join in
                frontiers[block].iter().filter(|&&join| may_be_live(join) && last_met[join].replace(slot) != Some(slot))
            {
                found.push((join, slot));
                work.push(join);
            }
        }
    }
    found
}

/// By rank: no block of a lower rank than this can be reached.
fn floors(cfg: &Cfg, dominators: &Dominators) -> Vec<u32> {
    let (order, mut lowest) = (dominators.reverse_post_order(), u32::MAX);
    let mut floors = vec![0; order.len()];
    for (floor, &block) in floors.iter_mut().zip(order).rev() {
        lowest =
            cfg.successors(block).iter().chain([&block]).fold(lowest, |lowest, &it| lowest.min(dominators.rank(it)));
        *floor = lowest;
    }
    (0..floors.len()).for_each(|rank| floors[rank] = floors[floors[rank] as usize]);
    floors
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
