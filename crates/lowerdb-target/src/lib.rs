//! Targets as data: their triples, default passes, launch limits, id reads, divergence rules, barriers,
//! memory and legal types.
//!
//! Internal to lowerdb, which re-exports [`Target`] and [`Pass`] alone. This crate knows no function and holds no
//! algorithm. A new target is a row in `table.rs`.

mod dialect;
mod divergence;
mod ids;
mod meetings;
mod memory;
mod names;
mod pass;
mod table;
mod target;
mod types;

pub use dialect::*;
pub use divergence::*;
pub use ids::*;
pub use meetings::*;
pub use memory::*;
pub use names::split_mangled;
pub use pass::Pass;
pub use table::Target;
pub use target::*;
pub use types::*;
