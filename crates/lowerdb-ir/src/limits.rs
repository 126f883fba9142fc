//! The version of the language, and the limits that all of its readers share.

/// The LLVM whose IR this is.
pub const LLVM_VERSION: u32 = 22;
/// The first and the last LLVM whose text is read.
pub const OLDEST_TEXT_VERSION: u32 = 7;
pub const NEWEST_TEXT_VERSION: u32 = 23;

/// How deeply types, constants and metadata may nest where they are written. It bounds the recursion of readers and of
/// the printer.
pub const MAX_NESTING: u32 = 256;
/// How deeply a type may nest through names. It bounds the recursion of whatever walks a type.
pub const MAX_TYPE_DEPTH: u32 = 1024;
/// LLVM's widest integer.
pub const MAX_INTEGER_BITS: u32 = 1 << 23;
/// With this, no vector's width in bits passes 2^43.
pub const MAX_LANES: u32 = 1 << 20;

/// Why no integer has this many bits.
pub fn integer_width_fault(bits: u64) -> String {
    match bits {
        0 => "an integer must have at least one bit".into(),
        _ => format!("an integer is wider than the limit of {MAX_INTEGER_BITS} bits"),
    }
}
