//! The types that each target computes in.

use lowerdb_ir::{FloatKind, Type, TypeData, Types};

/// The widest legal integer, which is also the widest atomic access.
pub const WORD_BITS: u32 = 64;

/// Every target has `i1`, `i16`, `i32`, `i64`, `half`, `float`, `double` and pointers.
#[derive(Clone, Copy, Debug)]
pub struct TypeRules {
    pub(crate) has_bytes: bool,
    pub(crate) has_bfloat: bool,
    /// By the width of a lane: 1, 8, 16, 32 and 64 bits.
    pub(crate) vectors: [LaneCounts; 5],
}

/// A set of vector lengths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneCounts(u64);

impl LaneCounts {
    pub const NONE: Self = Self(0);
    pub const ANY: Self = Self(!3);

    pub(crate) const fn of(mut counts: &[u32]) -> Self {
        let mut set = 0;
        while let [count, rest @ ..] = counts {
            (set, counts) = (set | 1 << *count, rest);
        }
        Self(set)
    }

    pub fn contains(self, lanes: u32) -> bool {
        lanes < u64::BITS && self.0 >> lanes & 1 == 1
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The longest that has no more than `lanes`.
    pub fn longest_within(self, lanes: u32) -> Option<u32> {
        (self.0 & u64::MAX >> 63u32.saturating_sub(lanes)).checked_ilog2()
    }

    /// The shortest that holds `lanes`, unless more than a quarter of it would be padding.
    pub fn snug_around(self, lanes: u32) -> Option<u32> {
        let longer = self.0.checked_shr(lanes).filter(|&longer| longer != 0)?;
        Some(lanes + longer.trailing_zeros()).filter(|&width| 4 * lanes >= 3 * width)
    }
}

impl TypeRules {
    /// `None` for a struct or an array, which is legal if its members are. A handle or a token is never touched.
    #[inline(always)]
    pub fn is_legal(&self, types: &Types, ty: Type) -> Option<bool> {
        Some(match types[ty] {
            TypeData::Int(bits) => self.register_bits(bits) == bits && bits <= WORD_BITS,
            TypeData::Float(FloatKind::BFloat) => self.has_bfloat,
            TypeData::Float(kind) => kind.bits() <= WORD_BITS,
            TypeData::Vector { element, shape } => {
                !shape.scalable && self.lane_counts(types, element).contains(shape.lanes)
            }
            TypeData::Array { .. } | TypeData::Struct(_) => return None,
            _ => true,
        })
    }

    /// The narrowest legal integer that holds `bits`, or else the whole words that do.
    #[inline]
    pub fn register_bits(&self, bits: u32) -> u32 {
        match bits {
            1 => 1,
            ..=WORD_BITS => bits.next_power_of_two().max(if self.has_bytes { 8 } else { 16 }),
            _ => bits.next_multiple_of(WORD_BITS),
        }
    }

    /// The lengths of the legal vectors of an element.
    #[inline]
    pub fn lane_counts(&self, types: &Types, element: Type) -> LaneCounts {
        match types[element] {
            TypeData::Int(1) => self.vectors[0],
            TypeData::Int(8) => self.vectors[1],
            TypeData::Int(16) | TypeData::Float(FloatKind::Half) => self.vectors[2],
            TypeData::Float(FloatKind::BFloat) if self.has_bfloat => self.vectors[2],
            TypeData::Int(32) | TypeData::Float(FloatKind::Float) => self.vectors[3],
            TypeData::Int(64) | TypeData::Float(FloatKind::Double) => self.vectors[4],
            _ => LaneCounts::NONE,
        }
    }

    /// The lengths at which lanes of every width are legal, masks too.
    pub fn lane_counts_of_all(&self) -> LaneCounts {
        self.vectors.into_iter().fold(LaneCounts::ANY, LaneCounts::intersection)
    }
}
