//! Debug nodes. A record lists a node's fields in a fixed order, after a word of flags whose lowest is `distinct`.

use lowerdb_ir::{Field, FieldKind, FieldSchema, FieldValue, Integer, MetadataData, NodeKind, Type};

use super::{Unit, dwarf};
use crate::error::{Error, Result};
use crate::stream::{Record, signed, wide_integer};

/// Its writer rearranged several nodes.
const OLDEST_DEBUG_VERSION: u32 = 8;

/// The kind of node, and its fields in the record's order. A newer writer appends some, and `_` is one that is gone.
/// What follows those that are listed has an encoding of its own.
#[rustfmt::skip]
fn layout(code: u32, flags: u64, length: usize) -> Option<(NodeKind, &'static str)> {
    use NodeKind::*;
    Some(match code {
        7 => (Location, "line column scope inlinedAt isImplicitCode atomGroup atomRank"),
        12 => (Generic, "tag _ header"),
        13 if flags >> 1 == 1 => (Subrange, "count"),
        13 => (Subrange, "count lowerBound upperBound stride"),
        14 => (Enumerator, ""),
        15 => (BasicType, "tag name size align encoding flags num_extra_inhabitants dataSize"),
        16 => (File, "filename directory checksumkind checksum source"),
        17 => (DerivedType, "tag name file line scope baseType size align offset flags extraData dwarfAddressSpace \
            annotations"),
        18 => (CompositeType, "tag name file line scope baseType size align offset flags elements runtimeLang \
            vtableHolder templateParams identifier discriminator dataLocation associated allocated rank annotations \
            num_extra_inhabitants specification enumKind bitStride"),
        19 => (SubroutineType, "flags types cc"),
        20 => (CompileUnit, "language file producer isOptimized flags runtimeVersion splitDebugFilename emissionKind \
            enums retainedTypes _ globals imports dwoId macros splitDebugInlining debugInfoForProfiling nameTableKind \
            rangesBaseAddress sysroot sdk sourceLanguageVersion"),
        21 if flags & 4 != 0 => (Subprogram, "scope name linkageName file line type scopeLine containingType spFlags \
            virtualIndex flags unit templateParams declaration retainedNodes thisAdjustment thrownTypes annotations \
            targetFuncName keyInstructions"),
        22 => (LexicalBlock, "scope file line column"),
        23 => (LexicalBlockFile, "scope file discriminator"),
        24 => (Namespace, "scope name"),
        25 => (TemplateTypeParameter, "name type defaulted"),
        26 if length == 4 => (TemplateValueParameter, "tag name type value"),
        26 => (TemplateValueParameter, "tag name type defaulted value"),
        27 => (GlobalVariable, "scope name linkageName file line type isLocal isDefinition declaration templateParams \
            align annotations"),
        28 => (LocalVariable, "scope name file line type arg flags align annotations"),
        30 => (ObjCProperty, "name file line setter getter attributes type"),
        31 => (ImportedEntity, "tag scope entity line name file elements"),
        32 if length < 7 => (Module, "scope name configMacros includePath apinotes"),
        32 => (Module, "file scope name configMacros includePath apinotes line isDecl"),
        33 => (Macro, "type line name value"),
        34 => (MacroFile, "type line file nodes"),
        37 => (GlobalVariableExpression, "var expr"),
        40 => (Label, "scope name file line column coroSuspendIdx"),
        41 if length == 7 => (StringType, "tag name stringLength stringLengthExpression size align encoding"),
        41 => (StringType, "tag name stringLength stringLengthExpression stringLocationExpression size align encoding"),
        44 => (CommonBlock, "scope declaration name file line"),
        45 => (GenericSubrange, "count lowerBound upperBound stride"),
        47 => (AssignId, ""),
        48 => (SubrangeType, "name file line scope size align flags baseType lowerBound upperBound stride bias"),
        49 => (FixedPointType, "tag name size align encoding flags kind factor"),
        _ => return None,
    })
}

/// One node whose fields are being added to the pool.
struct Node<'u, 'a> {
    unit: &'u mut Unit<'a>,
    kind: NodeKind,
    flags: u64,
}

