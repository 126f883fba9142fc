use std::num::NonZeroUsize;
use std::sync::Arc;

use crate::{Library, Meter, Pass, SpirvVersion, Target};

/// How a module is lowered. Start from [`Options::default`] and set the fields that matter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// `None` takes the target from the module's triple.
    pub target: Option<Target>,
    /// `None` runs the target's default passes. An empty list runs none, and needs no target.
    pub passes: Option<Vec<Pass>>,
    /// Has [`Pass::Structurize`] leave alone the regions whose branches are uniform. AMDGPU's default passes always do.
    pub skip_uniform_regions: bool,
    /// Prints every item from its IR. Otherwise whatever no pass changed is copied from the source.
    pub reprint: bool,
    /// Also warns of barriers that only some threads reach, and of comparisons that launch bounds make constant. It
    /// takes a target.
    pub hazards: bool,
    /// The module gains the definitions in these that it reaches. Of two weak ones, the earlier library's counts.
    pub libraries: Vec<Library>,
}

/// What goes into a SPIR-V module. None of this has a function translated again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The kernels to keep, with all that they reach. If it is empty, all kernels and exports are kept.
    pub kernels: Vec<String>,
    /// `None` takes the triple's version, or else the oldest that has all that the module uses.
    pub spirv_version: Option<SpirvVersion>,
    /// Leaves out the names and the source lines.
    pub strip: bool,
    /// Takes a mangled function that is neither defined nor a built-in for an import, instead of refusing it.
    pub import_unknown: bool,
}

/// How a [`Database`](crate::Database) works. None of this changes a result.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Config {
    /// The most threads to work on. `None` takes one for each core. A small module starts none.
    pub threads: Option<NonZeroUsize>,
    /// Counts queries for [`Database::take_statistics`](crate::Database::take_statistics), at some cost in speed.
    pub statistics: bool,
    /// Is told of each function that is finished, as for a progress bar.
    pub meter: Option<Arc<Meter>>,
}
