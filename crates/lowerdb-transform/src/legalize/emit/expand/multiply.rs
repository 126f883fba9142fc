//! Long multiplication.

use lowerdb_ir::{BinaryOp, Stem, Type};
use lowerdb_target::WORD_BITS;

use crate::legalize::emit::{Emitter, Reg, Regs, Sign};

/// With more products of two words than this, the rows are added in a loop, so that the code grows linearly.
const MAX_UNROLLED_PRODUCTS: usize = 256;
const HALF: u64 = WORD_BITS as u64 / 2;

impl Emitter<'_> {
    /// As many low words of the product as the factors have.
    pub(super) fn multiply(&mut self, left: &[Reg], right: &[Reg]) -> Regs {
        let (count, zero, factors) = (left.len(), self.number(left[0].ty, 0), self.significant(right));
        let mut product = Regs::from_elem(zero, count);
        if self.significant(left).len() * factors.len() <= MAX_UNROLLED_PRODUCTS && factors.len() * count <= 1 << 16 {
            factors.iter().enumerate().for_each(|(index, &factor)| self.add_row(&mut product[index..], left, factor));
            return product;
        }
        let (mut state, last) = ([&product, left, factors].concat(), self.number(Type::I32, factors.len() as u64 - 1));
        self.repeat(Stem::Multiply, last, &mut state, |emit, state| {
            let (product, rest) = state.split_at_mut(count);
            let (left, factors) = rest.split_at_mut(count);
            emit.add_row(product, left, factors[0]);
            left.rotate_right(1);
            left[0] = zero;
            factors.rotate_left(1);
        });
        state[..count].into()
    }

    fn add_row(&mut self, sum: &mut [Reg], words: &[Reg], factor: Reg) {
        let mut carry = self.number(factor.ty, 0);
        for (total, &word) in sum.iter_mut().zip(words) {
            let (low, mut high) = (self.binary(BinaryOp::Mul, word, factor), self.high_product(word, factor));
            for term in [low, carry] {
                let wraps;
                (*total, wraps) = self.with_carry(BinaryOp::Add, *total, term);
                let one = self.resize(wraps, WORD_BITS, Sign::Unsigned);
                high = self.binary(BinaryOp::Add, high, one);
            }
            carry = high;
        }
    }

    /// The upper word of a product, from those of its halves.
    fn high_product(&mut self, left: Reg, right: Reg) -> Reg {
        if self.size(left, Sign::Unsigned) + self.size(right, Sign::Unsigned) <= WORD_BITS {
            return self.number(left.ty, 0);
        }
        let ([left_low, left_high], [right_low, right_high]) = (self.halves(left), self.halves(right));
        let lowest = self.binary(BinaryOp::Mul, left_low, right_low);
        let [_, carried] = self.halves(lowest);
        let first = self.multiply_add(left_high, right_low, carried);
        let [first_low, first_high] = self.halves(first);
        let second = self.multiply_add(left_low, right_high, first_low);
        let [_, second_high] = self.halves(second);
        let highest = self.multiply_add(left_high, right_high, first_high);
        self.binary(BinaryOp::Add, highest, second_high)
    }

    fn multiply_add(&mut self, left: Reg, right: Reg, term: Reg) -> Reg {
        let product = self.binary(BinaryOp::Mul, left, right);
        self.binary(BinaryOp::Add, product, term)
    }

    /// The lower first, each in a word.
    pub(super) fn halves(&mut self, word: Reg) -> [Reg; 2] {
        [self.binary_with(BinaryOp::And, word, (1 << HALF) - 1), self.binary_with(BinaryOp::LShr, word, HALF)]
    }

    pub(super) fn joined_halves(&mut self, [low, high]: [Reg; 2]) -> Reg {
        let raised = self.binary_with(BinaryOp::Shl, high, HALF);
        self.binary(BinaryOp::Or, raised, low)
    }
}
