//! Takes a function through its steps, from stage to stage, and prints it.

use std::sync::Arc;

use lowerdb_analysis::Subject;
use lowerdb_ir::Function;
use lowerdb_ir::verify::verify_function;
use lowerdb_syntax::{Template, print_function};
use lowerdb_target::Rules;
use lowerdb_transform::{Refusal, has_control_flow, merges_illegal_types, upgrade};

use super::parsing::{parse, source_function};
use super::resident::Resident;
use super::steps::{Step, planned};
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
pub(super) enum Outcome<'db> {
    /// The same stage if it changes nothing.
    Done(Stage<'db>),
    Refused(Box<Refusal>),
}

/// The function after its passes; `None` if none changes it, or it has errors.
pub(super) fn last_stage<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Result<Option<Stage<'db>>, &'db Refusal> {
    let mut steps = planned(db, unit).map(|planned| planned.step).peekable();
    let Some(source) = steps.peek().and_then(|_| source_stage(db, unit)) else { return Ok(None) };
    let (parsed, source) = (parse(db, unit.body(db)), source.modernized(db)?);
    let mut stage = source;
    for step in steps.clone() {
        if !step.structurizes() || parsed.has_control_flow || has_control_flow(&stage.function(db)) {
            stage = stage.next(db, step)?;
        }
    }
    // All that branches has been legalized already, so a second run keeps the function structured.
    if stage.step(db).is_some_and(Step::structurizes)
        && steps.any(|step| step == Step::LegalizeTypes)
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
            assert!(planned(db, unit).any(|it| it.may_refuse), "`checked` has missed a refusal: {refusal:?}");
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
        let again = || step.run(db, before).ok().flatten().expect("this pass changed it before");
        self.ir(db).get_or_make(db.residents(), again)
    }

    pub(super) fn with_subject<R>(self, db: &'db dyn Db, work: impl FnOnce(Subject) -> R) -> R {
        work(self.subject(db, &self.function(db)))
    }

    /// `function` is this stage's.
    pub(super) fn subject(self, db: &'db dyn Db, function: &'db Function) -> Subject<'db> {
        let environment = &self.body(db).source(db).environment;
        Subject { types: db.types(), rules: Rules::of(self.target(db)), environment, function }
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
        match step.ask(db, self) {
            Outcome::Done(next) => Ok(*next),
            Outcome::Refused(refusal) => Err(refusal),
        }
    }

    /// What a step's query does.
    pub(super) fn after(self, db: &'db dyn Db, step: Step) -> Outcome<'db> {
        let function = match step.run(db, self) {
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
