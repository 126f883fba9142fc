//! Common types have fixed handles, so that workers find them by arithmetic and share no lock.

use super::{Shape, Type, TypeData};
use crate::FloatKind;

const SIMPLE: [TypeData; 5] = [TypeData::Void, TypeData::Label, TypeData::Metadata, TypeData::Token, TypeData::X86Amx];
const INT_WIDTHS: u32 = 128;
const ADDRESS_SPACES: u32 = 16;
const LANE_COUNTS: u32 = 32;
const ELEMENTS: [Type; 8] =
    [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64, Type::HALF, Type::FLOAT, Type::DOUBLE];

const FLOATS: u32 = SIMPLE.len() as u32;
const INTS: u32 = FLOATS + FloatKind::ALL.len() as u32;
const POINTERS: u32 = INTS + INT_WIDTHS;
const VECTORS: u32 = POINTERS + ADDRESS_SPACES;

impl Type {
    pub const VOID: Self = Self(0);
    pub const LABEL: Self = Self(1);
    pub const METADATA: Self = Self(2);
    pub const TOKEN: Self = Self(3);
    pub const X86_AMX: Self = Self(4);
    pub const HALF: Self = Self::float(FloatKind::Half);
    pub const FLOAT: Self = Self::float(FloatKind::Float);
    pub const DOUBLE: Self = Self::float(FloatKind::Double);
    pub const I1: Self = Self(INTS);
    pub const I8: Self = Self(INTS + 7);
    pub const I16: Self = Self(INTS + 15);
    pub const I32: Self = Self(INTS + 31);
    pub const I64: Self = Self(INTS + 63);

    pub const fn float(kind: FloatKind) -> Self {
        Self(FLOATS + kind as u32)
    }
}

#[inline]
pub(super) fn int(bits: u32) -> Option<Type> {
    (1..=INT_WIDTHS).contains(&bits).then(|| Type(INTS + bits - 1))
}

#[inline]
pub(super) fn pointer(address_space: u32) -> Option<Type> {
    (address_space < ADDRESS_SPACES).then(|| Type(POINTERS + address_space))
}

#[inline]
pub(super) fn vector(element: Type, shape: Shape) -> Option<Type> {
    /// By element: its row among the vectors, counted from 1.
    static ROWS: [u8; POINTERS as usize] = {
        let (mut rows, mut row) = ([0; POINTERS as usize], 0);
        while row < ELEMENTS.len() {
            rows[ELEMENTS[row].0 as usize] = row as u8 + 1;
            row += 1;
        }
        rows
    };
    let row = u32::from(ROWS.get(element.0 as usize)?.checked_sub(1)?);
    (!shape.scalable && (1..=LANE_COUNTS).contains(&shape.lanes))
        .then(|| Type(VECTORS + row * LANE_COUNTS + shape.lanes - 1))
}

pub(super) fn find(data: &TypeData) -> Option<Type> {
    match *data {
        TypeData::Int(bits) => int(bits),
        TypeData::Float(kind) => Some(Type::float(kind)),
        TypeData::Pointer { address_space } => pointer(address_space),
        TypeData::Vector { element, shape } => vector(element, shape),
        TypeData::Array { .. } | TypeData::Struct(_) | TypeData::Function(_) | TypeData::Target(_) => None,
        _ => SIMPLE.iter().position(|simple| simple == data).map(|index| Type(index as u32)),
    }
}

/// Every built-in type, in the order of their handles.
pub(super) fn all() -> impl Iterator<Item = TypeData> {
    let vectors =
        |element| (1..=LANE_COUNTS).map(move |lanes| TypeData::Vector { element, shape: Shape::fixed(lanes) });
    (SIMPLE.into_iter())
        .chain(FloatKind::ALL.iter().map(|&kind| TypeData::Float(kind)))
        .chain((1..=INT_WIDTHS).map(TypeData::Int))
        .chain((0..ADDRESS_SPACES).map(|address_space| TypeData::Pointer { address_space }))
        .chain(ELEMENTS.into_iter().flat_map(vectors))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_agrees_with_the_listing() {
        for (index, data) in all().enumerate() {
            assert_eq!(find(&data), Some(Type(index as u32)), "{data:?}");
        }
    }
}
