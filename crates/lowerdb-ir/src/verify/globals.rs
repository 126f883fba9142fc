//! Rules for function headers, variables and aliases.

use super::attributes::check_attributes;
use super::{Verdict, ensure};
use crate::{
    Attribute, CallingConvention, ConstantKind, DllStorage, Function, Global, Item, Linkage, ParamData, Pools,
    Signature, Type, TypeAttribute, TypeData, Types, Visibility, is_intrinsic_name,
};

/// Checks a declaration, or the header of a definition.
pub fn verify_header(types: &Types, function: &Function) -> Verdict {
    let Function { header, body, pools } = function;
    let (global, defined) = (&header.global, !body.layout.is_empty());
    let Some(signature) = types.signature(header.signature) else {
        return Err("a function needs a function type".into());
    };
    check_visibility(global, defined)?;
    if let Some(linkage) = global.linkage {
        let fits = match linkage {
            Linkage::Common | Linkage::Appending => false,
            Linkage::ExternWeak => !defined,
            _ => defined || linkage.suits_declaration(),
        };
        ensure!(fits, "a function {} cannot be `{linkage}`", if defined { "definition" } else { "declaration" });
    }
    ensure!(defined || global.comdat.is_none(), "a declaration cannot be in a comdat");
    ensure!(defined || header.personality.is_none(), "a declaration cannot have a `personality`");
    if is_intrinsic_name(&global.name) {
        ensure!(!defined, "an intrinsic cannot be defined");
    } else {
        check_ordinary_signature(types, signature)?;
    }
    let returns_in_memory = |param: &ParamData| {
        pools[param.attributes].valued().iter().any(|it| matches!(it, Attribute::Type(TypeAttribute::SRet, _)))
    };
    ensure!(
        signature.result == Type::VOID || !body.params.values().any(returns_in_memory),
        "a function with an `sret` parameter must return `void`"
    );
    if matches!(header.convention, CallingConvention::AMDGPU_KERNEL | CallingConvention::SPIR_KERNEL) {
        ensure!(signature.result == Type::VOID, "a kernel must return `void`");
    }
    check_attributes(types, &pools[header.result_attributes], signature.result)?;
    body.params.values().try_for_each(|param| check_attributes(types, &pools[param.attributes], param.ty))
}

/// The rule for whatever is not an intrinsic.
pub(super) fn check_ordinary_signature(types: &Types, signature: &Signature) -> Verdict {
    let mut mentioned = signature.params.iter().chain([&signature.result]);
    match mentioned.find(|ty| [Type::TOKEN, Type::METADATA, Type::X86_AMX].contains(ty)) {
        Some(&ty) => Err(format!("only an intrinsic can take or return `{}`", types.display(ty))),
        None => Ok(()),
    }
}

pub fn verify_item(types: &Types, pools: &Pools, item: &Item) -> Verdict {
    match item {
        Item::Variable(variable) => {
            let global = &variable.global;
            check_visibility(global, variable.initializer.is_some())?;
            let Some(initializer) = variable.initializer else {
                ensure!(global.comdat.is_none(), "a declaration cannot be in a comdat");
                return Ok(());
            };
            let shown = types.display(variable.value_type);
            ensure!(
                types.is_sized(variable.value_type),
                "a variable's definition needs a type with a size, not `{shown}`"
            );
            let is_array = matches!(types[variable.value_type], TypeData::Array { .. });
            ensure!(global.linkage != Some(Linkage::Appending) || is_array, "only an array can be `appending`");
            if global.linkage == Some(Linkage::Common) {
                let nonzero =
                    matches!(&pools.constants[initializer].kind, ConstantKind::Int(value) if value.to_i64() != Some(0));
                ensure!(!nonzero && !variable.constant, "a `common` variable must be zero and not `constant`");
            }
            Ok(())
        }
        Item::Alias(alias) => {
            if let Some(linkage @ (Linkage::Common | Linkage::Appending | Linkage::ExternWeak)) = alias.global.linkage {
                return Err(format!("an {} cannot be `{linkage}`", alias.kind));
            }
            check_visibility(&alias.global, true)
        }
        _ => Ok(()),
    }
}

fn check_visibility(global: &Global, defined: bool) -> Verdict {
    let is_defined_here = defined && global.linkage != Some(Linkage::AvailableExternally);
    ensure!(!(is_defined_here && global.dll_storage == Some(DllStorage::Import)), "a definition cannot be `dllimport`");
    let exported = global.visibility.is_some_and(|it| it != Visibility::Default) || global.dll_storage.is_some();
    ensure!(
        !(exported && global.linkage.is_some_and(Linkage::is_local)),
        "a `private` or `internal` symbol cannot have a visibility or a DLL storage class"
    );
    Ok(())
}
