//! The specialized debug nodes of LLVM 22 and their fields.

use crate::keywords::keywords;

/// What may follow a field's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    Metadata,
    MetadataOrInt,
    Unsigned,
    Signed,
    Bool,
    String,
    /// A name such as `DW_TAG_member`, or its number.
    Name,
    /// Names or numbers joined by `|`.
    Flags,
    /// Metadata in braces.
    Operands,
}

#[derive(Debug)]
pub struct FieldSchema {
    pub name: &'static str,
    pub kind: FieldKind,
    pub required: bool,
}

macro_rules! nodes {
    (@required) => { false };
    (@required required) => { true };
    ($($node:ident = $keyword:literal { $($name:ident: $kind:ident $($required:ident)?),* $(,)? })*) => {
        keywords!(NodeKind { $($node = $keyword),* });

        impl NodeKind {
            pub fn fields(self) -> &'static [FieldSchema] {
                match self {
                    $(Self::$node => &[$(FieldSchema {
                        name: stringify!($name),
                        kind: FieldKind::$kind,
                        required: nodes!(@required $($required)?),
                    }),*]),*
                }
            }
        }
    };
}

nodes! {
    AssignId = "DIAssignID" {}
    BasicType = "DIBasicType" {
        tag: Name, name: String, size: MetadataOrInt, align: Unsigned, dataSize: Unsigned, encoding: Name,
        num_extra_inhabitants: Unsigned, flags: Flags,
    }
    CommonBlock = "DICommonBlock" {
        scope: Metadata required, declaration: Metadata, name: String, file: Metadata, line: Unsigned,
    }
    CompileUnit = "DICompileUnit" {
        language: Name, sourceLanguageName: Name, sourceLanguageVersion: Unsigned, file: Metadata required,
        producer: String, isOptimized: Bool, flags: String, runtimeVersion: Unsigned, splitDebugFilename: String,
        emissionKind: Name, enums: Metadata, retainedTypes: Metadata, globals: Metadata, imports: Metadata,
        macros: Metadata, dwoId: Unsigned, splitDebugInlining: Bool, debugInfoForProfiling: Bool, nameTableKind: Name,
        rangesBaseAddress: Bool, sysroot: String, sdk: String,
    }
    CompositeType = "DICompositeType" {
        tag: Name required, name: String, scope: Metadata, file: Metadata, line: Unsigned, baseType: Metadata,
        size: MetadataOrInt, align: Unsigned, offset: MetadataOrInt, flags: Flags, elements: Metadata,
        runtimeLang: Name, vtableHolder: Metadata, templateParams: Metadata, identifier: String,
        discriminator: Metadata, dataLocation: Metadata, associated: Metadata, allocated: Metadata, rank: MetadataOrInt,
        annotations: Metadata, num_extra_inhabitants: Unsigned, specification: Metadata, enumKind: Name,
        bitStride: Metadata,
    }
    DerivedType = "DIDerivedType" {
        tag: Name required, name: String, scope: Metadata, file: Metadata, line: Unsigned, baseType: Metadata required,
        size: MetadataOrInt, align: Unsigned, offset: MetadataOrInt, flags: Flags, extraData: Metadata,
        dwarfAddressSpace: Unsigned, annotations: Metadata, ptrAuthKey: Unsigned, ptrAuthIsAddressDiscriminated: Bool,
        ptrAuthExtraDiscriminator: Unsigned, ptrAuthIsaPointer: Bool, ptrAuthAuthenticatesNullValues: Bool,
    }
    Enumerator = "DIEnumerator" { name: String required, value: Signed required, isUnsigned: Bool }
    File = "DIFile" {
        filename: String required, directory: String required, checksumkind: Name, checksum: String, source: String,
    }
    FixedPointType = "DIFixedPointType" {
        tag: Name, name: String, size: MetadataOrInt, align: Unsigned, encoding: Name, flags: Flags, kind: Name,
        factor: Signed, numerator: Signed, denominator: Signed,
    }
    Generic = "GenericDINode" { tag: Name required, header: String, operands: Operands }
    GenericSubrange = "DIGenericSubrange" {
        count: MetadataOrInt, lowerBound: MetadataOrInt, upperBound: MetadataOrInt, stride: MetadataOrInt,
    }
    GlobalVariable = "DIGlobalVariable" {
        name: String, linkageName: String, scope: Metadata, file: Metadata, line: Unsigned, type: Metadata,
        isLocal: Bool, isDefinition: Bool, declaration: Metadata, templateParams: Metadata, align: Unsigned,
        annotations: Metadata,
    }
    GlobalVariableExpression = "DIGlobalVariableExpression" { var: Metadata required, expr: Metadata required }
    ImportedEntity = "DIImportedEntity" {
        tag: Name required, name: String, scope: Metadata required, entity: Metadata, file: Metadata, line: Unsigned,
        elements: Metadata,
    }
    Label = "DILabel" {
        scope: Metadata required, name: String required, file: Metadata required, line: Unsigned required,
        column: Unsigned, isArtificial: Bool, coroSuspendIdx: Unsigned,
    }
    LexicalBlock = "DILexicalBlock" { scope: Metadata required, file: Metadata, line: Unsigned, column: Unsigned }
    LexicalBlockFile = "DILexicalBlockFile" {
        scope: Metadata required, file: Metadata, discriminator: Unsigned required,
    }
    LocalVariable = "DILocalVariable" {
        name: String, arg: Unsigned, scope: Metadata required, file: Metadata, line: Unsigned, type: Metadata,
        flags: Flags, align: Unsigned, annotations: Metadata,
    }
    Location = "DILocation" {
        line: Unsigned, column: Unsigned, scope: Metadata required, inlinedAt: Metadata, isImplicitCode: Bool,
        atomGroup: Unsigned, atomRank: Unsigned,
    }
    Macro = "DIMacro" { type: Name required, line: Unsigned, name: String required, value: String }
    MacroFile = "DIMacroFile" { type: Name, line: Unsigned, file: Metadata required, nodes: Metadata }
    Module = "DIModule" {
        scope: Metadata required, name: String required, configMacros: String, includePath: String, apinotes: String,
        file: Metadata, line: Unsigned, isDecl: Bool,
    }
    Namespace = "DINamespace" { name: String, scope: Metadata required, exportSymbols: Bool }
    ObjCProperty = "DIObjCProperty" {
        name: String, file: Metadata, line: Unsigned, setter: String, getter: String, attributes: Unsigned,
        type: Metadata,
    }
    StringType = "DIStringType" {
        tag: Name, name: String, stringLength: Metadata, stringLengthExpression: Metadata,
        stringLocationExpression: Metadata, size: MetadataOrInt, align: Unsigned, encoding: Name,
    }
    Subprogram = "DISubprogram" {
        name: String, linkageName: String, scope: Metadata, file: Metadata, line: Unsigned, type: Metadata,
        scopeLine: Unsigned, containingType: Metadata, virtuality: Name, virtualIndex: Unsigned, thisAdjustment: Signed,
        flags: Flags, spFlags: Flags, unit: Metadata, templateParams: Metadata, declaration: Metadata,
        retainedNodes: Metadata, thrownTypes: Metadata, annotations: Metadata, targetFuncName: String,
        keyInstructions: Bool, isLocal: Bool, isDefinition: Bool, isOptimized: Bool,
    }
    Subrange = "DISubrange" {
        count: MetadataOrInt, lowerBound: MetadataOrInt, upperBound: MetadataOrInt, stride: MetadataOrInt,
    }
    SubrangeType = "DISubrangeType" {
        name: String, file: Metadata, line: Unsigned, scope: Metadata, baseType: Metadata, size: MetadataOrInt,
        align: Unsigned, flags: Flags, lowerBound: MetadataOrInt, upperBound: MetadataOrInt, stride: MetadataOrInt,
        bias: MetadataOrInt,
    }
    SubroutineType = "DISubroutineType" { flags: Flags, cc: Name, types: Metadata required }
    TemplateTypeParameter = "DITemplateTypeParameter" { name: String, type: Metadata required, defaulted: Bool }
    TemplateValueParameter = "DITemplateValueParameter" {
        tag: Name, name: String, type: Metadata, defaulted: Bool, value: Metadata required,
    }
}
