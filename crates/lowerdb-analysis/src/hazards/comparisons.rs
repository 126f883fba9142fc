//! The comparisons that a kernel's launch bounds decide.

use lowerdb_ir::{Cfg, Dominators, Inst, Op, Value};
use rustc_hash::FxHashSet;

use super::paths::Paths;
use crate::{Cycles, IntRange, LaunchBounds, RangeFacts, Subject, range_facts};

pub struct ConstantComparison {
    pub inst: Inst,
    pub result: bool,
    /// The operand that the bounds narrow, with its range.
    pub operand: Option<(Value, IntRange)>,
}

/// Those that `facts` decide, and that the target's limits alone would not.
pub fn constant_comparisons(
    subject: Subject,
    facts: &RangeFacts,
    cfg: &Cfg,
    dominators: &Dominators,
    cycles: &Cycles,
) -> Vec<ConstantComparison> {
    let body = &subject.function.body;
    let result = |facts: &RangeFacts, inst| facts.of(inst).and_then(IntRange::as_single);
    let comparisons = body.placed_insts().filter(|&inst| matches!(body[inst].op, Op::ICmp(..)));
    let decided: Vec<_> = comparisons.filter_map(|inst| Some((inst, result(facts, inst)? == 1))).collect();
    if decided.is_empty() {
        return Vec::new();
    }
    let unbounded = range_facts(subject, &LaunchBounds::unbounded(subject.rules), cfg, dominators);
    let passed = passed_assertions(subject, facts, &Paths::of(body, cfg, dominators, cycles));
    let is_news = |&(inst, _): &(Inst, bool)| result(&unbounded, inst).is_none() && !passed.contains(&inst.into());
    let describe = |(inst, result)| {
        let mut ranged = body.operands(inst).iter().filter_map(|&operand| Some((operand, facts.of(operand)?)));
        let operand = ranged.find(|&(operand, range)| unbounded.of(operand) != Some(range));
        ConstantComparison { inst, result, operand }
    };
    decided.into_iter().filter(is_news).map(describe).collect()
}

/// The conditions of the assumptions and bounds checks that always hold, as their authors hoped.
fn passed_assertions(subject: Subject, facts: &RangeFacts, paths: &Paths) -> FxHashSet<Value> {
    let Subject { environment, function, .. } = subject;
    let passed = |inst| match (function.body[inst].op, function.body.operands(inst)) {
        (Op::CondBr, &[condition, if_true, if_false]) => {
            let [taken, other] =
                if facts.of(condition)?.as_single()? == 1 { [if_true, if_false] } else { [if_false, if_true] };
            (paths.is_live(taken.as_block()?) && !paths.is_live(other.as_block()?)).then_some(condition)
        }
        (Op::Call(_), &[_, condition, ..]) if environment.callee_name(function, inst) == Some("llvm.assume") => {
            (facts.of(condition)?.as_single()? == 1).then_some(condition)
        }
        _ => None,
    };
    function.body.placed_insts().filter_map(passed).collect()
}
