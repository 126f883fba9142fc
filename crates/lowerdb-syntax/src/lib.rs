//! LLVM 22's textual language: cutting a module into items, stencils, parsing and printing.
//!
//! Internal to lowerdb: nothing here is a stable interface. This crate knows no target, no salsa and no threads, and
//! it reads one item at a time: what a name elsewhere in the module means, it asks a [`Scope`].

mod heading;
mod lex;
mod names;
mod parse;
mod print;
mod reading;
mod references;
mod search;
mod split;
mod stencil;

pub use heading::{Heading, list_members, nested_tokens};
pub use lex::{TokenSpan, tokens, wide};
pub use names::{canonical, canonical_local, spelling_for, spelling_of};
pub use parse::{
    Dialect, ParsedFunction, Phrasebook, Resolved, Scope, SourceMap, SyntaxError, parse_declaration,
    parse_declaration_head, parse_definition, parse_global_head, parse_leading_type, parse_type_definition, with_item,
};
pub use print::{BoundedPrinter, Hole, Template, print_function, print_item};
pub use reading::*;
pub use references::references;
pub use search::line_breaks;
pub use split::{Chunk, ItemKind, ItemSpan, Strings, likely_item_starts, split};
pub use stencil::{Bindings, Stencil};
