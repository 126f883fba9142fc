//! Analyses of the shape of a CFG. Each takes near-linear time and does not recurse.

mod constructs;
mod cycles;
mod disjoint_sets;
mod post_dominators;
mod region_search;
mod regions;
#[cfg(test)]
mod tests;

pub use constructs::{Constructs, Step};
pub use cycles::{Cycle, Cycles};
pub use disjoint_sets::DisjointSets;
pub use post_dominators::PostDominators;
pub(crate) use post_dominators::mark_leading_to;
pub use regions::{Region, RegionData, Regions};
