//! Long division: by the cheapest way that what is known of the operands allows.

use lowerdb_ir::{BinaryOp, IntPredicate, Stem, Value};
use lowerdb_target::WORD_BITS;
use rustc_hash::FxHashMap;

use crate::legalize::emit::{Emitter, Int, Reg, Regs, Sign};

/// The quotient and remainder of each loop, by its epoch and operands, since a program often asks for both.
pub(in crate::legalize::emit) type Divisions = FxHashMap<(u32, Vec<Value>), [Regs; 2]>;

impl Emitter<'_> {
    pub(super) fn divide(&mut self, op: BinaryOp, left: &Int, right: &Int) -> Int {
        let which = usize::from(matches!(op, BinaryOp::URem | BinaryOp::SRem));
        if matches!(op, BinaryOp::UDiv | BinaryOp::URem) {
            let [left, right] = [left, right].map(|int| self.int_clean(int, Sign::Unsigned));
            return self.divide_clean(&left, &right, which);
        }
        let [(left, left_sign), (right, right_sign)] = [left, right].map(|int| self.expanded_magnitude(int));
        let result = self.divide_clean(&left, &right, which);
        let sign = if op == BinaryOp::SDiv { self.binary(BinaryOp::Xor, left_sign, right_sign) } else { left_sign };
        self.negate_if(&result, sign)
    }

    /// `which` is 0 for the quotient and 1 for the remainder.
    fn divide_clean(&mut self, left: &Int, right: &Int, which: usize) -> Int {
        if let Some(power) = self.logarithm(right) {
            let mask = self.int_of_ones(left.bits, power, false);
            return if which == 0 {
                self.int_shift_by(BinaryOp::LShr, left, power)
            } else {
                self.int_binary(BinaryOp::And, left, &mask)
            };
        }
        let (dividend, divisor) = (self.significant(&left.words), self.significant(&right.words));
        let count = dividend.len().max(divisor.len());
        let results = match *divisor {
            [divisor] if count == 1 || self.size(divisor, Sign::Unsigned) <= WORD_BITS / 2 => {
                self.divide_by_digit(dividend, divisor)
            }
            _ => self.divide_in_loop(&left.words[..count], &right.words[..count]),
        };
        let mut result = Int { bits: left.bits, words: results[which].clone() };
        result.words.resize(left.words.len(), self.number(left.top().ty, 0));
        result.words[left.words.len() - 1].known = result.top().known.within(Sign::Unsigned, left.top_bits());
        result
    }

    /// Of a constant power of two.
    fn logarithm(&self, int: &Int) -> Option<u32> {
        let (&top, lower) = self.significant(&int.words).split_last()?;
        let top = self.constant(top).filter(|top| top.is_power_of_two())?;
        lower.iter().all(|&word| self.constant(word) == Some(0)).then(|| top.ilog2() + WORD_BITS * lower.len() as u32)
    }

    /// Below the highest word, it goes by half words: a remainder and the next half then fit one word.
    fn divide_by_digit(&mut self, dividend: &[Reg], divisor: Reg) -> [Regs; 2] {
        let (mut quotient, top) = (Regs::from_slice(dividend), dividend.len() - 1);
        let mut remainder = self.binary(BinaryOp::URem, dividend[top], divisor);
        quotient[top] = self.binary(BinaryOp::UDiv, dividend[top], divisor);
        for word in quotient[..top].iter_mut().rev() {
            let mut halves = self.halves(*word);
            for half in halves.iter_mut().rev() {
                let part = self.joined_halves([*half, remainder]);
                *half = self.binary(BinaryOp::UDiv, part, divisor);
                remainder = self.binary(BinaryOp::URem, part, divisor);
            }
            *word = self.joined_halves(halves);
        }
        [quotient, [remainder][..].into()]
    }

    /// One round for each bit that the quotient may have.
    fn divide_in_loop(&mut self, dividend: &[Reg], divisor: &[Reg]) -> [Regs; 2] {
        let key = (self.epoch, dividend.iter().chain(divisor).map(|word| word.value).collect());
        if let Some(results) = self.divisions.get(&key) {
            return results.clone();
        }
        let (count, zero) = (dividend.len(), self.number(dividend[0].ty, 0));
        let int = |words: &[Reg]| Int { bits: count as u32 * WORD_BITS, words: words.into() };
        // A poison dividend gives poison, but a branch on it would be undefined.
        let [dividend, divisor] =
            [dividend, divisor].map(|words| int(&words.iter().map(|&word| self.freeze(word)).collect::<Regs>()));
        let [least, most] = [&dividend, &divisor].map(|int| self.leading_zeros(int));
        let distance = self.binary(BinaryOp::Sub, most, least);
        let distance = self.extreme(IntPredicate::Sgt, distance, zero);
        let aligned = self.int_shift(BinaryOp::Shl, &divisor, distance);
        let last = self.resize(distance, 32, Sign::Unsigned);

        let mut state = [&vec![zero; count][..], &dividend.words, &aligned.words].concat();
        self.repeat(Stem::Divide, last, &mut state, |emit, state| {
            let [quotient, remainder, divisor] = [0, 1, 2].map(|index| int(&state[index * count..][..count]));
            let fits = emit.int_compare(IntPredicate::Uge, &remainder, &divisor);
            let reduced = emit.int_binary(BinaryOp::Sub, &remainder, &divisor);
            let remainder = emit.int_select(fits, &reduced, &remainder);
            let (doubled, bit) = (emit.int_shift_by(BinaryOp::Shl, &quotient, 1), emit.int_from(fits, quotient.bits));
            let quotient = emit.int_binary(BinaryOp::Or, &doubled, &bit);
            let divisor = emit.int_shift_by(BinaryOp::LShr, &divisor, 1);
            state.copy_from_slice(&[&quotient.words[..], &remainder.words, &divisor.words].concat());
        });
        let results = [0, 1].map(|index| Regs::from_slice(&state[index * count..][..count]));
        self.divisions.insert(key, results.clone());
        results
    }
}
