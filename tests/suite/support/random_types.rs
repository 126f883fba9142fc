//! Seeded structs and arrays.

use fastrand::Rng;
use lowerdb_ir::{FloatKind, Shape, StructType, Type, TypeData, Types};

fn scalar(types: &Types, random: &mut Rng) -> Type {
    match random.u8(..8) {
        0..3 => types.int(8 << random.u8(..4)),
        3 => types.int(random.choice([1, 7, 24, 48, 65, 128, 256]).unwrap()),
        4 | 5 => random.choice([Type::HALF, Type::FLOAT, Type::DOUBLE]).unwrap(),
        6 => Type::float(*random.choice(FloatKind::ALL).unwrap()),
        _ => types.pointer(random.choice([0, 0, 1, 3, 5, 6, 7, 8]).unwrap()),
    }
}

/// `more` are further leaves to draw from.
pub(crate) fn aggregate(types: &Types, more: &[Type], depth: u32, random: &mut Rng) -> Type {
    let member = |random: &mut Rng| match random.u8(..10) {
        0..3 if depth > 0 => aggregate(types, more, depth - 1, random),
        3 | 4 => types.vector(scalar(types, random), Shape::fixed(random.choice([1, 2, 3, 3, 4, 5, 8, 40]).unwrap())),
        5 if !more.is_empty() => more[random.usize(..more.len())],
        _ => scalar(types, random),
    };
    types.intern(if random.u8(..3) == 0 {
        TypeData::Array { element: member(random), length: random.choice([0, 1, 2, 3, 5, 17, 40]).unwrap() }
    } else {
        let count = if random.u8(..20) == 0 { 36 } else { random.usize(..6) };
        let fields = Some((0..count).map(|_| member(random)).collect());
        TypeData::Struct(StructType { name: None, fields, packed: random.u8(..4) == 0 })
    })
}