impl Unit<'_> {
    pub(super) fn check_debug_version(&self) -> Result<()> {
        match self.module.version {
            Some(version @ ..OLDEST_DEBUG_VERSION) => Err(Error::refused(format!(
                "this bitcode has debug information of LLVM {version}, and lowerdb reads that of \
                 {OLDEST_DEBUG_VERSION} and later; compile without it"
            ))),
            _ => Ok(()),
        }
    }

    /// Also whether it is distinct.
    pub(super) fn debug_node(&mut self, mut record: Record) -> Result<(bool, MetadataData)> {
        self.check_debug_version()?;
        let flags = record.next()?;
        let (kind, names) = layout(record.code, flags, record.fields.len()).ok_or_else(|| record.unknown("node"))?;
        // An expression among its members has fields too, so the pool takes these only at the end.
        let (mut node, mut fields) = (Node { unit: self, kind, flags }, Vec::new());
        for name in names.split_ascii_whitespace() {
            let Some(field) = record.optional() else { break };
            fields.extend(node.field(name, field)?);
        }
        node.irregular_fields(&mut record, &mut fields)?;
        Ok((flags & 1 == 1, MetadataData::Node(kind, self.built.pools.fields.add(fields))))
    }

    /// The record that follows an instruction, which lacks the flags and counts its scope from 1.
    pub(crate) fn location(&mut self, slot: usize, record: Record) -> Result<()> {
        let mut fields: smallvec::SmallVec<[u64; 8]> = [0].iter().chain(record.fields).copied().collect();
        fields.get_mut(3).into_iter().for_each(|scope| *scope = scope.wrapping_sub(1));
        self.node(slot, Record { code: 7, fields: &fields, ..record })
    }
}

