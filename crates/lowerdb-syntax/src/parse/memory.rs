//! Instructions that address, allocate or touch memory.

use lowerdb_ir::{Access, Align, Atomic, Flags, Op, Ordering, RmwOp, SyncScope, Type};

use super::instructions::{Operation, unstated};
use super::{Parser, Result};

impl Parser<'_> {
    pub(super) fn get_element_ptr(&mut self) -> Result<Operation> {
        let (flags, source) = (self.flags(Flags::ADDRESS), self.type_before_pointer()?);
        self.typed_operand()?;
        while self.eat_operand_comma() {
            self.typed_operand()?;
        }
        unstated(Op::GetElementPtr { source, flags })
    }

    /// With its comma.
    #[inline]
    pub(super) fn type_before_pointer(&mut self) -> Result<Type> {
        let (start, ty) = (self.at, self.ty()?);
        if self.eat(b',') { Ok(ty) } else { Err(self.missing_comma(start)) }
    }

    pub(super) fn alloca(&mut self) -> Result<Operation> {
        let (inalloca, swifterror, allocated) = (self.eat_word("inalloca"), self.eat_word("swifterror"), self.ty()?);
        let (mut align, mut address_space) = (None, None);
        while address_space.is_none() && self.eat_operand_comma() {
            address_space = self.address_space()?;
            if address_space.is_some() {
                break;
            } else if align.is_some() {
                return Err(self.expected("`addrspace`"));
            } else if self.eat_word("align") {
                align = Some(self.alignment()?);
            } else {
                self.typed_operand()?;
            }
        }
        Ok((Op::Alloca { allocated, align, inalloca, swifterror }, self.types.pointer(address_space.unwrap_or(0))))
    }

    pub(super) fn load(&mut self) -> Result<Operation> {
        let (is_atomic, volatile, ty) =
            (self.eat_word("atomic"), self.eat_word("volatile"), self.type_before_pointer()?);
        self.typed_operand()?;
        Ok((Op::Load(self.access(is_atomic, volatile)?), ty))
    }

    pub(super) fn store(&mut self) -> Result<Operation> {
        let (is_atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        self.typed_operands(2)?;
        unstated(Op::Store(self.access(is_atomic, volatile)?))
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Operation> {
        let (weak, volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        self.typed_operands(3)?;
        let (atomic, failure) = (Some(self.atomic()?), self.ordering()?);
        unstated(Op::CmpXchg { access: Access { align: self.trailing_alignment()?, volatile, atomic }, failure, weak })
    }

    pub(super) fn read_modify_write(&mut self) -> Result<Operation> {
        let volatile = self.eat_word("volatile");
        let kind = self.keyword("an operation such as `add` or `xchg`", RmwOp::from_keyword)?;
        self.typed_operands(2)?;
        unstated(Op::AtomicRmw(kind, self.access(true, volatile)?))
    }

    /// What follows the operands.
    fn access(&mut self, is_atomic: bool, volatile: bool) -> Result<Access> {
        let atomic = is_atomic.then(|| self.atomic()).transpose()?;
        Ok(Access { align: self.trailing_alignment()?, volatile, atomic })
    }

    fn trailing_alignment(&mut self) -> Result<Option<Align>> {
        if !self.eat_operand_comma() {
            return Ok(None);
        }
        self.expect_word("align")?;
        self.alignment().map(Some)
    }

    pub(super) fn atomic(&mut self) -> Result<Atomic> {
        let (start, mut scope) = (self.at, SyncScope::SYSTEM);
        if self.eat_word("syncscope") {
            let name = self.parenthesized(Self::string)?;
            let added = self.body.add_scope(&name);
            scope = added.ok_or_else(|| self.error_at(start, "this is past the limit of 255 scopes in a function"))?;
        }
        Ok(Atomic { ordering: self.ordering()?, scope })
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.keyword("an ordering such as `monotonic` or `seq_cst`", Ordering::from_keyword)
    }
}
