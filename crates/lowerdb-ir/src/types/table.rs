use std::ops::Index;
use std::sync::OnceLock;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::{Shape, Signature, StructType, Type, TypeData, builtin};
use crate::{Digest, FloatKind, Snippet};

/// Every type of a database. Append-only: workers intern through a sharded map and read without a lock.
pub struct Types {
    builtin: Vec<Entry>,
    interned: boxcar::Vec<Entry>,
    handles: DashMap<TypeData, Type, FxBuildHasher>,
}

/// What is known of a type when it is interned, so that no question about it needs recursion.
struct Entry {
    data: TypeData,
    digest: Digest,
    depth: u32,
    spelled_size: u32,
    sized: bool,
    spelling: OnceLock<Snippet>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { builtin: Vec::new(), interned: boxcar::Vec::new(), handles: DashMap::default() };
        for data in builtin::all() {
            let entry = types.describe(data);
            types.builtin.push(entry);
        }
        types
    }
}

impl Index<Type> for Types {
    type Output = TypeData;

    #[inline]
    fn index(&self, ty: Type) -> &TypeData {
        &self.entry(ty).data
    }
}

impl Types {
    pub fn intern(&self, data: TypeData) -> Type {
        if let Some(ty) = builtin::find(&data).or_else(|| self.handles.get(&data).map(|found| *found)) {
            return ty;
        }
        let entry = self.describe(data.clone());
        *self.handles.entry(data).or_insert_with(|| Type((self.builtin.len() + self.interned.push(entry)) as u32))
    }

    #[inline]
    pub fn int(&self, bits: u32) -> Type {
        builtin::int(bits).unwrap_or_else(|| self.intern(TypeData::Int(bits)))
    }

    #[inline]
    pub fn pointer(&self, address_space: u32) -> Type {
        builtin::pointer(address_space).unwrap_or_else(|| self.intern(TypeData::Pointer { address_space }))
    }

    #[inline]
    pub fn vector(&self, element: Type, shape: Shape) -> Type {
        builtin::vector(element, shape).unwrap_or_else(|| self.intern(TypeData::Vector { element, shape }))
    }

    /// A vector of `scalar` if there is a shape, else `scalar` itself.
    pub fn shaped(&self, scalar: Type, shape: Option<Shape>) -> Type {
        shape.map_or(scalar, |shape| self.vector(scalar, shape))
    }

    /// An unnamed struct without packing.
    pub fn tuple(&self, fields: &[Type]) -> Type {
        self.intern(TypeData::Struct(StructType { name: None, fields: Some(fields.into()), packed: false }))
    }

    pub fn digest(&self, ty: Type) -> Digest {
        self.entry(ty).digest
    }

    /// How deeply the type nests, through named structs too.
    pub fn depth(&self, ty: Type) -> u32 {
        self.entry(ty).depth
    }

    /// How many types are written when this one is, a named struct counting as one.
    pub fn spelled_size(&self, ty: Type) -> u32 {
        self.entry(ty).spelled_size
    }

    /// How the type is written, remembered for the printer. It is empty if that is too long.
    #[inline(always)]
    pub fn short_spelling(&self, ty: Type) -> &Snippet {
        let entry = self.entry(ty);
        let spell =
            || if entry.spelled_size > 16 { Snippet::EMPTY } else { Snippet::of(&[&self.display(ty).to_string()]) };
        entry.spelling.get_or_init(spell)
    }

    /// Whether a value of the type can be in memory.
    pub fn is_sized(&self, ty: Type) -> bool {
        self.entry(ty).sized
    }

    /// A vector's element and shape, or any other type as it is.
    #[inline]
    pub fn split_vector(&self, ty: Type) -> (Type, Option<Shape>) {
        match self[ty] {
            TypeData::Vector { element, shape } => (element, Some(shape)),
            _ => (ty, None),
        }
    }

    #[inline]
    pub fn scalar(&self, ty: Type) -> Type {
        self.split_vector(ty).0
    }

