//! Finds the value of a variable at a block of the new CFG, and makes the phis that this takes.

mod merging;
mod search;

use cranelift_entity::SecondaryMap;
use hashbrown::HashTable;
use lowerdb_ir::{Block, Cfg, Dominators, Flags, Inst, IntPredicate, Op, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::draft::{Draft, last_inst};
use super::inputs::{Inputs, Slot, slots};
use super::routes::{Edge, Routes, Traffic};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    /// Whether the thread is heading for this goal.
    HeadsFor(Block),
    /// What it brings for a phi of this goal.
    Input(Block, Slot),
    /// The number of its goal.
    GoalNumber,
    /// What it brings for the phi of a numbered goal that has this slot.
    Slot(Slot),
    /// An instruction's result, past the blocks that the instruction dominates.
    Result(Inst),
}

/// A value, or the opposite of a flag.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Term {
    value: Value,
    is_negated: bool,
}

#[derive(Clone, Copy)]
enum Lookup {
    /// `None` if no thread that comes this way reads it.
    Known(Option<Term>),
    At(Block, Variable),
}

/// What has been found and made at one block. A table for each keeps a large function's work in the processor's cache.
#[derive(Clone, Default)]
struct Site {
    found: FxHashMap<Variable, Option<Term>>,
    /// Each new instruction by its operation and operands, so that none is made twice.
    made: HashTable<Inst>,
    phis: SmallVec<[Inst; 4]>,
    before_terminator: SmallVec<[Inst; 4]>,
}

pub(super) struct Values<'a, 'b> {
    pub draft: &'a mut Draft<'b>,
    pub dominators: &'a Dominators,
    routes: &'a Routes,
    cfg: &'a Cfg,
    homes: SecondaryMap<Inst, Option<Block>>,
    /// For each block its depth in the dominator tree, and an ancestor by which any other is a few steps away.
    shortcuts: SecondaryMap<Block, (u32, Option<Block>)>,
    inputs: Inputs,
    folded_conditions: SecondaryMap<Block, Option<Value>>,
    goal_numbers: FxHashMap<Block, Value>,
    sites: SecondaryMap<Block, Option<Box<Site>>>,
    /// `false` and `true`.
    flags: [Value; 2],
}

impl<'a, 'b> Values<'a, 'b> {
    pub(super) fn new(
        draft: &'a mut Draft<'b>,
        routes: &'a Routes,
        cfg: &'a Cfg,
        dominators: &'a Dominators,
        inputs: Inputs,
    ) -> Self {
        let (flags, body) = ([false, true].map(|flag| draft.flag(flag)), draft.body());
        let homes = body.homes();
        let mut shortcuts = SecondaryMap::<Block, (u32, Option<Block>)>::with_capacity(body.blocks.len());
        for &block in dominators.reverse_post_order() {
            if let Some(parent) = dominators.immediate(block) {
                // Two jumps of one length make a longer one, as digits carry in a skew binary number.
                let up = |block: Block| shortcuts[block].1.unwrap_or(block);
                let [near, middle, far] = [parent, up(parent), up(up(parent))].map(|it| shortcuts[it].0);
                shortcuts[block] =
                    (near + 1, Some(if near - middle == middle - far { up(up(parent)) } else { parent }));
            }
        }
        let (folded_conditions, goal_numbers, sites) = Default::default();
        Self { draft, dominators, routes, cfg, homes, shortcuts, inputs, folded_conditions, goal_numbers, sites, flags }
    }

    /// Whether a value is defined on every path to the end of a block.
    pub(super) fn reaches(&self, value: Value, block: Block) -> bool {
        value.as_inst().is_none_or(|inst| self.homes[inst].is_some_and(|home| self.dominators.dominates(home, block)))
    }

    /// A value of the source, as a block of the new CFG sees it.
    pub(super) fn seen_from(&mut self, value: Value, block: Block) -> Value {
        self.resolve_or_poison(self.look_up_result(value, block), self.draft.function.value_type(value))
    }

