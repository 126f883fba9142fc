//! The table of transforms. A row gives a [`Step`], its sealed query from a stage to a stage, and the plain function
//! that the query runs. [`planned`] says which of them `lower` takes.

use lowerdb_analysis::{RangeFacts, Subject};
use lowerdb_ir::Function;
use lowerdb_target::Pass;
use lowerdb_transform::{self as transform, Coverage, Refusal};

use super::analyses::{Queries, launch_bounds, range_facts};
use super::lowering::Outcome;
use super::parsing::parse;
use super::{Db, Stage, TypeQueries, Unit, query_span};

/// What a transform may ask for.
struct Given<'a> {
    subject: Subject<'a>,
    facts: TypeQueries<'a>,
    flow: Queries<'a>,
}

impl<'a> Given<'a> {
    fn ranges(&self) -> &'a RangeFacts {
        range_facts(self.flow.0, self.flow.1)
    }
}

macro_rules! steps {
    (|$given:ident| $($step:ident, $query:ident => $run:expr;)*) => {
        /// A transform with its options, since a second argument of a query would be interned and outlive the stage.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Step {
            $($step),*
        }

        $(
            #[salsa::tracked]
            fn $query<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Outcome<'db> {
                let _span = query_span!(stringify!($query), db, stage.body(db));
                stage.after(db, Step::$step)
            }
        )*

        impl Step {
            pub(super) fn ask<'db>(self, db: &'db dyn Db, stage: Stage<'db>) -> &'db Outcome<'db> {
                match self {
                    $(Self::$step => $query(db, stage)),*
                }
            }

            /// `None` if it changes nothing.
            pub(super) fn run<'db>(self, db: &'db dyn Db, stage: Stage<'db>) -> Result<Option<Function>, Refusal> {
                let function = stage.function(db);
                let $given = Given { subject: stage.subject(db, &function), facts: stage.type_facts(db), flow: Queries(db, stage) };
                match self {
                    $(Self::$step => $run),*
                }
            }
        }
    };
}

steps! {
    |it|
    Upgrade, upgraded => Ok(transform::upgrade(it.subject.types, it.subject.environment, it.subject.function));
    OldIntrinsics, old_intrinsics =>
        Ok(transform::replace_old_intrinsics(it.subject.types, it.subject.environment, it.subject.function));
    Ranges, ranges =>
        Ok(transform::annotate_ranges(it.subject, &launch_bounds(it.flow.0, it.flow.1).bounds, || it.ranges()));
    MemIntrinsics, mem_intrinsics => transform::expand_memory_intrinsics(it.subject, &it.facts, || it.ranges());
    PromoteAllocas, promote_allocas => Ok(transform::promote_allocas(it.subject, &it.facts, &it.flow));
    UnwindTraps, unwind_traps => Ok(transform::unwind_traps(it.subject, &it.flow));
    PinConvergence, pin_convergence => Ok(transform::pin_convergence(it.subject, &it.flow));
    LegalizeTypes, legalize_types => transform::legalize_types(it.subject, &it.facts, &it.flow, &|| it.ranges());
    Structurize, structurize => transform::structurize(it.subject, &it.flow, Coverage::All);
    StructurizeDivergent, structurize_divergent => transform::structurize(it.subject, &it.flow, Coverage::Divergent);
}

impl Step {
    pub(super) fn structurizes(self) -> bool {
        matches!(self, Self::Structurize | Self::StructurizeDivergent)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Planned {
    pub step: Step,
    /// Only then must the function be lowered for its diagnostics to be known. It may not depend on inherited bounds.
    pub may_refuse: bool,
}

/// The steps of a unit's passes, in order, but for those that plainly have nothing to do in it: asking them would cost
/// as much as parsing a small function. There are none if it has errors, or there is no target.
pub(super) fn planned<'db>(db: &'db dyn Db, unit: Unit<'db>) -> impl Iterator<Item = Planned> + Clone {
    let (body, settings) = (unit.body(db), unit.settings(db));
    let parsed = parse(db, body);
    let runs = |pass| settings.runs(pass) && settings.target.is_some() && parsed.ir.is_some();

    let annotates = runs(Pass::Ranges) && (parsed.is_kernel || unit.inherited(db).is_some());
    let expands = runs(Pass::MemIntrinsics) && parsed.has_memory_intrinsics;
    let has_illegal_types = |target| parsed.types(db, body).needs_legalizing(target);
    let legalizes = runs(Pass::LegalizeTypes) && (expands || settings.target.is_some_and(has_illegal_types));
    let structurizes = runs(Pass::Structurize) && (parsed.has_control_flow || expands || legalizes);
    let structurize = if settings.coverage == Coverage::All { Step::Structurize } else { Step::StructurizeDivergent };
    let plan = [
        annotates.then_some((Step::Ranges, false)),
        expands.then_some((Step::MemIntrinsics, true)),
        legalizes.then(|| (Step::LegalizeTypes, parsed.types(db, body).may_be_refused)),
        structurizes.then(|| (structurize, parsed.may_refuse_to_structurize(db, body))),
    ];
    plan.into_iter().flatten().map(|(step, may_refuse)| Planned { step, may_refuse })
}
