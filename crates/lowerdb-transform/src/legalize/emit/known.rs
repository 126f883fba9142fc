//! What is known of the high bits of an integer register.
//!
//! It holds in each lane whose value in the source is not poison. So it belongs to one use of an instruction, not to
//! the instruction, and `freeze` forgets it.

use lowerdb_ir::{BinaryOp, CastOp, IntPredicate};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::legalize) enum Sign {
    Unsigned,
    Signed,
}

impl Sign {
    pub(in crate::legalize) fn of(predicate: IntPredicate) -> Self {
        if predicate >= IntPredicate::Sgt { Self::Signed } else { Self::Unsigned }
    }

    pub(in crate::legalize) fn choose<T>(self, unsigned: T, signed: T) -> T {
        if self == Self::Signed { signed } else { unsigned }
    }

    pub(in crate::legalize) fn extension(self) -> CastOp {
        self.choose(CastOp::ZExt, CastOp::SExt)
    }

    pub(in crate::legalize) fn division(self) -> BinaryOp {
        self.choose(BinaryOp::UDiv, BinaryOp::SDiv)
    }

    pub(in crate::legalize) fn right_shift(self) -> BinaryOp {
        self.choose(BinaryOp::LShr, BinaryOp::AShr)
    }

    pub(in crate::legalize) fn less(self) -> IntPredicate {
        self.choose(IntPredicate::Ult, IntPredicate::Slt)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::legalize) struct Known {
    /// By [`Sign`]: the register is the extension of so many low bits.
    sizes: [u8; 2],
    /// By [`Sign`]: it is a `trunc` which that extension undoes.
    is_lossless: [bool; 2],
}

impl Known {
    pub(in crate::legalize) const NOTHING: Self = Self { sizes: [u8::MAX; 2], is_lossless: [false; 2] };

    fn new(unsigned: u32, signed: u32) -> Self {
        Self { sizes: [unsigned, signed].map(|size| size.min(u8::MAX.into()) as u8), ..Self::NOTHING }
    }

    /// `value` has no bits beyond `width`.
    pub(in crate::legalize) fn of_constant(value: u64, width: u32) -> Self {
        let signed = (value << (64 - width)) as i64 >> (64 - width);
        Self::new(64 - value.leading_zeros(), 65 - (signed ^ signed >> 63).leading_zeros())
    }

    /// How many low bits of a register of `width` give all of it by extension.
    #[inline]
    pub(in crate::legalize) fn size(self, sign: Sign, width: u32) -> u32 {
        let [unsigned, signed] = self.sizes.map(u32::from);
        sign.choose(unsigned, signed.min(unsigned + 1)).min(width)
    }

    /// The same, and that the register is the extension of so many bits.
    pub(in crate::legalize) fn within(mut self, sign: Sign, size: u32) -> Self {
        let own = &mut self.sizes[sign as usize];
        *own = u32::from(*own).min(size) as u8;
        self
    }

    /// What holds for both.
    pub(in crate::legalize) fn either(self, other: Self) -> Self {
        let size = |sign| self.size(sign, u32::MAX).max(other.size(sign, u32::MAX));
        Self::new(size(Sign::Unsigned), size(Sign::Signed))
    }

    /// What holds for a copy that another instruction makes.
    pub(in crate::legalize) fn copied(self) -> Self {
        Self { sizes: self.sizes, ..Self::NOTHING }
    }

    pub(in crate::legalize) fn is_lossless(self, sign: Sign) -> bool {
        self.is_lossless[sign as usize]
    }

    /// `is_direct` says whether the new `trunc` has this register for its operand.
    pub(in crate::legalize) fn truncated(self, from: u32, to: u32, is_direct: bool) -> Self {
        let fits = [Sign::Unsigned, Sign::Signed].map(|sign| self.size(sign, from) <= to);
        Self { is_lossless: fits.map(|fits| fits && is_direct), ..self }
    }

    pub(in crate::legalize) fn extended(self, sign: Sign, from: u32) -> Self {
        let (unsigned, signed) = (self.size(Sign::Unsigned, from), self.size(Sign::Signed, from));
        match sign {
            Sign::Signed if unsigned == from => Self::new(u32::MAX, signed),
            _ => Self::new(unsigned, u32::MAX),
        }
    }

    /// `amount` is the right operand, if that is a constant.
    pub(in crate::legalize) fn of_binary(
        op: BinaryOp,
        [left, right]: [Self; 2],
        amount: Option<u64>,
        width: u32,
    ) -> Self {
        let [ua, ub] = [left, right].map(|it| it.size(Sign::Unsigned, width));
        let [sa, sb] = [left, right].map(|it| it.size(Sign::Signed, width));
        let amount = amount.map(|amount| amount.min(width.into()) as u32);
        let lowered = |size: u32| size.saturating_sub(amount.unwrap_or(0));
        match op {
            BinaryOp::And => Self::new(ua.min(ub), sa.max(sb)),
            BinaryOp::Or | BinaryOp::Xor => Self::new(ua.max(ub), sa.max(sb)),
            BinaryOp::Add => Self::new(ua.max(ub) + 1, sa.max(sb) + 1),
            BinaryOp::Sub => Self::new(width, sa.max(sb) + 1),
            BinaryOp::Mul => Self::new(ua + ub, sa + sb),
            BinaryOp::Shl => amount.map_or(Self::NOTHING, |amount| Self::new(ua + amount, sa + amount)),
            BinaryOp::LShr => Self::new(lowered(ua), width),
            BinaryOp::AShr => Self::new(if ua < width { lowered(ua) } else { width }, lowered(sa).max(1)),
            BinaryOp::UDiv => Self::new(ua, width),
            BinaryOp::URem => Self::new(ua.min(ub), width),
            BinaryOp::SRem => Self::new(width, sa.min(sb)),
            _ => Self::NOTHING,
        }
        .for_width(width)
    }

    /// Forgets the sizes that say nothing of a register of `width`, since they would of a wider one.
    pub(in crate::legalize) fn for_width(self, width: u32) -> Self {
        Self { sizes: self.sizes.map(|size| if u32::from(size) < width { size } else { u8::MAX }), ..self }
    }
}
