//! Operands. Most count back from the instruction, and have their type after them only if they are defined later.

use lowerdb_ir::{ConstantKind, Type, Value};

use super::Reader;
use crate::error::Result;
use crate::stream::Record;

impl Reader<'_, '_> {
    /// The writer subtracts in 32 bits.
    #[inline]
    pub(super) fn absolute(&self, relative: u64) -> u64 {
        (self.next_id as u32).wrapping_sub(relative as u32).into()
    }

    #[inline]
    pub(super) fn ty(&self, record: &mut Record) -> Result<Type> {
        self.unit.module.type_table.get(record.next()?)
    }

    #[inline]
    pub(super) fn push(&mut self, value: Value, ty: Type) -> Type {
        self.operands.push(value);
        self.operand_types.push(ty);
        ty
    }

    /// Gives its type, which is the `expected` one if it is yet to be defined.
    #[inline]
    pub(super) fn push_id(&mut self, id: u64, expected: Type) -> Result<Type> {
        let value = match self.unit.listing.local(id) {
            Some(value) if id >= self.next_id => return Ok(self.push(value, expected)),
            Some(value) => value,
            None => self.unit.constant(id)?.into(),
        };
        Ok(self.push(value, self.unit.typing().of(value)))
    }

    #[inline]
    pub(super) fn operand(&mut self, record: &mut Record, expected: Type) -> Result<Type> {
        let id = self.absolute(record.next()?);
        self.push_id(id, expected)
    }

    #[inline]
    pub(super) fn typed_operand(&mut self, record: &mut Record) -> Result<Type> {
        let id = self.absolute(record.next()?);
        let stated = if id >= self.next_id { self.ty(record)? } else { Type::VOID };
        self.push_id(id, stated)
    }

    pub(super) fn typed_operands(&mut self, record: &mut Record) -> Result<()> {
        while !record.is_empty() {
            self.typed_operand(record)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn target(&mut self, block: u64) -> Result<()> {
        self.unit.listing.block(block).map(|block| _ = self.push(block, Type::LABEL))
    }

    pub(super) fn metadata_operand(&mut self, record: &mut Record) -> Result<()> {
        let metadata = self.unit.metadata(self.absolute(record.next()?))?;
        let constant = self.unit.built.pools.constant(Type::METADATA, ConstantKind::Metadata(metadata));
        self.push(constant.into(), Type::METADATA);
        Ok(())
    }
}
