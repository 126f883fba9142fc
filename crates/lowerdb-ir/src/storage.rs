//! Containers that spare the IR an allocation per instruction.

use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

use cranelift_entity::EntityRef;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Declares a `u32` handle.
macro_rules! handle {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name);
    };
}

pub(crate) use handle;

/// A run of elements in a [`Pool`].
pub struct List<T> {
    start: u32,
    len: u32,
    element: PhantomData<T>,
}

impl<T> List<T> {
    pub const EMPTY: Self = Self { start: 0, len: 0, element: PhantomData };

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.range().fmt(f)
    }
}

/// Many short lists in one vector. A list that must grow is added anew.
#[derive(Clone, Debug)]
pub struct Pool<T>(Vec<T>);

/// Where a list that is being pushed element by element began.
#[derive(Clone, Copy)]
pub struct Mark(u32);

impl<T> Pool<T> {
    pub fn add(&mut self, elements: impl IntoIterator<Item = T>) -> List<T> {
        let mark = self.mark();
        self.0.extend(elements);
        self.since(mark)
    }

    pub fn reserve(&mut self, more: usize) {
        self.0.reserve(more);
    }

    pub fn mark(&self) -> Mark {
        Mark(self.0.len() as u32)
    }

    pub fn push(&mut self, element: T) {
        self.0.push(element);
    }

    pub fn since(&self, Mark(start): Mark) -> List<T> {
        List { start, len: self.0.len() as u32 - start, element: PhantomData }
    }

    /// Shortens a list in place.
    pub fn retain(&mut self, list: List<T>, mut is_kept: impl FnMut(&T) -> bool) -> List<T> {
        let (elements, mut len) = (&mut self[list], 0);
        for index in 0..elements.len() {
            if is_kept(&elements[index]) {
                elements.swap(len, index);
                len += 1;
            }
        }
        List { len: len as u32, ..list }
    }

    /// The elements of every list, those no longer in use too.
    pub fn elements_mut(&mut self) -> &mut [T] {
        &mut self.0
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Index<List<T>> for Pool<T> {
    type Output = [T];

    fn index(&self, list: List<T>) -> &[T] {
        &self.0[list.range()]
    }
}

impl<T> IndexMut<List<T>> for Pool<T> {
    fn index_mut(&mut self, list: List<T>) -> &mut [T] {
        &mut self.0[list.range()]
    }
}

/// Gives equal values one handle.
///
/// A clone leaves the hash index behind and rebuilds it on first use, since most functions are only ever read.
#[derive(Debug)]
pub struct Interner<K, V> {
    values: Vec<V>,
    index: HashTable<K>,
}

impl<K: EntityRef, V: Hash + Eq> Interner<K, V> {
    pub fn intern(&mut self, value: V) -> K {
        let Self { values, index } = self;
        let hash_of = |key: &K| FxBuildHasher.hash_one(&values[key.index()]);
        index.reserve(values.len() - index.len(), hash_of);
        for key in (index.len()..values.len()).map(K::new) {
            index.insert_unique(hash_of(&key), key, hash_of);
        }
        let hash = FxBuildHasher.hash_one(&value);
        if let Some(&key) = index.find(hash, |key| values[key.index()] == value) {
            return key;
        }
        let key = K::new(values.len());
        index.insert_unique(hash, key, hash_of);
        values.push(value);
        key
    }

    /// For a value that differs from all the others which are given this way. While they are the only ones, none need
    /// be hashed.
    #[inline]
    pub fn intern_distinct(&mut self, value: V) -> K {
        if !self.index.is_empty() {
            return self.intern(value);
        }
        self.values.push(value);
        K::new(self.values.len() - 1)
    }

    pub fn reserve(&mut self, more: usize) {
        let Self { values, index } = self;
        values.reserve(more);
        index.reserve(values.len() - index.len() + more, |key| FxBuildHasher.hash_one(&values[key.index()]));
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (K, &V)> {
        self.values.iter().enumerate().map(|(index, value)| (K::new(index), value))
    }

    pub fn clear(&mut self) {
        self.values.clear();
        clear_table(&mut self.index);
    }
}

impl<K, V: Clone> Clone for Interner<K, V> {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), index: HashTable::new() }
    }
}

impl<K, V> Default for Interner<K, V> {
    fn default() -> Self {
        Self { values: Vec::new(), index: HashTable::new() }
    }
}

impl<K: EntityRef, V> Index<K> for Interner<K, V> {
    type Output = V;

    fn index(&self, key: K) -> &V {
        &self.values[key.index()]
    }
}

/// Empties a scratch table. That costs its capacity, which one huge function must not impose on all later ones.
pub fn clear_table<T>(table: &mut HashTable<T>) {
    if table.capacity() > 4096 {
        *table = HashTable::new();
    }
    table.clear();
}

/// A list for each key, built once from pairs: the edges of a graph, or the users of each value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Multimap<K, V> {
    starts: Vec<u32>,
    values: Vec<V>,
    key: PhantomData<K>,
}

impl<K: EntityRef, V: Copy> Multimap<K, V> {
    /// Each key's values keep their order in `pairs`.
    pub fn new(key_count: usize, pairs: &[(K, V)]) -> Self {
        let mut starts = vec![0u32; key_count + 1];
        for (key, _) in pairs {
            starts[key.index()] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut values: Vec<V> = pairs.iter().map(|&(_, value)| value).collect();
        for &(key, value) in pairs.iter().rev() {
            starts[key.index()] -= 1;
            values[starts[key.index()] as usize] = value;
        }
        Self { starts, values, key: PhantomData }
    }
}

impl<K: EntityRef, V> Index<K> for Multimap<K, V> {
    type Output = [V];

    fn index(&self, key: K) -> &[V] {
        &self.values[self.starts[key.index()] as usize..self.starts[key.index() + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Block;

    #[test]
    fn a_cloned_interner_still_finds_its_values() {
        let mut original = Interner::<Block, &str>::default();
        let handles = ["a", "b", "a"].map(|value| original.intern(value));
        let mut copy = original.clone();
        assert_eq!(handles[0], handles[2]);
        assert_eq!(copy.intern("b"), handles[1]);
        assert_eq!(copy.intern("c").index(), 2);
    }

    #[test]
    fn a_multimap_keeps_each_keys_order() {
        let [a, b, c] = [0, 1, 2].map(Block::new);
        let map = Multimap::new(3, &[(c, 1), (a, 2), (c, 3)]);
        assert_eq!((&map[a], &map[b], &map[c]), (&[2][..], &[][..], &[1, 3][..]));
    }
}
