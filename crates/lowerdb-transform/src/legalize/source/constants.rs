//! The registers of constants. They are constants too, but for those of an expression.

use lowerdb_ir::{ConstantExpr, ConstantKind, FloatKind, Integer, Value};
use lowerdb_target::WORD_BITS;

use super::values::Span;
use super::{Legalizer, Outcome};
use crate::legalize::emit::{Emitter, Pick, Reg, Sign};

impl Legalizer<'_> {
    /// Computes the expressions of illegal types at the start of the function, where every use can find them.
    pub(super) fn compute_constants(&mut self) {
        // A constant is interned after its parts, so one that holds an expression comes after the first of those.
        let mut has_expressions = false;
        for (constant, data) in self.subject.function.pools.constants.iter() {
            let is_computed = has_expressions || matches!(data.kind, ConstantKind::Expr(_));
            if !is_computed || self.emit.is_legal(data.ty) || self.check_registers(data.ty).is_err() {
                continue;
            }
            has_expressions = true;
            match &data.kind {
                ConstantKind::Expr(expression) => self.compute_expression(constant.into(), expression),
                _ => _ = self.span(constant.into()),
            }
        }
    }

    fn compute_expression(&mut self, constant: Value, ConstantExpr { op, operands, .. }: &ConstantExpr) {
        let ty = self.type_of(constant);
        let has_registers = operands.iter().all(|&operand| self.check_registers(self.type_of(operand)).is_ok());
        let span = match has_registers.then(|| self.compute(*op, ty, operands, None)) {
            Some(Ok(Outcome::Replaced(span))) => span,
            _ => self.split(constant),
        };
        // A phi may need it clean, and has no place to make it so.
        if let (Some(bits), [only]) = (self.types.int_bits(ty), &mut self.values[span]) {
            *only = self.emit.clean(*only, bits, Sign::Unsigned);
        }
        self.values.set_span(constant, span);
    }

    pub(super) fn constant_span(&mut self, constant: Reg) -> Span {
        let mut regs = Vec::new();
        self.constant_registers(constant, &mut regs);
        self.values.add(&regs)
    }

    fn constant_registers(&mut self, Reg { value, ty, .. }: Reg, regs: &mut Vec<Reg>) {
        if self.emit.is_legal(ty) {
            return regs.push(self.emit.reg(value));
        }
        if let Some(span) = self.values.span(value) {
            return regs.extend_from_slice(&self.values[span]);
        }
        let kind = self.emit.constant_kind(value).expect("only constants are given");
        if let kind @ (ConstantKind::Poison | ConstantKind::Undef) = kind {
            let kind = kind.clone();
            return regs
                .extend(self.emit.registers(ty).iter().map(|register| self.emit.intern(register.ty, kind.clone())));
        }
        let is_uniform = matches!(kind, ConstantKind::Splat(_) | ConstantKind::Zero);
        let part = |this: &mut Self, index, ty, regs: &mut Vec<Reg>| {
            let part = this.emit.constant_part(value, index, ty).expect("an expression has been computed");
            this.constant_registers(Reg::new(part, ty), regs);
        };
        if let Some(members) = self.emit.members(ty) {
            return members.for_each(|(index, member)| part(self, index, member, regs));
        }
        let (element, Some(shape)) = self.types.split_vector(ty) else {
            return number(&mut self.emit, Reg::new(value, ty), regs);
        };
        let (mut lanes, registers) = (Vec::with_capacity(shape.lanes as usize), self.emit.registers(ty));
        for lane in 0..shape.lanes {
            match lanes.len() / lane.max(1) as usize {
                words if is_uniform && lane > 0 => lanes.extend_from_within(..words),
                _ => part(self, lane, element, &mut lanes),
            }
        }
        if registers.iter().all(|register| register.lanes == 1) {
            return regs.append(&mut lanes);
        }
        self.emit.build(registers, &lanes.into_iter().map(Pick::from).collect::<Vec<_>>(), regs);
    }
}

/// An integer is extended by its sign, which is how it was written.
fn number(emit: &mut Emitter, Reg { value, ty, .. }: Reg, regs: &mut Vec<Reg>) {
    let (word, count) = (emit.scalar_register(ty), emit.register_count(ty));
    let words = match (emit.constant_kind(value), emit.types.float_kind(ty)) {
        (Some(ConstantKind::Int(integer)), _) => words_of(integer, count),
        // These literals list their low word first.
        (Some(&ConstantKind::Float(bits)), Some(FloatKind::Fp128 | FloatKind::PpcFp128)) => bits.into(),
        (Some(&ConstantKind::Float([high, low])), _) => vec![low, high],
        _ => vec![0; count],
    };
    regs.extend(words.into_iter().take(count).map(|bits| emit.number(word, bits)));
}

fn words_of(integer: &Integer, count: usize) -> Vec<u64> {
    let (mut words, is_negative) = match integer.to_i64() {
        Some(small) => (vec![small as u64], small < 0),
        None => {
            let mut bytes = integer.to_big().to_signed_bytes_le();
            let is_negative = bytes.last().is_some_and(|&last| last >= 0x80);
            bytes.resize(bytes.len().next_multiple_of(WORD_BITS as usize / 8), if is_negative { 0xff } else { 0 });
            (bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect(), is_negative)
        }
    };
    words.resize(count, if is_negative { u64::MAX } else { 0 });
    words
}
