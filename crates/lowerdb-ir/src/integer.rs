use std::fmt;

use num_bigint::BigInt;

/// An integer of any size. A constant holds its signed value, so `i8388608 -1` takes no more room than `i8 -1`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Integer(Repr);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64),
    /// Never a value that fits `Small`.
    Big(Box<BigInt>),
}

impl Integer {
    pub const ZERO: Self = Self(Repr::Small(0));

    /// The signed value of the low `bits` bits.
    #[inline]
    pub fn wrapped(self, bits: u32) -> Self {
        match self.0 {
            Repr::Small(value) if bits < 64 => Self(Repr::Small(value << (64 - bits) >> (64 - bits))),
            Repr::Big(value) if value.bits() >= u64::from(bits) => {
                let half = BigInt::from(1) << (bits - 1);
                let mask = (&half << 1u32) - 1u32;
                (((*value + &half) & mask) - half).into()
            }
            repr => Self(repr),
        }
    }

    /// Whether `bits` bits hold the value, as signed or as unsigned.
    pub fn fits(&self, bits: u32) -> bool {
        let value = self.to_big();
        if value < BigInt::ZERO { self.clone().wrapped(bits) == *self } else { value.bits() <= u64::from(bits) }
    }

    pub fn to_i64(&self) -> Option<i64> {
        if let Repr::Small(value) = self.0 { Some(value) } else { None }
    }

    /// The low `bits` bits, of 1 to 128, read as unsigned.
    pub fn low_bits(&self, bits: u32) -> u128 {
        let mask = u128::MAX >> (128 - bits);
        match &self.0 {
            Repr::Small(value) => *value as u128 & mask,
            Repr::Big(value) => u128::try_from(&**value & BigInt::from(mask)).expect("masked to 128 bits"),
        }
    }

    pub fn to_big(&self) -> BigInt {
        match &self.0 {
            Repr::Small(value) => BigInt::from(*value),
            Repr::Big(value) => (**value).clone(),
        }
    }
}

impl From<i64> for Integer {
    fn from(value: i64) -> Self {
        Self(Repr::Small(value))
    }
}

impl From<i128> for Integer {
    fn from(value: i128) -> Self {
        i64::try_from(value).map_or_else(|_| BigInt::from(value).into(), Self::from)
    }
}

impl From<BigInt> for Integer {
    fn from(value: BigInt) -> Self {
        i64::try_from(&value).map_or_else(|_| Self(Repr::Big(Box::new(value))), Self::from)
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Small(value) => value.fmt(f),
            Repr::Big(value) => value.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_gives_the_signed_value() {
        let wrapped = |value: i128, bits| Integer::from(value).wrapped(bits).to_string();
        assert_eq!(wrapped(300, 8), "44");
        assert_eq!(wrapped(255, 8), "-1");
        assert_eq!(wrapped(u64::MAX.into(), 64), "-1");
        assert_eq!(wrapped(u64::MAX.into(), 65), "18446744073709551615");
        assert_eq!(wrapped(-(1 << 64), 65), "-18446744073709551616");
        assert_eq!(wrapped(-(1 << 64) - 1, 65), "18446744073709551615");
    }

    #[test]
    fn fitting_allows_both_readings() {
        let fits = |value: i64| Integer::from(value).fits(8);
        assert_eq!([-129, -128, 255, 256].map(fits), [false, true, true, false]);
    }
}
