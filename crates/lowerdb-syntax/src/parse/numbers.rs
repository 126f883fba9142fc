//! Integer literals.

use lowerdb_ir::{Align, Integer};
use num_bigint::BigInt;

use super::{MAX_DIGITS, Parser, Result};
use crate::lex::{byte_at, is_name_byte};

/// So many decimal digits always fit an `i64`.
const SMALL_DIGITS: usize = 18;

/// The end of the digits at `start`, and their value if there are at most [`SMALL_DIGITS`].
#[inline(always)]
pub(super) fn digits(text: &[u8], start: usize) -> (usize, u64) {
    let (mut end, mut value) = (start, 0u64);
    while let digit @ 0..=9 = byte_at(text, end).wrapping_sub(b'0') {
        value = value.wrapping_mul(10).wrapping_add(digit.into());
        end += 1;
    }
    (end, if end - start > SMALL_DIGITS { u64::MAX } else { value })
}

/// The end and the value of the number at `start`, if it is a whole token of at most seven digits. Nearly all are, and
/// this reads them without a loop.
#[inline(always)]
pub(super) fn short_number(text: &[u8], start: usize) -> Option<(usize, u32)> {
    const LANES: u64 = u64::from_le_bytes([1; 8]);
    let chunk = u64::from_le_bytes(*text.get(start..)?.first_chunk()?);
    let values = chunk ^ (LANES * u64::from(b'0'));
    let not_digits = (values.wrapping_add(LANES * (0x80 - 10)) | values) & (LANES * 0x80);
    let bits = not_digits.trailing_zeros() & !7;
    if bits == 0 || bits == 64 || is_name_byte((chunk >> bits) as u8) {
        return None;
    }
    // Each step joins neighbouring lanes: digits to pairs, pairs to fours, fours to the whole.
    let digits = values << (64 - bits);
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    Some((start + bits as usize / 8, (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32))
}

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn eat_short_number(&mut self) -> Option<u32> {
        let (end, number) = short_number(self.bytes(), self.at)?;
        self.advance_to(end);
        Some(number)
    }

    #[inline]
    pub(super) fn integer(&mut self) -> Result<Integer> {
        let negative = self.peek() == b'-';
        let start = self.at + usize::from(negative);
        let (end, value) = digits(self.bytes(), start);
        if end == start || value == u64::MAX || is_name_byte(byte_at(self.bytes(), end)) {
            return self.unusual_integer();
        }
        self.advance_to(end);
        Ok(if negative { -(value as i64) } else { value as i64 }.into())
    }

    #[cold]
    fn unusual_integer(&mut self) -> Result<Integer> {
        let literal = self.word();
        if let Ok(value) = literal.parse::<i64>() {
            self.advance_to(self.at + literal.len());
            return Ok(value.into());
        }
        if literal.len() > MAX_DIGITS {
            return Err(self.error(format!("this number is longer than the limit of {MAX_DIGITS} digits")));
        }
        let parse = |digits: &str, radix| {
            digits.chars().all(|digit| digit.is_digit(radix)).then(|| BigInt::parse_bytes(digits.as_bytes(), radix))?
        };
        let value = match literal.as_bytes() {
            [b'u', b'0', b'x', ..] => parse(&literal[3..], 16),
            // LLVM takes the highest bit that is set as the sign.
            [b's', b'0', b'x', ..] => parse(&literal[3..], 16)
                .map(|value| if value.bits() == 0 { value } else { &value - (BigInt::from(1) << value.bits()) }),
            [b'-', ..] => parse(&literal[1..], 10).map(|value| -value),
            _ => parse(literal, 10),
        };
        let value = value.ok_or_else(|| self.expected("an integer"))?;
        self.advance_to(self.at + literal.len());
        Ok(value.into())
    }

    /// An integer that must fit `T`.
    #[inline]
    pub(super) fn number<T: TryFrom<i128>>(&mut self, what: &str) -> Result<T> {
        let start = self.at;
        let wide: Option<i128> = match self.eat_short_number() {
            Some(number) => Some(number.into()),
            None => self.integer()?.to_big().try_into().ok(),
        };
        let number = wide.and_then(|wide| wide.try_into().ok());
        number.ok_or_else(|| self.error_at(start, format!("this is out of range for {what}")))
    }

    pub(super) fn alignment(&mut self) -> Result<Align> {
        let start = self.at;
        let align = Align::new(self.number("an alignment")?);
        align.ok_or_else(|| self.error_at(start, "an alignment must be a power of two, up to 2^32"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_numbers_are_read_whole_or_not_at_all() {
        let read = |text: &str| short_number(format!("{text}        ").as_bytes(), 0);
        for number in [0, 9, 10, 4096, 90_807, 123_456, 9_999_999] {
            assert_eq!(read(&format!("{number},")), Some((number.to_string().len(), number)));
        }
        assert_eq!(read("007:"), Some((3, 7)));
        assert_eq!(read("1é"), Some((1, 1)));
        assert_eq!(["12345678", "1.5", "1a", "-1", "/1", ":1"].map(read), [None; 6]);
    }
}
