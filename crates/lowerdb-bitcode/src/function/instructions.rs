//! The instructions that compute, and those that end a block.

use lowerdb_ir::{Op, Path, Type};

use super::{Operation, Reader, code};
use crate::error::{Result, no_such};
use crate::stream::{Record, signed};
use crate::unit::{binary_op, cast_op, comparison, fast_math};

impl<'a> Reader<'_, 'a> {
    #[inline]
    pub(super) fn operation(&mut self, record: &mut Record<'a>) -> Result<Operation> {
        let types = &self.unit.module.types;
        let op = match record.code {
            code::BINARY => {
                let is_float = types.float_kind(types.scalar(self.pair(record)?)).is_some();
                binary_op(record.next()?, record.or_zero(), is_float)?
            }
            code::COMPARE => self.pair(record).and_then(|_| comparison(record.next()?, record.or_zero()))?,
            code::CAST => {
                let to = self.typed_operand(record).and_then(|_| self.ty(record))?;
                return Ok((cast_op(record.next()?, record.or_zero())?, to));
            }
            code::UNARY => {
                self.typed_operand(record)?;
                record.pick(&[()], "operator")?;
                Op::FNeg(fast_math(record.or_zero()))
            }
            code::SELECT => {
                self.pair(record).and_then(|_| self.typed_operand(record))?;
                self.operands.rotate_right(1);
                self.operand_types.rotate_right(1);
                Op::Select(fast_math(record.or_zero()))
            }
            code::PHI => return self.phi(record),
            code::FREEZE => self.typed_operands(record).map(|()| Op::Freeze)?,
            code::EXTRACT_ELEMENT => self.typed_operands(record).map(|()| Op::ExtractElement)?,
            code::INSERT_ELEMENT => {
                let vector = self.typed_operand(record)?;
                self.operand(record, types.scalar(vector))?;
                self.typed_operands(record).map(|()| Op::InsertElement)?
            }
            code::SHUFFLE => self.pair(record).and_then(|_| self.typed_operands(record)).map(|()| Op::ShuffleVector)?,
            code::EXTRACT_VALUE => Op::ExtractValue(self.path_after(record, 1)?),
            code::INSERT_VALUE => Op::InsertValue(self.path_after(record, 2)?),
            code::VA_ARG => {
                self.ty(record).and_then(|list| self.operand(record, list))?;
                return Ok((Op::VaArg, self.ty(record)?));
            }
            code::ADDRESS => {
                let op = self.unit.address_op(record.next()?, record.next()?)?;
                self.typed_operands(record).map(|()| op)?
            }
            code::CALL | code::INVOKE | code::CALL_BRANCH => self.call(record)?,
            code::LANDING_PAD => return self.landing_pad(record),
            code::CATCH_PAD | code::CLEANUP_PAD => {
                self.operand(record, Type::TOKEN)?;
                (0..record.next()?).try_for_each(|_| self.typed_operand(record).map(drop))?;
                if record.code == code::CATCH_PAD { Op::CatchPad } else { Op::CleanupPad }
            }
            other if code::is_terminator(other) => self.terminator(record)?,
            _ => return self.memory_operation(record),
        };
        Ok((op, Type::VOID))
    }

    /// Two operands of one type.
    #[inline]
    pub(super) fn pair(&mut self, record: &mut Record) -> Result<Type> {
        let ty = self.typed_operand(record)?;
        self.operand(record, ty).map(|_| ty)
    }

    fn path_after(&mut self, record: &mut Record, operands: usize) -> Result<Path> {
        (0..operands).try_for_each(|_| self.typed_operand(record).map(drop))?;
        let path = (0..record.fields.len()).map(|_| record.narrow::<u32>("an index")).collect::<Result<_>>()?;
        Ok(self.unit.built.body.paths.intern(path))
    }

    /// Its operands are often defined later, so they have a sign.
    fn phi(&mut self, record: &mut Record) -> Result<Operation> {
        let ty = self.ty(record)?;
        while record.fields.len() >= 2 {
            let [value, block] = record.array()?;
            self.push_id(self.absolute(signed(value) as u64), ty)?;
            self.target(block)?;
        }
        Ok((Op::Phi(fast_math(record.or_zero())), ty))
    }

    /// Each clause follows its kind, which its type says too.
    fn landing_pad(&mut self, record: &mut Record) -> Result<Operation> {
        let (ty, [cleanup, clauses]) = (self.ty(record)?, record.array()?);
        for _ in 0..clauses {
            self.constant_operand(self.absolute(record.array::<2>()?[1]))?;
        }
        Ok((Op::LandingPad { cleanup: cleanup != 0 }, ty))
    }

    fn constant_operand(&mut self, id: u64) -> Result<()> {
        let constant = self.unit.constant(id)?.into();
        self.push(constant, self.unit.typing().of(constant));
        Ok(())
    }

    pub(super) fn targets(&mut self, blocks: &[u64]) -> Result<()> {
        blocks.iter().try_for_each(|&block| self.target(block))
    }

    fn terminator(&mut self, record: &mut Record) -> Result<Op> {
        let op = match record.code {
            code::RETURN => return self.typed_operands(record).map(|()| Op::Ret),
            code::RESUME => return self.typed_operands(record).map(|()| Op::Resume),
            code::BRANCH if record.fields.len() == 3 => {
                let targets = record.take(2)?;
                self.operand(record, Type::I1)?;
                return self.targets(targets).map(|()| Op::CondBr);
            }
            code::BRANCH => Op::Br,
            code::SWITCH => {
                self.ty(record).and_then(|ty| self.operand(record, ty))?;
                self.target(record.next()?)?;
                while !record.is_empty() {
                    let [case, block] = record.array()?;
                    self.constant_operand(case).and_then(|()| self.target(block))?;
                }
                Op::Switch
            }
            code::INDIRECT_BRANCH => self.ty(record).and_then(|ty| self.operand(record, ty)).map(|_| Op::IndirectBr)?,
            code::CLEANUP_RETURN => self.operand(record, Type::TOKEN).map(|_| Op::CleanupRet)?,
            code::CATCH_RETURN => self.operand(record, Type::TOKEN).map(|_| Op::CatchRet)?,
            code::CATCH_SWITCH => {
                self.operand(record, Type::TOKEN)?;
                let handlers = record.next()?;
                match (record.fields.len() as u64).checked_sub(handlers) {
                    Some(others @ ..=1) => Op::CatchSwitch { to_caller: others == 0 },
                    _ => return Err(no_such("handler", handlers)),
                }
            }
            _ => Op::Unreachable,
        };
        self.targets(std::mem::take(&mut record.fields)).map(|()| op)
    }
}
