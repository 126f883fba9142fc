//! Operations that only move lanes. With constant positions they write nothing but what rebuilds a register.

use lowerdb_ir::{BinaryOp, Inst, IntPredicate, Op, Type, Value};
use smallvec::SmallVec;

use super::Legalizer;
use super::values::Span;
use crate::legalize::emit::{Int, Pick, Reg, Sign};
use crate::legalize::intrinsics::{Permutation, results_of};
use crate::legalize::refusals::{self, Reason};

/// `vector.compress` takes a select for each pair of lanes.
const MAX_COMPRESSED_LANES: u32 = 256;

impl Legalizer<'_> {
    /// Whether an instruction takes a part from a legal vector or struct that this pass has put together.
    #[inline]
    pub(super) fn extracts_from_new_value(&self, inst: Inst) -> bool {
        let from = || self.body.operands(inst)[0];
        matches!(self.body[inst].op, Op::ExtractElement | Op::ExtractValue(_))
            && self.values.whole(from()) != Some(from())
    }

    fn constant_index(&self, index: Value) -> Option<u64> {
        let bits = self.types.int_bits(self.type_of(index))?;
        Some(self.subject.function.pools.integer(index)?.low_bits(bits.min(64)) as u64)
    }

    fn poison_span(&mut self, ty: Type) -> Span {
        let poison = self.emit.poison(ty);
        self.constant_span(poison)
    }

    /// The first register of a vector that holds a lane.
    fn register_with(&self, ty: Type, lane: u32) -> usize {
        self.emit.registers(ty).partition_point(|register| register.first_lane + register.lanes <= lane)
    }

    fn pick(&self, ty: Type, span: Span, lane: u32, word: usize) -> Pick {
        let position = self.register_with(ty, lane) + word;
        let (reg, first) = (self.values[span][position], self.emit.registers(ty)[position].first_lane);
        Pick { reg, lane: self.types.shape(reg.ty).map(|_| lane - first) }
    }

    /// The only register of a vector, if an instruction can take a lane of it by a computed index.
    fn indexable(&self, span: Span) -> Option<Reg> {
        let [only] = self.values[span] else { return None };
        (self.types.shape(only.ty).is_some() && !self.emit.is_byte_vector(only.ty)).then_some(only)
    }

    /// For each lane that an index can name, whether it does.
    fn lane_tests(&mut self, index: Value, lanes: u32) -> Vec<Reg> {
        let int = self.int(index);
        let (index, lanes) = (self.emit.low_word(&int, Sign::Unsigned), u64::from(lanes).min(1 << int.bits.min(32)));
        (0..lanes).map(|lane| self.emit.compare_with(IntPredicate::Eq, index, lane)).collect()
    }

    fn index_register(&mut self, index: Value) -> Value {
        let int = self.int(index);
        self.emit.low_word(&int, Sign::Unsigned).value
    }

    pub(super) fn extract_element(&mut self, vector: Value, index: Value) -> Span {
        let (ty, span) = (self.type_of(vector), self.span(vector));
        let (element, lanes) = (self.types.scalar(ty), self.emit.lanes_of(ty));
        let words = self.emit.register_count(element);
        match (self.constant_index(index), self.indexable(span)) {
            (Some(lane), _) if lane >= lanes.into() => self.poison_span(element),
            (Some(lane), _)
                if span.len() == lanes as usize * words && self.types.shape(self.values[span][0].ty).is_none() =>
            {
                self.values.copy(span, lane as usize * words, words)
            }
            (Some(lane), _) => {
                let scalar = self.emit.scalar(self.pick(ty, span, lane as u32, 0));
                self.values.add(&[scalar])
            }
            (None, Some(only)) => {
                let index = self.index_register(index);
                let lane = self.emit.push(Op::ExtractElement, self.types.scalar(only.ty), &[only.value, index]);
                self.values.add(&[Reg { known: only.known.copied(), ..lane }])
            }
            (None, None) => {
                let (scalars, tests) = (self.scalars(vector), self.lane_tests(index, lanes));
                let result = self.values.add(&scalars[..words]);
                for (lane, &is_wanted) in scalars.chunks(words).zip(&tests).skip(1) {
                    for (word, &own) in self.values[result].iter_mut().zip(lane) {
                        *word = self.emit.select(is_wanted, own, *word);
                    }
                }
                result
            }
        }
    }

    /// The words of each lane.
    pub(super) fn scalars(&mut self, vector: Value) -> Vec<Reg> {
        self.picks(vector).into_iter().map(|pick| self.emit.scalar(pick)).collect()
    }

    fn built_of_scalars(&mut self, ty: Type, scalars: Vec<Reg>) -> Span {
        self.built(ty, &scalars.into_iter().map(Pick::from).collect::<Vec<_>>())
    }

    pub(super) fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Span {
        let (ty, new, old) = (self.type_of(vector), self.span(element), self.span(vector));
        let lanes = self.emit.lanes_of(ty);
        let (position, index) = match (self.constant_index(index), self.indexable(old)) {
            (Some(lane), _) if lane >= lanes.into() => return self.poison_span(ty),
            (Some(lane), _) => {
                let position = self.register_with(ty, lane as u32);
                (position, Ok(lane as u32 - self.emit.registers(ty)[position].first_lane))
            }
            (None, Some(_)) => (0, Err(self.index_register(index))),
            (None, None) => {
                let (mut scalars, tests) = (self.scalars(vector), self.lane_tests(index, lanes));
                for (lane, &is_wanted) in scalars.chunks_mut(new.len()).zip(&tests) {
                    for (word, &own) in lane.iter_mut().zip(&self.values[new]) {
                        *word = self.emit.select(is_wanted, own, *word);
                    }
                }
                return self.built_of_scalars(ty, scalars);
            }
        };
        let result = self.owned_span(vector);
        for word in 0..new.len() {
            let (old, new) = (self.values[result][position + word], self.values[new][word]);
            self.values[result][position + word] = match index {
                _ if self.types.shape(old.ty).is_none() => new,
                Ok(index) if self.emit.is_byte_vector(old.ty) => {
                    let pick = |lane| if lane == index { new.into() } else { Pick { reg: old, lane: Some(lane) } };
                    self.emit
                        .vector(old.ty, &(0..self.emit.registers(ty)[position].lanes).map(pick).collect::<Vec<_>>())
                }
                _ => {
                    let index = index.map_or_else(|computed| computed, |index| self.emit.index(index));
                    let known =
                        if self.emit.is_poison(&old.into()) { new.known.copied() } else { old.known.either(new.known) };
                    Reg { known, ..self.emit.push(Op::InsertElement, old.ty, &[old.value, new.value, index]) }
                }
            };
        }
        result
    }

    /// A vector whose lanes are those of some others, laid end to end, at the positions that `source` gives.
    fn permuted(&mut self, ty: Type, from: &[Value], mut source: impl FnMut(&mut Self, u32) -> Option<u32>) -> Span {
        let (element, lanes) = (self.types.scalar(ty), self.emit.lanes_of(ty));
        let from: SmallVec<[_; 2]> = from.iter().map(|&vector| (self.type_of(vector), self.span(vector))).collect();
        let (words, mut picks) = (self.emit.register_count(element), Vec::with_capacity(lanes as usize));
        for lane in 0..lanes {
            let find = |this: &Self, mut at: u32| {
                for &(ty, span) in &from {
                    let Some(rest) = at.checked_sub(this.emit.lanes_of(ty)) else { return Some((ty, span, at)) };
                    at = rest;
                }
                None
            };
            match source(self, lane).and_then(|at| find(self, at)) {
                Some((ty, span, at)) => picks.extend((0..words).map(|word| self.pick(ty, span, at, word))),
                None => {
                    let poison = self.emit.poison(self.emit.scalar_register(element));
                    picks.resize(picks.len() + words, poison.into());
                }
            }
        }
        self.built(ty, &picks)
    }

    pub(super) fn shuffle(&mut self, ty: Type, operands: &[Value]) -> Span {
        self.permuted(ty, &operands[..2], |this, lane| this.emit.mask_lane(operands[2], lane))
    }

    pub(super) fn reinterpret(&mut self, value: Value, ty: Type) -> Result<Span, Reason> {
        let (from, span) = (self.type_of(value), self.span(value));
        refusals::check_byte_order(self.subject, "bitcast", from)?;
        let source = self.values[span].to_vec();
        Ok(self.values.gather(|regs| self.emit.reinterpret(from, &source, ty, regs)))
    }

    /// `None` if the call does not have the intrinsic's form.
    pub(super) fn permute(&mut self, permutation: Permutation, ty: Type, arguments: &[Value]) -> Option<Span> {
        let (types, results) = (self.types, results_of(self.types, &ty));
        let (element, shape) = types.split_vector(*results.first()?);
        let has_lanes = |this: &Self, value| {
            types.shape(this.type_of(value)).is_some() && types.scalar(this.type_of(value)) == element
        };
        let (lanes, count) = (shape?.lanes, arguments.iter().take_while(|&&it| has_lanes(self, it)).count());
        let (parts, from) = (results.len() as u32, &arguments[..count]);
        if results.iter().any(|&it| it != results[0])
            || (results[0] != ty) != (permutation == Permutation::Deinterleave)
        {
            return None;
        }
        let offset = || self.constant_index(*arguments.get(count)?).map(|offset| offset as u32);
        let moved =
            |this: &mut Self, source: &dyn Fn(u32) -> u32| Some(this.permuted(ty, from, |_, lane| Some(source(lane))));
        match (permutation, count, arguments) {
            (Permutation::Reverse, 1, [_]) => moved(self, &|lane| lanes - 1 - lane),
            (Permutation::Extract, 1, [_, _]) => {
                offset().and_then(|offset| moved(self, &|lane| offset.saturating_add(lane)))
            }
            (Permutation::Insert, 2, &[_, inner, _]) => {
                let (offset, inner) = (offset()?, self.emit.lanes_of(self.type_of(inner)));
                moved(self, &|lane| lane.checked_sub(offset).filter(|&it| it < inner).map_or(lane, |it| lanes + it))
            }
            (Permutation::SpliceLeft | Permutation::SpliceRight, 2, [_, _, _]) => {
                let start = match (permutation, offset()? as i32) {
                    (Permutation::SpliceLeft, offset @ 0..) => offset as u32,
                    (_, offset) => lanes.saturating_sub(offset.unsigned_abs()),
                };
                moved(self, &|lane| start.saturating_add(lane))
            }
            (Permutation::Interleave, 2.., _) if count == arguments.len() => {
                let parts = count as u32;
                moved(self, &|lane| lane % parts * (lanes / parts) + lane / parts)
            }
            (Permutation::Deinterleave, 1, [_]) if parts > 1 => {
                let mut regs = Vec::new();
                for part in 0..parts {
                    let span = self.permuted(results[0], from, |_, lane| Some(lane * parts + part));
                    regs.extend_from_slice(&self.values[span]);
                }
                Some(self.struct_of(ty, regs))
            }
            (Permutation::Compress, _, &[vector, mask, rest]) if lanes <= MAX_COMPRESSED_LANES => {
                let expected = [ty, types.shaped(Type::I1, shape), ty];
                ([vector, mask, rest].map(|it| self.type_of(it)) == expected).then(|| self.compress(vector, mask, rest))
            }
            (Permutation::Steps, 0, []) => {
                let bits = types.int_bits(element)?;
                let steps = (0..lanes).flat_map(|lane| self.emit.int(bits, lane.into()).words).collect();
                Some(self.built_of_scalars(ty, steps))
            }
            (Permutation::ActiveLanes, 0, &[base, end])
                if element == Type::I1 && self.type_of(base) == self.type_of(end) =>
            {
                types.int_bits(self.type_of(base))?;
                let [base, end] = [base, end].map(|it| self.int(it));
                let mask = self.active_lanes(&base, &end, lanes);
                Some(self.built_of_scalars(ty, mask))
            }
            _ => None,
        }
    }

    fn compress(&mut self, vector: Value, mask: Value, rest: Value) -> Span {
        let (lanes, mask, mut result) = (self.scalars(vector), self.scalars(mask), self.scalars(rest));
        let (words, mut next) = (lanes.len() / mask.len(), self.emit.number(Type::I32, 0));
        for (index, (lane, &is_enabled)) in lanes.chunks(words).zip(&mask).enumerate() {
            for (place, own) in result.chunks_mut(words).take(index + 1).zip(0..) {
                let is_next = self.emit.compare_with(IntPredicate::Eq, next, own);
                let goes_here = self.emit.binary(BinaryOp::And, is_enabled, is_next);
                place.iter_mut().zip(lane).for_each(|(word, &new)| *word = self.emit.select(goes_here, new, *word));
            }
            let step = self.emit.resize(is_enabled, 32, Sign::Unsigned);
            next = self.emit.binary(BinaryOp::Add, next, step);
        }
        self.built_of_scalars(self.type_of(vector), result)
    }

    /// Whether `base` plus each lane's number is below `end`, without wrapping.
    fn active_lanes(&mut self, base: &Int, end: &Int, lanes: u32) -> Vec<Reg> {
        let (has_any, left) =
            (self.emit.int_compare(IntPredicate::Ult, base, end), self.emit.int_binary(BinaryOp::Sub, end, base));
        let left = self.emit.int_resize(&left, left.bits.max(32), Sign::Unsigned);
        let is_active = |lane: u32| {
            let lane = self.emit.int(left.bits, lane.into());
            let is_below = self.emit.int_compare(IntPredicate::Ult, &lane, &left);
            self.emit.binary(BinaryOp::And, has_any, is_below)
        };
        (0..lanes).map(is_active).collect()
    }
}
