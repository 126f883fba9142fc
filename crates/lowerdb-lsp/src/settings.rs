//! What the user can set in the editor.

use lowerdb::{Options, Target};
use serde::Deserialize;
use serde_json::Value;

pub(crate) const SECTION: &str = "lowerdb";

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Settings {
    /// `None` takes each module's from its triple.
    pub target: Option<Target>,
    pub hazards: bool,
    pub divergence_hints: bool,
    pub range_hints: bool,
}

/// As the client sends them. Each may be missing or null.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Given {
    target: Option<String>,
    hazards: Option<bool>,
    inlay_hints: Option<GivenHints>,
}

#[derive(Default, Deserialize)]
struct GivenHints {
    divergence: Option<bool>,
    ranges: Option<bool>,
}

impl Settings {
    pub(crate) fn new(target: Option<Target>) -> Self {
        Self { target, hazards: true, divergence_hints: true, range_hints: true }
    }

    /// With those that are given, by themselves or in their section; else what is wrong with them.
    pub(crate) fn overlaid(self, given: &Value) -> Result<Self, String> {
        let given = Option::<Given>::deserialize(given.get(SECTION).unwrap_or(given));
        let Given { target, hazards, inlay_hints } = given.map_err(|error| error.to_string())?.unwrap_or_default();
        let named = |name: String| {
            let known: Vec<_> = Target::ALL.iter().map(|target| target.name()).collect();
            Target::from_name(&name).ok_or(format!("the target {name:?} is not one of auto, {}", known.join(", ")))
        };
        let hints = inlay_hints.unwrap_or_default();
        Ok(Self {
            target: target.filter(|name| name != "auto").map(named).transpose()?.or(self.target),
            hazards: hazards.unwrap_or(self.hazards),
            divergence_hints: hints.divergence.unwrap_or(self.divergence_hints),
            range_hints: hints.ranges.unwrap_or(self.range_hints),
        })
    }

    pub(crate) fn options(self) -> Options {
        let mut options = Options::default();
        (options.target, options.hazards) = (self.target, self.hazards);
        options
    }
}
