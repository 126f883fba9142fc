//! The comparisons that are known to hold past a branch or in an arm of a select.

use cranelift_entity::EntityRef;
use lowerdb_ir::{BinaryOp, Block, Cfg, IntPredicate, Integer, Op, Type, Value};
use smallvec::SmallVec;

use crate::Subject;

/// These bound the work for each branch and each use. Passing one only loses precision.
const MAX_DEPTH: u32 = 3;
const MAX_GUARDS: usize = 16;

/// `value predicate other` holds.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    pub value: Value,
    pub predicate: IntPredicate,
    pub other: Value,
}

pub(super) type Conditions = SmallVec<[Condition; 4]>;

/// What follows from an `i1` having a value. Each comparison is given from both sides.
pub(super) fn implied_by(subject: Subject, flag: Value, holds: bool) -> Conditions {
    let mut conditions = Conditions::new();
    collect(subject, flag, holds, MAX_DEPTH, &mut conditions);
    conditions
}

fn collect(subject: Subject, flag: Value, holds: bool, depth: u32, conditions: &mut Conditions) {
    let function = subject.function;
    let Some(inst) = flag.as_inst().filter(|&inst| function.body[inst].ty == Type::I1) else { return };
    let is_constant = |value, wanted| function.pools.integer(value).is_some_and(|it| (*it != Integer::ZERO) == wanted);
    let parts = match (function.body[inst].op, function.body.operands(inst)) {
        (Op::ICmp(predicate, _), &[left, right]) => {
            let predicate = if holds { predicate } else { predicate.negated() };
            conditions.push(Condition { value: left, predicate, other: right });
            conditions.push(Condition { value: right, predicate: predicate.swapped(), other: left });
            return;
        }
        (Op::Binary(BinaryOp::And, _), &[left, right]) if holds => [left, right],
        (Op::Binary(BinaryOp::Or, _), &[left, right]) if !holds => [left, right],
        // The forms of `&&` and `||` that do not spread poison.
        (Op::Select(_), &[left, right, otherwise]) if holds && is_constant(otherwise, false) => [left, right],
        (Op::Select(_), &[left, then, right]) if !holds && is_constant(then, true) => [left, right],
        _ => return,
    };
    for part in parts.into_iter().filter(|_| depth > 0) {
        collect(subject, part, holds, depth - 1, conditions);
    }
}

/// What holds whenever control goes straight from one block to the other.
pub(super) fn on_edge(subject: Subject, from: Block, to: Block) -> Conditions {
    let body = &subject.function.body;
    match body.terminator(from).map(|inst| (body[inst].op, body.operands(inst))) {
        Some((Op::CondBr, &[flag, if_true, if_false])) if if_true != if_false => {
            implied_by(subject, flag, if_true == to.into())
        }
        _ => Conditions::new(),
    }
}

/// A condition that holds in every block that `scope` dominates.
#[derive(Clone, Copy)]
pub(super) struct Guard {
    pub condition: Condition,
    pub scope: Block,
}

/// Ordered by the value that they speak of.
pub(super) struct Guards(Vec<Guard>);

impl Guards {
    pub(super) fn of(subject: Subject, cfg: &Cfg) -> Self {
        let mut guards = Vec::new();
        for scope in (0..cfg.block_count()).map(Block::new) {
            if let [from] = *cfg.predecessors(scope) {
                let conditions =
                    on_edge(subject, from, scope).into_iter().filter(|it| it.value.as_constant().is_none());
                guards.extend(conditions.map(|condition| Guard { condition, scope }));
            }
        }
        guards.sort_by_key(|guard| guard.condition.value);
        Self(guards)
    }

    pub(super) fn on(&self, value: Value) -> impl Iterator<Item = Guard> {
        let first = self.0.partition_point(|guard| guard.condition.value < value);
        self.0[first..].iter().copied().take_while(move |guard| guard.condition.value == value).take(MAX_GUARDS)
    }
}
