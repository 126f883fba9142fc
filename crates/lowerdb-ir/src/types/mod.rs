//! Types, and the table that interns them.

mod builtin;
mod display;
mod table;

use smallvec::SmallVec;

use crate::FloatKind;

pub use display::{Quoted, TypeDisplay};
pub use table::Types;

/// A type in a [`Types`] table. Handles are equal exactly if the types are; their numbers depend on threads and
/// history, so they have no order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeData {
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Int(u32),
    Float(FloatKind),
    Pointer { address_space: u32 },
    Vector { element: Type, shape: Shape },
    Array { element: Type, length: u64 },
    Struct(StructType),
    Function(Signature),
    Target(TargetType),
}

/// The length of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub lanes: u32,
    /// Whether the lanes are multiplied by `vscale`.
    pub scalable: bool,
}

impl Shape {
    pub const fn fixed(lanes: u32) -> Self {
        Self { lanes, scalable: false }
    }
}

/// A named struct is its name plus its fields, so redefining it makes a new type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    /// The canonical spelling, without `%`.
    pub name: Option<Box<str>>,
    /// `None` for an opaque struct.
    pub fields: Option<Box<[Type]>>,
    pub packed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub params: SmallVec<[Type; 4]>,
    pub variadic: bool,
}

/// `target("name", types..., integers...)`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    pub name: Box<[u8]>,
    pub types: Box<[Type]>,
    pub integers: Box<[u32]>,
}

impl TargetType {
    /// Bytes that only keep a struct's next member in its place.
    pub fn is_padding(&self) -> bool {
        matches!(&*self.name, b"dx.Padding" | b"spirv.Padding")
    }

    /// A buffer, image, sampler or the like. It takes a pointer's room in memory.
    pub fn is_handle(&self) -> bool {
        let is_other = matches!(&*self.name, b"spirv.Type" | b"spirv.IntegralConstant" | b"spirv.Literal");
        (self.name.starts_with(b"dx.") || self.name.starts_with(b"spirv.")) && !is_other && !self.is_padding()
    }

    /// Whether `zeroinitializer` is a value of the type.
    pub fn has_zero(&self) -> bool {
        self.name.starts_with(b"spirv.") && !matches!(&*self.name, b"spirv.Image" | b"spirv.SignedImage")
    }
}

impl TypeData {
    /// The types that this one mentions directly.
    pub fn children(&self) -> impl Iterator<Item = Type> {
        let (first, rest): (Option<Type>, &[Type]) = match self {
            Self::Vector { element, .. } | Self::Array { element, .. } => (Some(*element), &[]),
            Self::Struct(StructType { fields: Some(fields), .. }) => (None, fields),
            Self::Function(signature) => (Some(signature.result), &signature.params),
            Self::Target(target) => (None, &target.types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }

    /// The same type around other children.
    pub fn map_children(&self, mut map: impl FnMut(Type) -> Type) -> Self {
        let mut data = self.clone();
        let (first, rest): (Option<&mut Type>, &mut [Type]) = match &mut data {
            Self::Vector { element, .. } | Self::Array { element, .. } => (Some(element), &mut []),
            Self::Struct(StructType { fields: Some(fields), .. }) => (None, fields),
            Self::Function(signature) => (Some(&mut signature.result), &mut signature.params),
            Self::Target(target) => (None, &mut target.types),
            _ => (None, &mut []),
        };
        for child in first.into_iter().chain(rest) {
            *child = map(*child);
        }
        data
    }
}
