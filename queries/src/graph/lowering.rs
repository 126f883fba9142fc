//! One sealed query for each transform, from a stage to a stage, and the pipeline that chains them.

use std::sync::Arc;

use lowerdb_analysis::Subject;
use lowerdb_ir::Function;
use lowerdb_ir::verify::verify_function;
use lowerdb_syntax::{Template, print_function};
use lowerdb_target::{Pass, Rules};
use lowerdb_transform::annotate_ranges;

use super::analyses::{launch_bounds, range_facts};
use super::parsing::{parse, source_function};
use super::resident::Resident;
use super::{Db, Stage, Unit, query_span};

/// The function before any pass; `None` if it has errors or there is no target.
#[salsa::tracked(returns(copy))]
pub(crate) fn source_stage<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Option<Stage<'db>> {
    let body = unit.body(db);
    let _span = query_span!("source_stage", db, body);
    let ir = parse(db, body).ir.clone()?;
    Some(Stage::new(db, body, unit.settings(db).target?, unit.inherited(db).clone(), None, None, ir))
}

#[salsa::tracked(returns(copy))]
fn ranges<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Stage<'db> {
    let _span = query_span!("ranges", db, stage.body(db));
    stage.after(db, Pass::Ranges)
}

/// The function's text after its passes; `None` if the source's will do, or it has errors.
#[salsa::tracked(no_eq)]
pub(super) fn lowered<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Option<Arc<Template>> {
    let (body, settings) = (unit.body(db), unit.settings(db));
    let _span = query_span!("lowered", db, body);
    let parsed = parse(db, body);
    // Asking the functions without launch bounds would cost as much as parsing the small ones.
    let has_bounds = parsed.is_kernel || unit.inherited(db).is_some();
    let source = (has_bounds && settings.runs(Pass::Ranges)).then(|| source_stage(db, unit)).flatten();
    let function = match source.map(|stage| ranges(db, stage)).filter(|&stage| Some(stage) != source) {
        Some(changed) => changed.function(db),
        // A use-list order would be wrong once any function's uses change, so it is never copied.
        None if settings.reprint || parsed.has_use_list_orders => source_function(db, body, parsed.ir.as_ref()?),
        None => return None,
    };
    let environment = &body.source(db).environment;
    Some(Arc::new(print_function(
        db.types(),
        &environment.module.data_layout,
        &function,
        &environment.addressed_blocks,
    )))
}

impl<'db> Stage<'db> {
    pub(crate) fn function(self, db: &'db dyn Db) -> Resident {
        let Some((before, pass)) = self.before(db).zip(self.pass(db)) else {
            return source_function(db, self.body(db), self.ir(db));
        };
        self.ir(db).get_or_make(db.residents(), || before.transformed(db, pass).expect("this pass changed it before"))
    }

    pub(super) fn with_subject<R>(self, db: &'db dyn Db, work: impl FnOnce(Subject) -> R) -> R {
        let (environment, function) = (&self.body(db).source(db).environment, &self.function(db));
        work(Subject { types: db.types(), rules: Rules::of(self.target(db)), environment, function })
    }

    /// Fetches the analyses that a pass needs, and runs it.
    fn transformed(self, db: &'db dyn Db, pass: Pass) -> Option<Function> {
        match pass {
            Pass::Ranges => {
                let bounds = &launch_bounds(db, self).bounds;
                self.with_subject(db, |subject| annotate_ranges(subject, bounds, || range_facts(db, self)))
            }
            _ => unreachable!("`{pass}` has no query"),
        }
    }

    /// The same stage if the pass changes nothing.
    fn after(self, db: &'db dyn Db, pass: Pass) -> Self {
        let Some(function) = self.transformed(db, pass) else { return self };
        let body = self.body(db);
        if cfg!(debug_assertions) {
            let findings = verify_function(db.types(), &body.source(db).environment, &function);
            assert!(
                findings.iter().all(|it| it.is_warning),
                "`{pass}` broke @{}: {findings:?}",
                body.source(db).text().name()
            );
        }
        Self::new(
            db,
            body,
            self.target(db),
            self.inherited(db).clone(),
            Some(self),
            Some(pass),
            db.residents().admit(function),
        )
    }
}
