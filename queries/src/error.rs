use std::fmt;
use std::ops::Range;

use crate::{Diagnostic, Target};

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
    /// The module defines no kernel of this name.
    NoSuchKernel(String),
    /// No binary is built for this target.
    NoBinary(Target),
    /// The module is valid, but its binary cannot express what these errors point at.
    Refused(Vec<Diagnostic>),
    /// The range of an edit is reversed, passes the end of the text or cuts a character.
    BadRange(Range<usize>),
    /// The text is longer than [`MAX_SOURCE_BYTES`](crate::MAX_SOURCE_BYTES), or an edit would make it so.
    TooLarge,
    /// A file is neither UTF-8 text nor bitcode that lowerdb reads. The message says why.
    Unreadable(String),
    /// lowerdb has panicked while it worked on one function, which the diagnostic names. The database stays usable.
    Internal(Box<Diagnostic>),
    /// The database has changed since the [`Snapshot`](crate::Snapshot) was taken. Take another, and ask again.
    Cancelled,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid => f.write_str("the module has errors"),
            Self::NoTarget { triple: None } => f.write_str("the module has no target triple"),
            Self::NoTarget { triple: Some(triple) } => write!(f, "the triple {triple:?} is not that of a GPU target"),
            Self::NoSuchFunction(name) => write!(f, "the module defines no function named {name:?}"),
            Self::NoSuchKernel(name) => write!(f, "the module defines no kernel named {name:?}"),
            Self::NoBinary(target) => {
                write!(f, "a binary is built for `opencl` or `vulkan`, and the target is `{target}`")
            }
            Self::Refused(errors) => match errors.first() {
                Some(Diagnostic { start, message, library, .. }) => {
                    library.iter().try_for_each(|name| write!(f, "{name}:"))?;
                    write!(f, "{}:{}: {message}", start.line, start.column)
                }
                None => f.write_str("the module cannot be built"),
            },
            Self::BadRange(bytes) => write!(f, "the bytes {bytes:?} are not whole characters of the module's text"),
            Self::TooLarge => f.write_str("the module is larger than the limit of 1 GiB"),
            Self::Unreadable(why) => f.write_str(why),
            Self::Internal(error) => f.write_str(&error.message),
            Self::Cancelled => f.write_str("the database has changed since the snapshot was taken"),
        }
    }
}

impl std::error::Error for Error {}
