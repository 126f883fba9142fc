//! What a function comes to, whether it is computed or was restored from a cache.

use std::sync::Arc;

use lowerdb_analysis::{CallSummary, local_functions, may_have_divergent_calls};
use lowerdb_spirv::{Fragment, Role};
use lowerdb_syntax::Template;

use super::analyses::launch_bounds;
use super::building;
use super::hazards::hazards;
use super::lowering::{last_stage, lowered};
use super::parsing::{parse, problem_at, source_function};
use super::steps::planned;
use super::{Body, Db, Unit, query_span, source_stage};
use crate::answers::{Checked, Problem, Restored};
use crate::crash::{blaming, contained};

fn restored<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Option<&'db Restored> {
    unit.body(db).source(db).restored.get().map(|it| &**it).filter(|it| it.settings == unit.settings(db))
}

/// For a unit that inherits nothing.
#[salsa::tracked(no_eq)]
pub(crate) fn checked<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Checked {
    let body = unit.body(db);
    let _span = query_span!("checked", db, body);
    if let Some(restored) = restored(db, unit) {
        return restored.checked.clone();
    }
    contained(body.source(db), || check(db, unit)).unwrap_or_else(|crash| Checked {
        is_valid: false,
        problems: [Problem { is_warning: false, tokens: None, message: crash.message }].into(),
        hazards: Box::default(),
        summary: unit.settings(db).target.map(|_| Arc::new(CallSummary::of_broken(&body.source(db).environment))),
    })
}

fn check<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Checked {
    let body = unit.body(db);
    let (source, parsed) = (body.source(db), parse(db, body));
    let is_in_call_graph = parsed.is_local || local_functions(&source.environment).next().is_some();
    let stage = (parsed.is_kernel || is_in_call_graph).then(|| source_stage(db, unit)).flatten();
    let launch = stage.map(|stage| launch_bounds(db, stage));
    let summarize = || match stage.zip(launch) {
        Some((stage, launch)) => {
            stage.with_subject(db, |it| CallSummary::of(it, &launch.bounds, &source.text().stencil().symbol_uses))
        }
        None => CallSummary::of_broken(&source.environment),
    };
    let refusal = planned(db, unit).any(|it| it.may_refuse).then(|| last_stage(db, unit).err()).flatten();
    let problems = parsed.problems.iter().chain(launch.iter().flat_map(|launch| &launch.warnings)).cloned();
    let may_have_hazards = unit.settings(db).hazards && (parsed.is_kernel || may_call_divergently(db, body));
    let hazardous = may_have_hazards.then(|| source_stage(db, unit)).flatten();
    Checked {
        hazards: hazardous.map(|stage| hazards(db, stage).into()).unwrap_or_default(),
        is_valid: parsed.ir.is_some() && refusal.is_none(),
        problems: problems.chain(refusal.map(|it| problem_at(db, source, Some(it.inst), it.message.clone()))).collect(),
        summary: (is_in_call_graph && unit.settings(db).target.is_some()).then(|| Arc::new(summarize())),
    }
}

fn may_call_divergently<'db>(db: &'db dyn Db, body: Body<'db>) -> bool {
    let (parsed, environment) = (parse(db, body), &body.source(db).environment);
    let ir = parsed.ir.as_ref().filter(|_| parsed.has_control_flow);
    ir.is_some_and(|ir| may_have_divergent_calls(environment, &source_function(db, body, ir).body))
}

/// The function's text after its passes; `None` if the source's will do.
pub(crate) fn template<'db>(db: &'db dyn Db, unit: Unit<'db>) -> &'db Option<Arc<Template>> {
    match restored(db, unit).and_then(|restored| restored.lowering.as_ref()) {
        Some(lowering) if lowering.inherited == *unit.inherited(db) => &lowering.template,
        _ => blaming(unit.body(db).source(db), || lowered(db, unit)),
    }
}

/// `None` if the function has errors, or its module cannot be built at all.
pub(crate) fn fragment<'db>(db: &'db dyn Db, unit: Unit<'db>, role: Role) -> Option<&'db Arc<Fragment>> {
    let restored = restored(db, unit).and_then(|restored| restored.fragments[role.index()].as_ref());
    let translate = || match role {
        Role::OWN => building::fragment(db, unit).as_ref(),
        _ => building::variant_fragment(db, building::variants(db, unit)[role.index()]).as_ref(),
    };
    let fragment = restored.or_else(|| blaming(unit.body(db).source(db), translate));
    fragment.inspect(|_| unit.body(db).source(db).note_fragment(role))
}
