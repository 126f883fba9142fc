//! Puts today's instructions in the place of an older LLVM's, for every target alike.
//!
//! An instruction that is replaced keeps its handle and its name, so its uses need no change.

mod constants;
mod debug;
mod intrinsics;

use std::convert::Infallible;

use lowerdb_ir::{Environment, Function, Types};

use crate::writer::{Original, Writer};
use constants::Computer;

pub use debug::{calls_debug_intrinsics, is_debug_intrinsic};
pub use intrinsics::{calls_old_intrinsics, replace_old_intrinsics};

/// Computes the constant expressions that LLVM 22 lacks, and makes records of the calls of debug intrinsics.
pub fn upgrade(types: &Types, environment: &Environment, function: &Function) -> Option<Function> {
    let (source, mut computer) = (Original { types, environment, function }, Computer::new(types, function));
    let Ok(upgraded) = Writer::rewrite(source, |writer, inst| {
        let is_computed = computer.compute_operands(writer, inst);
        let is_replaced = debug::make_record(source, writer, inst);
        if is_computed && !is_replaced {
            writer.keep(inst);
        }
        Ok::<_, Infallible>(is_computed || is_replaced)
    });
    upgraded
}
