//! SPIR-V's types. A [`Ty`] is only declared once an instruction names it.

use std::fmt;

use cranelift_entity::{EntityRef, entity_impl};
use lowerdb_ir::Interner;
use rspirv::spirv::{AccessQualifier, Decoration, Dim, Op, StorageClass};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Writer;
use crate::code::{Id, IdKind, Word, words};
use crate::resource::Texels;

/// A type within one fragment. `void`, the numbers and their vectors have fixed handles: 8 for each count of lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Ty(u32);

const SCALAR_BITS: [u32; 8] = [1, 8, 16, 32, 64, 16, 32, 64];
const FIRST_SHAPE: u32 = 17 * 8;

impl Ty {
    pub(crate) const VOID: Self = Self(0);
    pub(crate) const BOOL: Self = Self(8);
    pub(crate) const I8: Self = Self(9);
    pub(crate) const I16: Self = Self(10);
    pub(crate) const I32: Self = Self(11);
    pub(crate) const I64: Self = Self(12);
    pub(crate) const HALF: Self = Self(13);
    pub(crate) const FLOAT: Self = Self(14);
    pub(crate) const DOUBLE: Self = Self(15);

    /// The narrowest integer that holds up to 64 bits.
    pub(crate) fn int(bits: u32) -> Self {
        debug_assert!(bits <= 64);
        Self(Self::I8.0 + bits.div_ceil(8).next_power_of_two().ilog2())
    }

    pub(crate) fn has_vectors_of(lanes: u32) -> bool {
        matches!(lanes, 2 | 3 | 4 | 8 | 16)
    }

    /// A boolean, an integer, a float or a vector of them. Only for those do the next few methods mean anything.
    pub(crate) fn is_number(self) -> bool {
        (Self::BOOL.0..FIRST_SHAPE).contains(&self.0)
    }

    pub(crate) fn lanes(self) -> u32 {
        if self.is_number() { self.0 / 8 } else { 1 }
    }

    /// Of one lane.
    pub(crate) fn bits(self) -> u32 {
        SCALAR_BITS[self.0 as usize % 8]
    }

    pub(crate) fn with_lanes(self, lanes: u32) -> Self {
        if self.is_number() { Self(lanes * 8 + self.0 % 8) } else { self }
    }

    pub(crate) fn scalar(self) -> Self {
        self.with_lanes(1)
    }

    /// As many lanes of another scalar.
    pub(crate) fn of(self, scalar: Self) -> Self {
        scalar.with_lanes(self.lanes())
    }

    /// As many integers of the same width.
    pub(crate) fn as_int(self) -> Self {
        self.of(Self::int(self.bits()))
    }

    pub(crate) fn is_vector(self) -> bool {
        self.lanes() > 1
    }

    /// Vulkan holds such a vector in an array.
    pub(crate) fn is_wide(self) -> bool {
        self.lanes() > 4
    }

    pub(crate) fn is_bool(self) -> bool {
        self.scalar() == Self::BOOL
    }

    pub(crate) fn is_int(self) -> bool {
        (Self::I8.0..=Self::I64.0).contains(&self.scalar().0)
    }

    pub(crate) fn is_float(self) -> bool {
        (Self::HALF.0..=Self::DOUBLE.0).contains(&self.scalar().0)
    }

    /// The size in memory, which is also the alignment.
    pub(crate) fn bytes(self) -> u64 {
        (self.bits() / 8 * self.lanes().next_power_of_two()).into()
    }
}

