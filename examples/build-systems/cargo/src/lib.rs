//! A kernel that is built with the crate.

pub const SUMS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sums.spv"));
