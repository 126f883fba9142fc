//! One sealed query for each analysis. A query only fetches the arguments of a plain function.

use lowerdb_analysis::{LaunchBounds, RangeFacts};
use lowerdb_ir::{Cfg, Dominators};

use super::{Db, Problem, Stage, query_span};

#[salsa::tracked]
fn cfg<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Cfg {
    let _span = query_span!("cfg", db, stage.body(db));
    Cfg::of(&stage.function(db).body)
}

#[salsa::tracked]
fn dominators<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Dominators {
    let _span = query_span!("dominators", db, stage.body(db));
    Dominators::of(cfg(db, stage))
}

#[derive(PartialEq)]
pub(super) struct Launch {
    pub bounds: LaunchBounds,
    pub warnings: Box<[Problem]>,
}

#[salsa::tracked]
pub(super) fn launch_bounds<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Launch {
    let _span = query_span!("launch_bounds", db, stage.body(db));
    let (bounds, warnings) = match stage.inherited(db) {
        Some(inherited) => (**inherited, Vec::new()),
        None => stage.with_subject(db, lowerdb_analysis::launch_bounds),
    };
    let warnings = warnings.into_iter().map(|message| Problem { is_warning: true, tokens: None, message });
    Launch { bounds, warnings: warnings.collect() }
}

#[salsa::tracked]
pub(crate) fn range_facts<'db>(db: &'db dyn Db, stage: Stage<'db>) -> RangeFacts {
    let _span = query_span!("range_facts", db, stage.body(db));
    let (bounds, cfg, dominators) = (&launch_bounds(db, stage).bounds, cfg(db, stage), dominators(db, stage));
    stage.with_subject(db, |subject| lowerdb_analysis::range_facts(subject, bounds, cfg, dominators))
}
