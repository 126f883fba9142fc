//! `getelementptr`: an access chain where the memory's SPIR-V type has LLVM's members, and else an offset in bytes.

use lowerdb_ir::{Flags, Type, TypeData, Value};
use rspirv::spirv::Op;
use smallvec::SmallVec;

use super::Translator;
use crate::writer::{Outcome, Refused, Sign, Ty, Val};

impl Translator<'_> {
    pub(super) fn element_pointer(&mut self, source: Type, flags: Flags, operands: &[Value]) -> Outcome {
        let (base, is_in_bounds) = (self.value(operands[0])?, flags.contains(Flags::INBOUNDS));
        let mut indices = SmallVec::<[Val; 4]>::new();
        for &operand in operands {
            let (ty, value) = (self.type_of(operand), self.value(operand)?);
            if self.is_odd(ty) || value.ty.is_vector() {
                return self.no_such_type(ty);
            }
            let is_unusual = value.ty.is_bool() || value.ty.is_int() && value.ty.bits() > self.w.size.bits();
            indices.push(if is_unusual { self.w.resize(value, self.w.size, Sign::Signed) } else { value });
        }
        let indices = &indices[1..];
        match *indices {
            [] => return Ok(base),
            [index]
                if source == Type::I8
                    && let Some(bytes) = self.w.known_signed(index) =>
            {
                return Ok(self.w.advance(base, bytes, is_in_bounds));
            }
            _ => {}
        }

        // What each index steps over, or the struct that it picks from.
        let (mut path, mut is_direct) = (SmallVec::<[Type; 4]>::from_elem(source, 1), !self.w.is_vulkan());
        for &index in &indices[1..] {
            let whole = path[path.len() - 1];
            is_direct = is_direct && self.memory(whole)?.is_direct;
            path.push(match self.types[whole] {
                TypeData::Array { element, .. } | TypeData::Vector { element, .. } => element,
                _ => self.w.known(index).and_then(|field| self.types.member(whole, field)).ok_or(Refused(None))?,
            });
        }
        // The stand-in for an empty type has a size.
        if !is_direct || !self.memory(source)?.is_direct && self.flat(source)?.size == 0 {
            return self.offset_pointer(base, &path, indices, is_in_bounds);
        }
        let whole = self.linked_type(source)?;
        let member =
            indices[1..].iter().try_fold(whole, |ty, &index| self.w.member(ty, self.w.known(index).unwrap_or(0)));
        let (ty, base) =
            (self.w.pointer(self.w.class_of(base), member.ok_or(Refused(None))?), self.w.retarget(base, whole));
        let op = if is_in_bounds { Op::InBoundsPtrAccessChain } else { Op::PtrAccessChain };
        Ok(self.w.op(op, ty, [base].iter().chain(indices).copied()))
    }

    /// `path` has the type that each index leads to.
    fn offset_pointer(&mut self, mut pointer: Val, path: &[Type], indices: &[Val], is_in_bounds: bool) -> Outcome {
        for (number, (&index, &ty)) in indices.iter().zip(path).enumerate() {
            let whole = number.checked_sub(1).map(|before| self.flat(path[before])).transpose()?;
            let field = whole.zip(self.w.known(index)).and_then(|(whole, it)| whole.field_offsets.get(it as usize));
            let stride = self.flat(ty)?.size;
            pointer = match (field, self.w.known_signed(index)) {
                (Some(&offset), _) => self.w.advance(pointer, offset as i64, is_in_bounds),
                (None, Some(count)) => self.w.advance(pointer, count.wrapping_mul(stride as i64), is_in_bounds),
                (None, None) => {
                    let count = self.w.resize(index, self.w.size, Sign::Signed);
                    let (bytes, start) = (
                        if stride == 1 { count } else { self.w.binary_with(Op::IMul, count, stride) },
                        self.w.retarget(pointer, Ty::I8),
                    );
                    self.w.step(start, bytes, is_in_bounds)
                }
            };
        }
        Ok(pointer)
    }
}
