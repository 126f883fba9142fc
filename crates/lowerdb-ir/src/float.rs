//! Floating-point formats, and exact conversion to and from the `double` in which LLVM writes most literals.

use crate::keywords::keywords;

keywords!(FloatKind {
    Half = "half",
    BFloat = "bfloat",
    Float = "float",
    Double = "double",
    X86Fp80 = "x86_fp80",
    Fp128 = "fp128",
    PpcFp128 = "ppc_fp128",
});

const DOUBLE_FRACTION: u32 = 52;
const DOUBLE_BIAS: i32 = 1023;

impl FloatKind {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }

    /// The widths of the exponent and fraction, for formats whose every value is a `double`.
    const fn fields(self) -> Option<(u32, u32)> {
        match self {
            Self::Half => Some((5, 10)),
            Self::BFloat => Some((8, 7)),
            Self::Float => Some((8, 23)),
            Self::Double => Some((11, DOUBLE_FRACTION)),
            _ => None,
        }
    }

    /// The bits in this format of exactly the same value, with a NaN's payload and signalling bit.
    pub fn narrow(self, double: u64) -> Option<u64> {
        let (exponent_bits, fraction_bits) = self.fields()?;
        if self == Self::Double {
            return Some(double);
        }
        let bias = (1 << (exponent_bits - 1)) - 1;
        let exponent = (double >> DOUBLE_FRACTION & 0x7ff) as i32 - DOUBLE_BIAS;
        let fraction = double & ((1 << DOUBLE_FRACTION) - 1);
        let dropped = DOUBLE_FRACTION - fraction_bits;
        let magnitude = if exponent > bias {
            ((1 << exponent_bits) - 1) << fraction_bits | fraction >> dropped
        } else if exponent > -bias {
            ((exponent + bias) as u64) << fraction_bits | fraction >> dropped
        } else {
            (fraction | 1 << DOUBLE_FRACTION).checked_shr(dropped + (1 - bias - exponent) as u32).unwrap_or(0)
        };
        let bits = double >> 63 << (exponent_bits + fraction_bits) | magnitude;
        (self.widen(bits) == Some(double)).then_some(bits)
    }

    /// The bits of the `double` with the same value, if this format has no other values.
    pub fn widen(self, bits: u64) -> Option<u64> {
        let (exponent_bits, fraction_bits) = self.fields()?;
        if self == Self::Double {
            return Some(bits);
        }
        let all_ones = (1 << exponent_bits) - 1;
        let bias = all_ones >> 1;
        let exponent = (bits >> fraction_bits) as i32 & all_ones;
        let fraction = bits & ((1 << fraction_bits) - 1);
        let assemble =
            |exponent: i32| (exponent as u64) << DOUBLE_FRACTION | fraction << (DOUBLE_FRACTION - fraction_bits);
        let magnitude = if exponent == 0 {
            let least = ((DOUBLE_BIAS + 1 - bias - fraction_bits as i32) as u64) << DOUBLE_FRACTION;
            (fraction as f64 * f64::from_bits(least)).to_bits()
        } else if exponent == all_ones {
            assemble(0x7ff)
        } else {
            assemble(exponent - bias + DOUBLE_BIAS)
        };
        Some(bits >> (exponent_bits + fraction_bits) << 63 | magnitude)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_16_bit_value_survives() {
        for kind in [FloatKind::Half, FloatKind::BFloat] {
            for bits in 0..=0xffff {
                assert_eq!(kind.narrow(kind.widen(bits).unwrap()), Some(bits), "{kind} {bits:#x}");
            }
        }
    }

    #[test]
    fn floats_agree_with_the_processor() {
        for bits in (0..=u32::MAX).step_by(65_521).chain([1, 0x7f80_0000, 0x8000_0000]) {
            let value = f32::from_bits(bits);
            if !value.is_nan() {
                assert_eq!(FloatKind::Float.widen(bits.into()), Some(f64::from(value).to_bits()));
                assert_eq!(FloatKind::Float.narrow(f64::from(value).to_bits()), Some(bits.into()));
            }
        }
    }

    #[test]
    fn inexact_values_are_refused() {
        for value in [0.1, 1e39, 1e-46, f64::MIN_POSITIVE, f64::from_bits(0x7ff8_0000_0000_0001)] {
            assert_eq!(FloatKind::Float.narrow(value.to_bits()), None, "{value}");
        }
        assert_eq!(FloatKind::Half.narrow(65536f64.to_bits()), None);
        assert_eq!(FloatKind::Half.narrow(65504f64.to_bits()), Some(0x7bff));
    }
}
