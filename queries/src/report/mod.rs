//! The results of analyses, in terms of the source.

mod ranges;
mod regions;
mod uniformity;

pub use ranges::{FunctionRanges, ValueRange};
pub use regions::{Block, FunctionRegions, Region};
pub use uniformity::{Cause, Divergent, FunctionUniformity};
