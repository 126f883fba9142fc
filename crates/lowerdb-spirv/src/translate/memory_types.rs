//! The SPIR-V type of what lies in memory.
//!
//! A runtime lays types out by OpenCL C's rules, and is told no offsets. So each type here has just the size and the
//! offsets that the module's data layout gives, and takes padding or bytes where its natural form would not.

use lowerdb_analysis::FlatType;
use lowerdb_ir::{FloatKind, StructType, Type, TypeData, unquoted_lossy};

use super::Translator;
use crate::code::MAX_WORDS;
use crate::writer::{Member, Outcome, Shape, Ty, refuse};

/// No constant can list the elements of a longer array, so it is laid out in rows.
pub(super) const MAX_ELEMENTS: u64 = MAX_WORDS as u64 - 3;
pub(super) const ROW: u64 = 1 << 15;

#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub ty: Ty,
    /// What the runtime gives it.
    pub align: u64,
    /// Whether its members have their indices in LLVM.
    pub is_direct: bool,
}

pub(super) enum Piece {
    Field(usize),
    Padding(u64),
}

/// The members of a struct that is not direct.
pub(super) fn pieces(flat: &FlatType, field_sizes: impl Iterator<Item = u64>) -> Vec<Piece> {
    let (mut pieces, mut end) = (Vec::new(), 0);
    for (index, (size, &offset)) in field_sizes.zip(&flat.field_offsets).enumerate().filter(|(_, it)| it.0 > 0) {
        pieces.extend((offset > end).then(|| Piece::Padding(offset - end)));
        pieces.push(Piece::Field(index));
        end = offset + size;
    }
    pieces.extend((flat.size > end).then(|| Piece::Padding(flat.size - end)));
    pieces
}

impl<'a> Translator<'a> {
    pub(super) fn flat(&self, ty: Type) -> Outcome<&'a FlatType> {
        match self.facts.flattened(ty) {
            Some(flat) => Ok(flat),
            None => refuse(format!("`{}` has no size that memory could hold", self.types.display(ty))),
        }
    }

    pub(super) fn memory(&mut self, ty: Type) -> Outcome<Memory> {
        self.memory_types.get(&ty).cloned().unwrap_or_else(|| {
            let found = self.find_memory(ty);
            self.memory_types.entry(ty).or_insert(found).clone()
        })
    }

    /// The same, but the fields through which this function finds another such struct point to it.
    pub(super) fn linked_type(&mut self, ty: Type) -> Outcome<Ty> {
        let memory = self.memory(ty)?;
        let links = self.pointees.links(ty).filter(|_| memory.is_direct);
        let Some((links, Shape::Struct { members, is_packed })) = links.zip(self.w.shape(memory.ty)) else {
            return Ok(memory.ty);
        };
        let (mut members, is_packed) = (members.clone(), *is_packed);
        for member in links.iter().map(|&field| field as usize) {
            if let Member::Plain(pointer) = members[member]
                && let Some((class, _)) = self.w.as_pointer(pointer)
            {
                members[member] = Member::Link(class);
            }
        }
        let linked = self.w.ty(Shape::Struct { members, is_packed });
        self.name_struct(linked, ty);
        Ok(linked)
    }

    pub(super) fn row_type(&mut self, element: Ty, length: u64) -> Ty {
        if length <= MAX_ELEMENTS {
            return self.w.ty(Shape::Array(element, length));
        }
        let row = self.row_type(element, ROW);
        let rest = Some(length % ROW).filter(|&rest| rest > 0).map(|rest| self.row_type(element, rest));
        let rows = self.row_type(row, length / ROW);
        self.w.record([rows].into_iter().chain(rest), false)
    }

    fn find_memory(&mut self, ty: Type) -> Outcome<Memory> {
        self.check_size(ty)?;
        let size = self.flat(ty)?.size;
        let leaf = |ty: Ty| Memory { ty, align: size, is_direct: true };
        Ok(match &self.types[ty] {
            // It is never a member, and SPIR-V has no empty array.
            _ if size == 0 => Memory { ty: Ty::I8, align: 1, is_direct: false },
            &TypeData::Array { element, length } => {
                let element = self.memory(element)?;
                Memory { ty: self.row_type(element.ty, length), is_direct: length <= MAX_ELEMENTS, ..element }
            }
            TypeData::Struct(data) => self.struct_memory(ty, data)?,
            TypeData::Pointer { .. } if size == self.w.size.bytes() => leaf(self.value_type(ty)?),
            TypeData::Target(_) if self.w.is_shader() && size == Ty::I64.bytes() => leaf(Ty::I64),
            TypeData::Target(target) if !target.is_padding() => leaf(self.value_type(ty)?),
            _ => match self.number(ty).filter(|number| number.bytes() == size) {
                Some(number) => leaf(number),
                None if size <= 8 && size.is_power_of_two() => {
                    Memory { is_direct: false, ..leaf(Ty::int(8 * size as u32)) }
                }
                None => Memory { ty: self.row_type(Ty::I8, size), align: 1, is_direct: false },
            },
        })
    }

    /// Unlike a value of `half`, memory of it needs no arithmetic from the device.
    fn number(&self, ty: Type) -> Option<Ty> {
        let (lane, shape) = self.types.split_vector(ty);
        let lane = match self.types[lane] {
            TypeData::Int(bits @ (8 | 16 | 32 | 64)) => Ty::int(bits),
            TypeData::Float(FloatKind::Half) => Ty::HALF,
            TypeData::Float(FloatKind::Float) => Ty::FLOAT,
            TypeData::Float(FloatKind::Double) => Ty::DOUBLE,
            _ => return None,
        };
        shape.map_or(Some(lane), |shape| Ty::has_vectors_of(shape.lanes).then(|| lane.with_lanes(shape.lanes)))
    }

    fn struct_memory(&mut self, ty: Type, data: &StructType) -> Outcome<Memory> {
        let (flat, mut fields) = (self.flat(ty)?, Vec::new());
        let (mut end, mut align, mut is_direct) = (0u64, 1, true);
        for (&field, &offset) in data.fields.iter().flatten().zip(&flat.field_offsets) {
            let (memory, size) = (self.memory(field)?, self.flat(field)?.size);
            let own_align = if data.packed { 1 } else { memory.align };
            is_direct &= size > 0 && end.next_multiple_of(own_align) == offset;
            (end, align) = (offset + size, align.max(own_align));
            fields.push((memory.ty, size));
        }
        let memory = if is_direct && end.next_multiple_of(align) == flat.size {
            Memory { ty: self.w.record(fields.iter().map(|field| field.0), data.packed), align, is_direct }
        } else {
            let members = pieces(flat, fields.iter().map(|field| field.1)).into_iter().map(|piece| match piece {
                Piece::Field(index) => fields[index].0,
                Piece::Padding(bytes) => self.row_type(Ty::I8, bytes),
            });
            let members: Vec<_> = members.collect();
            Memory { ty: self.w.record(members, true), align: 1, is_direct: false }
        };
        self.name_struct(memory.ty, ty);
        Ok(memory)
    }

    fn name_struct(&mut self, translated: Ty, ty: Type) {
        if let TypeData::Struct(StructType { name: Some(name), .. }) = &self.types[ty] {
            self.w.name_type(translated, &unquoted_lossy(name));
        }
    }
}
