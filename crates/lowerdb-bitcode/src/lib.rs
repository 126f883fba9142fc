//! LLVM bitcode to the text of the same module, so that both forms enter the compiler by one door.
//!
//! Internal to lowerdb: nothing here is a stable interface. This crate knows no target, no salsa and no threads. It
//! cuts the work into [`Part`]s, which its caller may print in any order.
//!
//! It trusts no number in the file, and checks only what it needs in order to print. The parser and the verifier judge
//! the text, and old spellings are upgraded there too.

mod budget;
mod container;
mod error;
mod function;
mod module;
mod stream;
mod text;
mod unit;

pub use container::is_bitcode;
pub use error::Error;
pub use module::Module;
pub use text::{Part, Piece};
