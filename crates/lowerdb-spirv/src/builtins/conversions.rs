//! Conversions with rounding and saturation, and casts from the generic address space.

use rspirv::spirv::{Decoration, FPRoundingMode, Op, OpenclStd100Op as Cl, StorageClass};

use super::{Action, Call, Table, form};
use crate::code::words;
use crate::writer::{Outcome, Sign, Ty, Val, Writer, refuse};

const TYPES: [(&str, Ty, Sign); 11] = [
    ("char", Ty::I8, Sign::Signed),
    ("uchar", Ty::I8, Sign::Unsigned),
    ("short", Ty::I16, Sign::Signed),
    ("ushort", Ty::I16, Sign::Unsigned),
    ("int", Ty::I32, Sign::Signed),
    ("uint", Ty::I32, Sign::Unsigned),
    ("long", Ty::I64, Sign::Signed),
    ("ulong", Ty::I64, Sign::Unsigned),
    ("half", Ty::HALF, Sign::Signed),
    ("float", Ty::FLOAT, Sign::Signed),
    ("double", Ty::DOUBLE, Sign::Signed),
];

pub(super) fn opencl(table: &mut Table) {
    for (name, lane, sign) in TYPES {
        table.add_joined(&["convert_", name], form!(Any: Number, Suffixes), move |w: &mut Writer, call: &Call| {
            if call.result != call.generic.of(lane) || call.name.lanes.unwrap_or(1) != call.generic.lanes() {
                return refuse(format!("this `convert_{name}` does not have the types that its name says"));
            }
            convert(w, call, [call.sign(), sign], call.name.saturates)
        });
    }
    table.add("__to_global __to_local __to_private", form!(Out: Generic), checked_cast);
    // The two kinds of memory are eight bits higher in SPIR-V's semantics than in OpenCL's flags.
    table.add("get_fence", form!(U32: Generic), |w: &mut Writer, call: &Call| {
        let semantics = w.op(Op::GenericPtrMemSemantics, Ty::I32, call.first::<1>());
        Ok(w.binary_with(Op::ShiftRightLogical, semantics, 8))
    });
}

pub(super) fn spirv(table: &mut Table) {
    use Sign::{Signed, Unsigned};
    for (name, form, signs, saturates) in [
        ("ConvertFToS", form!(OtherInt: Float, Suffixes), [Signed; 2], false),
        ("ConvertFToU", form!(OtherInt: Float, Suffixes), [Unsigned; 2], false),
        ("ConvertSToF", form!(OtherFloat: Int, Suffixes), [Signed; 2], false),
        ("ConvertUToF", form!(OtherFloat: Int, Suffixes), [Unsigned; 2], false),
        ("FConvert", form!(OtherFloat: Float, Suffixes), [Signed; 2], false),
        ("SConvert", form!(OtherInt: Int, Suffixes), [Signed; 2], false),
        ("UConvert", form!(OtherInt: Int, Suffixes), [Unsigned; 2], false),
        ("SatConvertSToU", form!(OtherInt: Int, Suffixes), [Signed, Unsigned], true),
        ("SatConvertUToS", form!(OtherInt: Int, Suffixes), [Unsigned, Signed], true),
    ] {
        table.add(name, form, move |w: &mut Writer, call: &Call| {
            convert(w, call, signs, saturates || call.name.saturates)
        });
    }
    let names = "GenericCastToPtrExplicit GenericCastToPtrExplicit_ToGlobal GenericCastToPtrExplicit_ToLocal \
        GenericCastToPtrExplicit_ToPrivate GenericCastToPtr_ToGlobal GenericCastToPtr_ToLocal \
        GenericCastToPtr_ToPrivate";
    table.add(names, form!(Out: Generic, Literal), checked_cast);
    table.add("GenericPtrMemSemantics", form!(U32: Generic), super::core(Op::GenericPtrMemSemantics));
}

