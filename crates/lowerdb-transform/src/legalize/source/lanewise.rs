//! Operations that treat each lane by itself. The lanes go in the longest groups that every operand and result has a
//! register for, which need not be the registers that any of them is held in.

use lowerdb_analysis::Register;
use lowerdb_ir::{Attachment, BinaryOp, CastOp, Inst, List, Op, Type, Value};
use lowerdb_target::LaneCounts;
use smallvec::SmallVec;

use super::Legalizer;
use super::values::Span;
use crate::legalize::emit::{Group, Lane, Operation, Reg, groups};
use crate::legalize::intrinsics::{LaneFunction, results_of};
use crate::legalize::refusals::{self, Reason};
use crate::legalize::survey::is_plain;

/// The registers of an operand, group by group.
#[derive(Clone, Copy)]
struct Column {
    element: Type,
    span: Span,
    words: usize,
    /// How far on the next group's registers are. A scalar gives the same to all.
    step: usize,
}

/// Whether a padding lane could trap or raise an exception.
fn may_trap(operation: &Operation) -> bool {
    match operation {
        Operation::Instruction(op) => {
            matches!(op, Op::Binary(BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem, _))
        }
        Operation::Call(call) => call.is_constrained() || is_fixed_point(operation),
    }
}

fn is_fixed_point(operation: &Operation) -> bool {
    matches!(operation, Operation::Call(call) if matches!(call.function, LaneFunction::FixedPoint { .. }))
}

/// Whether the code for promoted or softened lanes needs no other types than their registers.
fn needs_no_other_type(operation: &Operation) -> bool {
    use LaneFunction::{Abs, CopySign, CountOnes, Extreme, FloatAbs, LeadingZeros, Reverse, Saturating, TrailingZeros};
    match *operation {
        Operation::Instruction(Op::Binary(op, _)) => !op.is_float(),
        Operation::Instruction(Op::Cast(op, _)) => {
            matches!(op, CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::Bitcast)
        }
        Operation::Instruction(op) => matches!(op, Op::FNeg(_)),
        Operation::Call(call) => {
            matches!(call.function, Abs | CopySign | CountOnes | Extreme(_) | FloatAbs | LeadingZeros | TrailingZeros)
                || matches!(call.function, Reverse(_) | Saturating(BinaryOp::Add | BinaryOp::Sub, _))
        }
    }
}

impl<'a> Legalizer<'a> {
    /// The lengths at which an operation can be written for all of these elements.
    pub(super) fn common_lane_counts(
        &self,
        operation: &Operation,
        elements: impl Iterator<Item = Type> + Clone,
    ) -> LaneCounts {
        let (rules, all) = (self.emit.rules, |counts: &dyn Fn(Type) -> LaneCounts| {
            elements.clone().map(counts).fold(LaneCounts::ANY, LaneCounts::intersection)
        });
        let (native, held) = (all(&|it| rules.lane_counts(self.types, it)), all(&|it| self.emit.lane_counts(it)));
        match operation {
            _ if is_fixed_point(operation) => native,
            _ if needs_no_other_type(operation) => held,
            _ => native.union(held.intersection(rules.lane_counts_of_all())),
        }
    }

    pub(super) fn lanewise(
        &mut self,
        operation: Operation<'a>,
        ty: Type,
        operands: &[Value],
        inst: Option<Inst>,
    ) -> Result<Span, Reason> {
        let attachments =
            inst.map_or(List::EMPTY, |inst| self.emit.writer.attachments_named(inst, |name| name == b"fpmath"));
        if self.is_held_in_plain_lanes(ty) && operands.iter().all(|&it| self.is_held_in_plain_lanes(self.type_of(it))) {
            let mut columns = SmallVec::<[_; 4]>::new();
            for &operand in operands {
                let (element, shape) = self.types.split_vector(self.type_of(operand));
                columns.push(Column { element, span: self.span(operand), words: 1, step: shape.is_some().into() });
            }
            let (element, lanes) = (self.types.scalar(ty), self.emit.lanes_of(ty) as usize);
            return Ok(self.scalarized(&operation, element, &columns, lanes, attachments));
        }
        self.in_groups(operation, ty, operands, attachments)
    }

    /// Whether a type is held in a scalar for each lane, which needs no groups to be worked out.
    #[inline]
    fn is_held_in_plain_lanes(&self, ty: Type) -> bool {
        let (element, shape) = self.types.split_vector(ty);
        is_plain(self.types, element)
            && (shape.is_none() || self.emit.rules.lane_counts(self.types, element) == LaneCounts::NONE)
    }

