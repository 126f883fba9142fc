//! Counting and reversing bits. A promoted integer is the case of one word.

use lowerdb_ir::{BinaryOp, IntPredicate, Type};

use crate::legalize::emit::{Emitter, Int, Reg, Sign};

impl Emitter<'_> {
    /// `family` is `ctpop`, `ctlz` or `cttz`. Zero has a count too.
    fn count(&mut self, family: &'static str, word: Reg) -> Reg {
        let width = self.width(word.ty);
        let count = match (family, self.constant(word)) {
            ("ctpop", Some(bits)) => self.number(word.ty, bits.count_ones().into()),
            ("ctlz", Some(bits)) => self.number(word.ty, (bits.leading_zeros() - (64 - width)).into()),
            (_, Some(bits)) => self.number(word.ty, bits.trailing_zeros().min(width).into()),
            ("ctpop", None) => self.intrinsic(family, &[word]),
            (_, None) => {
                let is_zero_poison = self.number(Type::I1, 0);
                self.intrinsic(family, &[word, is_zero_poison])
            }
        };
        at_most(count, width)
    }

    pub(in crate::legalize::emit) fn count_ones(&mut self, int: &Int) -> Reg {
        let mut total = self.number(int.top().ty, 0);
        for word in self.int_clean(int, Sign::Unsigned).words {
            let count = self.count("ctpop", word);
            total = self.binary(BinaryOp::Add, total, count);
        }
        at_most(total, int.bits)
    }

    pub(in crate::legalize::emit) fn leading_zeros(&mut self, int: &Int) -> Reg {
        let (words, width) = (self.int_clean(int, Sign::Unsigned).words, u64::from(self.width(int.top().ty)));
        let above = |index: usize| u64::from(int.bits).wrapping_sub((index as u64 + 1) * width);
        let count = self.last_count("ctlz", words.iter().enumerate().map(|(index, &word)| (word, above(index))));
        at_most(count, int.bits)
    }

    pub(in crate::legalize::emit) fn trailing_zeros(&mut self, int: &Int) -> Reg {
        let (mut words, width) = (int.words.clone(), self.width(int.top().ty));
        if int.top_bits() < width {
            words[int.words.len() - 1] = self.binary_with(BinaryOp::Or, int.top(), 1 << int.top_bits());
        }
        let below = words.iter().enumerate().rev().map(|(index, &word)| (word, index as u64 * u64::from(width)));
        at_most(self.last_count("cttz", below), int.bits)
    }

    /// The count of the last word that is not zero, or else of the first, plus the number that comes with that word.
    fn last_count(&mut self, family: &'static str, words: impl Iterator<Item = (Reg, u64)>) -> Reg {
        let mut result = None;
        for (word, before) in words {
            let count = self.count(family, word);
            let total = self.binary_with(BinaryOp::Add, count, before);
            result = Some(result.map_or(total, |other| {
                let decides = self.compare_with(IntPredicate::Ne, word, 0);
                self.select(decides, total, other)
            }));
        }
        result.expect("an integer has a word")
    }

    /// `family` is `bswap` or `bitreverse`. The spare bits come out lowest, and are shifted out.
    pub(in crate::legalize::emit) fn reversed(&mut self, family: &'static str, int: &Int) -> Int {
        let bits = self.width(int.top().ty) * int.words.len() as u32;
        let whole = Int { bits, words: int.words.iter().rev().map(|&word| self.intrinsic(family, &[word])).collect() };
        Int { bits: int.bits, ..self.int_shift_by(BinaryOp::LShr, &whole, bits - int.bits) }
    }
}

fn at_most(reg: Reg, most: u32) -> Reg {
    Reg { known: reg.known.within(Sign::Unsigned, most.ilog2() + 1), ..reg }
}
