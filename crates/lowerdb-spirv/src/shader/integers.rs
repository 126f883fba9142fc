//! OpenCL's functions and instructions on integers.

use rspirv::spirv::{GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl};

use super::expr::Expr;
use crate::writer::{Sign, Ty, Val, Writer};

impl Writer {
    /// The instructions that Vulkan lacks, or has only for some operands.
    pub(super) fn integer_op(&mut self, op: Op, operands: &[Val]) -> Val {
        let (ty, at) = (operands[0].ty, |index: usize| operands[index.min(operands.len() - 1)]);
        match op {
            // They are undefined for negative operands.
            Op::SRem | Op::SMod => {
                let quotient = self.binary(Op::SDiv, at(0), at(1));
                self.compute([at(0), at(1), quotient], |[x, y, quotient]| {
                    let rest = x - quotient * y;
                    if op == Op::SRem { rest } else { rest.unless(rest.differs(0) & (rest ^ y).lt(0), rest + y) }
                })
            }
            Op::BitCount if ty.bits() == 32 => self.plain_op(op, ty, [at(0)]),
            Op::BitCount => self.compute([at(0)], |[x]| {
                let low = x.resized(Ty::I32).unary(op, Ty::I32);
                if ty.bits() == 64 { low + (x >> 32).resized(Ty::I32).unary(op, Ty::I32) } else { low }.resized(ty)
            }),
            Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => {
                let [start, count] = [2, 1].map(|back| {
                    let scalar = self.resize(at(operands.len() - back), ty.scalar(), Sign::Unsigned);
                    self.splat(scalar, ty.lanes())
                });
                self.compute([at(0), at(1), start, count], |[base, new, start, count]| {
                    field(op, base, new, start, count)
                })
            }
            _ => {
                self.compute([at(0), at(1), at(2)], |[x, y, sum]| dot(op, [x, y], (operands.len() == 3).then_some(sum)))
            }
        }
    }
}

fn field<'a>(op: Op, base: Expr<'a>, new: Expr<'a>, start: Expr<'a>, count: Expr<'a>) -> Expr<'a> {
    let last = base.ty().bits() as i32 - 1;
    let (unused, start) = (-count & last, start & last);
    let (result, if_empty) = if op == Op::BitFieldInsert {
        let mask = base.like(-1) >> unused << start;
        (base & !mask | new << start & mask, base)
    } else {
        let sign = if op == Op::BitFieldSExtract { Sign::Signed } else { Sign::Unsigned };
        ((base >> start << unused).shift_right(sign, unused), base.like(0))
    };
    result.unless(count.equals(0), if_empty)
}

/// Of four bytes each, packed or not.
fn dot<'a>(op: Op, operands: [Expr<'a>; 2], sum: Option<Expr<'a>>) -> Expr<'a> {
    let signs = match op {
        Op::SDot | Op::SDotAccSat => [Sign::Signed; 2],
        Op::UDot | Op::UDotAccSat => [Sign::Unsigned; 2],
        _ => [Sign::Signed, Sign::Unsigned],
    };
    let byte = |side: usize, lane: u32| {
        let whole = operands[side];
        let byte =
            if whole.ty().is_vector() { whole.lane(lane) } else { (whole >> u64::from(8 * lane)).resized(Ty::I8) };
        byte.extended(Ty::I32, signs[side])
    };
    let product = (1..4).fold(byte(0, 0) * byte(1, 0), |sum, lane| sum + byte(0, lane) * byte(1, lane));
    sum.map_or(product, |sum| add_saturating(product, sum, signs[0]))
}

/// The least value where a number is negative, and else the greatest.
fn extreme(x: Expr) -> Expr {
    let last = x.ty().bits() as i32 - 1;
    x.shift_right(Sign::Signed, last) ^ ((1u64 << last) - 1)
}

fn add_saturating<'a>(x: Expr<'a>, y: Expr<'a>, sign: Sign) -> Expr<'a> {
    let sum = x + y;
    match sign {
        Sign::Signed => sum.unless(((sum ^ x) & (sum ^ y)).lt(0), extreme(x)),
        Sign::Unsigned => sum.unless(sum.below(x), -1),
    }
}

fn multiply_add_saturating<'a>([x, y, z]: [Expr<'a>; 3], sign: Sign) -> Expr<'a> {
    let (low, last) = (x * y + z, x.ty().bits() as i32 - 1);
    let high = x.high_product(y, sign) + low.below(z).resized(x.ty());
    if sign == Sign::Unsigned {
        return low.unless(high.differs(0), -1);
    }
    let high = high + z.shift_right(sign, last);
    low.unless(high.differs(low.shift_right(sign, last)), extreme(high))
}

fn leading_zeros(x: Expr) -> Expr {
    let highest = x.highest_bit();
    (highest.like(x.ty().bits() as i32 - 1) - highest).resized(x.ty())
}

/// `None` for any other instruction. Operands that it does not take repeat the last one.
pub(super) fn function<'a>(op: Cl, ty: Ty, [x, y, z]: [Expr<'a>; 3]) -> Option<Expr<'a>> {
    use Cl::*;
    let unsigned = [u_abs_diff, u_add_sat, u_hadd, u_rhadd, u_clamp, u_mad_hi, u_mad_sat, u_max, u_min, u_mul_hi];
    let kind = if unsigned.contains(&op) { Sign::Unsigned } else { Sign::Signed };
    let lesser = |x: Expr<'a>, y| x.glsl(kind.pick(Glsl::SMin, Glsl::UMin), &[y]);
    let greater = |x: Expr<'a>, y| x.glsl(kind.pick(Glsl::SMax, Glsl::UMax), &[y]);
    let width = x.ty().bits() as i32;
    Some(match op {
        s_abs => x.abs(),
        u_abs => x,
        s_abs_diff | u_abs_diff => greater(x, y) - lesser(x, y),
        s_add_sat | u_add_sat => add_saturating(x, y, kind),
        s_sub_sat => (x - y).unless(((x ^ y) & (x ^ (x - y))).lt(0), extreme(x)),
        u_sub_sat => (x - y).unless(x.below(y), 0),
        s_hadd | u_hadd => (x & y) + (x ^ y).shift_right(kind, 1),
        s_rhadd | u_rhadd => (x | y) - (x ^ y).shift_right(kind, 1),
        s_min | u_min => lesser(x, y),
        s_max | u_max => greater(x, y),
        s_clamp | u_clamp => lesser(greater(x, y), z),
        s_mul_hi | u_mul_hi => x.high_product(y, kind),
        s_mad_hi | u_mad_hi => x.high_product(y, kind) + z,
        s_mad_sat | u_mad_sat => multiply_add_saturating([x, y, z], kind),
        s_mul24 | u_mul24 => x * y,
        s_mad24 | u_mad24 => x * y + z,
        s_upsample | u_upsample => x.resized(ty) << width | y.resized(ty),
        clz => leading_zeros(x),
        ctz => (!x & (x - 1)).unary(Op::BitCount, ty),
        popcount => x.unary(Op::BitCount, ty),
        rotate => x << (y & (width - 1)) | x >> (-y & (width - 1)),
        bitselect => (x.bits() & !z.bits() | y.bits() & z.bits()).cast(ty),
        _ => return None,
    })
}
