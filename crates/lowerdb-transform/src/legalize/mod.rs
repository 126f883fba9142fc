//! The `legalize-types` pass: holds each value of a type that the target lacks in *registers* of types that it has.
//!
//! A type's action says which registers those are, so each instruction is rewritten once, however many steps its types
//! take. [`source`] walks the function and knows its values. [`emit`] knows only registers, and has a module for each
//! kind of action. Both write whatever might be needed, and [`sweep`] removes what was not.

mod emit;
mod intrinsics;
mod refusals;
mod source;
mod survey;
mod sweep;

use lowerdb_analysis::{Action, RangeFacts, Subject, TypeFacts};
use lowerdb_ir::{Function, Op, Types};

use crate::{FlowAnalyses, Refusal};
pub use survey::TypeSurvey;

/// `flow` is asked only if a value is used above its definition, and `ranges` only if a mask or a word might be spared.
/// No refusal depends on the ranges.
pub fn legalize_types<'a>(
    subject: Subject<'a>,
    facts: &'a dyn TypeFacts,
    flow: &dyn FlowAnalyses,
    ranges: &dyn Fn() -> &'a RangeFacts,
) -> Result<Option<Function>, Refusal> {
    source::Legalizer::new(subject, facts, ranges).run(flow)
}

/// Whether a legalized function has since gained a phi or a select of an illegal type. The structurizer makes one to
/// carry a value that has kept its type, such as a loaded byte or a result, to a block that it no longer dominates.
pub fn merges_illegal_types(types: &Types, facts: &dyn TypeFacts, function: &Function) -> bool {
    let all = function.body.placed_insts().map(|inst| &function.body[inst]);
    all.filter(|inst| matches!(inst.op, Op::Phi(_) | Op::Select(_)) && !survey::is_plain(types, inst.ty))
        .any(|inst| facts.action(inst.ty).action != Action::Legal)
}
