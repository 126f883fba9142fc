//! Finds the value of a variable at a block of the new CFG, and makes the phis that this takes.
//!
//! The search runs backward from where a value is wanted, so it makes no phi that is not used. It never follows a back
//! edge: all that a thread carries is used up within the iteration, or on leaving the loop.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{BinaryOp, Block, Cfg, ConstantKind, Dominators, Flags, Inst, IntPredicate, Integer, Op, Type, Value};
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

fn known(value: Value) -> Lookup {
    Lookup::Known(Some(Term { value, is_negated: false }))
}

/// What has been found and made at one block. A table for each keeps a large function's work in the processor's cache.
#[derive(Clone, Default)]
struct Site {
    found: FxHashMap<Variable, Option<Term>>,
    /// Each new instruction by its operation and operands, so that none is made twice.
    made: FxHashMap<(Op, SmallVec<[Value; 4]>), Inst>,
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
        let mut homes = SecondaryMap::with_capacity(body.insts.len());
        for &block in &body.layout {
            body.block_insts(block).iter().for_each(|&inst| homes[inst] = Some(block));
        }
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
        let lookup = self.look_up_result(value, block);
        self.resolve(lookup).map_or_else(|| self.draft.poison(self.draft.function.value_type(value)), |term| term.value)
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
            let (predecessors, mut incoming) = (self.cfg.predecessors(goal), SmallVec::<[_; 4]>::new());
            for &from in predecessors {
                let lookup = self.look_along(self.routes.between(from, goal), variable);
                incoming
                    .push((self.resolve(lookup).map_or_else(|| self.draft.poison(slot.0), |term| term.value), from));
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

    fn site(&mut self, block: Block) -> &mut Site {
        self.sites[block].get_or_insert_default()
    }

    fn goal_number(&mut self, goal: Block) -> Value {
        let next = self.goal_numbers.len() as i64;
        *self.goal_numbers.entry(goal).or_insert_with(|| self.draft.int(32, next))
    }

    /// Any phi for it stands at the highest dominator of the block that comes after the definition.
    fn look_up_result(&self, value: Value, mut block: Block) -> Lookup {
        let Some((inst, home)) = value.as_inst().and_then(|inst| Some((inst, self.homes[inst]?))) else {
            let is_absent = value.as_inst().is_some()
                || self.draft.function.pools.constant_kind(value) == Some(&ConstantKind::Poison);
            return if is_absent { Lookup::Known(None) } else { known(value) };
        };
        let is_later = |block: &Block| self.dominators.rank(*block) > self.dominators.rank(home);
        if self.dominators.dominates(home, block) {
            return known(value);
        } else if !is_later(&block) {
            return Lookup::Known(None);
        }
        while let Some(above) =
            self.shortcuts[block].1.filter(is_later).or(self.dominators.immediate(block).filter(is_later))
        {
            block = above;
        }
        Lookup::At(block, Variable::Result(inst))
    }

    /// What the threads on an edge have for a variable.
    fn look_along(&mut self, edge: Edge, variable: Variable) -> Lookup {
        let (traffic, from) = (&self.routes.edges[edge].traffic, edge.from());
        let may_head_for = |wanted: Block| match traffic {
            Traffic::None => false,
            Traffic::Direct(goal) | Traffic::Only(goal) => wanted == *goal,
            Traffic::Mixed(goals) => goals.contains(&wanted),
        };
        match (traffic, variable) {
            (_, Variable::Result(inst)) => self.look_up_result(inst.into(), from),
            (Traffic::None, _) => Lookup::Known(None),
            (_, Variable::HeadsFor(goal)) if !may_head_for(goal) => known(self.flags[0]),
            (Traffic::Direct(_) | Traffic::Only(_), Variable::HeadsFor(_)) => known(self.flags[1]),
            (&Traffic::Direct(goal) | &Traffic::Only(goal), Variable::GoalNumber) => known(self.goal_number(goal)),
            (_, Variable::Input(goal, _)) if !may_head_for(goal) => Lookup::Known(None),
            (&Traffic::Direct(goal), Variable::Input(_, slot) | Variable::Slot(slot)) => {
                let input = self
                    .inputs
                    .on(edge, goal, slot)
                    .filter(|_| self.routes.is_numbered[goal] == (variable == Variable::Slot(slot)));
                input.map_or(Lookup::Known(None), |input| self.look_up_result(input, from))
            }
            (&Traffic::Only(goal), Variable::Slot(_)) if !self.routes.is_numbered[goal] => Lookup::Known(None),
            _ => Lookup::At(from, variable),
        }
    }

    fn is_folded(&self, block: Block, variable: Variable) -> bool {
        !matches!(variable, Variable::Result(_)) && self.folded_conditions[block].is_some()
    }

    fn forward_predecessors(&self, block: Block) -> impl Iterator<Item = Block> + use<'a> {
        let (cfg, dominators) = (self.cfg, self.dominators);
        cfg.predecessors(block).iter().copied().filter(move |&from| dominators.rank(from) < dominators.rank(block))
    }

    /// What a variable is made of at a block: its values on the edges into it, or on the two that were folded into one.
    fn parts(&mut self, block: Block, variable: Variable) -> SmallVec<[Lookup; 4]> {
        if self.is_folded(block, variable) {
            return (0..2).map(|index| self.look_along(Edge::of(block, index), variable)).collect();
        }
        let predecessors = self.forward_predecessors(block);
        let part = |from| match self.is_folded(from, variable) {
            true => Lookup::At(from, variable),
            false => self.look_along(self.routes.between(from, block), variable),
        };
        predecessors.map(part).collect()
    }

