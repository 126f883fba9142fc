//! Analyses of one function, each a plain function over IR.
//!
//! Internal to lowerdb, which re-exports [`Source`] alone. This crate knows no text and no salsa, and changes no IR.

mod flow;
mod hazards;
mod int_range;
mod launch;
mod memory;
mod ranges;
mod type_actions;
mod uniformity;

use std::sync::Arc;

use lowerdb_ir::{Environment, Function, Type, Types, Value};
use lowerdb_target::Rules;

pub use flow::{Constructs, Cycle, Cycles, DisjointSets, PostDominators, Region, RegionData, Regions, Step};
pub use hazards::*;
pub use int_range::IntRange;
pub use launch::{CallSummary, LaunchBounds, id_read, inherited_bounds, is_kernel, launch_bounds, local_functions};
pub use memory::*;
pub use ranges::{RangeFacts, may_have_range, range_facts, stated_range};
pub use type_actions::{Action, MAX_REGISTERS, Obstacle, Register, TypeAction, value_types};
pub use uniformity::{Cause, Source, Uniformity};

/// What is known of types under one data layout and one target.
pub trait TypeFacts {
    /// [`FlatType::of`], remembered.
    fn flattened(&self, ty: Type) -> Option<&Arc<FlatType>>;
    /// [`TypeAction::of`], remembered.
    fn action(&self, ty: Type) -> &TypeAction;
}

/// A verified function, with all that an analysis or transform may know about it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub types: &'a Types,
    pub rules: &'a Rules,
    pub environment: &'a Environment,
    pub function: &'a Function,
}

impl Subject<'_> {
    /// `None` for anything but a pointer.
    pub fn address_space(&self, value: Value) -> Option<u32> {
        self.types.address_space(self.function.value_type(value))
    }
}
