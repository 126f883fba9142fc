//! The layouts that a file declares for its frequent records.

use super::Bits;
use crate::error::{Error, Result};

/// LLVM's longest has about twenty. A literal takes no bits of a record, so their number must be bounded.
const MAX_FIELDS: u64 = 64;
const SIX_BIT_CHARACTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Literal(u64),
    Fixed(u8),
    Variable(u8),
    Character,
}

#[derive(Clone, Copy)]
enum Tail {
    Array(Scalar),
    Blob,
}

pub(super) struct Abbreviation {
    code: Scalar,
    fields: Box<[Scalar]>,
    tail: Option<Tail>,
}

impl Scalar {
    #[inline(always)]
    fn read(self, bits: &mut Bits) -> u64 {
        match self {
            Self::Literal(value) => value,
            Self::Fixed(width) => bits.fixed(width),
            Self::Variable(width) => bits.variable(width),
            Self::Character => SIX_BIT_CHARACTERS[bits.fixed(6) as usize].into(),
        }
    }

    /// A length, and so many of these. No literal may be repeated.
    #[inline(always)]
    pub(super) fn read_array(self, bits: &mut Bits, fields: &mut Vec<u64>) -> Result<()> {
        let least_bits = if let Self::Fixed(width) | Self::Variable(width) = self { width } else { 6 };
        let length = bits.variable(6);
        if length.saturating_mul(least_bits.into()) > bits.left() {
            return Err(Error::damaged("a record is longer than its block"));
        }
        fields.extend((0..length).map(|_| self.read(bits)));
        Ok(())
    }
}

impl Abbreviation {
    pub(super) fn define(bits: &mut Bits) -> Result<Self> {
        let malformed = || Error::damaged("an abbreviation is malformed");
        let (count, mut scalars, mut tail) = (bits.variable(5), Vec::new(), None);
        for left in (0..Some(count).filter(|&count| count <= MAX_FIELDS).ok_or_else(malformed)?).rev() {
            if bits.fixed(1) == 1 {
                scalars.push(Scalar::Literal(bits.variable(8)));
                continue;
            }
            match (bits.fixed(3), left) {
                (encoding @ (1 | 2), _) => scalars.push(match (encoding, bits.variable(5)) {
                    (_, 0) => Scalar::Literal(0),
                    (1, width @ ..=32) => Scalar::Fixed(width as u8),
                    (2, width @ 2..=32) => Scalar::Variable(width as u8),
                    _ => return Err(malformed()),
                }),
                (3, 1) => tail = Some(Tail::Array(Scalar::Character)),
                (4, _) => scalars.push(Scalar::Character),
                (5, 0) if tail.is_none() => tail = Some(Tail::Blob),
                _ => return Err(malformed()),
            }
        }
        if let Some(Tail::Array(element)) = &mut tail {
            *element = scalars.pop().filter(|it| !matches!(it, Scalar::Literal(_))).ok_or_else(malformed)?;
        }
        let (&code, fields) = scalars.split_first().ok_or_else(malformed)?;
        Ok(Self { code, fields: fields.into(), tail })
    }

    /// Gives the record's code. A blob becomes two fields: its offset in the file and its length.
    #[inline(always)]
    pub(super) fn read(&self, bits: &mut Bits, fields: &mut Vec<u64>) -> Result<u64> {
        let code = self.code.read(bits);
        fields.extend(self.fields.iter().map(|field| field.read(bits)));
        match self.tail {
            Some(Tail::Array(element)) => element.read_array(bits, fields)?,
            Some(Tail::Blob) => {
                let length = bits.variable(6);
                bits.align();
                fields.extend([bits.offset() as u64, length]);
                bits.skip_bytes(length);
                bits.align();
            }
            None => {}
        }
        Ok(code)
    }
}
