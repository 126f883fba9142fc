//! Targets as data: their triples, default passes, launch limits, id reads and divergence rules.
//!
//! Internal to lowerdb, which re-exports [`Target`] and [`Pass`] alone. This crate holds no algorithm.

mod divergence;
mod ids;
mod pass;
mod target;

pub use divergence::*;
pub use ids::*;
pub use pass::Pass;
pub use target::*;
