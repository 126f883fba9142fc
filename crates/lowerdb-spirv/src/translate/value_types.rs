//! The SPIR-V type that holds a value. It follows from the LLVM type alone, so all functions agree on it.

use lowerdb_ir::{FloatKind, StructType, TargetType, Type, TypeData};
use lowerdb_target::{Rules, Target, WORD_BITS};
use rspirv::spirv::{AccessQualifier, Capability, Dim, Op};

use super::Translator;
use crate::writer::{Image, Outcome, Shape, Ty, refuse};

/// SPIR-V's limits for a struct.
const MAX_DEPTH: u32 = 250;
const MAX_MEMBERS: usize = 16383;

const SAMPLED_IMAGE: &[u8] = b"spirv.SampledImage";

impl Translator<'_> {
    /// A pointer points to bytes.
    #[inline]
    pub(super) fn value_type(&mut self, ty: Type) -> Outcome<Ty> {
        match ty {
            Type::VOID => Ok(Ty::VOID),
            Type::I1 => Ok(Ty::BOOL),
            Type::I32 => Ok(Ty::I32),
            Type::I64 => Ok(Ty::I64),
            Type::FLOAT => Ok(Ty::FLOAT),
            _ => self.value_types.get(&ty).cloned().unwrap_or_else(|| {
                let found = self.find_value_type(ty);
                self.value_types.entry(ty).or_insert(found).clone()
            }),
        }
    }

    /// Only a built-in can give a sampled image.
    pub(super) fn built_in_result_type(&mut self, ty: Type) -> Outcome<Ty> {
        match &self.types[ty] {
            TypeData::Target(target)
                if !self.w.is_vulkan()
                    && let Some(handle) = self.handle(target) =>
            {
                Ok(handle)
            }
            _ => self.value_type(ty),
        }
    }

    /// With this pointee if it is a pointer, and memory can hold that.
    #[inline]
    pub(super) fn preferred_type(&mut self, ty: Type, pointee: Option<Type>) -> Outcome<Ty> {
        let plain = self.value_type(ty)?;
        Ok(match pointee.zip(self.w.as_pointer(plain)) {
            Some((pointee, (class, _))) => self.linked_type(pointee).map_or(plain, |it| self.w.pointer(class, it)),
            None => plain,
        })
    }

    /// Whether SPIR-V lacks a number or a vector. Only a signature still has one after legalization.
    pub(super) fn is_odd(&self, ty: Type) -> bool {
        Rules::of(Target::OpenCl).types.is_legal(self.types, ty) == Some(false)
    }

    fn find_value_type(&mut self, ty: Type) -> Outcome<Ty> {
        self.has_odd_types |= self.is_odd(ty);
        self.check_size(ty)?;
        Ok(match &self.types[ty] {
            TypeData::Float(FloatKind::Half) => {
                self.w.need(Capability::Float16);
                Ty::HALF
            }
            TypeData::Float(FloatKind::Double) => Ty::DOUBLE,
            TypeData::Float(kind) => self.held_integer(kind.bits()),
            &TypeData::Int(bits) => self.held_integer(bits),
            &TypeData::Pointer { address_space } => self.w.pointer(self.machine.storage_class(address_space)?, Ty::I8),
            &TypeData::Vector { element, shape } if !shape.scalable => match self.value_type(element)? {
                lane if lane.is_number() && Ty::has_vectors_of(shape.lanes) => lane.with_lanes(shape.lanes),
                lane => self.w.ty(Shape::Array(lane, shape.lanes.into())),
            },
            TypeData::Array { length: 0, .. } => self.w.record([], false),
            &TypeData::Array { element, length } => {
                let element = self.value_type(element)?;
                self.w.ty(Shape::Array(element, length))
            }
            TypeData::Struct(StructType { fields: Some(fields), packed, .. }) => {
                let members = fields.iter().map(|&field| self.value_type(field)).collect::<Outcome<Vec<_>>>()?;
                self.w.record(members, *packed)
            }
            TypeData::Target(target) if self.w.is_shader() && target.is_handle() => {
                self.layout_of(ty).map(|_| Ty::I64)?
            }
            TypeData::Target(target) if self.w.is_vulkan() && *target.name != *b"spirv.Event" => {
                return refuse(format!(
                    "a kernel for Vulkan can use no {}, such as this `{}`",
                    family(target),
                    self.types.display(ty)
                ));
            }
            TypeData::Target(target) if *target.name == *SAMPLED_IMAGE => {
                return refuse(
                    "a sampled image can only go straight from `__spirv_SampledImage` to the call that samples it",
                );
            }
            TypeData::Target(target) if let Some(handle) = self.handle(target) => handle,
            _ => return self.no_such_type(ty),
        })
    }

    pub(super) fn no_such_type<T>(&self, ty: Type) -> Outcome<T> {
        refuse(format!("SPIR-V for {} has no type like `{}`", self.w.api, self.types.display(ty)))
    }

    pub(super) fn check_size(&self, ty: Type) -> Outcome<()> {
        let what = match &self.types[ty] {
            _ if self.types.depth(ty) > MAX_DEPTH => format!("nests deeper than SPIR-V's limit of {MAX_DEPTH} levels"),
            // Half of the members may be padding.
            data @ TypeData::Struct(_) if 2 * data.children().count() >= MAX_MEMBERS => {
                format!("has more than the limit of {} fields", MAX_MEMBERS / 2)
            }
            _ => return Ok(()),
        };
        refuse(format!("a type {what}: `{}`", self.types.display(ty)))
    }

    /// An odd width has zeros above it, and a wide integer is an array of words, the lowest first.
    fn held_integer(&mut self, bits: u32) -> Ty {
        if bits <= WORD_BITS {
            Ty::int(bits)
        } else {
            self.w.ty(Shape::Array(Ty::I64, bits.div_ceil(WORD_BITS).into()))
        }
    }

    fn handle(&mut self, target: &TargetType) -> Option<Ty> {
        let shape = match (target.name.strip_prefix(b"spirv.")?, &*target.integers) {
            (b"Image" | b"SignedImage", integers) => Shape::Image(image(integers)?),
            (b"SampledImage", integers) => {
                let image = image(integers).filter(|image| image.dim != Dim::DimBuffer && !image.is_multisampled)?;
                Shape::SampledImage(self.w.ty(Shape::Image(image)))
            }
            (b"Pipe", &[access]) => Shape::Pipe(AccessQualifier::from_u32(access)?),
            (b"Sampler", []) => Shape::Handle(Op::TypeSampler),
            (b"Event", []) => Shape::Handle(Op::TypeEvent),
            (b"DeviceEvent", []) => Shape::Handle(Op::TypeDeviceEvent),
            (b"Queue", []) => Shape::Handle(Op::TypeQueue),
            (b"ReserveId", []) => Shape::Handle(Op::TypeReserveId),
            _ => return None,
        };
        Some(self.w.ty(shape))
    }
}

fn family(target: &TargetType) -> &'static str {
    match target.name.strip_prefix(b"spirv.").unwrap_or_default() {
        b"Image" | b"SignedImage" | b"SampledImage" | b"Sampler" => "images or samplers",
        b"Pipe" | b"ReserveId" => "pipes",
        b"Queue" | b"DeviceEvent" => "queues on the device",
        _ => "types of another target",
    }
}

/// The images that OpenCL has, from the operands of `OpTypeImage`.
fn image(integers: &[u32]) -> Option<Image> {
    let &[dim, depth @ 0..=1, arrayed @ 0..=1, multisampled @ 0..=1, 0, 0, access] = integers else { return None };
    let (dim, access) = (Dim::from_u32(dim)?, AccessQualifier::from_u32(access)?);
    let exists = match dim {
        Dim::Dim2D => true,
        Dim::Dim1D => depth + multisampled == 0,
        Dim::Dim3D | Dim::DimBuffer => depth + multisampled + arrayed == 0,
        _ => false,
    };
    exists.then_some(Image {
        dim,
        is_depth: depth == 1,
        is_arrayed: arrayed == 1,
        is_multisampled: multisampled == 1,
        access,
    })
}
