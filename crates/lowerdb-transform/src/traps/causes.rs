//! The functions whose call ends a thread.

use lowerdb_ir::{Declaration, Flag, FunctionDeclaration};

/// Why a thread ends before its kernel does. A module reports it by this number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// It only wanted to, so there is nothing to report.
    Exit,
    Instruction,
    Assertion,
    Panic,
    Index,
    Range,
    Division,
    Overflow,
    Unwrap,
}

/// By a part of the name of one of Rust's functions.
const PANICS: [(&str, Trap); 9] = [
    ("bounds_check", Trap::Index),
    ("index_fail", Trap::Range),
    ("len_fail", Trap::Range),
    ("order_fail", Trap::Range),
    ("_by_zero", Trap::Division),
    ("_overflow", Trap::Overflow),
    ("unwrap_failed", Trap::Unwrap),
    ("expect_failed", Trap::Unwrap),
    ("assert_failed", Trap::Assertion),
];

impl Trap {
    /// By number.
    pub const DESCRIPTIONS: [&str; 9] = [
        "an exit",
        "a trap",
        "a failed assertion",
        "a panic",
        "a panic for an index out of bounds",
        "a panic for a range out of bounds",
        "a panic for a division by zero",
        "a panic for an overflow",
        "a panic in `unwrap` or `expect`",
    ];

    pub(super) fn of(callee: &Declaration) -> Option<Self> {
        Some(match callee.external_name().unwrap_or_default() {
            "llvm.trap" | "llvm.debugtrap" | "llvm.ubsantrap" | "abort" => Self::Instruction,
            "llvm.nvvm.exit" | "llvm.amdgcn.endpgm" => Self::Exit,
            _ => return Self::of_function(callee.as_function()?),
        })
    }

    /// Every function of Rust's library that panics is cold or says so in its name, and one that only calls a closure
    /// which never returns is neither.
    fn of_function(function: &FunctionDeclaration) -> Option<Self> {
        match &*function.name {
            "__assertfail" | "__assert_fail" => return Some(Self::Assertion),
            "rust_begin_unwind" => return Some(Self::Panic),
            _ if !function.has(Flag::NoReturn) => return None,
            _ => {}
        }
        let path = rust_path(&function.name)?;
        let path = path.split("::<").next()?;
        let is_in_library = ["core::", "alloc::", "std::", "__rustc::"].iter().any(|it| path.starts_with(it));
        let panics =
            function.has(Flag::Cold) || path.contains("::panicking::") || path.ends_with("::rust_begin_unwind");
        (is_in_library && panics).then(|| PANICS.iter().find(|it| path.contains(it.0)).map_or(Self::Panic, |it| it.1))
    }
}

/// Without hashes, and without the bracket that opens a type's.
pub(super) fn rust_path(name: &str) -> Option<String> {
    let path = format!("{:#}", rustc_demangle::try_demangle(name.trim_matches('"')).ok()?);
    Some(path.trim_start_matches('<').to_owned())
}