pub(super) fn llvm(table: &mut Table) {
    table.add("fptosi.sat", form!(OtherInt: Float), saturate(Sign::Signed));
    table.add("fptoui.sat", form!(OtherInt: Float), saturate(Sign::Unsigned));
    for (names, rounding) in [("lround llround", Cl::round), ("lrint llrint", Cl::rint)] {
        table.add(names, form!(OtherInt: Float), move |w: &mut Writer, call: &Call| {
            let rounded = w.extended(rounding, call.generic, call.first::<1>());
            call.write(w, Op::ConvertFToS, [rounded])
        });
    }
    table.add("spv.generic.cast.to.ptr.explicit", form!(Out: Generic), checked_cast);
}

/// `signs` are those of the source and of the result.
pub(super) fn convert(w: &mut Writer, call: &Call, signs @ [from, to]: [Sign; 2], saturates: bool) -> Outcome {
    let ([value], ty) = (call.first(), call.result);
    let (op, rounding) = match (value.ty.is_float(), ty.is_float()) {
        (_, true) if saturates => return refuse("a conversion to a float cannot saturate"),
        (true, true) if value.ty == ty => return Ok(value),
        (true, true) => (Op::FConvert, call.name.rounding.filter(|_| ty.bits() < value.ty.bits())),
        (true, false) => {
            (to.pick(Op::ConvertFToS, Op::ConvertFToU), call.name.rounding.filter(|&it| it != FPRoundingMode::RTZ))
        }
        (false, true) => (from.pick(Op::ConvertSToF, Op::ConvertUToF), call.name.rounding),
        (false, false) => {
            let value = if saturates { clamp(w, value, ty.bits(), signs) } else { value };
            return Ok(w.resize(value, ty.scalar(), from));
        }
    };
    if w.is_vulkan() {
        return Ok(w.shader_convert(op, ty, value, rounding, saturates));
    }
    let converted = w.op(op, ty, [value]);
    if let Some(mode) = rounding {
        w.decorate(converted.id, Decoration::FPRoundingMode, Some(mode as u32));
    }
    if saturates {
        w.decorate(converted.id, Decoration::SaturatedConversion, None);
    }
    Ok(converted)
}

/// Into the range of a type of `bits` bits. No runtime can overlook this, as it might a decoration.
fn clamp(w: &mut Writer, mut value: Val, bits: u32, [from, to]: [Sign; 2]) -> Val {
    let range =
        |bits: u32, sign: Sign| sign.pick((-1i128 << (bits - 1), (1 << (bits - 1)) - 1), (0, (1i128 << bits) - 1));
    let ((least, most), (own_least, own_most)) = (range(bits, to), range(value.ty.bits(), from));
    for (is_needed, op, limit) in
        [(least > own_least, Cl::s_max, least), (most < own_most, from.pick(Cl::s_min, Cl::u_min), most)]
    {
        if is_needed {
            let limit = w.int(value.ty, limit as u64);
            value = w.extended(op, value.ty, [value, limit]);
        }
    }
    value
}

/// SPIR-V's saturation only recommends that NaN give 0.
fn saturate(sign: Sign) -> impl Action {
    move |w: &mut Writer, call: &Call| {
        let (converted, [value]) = (convert(w, call, [sign; 2], true)?, call.first());
        let (is_nan, zero) = (w.compare(Op::Unordered, value, value), w.zero(call.result));
        Ok(w.select(is_nan, zero, converted))
    }
}

/// Gives null if the pointer does not lie in the result's memory.
fn checked_cast(w: &mut Writer, call: &Call) -> Outcome {
    match w.as_pointer(call.result) {
        Some((class, _)) if class != StorageClass::Generic => {
            call.write(w, Op::GenericCastToPtrExplicit, words![call.arguments[0], class as u32])
        }
        _ => refuse("a generic pointer can only be cast to global, local or private memory"),
    }
}
