//! Remembers what a line of a body has meant, so that the same line with other names is not parsed again.
//!
//! A *phrase* is a line with holes in place of its `%x`, `@x`, `#N` and `!N`. Compilers write few different ones: in
//! real modules more than nine lines of ten repeat an earlier phrase. The first is parsed in full and [learned](learn).
//! For the others only the holes are [read](recite), by the parser's own routines and in its order, so the function
//! and any error are just what they would have been.

mod ahead;
mod learn;
mod line;
mod recite;
mod stock;
mod table;

use lowerdb_ir::{AttachmentKind, Attributes, CallSite, Constant, Op, Type, Types};
use smallvec::SmallVec;

use super::{ParsedFunction, Parser, Result, Scope, SourceMap, SyntaxError, run};
use ahead::{Lookahead, WholeLine};
use stock::Stocks;
use table::Table;

/// So many lines are parsed before any is learned, since a short job would not earn that back. Debug builds learn
/// at once, so that every test goes this way.
const WARM_UP: usize = if cfg!(debug_assertions) { 0 } else { 4000 };
/// Then the book begins anew. A larger one would not stay in the processor's cache.
const MAX_PHRASES: usize = 7000;
/// The lines for which it rests, if it was filled by lines that seldom came again.
const REST: usize = 16 * MAX_PHRASES;

/// For one thread and one table of types. It changes only how long parsing takes.
pub struct Phrasebook {
    /// The lines that are yet to be parsed without it.
    resting: usize,
    /// Since it was last empty.
    recited: usize,
    /// The one fact of a module that a phrase takes for granted.
    program_address_space: u32,
    table: Table,
    stocks: Stocks,
    ahead: Lookahead,
}

/// Its constants and attributes are those of the book.
struct Phrase {
    op: Op,
    ty: Type,
    /// Whether its first hole is the name of its result.
    is_named: bool,
    operands: SmallVec<[Operand; 4]>,
    details: Option<Box<Details>>,
}

/// A hole is named by its place among those of the line.
#[derive(Clone, Copy)]
enum Operand {
    Local(u8, Type),
    Global(u8, Type),
    Constant(Constant),
}

#[derive(Default)]
struct Details {
    /// The holes that name a type, each with the one that it named.
    types: Box<[(u8, Type)]>,
    call: Option<CallPhrase>,
    path: SmallVec<[u32; 4]>,
    attachments: Box<[AttachmentPhrase]>,
}

struct AttachmentPhrase {
    kind: AttachmentKind,
    /// Of a kind that has no meaning here.
    name: Box<[u8]>,
    node: u8,
}

struct CallPhrase {
    site: CallSite,
    arguments: SmallVec<[Attributes; 4]>,
    groups: SmallVec<[u8; 4]>,
}

impl Default for Phrasebook {
    fn default() -> Self {
        Self::resting(WARM_UP)
    }
}

impl Phrasebook {
    /// One that learns nothing from its first so many lines.
    pub fn resting(lines: usize) -> Self {
        Self {
            resting: lines,
            recited: 0,
            program_address_space: 0,
            table: Table::default(),
            stocks: Stocks::default(),
            ahead: Lookahead::EMPTY,
        }
    }

    /// Gives what [`parse_definition`](super::parse_definition) does. The scope may be asked for a type twice.
    pub fn parse_definition(
        &mut self,
        text: &str,
        types: &Types,
        scope: &mut dyn Scope,
    ) -> Result<ParsedFunction, SyntaxError> {
        let program_address_space = scope.data_layout().program_address_space;
        if self.table.len() >= MAX_PHRASES || program_address_space != self.program_address_space {
            let is_wasted = self.table.len() >= MAX_PHRASES && self.recited < MAX_PHRASES;
            *self = Self { program_address_space, ..Self::resting(if is_wasted { REST } else { self.resting }) };
        }
        self.stocks.begin_function();
        self.ahead.begin_function(text.as_bytes());
        run(text, types, scope, |parser| parser.definition(Some(self)))
    }

    /// How many lines have been recited since the book was last empty.
    pub fn recited(&self) -> usize {
        self.recited
    }
}

impl Parser<'_> {
    /// Reads as many instructions of the current block as the book has or can learn. Gives whether the last of them
    /// is its terminator.
    #[inline(never)]
    pub(super) fn phrases(&mut self, book: &mut Phrasebook, source_map: &mut SourceMap) -> Result<bool> {
        let Phrasebook { resting, recited, table, stocks, ahead, .. } = book;
        if *resting > 0 {
            *resting -= 1;
            return Ok(false);
        }
        loop {
            let lines = ahead.lines_from(table, self.bytes(), self.at);
            for (passed, WholeLine { line, next, entry }) in lines.iter().enumerate() {
                if line.start != self.at {
                    ahead.pass(passed);
                    return Ok(false);
                }
                let inst = match entry.or_else(|| table.find(line.text())).map(|entry| table.phrase(entry)) {
                    Some(Some(phrase)) if self.names_types(phrase, line) => {
                        *recited += 1;
                        self.recite(phrase, line, *next, stocks)?
                    }
                    None if table.len() < MAX_PHRASES && !self.is_at_block_end() => {
                        self.learn(table, stocks, line, *next)?
                    }
                    _ => return Ok(false),
                };
                if self.place(inst, line.start, source_map) {
                    ahead.pass(passed);
                    return Ok(true);
                }
            }
            match lines.len() {
                0 => return Ok(false),
                passed => ahead.pass(passed),
            }
        }
    }
}
