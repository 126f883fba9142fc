//! Integers of any width. The basic operations go to promotion or expansion, and the others are made of those.

use lowerdb_ir::{BinaryOp, Flags, IntPredicate, Type};
use lowerdb_target::WORD_BITS;
use smallvec::smallvec;

use super::registers::low_ones;
use super::{Emitter, Reg, Regs, Sign};

/// The bits of the last word that lie beyond `bits` hold anything.
#[derive(Clone, Debug)]
pub(in crate::legalize) struct Int {
    pub bits: u32,
    /// The lowest first.
    pub words: Regs,
}

impl Int {
    pub(super) fn narrow(bits: u32, reg: Reg) -> Self {
        Self { bits, words: smallvec![reg] }
    }

    pub(in crate::legalize) fn is_wide(&self) -> bool {
        self.words.len() > 1
    }

    pub(super) fn top(&self) -> Reg {
        self.words[self.words.len() - 1]
    }

    /// How many bits of the last word count.
    pub(super) fn top_bits(&self) -> u32 {
        (self.bits - 1) % WORD_BITS + 1
    }
}

impl Emitter<'_> {
    /// The type of each word of an integer, for as many lanes as are being computed.
    pub(super) fn word_type(&self, bits: u32) -> Type {
        self.types.shaped(self.register_lane(self.types.int(bits.min(WORD_BITS)), self.shape), self.shape)
    }

    pub(in crate::legalize) fn int_of_words(&mut self, bits: u32, word: impl Fn(u32) -> u64) -> Int {
        let ty = self.word_type(bits);
        Int { bits, words: (0..bits.div_ceil(WORD_BITS)).map(|index| self.number(ty, word(index))).collect() }
    }

    pub(in crate::legalize) fn int(&mut self, bits: u32, value: i64) -> Int {
        self.int_of_words(bits, |index| if index == 0 { value } else { value >> 63 } as u64)
    }

    /// The lowest `count` bits, or all the others.
    pub(super) fn int_of_ones(&mut self, bits: u32, count: u32, is_inverted: bool) -> Int {
        let flip = if is_inverted { u64::MAX } else { 0 };
        self.int_of_words(bits, |index| low_ones(count.saturating_sub(index * WORD_BITS).min(WORD_BITS)) ^ flip)
    }

    /// The least and the greatest integer of `size` bits, in `bits` bits.
    pub(super) fn limits(&mut self, bits: u32, size: u32, sign: Sign) -> [Int; 2] {
        match sign {
            Sign::Unsigned => [self.int(bits, 0), self.int_of_ones(bits, size, false)],
            Sign::Signed => [true, false].map(|is_least| self.int_of_ones(bits, size - 1, is_least)),
        }
    }

    pub(in crate::legalize) fn int_clean(&mut self, int: &Int, sign: Sign) -> Int {
        let mut clean = int.clone();
        clean.words[int.words.len() - 1] = self.clean(int.top(), int.top_bits(), sign);
        clean
    }

    /// `trunc`, or an extension.
    pub(in crate::legalize) fn int_resize(&mut self, int: &Int, bits: u32, sign: Sign) -> Int {
        let (width, count) = (self.width(self.word_type(bits)), bits.div_ceil(WORD_BITS) as usize);
        let mut words: Regs = int.words.iter().take(count).copied().collect();
        let last = words.len() - 1;
        if bits <= int.bits {
            words[last] = self.resize(words[last], width, Sign::Unsigned);
            return Int { bits, words };
        }
        words[last] = self.refit(words[last], int.top_bits(), width, Some(sign));
        if count > words.len() {
            let fill = self.fill(words[last], sign);
            words.resize(count, fill);
        }
        Int { bits, words }
    }

    /// What extends a whole register.
    pub(in crate::legalize) fn fill(&mut self, reg: Reg, sign: Sign) -> Reg {
        match sign {
            Sign::Unsigned => self.number(reg.ty, 0),
            Sign::Signed => self.binary_with(BinaryOp::AShr, reg, (self.width(reg.ty) - 1).into()),
        }
    }

    /// An integer from a register that holds a number without a sign.
    pub(super) fn int_from(&mut self, reg: Reg, bits: u32) -> Int {
        self.int_resize(&Int::narrow(self.width(reg.ty), reg), bits, Sign::Unsigned)
    }

    /// The value as an amount, a count or an index: one that does not fit a word gives poison anyway.
    pub(in crate::legalize) fn low_word(&mut self, int: &Int, sign: Sign) -> Reg {
        self.clean(int.words[0], int.bits.min(WORD_BITS), sign)
    }

    pub(in crate::legalize) fn int_binary(&mut self, op: BinaryOp, left: &Int, right: &Int) -> Int {
        self.int_binary_with(op, Flags::empty(), left, right)
    }

    pub(super) fn int_binary_with(&mut self, op: BinaryOp, flags: Flags, left: &Int, right: &Int) -> Int {
        if left.is_wide() {
            return self.expanded_binary(op, left, right);
        }
        Int::narrow(left.bits, self.promoted_binary(op, flags, left.bits, left.words[0], right.words[0]))
    }

    /// `amount` is a clean register of any width.
    pub(super) fn int_shift(&mut self, op: BinaryOp, int: &Int, amount: Reg) -> Int {
        let amount = self.resize(amount, self.width(int.top().ty), Sign::Unsigned);
        if int.is_wide() {
            return self.expanded_shift(op, int, amount);
        }
        let amount = Reg { known: amount.known.within(Sign::Unsigned, int.bits), ..amount };
        Int::narrow(int.bits, self.promoted_binary(op, Flags::empty(), int.bits, int.words[0], amount))
    }

    pub(super) fn int_shift_by(&mut self, op: BinaryOp, int: &Int, amount: u32) -> Int {
        let amount = self.number(int.top().ty, amount.into());
        self.int_shift(op, int, amount)
    }

    pub(in crate::legalize) fn int_compare(&mut self, predicate: IntPredicate, left: &Int, right: &Int) -> Reg {
        if left.is_wide() {
            return self.expanded_compare(predicate, left, right);
        }
        self.promoted_compare(predicate, left.bits, left.words[0], right.words[0])
    }

    pub(super) fn int_select(&mut self, condition: Reg, yes: &Int, no: &Int) -> Int {
        let words = yes.words.iter().zip(&no.words).map(|(&yes, &no)| self.select(condition, yes, no));
        Int { bits: yes.bits, words: words.collect() }
    }

    pub(super) fn is_negative(&mut self, int: &Int) -> Reg {
        if self.is_clean(int.top(), int.top_bits(), Sign::Signed) {
            return self.compare_with(IntPredicate::Slt, int.top(), 0);
        }
        let sign = self.binary_with(BinaryOp::And, int.top(), 1 << (int.top_bits() - 1));
        self.compare_with(IntPredicate::Ne, sign, 0)
    }

    pub(super) fn int_extreme(&mut self, predicate: IntPredicate, left: &Int, right: &Int) -> Int {
        if left.is_wide() {
            let holds = self.int_compare(predicate, left, right);
            return self.int_select(holds, left, right);
        }
        let [first, second] = [left, right].map(|int| self.low_word(int, Sign::of(predicate)));
        Int::narrow(left.bits, self.extreme(predicate, first, second))
    }

    /// The nearest integer of `bits` bits, which are no more than it has.
    pub(super) fn int_clamp(&mut self, int: &Int, bits: u32, sign: Sign) -> Int {
        if bits == int.bits {
            return int.clone();
        }
        let [least, most] = self.limits(int.bits, bits, sign);
        let raised = if sign == Sign::Signed { self.int_extreme(IntPredicate::Sgt, int, &least) } else { int.clone() };
        let mut clamped = self.int_extreme(sign.less(), &raised, &most);
        if !clamped.is_wide() {
            clamped.words[0].known = clamped.words[0].known.within(sign, bits);
        }
        self.int_resize(&clamped, bits, sign)
    }

    /// Without a sign, so that the least integer has one too.
    pub(super) fn magnitude(&mut self, int: &Int) -> Int {
        if int.is_wide() {
            return self.expanded_magnitude(int).0;
        }
        let (clean, is_poison) = (self.low_word(int, Sign::Signed), self.number(Type::I1, 0));
        let result = self.intrinsic("abs", &[clean, is_poison]);
        Int::narrow(int.bits, Reg { known: result.known.within(Sign::Unsigned, int.bits), ..result })
    }

    /// The result that wraps, and whether it did.
    pub(super) fn overflowing(&mut self, op: BinaryOp, sign: Sign, left: &Int, right: &Int) -> (Int, Reg) {
        if op == BinaryOp::Mul {
            let [wide_left, wide_right] = [left, right].map(|int| self.int_resize(int, 2 * left.bits, sign));
            let exact = self.int_binary(op, &wide_left, &wide_right);
            let result = self.int_resize(&exact, left.bits, sign);
            let back = self.int_resize(&result, exact.bits, sign);
            return (result, self.int_compare(IntPredicate::Ne, &back, &exact));
        }
        let result = self.int_binary(op, left, right);
        let overflows = match (op, sign) {
            (BinaryOp::Shl, _) => {
                let back = self.int_binary(sign.right_shift(), &result, right);
                self.int_compare(IntPredicate::Ne, &back, left)
            }
            (BinaryOp::Add, Sign::Unsigned) => self.int_compare(IntPredicate::Ult, &result, left),
            (_, Sign::Unsigned) => self.int_compare(IntPredicate::Ult, left, right),
            // A sum has another sign than both its terms, and so has a minuend.
            (_, Sign::Signed) => {
                let [sum, first] = if op == BinaryOp::Add { [&result, left] } else { [left, &result] };
                let [one, other] = [first, right].map(|term| self.binary(BinaryOp::Xor, sum.top(), term.top()));
                let both = self.binary(BinaryOp::And, one, other);
                self.is_negative(&Int::narrow(left.top_bits(), both))
            }
        };
        (result, overflows)
    }

    pub(super) fn saturating(&mut self, op: BinaryOp, sign: Sign, left: &Int, right: &Int) -> Int {
        if !left.is_wide() && op != BinaryOp::Shl {
            return Int::narrow(
                left.bits,
                self.promoted_saturating(op, sign, left.bits, left.words[0], right.words[0]),
            );
        }
        let ((result, overflows), [least, most]) =
            (self.overflowing(op, sign, left, right), self.limits(left.bits, left.bits, sign));
        let is_low = match sign {
            Sign::Signed => self.is_negative(left),
            Sign::Unsigned => self.number(overflows.ty, (op == BinaryOp::Sub).into()),
        };
        let limit = self.int_select(is_low, &least, &most);
        self.int_select(overflows, &limit, &result)
    }

    /// `op` is `shl` for `fshl`.
    pub(super) fn funnel(&mut self, op: BinaryOp, high: &Int, low: &Int, amount: &Int) -> Int {
        let (bits, is_left) = (high.bits, op == BinaryOp::Shl);
        let (reduction, by) = if bits.is_power_of_two() { (BinaryOp::And, bits - 1) } else { (BinaryOp::URem, bits) };
        let by = self.int(bits, by.into());
        let amount = self.int_binary(reduction, amount, &by);
        let amount = self.low_word(&amount, Sign::Unsigned);
        let (kept, entering, back) = if is_left { (high, low, BinaryOp::LShr) } else { (low, high, BinaryOp::Shl) };
        let entering = match self.constant(amount) {
            Some(0) => return kept.clone(),
            Some(amount) => self.int_shift_by(back, entering, bits - amount as u32),
            // In two steps, since no shift may be by the whole width.
            None => {
                let (nearer, most) = (self.int_shift_by(back, entering, 1), self.number(amount.ty, (bits - 1).into()));
                let rest = self.binary(BinaryOp::Sub, most, amount);
                self.int_shift(back, &nearer, rest)
            }
        };
        let kept = self.int_shift(op, kept, amount);
        self.int_binary(BinaryOp::Or, &kept, &entering)
    }

    /// -1, 0 or 1, in `bits` bits.
    pub(super) fn three_way(&mut self, sign: Sign, bits: u32, left: &Int, right: &Int) -> Int {
        let [is_less, is_greater] = [sign.less(), sign.less().swapped()].map(|it| self.int_compare(it, left, right));
        let (minus_one, otherwise) = (self.int(bits, -1), self.int_from(is_greater, bits));
        self.int_select(is_less, &minus_one, &otherwise)
    }

    /// A product or quotient of numbers with `scale` bits after the point.
    pub(super) fn fixed_point(&mut self, op: BinaryOp, sign: Sign, operands: [&Int; 2], scale: u32) -> Int {
        let [left, right] = operands.map(|int| self.int_resize(int, 2 * int.bits, sign));
        if op == BinaryOp::Mul {
            let product = self.int_binary(op, &left, &right);
            return self.int_shift_by(sign.right_shift(), &product, scale);
        }
        let scaled = self.int_shift_by(BinaryOp::Shl, &left, scale);
        self.int_binary(op, &scaled, &right)
    }
}
