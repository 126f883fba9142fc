//! Expansion: an integer in several words. Nothing here calls a library.

mod counts;
mod divide;
mod multiply;
mod shifts;

use lowerdb_ir::{BinaryOp, IntPredicate, Op};
use lowerdb_target::WORD_BITS;

use super::{Emitter, Int, Reg, Regs, Sign};
pub(super) use divide::Divisions;

impl Emitter<'_> {
    pub(super) fn expanded_binary(&mut self, op: BinaryOp, left: &Int, right: &Int) -> Int {
        let words = match op {
            BinaryOp::Add | BinaryOp::Sub => self.carrying(op, &left.words, &right.words),
            BinaryOp::Mul => self.multiply(&left.words, &right.words),
            BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem => return self.divide(op, left, right),
            BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => return self.expanded_shift(op, left, right.words[0]),
            _ => left.words.iter().zip(&right.words).map(|(&left, &right)| self.binary(op, left, right)).collect(),
        };
        Int { bits: left.bits, words }
    }

    /// The sum or difference of two words, and whether it wrapped.
    fn with_carry(&mut self, op: BinaryOp, left: Reg, right: Reg) -> (Reg, Reg) {
        let result = self.binary(op, left, right);
        let has_room = [left, right].iter().all(|&it| self.size(it, Sign::Unsigned) < WORD_BITS);
        let [less, more] = match op {
            BinaryOp::Add if has_room || result.value == right.value => [result, result],
            BinaryOp::Add => [result, left],
            _ => [left, right],
        };
        (result, self.compare(IntPredicate::Ult, less, more))
    }

    fn carrying(&mut self, op: BinaryOp, left: &[Reg], right: &[Reg]) -> Regs {
        let mut carry = self.number(left[0].ty, 0);
        let step = |(&left, &right)| {
            let (partial, first) = self.with_carry(op, left, right);
            let (word, second) = self.with_carry(op, partial, carry);
            let either = self.binary(BinaryOp::Or, first, second);
            carry = self.resize(either, WORD_BITS, Sign::Unsigned);
            word
        };
        left.iter().zip(right).map(step).collect()
    }

    pub(super) fn expanded_compare(&mut self, predicate: IntPredicate, left: &Int, right: &Int) -> Reg {
        let [left, right] = [left, right].map(|int| self.int_clean(int, Sign::of(predicate)));
        let (mut holds, top) = (self.compare(unsigned(predicate), left.words[0], right.words[0]), left.words.len() - 1);
        for (index, (&left, &right)) in left.words.iter().zip(&right.words).enumerate().skip(1) {
            let own = if index == top { predicate } else { unsigned(predicate) };
            holds = match (predicate, self.constant(holds)) {
                (IntPredicate::Eq | IntPredicate::Ne, _) => {
                    let also = self.compare(own, left, right);
                    self.binary(if predicate == IntPredicate::Eq { BinaryOp::And } else { BinaryOp::Or }, holds, also)
                }
                (_, Some(if_equal)) => self.compare(with_equality(own, if_equal == 1), left, right),
                (_, None) => {
                    let [is_equal, decides] = [IntPredicate::Eq, own].map(|it| self.compare(it, left, right));
                    self.select(is_equal, holds, decides)
                }
            };
        }
        holds
    }

    /// The words up to the last that may not be zero, and at least one.
    fn significant<'w>(&self, words: &'w [Reg]) -> &'w [Reg] {
        &words[..=words.iter().rposition(|&word| self.constant(word) != Some(0)).unwrap_or(0)]
    }

    /// Negates an integer if `mask` is all ones, and leaves it if that is zero.
    pub(super) fn negate_if(&mut self, int: &Int, mask: Reg) -> Int {
        let flipped: Regs = int.words.iter().map(|&word| self.binary(BinaryOp::Xor, word, mask)).collect();
        Int { bits: int.bits, words: self.carrying(BinaryOp::Sub, &flipped, &vec![mask; flipped.len()]) }
    }

    /// Also gives a word full of the sign.
    pub(super) fn expanded_magnitude(&mut self, int: &Int) -> (Int, Reg) {
        let mut clean = self.int_clean(int, Sign::Signed);
        let mask = self.fill(clean.top(), Sign::Signed);
        // The magnitude of an extended number needs none of the words that extend it.
        while let [.., below, top] = clean.words[..]
            && let Some((Op::Binary(BinaryOp::AShr, _), &[from, _])) = self.definition(top.value)
            && top.value == mask.value
            && (below.value == top.value || below.value == from)
        {
            clean.words.pop();
        }
        let (mut magnitude, zero) = (self.negate_if(&clean, mask), self.number(mask.ty, 0));
        magnitude.words.resize(int.words.len(), zero);
        let top = magnitude.words.len() - 1;
        magnitude.words[top].known = magnitude.top().known.within(Sign::Unsigned, int.top_bits());
        (magnitude, mask)
    }
}

fn unsigned(predicate: IntPredicate) -> IntPredicate {
    match predicate {
        IntPredicate::Sgt => IntPredicate::Ugt,
        IntPredicate::Sge => IntPredicate::Uge,
        IntPredicate::Slt => IntPredicate::Ult,
        IntPredicate::Sle => IntPredicate::Ule,
        other => other,
    }
}

/// The same order, which holds for equal words or does not.
fn with_equality(predicate: IntPredicate, holds: bool) -> IntPredicate {
    let is_strict = matches!(unsigned(predicate), IntPredicate::Ult | IntPredicate::Ugt);
    if is_strict == holds { predicate.swapped().negated() } else { predicate }
}
