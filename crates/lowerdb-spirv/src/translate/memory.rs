//! Variables of a function, loads, stores and copies.

use lowerdb_analysis::{MemoryCall, Operation, common_alignment};
use lowerdb_ir::{Access, Align, Inst, Type, TypeData, Value};
use rspirv::spirv::{Op, StorageClass};

use super::Translator;
use crate::code::words;
use crate::writer::{Outcome, Sign, Ty, Val, Writer, refuse};

/// The most leaves in an aggregate that is loaded or stored piece by piece.
const MAX_LEAVES: u64 = 1 << 15;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub pointer: Val,
    pub align: u64,
    pub is_volatile: bool,
}

impl Translator<'_> {
    /// `repeats` says whether it lies in a loop.
    pub(super) fn alloca(&mut self, inst: Inst, allocated: Type, align: Option<Align>, repeats: bool) -> Outcome {
        let count = self.body.operands(inst).first().map_or(Some(1), |&count| {
            let bits = self.types.int_bits(self.type_of(count)).filter(|&bits| bits <= 64)?;
            Some(self.pools.integer(count)?.low_bits(bits) as u64)
        });
        let Some(count) = count.filter(|_| !repeats) else {
            return refuse("SPIR-V has no stack, so an `alloca` must have a constant size and lie in no loop");
        };
        if !self.machine.may_be_private(self.types.address_space(self.body[inst].ty).unwrap_or(0))? {
            return refuse("an `alloca` must be in private memory");
        }
        if self.w.is_vulkan() {
            let place =
                self.w.allocate(self.flat(allocated)?.size.saturating_mul(count), self.alignment(align, allocated)?);
            return self.in_space_of(place, self.body[inst].ty);
        }
        let element = match self.types.address_space(allocated) {
            Some(_) => self.preferred_type(allocated, self.pointees.held_by(inst))?,
            None => self.linked_type(allocated)?,
        };
        let ty = if count > 1 { self.row_type(element, count) } else { element };
        let variable = self.w.variable(ty, Some(self.alignment(align, allocated)?));
        self.in_space_of(variable, self.body[inst].ty)
    }

    fn alignment(&self, stated: Option<Align>, ty: Type) -> Outcome<u64> {
        stated.map_or_else(|| Ok(self.flat(ty)?.align), |align| Ok(align.bytes()))
    }

    fn at(&mut self, pointer: Value, ty: Type, access: Access, code: impl Fn(&mut Self, Place) -> Outcome) -> Outcome {
        let stated = self.alignment(access.align, ty)?;
        self.through(pointer, |this, pointer, known| {
            code(this, Place { pointer, align: stated.max(known), is_volatile: access.volatile })
        })
    }

    /// What the place holds already, if that is a pointer of the same class as `ty`.
    fn held_pointer(&self, place: Place, ty: Ty) -> Option<Ty> {
        let (_, held) = self.w.as_pointer(place.pointer.ty)?;
        (self.w.as_pointer(ty)?.0 == self.w.as_pointer(held)?.0).then_some(held)
    }

    pub(super) fn load(&mut self, inst: Inst, access: Access) -> Outcome {
        let (ty, pointer) = (self.body[inst].ty, self.body.operands(inst)[0]);
        if self.regions.is_some() {
            self.note_texel_bytes(pointer, self.flat(ty)?.size);
        }
        self.at(pointer, ty, access, |this, place| this.load_value(ty, place, this.pointees.get(inst.into())))
    }

    pub(super) fn load_value(&mut self, ty: Type, place: Place, pointee: Option<Type>) -> Outcome {
        let plain = self.value_type(ty)?;
        if self.is_narrow(ty) {
            let address = self.w.load(Ty::I32, place.pointer, Some(place.align), place.is_volatile);
            return self.widened(address, plain);
        }
        let stored = match self.held_pointer(place, plain) {
            Some(held) => held,
            None if plain.is_bool() => Ty::int(plain.lanes()),
            None if self.is_accessed_whole(ty, plain)? => self.preferred_type(ty, pointee)?,
            None => {
                return self.fill(plain, |this, index| {
                    let (member, place) = this.member_place(ty, index, place)?;
                    this.load_value(member, place, None)
                });
            }
        };
        let value = self.w.load(stored, place.pointer, Some(place.align), place.is_volatile);
        Ok(if plain.is_bool() { self.w.unpack_booleans(value, plain.lanes()) } else { value })
    }

    pub(super) fn store(&mut self, operands: &[Value], access: Access) -> Outcome {
        let ty = self.type_of(operands[0]);
        let value = self.value_type(ty).and_then(|_| self.value(operands[0]))?;
        self.at(operands[1], ty, access, |this, place| {
            this.check_writable(place.pointer).and_then(|()| this.store_value(ty, value, place))
        })
    }

    fn store_value(&mut self, ty: Type, value: Val, place: Place) -> Outcome {
        let stored = match self.held_pointer(place, value.ty) {
            _ if self.is_narrow(ty) => self.check_narrow_has_bits().map(|()| self.narrowed(value))?,
            Some(held) => self.w.coerce(value, held),
            None if value.ty.is_bool() => self.w.pack_booleans(value),
            None if self.is_accessed_whole(ty, value.ty)? => value,
            None => {
                for index in (0..).take_while(|&index| self.types.member(ty, index as u64).is_some()) {
                    let (member, place) = self.member_place(ty, index, place)?;
                    let value = self.w.extract(value, index as u32);
                    self.store_value(member, value, place)?;
                }
                return Ok(Val::NOTHING);
            }
        };
        Ok(self.w.store(stored, place.pointer, Some(place.align), place.is_volatile))
    }

    fn check_writable(&self, pointer: Val) -> Outcome<()> {
        match self.w.class_of(pointer) {
            StorageClass::UniformConstant | StorageClass::Input => refuse("constant memory cannot be written"),
            _ if self.w.region.is_some_and(|region| !region.is_writable()) => refuse("this buffer cannot be written"),
            _ => Ok(()),
        }
    }

    /// Not so for an aggregate whose value differs from its memory, as when it has a boolean or takes padding.
    fn is_accessed_whole(&mut self, ty: Type, value_type: Ty) -> Outcome<bool> {
        match self.types[ty] {
            TypeData::Array { .. } | TypeData::Struct(_)
                if !self.w.is_vulkan() && self.memory(ty)?.ty == value_type =>
            {
                Ok(true)
            }
            TypeData::Array { .. } | TypeData::Struct(_) if self.count_members(ty, &mut 0) => Ok(false),
            TypeData::Array { .. } | TypeData::Struct(_) => refuse(format!(
                "`{}` is accessed in more than the limit of {MAX_LEAVES} pieces",
                self.types.display(ty)
            )),
            _ if self.has_odd_types && self.is_odd(ty) => self.no_such_type(ty),
            _ => Ok(true),
        }
    }

    /// Gives whether they stay within the limit. Empty members count too, though they are no leaves.
    fn count_members(&self, ty: Type, count: &mut u64) -> bool {
        *count += 1;
        *count <= MAX_LEAVES && (0..).map_while(|it| self.types.member(ty, it)).all(|it| self.count_members(it, count))
    }

    fn member_place(&mut self, whole: Type, index: usize, place: Place) -> Outcome<(Type, Place)> {
        let member = self.types.member(whole, index as u64).expect("a value has the members of its type");
        let offset =
            self.flat(whole)?.field_offsets.get(index).copied().unwrap_or(index as u64 * self.flat(member)?.size);
        let pointer = self.w.advance(place.pointer, offset as i64, true);
        Ok((member, Place { pointer, align: common_alignment(place.align, offset), ..place }))
    }

    /// Any other memory intrinsic has been expanded.
    pub(super) fn copy(&mut self, call: MemoryCall) -> Outcome {
        let [to, from, length] = self.values(&[call.destination, call.source, call.length])?;
        if self.w.is_vulkan()
            || call.operation != Operation::Copy
            || call.atomic_size.is_some()
            || !length.ty.is_number()
        {
            return refuse("SPIR-V has no memory operation of this form");
        }
        self.check_writable(to)?;
        let length = self.w.resize(length, self.w.size, Sign::Unsigned);
        if self.w.is_zero(length) || self.w.is_undef(length) {
            return Ok(Val::NOTHING);
        }
        let access = Writer::access(call.aligns.into_iter().min(), call.is_volatile);
        let [to, from] = [to, from].map(|pointer| self.w.retarget(pointer, Ty::I8));
        Ok(self.w.effect(Op::CopyMemorySized, words![to, from, length].into_iter().chain(access)))
    }
}
