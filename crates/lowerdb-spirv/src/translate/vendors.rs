//! The calls of NVPTX and AMDGPU that need more of a function than their arguments, and what a function says of its
//! warps.

use std::hash::BuildHasher;

use lowerdb_analysis::Subject;
use lowerdb_ir::{CastOp, ConstantKind, Declaration, Inst, Op, Type, Value};
use lowerdb_target::{Dialect, amdgpu_wave_lanes, gives_launch_parameters};
use rspirv::spirv::{BuiltIn, StorageClass};

use super::Translator;
use super::memory::Place;
use super::variable::is_string;
use crate::builtins::{launch_id, print};
use crate::fragment::Referent;
use crate::writer::{Outcome, Shape, Ty, Val, Warps, refuse};

/// At an offset, one number for each axis, or one alone. `None` stands for zeros.
type Field = (u64, Option<BuiltIn>, Ty, u32);

/// What is known of AMDGPU's dispatch packet, and of its implicit arguments from version 5 on and before.
const PACKET: &[Field] = &[
    (2, Some(BuiltIn::WorkDim), Ty::I16, 1),
    (4, Some(BuiltIn::WorkgroupSize), Ty::I16, 3),
    (12, Some(BuiltIn::GlobalSize), Ty::I32, 3),
];
const IMPLICIT: &[Field] = &[
    (0, Some(BuiltIn::NumWorkgroups), Ty::I32, 3),
    (12, Some(BuiltIn::WorkgroupSize), Ty::I16, 3),
    (18, None, Ty::I16, 3),
    (40, Some(BuiltIn::GlobalOffset), Ty::I64, 3),
    (64, Some(BuiltIn::WorkDim), Ty::I16, 1),
];
const OLD_IMPLICIT: &[Field] = &[(0, Some(BuiltIn::GlobalOffset), Ty::I64, 3)];

pub(super) fn warps_of(Subject { environment, function, .. }: Subject, dialect: Dialect) -> Warps {
    let attribute =
        |key| environment.string_attribute(&function.pools, function.header.attributes, key).unwrap_or_default();
    let lanes = if dialect == Dialect::Amdgpu {
        amdgpu_wave_lanes(attribute("target-features"), attribute("target-cpu"))
    } else {
        32
    };
    Warps { lanes, salt: rustc_hash::FxBuildHasher.hash_one(&function.header.global.name) as u32 }
}

/// The fields behind a pointer that comes straight from one of AMDGPU's intrinsics, and where they end.
fn launch_fields(Subject { environment, function, .. }: Subject, pointer: Value) -> Option<(&'static [Field], u64)> {
    let name = environment.callee_name(function, pointer.as_inst()?).filter(|name| gives_launch_parameters(name))?;
    let is_old = environment.module.amdhsa_code_object_version.is_some_and(|version| version < 500);
    let fields = match name.ends_with("dispatch.ptr") {
        true => PACKET,
        false if is_old => OLD_IMPLICIT,
        false => IMPLICIT,
    };
    fields.last().map(|&(offset, _, ty, count)| (fields, offset + ty.bytes() * u64::from(count)))
}

impl Translator<'_> {
    /// `None` for any other instruction.
    pub(super) fn vendors_instruction(&mut self, subject: Subject, inst: Inst) -> Option<Outcome> {
        match (self.body[inst].op, self.body.operands(inst)) {
            (Op::Call(_), &[_]) if let Some((fields, bytes)) = launch_fields(subject, inst.into()) => {
                Some(self.launch_parameters(fields, bytes, self.body[inst].ty))
            }
            (Op::GetElementPtr { source, .. }, &[base, index]) => {
                let (bytes, count) = (launch_fields(subject, base)?.1, self.pools.small_integer(index)?);
                let offset = (count as u64).wrapping_mul(self.flat(source).ok()?.size);
                (offset >= bytes).then(|| {
                    refuse(format!("of a launch's parameters only the sizes exist, and not what is at offset {offset}"))
                })
            }
            (Op::Call(_), &[_, format, list])
                if subject.environment.callee_name(subject.function, inst) == Some("vprintf") =>
            {
                (self.body[inst].ty == Type::I32).then(|| self.print_list(subject, format, list))
            }
            _ => None,
        }
    }

    /// They are put on the stack, where a driver finds each again if it is read at a constant offset.
    fn launch_parameters(&mut self, fields: &[Field], bytes: u64, ty: Type) -> Outcome {
        let start = if self.w.is_vulkan() {
            self.w.allocate(bytes, 8)
        } else {
            let array = self.w.ty(Shape::Array(Ty::I64, bytes.div_ceil(8)));
            self.w.variable(array, Some(8))
        };
        for &(offset, built_in, ty, count) in fields {
            for axis in 0..count {
                let value = match built_in {
                    Some(built_in) => launch_id(&mut self.w, built_in, axis, ty),
                    None => self.w.zero(ty),
                };
                let place = self.w.advance(start, (offset + u64::from(axis) * ty.bytes()) as i64, true);
                self.w.store(value, place, Some(ty.bytes()), false);
            }
        }
        self.in_space_of(start, ty)
    }

    /// The first argument of `printf`.
    pub(super) fn format(&mut self, format: Value) -> Outcome {
        match self.pools.constant_kind(format) {
            _ if !self.machine.copies_formats() => self.value(format),
            Some(ConstantKind::Expr(cast)) if matches!(cast.op, Op::Cast(..)) => self.format(cast.operands[0]),
            Some(&ConstantKind::Global(slot))
                if let Declaration::Variable { value_type, constant: true, .. } = *(self.symbol)(slot)
                    && is_string(self.types, value_type) =>
            {
                let array = self.variable_type(value_type)?;
                Ok(Val {
                    id: self.w.reference(Referent::Format(slot), false),
                    ty: self.w.pointer(StorageClass::UniformConstant, array),
                })
            }
            _ => refuse("for OpenCL the format of `printf` must be a constant string"),
        }
    }

    /// clang puts the arguments of CUDA's `printf` in a struct on the stack.
    fn print_list(&mut self, subject: Subject, format: Value, list: Value) -> Outcome {
        let mut slot = list;
        while let Some(cast) = slot
            .as_inst()
            .filter(|&it| matches!(self.body[it].op, Op::Cast(CastOp::AddrSpaceCast | CastOp::Bitcast, _)))
        {
            slot = self.body.operands(cast)[0];
        }
        let (mut arguments, are_pointers) =
            (vec![self.format(format)?], [format, list].iter().all(|&it| subject.address_space(it).is_some()));
        match (slot.as_inst().map(|it| self.body[it].op), self.pools.constant_kind(slot)) {
            (_, Some(ConstantKind::Null)) if are_pointers => {}
            (Some(Op::Alloca { allocated, .. }), _)
                if are_pointers && !self.flat(allocated)?.field_offsets.is_empty() =>
            {
                let place =
                    Place { pointer: self.accessed(list)?, align: self.flat(allocated)?.align, is_volatile: false };
                let all = self.load_value(allocated, place, None)?;
                arguments.extend(
                    (0..self.flat(allocated)?.field_offsets.len() as u32).map(|field| self.w.extract(all, field)),
                );
            }
            _ => {
                return refuse(
                    "the arguments of `vprintf` must be a struct on this function's stack, as those of `printf` are",
                );
            }
        }
        print(&mut self.w, arguments)
    }
}
