//! Fields of any width.

/// Reading never fails. Past the end it gives zeros, and [`Bits::has_overrun`] tells afterwards.
#[derive(Clone, Copy)]
pub(crate) struct Bits<'a> {
    bytes: &'a [u8],
    position: u64,
}

/// Far past the end of any file, and far from overflowing.
const BROKEN: u64 = 1 << 60;

impl<'a> Bits<'a> {
    pub(crate) fn new(bytes: &'a [u8], offset: usize) -> Self {
        Self { bytes, position: 8 * offset as u64 }
    }

    pub(super) fn offset(&self) -> usize {
        (self.position / 8).min(self.bytes.len() as u64) as usize
    }

    pub(super) fn left(&self) -> u64 {
        (8 * self.bytes.len() as u64).saturating_sub(self.position)
    }

    pub(crate) fn has_overrun(&self) -> bool {
        self.position > 8 * self.bytes.len() as u64
    }

    /// At least 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.offset()..];
        u64::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(|| padded(rest))) >> (self.position % 8)
    }

    /// Of up to 32 bits.
    #[inline(always)]
    pub(super) fn fixed(&mut self, width: u8) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += u64::from(width);
        value
    }

    /// In chunks of 1 to 32 bits, whose highest bit says that another follows.
    #[inline(always)]
    pub(crate) fn variable(&mut self, width: u8) -> u64 {
        let (more, mut value, mut shift) = (1 << (width - 1), 0, 0);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return value;
            }
            shift += width - 1;
            if shift >= 64 {
                self.position = BROKEN;
                return 0;
            }
        }
    }

    pub(super) fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    pub(super) fn skip_bytes(&mut self, count: u64) {
        self.position = self.position.saturating_add(count.saturating_mul(8)).min(BROKEN);
    }
}

#[cold]
fn padded(rest: &[u8]) -> [u8; 8] {
    let mut word = [0; 8];
    word[..rest.len()].copy_from_slice(rest);
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_begin_at_the_lowest_bit() {
        let mut bits = Bits::new(&[0b1011_0101, 0b0000_0001, 0xff], 0);
        assert_eq!([bits.fixed(4), bits.variable(4), bits.fixed(12)], [5, 11, 0xff0]);
        assert!(!bits.has_overrun());
        assert_eq!((bits.fixed(1), bits.has_overrun()), (0, true));
    }

    #[test]
    fn a_number_of_more_than_64_bits_is_an_overrun() {
        let mut bits = Bits::new(&[0xff; 64], 0);
        bits.variable(6);
        assert!(bits.has_overrun());
    }
}
