//! The types that a built-in takes and gives, and the small conversions between OpenCL C's operands and SPIR-V's.

use rspirv::spirv::{AccessQualifier, Op, StorageClass};
use smallvec::SmallVec;

use super::name::Name;
use crate::writer::{Shape, Sign, Ty, Val, Writer};

/// What an argument or a result must be. The first few are *generic*: all such slots of a form have one type, `T`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slot {
    /// Floats.
    Float,
    /// Up to four floats.
    Point,
    /// Integers.
    Int,
    /// Integers of 32 bits.
    Word,
    /// Integers or floats.
    Number,
    /// Those, or booleans.
    Value,
    /// Booleans.
    Logical,

    /// One lane of `T`.
    Lane,
    /// `T`, or one lane that is spread over all.
    Spread,
    /// As many 32-bit integers as `T` has lanes.
    Words,
    /// Those, or one integer that is spread over them.
    SpreadWords,
    /// As many integers as `T` has lanes, of the same width.
    Bits,
    /// The same, of twice the width.
    Doubled,
    /// As many booleans.
    Bools,
    /// As many integers, floats, or either, of any width.
    OtherInt,
    OtherFloat,
    /// A result of OpenCL C's comparisons, which is computed as booleans: 1 in a scalar, and -1 in a lane.
    Mask,

    Void,
    Bool,
    /// A 32-bit integer that is computed with as a boolean.
    Condition,
    U32,
    U64,
    Size,
    /// Any one integer.
    Count,
    /// Four 32-bit integers.
    Ballot,
    /// A constant among SPIR-V's scopes, or any 32-bit integer that is not constant.
    Scope,
    /// The same for memory semantics.
    Semantics,
    /// A constant 32-bit integer.
    Literal,
    Any,
    /// Any number of arguments.
    Rest,

    /// A pointer that can be written through, to `T`, to its lane, to `Words` and to `half`.
    Out,
    OutLane,
    OutWords,
    OutHalf,
    /// A pointer to read through, to a lane of `T` and to `half`.
    InLane,
    InHalf,
    Pointer,
    /// A pointer to bytes in constant, generic and global memory.
    Text,
    Generic,
    Global,
    /// A pointer to events, and a generic one to the device's events.
    Events,
    DeviceEvents,

    Image,
    Sampler,
    Event,
    DeviceEvent,
    Queue,
    Reservation,
    Pipe,
    ReadPipe,
    WritePipe,
    /// A block's kernel.
    Invoke,

    /// It stands last, and allows the suffixes that the row reads from the name.
    Suffixes,
}

#[derive(Clone, Copy)]
pub(super) struct Form {
    result: Slot,
    arguments: &'static [Slot],
}

impl Form {
    pub(super) const fn new(result: Slot, arguments: &'static [Slot]) -> Self {
        Self { result, arguments }
    }

    /// Gives `T` if the call fits; `void` for a form without one.
    pub(super) fn fit(self, w: &Writer, name: &Name, result: Ty, arguments: &[Val]) -> Option<Ty> {
        let slots = self.arguments.strip_suffix(&[Slot::Suffixes]).or((!name.has_suffix()).then_some(self.arguments))?;
        let (slots, arguments) = match slots.strip_suffix(&[Slot::Rest]) {
            Some(slots) => (slots, arguments.get(..slots.len())?),
            None => (slots, Some(arguments).filter(|it| it.len() == slots.len())?),
        };
        let result = (self.result, Val { ty: result, ..Val::NOTHING });
        let mut all = slots.iter().copied().zip(arguments.iter().copied()).chain([result]);
        let generic = all.clone().find(|&(slot, _)| slot as u8 <= Slot::Logical as u8).map_or(Ty::VOID, |it| it.1.ty);
        all.all(|(slot, value)| slot.admits(w, generic, value)).then_some(generic)
    }

    pub(super) fn adapt(self, w: &mut Writer, generic: Ty, arguments: &[Val]) -> SmallVec<[Val; 8]> {
        let slots = self.arguments.iter().chain(std::iter::repeat(&Slot::Any));
        arguments.iter().zip(slots).map(|(&value, slot)| slot.adapt(w, generic, value)).collect()
    }

    /// The type in which the row computes the result.
    pub(super) fn computed(self, result: Ty) -> Ty {
        if matches!(self.result, Slot::Mask | Slot::Condition) { result.of(Ty::BOOL) } else { result }
    }

    pub(super) fn conclude(self, w: &mut Writer, computed: Val, result: Ty) -> Val {
        let sign = if result.is_vector() { Sign::Signed } else { Sign::Unsigned };
        if self.computed(result) == result { computed } else { w.resize(computed, result.scalar(), sign) }
    }
}

