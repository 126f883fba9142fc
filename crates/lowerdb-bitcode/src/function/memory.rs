//! The instructions that allocate or touch memory.

use lowerdb_ir::{Access, Atomic, Op, Ordering, RmwOp, SyncScope, Type};

use super::{Operation, Reader, code};
use crate::error::{Error, Result, entry};
use crate::module::address_space;
use crate::stream::Record;
use crate::unit::alignment;

const READ_MODIFY_WRITE: &[RmwOp] = {
    use RmwOp::*;
    &[
        Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin, UIncWrap, UDecWrap, USubCond,
        USubSat, FMaximum, FMinimum,
    ]
};

/// 0 would be an access that is not atomic.
fn ordering(record: &mut Record) -> Result<Ordering> {
    entry(Ordering::ALL, record.next()?.wrapping_sub(1), "ordering").copied()
}

impl Reader<'_, '_> {
    #[inline]
    pub(super) fn memory_operation(&mut self, record: &mut Record) -> Result<Operation> {
        let op = match record.code {
            code::ALLOCA => return self.alloca(record),
            code::LOAD | code::ATOMIC_LOAD => {
                let ty = self.typed_operand(record).and_then(|_| self.ty(record))?;
                return Ok((Op::Load(self.access(record)?), ty));
            }
            code::STORE | code::ATOMIC_STORE => {
                self.typed_operand(record).and_then(|_| self.typed_operand(record))?;
                self.operands.swap(0, 1);
                self.operand_types.swap(0, 1);
                Op::Store(self.access(record)?)
            }
            code::FENCE => Op::Fence(self.atomic(record)?),
            code::COMPARE_EXCHANGE => {
                self.typed_operand(record).and_then(|_| self.pair(record))?;
                let (volatile, atomic) = (record.next()? != 0, Some(self.atomic(record)?));
                let (failure, weak, align) = (ordering(record)?, record.next()? != 0, alignment(record.or_zero())?);
                Op::CmpXchg { access: Access { align, volatile, atomic }, failure, weak }
            }
            code::ATOMIC_RMW | code::UNTYPED_ATOMIC_RMW => {
                self.typed_operand(record)?;
                if record.code == code::ATOMIC_RMW {
                    self.typed_operand(record)?;
                } else if self.operand(record, Type::VOID)? == Type::VOID {
                    return Err(Error::refused(
                        "an `atomicrmw` from before LLVM 13 precedes the definition of its value",
                    ));
                }
                let (op, volatile) = (record.pick(READ_MODIFY_WRITE, "atomic operation")?, record.next()? != 0);
                let atomic = Some(self.atomic(record)?);
                Op::AtomicRmw(op, Access { align: alignment(record.or_zero())?, volatile, atomic })
            }
            _ => return Err(record.unknown("instruction")),
        };
        Ok((op, Type::VOID))
    }

    #[inline]
    fn access(&mut self, record: &mut Record) -> Result<Access> {
        let ([align, volatile], is_atomic) = (record.array()?, !matches!(record.code, code::LOAD | code::STORE));
        let atomic = is_atomic.then(|| self.atomic(record)).transpose()?;
        Ok(Access { align: alignment(align)?, volatile: volatile != 0, atomic })
    }

    fn atomic(&mut self, record: &mut Record) -> Result<Atomic> {
        let (ordering, name) =
            (ordering(record)?, entry(&self.unit.module.names.sync_scopes, record.next()?, "scope")?);
        self.unit.module.budget.spend(name.len())?;
        let scope = if name.is_empty() { Some(SyncScope::SYSTEM) } else { self.unit.built.body.add_scope(name) };
        let scope =
            scope.ok_or_else(|| Error::refused("a function is past the limit of 255 synchronization scopes"))?;
        Ok(Atomic { ordering, scope })
    }

    /// Its count is absolute. One field holds three flags, in the midst of the alignment's bits.
    fn alloca(&mut self, record: &mut Record) -> Result<Operation> {
        let (module, allocated, count_type) = (self.unit.module, self.ty(record)?, self.ty(record)?);
        let [count, bits] = record.array()?;
        if bits >> 6 & 1 == 0 {
            return Err(Error::damaged("an `alloca` does not say its type"));
        }
        self.push_id(count, count_type)?;
        if self.operand_types[0] == Type::I32 && self.unit.built.pools.small_integer(self.operands[0]) == Some(1) {
            self.operands.clear();
            self.operand_types.clear();
        }
        let space = record.optional().map_or(Ok(module.layout.alloca_address_space), address_space)?;
        let align = alignment(bits & 31 | bits >> 8 << 5)?;
        let op = Op::Alloca { allocated, align, inalloca: bits >> 5 & 1 == 1, swifterror: bits >> 7 & 1 == 1 };
        Ok((op, module.types.pointer(space)))
    }
}
