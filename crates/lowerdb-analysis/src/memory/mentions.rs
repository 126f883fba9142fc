//! The types that have parts, among those that a function or a declaration mentions.

use lowerdb_ir::{AttributeSet, ConstantKind, Declaration, Environment, Function, Op, Type, TypeData, Types};
use rustc_hash::FxHashSet;

/// Each once, in the order of first mention, with those of the globals that the function names.
pub fn compound_types(types: &Types, environment: &Environment, function: &Function) -> Vec<Type> {
    let Function { header, body, pools } = function;
    let operated_on = |op| match op {
        Op::Alloca { allocated: ty, .. } | Op::GetElementPtr { source: ty, .. } => Some(ty),
        _ => None,
    };
    let mut mentioned = vec![header.signature];
    mentioned.extend(body.params.values().filter_map(|param| pointee(&pools[param.attributes])));
    mentioned.extend(body.insts.values().flat_map(|inst| operated_on(inst.op).into_iter().chain([inst.ty])));
    let arguments = body.calls.values().flat_map(|call| &body.argument_attributes[call.argument_attributes]);
    mentioned.extend(arguments.filter_map(|&attributes| pointee(&pools[attributes])));
    for (_, constant) in pools.constants.iter() {
        mentioned.push(constant.ty);
        mentioned.extend(if let ConstantKind::Expr(expression) = &constant.kind {
            operated_on(expression.op)
        } else {
            None
        });
    }
    mentioned.extend(environment.symbols.iter().flat_map(|symbol| declared_types(symbol)));
    let mut seen = FxHashSet::default();
    let is_compound = |ty| matches!(types[ty], TypeData::Struct(_)) || types.depth(types.scalar(ty)) > 1;
    mentioned.retain(|&ty| is_compound(ty) && seen.insert(ty));
    mentioned
}

/// A variable's type, or a function's with what its parameters point to.
pub fn declared_types(declaration: &Declaration) -> impl Iterator<Item = Type> {
    let (own, params) = match declaration {
        Declaration::Variable { value_type, .. } => (Some(*value_type), &[][..]),
        Declaration::Function(function) => (Some(function.signature), &*function.param_attributes),
        _ => (None, &[][..]),
    };
    own.into_iter().chain(params.iter().filter_map(pointee))
}

fn pointee(attributes: &AttributeSet) -> Option<Type> {
    attributes.pointee().map(|(_, ty)| ty)
}
