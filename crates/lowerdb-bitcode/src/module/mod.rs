//! All of a module but its functions' bodies, read once and then shared by whoever prints a part of it.

mod attributes;
mod globals;
mod layout;
mod tables;
mod types;

use std::fmt::Write;

use lowerdb_ir::{ComdatKind, DataLayout, Signature, Type, Types};
use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::container::Container;
use crate::error::{Error, Result, no_such};
use crate::stream::{Records, Span, Stream, block, bytes_of};
use attributes::AttributeTable;
use types::TypeTable;

pub(crate) use attributes::AttributeList;
pub(crate) use globals::{Symbol, SymbolKind};
pub(crate) use tables::{ConstantEntry, MetadataEntry, MetadataTable, list_constants, metadata_code};
pub(crate) use types::address_space;

/// A bitcode file whose tables have been read.
pub struct Module<'a> {
    pub(crate) stream: Stream<'a>,
    pub(crate) strings: Option<&'a [u8]>,
    pub(crate) version: Option<u32>,
    pub(crate) budget: Budget,
    pub(crate) records: Records,
    pub(crate) preamble: Preamble,
    pub(crate) layout: DataLayout,
    pub(crate) types: Types,
    pub(crate) type_table: TypeTable,
    pub(crate) attributes: AttributeTable,
    pub(crate) names: Names,
    /// The first values, by id. The constants follow.
    pub(crate) symbols: Vec<Symbol>,
    /// Their ids in the order of the text.
    pub(crate) order: Vec<usize>,
    pub(crate) comdats: Vec<(Box<str>, ComdatKind)>,
    pub(crate) constants: Vec<ConstantEntry>,
    pub(crate) metadata: MetadataTable<'a>,
    /// For a variable or a declaration, the record of its attachments.
    pub(crate) attachments: FxHashMap<u64, usize>,
}

#[derive(Default)]
pub(crate) struct Preamble {
    pub source_filename: Vec<u8>,
    pub data_layout: Vec<u8>,
    pub triple: Vec<u8>,
    pub assembly: Vec<u8>,
}

/// The strings that other records give by number.
#[derive(Default)]
pub(crate) struct Names {
    pub sections: Vec<Vec<u8>>,
    pub collectors: Vec<Vec<u8>>,
    pub bundle_tags: Vec<Vec<u8>>,
    pub sync_scopes: Vec<Vec<u8>>,
    /// As they are spelled, without `!`.
    pub metadata_kinds: FxHashMap<u64, String>,
}

/// A metadata name is never quoted, and has escapes instead.
pub(crate) fn metadata_name(fields: &[u64]) -> String {
    let mut name = String::new();
    for byte in bytes_of(fields) {
        match byte.is_ascii_alphabetic() || b"-$._".contains(&byte) || byte.is_ascii_digit() && !name.is_empty() {
            true => name.push(byte.into()),
            false => _ = write!(name, "\\{byte:02X}"),
        }
    }
    name
}

impl<'a> Module<'a> {
    /// Reads the tables of a file for which [`is_bitcode`](crate::is_bitcode) holds. Its text will not be longer than
    /// `max_text_bytes`, which is below 4 GiB and bounds the file too.
    pub fn read(file: &'a [u8], max_text_bytes: usize) -> Result<Self> {
        let Container { stream, module: span, strings, version } = Container::open(file)?;
        let mut module = Self {
            stream,
            strings,
            version,
            budget: Budget::new(file.len(), max_text_bytes),
            records: Records::default(),
            preamble: Preamble::default(),
            layout: DataLayout::default(),
            types: Types::default(),
            type_table: TypeTable::default(),
            attributes: AttributeTable::default(),
            names: Names::default(),
            symbols: Vec::new(),
            order: Vec::new(),
            comdats: Vec::new(),
            constants: Vec::new(),
            metadata: MetadataTable::default(),
            attachments: FxHashMap::default(),
        };
        let contents = module.stream.read(&span, &mut module.records)?;
        let with_id = |id| contents.blocks.iter().filter(move |span| span.id == id);
        let mut bodies = with_id(block::FUNCTION).cloned();
        for index in contents.records.clone() {
            module.read_record(index, &mut bodies).map_err(|error| error.at(module.records.get(index).offset))?;
        }
        if let Some(body) = bodies.next() {
            return Err(Error::damaged("a body belongs to no function").at(body.bytes.start));
        }
        with_id(block::SHARED_ABBREVIATIONS).try_for_each(|span| module.stream.share_abbreviations(span))?;
        // Each needs only those before it. Summaries, hashes and use-list orders are no part of the module's meaning.
        use block::*;
        for id in
            [TYPES, ATTRIBUTE_GROUPS, ATTRIBUTE_LISTS, CONSTANTS, METADATA, METADATA_KINDS, BUNDLE_TAGS, SYNC_SCOPES]
        {
            with_id(id).try_for_each(|span| module.read_block(span))?;
        }
        with_id(NAMES).filter(|_| strings.is_none()).try_for_each(|span| module.read_block(span))?;
        module.finish_tables()?;
        Ok(module)
    }

