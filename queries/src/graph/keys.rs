//! The keys of the sealed queries. No field is `#[tracked]`: new content is a new key, and salsa frees the old one's
//! results.

use std::sync::Arc;

use lowerdb_analysis::LaunchBounds;
use lowerdb_spirv::Role;
use lowerdb_target::Target;

use super::resident::Ir;
use super::steps::Step;
use crate::settings::Settings;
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
    /// The launch bounds of the kernels that reach it, if it is a local function that reads an id.
    pub inherited: Option<Arc<LaunchBounds>>,
}

/// A function with the role in which it is built.
#[salsa::tracked]
pub(crate) struct Variant<'db> {
    #[returns(copy)]
    pub unit: Unit<'db>,
    #[returns(copy)]
    pub role: Role,
}

/// A valid function before or after a pass. Analyses are keyed on it, so a pass that changes nothing shares them.
#[salsa::tracked]
pub(crate) struct Stage<'db> {
    #[returns(copy)]
    pub body: Body<'db>,
    #[returns(copy)]
    pub target: Target,
    pub inherited: Option<Arc<LaunchBounds>>,
    /// The stage and the pass that made this one; `None` for the source.
    #[returns(copy)]
    pub before: Option<Stage<'db>>,
    #[returns(copy)]
    pub step: Option<Step>,
    pub ir: Ir,
}
