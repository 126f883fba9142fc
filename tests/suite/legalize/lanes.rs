//! What each operation makes of one lane, for any width. Floats are computed in software, and rounded once.

use std::cmp::Ordering;

use lowerdb_ir::{BinaryOp, CastOp, Flags, FloatKind, FloatPredicate, IntPredicate};
use num_bigint::BigInt;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

/// The bits without a sign; `None` is poison.
pub(super) type Lane = Option<BigInt>;

/// The program does something that LLVM leaves undefined.
#[derive(Debug)]
pub(super) struct Undefined(pub &'static str);

fn power(bits: u32) -> BigInt {
    BigInt::from(1) << bits
}

pub(super) fn wrapped(value: BigInt, bits: u32) -> BigInt {
    value & (power(bits) - 1)
}

pub(super) fn read(value: &BigInt, bits: u32, is_signed: bool) -> BigInt {
    if is_signed && value.bit((bits - 1).into()) { value - power(bits) } else { value.clone() }
}

pub(super) fn small(value: &BigInt) -> u64 {
    value.try_into().unwrap_or(u64::MAX)
}

fn clamped(value: BigInt, bits: u32, is_signed: bool) -> BigInt {
    let size = power(bits - u32::from(is_signed));
    value.clamp(if is_signed { -&size } else { BigInt::ZERO }, size - 1)
}

fn fits(value: &BigInt, bits: u32, is_signed: bool) -> bool {
    clamped(value.clone(), bits, is_signed) == *value
}

/// Without wrapping; `None` for a shift that is too far.
fn exact(op: BinaryOp, bits: u32, [left, right]: [&BigInt; 2], is_signed: bool) -> Option<BigInt> {
    let amount = Some(small(right)).filter(|&amount| amount < bits.into());
    let [left, right] = [left, right].map(|it| read(it, bits, is_signed));
    Some(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::UDiv | BinaryOp::SDiv => left / right,
        BinaryOp::URem | BinaryOp::SRem => left % right,
        BinaryOp::Shl => left << amount?,
        BinaryOp::LShr | BinaryOp::AShr => left >> amount?,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        _ => left ^ right,
    })
}

pub(super) fn int_binary(op: BinaryOp, flags: Flags, bits: u32, left: &Lane, right: &Lane) -> Result<Lane, Undefined> {
    let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem | BinaryOp::AShr);
    if (BinaryOp::UDiv..=BinaryOp::SRem).contains(&op) {
        let divisor =
            right.as_ref().filter(|it| **it != BigInt::ZERO).ok_or(Undefined("a divisor is zero or poison"))?;
        if is_signed && *divisor == power(bits) - 1 && left.as_ref().is_none_or(|it| *it == power(bits - 1)) {
            return Err(Undefined("a quotient overflows"));
        }
    }
    let (Some(left), Some(right)) = (left, right) else { return Ok(None) };
    let wraps = |flag, is_signed| {
        flags.contains(flag) && exact(op, bits, [left, right], is_signed).is_some_and(|it| !fits(&it, bits, is_signed))
    };
    let overlaps = flags.contains(Flags::DISJOINT) && left & right != BigInt::ZERO;
    let is_poison = wraps(Flags::NUW, false) || wraps(Flags::NSW, true) || overlaps;
    Ok(exact(op, bits, [left, right], is_signed).filter(|_| !is_poison).map(|it| wrapped(it, bits)))
}

pub(super) fn int_compare(predicate: IntPredicate, bits: u32, left: &BigInt, right: &BigInt) -> bool {
    let [left, right] = [left, right].map(|it| read(it, bits, predicate.keyword().starts_with('s')));
    match &predicate.keyword()[predicate.keyword().len() - 2..] {
        "eq" => left == right,
        "ne" => left != right,
        "lt" => left < right,
        "le" => left <= right,
        "gt" => left > right,
        _ => left >= right,
    }
}

