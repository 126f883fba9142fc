//! Vectors of more than four lanes, which are arrays, and the built-ins that move lanes.

use rspirv::spirv::{FPRoundingMode, Op, OpenclStd100Op as Cl};
use smallvec::SmallVec;

use super::conversions::Conversion;
use super::{first, values};
use crate::code::Word;
use crate::writer::{Refused, Sign, Ty, Val, Vals, Writer};

impl Writer {
    /// A scalar is each lane of itself.
    pub(crate) fn lane(&mut self, value: Val, index: u32) -> Val {
        if value.ty.is_vector() { self.extract(value, index) } else { value }
    }

    pub(crate) fn by_lanes(&mut self, ty: Ty, mut lane: impl FnMut(&mut Self, u32) -> Val) -> Val {
        let lanes: SmallVec<[Val; 16]> = (0..ty.lanes()).map(|index| lane(self, index)).collect();
        if ty.is_vector() { self.composite(ty, &lanes) } else { lanes[0] }
    }

    /// Applies a function on scalars to each lane of its operands.
    pub(super) fn lanewise(
        &mut self,
        ty: Ty,
        operands: &[Val],
        mut apply: impl FnMut(&mut Self, &[Val]) -> Val,
    ) -> Val {
        self.by_lanes(ty, |w, index| {
            let lanes: Vals = operands.iter().map(|&operand| w.lane(operand, index)).collect();
            apply(w, &lanes)
        })
    }

    pub(super) fn wide_op(&mut self, op: Op, ty: Ty, operands: &[Word]) -> Val {
        let given = values(operands);
        match op {
            Op::Select if !given[0].ty.is_vector() => self.plain_op(op, ty, operands.iter().copied()),
            Op::VectorShuffle => self.by_lanes(ty, |w, index| match operands[2 + index as usize].literal() {
                Some(lane) if lane < 2 * given[0].ty.lanes() => {
                    w.extract(given[(lane / given[0].ty.lanes()) as usize], lane % given[0].ty.lanes())
                }
                _ => w.undef(ty.scalar()),
            }),
            Op::VectorExtractDynamic => self.pick_lane(&given[..1], given[1]),
            Op::VectorInsertDynamic => self.by_lanes(ty, |w, lane| {
                w.compute(first(operands), |[whole, new, index]| {
                    whole.lane(lane).unless(index.equals(u64::from(lane)), new)
                })
            }),
            Op::Any | Op::All | Op::Dot => {
                let terms = if op == Op::Dot { self.binary(Op::FMul, given[0], given[1]) } else { given[0] };
                let combine = [(Op::Any, Op::LogicalOr), (Op::All, Op::LogicalAnd)].into_iter().find(|it| it.0 == op);
                (1..terms.ty.lanes()).fold(self.extract(terms, 0), |sum, lane| {
                    let term = self.extract(terms, lane);
                    self.binary(combine.map_or(Op::FAdd, |it| it.1), sum, term)
                })
            }
            _ if given.iter().any(|it| it.ty.is_vector() && it.ty.lanes() != ty.lanes())
                || !ty.is_vector()
                || op == Op::Bitcast && !given[0].ty.is_vector() =>
            {
                self.report(Refused(Some(format!("Vulkan has no `Op{op:?}` on more than four lanes"))));
                self.undef(ty)
            }
            _ => self.by_lanes(ty, |w, index| {
                let lane = |&word: &Word| {
                    if let Word::Value(id, ty) = word { w.lane(Val { id, ty }, index).into() } else { word }
                };
                let operands: SmallVec<[Word; 6]> = operands.iter().map(lane).collect();
                w.op(op, ty.scalar(), operands)
            }),
        }
    }

    /// The lane of some equal vectors that the low bits of an index name. Each bit halves the choice.
    fn pick_lane(&mut self, vectors: &[Val], index: Val) -> Val {
        let all = vectors.iter().flat_map(|&vector| (0..vector.ty.lanes()).map(move |lane| (vector, lane)));
        let mut choice: Vec<_> = all.map(|(vector, lane)| self.extract(vector, lane)).collect();
        for bit in 0..choice.len().ilog2() {
            let is_odd = self.compute([index], |[index]| (index & 1u64 << bit).differs(0));
            choice = choice.as_chunks().0.iter().map(|&[even, odd]| self.select(is_odd, odd, even)).collect();
        }
        choice[0]
    }

    /// `None` for any other instruction.
    pub(super) fn move_lanes(&mut self, op: Cl, ty: Ty, operands: &[Val], literal: Option<u32>) -> Option<Val> {
        let rounding = literal.and_then(FPRoundingMode::from_u32).unwrap_or(FPRoundingMode::RTE);
        let is_aligned = matches!(op, Cl::vloada_halfn | Cl::vstorea_halfn | Cl::vstorea_halfn_r);
        let start = |w: &mut Self, lanes: u32| {
            let (&[index, pointer], lanes) = (operands.last_chunk().expect("the form has both"), u64::from(lanes));
            let elements = w.binary_with(Op::IMul, index, if is_aligned { lanes.next_power_of_two() } else { lanes });
            w.step(pointer, elements, false)
        };
        Some(match op {
            Cl::shuffle | Cl::shuffle2 => {
                let (&mask, vectors) = operands.split_last()?;
                self.lanewise(ty, &[mask], |w, index| w.pick_lane(vectors, index[0]))
            }
            Cl::vloadn => {
                let pointer = start(self, ty.lanes());
                self.load(ty, pointer, Some(ty.scalar().bytes()), false)
            }
            Cl::vstoren => {
                let pointer = start(self, operands[0].ty.lanes());
                self.store(operands[0], pointer, Some(operands[0].ty.scalar().bytes()), false)
            }
            // A half is moved as its bits, so that a device without arithmetic on it will do.
            Cl::vload_half | Cl::vload_halfn | Cl::vloada_halfn => {
                let pointer = start(self, ty.lanes());
                let bits = self.load(ty.of(Ty::I16), pointer, Some(2), false);
                self.apply(Conversion::FromHalfBits, bits)
            }
            Cl::vstore_half
            | Cl::vstore_half_r
            | Cl::vstore_halfn
            | Cl::vstore_halfn_r
            | Cl::vstorea_halfn
            | Cl::vstorea_halfn_r => {
                let from = operands[0].ty;
                let bits = self.apply(Conversion::narrowing(from, Ty::HALF, rounding), operands[0]);
                let (pointer, bits) = (start(self, from.lanes()), self.resize(bits, Ty::I16, Sign::Unsigned));
                self.store(bits, pointer, Some(2), false)
            }
            _ => return None,
        })
    }
}
