//! Sets of integers of one width, as an interval that may wrap around.

mod arithmetic;
#[cfg(test)]
mod tests;

use lowerdb_ir::{IntPredicate, Integer};
use smallvec::{SmallVec, smallvec};

/// The values from `first` up to and with `last`, counting past the maximum to 0 if need be. Never empty: an operation
/// that leaves no value gives `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntRange {
    bits: u32,
    first: u128,
    last: u128,
}

/// Unsigned intervals with inclusive bounds.
type Pieces = SmallVec<[(u128, u128); 4]>;

fn unsigned_max(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

fn signed_limits(bits: u32) -> (i128, i128) {
    (i128::MIN >> (128 - bits), i128::MAX >> (128 - bits))
}

impl IntRange {
    /// Wider integers get no facts.
    pub const MAX_BITS: u32 = 128;

    /// Both ends are taken modulo the width.
    pub fn new(bits: u32, first: u128, last: u128) -> Self {
        let mask = unsigned_max(bits);
        if last.wrapping_sub(first) & mask == mask {
            Self::full(bits)
        } else {
            Self { bits, first: first & mask, last: last & mask }
        }
    }

    pub fn full(bits: u32) -> Self {
        Self { bits, first: 0, last: unsigned_max(bits) }
    }

    pub fn single(bits: u32, value: u128) -> Self {
        Self::new(bits, value, value)
    }

    fn signed(bits: u32, min: i128, max: i128) -> Self {
        Self::new(bits, min as u128, max as u128)
    }

    /// As LLVM writes a range: `high` is excluded, and equal bounds leave nothing.
    pub fn half_open(bits: u32, low: &Integer, high: &Integer) -> Option<Self> {
        let (low, high) = (low.low_bits(bits), high.low_bits(bits));
        (low != high).then(|| Self::new(bits, low, high.wrapping_sub(1)))
    }

    /// The inverse of [`IntRange::half_open`], for any range but the full one.
    pub fn to_half_open(self) -> [Integer; 2] {
        [self.first, self.last.wrapping_add(1)].map(|bound| self.sign_extend(bound).into())
    }

    pub fn bits(self) -> u32 {
        self.bits
    }

    pub fn is_full(self) -> bool {
        self == Self::full(self.bits)
    }

    pub fn as_single(self) -> Option<u128> {
        (self.first == self.last).then_some(self.first)
    }

    /// One less than the number of values.
    fn span(self) -> u128 {
        self.last.wrapping_sub(self.first) & unsigned_max(self.bits)
    }

    pub fn contains(self, value: u128) -> bool {
        value.wrapping_sub(self.first) & unsigned_max(self.bits) <= self.span()
    }

    /// Whether it holds both the unsigned maximum and 0 without being full, as the signed values around 0 do.
    pub fn wraps(self) -> bool {
        self.first > self.last
    }

    /// Whether it holds both the signed maximum and the signed minimum.
    pub fn wraps_signed(self) -> bool {
        self.sign_extend(self.first) > self.sign_extend(self.last)
    }

    /// The least and greatest value, read as unsigned.
    pub fn unsigned_bounds(self) -> (u128, u128) {
        if self.wraps() { (0, unsigned_max(self.bits)) } else { (self.first, self.last) }
    }

    /// The least and greatest value, read as signed.
    pub fn signed_bounds(self) -> (i128, i128) {
        if self.wraps_signed() {
            signed_limits(self.bits)
        } else {
            (self.sign_extend(self.first), self.sign_extend(self.last))
        }
    }

    fn sign_extend(self, value: u128) -> i128 {
        (value as i128) << (128 - self.bits) >> (128 - self.bits)
    }

    fn pieces(self) -> Pieces {
        if self.wraps() {
            smallvec![(0, self.last), (self.first, unsigned_max(self.bits))]
        } else {
            smallvec![(self.first, self.last)]
        }
    }

    /// The least range around the pieces: all but the widest gap between them. A tie goes to the one that does not wrap.
    fn cover(bits: u32, mut pieces: Pieces) -> Option<Self> {
        pieces.sort_unstable();
        let (min, max) = (pieces.first()?.0, pieces.iter().map(|piece| piece.1).max()?);
        let (mut best, mut reached) = (Self::new(bits, min, max), pieces[0].1);
        for (first, last) in pieces {
            if first > reached && Self::new(bits, first, reached).span() < best.span() {
                best = Self::new(bits, first, reached);
            }
            reached = reached.max(last);
        }
        Some(best)
    }

    pub fn union(self, other: Self) -> Self {
        Self::cover(self.bits, self.pieces().into_iter().chain(other.pieces()).collect()).unwrap_or(self)
    }

    /// The least range around the common values.
    pub fn intersection(self, other: Self) -> Option<Self> {
        if !self.wraps() && !other.wraps() {
            let (first, last) = (self.first.max(other.first), self.last.min(other.last));
            return (first <= last).then_some(Self { first, last, ..self });
        }
        let pairs = self
            .pieces()
            .into_iter()
            .flat_map(|a| other.pieces().into_iter().map(move |b| (a.0.max(b.0), a.1.min(b.1))));
        Self::cover(self.bits, pairs.filter(|(first, last)| first <= last).collect())
    }

    /// The values of this range for which `value predicate other` can hold.
    pub fn satisfying(self, predicate: IntPredicate, other: Self) -> Option<Self> {
        let (bits, (low, high), (signed_low, signed_high)) =
            (self.bits, other.unsigned_bounds(), other.signed_bounds());
        let (max, (signed_min, signed_max)) = (unsigned_max(bits), signed_limits(bits));
        let unsigned = |low, high| (low <= high && high <= max).then(|| Self::new(bits, low, high));
        let signed = |low, high| (low <= high).then(|| Self::signed(bits, low, high));
        self.intersection(match predicate {
            IntPredicate::Eq => other,
            IntPredicate::Ne => match other.as_single() {
                Some(value) => Self::new(bits, value.wrapping_add(1), value.wrapping_sub(1)),
                None => Self::full(bits),
            },
            IntPredicate::Ult => unsigned(0, high.checked_sub(1)?)?,
            IntPredicate::Ule => unsigned(0, high)?,
            IntPredicate::Ugt => unsigned(low.checked_add(1)?, max)?,
            IntPredicate::Uge => unsigned(low, max)?,
            IntPredicate::Slt => signed(signed_min, signed_high.checked_sub(1)?)?,
            IntPredicate::Sle => signed(signed_min, signed_high)?,
            IntPredicate::Sgt => signed(signed_low.checked_add(1)?, signed_max)?,
            IntPredicate::Sge => signed(signed_low, signed_max)?,
        })
    }

    /// The results that `icmp` can have.
    pub fn compare(self, predicate: IntPredicate, other: Self) -> Self {
        let possible = |predicate| u128::from(self.satisfying(predicate, other).is_some());
        Self::new(1, 1 - possible(predicate.negated()), possible(predicate))
    }

    /// Pushes each bound that moved between this range and the larger `grown` out to the next of the `stops`, or of the
    /// type's own limits, so that a loop reaches its fixed point in a few steps.
    pub(crate) fn widened(self, grown: Self, stops: &[u128]) -> Self {
        fn push<T: Ord + Copy>(old: (T, T), new: (T, T), stops: impl Iterator<Item = T> + Clone) -> (T, T) {
            let low = stops.clone().filter(|&stop| stop <= new.0).max().filter(|_| new.0 < old.0);
            let high = stops.filter(|&stop| stop >= new.1).min().filter(|_| new.1 > old.1);
            (low.unwrap_or(new.0), high.unwrap_or(new.1))
        }
        let (bits, max) = (self.bits, unsigned_max(self.bits));
        let stops = stops.iter().map(|stop| stop & max).chain([0, max >> 1, (max >> 1) + 1, max]);
        if grown.wraps() {
            let (low, high) =
                push(self.signed_bounds(), grown.signed_bounds(), stops.map(|stop| self.sign_extend(stop)));
            Self::signed(bits, low, high)
        } else {
            let (low, high) = push(self.unsigned_bounds(), grown.unsigned_bounds(), stops);
            Self::new(bits, low, high)
        }
    }
}
