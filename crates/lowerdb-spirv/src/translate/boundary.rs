//! The types that SPIR-V lacks, where a signature has kept them.
//!
//! Legalization leaves only the code that cuts such a value into registers or joins it from them: truncation,
//! extension, shifts by whole words, and the moving of lanes.

use lowerdb_ir::{BinaryOp, CastOp, Op, Type, Value};
use lowerdb_target::WORD_BITS;
use rspirv::spirv::Op as Spv;

use super::Translator;
use crate::writer::{Outcome, Sign, Ty, Val, refuse};

impl Translator<'_> {
    /// A constant's type is not met before the constant is.
    #[inline]
    pub(super) fn has_odd_constant(&self, operands: &[Value]) -> bool {
        let is_new = |constant| self.constants[constant].is_none();
        operands.iter().any(|&it| it.as_constant().is_some_and(is_new) && self.is_odd(self.type_of(it)))
    }

    /// `None` if the usual translation will do.
    pub(super) fn odd_operation(&mut self, op: Op, ty: Type, operands: &[Value]) -> Outcome<Option<Val>> {
        let types = || [ty].into_iter().chain(operands.iter().map(|&operand| self.type_of(operand)));
        let Some(odd) = types().find(|&ty| self.is_odd(ty)) else { return Ok(None) };
        let (from, result) = (self.type_of(operands[0]), self.value_type(ty)?);
        let is_scalar = self.types.shape(ty).is_none() && self.types.shape(from).is_none();
        let bits = self.types.primitive_bits(self.types.scalar(ty)).unwrap_or(0) as u32;
        let shift = self.pools.small_integer(operands[operands.len() - 1]).filter(|by| by % i64::from(WORD_BITS) == 0);
        let shift = shift.and_then(|by| usize::try_from(by / i64::from(WORD_BITS)).ok());
        let value = match op {
            Op::Cast(..) | Op::Binary(..) => self.value(operands[0])?,
            Op::FNeg(_) | Op::ICmp(..) | Op::FCmp(..) => return self.unsupported(op, odd),
            _ => return Ok(None),
        };
        let words = match (op, shift) {
            (Op::Cast(CastOp::Bitcast, _), _)
                if value.ty == result && self.types.shape(ty) == self.types.shape(from) =>
            {
                return Ok(Some(value));
            }
            (Op::Cast(CastOp::Trunc | CastOp::ZExt, _), _) if value.ty.is_number() && result.is_number() => {
                let resized = self.w.resize(value, result.scalar(), Sign::Unsigned);
                return Ok(Some(self.clean(resized, bits)));
            }
            (Op::Cast(CastOp::SExt, _), _) if value.ty.is_number() && result.is_number() => {
                let unused = u64::from(result.bits()) - self.types.primitive_bits(self.types.scalar(from)).unwrap_or(0);
                let resized = self.w.resize(value, result.scalar(), Sign::Unsigned);
                let raised = self.w.binary_with(Spv::ShiftLeftLogical, resized, unused);
                let extended = self.w.binary_with(Spv::ShiftRightArithmetic, raised, unused);
                return Ok(Some(self.clean(extended, bits)));
            }
            _ if !is_scalar => return self.unsupported(op, odd),
            (Op::Cast(CastOp::Trunc | CastOp::ZExt, _), _) => self.words(value, from),
            (Op::Binary(BinaryOp::LShr, _), Some(by)) => self.words(value, from).into_iter().skip(by).collect(),
            (Op::Binary(BinaryOp::Shl, _), Some(by)) => {
                let zeros = std::iter::repeat_n(self.w.zero(Ty::I64), by.min(bits.div_ceil(WORD_BITS) as usize));
                zeros.chain(self.words(value, from)).collect()
            }
            (Op::Binary(BinaryOp::Or, _), _) => {
                let other = self.value(operands[1])?;
                let pairs = self.words(value, from).into_iter().zip(self.words(other, from));
                pairs.map(|(left, right)| self.w.binary(Spv::BitwiseOr, left, right)).collect()
            }
            _ => return self.unsupported(op, odd),
        };
        let word = |this: &mut Self, index: usize| match words.get(index) {
            Some(&word) => this.clean(word, bits - index as u32 * WORD_BITS),
            None => this.w.zero(Ty::I64),
        };
        if result.is_number() {
            let lowest = word(self, 0);
            return Ok(Some(self.w.resize(lowest, result, Sign::Unsigned)));
        }
        self.fill(result, |this, index| Ok(word(this, index))).map(Some)
    }

    fn unsupported<T>(&self, op: Op, ty: Type) -> Outcome<T> {
        refuse(format!("SPIR-V has no `{}` on `{}`", op.keyword(), self.types.display(ty)))
    }

    /// Of an integer, the lowest first.
    fn words(&mut self, value: Val, ty: Type) -> Vec<Val> {
        match self.types.int_bits(ty).unwrap_or(0).div_ceil(WORD_BITS) {
            ..=1 => vec![self.w.resize(value, Ty::I64, Sign::Unsigned)],
            count => (0..count).map(|index| self.w.extract(value, index)).collect(),
        }
    }

    /// Clears all but the low bits of each lane.
    fn clean(&mut self, value: Val, bits: u32) -> Val {
        if bits < value.ty.bits() { self.w.binary_with(Spv::BitwiseAnd, value, (1 << bits) - 1) } else { value }
    }
}
