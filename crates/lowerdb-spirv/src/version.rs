use std::fmt;

use serde::{Deserialize, Serialize};

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SpirvVersion {
    /// 1.0, which every runtime that takes SPIR-V takes.
    V1_0,
    /// 1.1
    V1_1,
    /// 1.2
    V1_2,
    /// 1.3
    V1_3,
    /// 1.4
    V1_4,
    /// 1.5
    V1_5,
    /// 1.6
    V1_6,
}

impl SpirvVersion {
    /// Every version, the oldest first.
    pub const ALL: &[Self] = &[Self::V1_0, Self::V1_1, Self::V1_2, Self::V1_3, Self::V1_4, Self::V1_5, Self::V1_6];

    /// The name that `--spirv-version` takes, such as `1.4`.
    pub fn name(self) -> &'static str {
        ["1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6"][self as usize]
    }

    /// The inverse of [`SpirvVersion::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|version| version.name() == name)
    }

    /// As a module's header has it.
    pub(crate) fn word(self) -> u32 {
        1 << 16 | (self as u32) << 8
    }
}

impl fmt::Display for SpirvVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
