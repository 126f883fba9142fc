//! Metadata as an operand, tuples and attachments.

use lowerdb_ir::{Attachment, AttachmentKind, Field, FieldValue, List, Metadata, MetadataData, MetadataSlot, Value};
use smallvec::SmallVec;

use super::{Unit, dwarf};
use crate::error::{Error, Result, entry, no_such};
use crate::module::{MetadataEntry, metadata_code};
use crate::stream::{Record, Records, bytes_of};

impl<'a> Unit<'a> {
    /// Also the table that it is in, and the slot of that table's first node.
    fn metadata_entry(&self, id: u64) -> Result<(MetadataEntry<'a>, &'a Records, usize)> {
        let (module, listing) = (self.module, self.listing);
        let found = match id.checked_sub(module.metadata.entries.len() as u64) {
            None => Ok((module.metadata.entries[id as usize], &module.records, 0)),
            Some(own) => {
                entry(&listing.metadata.entries, own, "").map(|&it| (it, &listing.records, module.metadata.nodes.len()))
            }
        };
        found.map_err(|_| no_such("metadata", id))
    }

    pub(crate) fn metadata(&mut self, id: u64) -> Result<Metadata> {
        let data = match self.metadata_entry(id)? {
            (MetadataEntry::Node(index), _, first) => return Ok(MetadataSlot::from_u32(first as u32 + index).into()),
            _ if let Some(&known) = self.built.metadata.get(&(id as u32)) => return Ok(known),
            (MetadataEntry::String(bytes), ..) => MetadataData::String(self.built.pools.add_text(bytes)),
            (MetadataEntry::InPlace(index), records, _) => self.in_place(records.get(index))?,
        };
        let metadata = self.built.pools.add_metadata(data);
        self.built.metadata.insert(id as u32, metadata);
        Ok(metadata)
    }

    fn in_place(&mut self, mut record: Record) -> Result<MetadataData> {
        Ok(match record.code {
            metadata_code::OLD_STRING => MetadataData::String(self.built.pools.add_text(&bytes_of(record.fields))),
            metadata_code::VALUE => MetadataData::Value(self.weak_value(record.array::<2>()?[1])?),
            metadata_code::EXPRESSION => {
                self.check_debug_version()?;
                record.next()?;
                MetadataData::Expression(self.expression(record.fields))
            }
            _ => {
                let argument = |&id: &u64| match self.metadata_entry(id)? {
                    (MetadataEntry::InPlace(index), records, _) if records.get(index).code == metadata_code::VALUE => {
                        self.metadata(id)
                    }
                    _ => Err(Error::damaged("a list of arguments holds something other than a value")),
                };
                let arguments = record.fields.iter().map(argument).collect::<Result<Vec<_>>>()?;
                MetadataData::ArgList(self.built.pools.metadata_lists.add(arguments))
            }
        })
    }

    pub(crate) fn weak_value(&mut self, id: u64) -> Result<Value> {
        self.listing.local(id).map_or_else(|| self.constant(id).map(Value::from), Ok)
    }

    fn expression(&mut self, elements: &[u64]) -> List<Field> {
        let pools = &mut self.built.pools;
        let fields = dwarf::expression(elements).map(|(number, name)| {
            let value = match name {
                Some(name) => FieldValue::Names(pools.bytes.add(name.bytes())),
                None => FieldValue::Integer(i128::from(number).into()),
            };
            Field { schema: None, value }
        });
        pools.fields.add(fields)
    }

    /// A field of a node: one more than an id, and 0 for `null`.
    pub(super) fn member(&mut self, field: u64) -> Result<Metadata> {
        let Some(id) = field.checked_sub(1) else { return Ok(self.built.pools.add_metadata(MetadataData::Null)) };
        let member = self.metadata(id)?;
        match self.built.pools.metadata(member) {
            MetadataData::Value(value) if value.as_constant().is_some() => Ok(member),
            MetadataData::Value(_) | MetadataData::ArgList(_) => Err(Error::damaged("a node holds a local value")),
            _ => Ok(member),
        }
    }

    pub(super) fn members(&mut self, fields: impl IntoIterator<Item = u64>) -> Result<List<Metadata>> {
        let members = fields.into_iter().map(|field| self.member(field)).collect::<Result<SmallVec<[_; 8]>>>()?;
        Ok(self.built.pools.metadata_lists.add(members))
    }

    /// Builds a numbered node, to be printed with the others.
    pub(crate) fn node(&mut self, slot: usize, record: Record) -> Result<()> {
        let built = match record.code {
            3 | 5 => self.members(record.fields.iter().copied()).map(|it| (record.code == 5, MetadataData::Tuple(it))),
            _ => self.debug_node(record),
        };
        let (is_distinct, data) = built.map_err(|error| error.at(record.offset))?;
        self.built.nodes.push((MetadataSlot::from_u32(slot as u32), is_distinct, self.built.pools.add_metadata(data)));
        Ok(())
    }

    /// Adds pairs of a kind and a node to the pool of attachments.
    pub(crate) fn attach(&mut self, pairs: &[u64]) -> Result<()> {
        for &[kind, id] in pairs.as_chunks().0 {
            let name = self.module.names.metadata_kinds.get(&kind).ok_or_else(|| no_such("kind of metadata", kind))?;
            let (kind, node) = (AttachmentKind::Other(self.name(name.as_bytes())), self.member(id.saturating_add(1))?);
            self.built.pools.attachments.push(Attachment { kind, node });
        }
        Ok(())
    }
}
