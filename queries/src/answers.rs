//! What the queries answer for one function, as plain data that a cache can hold.

use std::sync::Arc;

use lowerdb_analysis::{CallSummary, LaunchBounds};
use lowerdb_spirv::{Fragment, Role};
use lowerdb_syntax::{Template, TokenSpan};
use serde::{Deserialize, Serialize};

use crate::Severity;
use crate::settings::Settings;

/// A diagnostic within one function, free of anything that its key leaves out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Problem {
    pub is_warning: bool,
    /// `None` is the function's name.
    pub tokens: Option<TokenSpan>,
    pub message: String,
}

impl Problem {
    pub(crate) fn severity(&self) -> Severity {
        if self.is_warning { Severity::Warning } else { Severity::Error }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hazard {
    pub problem: Problem,
    /// It is one only if this function of the module waits for its group.
    pub callee: Option<Box<str>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Checked {
    /// Not so if it has errors, or depends on an item that has.
    pub is_valid: bool,
    pub problems: Box<[Problem]>,
    pub hazards: Box<[Hazard]>,
    /// `None` if there is no target, or the function is not local and names none that is.
    pub summary: Option<Arc<CallSummary>>,
}

impl Checked {
    /// The function's name, if its other results depend on the launch bounds of its callers.
    pub(crate) fn heir(&self) -> Option<&str> {
        self.summary.as_ref()?.heir()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Lowering {
    pub inherited: Option<Arc<LaunchBounds>>,
    pub template: Option<Arc<Template>>,
}

/// By [`Role`], for those that have been asked for.
pub(crate) type Fragments = [Option<Arc<Fragment>>; Role::COUNT];

/// It equals what the queries would give, so reading it changes only how long they take and needs no tracking.
pub(crate) struct Restored {
    pub settings: Settings,
    pub checked: Checked,
    pub lowering: Option<Lowering>,
    pub fragments: Fragments,
}
