//! Reductions. They take only a vector's real lanes, so no padding needs a neutral value.

use lowerdb_ir::{CallSite, Flags, Op, Shape, Signature, Type, Value};
use lowerdb_target::LaneCounts;

use super::Legalizer;
use super::values::Span;
use crate::legalize::emit::{Lane, LaneCall, Operation, Reg, groups};
use crate::legalize::intrinsics::{Combiner, Intrinsic};

#[derive(Clone, Copy)]
pub(super) struct Reduction<'a> {
    pub family: &'a str,
    pub site: &'a CallSite,
    pub combiner: Combiner,
    pub element: Type,
}

impl<'a> Reduction<'a> {
    fn operation(&self) -> Operation<'a> {
        match self.combiner {
            Combiner::Instruction(op) => Operation::Instruction(Op::Binary(op, self.site.flags & Flags::FAST)),
            Combiner::Intrinsic(family) => {
                let Some(Intrinsic::Lanewise(function, pattern)) = Intrinsic::of(family) else {
                    unreachable!("{family} is lane-wise")
                };
                Operation::Call(LaneCall { family, function, pattern, site: self.site })
            }
        }
    }
}

impl<'a> Legalizer<'a> {
    /// `start` begins a chain that takes the lanes in order.
    pub(super) fn reduce(&mut self, reduction: Reduction<'a>, start: Option<Value>, vector: Value) -> Span {
        let (element, picks, lanes) = (reduction.element, self.picks(vector), self.emit.lanes_of(self.type_of(vector)));
        // The intrinsic is called on legal vectors of legal lanes.
        let counts = if self.emit.is_legal(element) { self.emit.lane_counts(element) } else { LaneCounts::NONE };
        let words = self.emit.register_count(element);
        let mut pieces = Vec::new();
        for group in groups(lanes, counts, false) {
            let own = &picks[group.first_lane as usize * words..][..group.lanes as usize * words];
            let regs = match group.shape {
                Some(shape) => [self.emit.vector(self.types.vector(element, shape), own)][..].into(),
                None => own.iter().map(|&pick| self.emit.scalar(pick)).collect(),
            };
            pieces.push((group.shape, Lane { ty: element, regs }));
        }
        let result = match start.map(|start| self.lane(start)) {
            Some(start) => pieces.into_iter().fold(start, |sum, (shape, piece)| match shape {
                Some(_) => self.reduce_register(reduction, Some(sum.regs[0]), piece.regs[0]),
                None => self.combine(reduction, None, [sum, piece]),
            }),
            None => {
                let mut scalars = Vec::new();
                for alike in pieces.chunk_by(|one, next| one.0 == next.0) {
                    let (shape, lanes) = (alike[0].0, alike.iter().map(|piece| piece.1.clone()).collect());
                    let combined = self.combine_all(reduction, shape, lanes);
                    scalars.push(if shape.is_some() {
                        self.reduce_register(reduction, None, combined.regs[0])
                    } else {
                        combined
                    });
                }
                self.combine_all(reduction, None, scalars)
            }
        };
        self.values.add(&result.regs)
    }

    fn combine(&mut self, reduction: Reduction<'a>, shape: Option<Shape>, pair: [Lane; 2]) -> Lane {
        self.emit.shape = shape;
        let location = self.emit.writer.location();
        let regs = self.emit.compute(&reduction.operation(), &[reduction.element], &pair, location).remove(0);
        self.emit.shape = None;
        Lane { ty: reduction.element, regs }
    }

    /// In pairs, so that the chain of results that wait for each other is short.
    fn combine_all(&mut self, reduction: Reduction<'a>, shape: Option<Shape>, mut lanes: Vec<Lane>) -> Lane {
        while lanes.len() > 1 {
            let combine = |pair: &[Lane]| match pair {
                [one, other] => self.combine(reduction, shape, [one.clone(), other.clone()]),
                _ => pair[0].clone(),
            };
            lanes = lanes.chunks(2).map(combine).collect();
        }
        lanes.remove(0)
    }

    fn reduce_register(&mut self, reduction: Reduction<'a>, start: Option<Reg>, vector: Reg) -> Lane {
        let arguments: Vec<_> = start.into_iter().chain([vector]).collect();
        let signature = Signature {
            result: reduction.element,
            params: arguments.iter().map(|it| it.ty).collect(),
            variadic: false,
        };
        let callee = self.emit.callee(reduction.family, signature, |_| [vector.ty][..].into(), Some(reduction.site));
        let result = self.emit.call(
            callee,
            &arguments.iter().map(|it| it.value).collect::<Vec<_>>(),
            self.emit.writer.location(),
        );
        Lane { ty: reduction.element, regs: [result][..].into() }
    }
}
