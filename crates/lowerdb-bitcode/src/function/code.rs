//! The kinds of record in a function's body.

pub(super) const BLOCK_COUNT: u32 = 1;
pub(super) const BINARY: u32 = 2;
pub(super) const CAST: u32 = 3;
pub(super) const EXTRACT_ELEMENT: u32 = 6;
pub(super) const INSERT_ELEMENT: u32 = 7;
pub(super) const SHUFFLE: u32 = 8;
pub(super) const RETURN: u32 = 10;
pub(super) const BRANCH: u32 = 11;
pub(super) const SWITCH: u32 = 12;
pub(super) const INVOKE: u32 = 13;
pub(super) const UNREACHABLE: u32 = 15;
pub(super) const PHI: u32 = 16;
pub(super) const ALLOCA: u32 = 19;
pub(super) const LOAD: u32 = 20;
pub(super) const VA_ARG: u32 = 23;
pub(super) const EXTRACT_VALUE: u32 = 26;
pub(super) const INSERT_VALUE: u32 = 27;
pub(super) const COMPARE: u32 = 28;
pub(super) const SELECT: u32 = 29;
pub(super) const INDIRECT_BRANCH: u32 = 31;
pub(super) const SAME_LOCATION: u32 = 33;
pub(super) const CALL: u32 = 34;
pub(super) const LOCATION: u32 = 35;
pub(super) const FENCE: u32 = 36;
/// Before LLVM 13.
pub(super) const UNTYPED_ATOMIC_RMW: u32 = 38;
pub(super) const RESUME: u32 = 39;
pub(super) const ATOMIC_LOAD: u32 = 41;
pub(super) const ADDRESS: u32 = 43;
pub(super) const STORE: u32 = 44;
pub(super) const ATOMIC_STORE: u32 = 45;
pub(super) const COMPARE_EXCHANGE: u32 = 46;
pub(super) const LANDING_PAD: u32 = 47;
pub(super) const CLEANUP_RETURN: u32 = 48;
pub(super) const CATCH_RETURN: u32 = 49;
pub(super) const CATCH_PAD: u32 = 50;
pub(super) const CLEANUP_PAD: u32 = 51;
pub(super) const CATCH_SWITCH: u32 = 52;
pub(super) const BUNDLE: u32 = 55;
pub(super) const UNARY: u32 = 56;
pub(super) const CALL_BRANCH: u32 = 57;
pub(super) const FREEZE: u32 = 58;
pub(super) const ATOMIC_RMW: u32 = 59;
pub(super) const BLOCK_ADDRESS_USERS: u32 = 60;
pub(super) const DEBUG_VALUE: u32 = 61;
pub(super) const DEBUG_DECLARE: u32 = 62;
pub(super) const DEBUG_ASSIGN: u32 = 63;
pub(super) const DEBUG_PLAIN_VALUE: u32 = 64;
pub(super) const DEBUG_LABEL: u32 = 65;
pub(super) const DEBUG_DECLARE_VALUE: u32 = 66;

#[inline]
pub(super) fn is_instruction(code: u32) -> bool {
    !matches!(code, BLOCK_COUNT | SAME_LOCATION | LOCATION | BUNDLE | BLOCK_ADDRESS_USERS..=DEBUG_DECLARE_VALUE)
}

#[inline]
pub(super) fn is_terminator(code: u32) -> bool {
    matches!(
        code,
        RETURN
            ..=INVOKE
                | UNREACHABLE
                | INDIRECT_BRANCH
                | RESUME
                | CLEANUP_RETURN
                | CATCH_RETURN
                | CATCH_SWITCH
                | CALL_BRANCH
    )
}
