//! Floating-point literals, as LLVM 22 writes them and as LLVM 23 does.

use lowerdb_ir::FloatKind;
use rustc_apfloat::{Float, Round, Status, ieee, ppc};

use super::numbers::digits;
use super::{Parser, Result};
use crate::lex::{byte_at, word_end};

/// The longest literal that is rounded to its type. An `fp128` needs up to 11,564 digits to be exact.
const MAX_ROUNDED_BYTES: usize = 20_000;

impl Parser<'_> {
    /// The bits of a literal of the given format.
    pub(super) fn float(&mut self, kind: FloatKind) -> Result<[u64; 2]> {
        let mut end = word_end(self.bytes(), self.at);
        while byte_at(self.bytes(), end) == b'+' {
            end = word_end(self.bytes(), end + 1);
        }
        let bits = match float_literal(&self.text[self.at..end]) {
            Some((written, bits)) if written == kind => Some(bits),
            Some((FloatKind::Double, [_, bits])) => kind.narrow(bits).map(|bits| [0, bits]),
            _ => None,
        };
        let Some(bits) = bits else { return self.newer_float(kind, end) };
        self.advance_to(end);
        Ok(bits)
    }

    #[cold]
    fn newer_float(&mut self, kind: FloatKind, end: usize) -> Result<[u64; 2]> {
        let (start, literal) = (self.at, &self.text[self.at..end]);
        let Some(form) = Form::of(literal) else {
            return Err(match float_literal(literal) {
                Some(_) => self.error(format!("this is not exactly a value of type `{kind}`")),
                None => self.expected("a floating-point number"),
            });
        };
        if literal.len() > MAX_ROUNDED_BYTES {
            return Err(self.error(format!("this number is longer than the limit of {MAX_ROUNDED_BYTES} digits")));
        }
        self.advance_to(end);
        let payload = matches!(form, Form::Nan { has_payload: true, .. }).then(|| self.parenthesized(Self::payload));
        let (payload, is_negative) = (payload.transpose()?, literal.starts_with('-'));
        let bits = match kind {
            FloatKind::Half => form.bits::<ieee::Half>(is_negative, payload),
            FloatKind::BFloat => form.bits::<ieee::BFloat>(is_negative, payload),
            FloatKind::Float => form.bits::<ieee::Single>(is_negative, payload),
            FloatKind::Double => form.bits::<ieee::Double>(is_negative, payload),
            FloatKind::X86Fp80 => form.bits::<ieee::X87DoubleExtended>(is_negative, payload),
            FloatKind::Fp128 => form.bits::<ieee::Quad>(is_negative, payload),
            FloatKind::PpcFp128 => form.bits::<ppc::DoubleDouble>(is_negative, payload),
        };
        let bits = bits.ok_or_else(|| self.error_since(start, format!("this is not a value of type `{kind}`")))?;
        self.respell();
        let [high, low] = [(bits >> 64) as u64, bits as u64];
        Ok(if kind.bits() == 128 { [low, high] } else { [high, low] })
    }

    fn payload(&mut self) -> Result<u128> {
        self.keyword("a payload such as `0x1`", |word| u128::from_str_radix(word.strip_prefix("0x")?, 16).ok())
    }
}

/// The literals that LLVM 22 lacks.
#[derive(Clone, Copy)]
enum Form<'a> {
    /// The digits of `f0x...`.
    Bits(&'a str),
    /// A decimal, or `0x1.8p3`, to be rounded.
    Number(&'a str),
    Infinity,
    Nan {
        is_quiet: bool,
        has_payload: bool,
    },
}

impl<'a> Form<'a> {
    fn of(literal: &'a str) -> Option<Self> {
        let Some(unsigned) = literal.strip_prefix(['-', '+']) else {
            let bits = literal.strip_prefix("f0x").filter(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit()));
            return bits.map(Self::Bits).or(is_number(literal).then_some(Self::Number(literal)));
        };
        match unsigned {
            "inf" => Some(Self::Infinity),
            "qnan" | "nan" | "snan" => {
                Some(Self::Nan { is_quiet: unsigned != "snan", has_payload: unsigned != "qnan" })
            }
            _ => is_number(unsigned).then_some(Self::Number(literal)),
        }
    }

    /// `None` if the format has no such value, nor one near it.
    fn bits<F: Float>(self, is_negative: bool, payload: Option<u128>) -> Option<u128> {
        let value = match self {
            Self::Bits(digits) => return u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() * 4 == F::BITS),
            Self::Number(literal) => {
                let rounded = F::from_str_r(literal, Round::NearestTiesToEven).ok()?;
                let is_lost = rounded.status.contains(Status::UNDERFLOW) && rounded.value.is_zero();
                return (!is_lost && rounded.value.is_finite()).then(|| rounded.value.to_bits());
            }
            Self::Infinity => F::INFINITY,
            Self::Nan { .. } if payload.is_some_and(|payload| payload >> (F::PRECISION - 2) != 0) => return None,
            Self::Nan { is_quiet: true, .. } => F::qnan(payload),
            Self::Nan { is_quiet: false, .. } => F::snan(Some(payload.filter(|&payload| payload != 0)?)),
        };
        Some(if is_negative { -value } else { value }.to_bits())
    }
}

/// Whether a point follows the first digits.
fn is_number(unsigned: &str) -> bool {
    let (digits, radix) = unsigned.strip_prefix("0x").map_or((unsigned, 10), |digits| (digits, 16));
    digits.split_once('.').is_some_and(|(whole, _)| !whole.is_empty() && whole.chars().all(|it| it.is_digit(radix)))
}

/// The format in which a literal of LLVM 22 is written, and its bits.
fn float_literal(literal: &str) -> Option<(FloatKind, [u64; 2])> {
    let Some(hex) = literal.strip_prefix("0x") else {
        let unsigned = literal.strip_prefix(['-', '+']).unwrap_or(literal).as_bytes();
        let point = digits(unsigned, 0).0;
        (point > 0 && byte_at(unsigned, point) == b'.').then_some(())?;
        return Some((FloatKind::Double, [0, literal.parse::<f64>().ok()?.to_bits()]));
    };
    let (kind, hex) = match hex.as_bytes().first()? {
        b'H' => (FloatKind::Half, &hex[1..]),
        b'R' => (FloatKind::BFloat, &hex[1..]),
        b'K' => (FloatKind::X86Fp80, &hex[1..]),
        b'L' => (FloatKind::Fp128, &hex[1..]),
        b'M' => (FloatKind::PpcFp128, &hex[1..]),
        _ => (FloatKind::Double, hex),
    };
    // LLVM fills the first word of a short literal first, but for 128 bits only if it can fill it whole.
    let (first, second) = hex.split_at(match kind.bits() {
        80 => hex.len().min(4),
        128 if hex.len() >= 16 => 16,
        _ => 0,
    });
    let word = |digits: &str| match digits.as_bytes() {
        [] => Some(0),
        [b'+', ..] => None,
        _ => u64::from_str_radix(digits, 16).ok(),
    };
    let bits = [word(first)?, word(second)?];
    (!hex.is_empty() && (kind.bits() > 16 || bits[1] <= 0xffff)).then_some((kind, bits))
}
