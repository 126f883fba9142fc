//! Phis, selects and freezes: they do the same to each register, whatever the type.

use cranelift_entity::EntityRef;
use lowerdb_ir::{Flags, Inst, Op, Type, Value, typing};

use super::Legalizer;
use super::values::Span;
use crate::legalize::emit::{Known, Reg, Sign};

impl Legalizer<'_> {
    /// Fast-math flags are only for floats.
    fn flags_for(&self, flags: Flags, ty: Type) -> Flags {
        if !flags.is_empty() && typing::holds_floats(self.types, ty) { flags } else { Flags::empty() }
    }

    /// The new phis have the source's operands until they are filled.
    pub(super) fn open_phis(&mut self, phi: Inst) -> Span {
        let (ty, flags, operands) = (self.body[phi].ty, self.body[phi].op.flags(), self.body.operands(phi));
        self.phis.push((phi, self.emit.writer.function.body.insts.next_key()));
        let mut regs = Vec::new();
        for register in self.emit.registers(ty) {
            regs.push(self.emit.push(Op::Phi(self.flags_for(flags, register.ty)), register.ty, operands));
        }
        let is_defined =
            |(value, _): (Value, _)| self.values.whole(value).is_some() || self.values.span(value).is_some();
        if self.hints.is_kept_clean(phi) {
            regs[0].known = Known::NOTHING.within(Sign::Unsigned, self.emit.width(ty));
        } else if self.emit.width(ty) > 1 && !operands.is_empty() && self.body.incoming(phi).all(is_defined) {
            let mut incoming =
                self.body.incoming(phi).map(|(value, _)| self.span(value)).collect::<Vec<_>>().into_iter();
            let first = incoming.next().expect("it has an operand");
            for (index, reg) in regs.iter_mut().enumerate() {
                let known = |span: Span| self.values[span][index].known.copied();
                reg.known = incoming.clone().map(known).fold(known(first), Known::either);
            }
        }
        self.values.add(&regs)
    }

    pub(super) fn fill_phis(&mut self) {
        for (phi, first) in std::mem::take(&mut self.phis) {
            let clean_bits = self.hints.is_kept_clean(phi).then(|| self.emit.width(self.body[phi].ty));
            for (position, (value, _)) in self.body.incoming(phi).enumerate() {
                let span = self.span(value);
                for (index, &reg) in self.values[span].iter().enumerate() {
                    // Every instruction among them has been cleaned already.
                    let reg = clean_bits
                        .filter(|_| value.as_constant().is_some())
                        .map_or(reg, |bits| self.emit.clean(reg, bits, Sign::Unsigned));
                    let body = &mut self.emit.writer.function.body;
                    body.operands[body.insts[Inst::new(first.index() + index)].operands][2 * position] = reg.value;
                }
            }
        }
        for &phi in self.body.layout.iter().flat_map(|&block| self.body.phis(block)) {
            if self.values.whole(phi.into()) == Some(phi.into()) {
                self.update_operands(phi);
            }
        }
    }

    pub(super) fn select_whole(&mut self, flags: Flags, operands: &[Value]) -> Span {
        let [condition, yes, no] = [0, 1, 2].map(|index| self.span(operands[index]));
        let condition = self.values[condition][0];
        let result = self.values.copy(yes, 0, yes.len());
        for index in 0..yes.len() {
            let [yes, no] = [yes, no].map(|span| self.values[span][index]);
            self.values[result][index] = self.emit.select_with(self.flags_for(flags, yes.ty), condition, yes, no);
        }
        result
    }

    /// Two freezes of one poison register may stand for each other, as any two values may.
    pub(super) fn freeze(&mut self, value: Value) -> Span {
        let span = self.owned_span(value);
        self.values[span].iter_mut().for_each(|reg: &mut Reg| *reg = self.emit.freeze(*reg));
        span
    }
}
