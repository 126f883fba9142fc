//! The query graph: mutable buckets over sealed functions.
//!
//! After a change, salsa re-checks every result that read an input. So only the queries on a [`Bucket`] or the
//! [`Whole`] read one. A query on a [`Body`], [`Unit`] or [`Stage`] is *sealed*: all it needs is in its key, it never
//! runs twice, and no bucket's check descends into it. One stray read of an input would unseal it and change no output,
//! which is why the tests count validations as well as executions.

mod analyses;
mod buckets;
mod building;
mod hazards;
mod keys;
mod lowering;
mod parsing;
mod phrasebooks;
mod resident;
mod results;
mod steps;
mod types;

use std::sync::Arc;

use lowerdb_ir::Types;

use crate::statistics::Counters;
use phrasebooks::Phrasebooks;
use resident::Residents;

pub(crate) use analyses::{compound_types, range_facts, regions, uniformity, value_types};
pub(crate) use buckets::{
    Bucket, Contents, Whole, fragments, problems, refresh, templates, unit_in_context, unit_to_lower, units,
};
pub(crate) use keys::{Body, Stage, Unit, Variant};
pub(crate) use lowering::source_stage;
pub(crate) use parsing::{problem_at, read};
pub(crate) use results::{checked, fragment, template};
pub(crate) use types::TypeQueries;

#[salsa::db]
pub(crate) trait Db: salsa::Database {
    /// Append-only, so reading it needs no tracking.
    fn types(&self) -> &Types;
    /// Changes only how long a query takes.
    fn residents(&self) -> &Residents;
    /// So do these.
    fn phrasebooks(&self) -> &Phrasebooks;
}

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Graph {
    storage: salsa::Storage<Self>,
    types: Arc<Types>,
    residents: Arc<Residents>,
    phrasebooks: Arc<Phrasebooks>,
}

impl Graph {
    pub(crate) fn new(counters: Option<Arc<Counters>>) -> Self {
        let on_event = counters.map(|counters| Box::new(move |event| counters.record(&event)) as _);
        Self {
            storage: salsa::Storage::new(on_event),
            types: Arc::default(),
            residents: Arc::default(),
            phrasebooks: Arc::default(),
        }
    }
}

#[salsa::db]
impl salsa::Database for Graph {}

#[salsa::db]
impl Db for Graph {
    fn types(&self) -> &Types {
        &self.types
    }

    fn residents(&self) -> &Residents {
        &self.residents
    }

    fn phrasebooks(&self) -> &Phrasebooks {
        &self.phrasebooks
    }
}

/// Enters the tracing span of a query on one function.
macro_rules! query_span {
    ($query:expr, $db:expr, $body:expr) => {
        tracing::debug_span!($query, function = $body.source($db).text().name()).entered()
    };
}

use query_span;
