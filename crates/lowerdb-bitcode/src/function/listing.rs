//! A first pass over a function: its records, and which value or block each id means.
//!
//! An operand may come before its definition, and names come last. With this pass done, neither matters.

use std::ops::Range;

use cranelift_entity::EntityRef;
use lowerdb_ir::{Inst, Param, Type, Value};
use lowerdb_syntax::spelling_of;

use super::code;
use crate::error::{Error, Result, entry};
use crate::module::{ConstantEntry, MetadataTable, Module, Symbol, list_constants};
use crate::stream::{Record, Records, block, bytes_of};

/// Ids count the module's values, then the parameters, the constants, and the instructions that have a result.
#[derive(Default)]
pub(crate) struct Listing<'a> {
    pub records: Records,
    /// The records of the body itself.
    pub(super) code: Range<usize>,
    first_param: u64,
    pub first_constant: u64,
    pub(super) first_result: u64,
    pub constants: Vec<ConstantEntry>,
    pub metadata: MetadataTable<'a>,
    pub(super) results: Vec<Inst>,
    /// For each block, how many instructions lie up to its end.
    pub(super) block_ends: Vec<usize>,
    pub(super) names: Range<usize>,
    pub(super) attachments: Range<usize>,
}

impl<'a> Listing<'a> {
    pub(crate) fn read(&mut self, module: &Module<'a>, symbol: &Symbol) -> Result<()> {
        self.records.clear();
        self.constants.clear();
        self.metadata.clear();
        self.results.clear();
        self.block_ends.clear();
        (self.code, self.names, self.attachments) = Default::default();
        let params = module.signature(module.symbol_record(symbol).next()?)?.1.params.len();
        self.first_param = module.value_count() as u64;
        self.first_constant = self.first_param + params as u64;
        let Some(span) = &symbol.body else { return Ok(()) };

        let contents = module.stream.read(span, &mut self.records)?;
        for span in &contents.blocks {
            let mut read = || module.stream.read(span, &mut self.records).map(|contents| contents.records);
            match span.id {
                block::CONSTANTS => {
                    let indices = read()?;
                    list_constants(&module.type_table, &self.records, indices, &mut self.constants)?;
                }
                block::METADATA => {
                    let indices = read()?;
                    self.metadata.add(module.stream.bytes, &self.records, indices)?;
                }
                block::NAMES => self.names = read()?,
                block::ATTACHMENTS => self.attachments = read()?,
                _ => {}
            }
        }
        (self.code, self.first_result) = (contents.records, self.first_constant + self.constants.len() as u64);
        self.count(module).map_err(|error| error.at(span.bytes.start))
    }

    fn count(&mut self, module: &Module) -> Result<()> {
        let (mut insts, mut declared_blocks) = (0, 0);
        self.records.each(self.code.clone(), |_, mut record| {
            if record.code == code::BLOCK_COUNT {
                declared_blocks = record.next()?;
            } else if code::is_instruction(record.code) {
                if has_result(module, record)? {
                    self.results.push(Inst::new(insts));
                }
                insts += 1;
                self.block_ends.extend(code::is_terminator(record.code).then_some(insts));
            }
            Ok(())
        })?;
        if self.block_ends.last() != Some(&insts) || self.block_ends.len() as u64 != declared_blocks {
            return Err(Error::damaged("a function does not have the blocks that it declares"));
        }
        Ok(())
    }

    /// The parameter or instruction of an id.
    #[inline]
    pub(crate) fn local(&self, id: u64) -> Option<Value> {
        match id.checked_sub(self.first_result) {
            Some(index) if !self.results.is_empty() => {
                self.results.get(usize::try_from(index).ok()?).map(|&it| it.into())
            }
            _ => (self.first_param..self.first_constant)
                .contains(&id)
                .then(|| Param::new((id - self.first_param) as usize).into()),
        }
    }

    /// An instruction's record of attachments begins with its number, so the function's is the one of even length.
    pub(crate) fn function_attachments(&self) -> Option<&[u64]> {
        self.attachments.clone().map(|index| self.records.get(index).fields).find(|it| it.len().is_multiple_of(2))
    }

    /// Gives each value or block that has a name, with its spelling.
    pub(super) fn each_name(&self, mut name: impl FnMut(Value, &str)) -> Result<()> {
        self.records.each(self.names.clone(), |_, mut record| {
            let id = record.next()?;
            let named = match record.code {
                1 => self.local(id).ok_or_else(|| Error::damaged("a name belongs to no value"))?,
                2 => self.block(id)?,
                _ => return Err(record.unknown("name")),
            };
            if !record.is_empty() {
                name(named, &spelling_of(&bytes_of(record.fields)));
            }
            Ok(())
        })
    }

    #[inline]
    pub(super) fn block(&self, number: u64) -> Result<Value> {
        entry(&self.block_ends, number, "block").map(|_| lowerdb_ir::Block::new(number as usize).into())
    }

    /// The blocks' labels, as the printer will give them.
    fn labels(&self) -> Result<Vec<Box<str>>> {
        let mut names = rustc_hash::FxHashMap::<Value, Box<str>>::default();
        self.each_name(|value, name| _ = names.insert(value, name.into()))?;
        let params = (self.first_param..self.first_constant).filter_map(|id| self.local(id));
        let (mut number, mut results) = (params.filter(|it| !names.contains_key(it)).count(), &self.results[..]);
        let label = |(index, &end)| {
            let label = names.get(&lowerdb_ir::Block::new(index).into()).cloned();
            let (own, is_numbered) = (number, label.is_none());
            let inside = results.split_off(..results.partition_point(|inst| inst.index() < end)).unwrap_or_default();
            number += usize::from(is_numbered) + inside.iter().filter(|&&it| !names.contains_key(&it.into())).count();
            label.unwrap_or_else(|| own.to_string().into())
        };
        Ok(self.block_ends.iter().enumerate().map(label).collect())
    }
}

impl Module<'_> {
    /// What a `blockaddress` calls a block.
    pub(crate) fn label<'m>(&self, function: &'m Symbol, block: u64) -> Result<&'m str> {
        let labels = function.labels.get_or_init(|| {
            let mut listing = Listing::default();
            listing.read(self, function).and_then(|()| listing.labels())
        });
        let label = entry(labels.as_ref().map_err(Error::clone)?, block, "block")?;
        self.budget.spend(label.len()).map(|()| &**label)
    }
}

fn has_result(module: &Module, mut record: Record) -> Result<bool> {
    Ok(match record.code {
        code::CALL | code::INVOKE | code::CALL_BRANCH => {
            let signature = super::calls::Head::read(&mut record)?.signature;
            module.signature(signature)?.1.result != Type::VOID
        }
        code::CATCH_SWITCH => true,
        code::STORE | code::ATOMIC_STORE | code::FENCE => false,
        other => !code::is_terminator(other),
    })
}
