//! Sends each instruction of `OpenCL.std` to `GLSL.std.450`, to a short formula, or to a routine of the math library.

use rspirv::spirv::{Decoration, GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl};

use super::expr::Expr;
use super::integers;
use super::provided::Routine;
use crate::code::words;
use crate::math;
use crate::writer::{Refused, Ty, Val, Vals, Writer};

/// Those that Vulkan has to OpenCL's accuracy, at every width.
fn equal(op: Cl) -> Option<Glsl> {
    Some(match op {
        Cl::fabs => Glsl::FAbs,
        Cl::ceil => Glsl::Ceil,
        Cl::floor => Glsl::Floor,
        Cl::trunc => Glsl::Trunc,
        Cl::rint => Glsl::RoundEven,
        Cl::fmin | Cl::fmin_common => Glsl::NMin,
        Cl::fmax | Cl::fmax_common => Glsl::NMax,
        Cl::fma | Cl::mad => Glsl::Fma,
        Cl::sqrt | Cl::half_sqrt | Cl::native_sqrt => Glsl::Sqrt,
        _ => return None,
    })
}

/// The functions of lesser accuracy: the accurate one of each, and any instruction that will do for a `float`.
fn lesser(op: Cl) -> Option<(Cl, Option<Glsl>)> {
    use Cl::*;
    let (accurate, quick) = match op {
        rsqrt | half_rsqrt | native_rsqrt => return Some((rsqrt, Some(Glsl::InverseSqrt))),
        half_cos | native_cos => (cos, Some(Glsl::Cos)),
        half_sin | native_sin => (sin, Some(Glsl::Sin)),
        half_tan | native_tan => (tan, Some(Glsl::Tan)),
        half_exp | native_exp => (exp, Some(Glsl::Exp)),
        half_exp2 | native_exp2 => (exp2, Some(Glsl::Exp2)),
        half_log | native_log => (log, Some(Glsl::Log)),
        half_log2 | native_log2 => (log2, Some(Glsl::Log2)),
        half_powr | native_powr => (powr, Some(Glsl::Pow)),
        half_exp10 | native_exp10 => (exp10, None),
        half_log10 | native_log10 => (log10, None),
        _ => return None,
    };
    // `half_*` has a bound on its relative error, which Vulkan's do not keep.
    Some((accurate, quick.filter(|_| op as u32 >= native_cos as u32)))
}

impl Writer {
    pub(super) fn glsl(&mut self, op: Glsl, ty: Ty, operands: &[Val]) -> Val {
        let start = words![self.extended_set(), op as u32];
        self.op(Op::ExtInst, ty, start.into_iter().chain(operands.iter().map(|&it| it.into())))
    }

    pub(crate) fn shader_extended(&mut self, op: Cl, ty: Ty, operands: &[Val], literal: Option<u32>) -> Val {
        if let Some(moved) = self.move_lanes(op, ty, operands, literal) {
            return moved;
        }
        let padded = [0, 1, 2].map(|index| operands[index.min(operands.len() - 1)]);
        match op {
            Cl::printf => self.print(operands),
            Cl::prefetch => Val::NOTHING,
            Cl::select => {
                self.compute(padded, |[x, y, z]| x.unless(if ty.is_vector() { z.lt(0) } else { z.differs(0) }, y))
            }
            Cl::fract | Cl::modf | Cl::sincos | Cl::frexp | Cl::lgamma_r | Cl::remquo => {
                self.with_second(op, ty, operands)
            }
            _ if ty.is_wide() => {
                self.lanewise(ty, operands, |w, lanes| w.shader_extended(op, ty.scalar(), lanes, None))
            }
            Cl::fma if ty.bits() == 16 => self.compute(padded, math::fuse_halves),
            Cl::trunc | Cl::rint if ty.bits() == 64 => self.compute([padded[0]], |[x]| math::by_floor(op, x)),
            _ if let Some(glsl) = equal(op) => {
                let is_extreme = matches!(glsl, Glsl::NMin | Glsl::NMax);
                let operands: Vals = operands.iter().map(|&it| if is_extreme { self.hidden(it) } else { it }).collect();
                let result = self.glsl(glsl, ty, &operands);
                if op == Cl::fma {
                    self.decorate(result.id, Decoration::NoContraction, None);
                }
                result
            }
            _ if let Some(formula) = self.formula(padded, |it| integers::function(op, ty, it)) => formula,
            _ if padded[0].ty.scalar() == Ty::HALF && !math::takes_half(op) => {
                let widen =
                    |&it: &Val| if it.ty.is_float() { self.op(Op::FConvert, it.ty.of(Ty::FLOAT), [it]) } else { it };
                let wide: Vals = operands.iter().map(widen).collect();
                let result = self.shader_extended(op, if ty.is_float() { ty.of(Ty::FLOAT) } else { ty }, &wide, None);
                if ty.is_float() { self.op(Op::FConvert, ty, [result]) } else { result }
            }
            _ => self.on_floats(op, ty, operands, padded),
        }
    }

