//! SPIR-V for OpenCL and Vulkan: a [`Fragment`] for each function and variable, and the linker that joins them.
//!
//! Internal to lowerdb, which re-exports [`SpirvVersion`] alone. This crate knows no source text and no salsa.
//!
//! A fragment is made from one function and its environment, so it holds its own copy of each type and constant that it
//! uses. [`link()`] has the duplicates tracker give equal ones a single id, and copies the words with their final ids.

mod api;
mod builtins;
mod code;
mod disassemble;
mod fragment;
mod link;
mod math;
mod needs;
mod resource;
mod role;
mod shader;
mod translate;
mod version;
mod writer;

pub use api::Api;
pub use disassemble::{Disassembler, Line};
pub use fragment::{Fragment, Site};
pub use link::{Fault, LinkOptions, Linked, Location, Part, link};
pub use role::Role;
pub use translate::{
    Context, Machine, ShaderAnalyses, Unsuited, function_fragment, import_fragment, member_fragment, variable_fragment,
};
pub use version::SpirvVersion;
