//! An incremental compiler database that lowers LLVM IR for GPUs, without LLVM.
//!
//! Every analysis and transform is a memoized query on one function, so after an edit only the functions that it
//! touched are lowered again. This crate does no I/O.
//!
//! ```
//! use lowerdb::{Database, Options};
//!
//! let source = r#"
//!     target triple = "nvptx64-nvidia-cuda"
//!     define ptx_kernel void @fill(ptr %out) "nvvm.reqntid"="128" {
//!       %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
//!       store i32 %id, ptr %out
//!       ret void
//!     }"#;
//! let mut db = Database::new();
//! let module = db.add_module(source, Options::default());
//! assert!(db.lower(module)?.to_string().contains("call range(i32 0, 128) i32"));
//!
//! db.set_source(module, source.replace("128", "64"));
//! assert_eq!(db.ranges(module, Some("fill"))?[0].ranges[0].high, 64);
//! # Ok::<(), lowerdb::Error>(())
//! ```

#![deny(missing_docs)]

mod answers;
mod binary;
mod crash;
mod database;
mod diagnostic;
#[doc(hidden)]
pub mod editing;
mod error;
mod graph;
mod library;
mod meter;
mod options;
mod output;
mod printable;
mod report;
mod settings;
mod statistics;
mod sync;
mod workers;

pub use binary::{Binary, SharedItem};
pub use database::{Database, Module, Snapshot};
pub use diagnostic::{Diagnostic, Position, Severity};
pub use error::Error;
pub use library::Library;
pub use lowerdb_analysis::Source;
pub use lowerdb_spirv::SpirvVersion;
pub use lowerdb_target::{Pass, Target};
pub use meter::Meter;
pub use options::{BuildOptions, Config, Options};
pub use output::Output;
pub use printable::printable;
pub use report::{
    Action, Block, Cause, Divergent, FunctionRanges, FunctionRegions, FunctionUniformity, LayoutPart, Layouts, Region,
    TypeActions, TypeChain, TypeCount, TypeLayout, TypeStep, ValueRange,
};
pub use statistics::Statistics;

/// Compiles the manual's example.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

/// The longest module that is read, in bytes: 1 GiB.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;