    fn peek(&self, lookup: Lookup) -> Option<Option<Term>> {
        match lookup {
            Lookup::Known(term) => Some(term),
            Lookup::At(block, variable) => self.sites[block].as_ref()?.found.get(&variable).copied(),
        }
    }

    fn resolve(&mut self, wanted: Lookup) -> Option<Term> {
        let mut stack = SmallVec::<[Lookup; 8]>::from_elem(wanted, 1);
        while let Some(&lookup) = stack.last() {
            let (Lookup::At(block, variable), None) = (lookup, self.peek(lookup)) else {
                stack.pop();
                continue;
            };
            let parts = self.parts(block, variable);
            match parts.iter().map(|&part| self.peek(part)).collect::<Option<SmallVec<[_; 4]>>>() {
                Some(terms) => {
                    let term = self.combine(block, variable, &terms);
                    self.site(block).found.insert(variable, term);
                }
                None => stack.extend(parts.into_iter().rev()),
            }
        }
        self.peek(wanted).flatten()
    }

    fn combine(&mut self, block: Block, variable: Variable, terms: &[Option<Term>]) -> Option<Term> {
        let first = *terms.iter().flatten().next()?;
        let (is_folded, ty) = (self.is_folded(block, variable), self.draft.function.value_type(first.value));
        let is_at_hand = is_folded || self.dominators.immediate(block).is_some_and(|it| self.reaches(first.value, it));
        if is_at_hand && terms.iter().flatten().all(|&term| term == first) {
            return Some(first);
        }
        if is_folded {
            let (condition, [yes, no]) = (self.folded_conditions[block]?, [terms[0]?.value, terms[1]?.value]);
            return Some(match variable {
                Variable::HeadsFor(_) => self.flag_term(condition, no == self.flags[1]),
                _ => Term { value: self.make(block, Op::Select(Flags::empty()), ty, &[condition, yes, no]), ..first },
            });
        }
        let is_flag = matches!(variable, Variable::HeadsFor(_));
        if let Some(term) = is_flag.then(|| self.deciding_condition(block, terms)).flatten() {
            return Some(term);
        }
        // A phi of the opposite flags spares negating each of them.
        let mut computed = terms.iter().flatten().filter(|term| !self.flags.contains(&term.value)).peekable();
        let is_negated = computed.peek().is_some() && computed.all(|term| term.is_negated);
        let mut operands = SmallVec::<[Value; 8]>::new();
        for (from, term) in self.forward_predecessors(block).zip(terms) {
            let value = match term.map(|term| self.flag_term(term.value, term.is_negated != is_negated)) {
                None => self.draft.poison(ty),
                Some(Term { value, is_negated: false }) => value,
                Some(Term { value, .. }) => {
                    self.make(from, Op::Binary(BinaryOp::Xor, Flags::empty()), ty, &[value, self.flags[1]])
                }
            };
            operands.extend([value, from.into()]);
        }
        Some(Term { value: self.make(block, Op::Phi(Flags::empty()), ty, &operands), is_negated })
    }

    fn flag_term(&self, value: Value, is_negated: bool) -> Term {
        match self.draft.function.pools.integer(value).filter(|_| is_negated) {
            Some(constant) => Term { value: self.flags[usize::from(*constant == Integer::ZERO)], is_negated: false },
            None => Term { value, is_negated },
        }
    }

    /// The condition of the block's dominator, if a flag is true on all paths from one of its edges and false on the rest.
    fn deciding_condition(&self, block: Block, terms: &[Option<Term>]) -> Option<Term> {
        let (body, fork) = (self.draft.body(), self.dominators.immediate(block)?);
        let &[condition, yes, no] = body.operands(last_inst(body, fork)) else { return None };
        let arms = [yes.as_block()?, no.as_block()?];
        if arms.iter().any(|&arm| arm != block && self.forward_predecessors(arm).ne([fork])) {
            return None;
        }
        let mut is_negated = None;
        for (from, term) in self.forward_predecessors(block).zip(terms) {
            let leads_here = |&arm: &Block| {
                if from == fork { arm == block } else { arm != block && self.dominators.dominates(arm, from) }
            };
            let (arm, flag) = (
                arms.iter().position(leads_here)?,
                self.flags.iter().position(|&it| Some(it) == term.map(|it| it.value))?,
            );
            if *is_negated.get_or_insert(arm == flag) != (arm == flag) {
                return None;
            }
        }
        Some(self.flag_term(condition, is_negated?))
    }

    fn make(&mut self, block: Block, op: Op, ty: Type, operands: &[Value]) -> Value {
        let key = (op, SmallVec::from_slice(operands));
        if let Some(&inst) = self.site(block).made.get(&key) {
            return inst.into();
        }
        let inst = self.draft.inst(op, ty, operands.iter().copied());
        if let Op::Phi(_) = op {
            // A loop that begins here leaves the value as it is.
            let latches = self
                .cfg
                .predecessors(block)
                .iter()
                .filter(|&&it| self.dominators.rank(it) >= self.dominators.rank(block));
            if latches.clone().next().is_some() {
                let entering: Vec<_> = self.draft.body().incoming(inst).collect();
                self.draft.set_incoming(inst, entering.into_iter().chain(latches.map(|&latch| (inst.into(), latch))));
            }
            self.site(block).phis.push(inst);
        } else {
            self.site(block).before_terminator.push(inst);
        }
        self.homes[inst] = Some(block);
        self.site(block).made.insert(key, inst);
        inst.into()
    }
}
