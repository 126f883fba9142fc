//! A module from which others take the definitions that they need.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use lowerdb_ir::Types;

use crate::sync::File;

/// A text that modules can be linked with, through [`Options::libraries`](crate::Options::libraries).
///
/// It never changes, and a clone shares it. Using it with another [`Database`](crate::Database) than the one that
/// [read](crate::Database::read_library) it is a bug, and may panic.
#[derive(Clone)]
pub struct Library {
    file: Arc<File>,
    /// The address of the table that its types are in.
    types: usize,
}

impl Library {
    pub(crate) fn new(file: File, types: &Types) -> Self {
        Self { file: Arc::new(file), types: std::ptr::from_ref(types).addr() }
    }

    pub(crate) fn file(&self, types: &Types) -> &File {
        assert!(self.types == std::ptr::from_ref(types).addr(), "this library is another database's");
        &self.file
    }
}

// Its caches are filled in one step, so a panic leaves none half-done.
impl UnwindSafe for Library {}
impl RefUnwindSafe for Library {}

/// Only clones are equal.
impl PartialEq for Library {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.file, &other.file)
    }
}

impl Eq for Library {}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Library").field(&self.file.name.as_deref().unwrap_or_default()).finish()
    }
}