impl Node<'_, '_> {
    fn schema(&self, name: &str) -> Option<&'static FieldSchema> {
        self.kind.fields().iter().find(|schema| schema.name == name)
    }

    fn named(&self, name: &str, value: FieldValue) -> Field {
        Field { schema: self.schema(name), value }
    }

    /// `None` if the text leaves it out.
    fn field(&mut self, name: &str, field: u64) -> Result<Option<Field>> {
        let (name, field) = match (name, self.kind) {
            ("_", _) => return Ok(None),
            ("scope", NodeKind::Location) => (name, field.saturating_add(1)),
            ("language", _) if field >> 63 == 1 => ("sourceLanguageName", field << 1 >> 1),
            _ => (name, field),
        };
        let schema = self.schema(name).expect("the layouts name only fields of their nodes");
        let default = match name {
            "splitDebugInlining" | "isDefinition" => Some(1),
            "enumKind" => Some(u32::MAX.into()),
            "coroSuspendIdx" => Some(u64::MAX),
            "tag" | "spFlags" | "language" | "sourceLanguageName" => None,
            _ => (!schema.required).then_some(0),
        };
        if Some(field) == default {
            return Ok(None);
        }
        let number = |number: u64| FieldValue::Integer(i128::from(number).into());
        // Since LLVM 21, a flag says that these are metadata.
        let sizes_are_metadata = self.flags & if self.kind == NodeKind::CompositeType { 4 } else { 2 } != 0;
        let value = match schema.kind {
            FieldKind::Unsigned => number(field - u64::from(name == "dwarfAddressSpace")),
            FieldKind::Signed => FieldValue::Integer(i64::from(field as i32).into()),
            FieldKind::Bool => FieldValue::Bool(field != 0),
            FieldKind::String => self.string(field)?,
            FieldKind::Name => dwarf::name(name, field).map_or(number(field), |name| self.names(&name)),
            FieldKind::Flags => self.names(&dwarf::flags(name, field as u32)),
            FieldKind::MetadataOrInt if matches!(name, "size" | "offset") && !sizes_are_metadata => number(field),
            FieldKind::MetadataOrInt => self.metadata_or_number(name, field)?,
            FieldKind::Metadata | FieldKind::Operands => FieldValue::Metadata(self.unit.member(field)?),
        };
        Ok(Some(Field { schema: Some(schema), value }))
    }

    fn names(&mut self, names: &str) -> FieldValue {
        FieldValue::Names(self.unit.built.pools.add_text(names.as_bytes()))
    }

    fn string(&mut self, field: u64) -> Result<FieldValue> {
        let member = self.unit.member(field)?;
        match self.unit.built.pools.metadata(member) {
            MetadataData::String(text) => Ok(FieldValue::String(text)),
            MetadataData::Null => Ok(FieldValue::String(lowerdb_ir::Text::EMPTY)),
            _ => Err(Error::damaged("a debug node's name is not a string")),
        }
    }

    /// A bare number stands for an `i64`, except in a generic subrange.
    fn metadata_or_number(&mut self, name: &str, field: u64) -> Result<FieldValue> {
        let (member, pools) = (self.unit.member(field)?, &self.unit.built.pools);
        let number = match pools.metadata(member) {
            MetadataData::Value(value) if self.unit.typing().of(value) == Type::I64 => pools.small_integer(value),
            _ => None,
        };
        let is_bare =
            |&it: &i64| self.kind != NodeKind::GenericSubrange && (it >= 0 || !matches!(name, "size" | "offset"));
        Ok(number.filter(is_bare).map_or(FieldValue::Metadata(member), |number| FieldValue::Integer(number.into())))
    }

    fn irregular_fields(&mut self, record: &mut Record, fields: &mut Vec<Field>) -> Result<()> {
        let has_second_flag = self.flags & 2 != 0;
        match self.kind {
            NodeKind::Namespace => fields.extend(self.field("exportSymbols", has_second_flag.into())?),
            NodeKind::Label => fields.extend(self.field("isArtificial", has_second_flag.into())?),
            NodeKind::Subrange if let Some(bound) = record.optional() => {
                fields.push(self.named("lowerBound", FieldValue::Integer(signed(bound).into())));
            }
            NodeKind::Generic => {
                let operands = self.unit.members(std::mem::take(&mut record.fields).iter().copied())?;
                fields.push(self.named("operands", FieldValue::Operands(operands)));
            }
            NodeKind::Enumerator => {
                let (value, name) = self.enumerator(record, has_second_flag)?;
                fields.extend(self.field("name", name)?.into_iter().chain([self.named("value", value)]));
                fields.extend(self.field("isUnsigned", has_second_flag.into())?);
            }
            NodeKind::DerivedType if let Some(bits @ 1..) = record.optional() => {
                fields.push(self.named("ptrAuthKey", FieldValue::Integer((bits as i64 & 15).into())));
                for (name, value) in [
                    ("ptrAuthIsAddressDiscriminated", bits >> 4 & 1),
                    ("ptrAuthExtraDiscriminator", bits >> 5 & 0xffff),
                    ("ptrAuthIsaPointer", bits >> 21 & 1),
                    ("ptrAuthAuthenticatesNullValues", bits >> 22 & 1),
                ] {
                    fields.extend(self.field(name, value)?);
                }
            }
            NodeKind::FixedPointType => {
                for name in ["numerator", "denominator"] {
                    let shape = record.next()?;
                    let bits = Record { fields: &[shape & 0xffff_ffff], ..*record }.integer_width()?;
                    let value = wide_integer(record.take(shape >> 32)?)?.wrapped(bits);
                    fields.extend((value != Integer::ZERO).then(|| self.named(name, FieldValue::Integer(value))));
                }
            }
            _ => {}
        }
        if record.is_empty() { Ok(()) } else { Err(Error::damaged(format!("a `!{}` has too many fields", self.kind))) }
    }

    /// Its value, and the field of its name. Since LLVM 11 a flag says that the value has any width.
    fn enumerator(&self, record: &mut Record, is_unsigned: bool) -> Result<(FieldValue, u64)> {
        let (bits, words, name) = match self.flags & 4 {
            0 => (64, record.take(1)?, record.next()?),
            _ => {
                let (bits, name) = (record.integer_width()?, record.next()?);
                (bits, std::mem::take(&mut record.fields), name)
            }
        };
        Ok((FieldValue::Integer(wide_integer(words)?.wrapped(bits + u32::from(is_unsigned))), name))
    }
}
