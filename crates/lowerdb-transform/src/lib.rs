//! Transforms of one function. Each is a plain function that gives a new one, or `None` if it would change nothing.
//!
//! Internal to lowerdb: nothing here is a stable interface. This crate knows no text and no salsa, and no transform
//! changes a signature.

mod ranges;

pub use ranges::annotate_ranges;
