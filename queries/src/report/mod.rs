//! The results of analyses, in terms of the source.

mod layouts;
mod ranges;
mod regions;
mod uniformity;

pub use layouts::{LayoutPart, Layouts, TypeLayout};
pub use ranges::{FunctionRanges, ValueRange};
pub use regions::{Block, FunctionRegions, Region};
pub use uniformity::{Cause, Divergent, FunctionUniformity};
