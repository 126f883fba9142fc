//! What each target can do with memory, and what its address spaces are.

#[derive(Clone, Copy, Debug)]
pub struct MemoryRules {
    /// The widest integer, in bytes, in which memory of no known type is accessed.
    pub widest_chunk: u64,
    /// Whether handles have no bytes, so that one can only be loaded and stored whole.
    pub has_opaque_handles: bool,
    /// Whether pointers have no order, so that offsets are compared wherever that will do.
    pub has_logical_pointers: bool,
    pub spaces: AddressSpaces,
}

#[derive(Clone, Copy, Debug)]
pub struct AddressSpaces {
    /// The one that reaches several kinds of memory.
    pub generic: u32,
    /// Those whose pointers cannot be cast to it.
    pub(crate) uncastable: &'static [u32],
    /// The spaces that lead to one kind of memory. Two kinds have no byte in common that may be written.
    pub(crate) kinds: &'static [&'static [u32]],
    /// Those of them that no generic pointer reaches.
    pub(crate) apart_from_generic: &'static [u32],
}

impl AddressSpaces {
    pub fn are_disjoint(&self, first: u32, second: u32) -> bool {
        let kind = |space| self.kinds.iter().position(|kind| kind.contains(&space));
        let is_apart = |one, other| one == self.generic && self.apart_from_generic.contains(&other);
        kind(first).zip(kind(second)).is_some_and(|(first, second)| first != second)
            || is_apart(first, second)
            || is_apart(second, first)
    }

    pub fn casts_to_generic(&self, space: u32) -> bool {
        !self.uncastable.contains(&space)
    }
}
