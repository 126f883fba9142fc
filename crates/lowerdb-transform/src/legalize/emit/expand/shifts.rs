//! Shifts of several words.

use lowerdb_ir::{BinaryOp, IntPredicate};
use lowerdb_target::WORD_BITS;

use crate::legalize::emit::{Emitter, Int, Reg, Regs, Sign};

impl Emitter<'_> {
    /// Any amount gives some value, and none gives poison.
    pub(in crate::legalize::emit) fn expanded_shift(&mut self, op: BinaryOp, int: &Int, amount: Reg) -> Int {
        let sign = if op == BinaryOp::AShr { Sign::Signed } else { Sign::Unsigned };
        // The words are put in the order in which bits move towards the front.
        let mut words = match op {
            BinaryOp::Shl => int.words.iter().rev().copied().collect(),
            _ => self.int_clean(int, sign).words,
        };
        let fill = self.fill(words[words.len() - 1], sign);
        let within_word = self.binary_with(BinaryOp::And, amount, (WORD_BITS - 1).into());
        words = self.shift_bits(op, &words, within_word);
        for distance in (0..).map(|power| 1 << power).take_while(|&distance| distance < int.words.len()) {
            let bit = self.binary_with(BinaryOp::And, amount, distance as u64 * u64::from(WORD_BITS));
            let moves = self.compare_with(IntPredicate::Ne, bit, 0);
            for index in 0..words.len() {
                words[index] = self.select(moves, words.get(index + distance).copied().unwrap_or(fill), words[index]);
            }
        }
        if op == BinaryOp::Shl {
            words.reverse();
        }
        Int { bits: int.bits, words }
    }

    /// By less than a word. Each word takes bits from the one after it.
    fn shift_bits(&mut self, op: BinaryOp, words: &[Reg], amount: Reg) -> Regs {
        let (forth, back) = if op == BinaryOp::Shl { (op, BinaryOp::LShr) } else { (BinaryOp::LShr, BinaryOp::Shl) };
        let mut shifted = Regs::new();
        for pair in words.windows(2) {
            let entering = match self.constant(amount) {
                Some(0) => return words.into(),
                Some(amount) => self.binary_with(back, pair[1], u64::from(WORD_BITS) - amount),
                // In two steps, since no shift may be by a whole word.
                None => {
                    let nearer = self.binary_with(back, pair[1], 1);
                    let rest = self.binary_with(BinaryOp::Xor, amount, (WORD_BITS - 1).into());
                    self.binary(back, nearer, rest)
                }
            };
            let kept = self.binary(forth, pair[0], amount);
            shifted.push(self.binary(BinaryOp::Or, kept, entering));
        }
        shifted.push(self.binary(op, words[words.len() - 1], amount));
        shifted
    }
}
