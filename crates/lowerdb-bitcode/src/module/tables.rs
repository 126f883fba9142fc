//! The constants and the metadata of a module or of one function, by their ids. They stay records until they are used.

use std::ops::Range;

use lowerdb_ir::Type;

use super::types::TypeTable;
use crate::error::{Error, Result};
use crate::stream::{Bits, Record, Records};

#[derive(Clone, Copy)]
pub(crate) struct ConstantEntry {
    pub ty: Type,
    pub record: usize,
}

pub(crate) fn list_constants(
    types: &TypeTable,
    records: &Records,
    indices: Range<usize>,
    constants: &mut Vec<ConstantEntry>,
) -> Result<()> {
    let mut ty = Type::I32;
    records.each(indices, |index, mut record| {
        match record.code {
            1 => ty = types.get(record.next()?)?,
            _ => constants.push(ConstantEntry { ty, record: index }),
        }
        Ok(())
    })
}

#[derive(Clone, Copy)]
pub(crate) enum MetadataEntry<'a> {
    String(&'a [u8]),
    /// A record that is printed at each use: an old string, a value, an expression or a list of arguments.
    InPlace(usize),
    /// An index into [`MetadataTable::nodes`].
    Node(u32),
}

pub(crate) mod metadata_code {
    pub(crate) const OLD_STRING: u32 = 1;
    pub(crate) const VALUE: u32 = 2;
    pub(crate) const NAME: u32 = 4;
    pub(crate) const KIND: u32 = 6;
    pub(crate) const NAMED_NODES: u32 = 10;
    pub(crate) const EXPRESSION: u32 = 29;
    pub(crate) const STRINGS: u32 = 35;
    pub(crate) const GLOBAL_ATTACHMENTS: u32 = 36;
    pub(crate) const INDEX_OFFSET: u32 = 38;
    pub(crate) const INDEX: u32 = 39;
    pub(crate) const ARGUMENTS: u32 = 46;
}

#[derive(Default)]
pub(crate) struct MetadataTable<'a> {
    pub entries: Vec<MetadataEntry<'a>>,
    /// The records of the nodes that get a number.
    pub nodes: Vec<usize>,
    /// The records that have no id: names, kinds and attachments.
    pub others: Vec<usize>,
}

impl<'a> MetadataTable<'a> {
    pub(crate) fn add(&mut self, file: &'a [u8], records: &Records, indices: Range<usize>) -> Result<()> {
        use metadata_code::*;
        records.each(indices, |index, record| {
            match record.code {
                STRINGS => self.add_strings(file, record)?,
                INDEX_OFFSET | INDEX => {}
                NAME | KIND | NAMED_NODES | GLOBAL_ATTACHMENTS => self.others.push(index),
                OLD_STRING | VALUE | EXPRESSION | ARGUMENTS => self.entries.push(MetadataEntry::InPlace(index)),
                _ => {
                    self.entries.push(MetadataEntry::Node(self.nodes.len() as u32));
                    self.nodes.push(index);
                }
            }
            Ok(())
        })
    }

    /// A blob holds their lengths, and then their bytes.
    fn add_strings(&mut self, file: &'a [u8], mut record: Record) -> Result<()> {
        let malformed = || Error::damaged("the metadata's strings are malformed");
        let (count, lengths_end) = (record.next()?, record.narrow("an offset")?);
        let (lengths, mut bytes) = record.slice_of(file)?.split_at_checked(lengths_end).ok_or_else(malformed)?;
        let mut lengths = Bits::new(lengths, 0);
        for _ in 0..count {
            let length = usize::try_from(lengths.variable(6)).ok().filter(|_| !lengths.has_overrun());
            let string = length.and_then(|length| bytes.split_off(..length));
            // Each has bits of its own, unless several records claim one blob.
            self.entries
                .push(MetadataEntry::String(string.filter(|_| self.entries.len() < file.len()).ok_or_else(malformed)?));
        }
        Ok(())
    }

    pub(crate) fn clear(&mut self) {
        self.entries.clear();
        self.nodes.clear();
        self.others.clear();
    }
}
