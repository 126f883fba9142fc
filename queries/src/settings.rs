//! A module's options as its queries see them: resolved, and small enough to be part of each key.

use lowerdb_target::{Pass, Target};
use lowerdb_transform::Coverage;

use crate::Options;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Settings {
    pub target: Option<Target>,
    /// A bit for each of [`Pass::ALL`].
    passes: u8,
    pub coverage: Coverage,
    pub reprint: bool,
    pub hazards: bool,
}

impl Settings {
    pub(crate) fn new(target: Option<Target>, passes: &[Pass], coverage: Coverage, options: &Options) -> Self {
        let passes = passes.iter().fold(0, |bits, &pass| bits | 1 << pass as u8);
        Self { target, passes, coverage, reprint: options.reprint, hazards: options.hazards }
    }

    pub(crate) fn runs(self, pass: Pass) -> bool {
        self.passes >> pass as u8 & 1 == 1
    }
}
