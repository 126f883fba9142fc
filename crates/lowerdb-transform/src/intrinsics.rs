//! The intrinsics that a transform calls, under the names that their types give them.

use std::fmt::Write;

use lowerdb_ir::{ConstantKind, DataLayout, FloatKind, NewIntrinsic, Pools, Signature, Type, TypeData, Types, Value};

/// Gives the callee and its function type. The name spells the `overloads`.
pub(crate) fn declare_intrinsic(
    types: &Types,
    layout: &DataLayout,
    pools: &mut Pools,
    family: &str,
    signature: &Signature,
    overloads: &[Type],
) -> (Value, Type) {
    let mut name = ["llvm.", family].concat();
    for &ty in overloads {
        name.push('.');
        spell(types, ty, &mut name).expect("a string takes any text");
    }
    let signature = types.intern(TypeData::Function(signature.clone()));
    let kind = ConstantKind::Intrinsic(Box::new(NewIntrinsic { name, signature }));
    (pools.constant(types.pointer(layout.program_address_space), kind).into(), signature)
}

fn spell(types: &Types, ty: Type, name: &mut String) -> std::fmt::Result {
    match types[ty] {
        TypeData::Vector { element, shape } => write!(name, "v{}", shape.lanes).and(spell(types, element, name)),
        TypeData::Pointer { address_space } => write!(name, "p{address_space}"),
        TypeData::Float(FloatKind::BFloat) => write!(name, "bf16"),
        TypeData::Float(kind) => write!(name, "f{}", kind.bits()),
        _ => write!(name, "{}", types.display(ty)),
    }
}
