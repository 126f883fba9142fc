//! Instructions whose ids are not final yet.

use std::ops::Range;

use rspirv::spirv::Op;
use serde::{Deserialize, Serialize};

use crate::writer::Ty;

/// The most words in one instruction.
pub(crate) const MAX_WORDS: usize = u16::MAX as usize;

/// An id that means something within one fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Id(u32);

#[derive(Clone, Copy)]
pub(crate) enum IdKind {
    /// A parameter, a label or a result. The first is the function or variable that the fragment is of.
    Local(u32),
    /// An index into the fragment's items.
    Item(usize),
    /// An index into the fragment's references.
    Reference(usize),
    /// Within an item, that item.
    Own,
    /// Within a struct, a pointer to that struct in this storage class.
    OwnPointer(u32),
}

impl Id {
    pub(crate) const SYMBOL: Self = Self::new(IdKind::Local(0));
    pub(crate) const OWN: Self = Self::new(IdKind::Own);

    pub(crate) const fn new(kind: IdKind) -> Self {
        Self(match kind {
            IdKind::Local(number) => number << 2,
            IdKind::Item(index) => (index as u32) << 2 | 1,
            IdKind::Reference(index) => (index as u32) << 2 | 2,
            IdKind::Own => 3,
            IdKind::OwnPointer(class) => (class + 1) << 2 | 3,
        })
    }

    #[inline]
    pub(crate) fn kind(self) -> IdKind {
        match (self.0 & 3, self.0 >> 2) {
            (0, number) => IdKind::Local(number),
            (1, index) => IdKind::Item(index as usize),
            (2, index) => IdKind::Reference(index as usize),
            (_, 0) => IdKind::Own,
            (_, class) => IdKind::OwnPointer(class - 1),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Word {
    Id(Id),
    /// An id whose type is known.
    Value(Id, Ty),
    Literal(u32),
}

impl Word {
    pub(crate) fn literal(self) -> Option<u32> {
        if let Self::Literal(literal) = self { Some(literal) } else { None }
    }
}

impl From<Id> for Word {
    fn from(id: Id) -> Self {
        Self::Id(id)
    }
}

impl From<u32> for Word {
    fn from(literal: u32) -> Self {
        Self::Literal(literal)
    }
}

/// An array of operands of mixed kinds: values, ids and literals.
macro_rules! words {
    ($($word:expr),* $(,)?) => { [$($crate::code::Word::from($word)),*] };
}

pub(crate) use words;

/// A string operand. One that no instruction could hold beside a few other operands is cut.
pub(crate) fn string(text: &str) -> impl Iterator<Item = u32> {
    let bytes = &text.as_bytes()[..text.floor_char_boundary(4 * (MAX_WORDS - 8))];
    let (whole, rest) = bytes.as_chunks();
    let last = rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
    whole.iter().map(|&chunk| u32::from_le_bytes(chunk)).chain([last])
}

/// The first word of an instruction.
pub(crate) fn head(op: Op, word_count: usize) -> u32 {
    (word_count as u32) << 16 | op as u32
}

/// Cuts well-formed words into their instructions.
pub(crate) fn instructions(mut words: &[u32]) -> impl Iterator<Item = &[u32]> {
    std::iter::from_fn(move || words.split_off(..(*words.first()? >> 16) as usize))
}

pub(crate) fn has_op(instruction: &[u32], op: Op) -> bool {
    instruction[0] as u16 == op as u16
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Code {
    words: Vec<u32>,
    /// A bit for each word: whether it is an [`Id`].
    ids: Vec<u64>,
}

impl Code {
    pub(crate) fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words), ids: Vec::with_capacity(words.div_ceil(64)) }
    }

    pub(crate) fn len(&self) -> usize {
        self.words.len()
    }

    pub(crate) fn words(&self) -> &[u32] {
        &self.words
    }

    #[inline]
    fn push(&mut self, word: Word) {
        let (at, Word::Id(Id(bits)) | Word::Value(Id(bits), _) | Word::Literal(bits)) = (self.len(), word);
        if at.is_multiple_of(64) {
            self.ids.push(0);
        }
        self.ids[at / 64] |= u64::from(word.literal().is_none()) << (at % 64);
        self.words.push(bits);
    }

    /// Gives whether it is short enough to be valid.
    #[inline]
    pub(crate) fn add(&mut self, op: Op, operands: impl IntoIterator<Item = impl Into<Word>>) -> bool {
        let start = self.len();
        self.push(Word::Literal(0));
        operands.into_iter().for_each(|operand| self.push(operand.into()));
        self.words[start] = head(op, self.len() - start);
        self.len() - start <= MAX_WORDS
    }

    /// Replaces a word that is an id.
    pub(crate) fn set(&mut self, at: usize, id: Id) {
        self.words[at] = id.0;
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.words.truncate(len);
        self.ids.truncate(len.div_ceil(64));
        if let Some(last) = self.ids.get_mut(len / 64) {
            *last &= (1 << (len % 64)) - 1;
        }
    }

    /// Both codes, with no spare capacity.
    pub(crate) fn joined(&self, later: &Self) -> Self {
        let (shift, words) = (self.len() % 64, [&self.words[..], &later.words].concat());
        let mut ids = vec![0; words.len().div_ceil(64)];
        ids[..self.ids.len()].copy_from_slice(&self.ids);
        for (index, &bits) in (self.len() / 64..).zip(&later.ids) {
            ids[index] |= bits << shift;
            if let Some(next) = ids.get_mut(index + 1) {
                *next |= bits.unbounded_shr(64 - shift as u32);
            }
        }
        Self { words, ids }
    }

    /// The ids among some of the words.
    #[inline]
    pub(crate) fn for_each_id(&self, range: Range<usize>, mut visit: impl FnMut(IdKind)) {
        range.filter(|&at| self.is_id(at)).for_each(|at| visit(Id(self.words[at]).kind()));
    }

    #[inline]
    fn is_id(&self, at: usize) -> bool {
        self.ids[at / 64] >> (at % 64) & 1 == 1
    }

    /// Appends some of the words, with their final ids.
    #[inline]
    pub(crate) fn relocate(&self, range: Range<usize>, output: &mut Vec<u32>, mut id: impl FnMut(IdKind) -> u32) {
        output.extend(
            range
                .clone()
                .zip(&self.words[range])
                .map(|(at, &word)| if self.is_id(at) { id(Id(word).kind()) } else { word }),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_stay_marked_when_code_is_cut_and_joined() {
        let filled = |count: u32| {
            let mut code = Code::default();
            (0..count + 30).for_each(|_| _ = code.add(Op::Nop, words![Id::SYMBOL, 7]));
            code.truncate(3 * count as usize);
            code
        };
        for (first, second) in [(0, 5), (21, 22), (64, 1), (43, 100)] {
            let (code, mut output) = (filled(first).joined(&filled(second)), Vec::new());
            code.relocate(0..code.len(), &mut output, |_| 9);
            assert_eq!(output, [3 << 16, 9, 7].repeat((first + second) as usize));
        }
    }

    #[test]
    fn a_string_always_ends_in_a_nul() {
        assert_eq!(string("abcd").collect::<Vec<_>>(), [0x6463_6261, 0]);
        assert_eq!(string("abcde").collect::<Vec<_>>(), [0x6463_6261, 0x65]);
    }
}