/// The results of an intrinsic on integers of `bits`, not yet wrapped.
pub(super) fn int_intrinsic(family: &str, bits: u32, arguments: &[BigInt]) -> Option<Vec<BigInt>> {
    let (first, size, is_signed) = (&arguments[0], u64::from(bits), family.starts_with('s'));
    let value = |index: usize| read(&arguments[index], bits, is_signed);
    let computed = || exact(BinaryOp::from_keyword(&family[1..4]).unwrap(), bits, [first, &arguments[1]], is_signed);
    let reversed =
        |unit: u32| (0..bits / unit).map(|it| wrapped(first >> (it * unit), unit) << (bits - unit - it * unit)).sum();
    let funnel = || (first << bits | &arguments[1], small(&(&arguments[2] % bits)));
    Some(vec![match (family, &family[1..]) {
        ("abs", _) => read(first, bits, true).magnitude().clone().into(),
        ("ctpop", _) => first.magnitude().count_ones().into(),
        ("ctlz", _) => (size - first.bits()).into(),
        ("cttz", _) => first.trailing_zeros().unwrap_or(size).into(),
        ("bswap", _) => reversed(8),
        ("bitreverse", _) => reversed(1),
        ("fshl", _) => funnel().0 << funnel().1 >> bits,
        ("fshr", _) => funnel().0 >> funnel().1,
        ("clmul", _) => (0..size).filter(|&it| first.bit(it)).fold(BigInt::ZERO, |sum, it| sum ^ (&arguments[1] << it)),
        (_, "min") => value(0).min(value(1)),
        (_, "max") => value(0).max(value(1)),
        (_, "cmp") => (value(0).cmp(&value(1)) as i32).into(),
        (_, "add.sat" | "sub.sat" | "shl.sat") => clamped(computed()?, bits, is_signed),
        (_, "mul.fix.sat") => clamped(computed()? >> small(&arguments[2]), bits, is_signed),
        (_, "mul.fix") => computed()? >> small(&arguments[2]),
        (_, "div.fix.sat") => clamped((value(0) << small(&arguments[2])) / value(1), bits, is_signed),
        (_, rest) if rest.ends_with(".with.overflow") => {
            return Some(vec![computed()?, (!fits(&computed()?, bits, is_signed)).into()]);
        }
        _ => panic!("no intrinsic {family}"),
    }])
}

/// Runs an expression with `F` as the type of a format.
macro_rules! in_format {
    ($kind:expr, $F:ident => $work:expr) => {
        match $kind {
            FloatKind::Half => in_format!(@ $F = Half, $work),
            FloatKind::BFloat => in_format!(@ $F = BFloat, $work),
            FloatKind::Float => in_format!(@ $F = Single, $work),
            _ => in_format!(@ $F = Double, $work),
        }
    };
    (@ $F:ident = $format:ty, $work:expr) => {{
        type $F = $format;
        $work
    }};
}

fn float<F: Float>(bits: &BigInt) -> F {
    let value = F::from_bits(small(bits).into());
    HAS_MET_SUBNORMAL.set(HAS_MET_SUBNORMAL.get() || value.is_denormal());
    value
}

