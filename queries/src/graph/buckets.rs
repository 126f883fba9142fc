//! The inputs, and the only queries that an edit can make stale.

use std::sync::Arc;

use lowerdb_analysis::{CallSummary, LaunchBounds, WaitSummary};
use lowerdb_ir::Digest;
use lowerdb_spirv::{Fragment, Role};
use lowerdb_syntax::{Template, canonical};
use lowerdb_target::{Pass, Rules, Target};
use rustc_hash::{FxHashMap, FxHashSet};
use tracing::debug_span;

use super::hazards::MAX_HAZARDS;
use super::{Body, Db, Unit, checked, fragment, template};
use crate::answers::Problem;
use crate::settings::Settings;
use crate::sync::FunctionSource;

/// The functions of a module whose names hash alike.
#[salsa::input]
pub(crate) struct Bucket {
    #[returns(copy)]
    pub whole: Whole,
    pub current: Arc<Contents>,
    /// Earlier contents, whose results are not to be freed yet.
    pub kept: Option<Arc<Contents>>,
}

#[derive(Default)]
pub(crate) struct Contents {
    /// Ordered by key, so that moving a function in the text changes nothing.
    pub functions: Vec<Arc<FunctionSource>>,
    /// Theirs, side by side, so that a search follows no pointer.
    pub keys: Vec<Digest>,
    pub settings: Settings,
}

impl Contents {
    pub(crate) fn find(&self, key: Digest) -> Option<usize> {
        self.keys.binary_search(&key).ok()
    }
}

/// What the queries on a whole module read.
#[salsa::input]
pub(crate) struct Whole {
    pub buckets: Vec<Bucket>,
    #[returns(copy)]
    pub target: Option<Target>,
    /// The local functions that items other than definitions name.
    pub exposed: Vec<Box<str>>,
}

/// Each function without anything that it inherits.
#[salsa::tracked(returns(deref))]
pub(crate) fn units<'db>(db: &'db dyn Db, bucket: Bucket) -> Vec<Unit<'db>> {
    let _span = debug_span!("units").entered();
    let current = bucket.current(db);
    let unit = |source: &Arc<FunctionSource>| Unit::new(db, Body::new(db, source.clone()), current.settings, None);
    let units: Vec<_> = current.functions.iter().map(unit).collect();
    // A key lives as long as the query that made it makes it again.
    if let Some(kept) = bucket.kept(db) {
        for (source, &key) in kept.functions.iter().zip(&kept.keys) {
            match current.find(key) {
                None => _ = Unit::new(db, Body::new(db, source.clone()), kept.settings, None),
                Some(_) if kept.settings == current.settings => {}
                Some(place) => _ = Unit::new(db, units[place].body(db), kept.settings, None),
            }
        }
    }
    units
}

/// Each with its function's place in the bucket.
#[salsa::tracked(returns(deref))]
pub(crate) fn problems(db: &dyn Db, bucket: Bucket) -> Vec<(usize, Problem)> {
    let _span = debug_span!("problems").entered();
    let mut problems = Vec::new();
    for (place, &unit) in units(db, bucket).iter().enumerate() {
        let (checked, waits) = (checked(db, unit), |callee| waiting_functions(db, bucket.whole(db)).contains(callee));
        let hazards = checked.hazards.iter().filter(|it| it.callee.as_ref().is_none_or(waits)).map(|it| &it.problem);
        problems
            .extend(checked.problems.iter().chain(hazards.take(MAX_HAZARDS)).map(|problem| (place, problem.clone())));
    }
    problems
}

/// Sorted, as [`summaries`] are.
#[salsa::tracked(returns(deref))]
fn wait_summaries(db: &dyn Db, bucket: Bucket) -> Vec<WaitSummary> {
    let _span = debug_span!("wait_summaries").entered();
    let summary = |it: &Arc<FunctionSource>| WaitSummary::of(&canonical(it.text().name()), &it.environment);
    let mut summaries: Vec<_> = bucket.current(db).functions.iter().filter_map(summary).collect();
    summaries.sort_unstable();
    summaries
}