    fn on_floats(&mut self, op: Cl, ty: Ty, operands: &[Val], padded: [Val; 3]) -> Val {
        let op = match lesser(op) {
            Some((_, Some(quick))) if ty.bits() == 32 => return self.glsl(quick, ty, operands),
            _ if ty.bits() == 32 && matches!(op, Cl::native_exp10 | Cl::native_log10) => op,
            other => other.map_or(op, |(accurate, _)| accurate),
        };
        if let Some(formula) = self.formula(padded, |it| math::formula(op, ty, it)) {
            return formula;
        }
        if !math::has_routine(op) {
            self.report(Refused(Some(format!("`{op:?}` has no translation for Vulkan"))));
            return self.undef(ty);
        }
        let routine = Routine::Math(op as u32, operands[0].ty.scalar());
        self.lanewise(ty, operands, |w, lanes| w.call_routine(routine, ty.scalar(), lanes))
    }

    /// For a formula that writes nothing if it gives nothing.
    fn formula(
        &mut self,
        operands: [Val; 3],
        formula: impl for<'a> FnOnce([Expr<'a>; 3]) -> Option<Expr<'a>>,
    ) -> Option<Val> {
        let mut applies = false;
        let result = self.compute(operands, |it| formula(it).inspect(|_| applies = true).unwrap_or(it[0]));
        applies.then_some(result)
    }

    /// These give a second result through their last operand. The library has it under the function's own name.
    fn with_second(&mut self, op: Cl, ty: Ty, operands: &[Val]) -> Val {
        let (&place, operands) = operands.split_last().expect("the form has a pointer");
        let (x, (_, second_type)) = (operands[0], self.as_pointer(place.ty).expect("the form has a pointer"));
        let second = match op {
            Cl::fract => self.extended(Cl::floor, ty, [x]),
            Cl::modf => self.extended(Cl::trunc, ty, [x]),
            Cl::sincos => self.extended(Cl::cos, ty, [x]),
            _ => {
                let widen =
                    |&it: &Val| if ty.bits() == 16 { self.op(Op::FConvert, ty.of(Ty::FLOAT), [it]) } else { it };
                let wide: Vals = operands.iter().map(widen).collect();
                let routine = Routine::Math(op as u32, wide[0].ty.scalar());
                self.lanewise(second_type, &wide, |w, lanes| w.call_routine(routine, Ty::I32, lanes))
            }
        };
        self.store(second, place, None, false);
        match op {
            Cl::sincos => self.extended(Cl::sin, ty, [x]),
            Cl::lgamma_r => self.extended(Cl::lgamma, ty, [x]),
            Cl::remquo => self.extended(Cl::remainder, ty, operands.iter().copied()),
            _ => self.compute([x, second], |[x, second]| math::rest(op, x, second)),
        }
    }
}
