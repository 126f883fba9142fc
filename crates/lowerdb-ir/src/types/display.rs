//! Types as LLVM spells them, for messages and the printer alike.

use std::fmt::{self, Display, Formatter, Write};

use super::{StructType, Type, TypeData, Types};

/// Bytes as a string literal of LLVM's.
pub struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b'\\' => f.write_str("\\\\")?,
                b' '..=b'~' if byte != b'"' => f.write_char(byte as char)?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    }
}

pub struct TypeDisplay<'a> {
    types: &'a Types,
    ty: Type,
    definition: bool,
}

impl Types {
    pub fn display(&self, ty: Type) -> TypeDisplay<'_> {
        TypeDisplay { types: self, ty, definition: false }
    }

    /// Like [`Types::display`], but a named struct shows its fields.
    pub fn display_definition(&self, ty: Type) -> TypeDisplay<'_> {
        TypeDisplay { types: self, ty, definition: true }
    }
}

impl TypeDisplay<'_> {
    fn list(&self, f: &mut Formatter<'_>, members: &[Type]) -> fmt::Result {
        for (index, &member) in members.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { "" } else { ", " }, self.types.display(member))?;
        }
        Ok(())
    }
}

impl Display for TypeDisplay<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let show = |ty| self.types.display(ty);
        match &self.types[self.ty] {
            TypeData::Void => f.write_str("void"),
            TypeData::Label => f.write_str("label"),
            TypeData::Metadata => f.write_str("metadata"),
            TypeData::Token => f.write_str("token"),
            TypeData::X86Amx => f.write_str("x86_amx"),
            TypeData::Int(bits) => write!(f, "i{bits}"),
            TypeData::Float(kind) => kind.fmt(f),
            TypeData::Pointer { address_space: 0 } => f.write_str("ptr"),
            TypeData::Pointer { address_space } => write!(f, "ptr addrspace({address_space})"),
            TypeData::Vector { element, shape } => {
                write!(f, "<{}{} x {}>", if shape.scalable { "vscale x " } else { "" }, shape.lanes, show(*element))
            }
            TypeData::Array { element, length } => write!(f, "[{length} x {}]", show(*element)),
            TypeData::Struct(StructType { name: Some(name), .. }) if !self.definition => write!(f, "%{name}"),
            TypeData::Struct(StructType { fields: None, .. }) => f.write_str("opaque"),
            TypeData::Struct(StructType { fields: Some(fields), packed, .. }) => {
                let (open, close) = if *packed { ("<{", "}>") } else { ("{", "}") };
                let space = if fields.is_empty() { "" } else { " " };
                write!(f, "{open}{space}")?;
                self.list(f, fields)?;
                write!(f, "{space}{close}")
            }
            TypeData::Function(signature) => {
                write!(f, "{} (", show(signature.result))?;
                self.list(f, &signature.params)?;
                f.write_str(match (signature.variadic, signature.params.is_empty()) {
                    (false, _) => ")",
                    (true, true) => "...)",
                    (true, false) => ", ...)",
                })
            }
            TypeData::Target(target) => {
                write!(f, "target({}", Quoted(&target.name))?;
                target.types.iter().try_for_each(|&ty| write!(f, ", {}", show(ty)))?;
                target.integers.iter().try_for_each(|integer| write!(f, ", {integer}"))?;
                f.write_char(')')
            }
        }
    }
}
