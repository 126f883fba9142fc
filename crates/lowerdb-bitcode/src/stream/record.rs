//! Taking the fields of one record in turn.

use lowerdb_ir::Integer;
use num_bigint::{BigInt, Sign};

use crate::error::{Error, Result, entry};

/// An integer of more words has more digits than the parser takes.
const MAX_WORDS: usize = 5_000;

#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub code: u32,
    /// Those that have not been taken.
    pub fields: &'a [u64],
    /// In the file.
    pub offset: usize,
}

/// Signed numbers have their sign in the lowest bit, so that small ones stay short. A negative zero is the least.
pub(crate) fn signed(field: u64) -> i64 {
    match (field & 1, (field >> 1) as i64) {
        (0, magnitude) => magnitude,
        (_, 0) => i64::MIN,
        (_, magnitude) => -magnitude,
    }
}

/// The unsigned value of words that begin with the lowest.
pub(crate) fn wide_integer(words: &[u64]) -> Result<Integer> {
    if words.len() > MAX_WORDS {
        return Err(Error::refused(format!("a constant is longer than the limit of {} bits", 64 * MAX_WORDS)));
    }
    let bytes: Vec<u8> = words.iter().flat_map(|&word| signed(word).to_le_bytes()).collect();
    Ok(BigInt::from_bytes_le(Sign::Plus, &bytes).into())
}

pub(crate) fn bytes_of(fields: &[u64]) -> Vec<u8> {
    fields.iter().map(|&field| field as u8).collect()
}

#[cold]
fn too_short() -> Error {
    Error::damaged("a record is too short")
}

impl<'a> Record<'a> {
    pub(crate) fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    #[inline]
    pub(crate) fn optional(&mut self) -> Option<u64> {
        self.fields.split_off_first().copied()
    }

    #[inline]
    pub(crate) fn next(&mut self) -> Result<u64> {
        self.optional().ok_or_else(too_short)
    }

    /// For a field that older writers lack.
    #[inline]
    pub(crate) fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (&array, rest) = self.fields.split_first_chunk().ok_or_else(too_short)?;
        self.fields = rest;
        Ok(array)
    }

    pub(crate) fn narrow<T: TryFrom<u64>>(&mut self, what: &str) -> Result<T> {
        let field = self.next()?;
        field.try_into().map_err(|_| Error::damaged(format!("{field} is out of range for {what}")))
    }

    /// The choice that the next field numbers.
    #[inline]
    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T], what: &str) -> Result<T> {
        entry(choices, self.next()?, what).copied()
    }

    pub(crate) fn take(&mut self, count: u64) -> Result<&'a [u64]> {
        usize::try_from(count).ok().and_then(|count| self.fields.split_off(..count)).ok_or_else(too_short)
    }

    /// A length, and so many bytes.
    pub(crate) fn counted_bytes(&mut self) -> Result<Vec<u8>> {
        let length = self.next()?;
        self.take(length).map(bytes_of)
    }

    pub(crate) fn terminated_bytes(&mut self) -> Result<Vec<u8>> {
        let length = self.fields.iter().position(|&field| field == 0).ok_or_else(too_short)?;
        Ok(bytes_of(&self.take(length as u64 + 1)?[..length]))
    }

    /// An offset and a length within `bytes`.
    pub(crate) fn slice_of<'b>(&mut self, bytes: &'b [u8]) -> Result<&'b [u8]> {
        let [start, length] = self.array()?.map(|field| usize::try_from(field).unwrap_or(usize::MAX));
        let slice = bytes.get(start..).and_then(|rest| rest.get(..length));
        slice.ok_or_else(|| Error::damaged("a string lies outside its table"))
    }

    pub(crate) fn integer_width(&mut self) -> Result<u32> {
        match self.next()? {
            bits @ 1.. if bits <= lowerdb_ir::MAX_INTEGER_BITS.into() => Ok(bits as u32),
            bits => Err(Error::refused(lowerdb_ir::integer_width_fault(bits))),
        }
    }

    /// The signed bounds of a range of integers.
    pub(crate) fn bounds(&mut self, bits: u32) -> Result<[Integer; 2]> {
        if bits <= 64 {
            return Ok(self.array()?.map(|field| Integer::from(signed(field)).wrapped(bits)));
        }
        let lengths = self.next()?;
        let mut bound = |words| wide_integer(self.take(words)?).map(|bound| bound.wrapped(bits));
        Ok([bound(lengths & 0xffff_ffff)?, bound(lengths >> 32)?])
    }

    pub(crate) fn unknown(&self, what: &str) -> Error {
        Error::damaged(format!("LLVM 22 has no {what} of kind {}", self.code)).at(self.offset)
    }
}