    fn in_groups(
        &mut self,
        operation: Operation<'a>,
        ty: Type,
        operands: &[Value],
        attachments: List<Attachment>,
    ) -> Result<Span, Reason> {
        let (types, results) = (self.types, results_of(self.types, &ty));
        let elements: SmallVec<[_; 2]> = results.iter().map(|&it| types.scalar(it)).collect();
        let operand_types: SmallVec<[_; 4]> = operands.iter().map(|&it| self.type_of(it)).collect();
        let name = match operation {
            Operation::Instruction(Op::Select(_) | Op::Cast(CastOp::Bitcast, _)) => None,
            Operation::Instruction(op) => Some(op.keyword()),
            Operation::Call(call) => Some(call.family),
        };
        let all = || operand_types.iter().chain(results).copied();
        name.map_or(Ok(()), |name| all().try_for_each(|it| refusals::check_arithmetic(types, name, types.scalar(it))))?;

        let laned = all().filter(|&it| types.shape(it).is_some()).map(|it| types.scalar(it));
        let (lanes, counts) = (self.emit.lanes_of(results[0]), self.common_lane_counts(&operation, laned));
        let groups: SmallVec<[_; 16]> = groups(lanes, counts, !may_trap(&operation)).collect();
        let columns: SmallVec<[_; 4]> = operands.iter().map(|&operand| self.column(operand, &groups)).collect();

        if let (&[element], None) = (&*elements, groups[0].shape)
            && self.emit.is_legal(element)
            && columns.iter().all(|column| self.emit.is_legal(column.element))
        {
            let span = self.scalarized(&operation, element, &columns, lanes as usize, attachments);
            return Ok(self.regrouped(ty, &groups, span));
        }
        let mut computed = [Vec::new(), Vec::new()];
        for (index, group) in groups.iter().enumerate() {
            let lane =
                |it: &Column| Lane { ty: it.element, regs: self.values[it.span][index * it.step..][..it.words].into() };
            let lanes: SmallVec<[_; 3]> = columns.iter().map(lane).collect();
            self.emit.shape = group.shape;
            let made = self.emit.compute(&operation, &elements, &lanes, attachments);
            computed.iter_mut().zip(made).for_each(|(all, regs)| all.extend(regs));
        }
        self.emit.shape = None;
        let mut regs = Vec::new();
        for (&result, computed) in results.iter().zip(computed) {
            let span = self.values.add(&computed);
            let span = self.regrouped(result, &groups, span);
            if results.len() == 1 {
                return Ok(span);
            }
            regs.extend_from_slice(&self.values[span]);
        }
        Ok(self.struct_of(ty, regs))
    }

    /// The registers of a struct from those of its fields.
    pub(super) fn struct_of(&mut self, ty: Type, mut regs: Vec<Reg>) -> Span {
        if self.emit.is_legal(ty) {
            let mut whole = self.emit.poison(ty);
            for (field, index) in regs.drain(..).zip(0..) {
                let path = self.emit.path(&[index]);
                whole = self.emit.push(Op::InsertValue(path), ty, &[whole.value, field.value]);
            }
            regs.push(whole);
        }
        self.values.add(&regs)
    }

    /// The usual case, made quick: the same operation on each lane, all in legal scalars.
    fn scalarized(
        &mut self,
        operation: &Operation<'a>,
        element: Type,
        columns: &[Column],
        lanes: usize,
        attachments: List<Attachment>,
    ) -> Span {
        let mut operands = SmallVec::<[Value; 8]>::new();
        let (op, is_pure) = match operation {
            Operation::Instruction(op) => (*op, true),
            Operation::Call(call) => {
                let (op, callee) =
                    self.emit.lane_callee(call, &[element], columns.iter().map(|it| it.element).collect()).parts();
                operands.push(callee);
                (op, !call.is_constrained())
            }
        };
        let is_identity = matches!(op, Op::Cast(CastOp::Bitcast, _)) && columns[0].element == element;
        let (first, mut starts) = (operands.len(), SmallVec::<[_; 4]>::new());
        for column in columns {
            operands.push(self.values[column.span][0].value);
            starts.push((self.values.start_of(column.span), column.step));
        }
        let (operands, starts) = (operands.as_mut_slice(), starts.as_slice());
        self.values.gather(|regs| {
            for lane in 0..lanes {
                // The lanes of a splat need the work only once.
                let mut is_repeated = lane > 0 && is_pure;
                for (operand, &(start, step)) in operands[first..].iter_mut().zip(starts) {
                    let value = regs[start + lane * step].value;
                    is_repeated &= std::mem::replace(operand, value) == value;
                }
                let value = match (is_repeated, is_identity) {
                    (true, _) => regs[regs.len() - 1].value,
                    (_, true) => operands[0],
                    _ => self.emit.writer.push_with(op, element, operands, attachments),
                };
                regs.push(Reg::new(value, element));
            }
        })
    }

    /// The registers that a group's lanes of an element are computed in.
    fn group_registers(&self, element: Type, groups: &[Group]) -> Vec<Register> {
        let words = self.emit.register_count(element);
        let of_group = |&Group { first_lane, lanes, shape }| {
            std::iter::repeat_n(
                Register { ty: self.types.shaped(self.emit.register_lane(element, shape), shape), first_lane, lanes },
                words,
            )
        };
        groups.iter().flat_map(of_group).collect()
    }

    /// Whether a vector is held in just the registers of these groups.
    fn is_held_in(&self, ty: Type, groups: &[Group]) -> bool {
        let element = self.types.scalar(ty);
        self.emit.lane_counts(element) == LaneCounts::NONE
            || self.emit.registers(ty) == self.group_registers(element, groups)
    }

    fn column(&mut self, operand: Value, groups: &[Group]) -> Column {
        let (ty, mut span) = (self.type_of(operand), self.span(operand));
        let (element, Some(_)) = self.types.split_vector(ty) else {
            return Column { element: ty, span, words: span.len(), step: 0 };
        };
        if !self.is_held_in(ty, groups) {
            let (picks, registers) = (self.picks(operand), self.group_registers(element, groups));
            span = self.values.gather(|regs| self.emit.build(&registers, &picks, regs));
        }
        let words = span.len() / groups.len();
        Column { element, span, words, step: words }
    }

    /// The registers of a type, from those of the groups that it was computed in.
    fn regrouped(&mut self, ty: Type, groups: &[Group], span: Span) -> Span {
        if self.types.shape(ty).is_none() || self.is_held_in(ty, groups) {
            return span;
        }
        let picks = self.emit.picks_in(&self.group_registers(self.types.scalar(ty), groups), &self.values[span]);
        self.built(ty, &picks)
    }
}