    #[inline]
    pub fn shape(&self, ty: Type) -> Option<Shape> {
        self.split_vector(ty).1
    }

    #[inline]
    pub fn int_bits(&self, ty: Type) -> Option<u32> {
        if let TypeData::Int(bits) = self[ty] { Some(bits) } else { None }
    }

    #[inline]
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        if let TypeData::Float(kind) = self[ty] { Some(kind) } else { None }
    }

    #[inline]
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        if let TypeData::Pointer { address_space } = self[ty] { Some(address_space) } else { None }
    }

    pub fn signature(&self, ty: Type) -> Option<&Signature> {
        if let TypeData::Function(signature) = &self[ty] { Some(signature) } else { None }
    }

    /// The width of an integer, a float or a vector of them; for a scalable vector, when `vscale` is 1.
    pub fn primitive_bits(&self, ty: Type) -> Option<u64> {
        let (scalar, shape) = self.split_vector(ty);
        let bits = match self[scalar] {
            TypeData::Int(bits) => bits,
            TypeData::Float(kind) => kind.bits(),
            TypeData::X86Amx => 8192,
            _ => return None,
        };
        Some(u64::from(bits) * shape.map_or(1, |shape| u64::from(shape.lanes)))
    }

    /// An array's element below all its dimensions, or any other type as it is.
    pub fn innermost_element(&self, mut ty: Type) -> Type {
        while let TypeData::Array { element, .. } = self[ty] {
            ty = element;
        }
        ty
    }

    /// The member of a struct or array, if it has that one.
    pub fn member(&self, aggregate: Type, index: u64) -> Option<Type> {
        match &self[aggregate] {
            TypeData::Array { element, length } => (index < *length).then_some(*element),
            TypeData::Struct(StructType { fields: Some(fields), .. }) => {
                fields.get(usize::try_from(index).ok()?).copied()
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn entry(&self, Type(index): Type) -> &Entry {
        let index = index as usize;
        self.builtin.get(index).unwrap_or_else(|| self.interned_entry(index))
    }

    #[inline(never)]
    fn interned_entry(&self, index: usize) -> &Entry {
        &self.interned[index - self.builtin.len()]
    }

    fn describe(&self, data: TypeData) -> Entry {
        let children = || data.children().map(|child| self.entry(child));
        let digest = Digest::build(|digester| {
            digester.add(data.map_children(|_| Type::VOID));
            children().for_each(|child| _ = digester.add(child.digest));
        });
        let sized = match &data {
            TypeData::Void | TypeData::Label | TypeData::Metadata | TypeData::Token | TypeData::Function(_) => false,
            TypeData::Struct(StructType { fields: None, .. }) => false,
            TypeData::Target(_) => true,
            _ => children().all(|child| child.sized),
        };
        let spelled_size = match &data {
            TypeData::Struct(StructType { name: Some(_), .. }) => 1,
            _ => children().fold(1, |size: u32, child| size.saturating_add(child.spelled_size)),
        };
        let depth = 1 + children().map(|child| child.depth).max().unwrap_or(0);
        Entry { data, digest, depth, spelled_size, sized, spelling: OnceLock::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(types: &Types, field: Type) -> Type {
        types.intern(TypeData::Struct(StructType {
            name: Some("S".into()),
            fields: Some([field].into()),
            packed: false,
        }))
    }

    #[test]
    fn redefining_a_struct_makes_a_new_type() {
        let types = Types::default();
        assert_eq!(named(&types, Type::I8), named(&types, Type::I8));
        assert_ne!(named(&types, Type::I8), named(&types, Type::I16));
    }

    #[test]
    fn digests_do_not_depend_on_interning_order() {
        let (first, second) = (Types::default(), Types::default());
        let other = named(&second, second.int(300));
        let (a, b) = (named(&first, first.int(200)), named(&second, second.int(200)));
        assert_ne!(a, b);
        assert_eq!(first.digest(a), second.digest(b));
        assert_ne!(second.digest(b), second.digest(other));
    }
}
