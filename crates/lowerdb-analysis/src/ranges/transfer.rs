//! The range of one instruction, from those of its operands.

use cranelift_entity::EntityRef;
use lowerdb_ir::{Block, CastOp, ConstantKind, Inst, IntPredicate, Op, Value, ValueKind};

use super::conditions::{self, Condition};
use super::definedness::{is_never_undef, is_never_undef_or_poison};
use super::stated::within_attribute;
use super::{Solver, stated_range};
use crate::{IntRange, id_read};

impl Solver<'_> {
    /// The width of a value that can have a range.
    pub(super) fn bits(&self, value: Value) -> Option<u32> {
        self.subject.types.int_bits(self.subject.function.value_type(value)).filter(|&bits| bits <= IntRange::MAX_BITS)
    }

    /// What is known of a value anywhere.
    pub(super) fn range(&self, value: Value) -> Option<IntRange> {
        let (function, bits) = (self.subject.function, self.bits(value)?);
        match (value.kind(), function.pools.constant_kind(value)) {
            (ValueKind::Inst(inst), _) => self.ranges[inst.index()],
            (ValueKind::Param(param), _) => {
                within_attribute(IntRange::full(bits), &function.pools[function.body.params[param].attributes])
            }
            (_, Some(ConstantKind::Int(integer))) => Some(IntRange::single(bits, integer.low_bits(bits))),
            (_, Some(ConstantKind::Poison)) => None,
            _ => Some(IntRange::full(bits)),
        }
    }

    /// What is known of a value in a block, where the `further` conditions hold too.
    pub(super) fn range_in(&self, block: Block, value: Value, further: &[Condition]) -> Option<IntRange> {
        let guards = self.guards.on(value).filter(|guard| self.dominators.dominates(guard.scope, block));
        let conditions = guards.map(|guard| guard.condition).chain(further.iter().copied());
        conditions
            .filter(|condition| condition.value == value && (self.settled || condition.other.as_constant().is_some()))
            .try_fold(self.range(value)?, |range, condition| {
                range.satisfying(condition.predicate, self.range(condition.other)?)
            })
    }

    pub(super) fn evaluate(&self, block: Block, inst: Inst) -> Option<IntRange> {
        let (subject, body) = (self.subject, &self.subject.function.body);
        let (operands, bits) = (body.operands(inst), self.bits(inst.into())?);
        let (operand, full) = (|index: usize| self.range_in(block, operands[index], &[]), IntRange::full(bits));
        let has_ranged_operand = || self.bits(operands[0]).is_some();
        match body[inst].op {
            Op::Binary(op, flags) => operand(0)?.binary(op, flags, operand(1)?),
            Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt), flags) if has_ranged_operand() => {
                operand(0)?.cast(op, flags, bits)
            }
            Op::ICmp(predicate, _) if has_ranged_operand() => Some(operand(0)?.compare(predicate, operand(1)?)),
            Op::Freeze if is_never_undef_or_poison(subject, operands[0]) => operand(0),
            Op::Select(_) => {
                let flag = operand(0)?;
                let arm = |holds: bool, value| {
                    let mut known = conditions::implied_by(subject, operands[0], holds);
                    known.retain(|condition| condition.value == value && is_never_undef(subject, value));
                    self.range_in(block, value, &known).filter(|_| flag.contains(holds.into()))
                };
                [arm(true, operands[1]), arm(false, operands[2])].into_iter().flatten().reduce(IntRange::union)
            }
            Op::Phi(_) => (body.incoming(inst).filter(|&(_, from)| self.dominators.is_reachable(from)))
                .filter_map(|(value, from)| self.range_in(from, value, &conditions::on_edge(subject, from, block)))
                .reduce(IntRange::union),
            Op::Load(_) | Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                let computed = match id_read(subject, inst) {
                    Some(read) => {
                        let dimension = body.arguments(inst).first().and_then(|&it| self.range_in(block, it, &[]));
                        self.bounds.range(read, dimension, bits)
                    }
                    None => self.intrinsic(block, inst).unwrap_or(Some(full))?,
                };
                stated_range(subject, inst, computed)
            }
            _ => Some(full),
        }
    }

    /// The outer `None` is for anything but a call of an integer intrinsic that is known here.
    fn intrinsic(&self, block: Block, inst: Inst) -> Option<Option<IntRange>> {
        let function = self.subject.function;
        let name = self.subject.environment.callee_name(function, inst)?.strip_prefix("llvm.")?;
        let (family, width) = name.split_once(".i").unwrap_or((name, ""));
        width.bytes().all(|digit| digit.is_ascii_digit()).then_some(())?;
        let argument = |index: usize| {
            let argument = *function.body.arguments(inst).get(index)?;
            (function.value_type(argument) == function.body[inst].ty).then(|| self.range_in(block, argument, &[]))
        };
        let choose = |predicate| Some(argument(0)?.zip(argument(1)?).and_then(|(a, b)| a.choose(predicate, b)));
        match family {
            "umin" => choose(IntPredicate::Ule),
            "umax" => choose(IntPredicate::Uge),
            "smin" => choose(IntPredicate::Sle),
            "smax" => choose(IntPredicate::Sge),
            "abs" => Some(argument(0)?.map(IntRange::absolute)),
            "ctpop" => Some(argument(0)?.map(IntRange::count_ones)),
            "ctlz" => Some(argument(0)?.map(IntRange::leading_zeros)),
            "cttz" => Some(argument(0)?.map(IntRange::trailing_zeros)),
            "expect" => argument(0),
            _ => None,
        }
    }
}
