//! Code that is valid, and on a GPU seldom does what its author meant.
//!
//! The other analyses may call too much divergent. A warning must not, so these rest on what is evident.

mod comparisons;
mod meetings;
mod paths;
mod waiters;

pub use comparisons::{ConstantComparison, constant_comparisons};
pub use meetings::{DivergentCall, Stake, divergent_calls, may_have_divergent_calls};
pub use waiters::{WaitSummary, waiting_functions};
