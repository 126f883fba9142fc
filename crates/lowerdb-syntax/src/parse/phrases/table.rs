//! Finds a phrase by its text.

use hashbrown::HashTable;
use lowerdb_ir::{List, Pool};

use super::line::Chunk;
use super::{MAX_PHRASES, Phrase};

#[derive(Default)]
pub(super) struct Table {
    /// In the order in which they were learned, which is much the order in which they come again.
    entries: Vec<Entry>,
    texts: Pool<Chunk>,
    index: HashTable<u16>,
}

struct Entry {
    text: List<Chunk>,
    /// `None` for a line that must be parsed each time.
    phrase: Option<Phrase>,
}

impl Table {
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    /// An entry that most likely has a text with this hash.
    #[inline(always)]
    pub(super) fn guess(&self, hash: u64) -> Option<u16> {
        self.index.find(hash, |_| true).copied()
    }

    #[inline(always)]
    pub(super) fn has_text(&self, entry: u16, text: &[Chunk]) -> bool {
        let own = &self.texts[self.entries[usize::from(entry)].text];
        // Without a branch for each byte, so that it is compared as vectors.
        let differs = |(own, other): (&Chunk, &Chunk)| own.iter().zip(other).fold(0, |bits, (a, b)| bits | a ^ b) != 0;
        own.len() == text.len() && !own.iter().zip(text).any(differs)
    }

    #[inline(never)]
    pub(super) fn find(&self, text: &[Chunk]) -> Option<u16> {
        self.index.find(hash(text), |&entry| self.has_text(entry, text)).copied()
    }

    #[inline(always)]
    pub(super) fn phrase(&self, entry: u16) -> Option<&Phrase> {
        self.entries[usize::from(entry)].phrase.as_ref()
    }

    pub(super) fn add(&mut self, text: &[Chunk], phrase: Option<Phrase>) {
        let Self { entries, texts, index } = self;
        entries.push(Entry { text: texts.add(text.iter().copied()), phrase });
        let hash_of = |&entry: &u16| hash(&texts[entries[usize::from(entry)].text]);
        index.reserve(MAX_PHRASES - index.len(), hash_of);
        index.insert_unique(hash(text), entries.len() as u16 - 1, hash_of);
    }
}

/// With no tail to mind, it takes a third of the steps of a general one.
#[inline(always)]
pub(super) fn hash(text: &[Chunk]) -> u64 {
    let mut hash = 0u64;
    for chunk in text {
        for &[left, right] in chunk.as_chunks::<8>().0.as_chunks().0 {
            let [left, right] =
                [u64::from_le_bytes(left) ^ 0x243f_6a88_85a3_08d3, u64::from_le_bytes(right) ^ 0x9e37_79b9_7f4a_7c15];
            let product = u128::from(left) * u128::from(right);
            hash = hash.rotate_left(23) ^ product as u64 ^ (product >> 64) as u64;
        }
    }
    hash
}
