//! Terminators and exception handling.

use lowerdb_ir::{Op, Type, TypeData};

use super::instructions::{Operation, unstated};
use super::{Parser, Result};

impl Parser<'_> {
    /// `label %block`
    #[inline]
    pub(super) fn target(&mut self) -> Result<()> {
        self.expect_word("label")?;
        self.operand(Type::LABEL)
    }

    /// `[label %a, label %b]`
    pub(super) fn targets(&mut self) -> Result<()> {
        self.expect(b'[')?;
        self.list(b']', Self::target)
    }

    pub(super) fn ret(&mut self) -> Result<Operation> {
        match self.type_or_void()? {
            Type::VOID => {}
            ty => self.operand(ty)?,
        }
        unstated(Op::Ret)
    }

    pub(super) fn branch(&mut self) -> Result<Operation> {
        if self.typed_operand()? == Type::LABEL {
            return unstated(Op::Br);
        }
        for _ in 0..2 {
            self.expect(b',')?;
            self.target()?;
        }
        unstated(Op::CondBr)
    }

    pub(super) fn switch(&mut self) -> Result<Operation> {
        self.value_and_target()?;
        self.expect(b'[')?;
        while !self.eat(b']') {
            self.value_and_target()?;
        }
        unstated(Op::Switch)
    }

    fn value_and_target(&mut self) -> Result<()> {
        self.typed_operand()?;
        self.expect(b',')?;
        self.target()
    }

    pub(super) fn indirect_branch(&mut self) -> Result<Operation> {
        self.typed_operand()?;
        self.expect(b',')?;
        self.targets()?;
        unstated(Op::IndirectBr)
    }

    pub(super) fn landing_pad(&mut self) -> Result<Operation> {
        let (ty, cleanup) = (self.ty()?, self.eat_word("cleanup"));
        loop {
            let (start, is_filter) = (self.at, self.eat_word("filter"));
            if !is_filter && !self.eat_word("catch") {
                return Ok((Op::LandingPad { cleanup }, ty));
            }
            let clause = self.typed_constant()?;
            let clause_type = self.pools.constants[clause].ty;
            if is_filter != matches!(self.types[clause_type], TypeData::Array { .. }) {
                return Err(self.error_since(start, "a `filter` takes an array, and a `catch` does not"));
            }
            self.push_operand(clause.into(), clause_type);
        }
    }

    /// A keyword and the pad that it names.
    fn pad_after(&mut self, word: &str) -> Result<()> {
        self.expect_word(word)?;
        self.operand(Type::TOKEN)
    }

    /// `unwind to caller` or `unwind label %block`. Gives whether it is the first.
    fn unwind_target(&mut self) -> Result<bool> {
        self.expect_word("unwind")?;
        let to_caller = self.eat_word("to");
        if to_caller { self.expect_word("caller") } else { self.target() }.map(|()| to_caller)
    }

    pub(super) fn catch_switch(&mut self) -> Result<Operation> {
        self.pad_after("within")?;
        self.targets()?;
        unstated(Op::CatchSwitch { to_caller: self.unwind_target()? })
    }

    pub(super) fn funclet_pad(&mut self, op: Op) -> Result<Operation> {
        self.pad_after("within")?;
        self.expect(b'[')?;
        self.list(b']', |parser| parser.typed_operand().map(drop))?;
        unstated(op)
    }

    pub(super) fn catch_return(&mut self) -> Result<Operation> {
        self.pad_after("from")?;
        self.expect_word("to")?;
        self.target()?;
        unstated(Op::CatchRet)
    }

    pub(super) fn cleanup_return(&mut self) -> Result<Operation> {
        self.pad_after("from")?;
        self.unwind_target()?;
        unstated(Op::CleanupRet)
    }
}