impl Slot {
    fn admits(self, w: &Writer, generic: Ty, value: Val) -> bool {
        let (ty, class) = (value.ty, w.as_pointer(value.ty).map(|(class, _)| class));
        let (is_generic, is_alike) = (ty == generic, ty.lanes() == generic.lanes());
        let is_handle = |op| w.shape(ty) == Some(&Shape::Handle(op));
        match self {
            Self::Float => is_generic && ty.is_float(),
            Self::Point => is_generic && ty.is_float() && ty.lanes() <= 4,
            Self::Int => is_generic && ty.is_int(),
            Self::Word => is_generic && ty.scalar() == Ty::I32,
            Self::Number => is_generic && (ty.is_int() || ty.is_float()),
            Self::Value => is_generic && ty.is_number(),
            Self::Logical => is_generic && ty.is_bool(),
            Self::Lane => ty == generic.scalar(),
            Self::Spread => is_generic || ty == generic.scalar(),
            Self::Words => ty == generic.of(Ty::I32),
            Self::SpreadWords => ty == generic.of(Ty::I32) || ty == Ty::I32,
            Self::Bits => ty == generic.as_int(),
            Self::Doubled => is_alike && ty.is_int() && ty.bits() == 2 * generic.bits(),
            Self::Bools => ty == generic.of(Ty::BOOL),
            Self::OtherInt | Self::Mask => is_alike && ty.is_int(),
            Self::OtherFloat => is_alike && ty.is_float(),
            Self::Void => ty == Ty::VOID,
            Self::Bool => ty == Ty::BOOL,
            Self::Condition | Self::U32 => ty == Ty::I32,
            Self::U64 => ty == Ty::I64,
            Self::Size => ty == w.size,
            Self::Count => ty.is_int() && !ty.is_vector(),
            Self::Ballot => ty == Ty::I32.with_lanes(4),
            Self::Scope => ty == Ty::I32 && w.known(value).is_none_or(|scope| scope <= 4),
            // One order at most, and the kinds of memory that OpenCL has.
            Self::Semantics => {
                ty == Ty::I32 && w.known(value).is_none_or(|it| it & !0xb9e == 0 && (it & 0x1e).count_ones() <= 1)
            }
            Self::Literal => ty == Ty::I32 && w.known(value).is_some(),
            Self::Any | Self::Rest | Self::Suffixes => true,
            Self::Out | Self::OutLane | Self::OutWords | Self::OutHalf | Self::Events => {
                class.is_some_and(|it| !matches!(it, StorageClass::UniformConstant | StorageClass::Input))
            }
            Self::InLane | Self::InHalf | Self::Pointer => class.is_some_and(|it| it != StorageClass::Input),
            Self::Text if w.dialect.is_vendors() && w.is_vulkan() => class.is_some(),
            Self::Text => class == Some(StorageClass::UniformConstant),
            // For Vulkan, the memory behind a generic pointer may have been inferred.
            Self::Generic if w.is_vulkan() => class.is_some(),
            Self::Generic | Self::DeviceEvents => class == Some(StorageClass::Generic),
            Self::Global => class == Some(StorageClass::CrossWorkgroup),
            Self::Image => matches!(w.shape(ty), Some(Shape::Image(_))),
            Self::Sampler => is_handle(Op::TypeSampler),
            Self::Event => is_handle(Op::TypeEvent),
            Self::DeviceEvent => is_handle(Op::TypeDeviceEvent),
            Self::Queue => is_handle(Op::TypeQueue),
            Self::Reservation => is_handle(Op::TypeReserveId),
            Self::Pipe => matches!(w.shape(ty), Some(Shape::Pipe(_))),
            Self::ReadPipe => w.shape(ty) == Some(&Shape::Pipe(AccessQualifier::ReadOnly)),
            Self::WritePipe => w.shape(ty) == Some(&Shape::Pipe(AccessQualifier::WriteOnly)),
            Self::Invoke => {
                matches!(w.shape(ty), Some(Shape::Function { result: Ty::VOID, params }) if !params.is_empty())
            }
        }
    }

    fn adapt(self, w: &mut Writer, generic: Ty, value: Val) -> Val {
        let pointee = match self {
            Self::Spread | Self::SpreadWords => return w.splat(value, generic.lanes()),
            Self::Condition => return w.compare_with(Op::INotEqual, value, 0),
            Self::Out => generic,
            Self::OutLane | Self::InLane => generic.scalar(),
            Self::OutWords => generic.of(Ty::I32),
            Self::OutHalf | Self::InHalf => Ty::HALF,
            Self::Text | Self::Generic | Self::Global => Ty::I8,
            Self::Events => w.ty(Shape::Handle(Op::TypeEvent)),
            Self::DeviceEvents => w.ty(Shape::Handle(Op::TypeDeviceEvent)),
            _ => return value,
        };
        w.retarget(value, pointee)
    }
}
