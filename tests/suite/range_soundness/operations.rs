//! What LLVM's integer operations compute. A value is held as unsigned, and `None` is poison.

pub(super) type Value = Option<i64>;

/// The run has undefined behaviour, so nothing more is promised of it.
pub(super) struct Undefined;

/// As they are spelled before the type.
pub(super) const BINARY: &[&str] = &[
    "add",
    "add nuw",
    "add nsw",
    "add nuw nsw",
    "sub",
    "sub nuw",
    "sub nsw",
    "mul",
    "mul nuw",
    "mul nsw",
    "udiv",
    "udiv exact",
    "sdiv",
    "sdiv exact",
    "urem",
    "srem",
    "shl",
    "shl nuw",
    "shl nsw",
    "lshr",
    "lshr exact",
    "ashr",
    "and",
    "or",
    "or disjoint",
    "xor",
];
pub(super) const PREDICATES: &[&str] = &["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

pub(super) fn wrapped(value: i64, bits: u32) -> i64 {
    value & ((1 << bits) - 1)
}

pub(super) fn signed(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

pub(super) fn binary(spelling: &str, bits: u32, left: Value, right: Value) -> Result<Value, Undefined> {
    let name = spelling.split(' ').next().unwrap();
    let overflows =
        name.starts_with('s') && right == Some(wrapped(-1, bits)) && left.is_none_or(|it| it == 1 << (bits - 1));
    if (name.ends_with("div") || name.ends_with("rem")) && (right.is_none_or(|right| right == 0) || overflows) {
        return Err(Undefined);
    }
    let Some((a, b)) = left.zip(right).filter(|&(_, b)| !name.contains("sh") || b < bits.into()) else {
        return Ok(None);
    };
    let (signed_a, signed_b) = (signed(a, bits), signed(b, bits));
    // The true result read as unsigned and as signed, and what `exact` or `disjoint` promises to be zero.
    let (result, signed_result, lost) = match name {
        "add" => (a + b, signed_a + signed_b, 0),
        "sub" => (a - b, signed_a - signed_b, 0),
        "mul" => (a * b, signed_a * signed_b, 0),
        "shl" => (a << b, signed_a << b, 0),
        "udiv" => (a / b, 0, a % b),
        "sdiv" => (signed_a / signed_b, 0, signed_a % signed_b),
        "urem" => (a % b, 0, 0),
        "srem" => (signed_a % signed_b, 0, 0),
        "lshr" => (a >> b, 0, a % (1 << b)),
        "ashr" => (signed_a >> b, 0, 0),
        "and" => (a & b, 0, 0),
        "or" => (a | b, 0, a & b),
        _ => (a ^ b, 0, 0),
    };
    let breaks_promise = spelling.contains("nuw") && wrapped(result, bits) != result
        || spelling.contains("nsw") && signed(signed_result, bits) != signed_result
        || (spelling.contains("exact") || spelling.contains("disjoint")) && lost != 0;
    Ok((!breaks_promise).then_some(wrapped(result, bits)))
}

pub(super) fn compare(predicate: &str, bits: u32, a: i64, b: i64) -> bool {
    let order = if predicate.starts_with('s') { signed(a, bits).cmp(&signed(b, bits)) } else { a.cmp(&b) };
    match &predicate[predicate.len() - 2..] {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "lt" => order.is_lt(),
        "le" => order.is_le(),
        "gt" => order.is_gt(),
        _ => order.is_ge(),
    }
}

pub(super) fn cast(spelling: &str, from: u32, to: u32, value: i64) -> Value {
    let result = wrapped(if spelling == "sext" { signed(value, from) } else { value }, to);
    let keeps_promise = match spelling {
        "trunc nuw" => result == value,
        "trunc nsw" => signed(result, to) == signed(value, from),
        "zext nneg" => signed(value, from) >= 0,
        _ => true,
    };
    keeps_promise.then_some(result)
}

/// An intrinsic on `i8`, with zero and the least value allowed.
pub(super) fn intrinsic(name: &str, a: i64, b: i64) -> i64 {
    let choose = |predicate| if compare(predicate, 8, a, b) { a } else { b };
    match name {
        "umin" => choose("ult"),
        "umax" => choose("ugt"),
        "smin" => choose("slt"),
        "smax" => choose("sgt"),
        "abs" => wrapped(signed(a, 8).abs(), 8),
        "ctlz" => (a as u8).leading_zeros().into(),
        "cttz" => (a as u8).trailing_zeros().into(),
        _ => a.count_ones().into(),
    }
}
