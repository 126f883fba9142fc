use cranelift_entity::EntityRef;

/// Union-find in which the caller says which member stands for a set.
pub struct DisjointSets<K>(Vec<K>);

impl<K: EntityRef> DisjointSets<K> {
    pub fn new(count: usize) -> Self {
        Self((0..count).map(K::new).collect())
    }

    pub fn find(&mut self, mut member: K) -> K {
        while let parent = self.0[member.index()]
            && parent != member
        {
            self.0[member.index()] = self.0[parent.index()];
            member = self.0[member.index()];
        }
        member
    }

    /// Adds the set that `root` stands for to that of `other`.
    pub fn merge(&mut self, root: K, other: K) {
        debug_assert!(self.0[root.index()] == root);
        self.0[root.index()] = other;
    }
}
