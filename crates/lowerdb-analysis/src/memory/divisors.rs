//! Numbers that certainly divide a length or an offset.

use lowerdb_ir::{BinaryOp, CastOp, Flags, Function, Op, Value};

const MAX_DEPTH: u32 = 5;
/// Stands for zero, which every number divides. It is the greatest alignment too.
const GREATEST: u64 = 1 << 32;

/// The greatest power of two that divides both, up to the greatest alignment.
pub fn common_alignment(first: u64, second: u64) -> u64 {
    1 << (first | second | GREATEST).trailing_zeros()
}

/// It divides the integer, read as unsigned, unless that is poison.
pub fn known_divisor(function: &Function, value: Value) -> u64 {
    divisor(function, value, MAX_DEPTH)
}

fn divisor(function: &Function, value: Value, depth: u32) -> u64 {
    let constant = |value| function.pools.small_integer(value);
    let Some(inst) = value.as_inst().filter(|_| depth > 0) else {
        return match constant(value) {
            Some(positive @ 1..=0xffff_ffff) => positive as u64,
            other => common_alignment(other.unwrap_or(1) as u64, 0),
        };
    };
    let exact = |value| divisor(function, value, depth - 1);
    // Only a power of two survives wrapping.
    let wrapped = |value| common_alignment(exact(value), 0);
    let product = |left: u64, right: u64, flags: Flags| match left.checked_mul(right) {
        Some(product @ ..GREATEST) if flags.contains(Flags::NUW) => product,
        _ => common_alignment(left.wrapping_mul(right), 0),
    };
    match (function.body[inst].op, function.body.operands(inst)) {
        (Op::Cast(CastOp::ZExt, _), &[from]) => exact(from),
        (Op::Cast(CastOp::SExt | CastOp::Trunc, _), &[from]) => wrapped(from),
        (Op::Binary(BinaryOp::Mul, flags), &[left, right]) => product(exact(left), exact(right), flags),
        (Op::Binary(BinaryOp::Shl, flags), &[left, right]) => match constant(right) {
            Some(amount @ 0..=32) => product(exact(left), 1 << amount, flags),
            _ => wrapped(left),
        },
        (Op::Binary(BinaryOp::And, _), &[left, right]) => wrapped(left).max(wrapped(right)),
        (Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or, _), &[left, right])
        | (Op::Select(_), &[_, left, right]) => common_alignment(exact(left), exact(right)),
        _ => 1,
    }
}
