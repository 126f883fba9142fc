/// Short text in an array of fixed size, which is copied whole in two moves where a `str` would need a call.
#[derive(Clone, Copy, Debug)]
pub struct Snippet {
    /// The last holds the length.
    bytes: [u8; Self::SIZE],
}

impl Snippet {
    pub const SIZE: usize = 32;
    const CAPACITY: usize = Self::SIZE - 1;
    pub const EMPTY: Self = Self { bytes: [0; _] };

    /// Empty if the pieces are too long.
    #[inline]
    pub fn of(pieces: &[impl AsRef<[u8]>]) -> Self {
        let (mut bytes, mut len) = ([0; _], 0);
        for piece in pieces.iter().map(AsRef::as_ref) {
            let Some(room) = bytes[..Self::CAPACITY].get_mut(len..len + piece.len()) else { return Self::EMPTY };
            room.copy_from_slice(piece);
            len += piece.len();
        }
        bytes[Self::CAPACITY] = len as u8;
        Self { bytes }
    }

    /// Of a word's lowest bytes.
    #[inline(always)]
    pub fn of_word(word: u128, len: usize) -> Self {
        let mut bytes = [0; _];
        bytes[..16].copy_from_slice(&word.to_le_bytes());
        bytes[Self::CAPACITY] = len.min(16) as u8;
        Self { bytes }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.bytes[Self::CAPACITY].into()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The text, and then bytes that mean nothing.
    #[inline(always)]
    pub fn padded(&self) -> &[u8; Self::SIZE] {
        &self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_31_bytes() {
        assert_eq!([30, 31].map(|count| Snippet::of(&["%", &"x".repeat(count)]).len()), [31, 0]);
    }
}
