//! The inputs, and the only queries that an edit can make stale.

use std::sync::Arc;

use lowerdb_syntax::Template;
use tracing::debug_span;

use super::lowering::{lowered, source_stage};
use super::parsing::parse;
use super::{Body, Db, Problem, Settings, Unit, analyses};
use crate::sync::FunctionSource;

/// An edit re-checks a few results for each bucket and revisits the functions of one, so both numbers stay small.
pub(crate) const BUCKETS: usize = 256;

/// The functions of a module whose names hash alike.
#[salsa::input]
pub(crate) struct Bucket {
    /// Ordered by key, so that moving a function in the text changes nothing.
    pub functions: Vec<Arc<FunctionSource>>,
    #[returns(copy)]
    pub settings: Settings,
}

#[salsa::tracked(returns(deref))]
fn bodies<'db>(db: &'db dyn Db, bucket: Bucket) -> Vec<Body<'db>> {
    let _span = debug_span!("bodies").entered();
    bucket.functions(db).iter().map(|source| Body::new(db, source.clone())).collect()
}

#[salsa::tracked(returns(deref))]
pub(crate) fn units<'db>(db: &'db dyn Db, bucket: Bucket) -> Vec<Unit<'db>> {
    let _span = debug_span!("units").entered();
    let settings = bucket.settings(db);
    bodies(db, bucket).iter().map(|&body| Unit::new(db, body, settings)).collect()
}

/// Each with its function's place in the bucket.
#[salsa::tracked(returns(deref))]
pub(crate) fn problems(db: &dyn Db, bucket: Bucket) -> Vec<(usize, Problem)> {
    let _span = debug_span!("problems").entered();
    let mut problems = Vec::new();
    for (place, &unit) in units(db, bucket).iter().enumerate() {
        problems.extend(unit_problems(db, unit).map(|problem| (place, problem.clone())));
    }
    problems
}

/// For each function its lowered text, or `None` if that is the source's.
#[salsa::tracked(returns(deref), no_eq)]
pub(crate) fn templates(db: &dyn Db, bucket: Bucket) -> Vec<Option<Arc<Template>>> {
    let _span = debug_span!("templates").entered();
    units(db, bucket).iter().map(|&unit| lowered(db, unit).clone()).collect()
}

pub(crate) fn unit_problems<'db>(db: &'db dyn Db, unit: Unit<'db>) -> impl Iterator<Item = &'db Problem> {
    let parsed = parse(db, unit.body(db));
    let kernel = parsed.is_kernel.then(|| source_stage(db, unit)).flatten();
    parsed.problems.iter().chain(kernel.map_or(&[][..], |stage| &analyses::launch_bounds(db, stage).warnings))
}