/// Of a number, as in `f32` or `i8x4`.
impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_float() { 'f' } else { 'i' }, self.bits())?;
        if self.is_vector() { write!(f, "x{}", self.lanes()) } else { Ok(()) }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Array(Ty, u64),
    Struct {
        members: Box<[Member]>,
        is_packed: bool,
    },
    /// Vulkan holds it in a 64-bit integer.
    Pointer(StorageClass, Ty),
    /// A pointer for Vulkan's instructions, which lasts only for one access.
    Logical(StorageClass, Ty),
    Function {
        result: Ty,
        params: Box<[Ty]>,
    },
    Image(Image),
    SampledImage(Ty),
    Pipe(AccessQualifier),
    /// A type that its opcode describes in full: a sampler, an event, a queue or a reservation.
    Handle(Op),
    /// The rest are for a shader's resources. An array in a buffer; one of no length goes on to the buffer's end.
    Strided(Ty, Option<u32>),
    /// A buffer that is this array.
    Block(Ty),
    /// An array of descriptors whose length is the host's.
    OpenArray(Ty),
    TexelBuffer(Texels),
    /// So many 32-bit integers that are declared as signed, as the texels of some formats must be.
    Signed(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Member {
    Plain(Ty),
    /// A pointer to the struct itself.
    Link(StorageClass),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Image {
    pub dim: Dim,
    pub is_depth: bool,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub access: AccessQualifier,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct ShapeIndex(u32);
entity_impl!(ShapeIndex);

#[derive(Default)]
pub(super) struct Shapes {
    interned: Interner<ShapeIndex, Shape>,
    /// By shape: whether it is an image, a sampler or a pipe, or holds one.
    holds_resource: Vec<bool>,
    /// By [`Ty`], for those that are declared.
    ids: Vec<Option<Id>>,
    names: Vec<(Ty, Box<str>)>,
}

impl Writer {
    pub(crate) fn ty(&mut self, shape: Shape) -> Ty {
        let holds_resource = match &shape {
            Shape::Image(_) | Shape::SampledImage(_) | Shape::Pipe(_) | Shape::Handle(Op::TypeSampler) => true,
            Shape::Array(element, _) => !self.has_zero(*element),
            Shape::Struct { members, .. } => {
                members.iter().any(|it| matches!(*it, Member::Plain(it) if !self.has_zero(it)))
            }
            _ => false,
        };
        let index = self.shapes.interned.intern(shape);
        if index.index() == self.shapes.holds_resource.len() {
            self.shapes.holds_resource.push(holds_resource);
        }
        Ty(FIRST_SHAPE + index.as_u32())
    }

    /// Whether the type has a null value.
    pub(crate) fn has_zero(&self, ty: Ty) -> bool {
        ty.0.checked_sub(FIRST_SHAPE).is_none_or(|index| !self.shapes.holds_resource[index as usize])
    }

    /// `None` for `void` and the numbers.
    #[inline]
    pub(crate) fn shape(&self, ty: Ty) -> Option<&Shape> {
        ty.0.checked_sub(FIRST_SHAPE).map(|index| &self.shapes.interned[ShapeIndex::new(index as usize)])
    }

    pub(crate) fn pointer(&mut self, class: StorageClass, pointee: Ty) -> Ty {
        self.ty(Shape::Pointer(class, pointee))
    }

    pub(crate) fn record(&mut self, members: impl IntoIterator<Item = Ty>, is_packed: bool) -> Ty {
        self.ty(Shape::Struct { members: members.into_iter().map(Member::Plain).collect(), is_packed })
    }

    /// The storage class and the pointee.
    #[inline]
    pub(crate) fn as_pointer(&self, ty: Ty) -> Option<(StorageClass, Ty)> {
        if let Shape::Pointer(class, pointee) = *self.shape(ty)? { Some((class, pointee)) } else { None }
    }

    /// Of a vector, an array or a struct.
    pub(crate) fn member(&mut self, ty: Ty, index: u64) -> Option<Ty> {
        match self.shape(ty) {
            None => ty.is_vector().then(|| ty.scalar()),
            Some(&Shape::Array(element, _)) => Some(element),
            Some(Shape::Struct { members, .. }) => Some(match *members.get(usize::try_from(index).ok()?)? {
                Member::Plain(member) => member,
                Member::Link(class) => self.pointer(class, ty),
            }),
            Some(_) => None,
        }
    }

    pub(crate) fn name_type(&mut self, ty: Ty, name: &str) {
        self.shapes.names.push((ty, name.into()));
    }

    pub(super) fn name_declared_types(&mut self) {
        for (ty, name) in std::mem::take(&mut self.shapes.names) {
            if let Some(Some(IdKind::Item(index))) = self.shapes.ids.get(ty.0 as usize).map(|id| id.map(Id::kind)) {
                self.fragment.item_names.push((index as u32, name));
            }
        }
    }

    #[inline]
    pub(crate) fn type_id(&mut self, ty: Ty) -> Id {
        self.shapes.ids.get(ty.0 as usize).copied().flatten().unwrap_or_else(|| self.declare_type(ty))
    }

    fn declare_type(&mut self, ty: Ty) -> Id {
        let stride;
        let (mut operands, mut decorations) = (SmallVec::from_slice(&words![Id::OWN]), SmallVec::<[&[u32]; 2]>::new());
        let op = match self.shape(ty).cloned() {
            None if self.is_vulkan() && ty.is_wide() => {
                self.describe(Shape::Array(ty.scalar(), ty.lanes().into()), &mut operands)
            }
            None => self.describe_number(ty, &mut operands),
            Some(Shape::Pointer(..) | Shape::Handle(_)) if self.is_vulkan() => {
                self.describe_number(Ty::I64, &mut operands)
            }
            Some(shape) => {
                match shape {
                    Shape::Struct { is_packed: true, .. } if !self.is_vulkan() => {
                        decorations.push(&[Decoration::CPacked as u32][..])
                    }
                    Shape::Block(_) => {
                        decorations.extend([&[Decoration::Block as u32][..], &[Decoration::Offset as u32, 0]])
                    }
                    Shape::Strided(element, _) => {
                        stride = [Decoration::ArrayStride as u32, element.bytes() as u32];
                        decorations.push(&stride);
                    }
                    _ => {}
                }
                self.describe(shape, &mut operands)
            }
        };
        let (id, ids) = (self.item(op, operands, &decorations), &mut self.shapes.ids);
        ids.resize(ids.len().max(ty.0 as usize + 32), None);
        *ids[ty.0 as usize].insert(id)
    }

    fn describe_number(&mut self, ty: Ty, operands: &mut SmallVec<[Word; 10]>) -> Op {
        let (op, rest): (_, &[Word]) = match ty {
            Ty::VOID => (Op::TypeVoid, &[]),
            Ty::BOOL => (Op::TypeBool, &[]),
            _ if ty.is_vector() => (Op::TypeVector, &words![self.type_id(ty.scalar()), ty.lanes()]),
            _ if ty.is_int() => (Op::TypeInt, &words![ty.bits(), 0]),
            _ => (Op::TypeFloat, &words![ty.bits()]),
        };
        operands.extend_from_slice(rest);
        op
    }

    fn describe(&mut self, shape: Shape, operands: &mut SmallVec<[Word; 10]>) -> Op {
        match shape {
            Shape::Array(element, length) => {
                let counter = if u32::try_from(length).is_ok() { Ty::I32 } else { Ty::I64 };
                operands.extend(words![self.type_id(element), self.int(counter, length)]);
                Op::TypeArray
            }
            Shape::Struct { members, .. } => {
                for member in members {
                    operands.push(Word::Id(match member {
                        Member::Plain(member) => self.type_id(member),
                        Member::Link(class) => Id::new(IdKind::OwnPointer(class as u32)),
                    }));
                }
                Op::TypeStruct
            }
            Shape::Pointer(class, pointee) | Shape::Logical(class, pointee) => {
                operands.extend(words![class as u32, self.type_id(pointee)]);
                Op::TypePointer
            }
            Shape::Function { result, params } => {
                operands.extend([result].into_iter().chain(params).map(|ty| Word::Id(self.type_id(ty))));
                Op::TypeFunction
            }
            Shape::Image(Image { dim, is_depth, is_arrayed, is_multisampled, access }) => {
                // OpenCL leaves the texel's type, the use of a sampler and the format to run time.
                operands.extend(words![self.type_id(Ty::VOID), dim as u32]);
                operands.extend([is_depth, is_arrayed, is_multisampled].map(|flag| Word::Literal(flag.into())));
                operands.extend(words![0, 0, access as u32]);
                Op::TypeImage
            }
            Shape::SampledImage(image) => {
                operands.push(self.type_id(image).into());
                Op::TypeSampledImage
            }
            Shape::Pipe(access) => {
                operands.push(Word::Literal(access as u32));
                Op::TypePipe
            }
            Shape::Handle(op) => op,
            Shape::Strided(element, Some(length)) => self.describe(Shape::Array(element, length.into()), operands),
            Shape::Strided(element, None) | Shape::OpenArray(element) => {
                operands.push(self.type_id(element).into());
                Op::TypeRuntimeArray
            }
            Shape::Block(array) => {
                operands.push(self.type_id(array).into());
                Op::TypeStruct
            }
            Shape::TexelBuffer(texels) => {
                let (lane, sampled) = (self.texel_type(texels, 1), if texels.is_writable { 2 } else { 1 });
                operands.extend(words![self.type_id(lane), Dim::DimBuffer as u32, 0, 0, 0, sampled, texels.format]);
                Op::TypeImage
            }
            Shape::Signed(1) => {
                operands.extend(words![32, 1]);
                Op::TypeInt
            }
            Shape::Signed(lanes) => {
                let lane = self.ty(Shape::Signed(1));
                operands.extend(words![self.type_id(lane), lanes]);
                Op::TypeVector
            }
        }
    }
}