    /// The same, if that takes no new phi.
    pub(super) fn already_seen_from(&self, value: Value, block: Block) -> Option<Value> {
        self.peek(self.look_up_result(value, block))?.map(|term| term.value)
    }

    pub(super) fn set_folded_conditions(&mut self, conditions: Vec<(Block, Value)>) {
        for (block, condition) in conditions {
            let condition = self.seen_from(condition, block);
            self.folded_conditions[block] = Some(condition);
        }
    }

    /// Gives a `Flow` block its condition.
    pub(super) fn set_guard(&mut self, flow: Block) {
        let [first, second] = [0, 1].map(|index| &self.routes.edges[Edge::of(flow, index)].traffic);
        let (&Traffic::Only(goal), Traffic::Only(_) | Traffic::Mixed(_)) = (first, second) else { return };
        let variable = if self.routes.is_numbered[goal] { Variable::GoalNumber } else { Variable::HeadsFor(goal) };
        let mut condition = self.resolve(Lookup::At(flow, variable)).expect("some thread comes to each guard");
        if variable == Variable::GoalNumber {
            let operands = [condition.value, self.goal_number(goal)];
            condition.value = self.make(flow, Op::ICmp(IntPredicate::Eq, Flags::empty()), Type::I1, &operands);
        }
        let operands = self.draft.operands_mut(last_inst(self.draft.body(), flow));
        operands[0] = condition.value;
        if condition.is_negated {
            operands.swap(1, 2);
        }
    }

    /// Gives the phis of a goal a value for each of its new edges.
    pub(super) fn rebuild_phis(&mut self, goal: Block) {
        self.draft.retargeted[goal] = true;
        for (phi, slot) in slots(self.draft.body(), goal).collect::<SmallVec<[_; 8]>>() {
            let variable =
                if self.routes.is_numbered[goal] { Variable::Slot(slot) } else { Variable::Input(goal, slot) };
            let mut incoming = SmallVec::<[_; 4]>::new();
            for &from in self.cfg.predecessors(goal) {
                let lookup = self.look_along(self.routes.between(from, goal), variable);
                incoming.push((self.resolve_or_poison(lookup, slot.0), from));
            }
            self.draft.set_incoming(phi, incoming);
        }
    }

    pub(super) fn place_new_insts(self) {
        for (block, site) in self.sites.iter().filter_map(|(block, site)| Some((block, site.as_ref()?))) {
            let Site { phis, before_terminator, .. } = &**site;
            if !phis.is_empty() || !before_terminator.is_empty() {
                let old = SmallVec::<[Inst; 32]>::from_slice(self.draft.body().block_insts(block));
                let (old, terminator) = old.split_at(old.len() - 1);
                self.draft.set_insts(block, [phis, old, before_terminator, terminator].into_iter().flatten().copied());
            }
        }
    }

    fn resolve_or_poison(&mut self, lookup: Lookup, ty: Type) -> Value {
        self.resolve(lookup).map_or_else(|| self.draft.poison(ty), |term| term.value)
    }

    fn site(&mut self, block: Block) -> &mut Site {
        self.sites[block].get_or_insert_default()
    }

    fn goal_number(&mut self, goal: Block) -> Value {
        let next = self.goal_numbers.len() as i64;
        *self.goal_numbers.entry(goal).or_insert_with(|| self.draft.int(32, next))
    }

    fn is_folded(&self, block: Block, variable: Variable) -> bool {
        !matches!(variable, Variable::Result(_)) && self.folded_conditions[block].is_some()
    }

    fn forward_predecessors(&self, block: Block) -> impl Iterator<Item = Block> + use<'a> {
        let (cfg, dominators) = (self.cfg, self.dominators);
        cfg.predecessors(block).iter().copied().filter(move |&from| dominators.rank(from) < dominators.rank(block))
    }
}
