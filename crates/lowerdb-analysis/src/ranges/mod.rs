//! Range facts: for each integer value, an interval that holds it whenever it is not poison.
//!
//! Facts start from id reads, `range` attributes and `!range`, and travel through arithmetic, casts, selects and phis.
//! An operand is narrowed by the branch conditions that guard its use. Ranges first grow to a fixed point, with
//! widening in loops, and two sweeps then take back what the widening gave away.

mod conditions;
mod definedness;
mod stated;
mod transfer;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use lowerdb_ir::{Block, Cfg, Dominators, Function, Inst, Multimap, Op, Value};

use crate::{IntRange, LaunchBounds, MemoryCall, MemoryIntrinsic, Subject};
use conditions::Guards;

pub use stated::stated_range;

/// How often a phi may grow by plain union before it is widened, and any value before it is given up.
const EXACT_STEPS: u8 = 3;
const MAX_STEPS: u8 = 12;
/// A wide phi is visited whenever one of its values grows, though it may not grow itself. This keeps the work linear.
const MAX_VISITS: u8 = 64;
const NARROWING_SWEEPS: usize = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RangeFacts {
    /// Ordered by value. Full ranges are left out.
    facts: Box<[(Value, IntRange)]>,
    /// Of each reachable call of a memory intrinsic, ordered by call.
    lengths: Box<[(Inst, IntRange)]>,
}

impl RangeFacts {
    /// The range of a parameter or instruction, if anything is known of it.
    pub fn of(&self, value: impl Into<Value>) -> Option<IntRange> {
        let index = self.facts.binary_search_by_key(&value.into(), |&(value, _)| value).ok()?;
        Some(self.facts[index].1)
    }

    /// The range of the length that a memory intrinsic is given, narrowed by the conditions that guard the call.
    pub fn length_at(&self, call: Inst) -> Option<IntRange> {
        Some(self.lengths[self.lengths.binary_search_by_key(&call, |&(call, _)| call).ok()?].1)
    }
}

/// A quick test that spares the analysis where it could say nothing: of a plain parameter, without a branch to guard it.
pub fn may_have_range(subject: Subject, value: Value) -> bool {
    let Function { body, pools, .. } = subject.function;
    body.layout.len() > 1 || value.as_param().is_none_or(|param| pools[body.params[param].attributes].range().is_some())
}

pub fn range_facts(subject: Subject, bounds: &LaunchBounds, cfg: &Cfg, dominators: &Dominators) -> RangeFacts {
    let body = &subject.function.body;
    let guards = Guards::of(subject, cfg);
    let ranges = vec![None; body.insts.len()];
    let mut solver = Solver { subject, bounds, dominators, guards, ranges, settled: false };
    let order: Vec<(Block, Inst)> = (dominators.reverse_post_order().iter())
        .flat_map(|&block| body.block_insts(block).iter().map(move |&inst| (block, inst)))
        .filter(|&(_, inst)| solver.bits(inst.into()).is_some())
        .collect();
    solver.grow(&order);
    solver.settled = true;
    for _ in 0..NARROWING_SWEEPS {
        for &(block, inst) in &order {
            let narrowed = solver.ranges[inst.index()].zip(solver.evaluate(block, inst));
            solver.ranges[inst.index()] = narrowed.and_then(|(old, new)| old.intersection(new));
        }
    }

    let values = body.params.keys().map(Value::from).chain(order.iter().map(|&(_, inst)| inst.into()));
    let mut facts: Vec<_> =
        values.filter_map(|value| Some((value, solver.range(value).filter(|range| !range.is_full())?))).collect();
    facts.sort_unstable_by_key(|&(value, _)| value);
    RangeFacts { facts: facts.into(), lengths: solver.lengths().into() }
}

struct Solver<'a> {
    subject: Subject<'a>,
    bounds: &'a LaunchBounds,
    dominators: &'a Dominators,
    guards: Guards,
    /// By instruction. `None` is no value at all: not reached yet, never executed, or always poison.
    ranges: Vec<Option<IntRange>>,
    /// Whether every range holds already. Until then, a comparison with anything but a constant narrows nothing,
    /// since the worklist does not know that its guarded uses depend on it.
    settled: bool,
}

impl Solver<'_> {
    fn lengths(&self) -> Vec<(Inst, IntRange)> {
        let mut lengths = Vec::new();
        if !MemoryIntrinsic::is_named_in(self.subject.environment) {
            return lengths;
        }
        for &block in self.dominators.reverse_post_order() {
            lengths.extend(self.subject.function.body.block_insts(block).iter().filter_map(|&inst| {
                Some((inst, self.range_in(block, MemoryCall::of(self.subject, inst)?.ok()?.length, &[])?))
            }));
        }
        lengths.sort_unstable_by_key(|&(call, _)| call);
        lengths
    }

    fn grow(&mut self, order: &[(Block, Inst)]) {
        let body = &self.subject.function.body;
        let uses = order.iter().enumerate().flat_map(|(position, &(_, user))| {
            body.operands(user).iter().filter_map(move |operand| Some((operand.as_inst()?, position as u32)))
        });
        let users = Multimap::new(body.insts.len(), &uses.collect::<Vec<_>>());
        let (mut steps, mut visits, mut queued) =
            (vec![0u8; order.len()], vec![0u8; order.len()], vec![true; order.len()]);
        // By sweep and then by position, so that a phi is visited once for all of its back edges.
        let mut queue: BinaryHeap<_> = (0..order.len() as u32).map(|position| Reverse((0u32, position))).collect();
        while let Some(Reverse((sweep, position))) = queue.pop() {
            let (index, (block, inst)) = (position as usize, order[position as usize]);
            visits[index] += 1;
            // A value that is given up stays marked, so it is never visited again.
            queued[index] = visits[index] == MAX_VISITS;
            let new =
                if queued[index] { self.bits(inst.into()).map(IntRange::full) } else { self.evaluate(block, inst) };
            let (old, Some(new)) = (self.ranges[inst.index()], new) else { continue };
            let mut grown = old.map_or(new, |old| old.union(new));
            if Some(grown) == old {
                continue;
            }
            steps[index] += 1;
            if steps[index] > MAX_STEPS {
                grown = IntRange::full(grown.bits());
            } else if let (Some(old), Op::Phi(_), true) = (old, body[inst].op, steps[index] > EXACT_STEPS) {
                grown = old.widened(grown, &self.widening_stops(block, inst));
            }
            self.ranges[inst.index()] = Some(grown);
            for &user in &users[inst] {
                if !std::mem::replace(&mut queued[user as usize], true) {
                    queue.push(Reverse((sweep + u32::from(user <= position), user)));
                }
            }
        }
    }

    /// The numbers that a loop's counter is compared with, and their neighbours.
    fn widening_stops(&self, block: Block, phi: Inst) -> Vec<u128> {
        let on_edges = (self.subject.function.body.incoming(phi))
            .flat_map(|(_, from)| conditions::on_edge(self.subject, from, block));
        let conditions = on_edges.chain(self.guards.on(phi.into()).map(|guard| guard.condition));
        let constants = conditions.filter_map(|condition| self.subject.function.pools.integer(condition.other));
        constants
            .map(|constant| constant.low_bits(128))
            .flat_map(|it| [it.wrapping_sub(1), it, it.wrapping_add(1)])
            .collect()
    }
}
