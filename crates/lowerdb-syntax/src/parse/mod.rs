//! A recursive-descent parser that reads bytes directly, with no token array. It types each operation as it goes.

mod attributes;
mod calls;
mod constants;
mod control;
mod cursor;
mod dialect;
mod floats;
mod function;
mod instructions;
mod items;
mod locals;
mod memory;
mod metadata;
mod numbers;
mod phrases;
mod types;

use std::cell::Cell;
use std::ops::Range;

use lowerdb_ir::typing::Typing;
use lowerdb_ir::{
    Body, DataLayout, Function, GroupSlot, Item, MAX_NESTING, MetadataSlot, Pools, SymbolSlot, Type, Types,
};

pub use dialect::Dialect;
pub use function::{ParsedFunction, SourceMap};
pub use phrases::Phrasebook;

/// The longest integer literal. Converting one takes quadratic time.
const MAX_DIGITS: usize = 100_000;

/// What the names in an item mean. Each method is called once for each occurrence, in the order of the text.
/// Unless a scope says otherwise, it defines no global, group or metadata node.
pub trait Scope {
    fn data_layout(&self) -> &DataLayout;
    /// `name` is canonical.
    fn named_type(&mut self, name: &str) -> Resolved<Type>;
    /// Where that name begins.
    fn note_named_type(&mut self, _at: usize) {}
    /// The slot, and the address space if it is known. The spelling is as in the text.
    fn symbol(&mut self, _spelling: &str) -> Option<(SymbolSlot, Option<u32>)> {
        None
    }
    fn group(&mut self, _digits: &str) -> Option<GroupSlot> {
        None
    }
    fn metadata(&mut self, _digits: &str) -> Option<MetadataSlot> {
        None
    }
    /// Once, after any item but a definition.
    fn note_dialect(&mut self, _dialect: Dialect) {}
}

pub enum Resolved<T> {
    Found(T),
    Undefined,
    /// Its definition has an error, which is reported there.
    Broken,
}

/// A message never quotes a slot, so it holds for every text with the same stencil.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SyntaxError {
    /// The tokens that overlap these bytes of the item are at fault.
    pub bytes: Range<usize>,
    /// `None` if the fault lies in another item and is reported there.
    pub message: Option<String>,
}

/// Stands for the error that the parser has put aside, so that results fit in registers.
struct Failed;

type Result<T, E = Failed> = std::result::Result<T, E>;

/// Parses `define ... { ... }`.
pub fn parse_definition(text: &str, types: &Types, scope: &mut dyn Scope) -> Result<ParsedFunction, SyntaxError> {
    run(text, types, scope, |parser| parser.definition(None))
}

/// Parses `declare ...`.
pub fn parse_declaration(text: &str, types: &Types, scope: &mut dyn Scope) -> Result<Function, SyntaxError> {
    run(text, types, scope, |parser| parser.declaration())
}

/// Parses as much of a definition or declaration as its callers depend on: up to its attributes and comdat.
pub fn parse_declaration_head(text: &str, types: &Types, scope: &mut dyn Scope) -> Result<Function, SyntaxError> {
    run(text, types, scope, |parser| parser.function_head())
}

/// Parses a variable up to its initializer, or a whole alias. Its handles point nowhere.
pub fn parse_global_head(text: &str, types: &Types, scope: &mut dyn Scope) -> Result<Item, SyntaxError> {
    run(text, types, scope, |parser| parser.global_head())
}

/// Parses `%name = type ...` to a named struct, or to the type that the name is another word for.
pub fn parse_type_definition(text: &str, types: &Types, scope: &mut dyn Scope) -> Result<Type, SyntaxError> {
    run(text, types, scope, |parser| parser.type_definition())
}

/// Parses the type with which a text begins, and gives its length too.
pub fn parse_leading_type(text: &str, types: &Types, scope: &mut dyn Scope) -> Result<(Type, usize), SyntaxError> {
    run(text, types, scope, |parser| {
        Ok((parser.ty()?, crate::tokens(&text[..parser.at]).last().map_or(0, |it| it.end)))
    })
}

/// Parses any other item. Its pools are only lent, since most items are checked and forgotten.
pub fn with_item<R>(
    text: &str,
    types: &Types,
    scope: &mut dyn Scope,
    read: impl FnOnce(&Item, &Pools) -> R,
) -> Result<R, SyntaxError> {
    run(text, types, scope, |parser| {
        let item = parser.item()?;
        Ok(read(&item, parser.pools))
    })
}

/// Buffers that outlive one item, so that parsing allocates only what it returns.
#[derive(Default)]
struct Scratch {
    body: Body,
    pools: Pools,
    locals: locals::Locals,
    operand_types: Vec<Type>,
    named_types: Vec<(usize, Type)>,
}

thread_local! {
    /// Taken while in use, since a scope may parse another item to answer.
    static SPARE_SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

fn run<R>(
    text: &str,
    types: &Types,
    scope: &mut dyn Scope,
    parse: impl FnOnce(&mut Parser) -> Result<R>,
) -> Result<R, SyntaxError> {
    let mut scratch = SPARE_SCRATCH.take().unwrap_or_default();
    let Scratch { body, pools, locals, operand_types, named_types } = &mut *scratch;
    let (error, dialect) = Default::default();
    let mut parser =
        Parser { text, at: 0, depth: 0, error, dialect, types, scope, body, pools, locals, operand_types, named_types };
    parser.advance_to(0);
    let result = parse(&mut parser).map_err(|Failed| parser.error.take());
    parser.scope.note_dialect(parser.dialect.found);
    scratch.body.clear();
    scratch.pools.clear();
    scratch.locals.clear();
    scratch.named_types.clear();
    SPARE_SCRATCH.set(Some(scratch));
    result
}

struct Parser<'a> {
    text: &'a str,
    /// Always the start of a token, or the end of the text.
    at: usize,
    depth: u32,
    error: Cell<SyntaxError>,
    dialect: dialect::State,
    types: &'a Types,
    scope: &'a mut dyn Scope,
    body: &'a mut Body,
    pools: &'a mut Pools,
    locals: &'a mut locals::Locals,
    /// Of the instruction being read.
    operand_types: &'a mut Vec<Type>,
    /// Where each was named, since a phrase was last learned.
    named_types: &'a mut Vec<(usize, Type)>,
}

impl Parser<'_> {
    fn typing(&self) -> Typing<'_> {
        Typing { types: self.types, pools: self.pools, body: self.body }
    }

    /// Parses something that may hold its own kind.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.error(format!("this nests deeper than the limit of {MAX_NESTING} levels")));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }
}