    fn read_record(&mut self, index: usize, bodies: &mut impl Iterator<Item = Span>) -> Result<()> {
        let mut record = self.records.get(index);
        match record.code {
            1 => match (record.next()?, self.strings) {
                (1, None) | (2, Some(_)) => {}
                (2, None) => return Err(Error::damaged("it is cut short before its string table")),
                (version, _) => return Err(Error::damaged(format!("a module of version {version} cannot be here"))),
            },
            2 => self.preamble.triple = bytes_of(record.fields),
            3 => self.preamble.data_layout = bytes_of(record.fields),
            4 => self.preamble.assembly = bytes_of(record.fields),
            5 => self.names.sections.push(bytes_of(record.fields)),
            7 => self.symbols.push(self.symbol(SymbolKind::Variable, index, bodies)?),
            8 => self.symbols.push(self.symbol(SymbolKind::Function, index, bodies)?),
            11 => self.names.collectors.push(bytes_of(record.fields)),
            12 => self.comdats.push(self.comdat(record)?),
            14 => self.symbols.push(self.symbol(SymbolKind::Alias, index, bodies)?),
            16 => self.preamble.source_filename = bytes_of(record.fields),
            18 => self.symbols.push(self.symbol(SymbolKind::IFunc, index, bodies)?),
            // Libraries that were never used, an offset, a count and a hash.
            6 | 13 | 15 | 17 => {}
            _ => return Err(record.unknown("record")),
        }
        Ok(())
    }

    fn read_block(&mut self, span: &Span) -> Result<()> {
        let indices = self.stream.read(span, &mut self.records)?.records;
        let Self { records, types, type_table, attributes, names, .. } = self;
        let strings = || indices.clone().map(|index| bytes_of(records.get(index).fields)).collect();
        match span.id {
            block::TYPES => *type_table = TypeTable::read(types, records, indices)?,
            block::ATTRIBUTE_GROUPS => records.each(indices, |_, it| attributes.add_group(types, type_table, it))?,
            block::ATTRIBUTE_LISTS => records.each(indices, |_, record| attributes.add_list(record))?,
            block::CONSTANTS => list_constants(type_table, records, indices, &mut self.constants)?,
            block::BUNDLE_TAGS => names.bundle_tags = strings(),
            block::SYNC_SCOPES => names.sync_scopes = strings(),
            block::NAMES => indices.into_iter().try_for_each(|index| self.name_symbol(index))?,
            _ => self.metadata.add(self.stream.bytes, records, indices)?,
        }
        Ok(())
    }

    fn finish_tables(&mut self) -> Result<()> {
        for &index in &self.metadata.others {
            let mut record = self.records.get(index);
            match (record.code, record.optional()) {
                (metadata_code::KIND, Some(id)) => {
                    _ = self.names.metadata_kinds.insert(id, metadata_name(record.fields))
                }
                (metadata_code::GLOBAL_ATTACHMENTS, Some(id)) => _ = self.attachments.insert(id, index),
                _ => {}
            }
        }
        if self.names.sync_scopes.is_empty() {
            self.names.sync_scopes = vec![b"singlethread".into(), Vec::new()];
        }
        let Preamble { data_layout, triple, .. } = &mut self.preamble;
        layout::upgrade(data_layout, triple);
        // The parser reports one that is malformed.
        self.layout = DataLayout::parse(&String::from_utf8_lossy(&self.preamble.data_layout)).unwrap_or_default();
        self.order_symbols();
        Ok(())
    }

    /// The function type of an id, and its parts.
    #[inline]
    pub(crate) fn signature(&self, id: u64) -> Result<(Type, &Signature)> {
        let ty = self.type_table.get(id)?;
        Ok((ty, self.types.signature(ty).ok_or_else(|| no_such("function type", id))?))
    }

    /// How many ids the module's own values take.
    pub(crate) fn value_count(&self) -> usize {
        self.symbols.len() + self.constants.len()
    }
}
