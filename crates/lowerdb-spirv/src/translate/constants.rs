//! Constants as values. An expression is computed in each place that uses it.

use lowerdb_ir::{Constant, ConstantData, ConstantKind, Declaration, FloatKind, SymbolSlot, Type, Types};
use lowerdb_target::WORD_BITS;
use num_bigint::{BigInt, BigUint};

use super::Translator;
use super::machine::LOCAL_SPACE;
use super::memory_types::MAX_ELEMENTS;
use crate::code::IdKind;
use crate::fragment::Referent;
use crate::writer::{Outcome, Shape, Ty, Val, refuse};

/// The bits of an integer or a float; zero for what is undefined.
pub(super) fn scalar_bits(types: &Types, ConstantData { ty, kind }: &ConstantData) -> Option<BigUint> {
    Some(match (kind, types.float_kind(*ty)) {
        (ConstantKind::Int(integer), _) => {
            (integer.to_big() & ((BigInt::from(1) << types.int_bits(*ty)?) - 1u8)).into_parts().1
        }
        (&ConstantKind::Float([low, high]), Some(FloatKind::Fp128 | FloatKind::PpcFp128))
        | (&ConstantKind::Float([high, low]), _) => (u128::from(high) << 64 | u128::from(low)).into(),
        (ConstantKind::Undef | ConstantKind::Poison | ConstantKind::Null | ConstantKind::Zero, _) => BigUint::ZERO,
        _ => return None,
    })
}

impl Translator<'_> {
    pub(super) fn constant(&mut self, constant: Constant) -> Outcome {
        let value = self.translate_constant(&self.pools.constants[constant])?;
        if !matches!(value.id.kind(), IdKind::Local(_)) {
            self.constants[constant] = Some(value);
        }
        Ok(value)
    }

    fn translate_constant(&mut self, data: &ConstantData) -> Outcome {
        match &data.kind {
            ConstantKind::InlineAsm(_) => return refuse("SPIR-V has no inline assembly"),
            ConstantKind::Expr(expression) => {
                return self.operation(expression.op, data.ty, &expression.operands, None);
            }
            _ => {}
        }
        let ty = self.value_type(data.ty)?;
        Ok(match &data.kind {
            ConstantKind::Int(integer) if ty.is_number() => {
                self.w.int(ty, integer.low_bits(self.types.int_bits(data.ty).unwrap_or(WORD_BITS)) as u64)
            }
            &ConstantKind::Float([_, bits]) if ty.is_number() => self.w.int(ty, bits),
            ConstantKind::Int(_) | ConstantKind::Float(_) => {
                let mut digits = scalar_bits(self.types, data).unwrap_or_default().to_u64_digits().into_iter();
                self.fill(ty, |this, _| Ok(this.w.int(Ty::I64, digits.next().unwrap_or(0))))?
            }
            ConstantKind::Null | ConstantKind::Zero => self.zero(data.ty, ty)?,
            ConstantKind::Undef | ConstantKind::Poison => self.w.undef(ty),
            ConstantKind::Aggregate(members) => self.fill(ty, |this, index| this.value(members[index].into()))?,
            ConstantKind::Bytes(bytes) => self.fill(ty, |this, index| Ok(this.w.int(Ty::I8, bytes[index].into())))?,
            &ConstantKind::Splat(lane) => self.fill(ty, |this, _| this.value(lane.into()))?,
            &ConstantKind::Global(slot) => self.address(slot, ty)?,
            ConstantKind::BlockAddress(_) => return refuse("SPIR-V cannot take the address of a block"),
            _ => return refuse("SPIR-V has no constant of this kind"),
        })
    }

    pub(super) fn zero(&mut self, source: Type, ty: Ty) -> Outcome {
        if self.w.is_vulkan() && self.has_narrow(source) {
            let first_byte = self.w.u32(0);
            return match self.is_narrow(source) {
                true => self.widened(first_byte, ty),
                false => self.fill(ty, |this, index| {
                    let member = this.types.member(source, index as u64).unwrap_or(this.types.scalar(source));
                    this.value_type(member).and_then(|ty| this.zero(member, ty))
                }),
            };
        }
        if !self.w.has_zero(ty) {
            return refuse(format!("SPIR-V has no null value of `{}`", self.types.display(source)));
        }
        Ok(self.w.zero(ty))
    }

    /// A composite with the members that `member` gives.
    pub(super) fn fill(&mut self, ty: Ty, mut member: impl FnMut(&mut Self, usize) -> Outcome) -> Outcome {
        let count = match self.w.shape(ty) {
            Some(&Shape::Array(_, length)) => length,
            Some(Shape::Struct { members, .. }) => members.len() as u64,
            _ => ty.lanes().into(),
        };
        if count > MAX_ELEMENTS {
            return refuse(format!("a value of {count} members passes SPIR-V's limit of {MAX_ELEMENTS}"));
        }
        let members = (0..count).map(|index| {
            let (value, ty) = (member(self, index as usize)?, self.w.member(ty, index));
            Ok(self.w.coerce(value, ty.expect("only composites are given")))
        });
        let members = members.collect::<Outcome<Vec<_>>>()?;
        Ok(self.w.composite(ty, &members))
    }

    fn address(&mut self, slot: SymbolSlot, pointer: Ty) -> Outcome {
        match (self.symbol)(slot) {
            &Declaration::Variable { address_space, value_type, .. } => {
                let address = match self.w.is_vulkan() {
                    true if self.w.is_shader() && address_space != LOCAL_SPACE => {
                        return self.region_address(slot, pointer);
                    }
                    true => self.data_address(slot, address_space, value_type)?,
                    false if self.is_dynamic_local(address_space, value_type) => self.dynamic_local()?,
                    false => {
                        let (class, pointee) =
                            (self.machine.variable_class(address_space)?, self.variable_type(value_type)?);
                        Val { id: self.w.reference(Referent::Symbol(slot), false), ty: self.w.pointer(class, pointee) }
                    }
                };
                self.change_space(address, pointer)
            }
            // clang stores this in a block's literal, but OpenCL C lets a block be called only where it is known.
            Declaration::Function(function) if function.name.contains("_block_invoke") => Ok(self.w.zero(pointer)),
            Declaration::Function(function) => {
                refuse(format!("the address of @{} is taken, and SPIR-V has no function pointers", function.name))
            }
            _ => refuse("SPIR-V has no aliases"),
        }
    }

    /// Another module may define a variable whose type this one leaves opaque.
    pub(super) fn variable_type(&mut self, ty: Type) -> Outcome<Ty> {
        if self.types.is_sized(ty) { Ok(self.memory(ty)?.ty) } else { Ok(Ty::I8) }
    }
}
