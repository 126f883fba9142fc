//! Which types an attribute of a parameter or result may stand on.

use super::{Verdict, ensure};
use crate::typing::{holds_floats, is_int, is_pointer};
use crate::{Attribute, AttributeSet, Flag, Type, TypeAttribute, Types};

#[inline(always)]
pub(super) fn check_attributes(types: &Types, set: &AttributeSet, ty: Type) -> Verdict {
    if set.is_empty() || set.is_only(Flag::NoUndef) && ty != Type::VOID { Ok(()) } else { check_each(types, set, ty) }
}

fn check_each(types: &Types, set: &AttributeSet, ty: Type) -> Verdict {
    for flag in set.flags() {
        let fits = match flag {
            Flag::NoUndef => ty != Type::VOID,
            Flag::SignExt | Flag::ZeroExt | Flag::AllocAlign => is_int(types, ty),
            Flag::NoAlias
            | Flag::NonNull
            | Flag::NoCapture
            | Flag::ReadNone
            | Flag::ReadOnly
            | Flag::Nest
            | Flag::SwiftError
            | Flag::AllocPtr
            | Flag::Writable
            | Flag::DeadOnReturn
            | Flag::DeadOnUnwind => is_pointer(types, ty),
            _ => true,
        };
        ensure!(fits, "`{flag}` does not apply to `{}`", types.display(ty));
    }
    for attribute in set.valued() {
        let fits = match attribute {
            Attribute::Range { ty: bounded, .. } => *bounded == types.scalar(ty),
            Attribute::NoFpClass(_) => holds_floats(types, ty),
            Attribute::Type(kind, pointee) if *kind != TypeAttribute::ElementType && *kind != TypeAttribute::SRet => {
                ensure!(
                    types.is_sized(*pointee),
                    "`{kind}` needs a type with a size, not `{}`",
                    types.display(*pointee)
                );
                is_pointer(types, ty)
            }
            Attribute::AlignStack(_) | Attribute::String { .. } => true,
            _ => is_pointer(types, ty),
        };
        ensure!(fits, "this `{}` does not apply to `{}`", attribute.keyword(), types.display(ty));
    }
    Ok(())
}
