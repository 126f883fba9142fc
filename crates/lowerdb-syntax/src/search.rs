//! Finding the next interesting byte, 64 at a time, with the widest vectors that the processor has. memchr stops at
//! three needles and knows no neighbours.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};

pub(crate) const STRIDE: usize = 64;

/// A stride of bytes, each with the one that follows it.
#[derive(Clone, Copy)]
pub(crate) struct Window<S: Simd> {
    pub bytes: u8x64<S>,
    pub next: u8x64<S>,
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    pub(crate) fn of(simd: S, bytes: &[u8; STRIDE + 1]) -> Self {
        Self { bytes: u8x64::from_slice(simd, &bytes[..STRIDE]), next: u8x64::from_slice(simd, &bytes[1..]) }
    }

    /// The one at an offset of a text, which is taken to continue with NULs.
    #[inline(always)]
    fn at(simd: S, text: &[u8], at: usize) -> Self {
        if let Some(bytes) = text[at..].first_chunk() {
            return Self::of(simd, bytes);
        }
        let mut padded = [0; _];
        padded[..text.len() - at].copy_from_slice(&text[at..]);
        Self::of(simd, &padded)
    }
}

#[inline(always)]
pub(crate) fn any_of<S: Simd, V: SimdInt<S, Element = u8>, const N: usize>(bytes: V, needles: [u8; N]) -> V::Mask {
    let mut found = bytes.simd_eq(needles[0]);
    for &needle in &needles[1..] {
        found |= bytes.simd_eq(needle);
    }
    found
}

#[inline(always)]
pub(crate) fn within<S: Simd, V: SimdInt<S, Element = u8>>(bytes: V, low: u8, high: u8) -> V::Mask {
    (bytes - low).simd_le(high - low)
}

/// The first offset from `$at` whose lane the mask sets, given a [`Window`]. No NUL may set one.
macro_rules! find {
    ($text:expr, $at:expr, |$window:ident| $mask:expr) => {{
        let (text, at) = ($text, $at);
        fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
            $crate::search::find_with(simd, text, at, #[inline(always)] |$window| $mask)
        })
    }};
}

pub(crate) use find;

#[inline(always)]
pub(crate) fn find_with<S: Simd>(
    simd: S,
    text: &[u8],
    mut at: usize,
    matches: impl Fn(Window<S>) -> mask8x64<S>,
) -> Option<usize> {
    while at < text.len() {
        match matches(Window::at(simd, text, at)).to_bitmask() {
            0 => at += STRIDE,
            found => return Some(at + found.trailing_zeros() as usize),
        }
    }
    None
}

/// A CR alone is one too, as it is to editors.
pub fn line_breaks(text: &str) -> usize {
    dispatch!(Level::new(), simd => {
        let mut count = 0;
        for at in (0..text.len()).step_by(STRIDE) {
            let Window { bytes, next } = Window::at(simd, text.as_bytes(), at);
            count += (any_of(bytes, *b"\n") | any_of(bytes, *b"\r") & !any_of(next, *b"\n")).to_bitmask().count_ones();
        }
        count as usize
    })
}

/// Each set of instructions that this processor has, so that tests cover more than the best.
#[cfg(test)]
pub(crate) fn levels() -> Vec<Level> {
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels
        .extend(Level::new().as_sse4_2().map(Level::Sse4_2).into_iter().chain(Level::new().as_avx2().map(Level::Avx2)));
    levels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_pair_at_every_offset() {
        for (level, offset) in levels().into_iter().flat_map(|level| (0..140).map(move |offset| (level, offset))) {
            let text = format!("{}!9{}", "!".repeat(offset), ":".repeat(offset % 19));
            let digit_after_bang = |at| {
                dispatch!(level, simd => find_with(simd, text.as_bytes(), at, |it| {
                    any_of(it.bytes, *b"!") & within(it.next, b'0', b'9')
                }))
            };
            assert_eq!([0, offset + 1].map(digit_after_bang), [Some(offset), None]);
        }
    }

    #[test]
    fn counts_each_kind_of_line_break_once() {
        for offset in 0..140 {
            assert_eq!(line_breaks(&format!("{}\r\n\n\r \r", " ".repeat(offset))), 4);
        }
    }
}
