//! The language server for LLVM IR.
//!
//! Internal to lowerdb: only the protocol is a stable interface. This crate alone knows that protocol, and it knows no
//! syntax and no salsa. One thread reads the messages and makes each change; the others answer from snapshots.

mod capabilities;
mod fault;
mod features;
mod file;
mod outbox;
mod readers;
mod server;
mod settings;
mod transport;
mod uri;
mod workspace;

pub use server::{Ending, serve};

/// In a longer text the answers about a whole file leave out the details, or cover only a part of it.
const DETAIL_BYTES: usize = 1 << 20;
