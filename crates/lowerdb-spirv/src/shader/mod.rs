//! What a [`Writer`] writes for Vulkan in place of what only OpenCL has.
//!
//! The translator and the built-ins speak OpenCL's SPIR-V for both. Here a pointer becomes a 64-bit integer whose type
//! still knows its storage class, a vector of 8 or 16 lanes becomes an array, and an instruction that Vulkan lacks
//! becomes some that it has, or a call of a [routine](provided::Routine).

mod atomics;
mod conversions;
mod departures;
pub(crate) mod expr;
mod extended;
mod generic;
mod groups;
mod ids;
mod integers;
mod lavapipe;
mod memory;
mod printing;
pub(crate) mod provided;
mod regions;
mod stack;
mod texels;
mod traps;
mod vectors;
mod warps;

use rspirv::spirv::{Decoration, FPRoundingMode, Op, OpenclStd100Op as Cl};
use smallvec::SmallVec;

use crate::code::Word;
use crate::writer::{Sign, Ty, Val, Writer};

pub(crate) use memory::{LOCAL_TAG, PRIVATE_TAG};
pub(crate) use regions::{Region, RegionKind, resource_variable};
pub(crate) use stack::Frame;
pub(crate) use traps::trap_causes;
pub(crate) use warps::{Exchange, Warp};

/// Vulkan may multiply by the reciprocal, which is lost for a `float` above this. Both operands are scaled then.
const MAX_DIVISOR: f32 = (1u128 << 126) as f32;

/// What the float operation that is being written may do beyond IEEE 754.
#[derive(Clone, Copy, Default)]
pub(crate) struct Latitude {
    pub may_reorder: bool,
    pub may_estimate: bool,
}

/// The operands that are values, without the literals and the labels.
fn values(operands: &[Word]) -> SmallVec<[Val; 6]> {
    operands
        .iter()
        .filter_map(|word| if let Word::Value(id, ty) = *word { Some(Val { id, ty }) } else { None })
        .collect()
}

fn first<const N: usize>(operands: &[Word]) -> [Val; N] {
    let values = values(operands);
    std::array::from_fn(|index| values[index])
}

fn is_within(op: Op, first: Op, last: Op) -> bool {
    (first as u32..=last as u32).contains(&(op as u32))
}

impl Writer {
    pub(crate) fn shader_op(&mut self, op: Op, ty: Ty, operands: &[Word]) -> Val {
        let is_wide = |word: &Word| matches!(word, Word::Value(_, ty) if ty.is_wide());
        match op {
            Op::Phi | Op::FunctionCall | Op::CompositeConstruct | Op::CompositeExtract | Op::CompositeInsert => {
                self.plain_op(op, ty, operands.iter().copied())
            }
            _ if ty.is_wide() || operands.iter().any(is_wide) => self.wide_op(op, ty, operands),
            Op::ConvertPtrToU | Op::ConvertUToPtr | Op::PtrCastToGeneric | Op::GenericCastToPtr => {
                let ([value], number) = (first(operands), |ty: Ty| if ty.is_number() { ty } else { Ty::I64 });
                Val { ty, ..self.resize(Val { ty: number(value.ty), ..value }, number(ty), Sign::Unsigned) }
            }
            Op::GenericCastToPtrExplicit => self.checked_cast(first::<1>(operands)[0], ty),
            Op::GenericPtrMemSemantics => self.memory_of(first::<1>(operands)[0]),
            Op::FDiv => self.divide(first(operands)),
            Op::FAdd | Op::FSub | Op::FMul | Op::Dot | Op::FConvert => self.exact_op(op, ty, operands),
            _ if is_within(op, Op::ConvertFToU, Op::ConvertUToF) => self.exact_op(op, ty, operands),
            Op::Ordered | Op::Unordered | Op::IsFinite | Op::IsNormal | Op::SignBitSet | Op::FMod => {
                self.float_op(op, &values(operands))
            }
            Op::SRem | Op::SMod | Op::BitCount => self.integer_op(op, &values(operands)),
            _ if is_within(op, Op::BitFieldInsert, Op::BitFieldUExtract)
                || is_within(op, Op::SDot, Op::SUDotAccSat) =>
            {
                self.integer_op(op, &values(operands))
            }
            _ if is_within(op, Op::AtomicLoad, Op::AtomicXor) || op == Op::AtomicFlagTestAndSet => {
                self.shader_atomic(op, ty, &values(operands))
            }
            _ if is_within(op, Op::GroupAsyncCopy, Op::GroupSMax)
                || is_within(op, Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap)
                || op == Op::GroupNonUniformRotateKHR =>
            {
                self.group_op(op, ty, operands)
            }
            _ => self.plain_op(op, ty, operands.iter().copied()),
        }
    }

    /// `None` if Vulkan has it as it is.
    pub(crate) fn shader_effect(&mut self, op: Op, operands: &[Word]) -> Option<Val> {
        Some(match op {
            Op::AtomicStore | Op::AtomicFlagClear => self.shader_atomic(op, Ty::VOID, &values(operands)),
            Op::ControlBarrier | Op::MemoryBarrier => self.shader_barrier(&values(operands)),
            Op::GroupWaitEvents => self.meet(first::<1>(operands)[0]),
            _ => return None,
        })
    }

    /// Without the decoration a driver folds `(x + c) - c`, and a round trip through another type.
    fn exact_op(&mut self, op: Op, ty: Ty, operands: &[Word]) -> Val {
        if let (Op::FConvert, Ty::HALF, &[Word::Value(id, from)]) = (op, ty.scalar(), operands)
            && from.bits() == 64
        {
            // Drivers go through `float`, which rounds twice.
            return self.narrow(Val { id, ty: from }, ty, FPRoundingMode::RTE);
        }
        let result = self.plain_op(op, ty, operands.iter().copied());
        if !self.latitude.may_reorder {
            self.decorate(result.id, Decoration::NoContraction, None);
        }
        result
    }

    fn divide(&mut self, operands @ [_, divisor]: [Val; 2]) -> Val {
        let mut operands = operands.map(|it| self.hidden(it));
        let is_small = |bits: u64| f32::from_bits(bits as u32).abs() <= MAX_DIVISOR;
        if divisor.ty.bits() == 32 && !self.latitude.may_estimate && !self.known(divisor).is_some_and(is_small) {
            let scale = self.compute([divisor], |[x]| x.like(1.0).unless(x.abs().gt(f64::from(MAX_DIVISOR)), 0.25));
            operands = operands.map(|it| self.binary(Op::FMul, it, scale));
        }
        self.exact_op(Op::FDiv, divisor.ty, &operands.map(Word::from))
    }

    fn float_op(&mut self, op: Op, operands: &[Val]) -> Val {
        self.compute([operands[0], operands[operands.len() - 1]], |[x, y]| match op {
            Op::Ordered => !(x.is_nan() | y.is_nan()),
            Op::Unordered => x.is_nan() | y.is_nan(),
            Op::IsFinite => x.is_finite(),
            Op::IsNormal => x.is_finite() & !x.magnitude().below(1u64 << x.format().fraction_bits),
            Op::SignBitSet => x.has_sign(),
            _ => {
                let rest = x.call(Cl::fmod, &[y]);
                rest.unless(rest.differs(0.0) & (x.has_sign() ^ y.has_sign()), rest + y).with_sign_of(y)
            }
        })
    }
}
