//! The results that an operation can have on ranges. A result that is poison need not be covered.

use lowerdb_ir::{BinaryOp, CastOp, Flags, IntPredicate};

use super::{IntRange, signed_limits, unsigned_max};

/// The least and greatest of some results, unless one is past 128 bits.
fn extremes<T: Ord + Copy>(results: [Option<T>; 4]) -> Option<(T, T)> {
    let first = results[0]?;
    results.into_iter().try_fold((first, first), |(min, max), result| Some((min.min(result?), max.max(result?))))
}

/// An operation that is monotonic in each operand has its extremes at the corners.
fn corners<T: Ord + Copy, U: Copy>(left: (T, T), right: (U, U), op: impl Fn(T, U) -> Option<T>) -> Option<(T, T)> {
    extremes([op(left.0, right.0), op(left.0, right.1), op(left.1, right.0), op(left.1, right.1)])
}

/// All ones up to the highest bit that is set.
fn fill(value: u128) -> u128 {
    u128::MAX.checked_shr(value.leading_zeros()).unwrap_or(0)
}

impl IntRange {
    pub fn binary(self, op: BinaryOp, flags: Flags, other: Self) -> Option<Self> {
        let bits = self.bits;
        let ((low, high), (other_low, other_high)) = (self.unsigned_bounds(), other.unsigned_bounds());
        let unsigned = |low, high| Some(Self::new(bits, low, high));
        let both_single = self.as_single().zip(other.as_single());
        match op {
            BinaryOp::Add => {
                let exact = (
                    Some((low.saturating_add(other_low), high.checked_add(other_high))),
                    self.signed_corners(other, i128::checked_add),
                );
                self.offset(other.first, other.span()).intersection(Self::fit(bits, flags, exact)?)
            }
            BinaryOp::Sub => {
                // Below zero, only `nuw` says anything.
                let unsigned = flags
                    .contains(Flags::NUW)
                    .then(|| (low.saturating_sub(other_high), Some(high.saturating_sub(other_low))));
                let exact = (unsigned, self.signed_corners(other, i128::checked_sub));
                self.offset(other.last.wrapping_neg(), other.span()).intersection(Self::fit(bits, flags, exact)?)
            }
            BinaryOp::Mul => {
                let unsigned = Some((low.saturating_mul(other_low), high.checked_mul(other_high)));
                Self::fit(bits, flags, (unsigned, self.signed_corners(other, i128::checked_mul)))
            }
            BinaryOp::Shl => {
                let (least, most) = other.shift_amounts()?;
                let unsigned = Some((low.saturating_mul(1 << least), high.checked_mul(1 << most)));
                let signed =
                    corners(self.signed_bounds(), (least, most), |value, by| value.checked_mul(2i128.checked_pow(by)?));
                Self::fit(bits, flags, (unsigned, signed))
            }
            BinaryOp::LShr => other.shift_amounts().and_then(|(least, most)| unsigned(low >> most, high >> least)),
            BinaryOp::AShr => {
                let (min, max) = corners(self.signed_bounds(), other.shift_amounts()?, |value, by| Some(value >> by))?;
                Some(Self::signed(bits, min, max))
            }
            BinaryOp::UDiv => unsigned(low.checked_div(other_high)?, high / other_low.max(1)),
            BinaryOp::URem if high < other_low => Some(self),
            BinaryOp::URem => match both_single {
                Some((left, right)) => Some(Self::single(bits, left.checked_rem(right)?)),
                None => unsigned(0, high.min(other_high.checked_sub(1)?)),
            },
            BinaryOp::SDiv => {
                let (min, max) = other.signed_bounds();
                let divisors = [(min, max.min(-1)), (min.max(1), max)].into_iter().filter(|(min, max)| min <= max);
                let quotients = divisors.map(|divisors| corners(self.signed_bounds(), divisors, i128::checked_div));
                quotients.filter_map(|signed| Self::fit(bits, Flags::NSW, (None, signed))).reduce(Self::union)
            }
            BinaryOp::SRem => {
                let ((min, max), divisors) = (self.signed_bounds(), other.signed_bounds());
                let reach = divisors.0.unsigned_abs().max(divisors.1.unsigned_abs()).checked_sub(1)? as i128;
                Some(Self::signed(bits, min.clamp(-reach, 0), max.clamp(0, reach)))
            }
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor if let Some((left, right)) = both_single => {
                let result = match op {
                    BinaryOp::And => left & right,
                    BinaryOp::Or => left | right,
                    _ => left ^ right,
                };
                Some(Self::single(bits, result))
            }
            BinaryOp::And if other.as_single().is_some_and(|mask| fill(high) & !mask == 0) => Some(self),
            BinaryOp::And => unsigned(0, high.min(other_high)),
            BinaryOp::Or => {
                let any =
                    Self::new(bits, low.max(other_low), fill(high | other_high).min(high.saturating_add(other_high)));
                if !flags.contains(Flags::DISJOINT) {
                    return Some(any);
                }
                any.intersection(self.binary(BinaryOp::Add, Flags::NUW | Flags::NSW, other)?)
            }
            BinaryOp::Xor if other_low == unsigned_max(bits) => unsigned(!self.last, !self.first),
            BinaryOp::Xor => unsigned(0, fill(high | other_high)),
            BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv | BinaryOp::FRem => {
                Some(Self::full(bits))
            }
        }
    }

