//! One sealed query for each transform, from a stage to a stage, and the pipeline that chains them.

use std::sync::Arc;

use lowerdb_ir::Function;
use lowerdb_ir::verify::verify_function;
use lowerdb_syntax::{Template, print_function};
use lowerdb_target::Pass;

use super::analyses::{launch_bounds, range_facts};
use super::keys::SharedFunction;
use super::parsing::parse;
use super::{Db, Stage, Unit, query_span};

/// The function before any pass; `None` if it has errors or there is no target.
#[salsa::tracked(returns(copy))]
pub(crate) fn source_stage<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Option<Stage<'db>> {
    let body = unit.body(db);
    let _span = query_span!("source_stage", db, body);
    let function = parse(db, body).function.clone()?;
    Some(Stage::new(db, body, unit.settings(db).target?, SharedFunction(function)))
}

#[salsa::tracked(returns(copy))]
fn ranges<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Stage<'db> {
    let _span = query_span!("ranges", db, stage.body(db));
    let bounds = &launch_bounds(db, stage).bounds;
    next_stage(db, stage, lowerdb_transform::annotate_ranges(stage.subject(db), bounds, || range_facts(db, stage)))
}

fn next_stage<'db>(db: &'db dyn Db, stage: Stage<'db>, changed: Option<Function>) -> Stage<'db> {
    let Some(function) = changed else { return stage };
    if cfg!(debug_assertions) {
        let findings = verify_function(db.types(), stage.subject(db).environment, &function);
        assert!(
            findings.iter().all(|finding| finding.is_warning),
            "a pass broke @{}: {findings:?}",
            function.header.global.name
        );
    }
    Stage::new(db, stage.body(db), stage.target(db), SharedFunction(Arc::new(function)))
}

/// The function's text after its passes; `None` if the source's will do, or it has errors.
#[salsa::tracked(no_eq)]
pub(super) fn lowered<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Option<Arc<Template>> {
    let (body, settings) = (unit.body(db), unit.settings(db));
    let _span = query_span!("lowered", db, body);
    let (parsed, source) = (parse(db, body), source_stage(db, unit));
    let mut stage = source;
    if settings.runs(Pass::Ranges) {
        stage = stage.map(|stage| ranges(db, stage));
    }
    // A use-list order would be wrong once any function's uses change, so it is never copied.
    if stage == source && !settings.reprint && !parsed.has_use_list_orders {
        return None;
    }
    let function = stage.map(|stage| stage.function(db)).or(parsed.function.as_deref())?;
    let environment = &body.source(db).environment;
    Some(Arc::new(print_function(db.types(), &environment.module.data_layout, function, &environment.addressed_blocks)))
}
