//! Fingerprints of content, for keys that must not depend on handles, threads or history.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

/// 128 bits that stand for some content. Equal digests are taken to mean equal content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest([u64; 2]);

impl Digest {
    pub const BYTES: usize = 16;

    pub fn of_bytes(bytes: &[u8]) -> Self {
        let hash = xxh3_128(bytes);
        Self([hash as u64, (hash >> 64) as u64])
    }

    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        (u128::from(self.0[1]) << 64 | u128::from(self.0[0])).to_le_bytes()
    }

    /// 64 of the bits, for spreading things over a table.
    pub fn short(self) -> u64 {
        self.0[0]
    }

    pub fn build(feed: impl FnOnce(&mut Digester)) -> Self {
        let mut digester = Digester(Vec::with_capacity(256));
        feed(&mut digester);
        Self::of_bytes(&digester.0)
    }
}

/// Collects the parts of a [`Digest`]. A [`Type`](crate::Type) must be added by its digest, never by its handle.
pub struct Digester(Vec<u8>);

impl Digester {
    pub fn add(&mut self, part: impl Hash) -> &mut Self {
        part.hash(self);
        self
    }

    pub fn add_all(&mut self, parts: impl ExactSizeIterator<Item = impl Hash>) -> &mut Self {
        self.add(parts.len());
        parts.fold(self, Self::add)
    }
}

impl Hasher for Digester {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        Digest::of_bytes(&self.0).short()
    }
}

/// A value with the digest of its content, computed once.
#[derive(Debug)]
pub struct Digested<T> {
    pub value: T,
    pub digest: Digest,
}

impl<T> std::ops::Deref for Digested<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
