//! Flattening: a struct or an array with an illegal member is held in the registers of its members, one after another.

use lowerdb_ir::{Op, Type, TypeData, Value};

use super::Legalizer;
use super::values::Span;

/// Where a path leads within an illegal aggregate.
struct Member<'p> {
    ty: Type,
    first_register: usize,
    /// The rest of the path, if `ty` is a legal aggregate, which stays whole.
    inner: &'p [u32],
}

impl Legalizer<'_> {
    fn find_member<'p>(&self, mut ty: Type, mut path: &'p [u32]) -> Member<'p> {
        let mut first_register = 0;
        while let (&[index, ref rest @ ..], false) = (path, self.emit.is_legal(ty)) {
            first_register += match self.types[ty] {
                TypeData::Array { element, .. } => index as usize * self.emit.register_count(element),
                _ => self.emit.action(ty).field_starts[index as usize] as usize,
            };
            (ty, path) = (self.types.member(ty, index.into()).expect("the path has been verified"), rest);
        }
        Member { ty, first_register, inner: path }
    }

    pub(super) fn extract_value(&mut self, aggregate: Value, path: &[u32]) -> Span {
        let (span, Member { ty, first_register, inner }) =
            (self.span(aggregate), self.find_member(self.type_of(aggregate), path));
        let result = self.values.copy(span, first_register, self.emit.register_count(ty));
        for &index in inner {
            self.values[result][0] = self.emit.member(self.values[result][0], index);
        }
        result
    }

    pub(super) fn insert_value(&mut self, aggregate: Value, member: Value, path: &[u32]) -> Span {
        let Member { ty, first_register, inner } = self.find_member(self.type_of(aggregate), path);
        let (member, result) = (self.span(member), self.owned_span(aggregate));
        for index in 0..member.len() {
            let (old, mut new) = (self.values[result][first_register + index], self.values[member][index]);
            if !inner.is_empty() {
                let path = self.emit.path(inner);
                new = self.emit.push(Op::InsertValue(path), ty, &[old.value, new.value]);
            }
            self.values[result][first_register + index] = new;
        }
        result
    }
}
