//! Conversions that round in a given direction, or saturate. Vulkan has neither, so they work on the bits.

use rspirv::spirv::{Capability, FPRoundingMode as Rounding, GlslStd450Op as Glsl, Op};
use serde::{Deserialize, Serialize};

use super::expr::{Expr, Format};
use super::provided::Routine;
use crate::math::parts::{Unpacked, pack, power_of_two};
use crate::writer::{Sign, Ty, Val, Writer};

/// Each has the number of a rounding mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Conversion {
    FromHalfBits,
    /// It gives the bits of the narrower float.
    Narrow {
        from: Ty,
        to: Ty,
        rounding: u32,
    },
    /// From 64 bits to `float` or `double`.
    FromInteger {
        is_signed: bool,
        to: Ty,
        rounding: u32,
    },
}

impl Conversion {
    pub(super) fn narrowing(from: Ty, to: Ty, rounding: Rounding) -> Self {
        Self::Narrow { from: from.scalar(), to: to.scalar(), rounding: rounding as u32 }
    }

    fn types(self) -> [Ty; 2] {
        match self {
            Self::FromHalfBits => [Ty::I16, Ty::FLOAT],
            Self::Narrow { from, to, .. } => [from, to.as_int()],
            Self::FromInteger { to, .. } => [Ty::I64, to],
        }
    }

    /// Gives its name.
    pub(super) fn write(self, w: &mut Writer) -> String {
        let ([from, to], mode) = (self.types(), |number| Rounding::from_u32(number).expect("it was made from one"));
        w.routine(to, [from], |w, operands| {
            w.compute(operands, |[x]| match self {
                Self::FromHalfBits => from_half_bits(x.resized(Ty::I32)),
                Self::Narrow { to, rounding, .. } => narrow(x, to, mode(rounding)),
                Self::FromInteger { is_signed, rounding, .. } => from_integer(x, is_signed, to, mode(rounding)),
            })
        });
        format!("convert.{from}.{to}")
    }
}

fn from_half_bits(bits: Expr) -> Expr {
    let (magnitude, fraction) = (bits & 0x7fff, bits & 0x3ff);
    let subnormal = fraction.to_float(Ty::FLOAT) * power_of_two(bits.like(-24), Ty::FLOAT);
    let unsigned = ((magnitude << 13) + ((127 - 15) << 23))
        .unless(magnitude.ge(0x7c00), fraction << 13 | 0x7f80_0000)
        .unless(magnitude.lt(0x400), subnormal.bits());
    (unsigned | (bits & 0x8000) << 16).cast(Ty::FLOAT)
}

fn narrow(x: Expr, to: Ty, rounding: Rounding) -> Expr {
    let (own, format, Unpacked { digits, exponent }) = (x.format(), Format::of(to), Unpacked::of(x));
    let (bits, quiet) =
        (pack(digits, own.fraction_bits, exponent, format, rounding, x.has_sign()), 1u64 << (format.fraction_bits - 1));
    let bits = bits
        .unless(x.is_zero(), 0)
        .unless(x.is_infinite(), format.infinity())
        .unless(x.is_nan(), format.infinity() | quiet);
    bits.unless(x.has_sign(), bits | format.sign()).resized(to.as_int())
}

fn from_integer(x: Expr, is_signed: bool, to: Ty, rounding: Rounding) -> Expr {
    let is_negative = if is_signed { x.lt(0) } else { x.literal(Ty::BOOL, 0) };
    let (size, format) = (x.unless(is_negative, -x), Format::of(to));
    let exponent = size.highest_bit().max(0);
    let raised = size << (exponent.like(63) - exponent);
    // `pack` needs two bits of room, and one bit below them all says whether any was set.
    let digits = raised >> 2 | (raised & 3).differs(0).resized(Ty::I64);
    let bits = pack(digits, 61, exponent, format, rounding, is_negative).unless(x.equals(0), 0);
    bits.resized(to.as_int()).cast(to).negated_if(is_negative)
}

impl Writer {
    pub(super) fn apply(&mut self, conversion: Conversion, value: Val) -> Val {
        let [_, to] = conversion.types();
        self.lanewise(value.ty.of(to), &[value], |w, lane| w.call_routine(Routine::Convert(conversion), to, lane))
    }

    /// From 16-bit integers to `float`. Vulkan needs no arithmetic on `half` for it.
    pub(crate) fn widen_half_bits(&mut self, bits: Val) -> Val {
        if self.is_vulkan() {
            return self.apply(Conversion::FromHalfBits, bits);
        }
        self.need(Capability::Float16);
        self.compute([bits], |[bits]| bits.cast(Ty::HALF).to_float(Ty::FLOAT))
    }

    pub(super) fn narrow(&mut self, value: Val, ty: Ty, rounding: Rounding) -> Val {
        let bits = self.apply(Conversion::narrowing(value.ty, ty, rounding), value);
        self.bitcast(bits, ty)
    }

    /// What OpenCL says with decorations on a conversion.
    pub(crate) fn shader_convert(
        &mut self,
        op: Op,
        ty: Ty,
        value: Val,
        rounding: Option<Rounding>,
        saturates: bool,
    ) -> Val {
        match (op, rounding) {
            (Op::ConvertFToS | Op::ConvertFToU, _) => {
                self.compute([value], |[x]| to_integer(x, op, ty, rounding, saturates))
            }
            (_, None) => self.op(op, ty, [value]),
            (Op::FConvert, Some(rounding)) => self.narrow(value, ty, rounding),
            (_, Some(rounding)) => {
                // An integer that `float` rounds is beyond `half`, so going through it changes nothing.
                let (is_signed, to) = (op == Op::ConvertSToF, if ty.bits() == 64 { Ty::DOUBLE } else { Ty::FLOAT });
                let wide = self.resize(value, Ty::I64, if is_signed { Sign::Signed } else { Sign::Unsigned });
                let float = self.apply(Conversion::FromInteger { is_signed, to, rounding: rounding as u32 }, wide);
                if float.ty == ty { float } else { self.narrow(float, ty, rounding) }
            }
        }
    }
}

fn to_integer(x: Expr, op: Op, ty: Ty, rounding: Option<Rounding>, saturates: bool) -> Expr {
    let x = if x.ty().bits() == 16 { x.to_float(Ty::FLOAT) } else { x };
    let whole = match rounding {
        Some(Rounding::RTE) => x.rounded(),
        Some(Rounding::RTP) => x.glsl(Glsl::Ceil, &[]),
        Some(Rounding::RTN) => x.floor(),
        _ => x,
    };
    if !saturates {
        return whole.unary(op, ty);
    }
    let value_bits = ty.bits() - u32::from(op == Op::ConvertFToS);
    let (past, most) = (2f64.powi(value_bits as i32), u64::MAX >> (64 - value_bits));
    let least = if op == Op::ConvertFToS { -past } else { 0.0 };
    // Only what fits is converted, since anything else is undefined.
    let is_past = whole.ge(past);
    whole.max(least).unless(is_past | x.is_nan(), 0.0).unary(op, ty).unless(is_past, most)
}