thread_local! {
    pub(super) static HAS_MADE_NAN: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
    pub(super) static HAS_MET_SUBNORMAL: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Every NaN that is computed is the same.
fn bits_of<F: Float>(value: F) -> BigInt {
    HAS_MADE_NAN.set(HAS_MADE_NAN.get() || value.is_nan());
    HAS_MET_SUBNORMAL.set(HAS_MET_SUBNORMAL.get() || value.is_denormal());
    if value.is_nan() { F::NAN } else { value }.to_bits().into()
}

pub(super) fn as_f64(kind: FloatKind, bits: &BigInt) -> f64 {
    in_format!(kind, F => _ = float::<F>(bits));
    f64::from_bits(kind.widen(small(bits)).unwrap())
}

pub(super) fn from_f64(kind: FloatKind, value: f64) -> BigInt {
    in_format!(kind, F => bits_of::<F>(Double::from_bits(value.to_bits().into()).convert(&mut false).value))
}

pub(super) fn float_binary(op: BinaryOp, kind: FloatKind, left: &BigInt, right: &BigInt) -> BigInt {
    in_format!(kind, F => {
        let (left, right) = (float::<F>(left), float::<F>(right));
        bits_of(match op {
            BinaryOp::FAdd => left + right,
            BinaryOp::FSub => left - right,
            BinaryOp::FMul => left * right,
            BinaryOp::FDiv => left / right,
            _ => left % right,
        }.value)
    })
}

pub(super) fn float_compare(predicate: FloatPredicate, kind: FloatKind, left: &BigInt, right: &BigInt) -> bool {
    // The predicates are numbered by the outcomes for which they hold.
    let outcome = match as_f64(kind, left).partial_cmp(&as_f64(kind, right)) {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    };
    predicate as u8 & outcome != 0
}

/// Towards zero. Infinity counts as a number beyond any integer of the tests.
fn whole_part(value: f64) -> Option<BigInt> {
    format!("{:.0}", value.clamp(f64::MIN, f64::MAX).trunc())
        .parse()
        .ok()
        .map(|it: BigInt| it << (4096 * u32::from(value.is_infinite())))
}

pub(super) fn float_intrinsic(family: &str, kind: FloatKind, result_bits: u32, arguments: &[BigInt]) -> Lane {
    let (value, sign) = (|index: usize| as_f64(kind, &arguments[index]), power(kind.bits() - 1));
    type Order = fn(&f64, &f64) -> Ordering;
    let extreme = |pick: fn(f64, f64, Order) -> f64| match (value(0).is_nan(), value(1).is_nan()) {
        (false, false) => pick(value(0), value(1), f64::total_cmp),
        _ if family.ends_with("num") => value(0).min(value(1)),
        _ => f64::NAN,
    };
    let result = match family {
        "fabs" => return Some(&arguments[0] & (sign - 1)),
        "copysign" => return Some(&arguments[0] & (&sign - 1) | &arguments[1] & sign),
        "fma" => {
            let fused = |[a, b, c]: [&BigInt; 3]| in_format!(kind, F => bits_of(float::<F>(a).mul_add_r(float(b), float(c), Round::NearestTiesToEven).value));
            return Some(fused([0, 1, 2].map(|index| &arguments[index])));
        }
        "fptosi.sat" | "fptoui.sat" => {
            return Some(clamped(whole_part(value(0)).unwrap_or_default(), result_bits, family == "fptosi.sat"));
        }
        "sqrt" => value(0).sqrt(),
        "floor" => value(0).floor(),
        "minnum" | "minimum" => extreme(std::cmp::min_by),
        "maxnum" | "maximum" => extreme(std::cmp::max_by),
        _ => panic!("no intrinsic {family}"),
    };
    Some(from_f64(kind, result))
}

/// An integer's width, or a float's format.
#[derive(Clone, Copy)]
pub(super) struct Scalar {
    pub bits: u32,
    pub float: Option<FloatKind>,
}

pub(super) fn cast(op: CastOp, flags: Flags, from: Scalar, to: Scalar, value: &BigInt) -> Lane {
    let is_signed = matches!(op, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi);
    let loses = |flag, is_signed| flags.contains(flag) && !fits(&read(value, from.bits, is_signed), to.bits, is_signed);
    let result = match (from.float, to.float) {
        (Some(from), Some(to)) => from_f64(to, as_f64(from, value)),
        (Some(from), None) => whole_part(as_f64(from, value)).filter(|it| fits(it, to.bits, is_signed))?,
        (None, Some(to)) => {
            in_format!(to, F => bits_of(read(value, from.bits, is_signed).to_string().parse::<F>().unwrap()))
        }
        _ if loses(Flags::NUW, false) || loses(Flags::NSW, true) => return None,
        _ => read(value, from.bits, is_signed),
    };
    Some(wrapped(result, to.bits))
}
