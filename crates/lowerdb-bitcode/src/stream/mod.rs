//! The bitstream: nested blocks of records, each a code and some numbers. Nothing here knows what they mean.
//!
//! A block states its length. So its parent steps over it, and it is read later, on any thread and without recursion.

mod abbreviation;
mod bits;
mod record;

use std::ops::Range;

use crate::error::{Error, Result};
use abbreviation::{Abbreviation, Scalar};

pub(crate) use bits::Bits;
pub(crate) use record::{Record, bytes_of, signed, wide_integer};

/// The blocks of LLVM's IR.
pub(crate) mod block {
    pub(crate) const SHARED_ABBREVIATIONS: u64 = 0;
    pub(crate) const MODULE: u64 = 8;
    pub(crate) const ATTRIBUTE_LISTS: u64 = 9;
    pub(crate) const ATTRIBUTE_GROUPS: u64 = 10;
    pub(crate) const CONSTANTS: u64 = 11;
    pub(crate) const FUNCTION: u64 = 12;
    pub(crate) const IDENTIFICATION: u64 = 13;
    pub(crate) const NAMES: u64 = 14;
    pub(crate) const METADATA: u64 = 15;
    pub(crate) const ATTACHMENTS: u64 = 16;
    pub(crate) const TYPES: u64 = 17;
    pub(crate) const BUNDLE_TAGS: u64 = 21;
    pub(crate) const METADATA_KINDS: u64 = 22;
    pub(crate) const STRINGS: u64 = 23;
    pub(crate) const SYNC_SCOPES: u64 = 26;
    pub(super) const COUNT: usize = 27;
}

const END: u64 = 0;
const BLOCK: u64 = 1;
const ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;

/// A block that has not been read.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub id: u64,
    pub bytes: Range<usize>,
    /// Of the number with which each entry begins.
    width: u8,
}

impl Span {
    fn step_over(bits: &mut Bits) -> Result<Self> {
        let (id, width) = (bits.variable(8), bits.variable(4));
        bits.align();
        let (length, start) = (4 * bits.fixed(32), bits.offset());
        bits.skip_bytes(length);
        match width {
            _ if bits.has_overrun() => Err(Error::damaged("a block is cut short").at(start)),
            2..=32 => Ok(Self { id, bytes: start..bits.offset(), width: width as u8 }),
            _ => Err(Error::damaged("a block's header is malformed").at(start)),
        }
    }
}

pub(crate) struct Stream<'a> {
    /// From the magic number on.
    pub bytes: &'a [u8],
    /// The abbreviations that all blocks of an id begin with.
    shared: [Vec<Abbreviation>; block::COUNT],
}

/// The records of any number of blocks.
#[derive(Default)]
pub(crate) struct Records {
    fields: Vec<u64>,
    heads: Vec<Head>,
}

struct Head {
    code: u32,
    offset: u32,
    fields: Range<u32>,
}

/// What a block holds.
pub(crate) struct Contents {
    /// Indices into [`Records`].
    pub records: Range<usize>,
    pub blocks: Vec<Span>,
}

impl Records {
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Record<'_> {
        let Head { code, offset, fields } = &self.heads[index];
        Record { code: *code, fields: &self.fields[lowerdb_syntax::wide(fields)], offset: *offset as usize }
    }

    /// Gives each record with its index, and an error the record's offset.
    #[inline]
    pub(crate) fn each<'r>(
        &'r self,
        indices: Range<usize>,
        mut read: impl FnMut(usize, Record<'r>) -> Result<()>,
    ) -> Result<()> {
        indices.into_iter().try_for_each(|index| {
            let record = self.get(index);
            read(index, record).map_err(|error| error.at(record.offset))
        })
    }

    pub(crate) fn clear(&mut self) {
        self.fields.clear();
        self.heads.clear();
    }
}

impl<'a> Stream<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, shared: Default::default() }
    }

    /// Archivers and wrappers pad a file, so whatever follows the last block is ignored.
    pub(crate) fn outermost_blocks(&self) -> Result<Vec<Span>> {
        let (mut bits, mut blocks) = (Bits::new(self.bytes, 4), Vec::new());
        while bits.fixed(2) == BLOCK {
            blocks.push(Span::step_over(&mut bits)?);
        }
        Ok(blocks)
    }

    pub(crate) fn share_abbreviations(&mut self, span: &Span) -> Result<()> {
        let (mut bits, mut fields, mut id) = (self.open(span), Vec::new(), None::<usize>);
        let mut read = || loop {
            match bits.fixed(span.width) {
                END if !bits.has_overrun() => return Ok(()),
                ABBREVIATION => {
                    let abbreviation = Abbreviation::define(&mut bits)?;
                    if let Some(shared) = id.and_then(|id| self.shared.get_mut(id)) {
                        shared.push(abbreviation);
                    }
                }
                PLAIN_RECORD => {
                    let names_a_block = bits.variable(6) == 1;
                    fields.clear();
                    Scalar::Variable(6).read_array(&mut bits, &mut fields)?;
                    id = if names_a_block { fields.first().and_then(|&id| usize::try_from(id).ok()) } else { id };
                }
                _ => return Err(Error::damaged("the shared abbreviations are malformed")),
            }
        };
        read().map_err(|error| error.at(span.bytes.start))
    }

    pub(crate) fn read(&self, span: &Span, into: &mut Records) -> Result<Contents> {
        let shared = usize::try_from(span.id).ok().and_then(|id| self.shared.get(id)).map_or(&[][..], Vec::as_slice);
        let (mut bits, mut own, mut blocks, first) = (self.open(span), Vec::new(), Vec::new(), into.heads.len());
        // Only an abbreviation that is all literals makes fields of nothing.
        let max_fields = (into.fields.len() + 4 * span.bytes.len()).min(u32::MAX as usize);
        loop {
            let (offset, start) = (bits.offset(), into.fields.len());
            let code = match bits.fixed(span.width) {
                END if bits.left() < 32 && !bits.has_overrun() => break,
                END => Err(Error::damaged("a block does not end where it says")),
                BLOCK => {
                    blocks.push(Span::step_over(&mut bits)?);
                    continue;
                }
                ABBREVIATION => {
                    own.push(Abbreviation::define(&mut bits).map_err(|error| error.at(offset))?);
                    continue;
                }
                PLAIN_RECORD => {
                    let code = bits.variable(6);
                    Scalar::Variable(6).read_array(&mut bits, &mut into.fields).map(|()| code)
                }
                number => {
                    let index = number as usize - 4;
                    match shared.get(index).or_else(|| own.get(index - shared.len())) {
                        Some(abbreviation) => abbreviation.read(&mut bits, &mut into.fields),
                        None => Err(Error::damaged("an abbreviation is not defined")),
                    }
                }
            };
            let code = code.map_err(|error| error.at(offset))?;
            if bits.has_overrun() || into.fields.len() > max_fields {
                return Err(Error::damaged("a record is longer than its block").at(offset));
            }
            let (code, fields) = (code.try_into().unwrap_or(u32::MAX), start as u32..into.fields.len() as u32);
            into.heads.push(Head { code, offset: offset as u32, fields });
        }
        Ok(Contents { records: first..into.heads.len(), blocks })
    }

    fn open(&self, span: &Span) -> Bits<'a> {
        Bits::new(&self.bytes[..span.bytes.end], span.bytes.start)
    }
}
