//! Between a value of its own illegal type, as a signature, a call or an atomic access has it, and its registers.

use lowerdb_ir::{BinaryOp, CastOp, Flags, Op, Path, StructType, Type, TypeData, Value};
use lowerdb_target::WORD_BITS;

use super::lanes::MAX_STEPS;
use super::{Emitter, Known, Pick, Reg, Sign};

impl<'a> Emitter<'a> {
    /// Of a struct or an array, each with its index.
    pub(in crate::legalize) fn members(&self, ty: Type) -> Option<impl Iterator<Item = (u32, Type)> + use<'a>> {
        let types = self.types;
        let count = match &types[ty] {
            TypeData::Array { length, .. } => *length as u32,
            TypeData::Struct(StructType { fields, .. }) => fields.as_ref()?.len() as u32,
            _ => return None,
        };
        Some((0..count).filter_map(move |index| Some((index, types.member(ty, index.into())?))))
    }

    pub(in crate::legalize) fn path(&mut self, indices: &[u32]) -> Path {
        self.writer.function.body.paths.intern(indices.into())
    }

    pub(in crate::legalize) fn member(&mut self, aggregate: Reg, index: u32) -> Reg {
        let (path, mut earlier) = (self.path(&[index]), aggregate.value);
        for _ in 0..MAX_STEPS {
            let Some((Op::InsertValue(inserted), &[before, member])) = self.definition(earlier) else { break };
            match self.writer.function.body.paths[inserted][..] {
                [only] if only == index => return self.reg(member),
                [first, ..] if first != index => earlier = before,
                _ => break,
            }
        }
        let ty = self.types.member(aggregate.ty, index.into()).expect("it has that member");
        self.push(Op::ExtractValue(path), ty, &[earlier])
    }

    pub(in crate::legalize) fn split(&mut self, whole: Reg, regs: &mut Vec<Reg>) {
        if self.is_legal(whole.ty) {
            return regs.push(whole);
        }
        if let Some(members) = self.members(whole.ty) {
            for (index, _) in members {
                let member = self.member(whole, index);
                self.split(member, regs);
            }
            return;
        }
        let (element, Some(_)) = self.types.split_vector(whole.ty) else {
            return self.split_lanes(whole, whole.ty, regs);
        };
        for register in self.registers(whole.ty).iter().step_by(self.register_count(element)) {
            let part = if self.types.shape(register.ty).is_some() {
                let lanes = (register.first_lane..).take(register.lanes as usize);
                let picks: Vec<_> = lanes.map(|lane| Pick { reg: whole, lane: Some(lane) }).collect();
                self.shuffled(self.with_lane(register.ty, element), &picks)
            } else {
                let index = self.index(register.first_lane);
                self.push(Op::ExtractElement, element, &[whole.value, index])
            };
            if part.ty == register.ty { regs.push(part) } else { self.split_lanes(part, element, regs) }
        }
    }

    /// For an element that is promoted, expanded or softened, or a vector of it that takes one register.
    fn split_lanes(&mut self, whole: Reg, element: Type, regs: &mut Vec<Reg>) {
        let bits = self.types.primitive_bits(element).expect("only numbers are illegal") as u32;
        let (int, word) = (self.cast(CastOp::Bitcast, whole, self.types.int(bits)), self.scalar_register(element));
        if bits <= WORD_BITS {
            return regs.push(Reg {
                known: Known::NOTHING.within(Sign::Unsigned, bits),
                ..self.cast(CastOp::ZExt, int, word)
            });
        }
        for start in (0..bits).step_by(WORD_BITS as usize) {
            let lowered = self.whole_shift(BinaryOp::LShr, int, start);
            let known = Known::NOTHING.within(Sign::Unsigned, bits - start);
            regs.push(Reg { known, ..self.cast(CastOp::Trunc, lowered, word) });
        }
    }

    fn whole_shift(&mut self, op: BinaryOp, whole: Reg, amount: u32) -> Reg {
        let by = self.writer.int(self.width(whole.ty), amount.into());
        if amount == 0 { whole } else { self.pure(Op::Binary(op, Flags::empty()), whole.ty, &[whole.value, by]) }
    }

    pub(in crate::legalize) fn join(&mut self, ty: Type, mut regs: &[Reg]) -> Value {
        if self.is_legal(ty) {
            return regs[0].value;
        }
        if let Some(members) = self.members(ty) {
            let mut whole = self.poison(ty);
            for (index, member) in members {
                let own;
                (own, regs) = regs.split_at(self.register_count(member));
                let (member, path) = (self.join(member, own), self.path(&[index]));
                whole = self.push(Op::InsertValue(path), ty, &[whole.value, member]);
            }
            return whole.value;
        }
        let (element, Some(_)) = self.types.split_vector(ty) else { return self.join_lanes(ty, regs).value };
        let (words, mut picks) = (self.register_count(element), Vec::with_capacity(self.lanes_of(ty) as usize));
        for (register, own) in self.registers(ty).iter().step_by(words).zip(regs.chunks(words)) {
            let reg = if self.types.scalar(register.ty) == element { own[0] } else { self.join_lanes(element, own) };
            match self.types.shape(reg.ty) {
                Some(_) => picks.extend((0..register.lanes).map(|lane| Pick { reg, lane: Some(lane) })),
                None => picks.push(reg.into()),
            }
        }
        self.shuffled(ty, &picks).value
    }

    fn join_lanes(&mut self, element: Type, regs: &[Reg]) -> Reg {
        let bits = self.types.primitive_bits(element).expect("only numbers are illegal") as u32;
        if regs.iter().all(|&reg| self.is_poison(&reg.into())) {
            return self.poison(self.with_lane(regs[0].ty, element));
        }
        if let [only] = *regs {
            let int = self.resize(only, bits, Sign::Unsigned);
            return self.bitcast(int, self.with_lane(int.ty, element));
        }
        let (ty, mut whole) = (self.types.int(bits), None::<Reg>);
        for (&word, start) in regs.iter().zip((0..).step_by(WORD_BITS as usize)) {
            if self.constant(word) != Some(0) || start == 0 {
                let wide = self.cast(CastOp::ZExt, word, ty);
                let placed = self.whole_shift(BinaryOp::Shl, wide, start);
                let or = Op::Binary(BinaryOp::Or, Flags::DISJOINT);
                whole = Some(whole.map_or(placed, |lower| self.pure(or, ty, &[lower.value, placed.value])));
            }
        }
        self.cast(CastOp::Bitcast, whole.expect("the lowest word is always placed"), element)
    }
}
