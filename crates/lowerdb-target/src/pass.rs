use std::fmt;

/// A transform. Passes always run in the order of [`Pass::ALL`], however they are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Pass {
    /// Annotates reads of thread ids and group sizes with the ranges that a kernel's launch bounds give them.
    Ranges,
    /// Expands `memset`, `memcpy` and `memmove` into loads, stores and loops.
    MemIntrinsics,
    /// Rewrites computations on types that the target lacks, such as `i128` or `<7 x half>`, into those that it has.
    LegalizeTypes,
    /// Rewrites control flow into sequences, ifs, and loops whose one exit is at their latch.
    Structurize,
}

impl Pass {
    /// Every pass, in running order.
    pub const ALL: &[Self] = &[Self::Ranges, Self::MemIntrinsics, Self::LegalizeTypes, Self::Structurize];

    /// The name that `--passes` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ranges => "ranges",
            Self::MemIntrinsics => "mem-intrinsics",
            Self::LegalizeTypes => "legalize-types",
            Self::Structurize => "structurize",
        }
    }

    /// The inverse of [`Pass::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|pass| pass.name() == name)
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
