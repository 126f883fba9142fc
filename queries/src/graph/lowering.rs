//! One sealed query for each transform, from a stage to a stage, and the pipeline that chains them.

use std::sync::Arc;

use lowerdb_analysis::Subject;
use lowerdb_ir::Function;
use lowerdb_ir::verify::verify_function;
use lowerdb_syntax::{Template, print_function};
use lowerdb_target::{Pass, Rules};
use lowerdb_transform::{
    Coverage, Refusal, annotate_ranges, expand_memory_intrinsics, has_control_flow, merges_illegal_types,
    replace_old_intrinsics, upgrade,
};

use super::analyses::{Queries, launch_bounds, range_facts};
use super::keys::Step;
use super::parsing::{parse, source_function};
use super::resident::Resident;
use super::{Db, Stage, TypeQueries, Unit, query_span};

/// The function before any pass; `None` if it has errors or there is no target.
#[salsa::tracked(returns(copy))]
pub(crate) fn source_stage<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Option<Stage<'db>> {
    let body = unit.body(db);
    let _span = query_span!("source_stage", db, body);
    let ir = parse(db, body).ir.clone()?;
    Some(Stage::new(db, body, unit.settings(db).target?, unit.inherited(db).clone(), None, None, ir))
}

/// What a pass makes of a stage.
#[derive(Clone, PartialEq, salsa::SalsaValue)]
enum Outcome<'db> {
    /// The same stage if it changes nothing.
    Done(Stage<'db>),
    Refused(Box<Refusal>),
}

#[salsa::tracked]
fn upgraded<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Outcome<'db> {
    let _span = query_span!("upgraded", db, stage.body(db));
    stage.after(db, Step::Upgrade)
}

#[salsa::tracked]
fn old_intrinsics<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Outcome<'db> {
    let _span = query_span!("old_intrinsics", db, stage.body(db));
    stage.after(db, Step::OldIntrinsics)
}

#[salsa::tracked]
fn ranges<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Outcome<'db> {
    let _span = query_span!("ranges", db, stage.body(db));
    stage.after(db, Step::Ranges)
}

#[salsa::tracked]
fn mem_intrinsics<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Outcome<'db> {
    let _span = query_span!("mem_intrinsics", db, stage.body(db));
    stage.after(db, Step::MemIntrinsics)
}

#[salsa::tracked]
fn promote_allocas<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Outcome<'db> {
    let _span = query_span!("promote_allocas", db, stage.body(db));
    stage.after(db, Step::PromoteAllocas)
}

#[salsa::tracked]
fn unwind_traps<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Outcome<'db> {
    let _span = query_span!("unwind_traps", db, stage.body(db));
    stage.after(db, Step::UnwindTraps)
}

#[salsa::tracked]
fn pin_convergence<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Outcome<'db> {
    let _span = query_span!("pin_convergence", db, stage.body(db));
    stage.after(db, Step::PinConvergence)
}

#[salsa::tracked]
fn legalize_types<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Outcome<'db> {
    let _span = query_span!("legalize_types", db, stage.body(db));
    stage.after(db, Step::LegalizeTypes)
}

#[salsa::tracked]
fn structurize<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Outcome<'db> {
    let _span = query_span!("structurize", db, stage.body(db));
    stage.after(db, Step::Structurize(Coverage::All))
}

/// A query of its own, since a second argument would be interned and outlive the stage.
#[salsa::tracked]
fn structurize_divergent<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Outcome<'db> {
    let _span = query_span!("structurize_divergent", db, stage.body(db));
    stage.after(db, Step::Structurize(Coverage::Divergent))
}

/// The function after its passes; `None` if none changes it, or it has errors.
pub(super) fn last_stage<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Result<Option<Stage<'db>>, &'db Refusal> {
    let (parsed, settings) = (parse(db, unit.body(db)), unit.settings(db));
    // Asking the functions in which a pass has nothing to do would cost as much as parsing the small ones.
    let has_bounds = parsed.is_kernel || unit.inherited(db).is_some();
    let expands_memory = parsed.has_memory_intrinsics && settings.runs(Pass::MemIntrinsics);
    let has_illegal_types = settings.target.is_some_and(|target| parsed.types.needs_legalizing(target));
    let legalizes = (has_illegal_types || expands_memory) && settings.runs(Pass::LegalizeTypes);
    let may_branch = parsed.has_control_flow || expands_memory || legalizes;
    let steps = [
        (has_bounds && settings.runs(Pass::Ranges)).then_some(Step::Ranges),
        expands_memory.then_some(Step::MemIntrinsics),
        legalizes.then_some(Step::LegalizeTypes),
        (may_branch && settings.runs(Pass::Structurize)).then_some(Step::Structurize(settings.coverage)),
    ];
    let Some(source) = steps.iter().any(Option::is_some).then(|| source_stage(db, unit)).flatten() else {
        return Ok(None);
    };
    let source = source.modernized(db)?;
    let mut stage = source;
    for step in steps.into_iter().flatten() {
        if !matches!(step, Step::Structurize(_)) || parsed.has_control_flow || has_control_flow(&stage.function(db)) {
            stage = stage.next(db, step)?;
        }
    }
    // All that branches has been legalized already, so a second run keeps the function structured.
    if legalizes
        && matches!(stage.step(db), Some(Step::Structurize(_)))
        && merges_illegal_types(db.types(), &stage.type_facts(db), &stage.function(db))
    {
        stage = stage.next(db, Step::LegalizeTypes)?;
    }
    Ok((stage != source).then_some(stage))
}

