//! Transforms of one function. Each is a plain function that gives a new one, or `None` if it would change nothing.
//!
//! Internal to lowerdb: nothing here is a stable interface. This crate knows no text and no salsa, and no transform
//! changes a signature.

mod convergence;
mod intrinsics;
mod legalize;
mod memory;
mod promote;
mod ranges;
mod structurize;
mod traps;
mod upgrade;
mod writer;

use lowerdb_ir::Inst;

pub use convergence::pin_convergence;
pub use legalize::{TypeSurvey, legalize_types, merges_illegal_types};
pub use memory::expand_memory_intrinsics;
pub use promote::promote_allocas;
pub use ranges::annotate_ranges;
pub use structurize::{Coverage, FlowAnalyses, has_control_flow, may_refuse_to_structurize, structurize};
pub use traps::{HAS_TRAPPED, TRAP, Trap, names_trap, unwind_traps};
pub use upgrade::{calls_debug_intrinsics, calls_old_intrinsics, is_debug_intrinsic, replace_old_intrinsics, upgrade};

/// Why a valid function cannot be transformed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// An instruction of the source.
    pub inst: Inst,
    pub message: String,
}