    /// `trunc`, `zext` or `sext` to a width.
    pub fn cast(self, op: CastOp, flags: Flags, bits: u32) -> Option<Self> {
        let mut source = self;
        match op {
            CastOp::Trunc => {
                if flags.contains(Flags::NUW) {
                    source = source.intersection(Self::new(self.bits, 0, unsigned_max(bits)))?;
                }
                if flags.contains(Flags::NSW) {
                    source =
                        source.intersection(Self::signed(self.bits, signed_limits(bits).0, signed_limits(bits).1))?;
                }
                Some(if source.span() < unsigned_max(bits) {
                    Self::new(bits, source.first, source.last)
                } else {
                    Self::full(bits)
                })
            }
            CastOp::ZExt => {
                if flags.contains(Flags::NNEG) {
                    source = source.satisfying(IntPredicate::Sge, Self::single(self.bits, 0))?;
                }
                Self::cover(bits, source.pieces())
            }
            CastOp::SExt => Some(Self::signed(bits, self.signed_bounds().0, self.signed_bounds().1)),
            _ => Some(Self::full(bits)),
        }
    }

    /// `self` where `self predicate other` holds, else `other`: a minimum or maximum.
    pub fn choose(self, predicate: IntPredicate, other: Self) -> Option<Self> {
        let sides = [self.satisfying(predicate, other), other.satisfying(predicate.negated().swapped(), self)];
        sides.into_iter().flatten().reduce(Self::union)
    }

    /// `llvm.abs`, which leaves the most negative value as it is.
    pub fn absolute(self) -> Self {
        let (min, max) = self.signed_bounds();
        let nearest = 0.clamp(min, max).unsigned_abs();
        Self::new(self.bits, nearest, min.unsigned_abs().max(max.unsigned_abs()))
    }

    pub fn count_ones(self) -> Self {
        let (low, high) = self.unsigned_bounds();
        Self::new(self.bits, low.min(1), fill(high).count_ones().into())
    }

    pub fn leading_zeros(self) -> Self {
        let (low, high) = self.unsigned_bounds();
        let zeros = |value: u128| u128::from(value.leading_zeros() - (128 - self.bits));
        Self::new(self.bits, zeros(high), zeros(low))
    }

    pub fn trailing_zeros(self) -> Self {
        let (low, high) = self.unsigned_bounds();
        Self::new(self.bits, 0, if low == 0 { self.bits } else { high.ilog2() }.into())
    }

    /// Every sum of a value and one of `start` to `start + span`.
    fn offset(self, start: u128, span: u128) -> Self {
        let first = self.first.wrapping_add(start);
        match self.span().checked_add(span).filter(|&span| span < unsigned_max(self.bits)) {
            Some(span) => Self::new(self.bits, first, first.wrapping_add(span)),
            None => Self::full(self.bits),
        }
    }

    fn signed_corners(self, other: Self, op: fn(i128, i128) -> Option<i128>) -> Option<(i128, i128)> {
        corners(self.signed_bounds(), other.signed_bounds(), op)
    }

    /// A larger amount gives poison.
    fn shift_amounts(self) -> Option<(u32, u32)> {
        let valid = self.pieces().into_iter().filter(|piece| piece.0 < self.bits.into());
        let (least, most) = valid.reduce(|first, second| (first.0, second.1))?;
        Some((least as u32, most.min(u128::from(self.bits) - 1) as u32))
    }

    /// The range of a result whose exact unsigned and signed bounds are given, where they are known. A bound that does
    /// not fit says nothing, unless a flag makes the values past it poison.
    fn fit(bits: u32, flags: Flags, (unsigned, signed): Exact) -> Option<Self> {
        let (max, (signed_min, signed_max)) = (unsigned_max(bits), signed_limits(bits));
        let unsigned = match unsigned {
            Some((low, Some(high))) if high <= max => Self::new(bits, low, high),
            Some((low, _)) if flags.contains(Flags::NUW) => Self::new(bits, Some(low).filter(|&low| low <= max)?, max),
            _ => Self::full(bits),
        };
        let signed = match signed {
            Some((min, max)) if flags.contains(Flags::NSW) || (signed_min <= min && max <= signed_max) => {
                let (min, max) = (min.max(signed_min), max.min(signed_max));
                (min <= max).then(|| Self::signed(bits, min, max))?
            }
            _ => Self::full(bits),
        };
        unsigned.intersection(signed)
    }
}

/// The bounds of a result before it wraps: unsigned, where the upper may be past 128 bits, and signed.
type Exact = (Option<(u128, Option<u128>)>, Option<(i128, i128)>);