/// The text of a function without errors after its passes; `None` if the source's will do.
#[salsa::tracked(no_eq)]
pub(super) fn lowered<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Option<Arc<Template>> {
    let (body, settings) = (unit.body(db), unit.settings(db));
    let _span = query_span!("lowered", db, body);
    let (parsed, environment) = (parse(db, body), &body.source(db).environment);
    let function = match last_stage(db, unit) {
        Ok(Some(changed)) => changed.function(db),
        Err(refusal) => {
            assert!(parsed.may_be_refused, "`checked` has missed a refusal: {refusal:?}");
            return None;
        }
        // This takes no stage, as a module may have no target.
        Ok(None) if settings.reprint || parsed.is_respelled || parsed.needs_upgrade => {
            let function = source_function(db, body, parsed.ir.as_ref()?);
            let upgraded = parsed.needs_upgrade.then(|| upgrade(db.types(), environment, &function)).flatten();
            upgraded.map_or(function, |upgraded| Arc::new(upgraded.into()))
        }
        Ok(None) => return None,
    };
    Some(Arc::new(print_function(
        db.types(),
        &environment.module.data_layout,
        &function,
        &environment.addressed_blocks,
    )))
}

impl<'db> Stage<'db> {
    pub(crate) fn function(self, db: &'db dyn Db) -> Resident {
        let Some((before, step)) = self.before(db).zip(self.step(db)) else {
            return source_function(db, self.body(db), self.ir(db));
        };
        let again = || before.transformed(db, step).ok().flatten().expect("this pass changed it before");
        self.ir(db).get_or_make(db.residents(), again)
    }

    pub(super) fn with_subject<R>(self, db: &'db dyn Db, work: impl FnOnce(Subject) -> R) -> R {
        let (environment, function) = (&self.body(db).source(db).environment, &self.function(db));
        work(Subject { types: db.types(), rules: Rules::of(self.target(db)), environment, function })
    }

    pub(super) fn type_facts(self, db: &'db dyn Db) -> TypeQueries<'db> {
        TypeQueries::new(db, &self.body(db).source(db).environment.module.data_layout, Some(self.target(db)))
    }

    /// A source without what only an older LLVM has, which no pass need then know.
    pub(super) fn modernized(self, db: &'db dyn Db) -> Result<Self, &'db Refusal> {
        let parsed = parse(db, self.body(db));
        let steps =
            [parsed.needs_upgrade.then_some(Step::Upgrade), parsed.has_old_intrinsics.then_some(Step::OldIntrinsics)];
        steps.into_iter().flatten().try_fold(self, |stage, step| stage.next(db, step))
    }

    /// Asks a pass's query.
    pub(super) fn next(self, db: &'db dyn Db, step: Step) -> Result<Self, &'db Refusal> {
        let outcome = match step {
            Step::Upgrade => upgraded(db, self),
            Step::OldIntrinsics => old_intrinsics(db, self),
            Step::Ranges => ranges(db, self),
            Step::MemIntrinsics => mem_intrinsics(db, self),
            Step::PromoteAllocas => promote_allocas(db, self),
            Step::UnwindTraps => unwind_traps(db, self),
            Step::PinConvergence => pin_convergence(db, self),
            Step::LegalizeTypes => legalize_types(db, self),
            Step::Structurize(Coverage::All) => structurize(db, self),
            Step::Structurize(Coverage::Divergent) => structurize_divergent(db, self),
        };
        match outcome {
            Outcome::Done(next) => Ok(*next),
            Outcome::Refused(refusal) => Err(refusal),
        }
    }

    /// Fetches the analyses that a pass needs, and runs it.
    fn transformed(self, db: &'db dyn Db, step: Step) -> Result<Option<Function>, Refusal> {
        let (facts, flow) = (self.type_facts(db), Queries(db, self));
        self.with_subject(db, |subject| match step {
            Step::Upgrade => Ok(upgrade(subject.types, subject.environment, subject.function)),
            Step::OldIntrinsics => Ok(replace_old_intrinsics(subject.types, subject.environment, subject.function)),
            Step::Ranges => Ok(annotate_ranges(subject, &launch_bounds(db, self).bounds, || range_facts(db, self))),
            Step::MemIntrinsics => expand_memory_intrinsics(subject, &facts, || range_facts(db, self)),
            Step::PromoteAllocas => Ok(lowerdb_transform::promote_allocas(subject, &facts, &flow)),
            Step::UnwindTraps => Ok(lowerdb_transform::unwind_traps(subject, &flow)),
            Step::PinConvergence => Ok(lowerdb_transform::pin_convergence(subject, &flow)),
            Step::LegalizeTypes => lowerdb_transform::legalize_types(subject, &facts, &flow, &|| range_facts(db, self)),
            Step::Structurize(coverage) => lowerdb_transform::structurize(subject, &flow, coverage),
        })
    }

    fn after(self, db: &'db dyn Db, step: Step) -> Outcome<'db> {
        let function = match self.transformed(db, step) {
            Ok(Some(function)) => function,
            Ok(None) => return Outcome::Done(self),
            Err(refusal) => {
                let inst = self.function(db).body.origin(refusal.inst);
                return Outcome::Refused(Box::new(Refusal { inst, ..refusal }));
            }
        };
        let body = self.body(db);
        if cfg!(debug_assertions) {
            let findings = verify_function(db.types(), &body.source(db).environment, &function);
            let name = body.source(db).text().name().to_owned();
            assert!(findings.iter().all(|it| it.is_warning), "{step:?} broke @{name}: {findings:?}");
        }
        let (inherited, ir) = (self.inherited(db).clone(), db.residents().admit(function));
        Outcome::Done(Self::new(db, body, self.target(db), inherited, Some(self), Some(step), ir))
    }
}
