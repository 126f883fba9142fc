use std::fmt;

/// Why a request has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The module has errors, which [`Database::diagnostics`](crate::Database::diagnostics) lists.
    Invalid,
    /// The request needs a target, and neither the options nor the module's triple give one.
    NoTarget {
        /// The triple, if the module has one.
        triple: Option<String>,
    },
    /// The module defines no function of this name.
    NoSuchFunction(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid => f.write_str("the module has errors"),
            Self::NoTarget { triple: None } => f.write_str("the module has no target triple"),
            Self::NoTarget { triple: Some(triple) } => write!(f, "the triple {triple:?} is not that of a GPU target"),
            Self::NoSuchFunction(name) => write!(f, "the module defines no function named {name:?}"),
        }
    }
}

impl std::error::Error for Error {}
