//! The IR of LLVM 22 as typed data, with a builder and a verifier.
//!
//! Internal to lowerdb: nothing here is a stable interface. This crate knows no source text, no target and no salsa.
//!
//! A [`Function`] is self-contained. Its handles are `u32`s that mean something only inside it, and it names the
//! rest of the module through slots, which an [`Environment`] explains. Only [`Type`]s are shared between functions.

mod attribute;
mod body;
mod builder;
mod calling_convention;
mod cfg;
mod constant;
mod data_layout;
mod debug_schema;
mod digest;
mod dominators;
mod environment;
mod escapes;
mod float;
mod global;
mod instruction;
mod integer;
mod keywords;
mod limits;
mod metadata;
mod pools;
mod snippet;
mod storage;
mod types;
pub mod typing;
mod value;
pub mod verify;

pub use attribute::*;
pub use body::*;
pub use builder::*;
pub use calling_convention::*;
pub use cfg::*;
pub use constant::*;
pub use data_layout::*;
pub use debug_schema::*;
pub use digest::*;
pub use dominators::*;
pub use environment::*;
pub use escapes::*;
pub use float::*;
pub use global::*;
pub use instruction::*;
pub use integer::*;
pub use limits::*;
pub use metadata::*;
pub use pools::*;
pub use snippet::*;
pub use storage::*;
pub use types::*;
pub use value::*;
