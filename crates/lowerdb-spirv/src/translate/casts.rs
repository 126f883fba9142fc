//! Conversions between numbers, pointers and address spaces.

use lowerdb_ir::{CastOp, Type};
use rspirv::spirv::{Op, StorageClass};

use super::Translator;
use crate::writer::{Outcome, Sign, Ty, Val, refuse};

impl Translator<'_> {
    pub(super) fn cast(&mut self, op: CastOp, value: Val, ty: Ty) -> Outcome {
        let w = &mut self.w;
        let sign =
            if matches!(op, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi) { Sign::Signed } else { Sign::Unsigned };
        // Only integers convert to and from other things, so a boolean goes through one.
        let (through, value) = match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt => return Ok(w.resize(value, ty.scalar(), sign)),
            CastOp::AddrSpaceCast => return self.change_space(value, ty),
            CastOp::Bitcast if w.as_pointer(ty).is_some() => return Ok(value),
            CastOp::Bitcast if ty != value.ty && (ty.is_bool() || value.ty.is_bool()) => {
                return refuse("SPIR-V cannot take booleans as bits in a constant expression");
            }
            CastOp::Bitcast => return Ok(w.bitcast(value, ty)),
            _ if value.ty.is_bool() => (ty, w.resize(value, Ty::I32, sign)),
            _ if ty.is_bool() => (ty.of(Ty::I32), value),
            _ => (ty, value),
        };
        let op = match op {
            CastOp::FpToUi | CastOp::FpToSi => sign.pick(Op::ConvertFToS, Op::ConvertFToU),
            CastOp::UiToFp | CastOp::SiToFp => sign.pick(Op::ConvertSToF, Op::ConvertUToF),
            CastOp::PtrToInt | CastOp::PtrToAddr => Op::ConvertPtrToU,
            CastOp::IntToPtr => Op::ConvertUToPtr,
            _ => Op::FConvert,
        };
        let converted = w.op(op, through, [value]);
        Ok(if through == ty { converted } else { w.resize(converted, Ty::BOOL, sign) })
    }

    /// The pointer in the address space of a type.
    pub(super) fn in_space_of(&mut self, pointer: Val, ty: Type) -> Outcome {
        match self.value_type(ty)? {
            ty if self.w.as_pointer(ty).is_some() => self.change_space(pointer, ty),
            _ => refuse("this must give a pointer"),
        }
    }

    pub(super) fn change_space(&mut self, pointer: Val, ty: Ty) -> Outcome {
        use StorageClass::{CrossWorkgroup, Function, Generic, Workgroup};
        let (w, [from, to]) = (&mut self.w, [pointer.ty, ty]);
        let ((from, pointee), (to, _)) = w.as_pointer(from).zip(w.as_pointer(to)).expect("a cast has been verified");
        let op = match (from, to) {
            _ if from == to => return Ok(pointer),
            _ if w.is_shader() => return Ok(Val { ty, ..pointer }),
            _ if w.is_zero(pointer) => return Ok(w.zero(ty)),
            _ if w.is_undef(pointer) => return Ok(w.undef(ty)),
            (Function | CrossWorkgroup | Workgroup, Generic) => Op::PtrCastToGeneric,
            (Generic, Function | CrossWorkgroup | Workgroup) => Op::GenericCastToPtr,
            _ => return refuse(format!("OpenCL cannot cast a pointer from {} to {} memory", memory(from), memory(to))),
        };
        let ty = w.pointer(to, pointee);
        Ok(w.op(op, ty, [pointer]))
    }
}

/// What OpenCL C calls it.
fn memory(class: StorageClass) -> &'static str {
    match class {
        StorageClass::Function => "private",
        StorageClass::CrossWorkgroup => "global",
        StorageClass::UniformConstant => "constant",
        StorageClass::Workgroup => "local",
        StorageClass::Generic => "generic",
        _ => "input",
    }
}
