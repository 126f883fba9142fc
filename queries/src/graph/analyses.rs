//! One sealed query for each analysis. A query only fetches the arguments of a plain function.

use lowerdb_analysis::{
    Constructs, Cycles, InferredSpaces, LaunchBounds, PostDominators, Provenance, RangeFacts, Regions, Uniformity,
};
use lowerdb_ir::{Cfg, Dominators, Type};
use lowerdb_spirv::ShaderAnalyses;
use lowerdb_target::Dialect;
use lowerdb_transform::FlowAnalyses;

use super::parsing::{parse, source_function};
use super::{Body, Db, Stage, query_span};
use crate::answers::Problem;

/// `None` if the function has errors. It is keyed on the body, since it needs no target.
#[salsa::tracked]
pub(crate) fn compound_types<'db>(db: &'db dyn Db, body: Body<'db>) -> Option<Box<[Type]>> {
    let _span = query_span!("compound_types", db, body);
    let function = source_function(db, body, parse(db, body).ir.as_ref()?);
    Some(lowerdb_analysis::compound_types(db.types(), &body.source(db).environment, &function).into())
}

#[salsa::tracked]
pub(crate) fn value_types<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Box<[Type]> {
    let _span = query_span!("value_types", db, stage.body(db));
    lowerdb_analysis::value_types(&stage.function(db)).into()
}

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

#[salsa::tracked]
fn post_dominators<'db>(db: &'db dyn Db, stage: Stage<'db>) -> PostDominators {
    let _span = query_span!("post_dominators", db, stage.body(db));
    PostDominators::of(cfg(db, stage), &stage.function(db).body.layout)
}

#[salsa::tracked]
fn cycles<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Cycles {
    let _span = query_span!("cycles", db, stage.body(db));
    Cycles::of(cfg(db, stage), dominators(db, stage))
}

#[salsa::tracked]
pub(crate) fn regions<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Regions {
    let _span = query_span!("regions", db, stage.body(db));
    Regions::of(cfg(db, stage), dominators(db, stage), post_dominators(db, stage))
}

#[salsa::tracked]
pub(crate) fn uniformity<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Uniformity {
    let _span = query_span!("uniformity", db, stage.body(db));
    let (cfg, dominators, cycles) = (cfg(db, stage), dominators(db, stage), cycles(db, stage));
    stage.with_subject(db, |subject| Uniformity::of(subject, cfg, dominators, cycles))
}

#[salsa::tracked]
fn constructs<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Option<Constructs> {
    let _span = query_span!("constructs", db, stage.body(db));
    Constructs::of(&stage.function(db), cfg(db, stage), dominators(db, stage))
}

/// Of the generic pointers that the module's triple has.
#[salsa::tracked(no_eq)]
fn inferred_spaces<'db>(db: &'db dyn Db, stage: Stage<'db>) -> InferredSpaces {
    let _span = query_span!("inferred_spaces", db, stage.body(db));
    stage.with_subject(db, |subject| {
        let dialect = Dialect::of(subject.environment.module.triple.as_deref()).unwrap_or_default();
        InferredSpaces::of(subject, dialect.generic_pointers())
    })
}

#[salsa::tracked(no_eq)]
fn provenance<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Provenance {
    let _span = query_span!("provenance", db, stage.body(db));
    stage.with_subject(db, |subject| Provenance::of(subject, &stage.type_facts(db), dominators(db, stage)))
}

/// The queries on one stage, for a pass to choose from.
pub(super) struct Queries<'db>(pub &'db dyn Db, pub Stage<'db>);

impl FlowAnalyses for Queries<'_> {
    fn cfg(&self) -> &Cfg {
        cfg(self.0, self.1)
    }

    fn dominators(&self) -> &Dominators {
        dominators(self.0, self.1)
    }

    fn cycles(&self) -> &Cycles {
        cycles(self.0, self.1)
    }

    fn regions(&self) -> &Regions {
        regions(self.0, self.1)
    }

    fn uniformity(&self) -> &Uniformity {
        uniformity(self.0, self.1)
    }
}

impl ShaderAnalyses for Queries<'_> {
    fn constructs(&self) -> Option<&Constructs> {
        constructs(self.0, self.1).as_ref()
    }

    fn spaces(&self) -> &InferredSpaces {
        inferred_spaces(self.0, self.1)
    }

    fn provenance(&self) -> &Provenance {
        provenance(self.0, self.1)
    }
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
