//! The warnings about code that is valid, and on a GPU seldom does what its author meant.

use lowerdb_analysis::{
    ConstantComparison, DivergentCall, LaunchBounds, Stake, Subject, constant_comparisons, divergent_calls,
    may_have_divergent_calls,
};
use lowerdb_ir::{Inst, Op};
use lowerdb_target::Meeting;
use lowerdb_transform::FlowAnalyses;
use rustc_hash::FxHashSet;

use super::analyses::{Queries, launch_bounds, range_facts};
use super::parsing::spans_of;
use super::{Db, Stage, query_span};
use crate::answers::{Hazard, Problem};
use crate::report::Interval;

/// In one function. More would mostly repeat them.
pub(super) const MAX_HAZARDS: usize = 20;

#[salsa::tracked(returns(deref))]
pub(super) fn hazards<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Vec<Hazard> {
    let _span = query_span!("hazards", db, stage.body(db));
    let (flow, mut found) = (Queries(db, stage), Vec::<(Inst, String, Option<Box<str>>)>::new());
    stage.with_subject(db, |subject| {
        if may_have_divergent_calls(subject.environment, &subject.function.body) {
            let all = divergent_calls(subject, range_facts(db, stage), flow.cfg(), flow.dominators(), flow.cycles());
            let (mut indirect, direct): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.stake == Stake::Callee);
            // Most of these will come to nothing, so they must not use up the limit.
            let mut seen = FxHashSet::default();
            indirect.retain(|call| seen.insert(call.callee));
            found.extend(direct.iter().take(MAX_HAZARDS).map(|it| (it.inst, call_message(subject, it), None)));
            found.extend(indirect.iter().map(|it| (it.inst, call_message(subject, it), Some(it.callee.into()))));
        }
        if launch_bounds(db, stage).bounds != LaunchBounds::unbounded(subject.rules) {
            let all =
                constant_comparisons(subject, range_facts(db, stage), flow.cfg(), flow.dominators(), flow.cycles());
            found.extend(all.iter().take(MAX_HAZARDS).map(|it| (it.inst, comparison_message(subject, it), None)));
        }
    });
    let spans = spans_of(db, stage.body(db).source(db), found.iter().map(|it| it.0));
    let hazard =
        |((_, message, callee), tokens)| Hazard { problem: Problem { is_warning: true, tokens, message }, callee };
    found.into_iter().zip(spans).map(hazard).collect()
}

fn comparison_message(subject: Subject, comparison: &ConstantComparison) -> String {
    let reason = comparison.operand.and_then(|(operand, range)| {
        Some(format!(": {} is in {}", subject.function.body.spelling(operand), Interval::of(range)?))
    });
    format!(
        "the kernel's launch bounds make this comparison always {}{}",
        comparison.result,
        reason.unwrap_or_default()
    )
}

fn call_message(subject: Subject, call: &DivergentCall) -> String {
    let body = &subject.function.body;
    let what = match call.stake {
        Stake::Meeting(Meeting::Barrier) => "every thread of the group must reach this barrier",
        Stake::Meeting(Meeting::Group) => "every thread of the group must make this convergent call",
        Stake::Meeting(Meeting::Wave) => "every thread of the wave must make this convergent call",
        Stake::Meeting(Meeting::Masked(_)) => "the mask of this convergent call names every thread of the wave",
        Stake::Convergent => "this call is convergent",
        Stake::Callee => "every thread of the group must reach the barrier within this call",
    };
    let is_id = call.source.as_inst().is_some_and(|source| matches!(body[source].op, Op::Call(_)));
    format!(
        "{what}, but the branch in {} is divergent: it depends on {} {}",
        body.spelling(call.branch),
        if is_id { "the thread's id" } else { "the atomic operation" },
        body.spelling(call.source),
    )
}
