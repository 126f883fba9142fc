//! Targets as data: their triples, default passes, launch limits, and how code reads its place in a launch.
//!
//! Internal to lowerdb, which re-exports [`Target`] and [`Pass`] alone. This crate holds no algorithm.

mod ids;
mod pass;
mod target;

pub use ids::*;
pub use pass::Pass;
pub use target::*;
