//! Finding the next interesting byte, sixteen at a time. memchr stops at three needles and knows no neighbours.

use wide::u8x16;

/// Sixteen bytes, each with the one that follows it.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub bytes: u8x16,
    pub next: u8x16,
}

#[inline(always)]
pub(crate) fn any_of<const N: usize>(bytes: u8x16, needles: [u8; N]) -> u8x16 {
    needles.into_iter().fold(u8x16::splat(0), |found, needle| found | bytes.simd_eq(u8x16::splat(needle)))
}

#[inline(always)]
pub(crate) fn within(bytes: u8x16, low: u8, high: u8) -> u8x16 {
    (bytes - u8x16::splat(low)).saturating_sub(u8x16::splat(high - low)).simd_eq(u8x16::splat(0))
}

/// The first offset from `at` whose lane `matches` sets. The text is taken to continue with NULs.
#[inline(always)]
pub(crate) fn find(text: &[u8], mut at: usize, matches: impl Fn(Window) -> u8x16) -> Option<usize> {
    let mask = |chunk: &[u8; 33]| {
        let load = |start: usize| u8x16::from_array(chunk[start..][..16].try_into().expect("16 bytes"));
        let half = |start| matches(Window { bytes: load(start), next: load(start + 1) }).to_bitmask();
        half(0) | half(16) << 16
    };
    while let Some(chunk) = text.get(at..)?.first_chunk() {
        match mask(chunk) {
            0 => at += 32,
            found => return Some(at + found.trailing_zeros() as usize),
        }
    }
    let mut padded = [0; 33];
    padded[..text.len() - at].copy_from_slice(&text[at..]);
    Some(at + mask(&padded).trailing_zeros() as usize).filter(|&found| found < text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_pair_at_every_offset() {
        let digit_after_bang = |window: Window| any_of(window.bytes, [b'!']) & within(window.next, b'0', b'9');
        for offset in 0..80 {
            let text = format!("{}!9{}", "!".repeat(offset), ":".repeat(offset % 19));
            assert_eq!(find(text.as_bytes(), 0, digit_after_bang), Some(offset));
            assert_eq!(find(text.as_bytes(), offset + 1, digit_after_bang), None);
        }
    }
}
