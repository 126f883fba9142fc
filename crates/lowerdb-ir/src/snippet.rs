/// Short text in an array of fixed size, which is copied whole in two moves where a `str` would need a call.
#[derive(Clone, Copy, Debug)]
pub struct Snippet {
    bytes: [u8; Self::CAPACITY],
    len: u8,
}

impl Snippet {
    const CAPACITY: usize = 31;
    pub const EMPTY: Self = Self { bytes: [0; _], len: 0 };

    /// Empty if the pieces are too long.
    #[inline]
    pub fn of(pieces: &[&str]) -> Self {
        let mut snippet = Self::EMPTY;
        for piece in pieces {
            let start = usize::from(snippet.len);
            let Some(room) = snippet.bytes.get_mut(start..start + piece.len()) else { return Self::EMPTY };
            room.copy_from_slice(piece.as_bytes());
            snippet.len += piece.len() as u8;
        }
        snippet
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds 1 to the number that ends the text, after one character that is no digit.
    #[inline]
    pub fn count_up(&mut self) {
        for digit in self.bytes[1..self.len.into()].iter_mut().rev() {
            if *digit < b'9' {
                *digit += 1;
                return;
            }
            *digit = b'0';
        }
        (self.bytes[usize::from(self.len)], self.bytes[1]) = (b'0', b'1');
        self.len += 1;
    }

    #[inline(always)]
    pub fn append_to(&self, text: &mut Vec<u8>) {
        let end = text.len() + usize::from(self.len);
        text.extend_from_slice(&self.bytes);
        text.truncate(end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_through_every_carry() {
        let (mut snippet, mut text) = (Snippet::of(&["%", "0"]), Vec::new());
        for _ in 0..1200 {
            snippet.append_to(&mut text);
            snippet.count_up();
        }
        assert_eq!(text, (0..1200).flat_map(|number| format!("%{number}").into_bytes()).collect::<Vec<_>>());
    }

    #[test]
    fn holds_31_bytes() {
        assert_eq!([30, 31].map(|count| Snippet::of(&["%", &"x".repeat(count)]).is_empty()), [false, true]);
    }
}
