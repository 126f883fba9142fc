//! The results of analyses, in terms of the source.

mod layouts;
mod ranges;
mod regions;
mod type_actions;
mod uniformity;

pub use layouts::{LayoutPart, Layouts, TypeLayout};
pub(crate) use ranges::Interval;
pub use ranges::{FunctionRanges, ValueRange};
pub use regions::{Block, FunctionRegions, Region};
pub use type_actions::{Action, TypeActions, TypeChain, TypeCount, TypeStep};
pub use uniformity::{Cause, Divergent, FunctionUniformity};
