//! Cuts a line into its holes and the text around them.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use crate::lex::name_bytes;
use crate::search::{STRIDE, Window, any_of, within};

/// Offsets in a line fit a byte, so that indexing by them needs no check.
const MAX_LENGTH: usize = 256;
const MAX_HOLES: usize = 32;
/// All that is read for one line.
pub(super) const REACH: usize = MAX_LENGTH + STRIDE;
/// Is added to the sigil of a hole, to tell it from one that stands for itself. Valid UTF-8 has no such byte there.
const HOLE_MARK: u8 = 0x80;

/// A piece of a phrase's text. The last is filled with zeros.
pub(super) type Chunk = [u8; STRIDE];

pub(super) struct Line {
    /// Where its first token is, in the function's text.
    pub start: usize,
    chunks: u8,
    hole_count: u8,
    /// Of each hole's sigil.
    offsets: [u8; MAX_HOLES],
    text: [u8; REACH],
}

/// The sigils of structs' names. Those stay in the text too, or lines on different structs would be one phrase.
#[inline(never)]
fn struct_names(bytes: &[u8], mut sigils: u64) -> u64 {
    let mut found = 0;
    while sigils != 0 {
        let name = &bytes[sigils.trailing_zeros() as usize..];
        let is_struct = name.starts_with(b"%struct.") || name.starts_with(b"%class.") || name.starts_with(b"%union.");
        found |= u64::from(is_struct) << sigils.trailing_zeros();
        sigils &= sigils - 1;
    }
    found
}

impl Line {
    pub(super) const EMPTY: Self = Self { start: 0, chunks: 0, hole_count: 0, offsets: [0; _], text: [0; _] };

    /// Gives the offset of the line break, unless the line is too long or has too many holes.
    #[inline(always)]
    pub(super) fn read<S: Simd>(&mut self, simd: S, source: &[u8; REACH]) -> Option<usize> {
        let (mut length, mut count, mut begins_in_hole) = (0u8, 0, 0);
        for base in (0..MAX_LENGTH).step_by(STRIDE) {
            let source = &source[base..];
            let Window { bytes, next } = Window::of(simd, source.first_chunk()?);
            let (breaks, name_follows) = (any_of(bytes, *b"\n").to_bitmask(), name_bytes(next));
            let sigils = any_of(bytes, *b"%@") & name_follows | any_of(bytes, *b"!#") & within(next, b'0', b'9');
            let (line, name_follows) = (breaks ^ breaks.wrapping_sub(1), name_follows.to_bitmask());
            let holes = sigils.to_bitmask() & line;
            let hidden = match (any_of(bytes, *b"%") & within(next, b'c', b'u')).to_bitmask() & line {
                0 => holes,
                candidates => holes & !struct_names(source, candidates),
            };
            // A carry runs from each sigil to the end of its name.
            let hole_follows = name_follows & !name_follows.wrapping_add(hidden | begins_in_hole & name_follows);
            let kept = line & !(hole_follows << 1 | begins_in_hole);
            begins_in_hole = hole_follows >> (STRIDE - 1);

            let text: u8x64<S> = sigils.select(bytes | HOLE_MARK, bytes).compress(mask8x64::from_bitmask(simd, kept));
            text.store_slice(&mut self.text[length.into()..][..STRIDE]);
            length = length.checked_add(kept.count_ones() as u8)?;
            self.note_holes(count, base as u8, holes)?;
            count += holes.count_ones() as usize;
            if breaks != 0 {
                if base > 0 {
                    self.text[length.into()..][..STRIDE].fill(0);
                }
                (self.chunks, self.hole_count) = (length.div_ceil(STRIDE as u8), count as u8);
                return Some(base + breaks.trailing_zeros() as usize);
            }
        }
        None
    }

    /// Four at a time, since a loop over just as many as there are would often be mispredicted.
    #[inline(always)]
    fn note_holes(&mut self, mut count: usize, base: u8, mut holes: u64) -> Option<()> {
        loop {
            for offset in self.offsets.get_mut(count..)?.first_chunk_mut::<4>()? {
                *offset = base | holes.trailing_zeros() as u8;
                holes &= holes.wrapping_sub(1);
            }
            if holes == 0 {
                return Some(());
            }
            count += 4;
        }
    }

    #[inline(always)]
    pub(super) fn text(&self) -> &[Chunk] {
        &self.text.as_chunks().0[..self.chunks.into()]
    }

    pub(super) fn holes(&self) -> impl Iterator<Item = (u8, usize)> {
        (0..self.hole_count).map(|place| (place, self.hole(place)))
    }

    /// Where a hole's sigil is in the function's text.
    #[inline(always)]
    pub(super) fn hole(&self, place: u8) -> usize {
        self.start + usize::from(self.offsets[usize::from(place) % MAX_HOLES])
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn holes_are_found_at_every_offset_with_each_set_of_instructions() {
        const WRITTEN: &str = "%a.b @_x(!12, !tbaa #3 #dbg %struct.S*%0907%1x % !{}, %12345\r\n%next";
        const TEXT: &str = "^ `(|, !tbaa ~ #dbg ^struct.S*^^ % !{}, ^\r\n";
        let mark = |byte| b"^`|~".iter().position(|&it| it == byte).map_or(byte, |it| b"%@!#"[it] | HOLE_MARK);
        for level in crate::search::levels() {
            for indent in 0..=MAX_LENGTH {
                let [source, text] = [WRITTEN, TEXT].map(|it| " ".repeat(indent) + it);
                let (mut line, padded) = (Line { text: [1; _], ..Line::EMPTY }, format!("{source:REACH$}"));
                let end = dispatch!(level, simd => line.read(simd, padded.as_bytes().first_chunk().unwrap()));
                assert_eq!(end, source.find('\n').filter(|&end| end < MAX_LENGTH));
                if end.is_some() {
                    let mut text: Vec<_> = text.bytes().map(mark).collect();
                    text.resize(text.len().next_multiple_of(STRIDE), 0);
                    assert_eq!(line.text().as_flattened(), text);
                    assert!(line.holes().map(|hole| hole.1 - indent).eq([0, 5, 9, 20, 28, 38, 43, 54]));
                }
            }
        }
    }
}