#[salsa::tracked]
fn waiting_functions(db: &dyn Db, whole: Whole) -> FxHashSet<Box<str>> {
    let _span = debug_span!("waiting_functions").entered();
    lowerdb_analysis::waiting_functions(whole.buckets(db).iter().flat_map(|&bucket| wait_summaries(db, bucket)))
}

/// Sorted, so that an edit which changes no summary leaves the list equal.
#[salsa::tracked(returns(deref))]
fn summaries(db: &dyn Db, bucket: Bucket) -> Vec<Arc<CallSummary>> {
    let _span = debug_span!("summaries").entered();
    let mut summaries: Vec<_> =
        units(db, bucket).iter().filter_map(|&unit| checked(db, unit).summary.clone()).collect();
    summaries.sort_unstable();
    summaries
}

#[salsa::tracked]
fn inherited_bounds(db: &dyn Db, whole: Whole) -> FxHashMap<Box<str>, LaunchBounds> {
    let _span = debug_span!("inherited_bounds").entered();
    let Some(target) = whole.target(db) else { return FxHashMap::default() };
    let all: Vec<_> = whole.buckets(db).iter().flat_map(|&bucket| summaries(db, bucket)).map(|it| &**it).collect();
    lowerdb_analysis::inherited_bounds(Rules::of(target), &all, whole.exposed(db).iter().map(|name| &**name))
}

/// For each function the unit with the launch bounds that it inherits, if there are any.
#[salsa::tracked(returns(deref))]
fn heirs<'db>(db: &'db dyn Db, bucket: Bucket) -> Vec<Option<Unit<'db>>> {
    let _span = debug_span!("heirs").entered();
    let heir = |&unit: &Unit<'db>| {
        let name = checked(db, unit).heir()?;
        let bounds = inherited_bounds(db, bucket.whole(db)).get(name)?;
        Some(Unit::new(db, unit.body(db), unit.settings(db), Some(Arc::new(*bounds))))
    };
    units(db, bucket).iter().map(heir).collect()
}

/// A function with what it inherits. Only for an heir does this read other functions.
pub(crate) fn unit_in_context<'db>(db: &'db dyn Db, bucket: Bucket, place: usize) -> Unit<'db> {
    let unit = units(db, bucket)[place];
    checked(db, unit).heir().and_then(|_| heirs(db, bucket)[place]).unwrap_or(unit)
}

/// Like [`unit_in_context`], but leaves out what none of the passes would read.
pub(crate) fn unit_to_lower<'db>(db: &'db dyn Db, bucket: Bucket, place: usize) -> Unit<'db> {
    let unit = units(db, bucket)[place];
    if unit.settings(db).runs(Pass::Ranges) { unit_in_context(db, bucket, place) } else { unit }
}

/// For each function its lowered text, or `None` if that is the source's.
#[salsa::tracked(returns(deref), no_eq)]
pub(crate) fn templates(db: &dyn Db, bucket: Bucket) -> Vec<Option<Arc<Template>>> {
    let _span = debug_span!("templates").entered();
    (0..units(db, bucket).len()).map(|place| template(db, unit_to_lower(db, bucket, place)).clone()).collect()
}

/// For each function its fragment, or `None` if it has errors.
#[salsa::tracked(returns(deref), no_eq)]
pub(crate) fn fragments(db: &dyn Db, bucket: Bucket) -> Vec<Option<Arc<Fragment>>> {
    let _span = debug_span!("fragments").entered();
    units(db, bucket).iter().map(|&unit| fragment(db, unit, Role::OWN).cloned()).collect()
}

/// Brings every result of a bucket up to date. salsa frees an old one only when it has a new one.
pub(crate) fn refresh(db: &dyn Db, bucket: Bucket) {
    _ = (problems(db, bucket), summaries(db, bucket), heirs(db, bucket), templates(db, bucket), fragments(db, bucket));
    wait_summaries(db, bucket);
}
