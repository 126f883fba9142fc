//! What the phis of the source take from each edge.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{Block, Body, Cfg, Inst, Type, Value};
use rustc_hash::FxHashMap;

use super::routes::Edge;

/// A phi's type, and its number among the phis of that type in its block. Threads that head for different blocks can
/// carry the inputs of two phis with the same slot in one value.
pub(super) type Slot = (Type, u32);

pub(super) fn slots(body: &Body, block: Block) -> impl Iterator<Item = (Inst, Slot)> {
    let mut counts = FxHashMap::<Type, u32>::default();
    body.phis(block).iter().map(move |&phi| {
        let count = counts.entry(body[phi].ty).or_default();
        *count += 1;
        (phi, (body[phi].ty, *count))
    })
}

/// A table with a row for each phi, and a column for each edge to its block.
#[derive(Default)]
pub(super) struct Inputs {
    /// By block: where the row of each slot begins.
    rows: SecondaryMap<Block, FxHashMap<Slot, usize>>,
    columns: SecondaryMap<Edge, usize>,
    values: Vec<Value>,
}

impl Inputs {
    pub(super) fn of(body: &Body, cfg: &Cfg, goals: impl Iterator<Item = Block>) -> Self {
        let (mut table, mut by_source) = (Self::default(), SecondaryMap::<Block, Option<Value>>::new());
        for goal in goals.filter(|&goal| !body.phis(goal).is_empty()) {
            for (column, &from) in cfg.predecessors(goal).iter().enumerate() {
                for (index, _) in cfg.successors(from).iter().enumerate().filter(|&(_, &to)| to == goal) {
                    table.columns[Edge::of(from, index)] = column;
                }
            }
            for (phi, slot) in slots(body, goal) {
                table.rows[goal].insert(slot, table.values.len());
                body.incoming(phi).for_each(|(value, from)| by_source[from] = Some(value));
                table.values.extend(cfg.predecessors(goal).iter().filter_map(|&from| by_source[from]));
            }
        }
        table
    }

    /// `None` if the edge's goal has no such phi.
    pub(super) fn on(&self, edge: Edge, goal: Block, slot: Slot) -> Option<Value> {
        Some(self.values[self.rows[goal].get(&slot)? + self.columns[edge]])
    }
}
