//! The keys of the sealed queries. No field is `#[tracked]`: new content is a new key, and salsa frees the old one's
//! results.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use lowerdb_analysis::Subject;
use lowerdb_ir::Function;
use lowerdb_target::{Pass, Rules, Target};

use super::Db;
use crate::sync::FunctionSource;

/// A function as it was written: its stencil and its environment.
#[salsa::tracked]
pub(crate) struct Body<'db> {
    #[returns(deref)]
    pub source: Arc<FunctionSource>,
}

/// A function with the way it is to be lowered.
#[salsa::tracked]
pub(crate) struct Unit<'db> {
    #[returns(copy)]
    pub body: Body<'db>,
    #[returns(copy)]
    pub settings: Settings,
}

/// A valid function before or after a pass. Analyses are keyed on it, so a pass that changes nothing shares them.
#[salsa::tracked]
pub(crate) struct Stage<'db> {
    #[returns(copy)]
    pub body: Body<'db>,
    #[returns(copy)]
    pub target: Target,
    #[returns(deref)]
    pub function: SharedFunction,
}

impl<'db> Stage<'db> {
    pub(super) fn subject(self, db: &'db dyn Db) -> Subject<'db> {
        let environment = &self.body(db).source(db).environment;
        Subject { types: db.types(), rules: Rules::of(self.target(db)), environment, function: self.function(db) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Settings {
    pub target: Option<Target>,
    /// A bit for each of [`Pass::ALL`].
    passes: u8,
    pub reprint: bool,
}

impl Settings {
    pub(crate) fn new(target: Option<Target>, passes: &[Pass], reprint: bool) -> Self {
        Self { target, passes: passes.iter().fold(0, |bits, &pass| bits | 1 << pass as u8), reprint }
    }

    pub(super) fn runs(self, pass: Pass) -> bool {
        self.passes >> pass as u8 & 1 == 1
    }
}

/// Compared by address. The query that makes a stage is sealed, so there is never an older one to compare with.
#[derive(Clone)]
pub(crate) struct SharedFunction(pub Arc<Function>);

impl PartialEq for SharedFunction {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SharedFunction {}

impl Hash for SharedFunction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl std::ops::Deref for SharedFunction {
    type Target = Function;

    fn deref(&self) -> &Function {
        &self.0
    }
}
