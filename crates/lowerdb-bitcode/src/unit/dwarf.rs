//! Names for the numbers in debug nodes. The language takes a number wherever a name is missing here.

use std::fmt::Write;

/// Each run of names counts up from the number before it.
type Runs = &'static [(u64, &'static str)];

const TAGS: Runs = &[
    (0x01, "array_type class_type entry_point enumeration_type formal_parameter"),
    (0x08, "imported_declaration"),
    (0x0d, "member"),
    (0x0f, "pointer_type reference_type compile_unit string_type structure_type"),
    (0x15, "subroutine_type typedef union_type unspecified_parameters variant"),
    (0x1c, "inheritance inlined_subroutine module ptr_to_member_type set_type subrange_type"),
    (0x24, "base_type catch_block const_type constant enumerator file_type friend"),
    (0x2f, "template_type_parameter template_value_parameter"),
    (0x33, "variant_part variable volatile_type dwarf_procedure restrict_type interface_type namespace"),
    (0x3a, "imported_module unspecified_type"),
    (0x42, "rvalue_reference_type template_alias coarray_type generic_subrange dynamic_type atomic_type"),
];
const ENCODINGS: Runs = &[
    (0x01, "address boolean complex_float float signed signed_char unsigned unsigned_char"),
    (0x0d, "signed_fixed unsigned_fixed decimal_float UTF UCS ASCII"),
];
const LANGUAGES: Runs = &[
    (0x01, "C89 C Ada83 C_plus_plus"),
    (0x0c, "C99 Ada95 Fortran95 PLI ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell C_plus_plus_03"),
    (0x1a, "C_plus_plus_11 OCaml Rust C11 Swift Julia Dylan C_plus_plus_14 Fortran03 Fortran08"),
    (0x30, "HIP"),
];
const NODE_FLAGS: Runs = &[
    (2, "FwdDecl AppleBlock"),
    (5, "Virtual Artificial Explicit Prototyped ObjcClassComplete ObjectPointer Vector StaticMember LValueReference"),
    (14, "RValueReference ExportSymbols"),
    (18, "IntroducedVirtual BitField NoReturn"),
    (22, "TypePassByValue TypePassByReference EnumClass Thunk NonTrivial BigEndian LittleEndian AllCallsDescribed"),
];
const SUBPROGRAM_FLAGS: Runs =
    &[(0, "Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive MainSubprogram Deleted")];

fn find(runs: Runs, number: u64) -> Option<&'static str> {
    let (first, names) = runs.iter().rfind(|run| run.0 <= number)?;
    names.split(' ').nth(usize::try_from(number - first).ok()?)
}

/// The name of a number in the field of this name.
pub(super) fn name(field: &str, number: u64) -> Option<String> {
    let (prefix, runs): (&str, Runs) = match field {
        "tag" => ("DW_TAG_", TAGS),
        "encoding" => ("DW_ATE_", ENCODINGS),
        "language" | "runtimeLang" => ("DW_LANG_", LANGUAGES),
        "checksumkind" => ("CSK_", &[(1, "MD5 SHA1 SHA256")]),
        "emissionKind" => ("", &[(0, "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly")]),
        "nameTableKind" => ("", &[(0, "Default GNU None Apple")]),
        "kind" => ("", &[(0, "Binary Decimal Rational")]),
        "type" => ("DW_MACINFO_", &[(1, "define undef start_file end_file")]),
        _ => return None,
    };
    Some([prefix, find(runs, number)?].concat())
}

pub(super) fn flags(field: &str, bits: u32) -> String {
    let (prefix, runs) = if field == "spFlags" { ("DISPFlag", SUBPROGRAM_FLAGS) } else { ("DIFlag", NODE_FLAGS) };
    let (mut text, mut unnamed) = (String::new(), bits);
    for bit in (0..32).filter(|bit| bits >> bit & 1 == 1) {
        if let Some(name) = find(runs, bit) {
            _ = write!(text, "{}{prefix}{name}", if text.is_empty() { "" } else { " | " });
            unnamed &= !(1 << bit);
        }
    }
    if unnamed != 0 || text.is_empty() {
        _ = write!(text, "{}{unnamed}", if text.is_empty() { "" } else { " | " });
    }
    text
}

/// An operation's name, and how many numbers follow it.
fn operation(number: u64) -> Option<(&'static str, usize)> {
    Some(match number {
        0x06 => ("DW_OP_deref", 0),
        0x10 => ("DW_OP_constu", 1),
        0x11 => ("DW_OP_consts", 1),
        0x16 => ("DW_OP_swap", 0),
        0x18 => ("DW_OP_xderef", 0),
        0x1a => ("DW_OP_and", 0),
        0x1c => ("DW_OP_minus", 0),
        0x1e => ("DW_OP_mul", 0),
        0x21 => ("DW_OP_or", 0),
        0x22 => ("DW_OP_plus", 0),
        0x23 => ("DW_OP_plus_uconst", 1),
        0x24 => ("DW_OP_shl", 0),
        0x25 => ("DW_OP_shr", 0),
        0x9f => ("DW_OP_stack_value", 0),
        0x1000 => ("DW_OP_LLVM_fragment", 2),
        0x1001 => ("DW_OP_LLVM_convert", 2),
        0x1005 => ("DW_OP_LLVM_arg", 1),
        _ => return None,
    })
}

/// Each element with its name. After an unknown operation, none can be told from an operand.
pub(super) fn expression(elements: &[u64]) -> impl Iterator<Item = (u64, Option<&'static str>)> {
    elements.iter().scan(0, |operands: &mut usize, &element| {
        if let Some(fewer) = operands.checked_sub(1) {
            *operands = fewer;
            return Some((element, None));
        }
        let known = operation(element);
        *operands = known.map_or(usize::MAX, |it| it.1);
        Some((element, known.map(|it| it.0)))
    })
}
