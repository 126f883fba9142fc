//! Calls. Those of LLVM's own intrinsics are rewritten, and all others are at the boundary.

use cranelift_entity::EntityRef;
use lowerdb_ir::{ConstantKind, Inst, Type, Value, intrinsic_family};
use lowerdb_target::WORD_BITS;
use smallvec::SmallVec;

use super::reduce::Reduction;
use super::{Legalizer, Outcome};
use crate::legalize::emit::{LaneCall, Operation};
use crate::legalize::intrinsics::{Combiner, Intrinsic, LaneFunction, results_of};
use crate::legalize::refusals::{self, Reason};

/// What a symbol's name says.
#[derive(Clone, Copy)]
pub(super) struct Named<'a> {
    name: &'a str,
    family: &'a str,
    intrinsic: Option<Intrinsic>,
}

impl<'a> Legalizer<'a> {
    fn named(&mut self, call: Inst) -> Option<Named<'a>> {
        let &ConstantKind::Global(slot) = self.subject.function.pools.constant_kind(self.body.operands(call)[0])?
        else {
            return None;
        };
        let name = self.subject.environment.symbol(slot).external_name()?;
        self.callees.resize(self.subject.environment.symbols.len(), None);
        Some(*self.callees[slot.index()].get_or_insert_with(|| {
            let family = intrinsic_family(name).unwrap_or_default();
            Named { name, family, intrinsic: Intrinsic::of(family) }
        }))
    }

    pub(super) fn call(&mut self, inst: Inst, culprit: Type) -> Result<Outcome, Reason> {
        let Some(Named { name, family, intrinsic }) = self.named(inst) else { return Ok(Outcome::Boundary) };
        match intrinsic.map_or(Ok(None), |intrinsic| self.intrinsic(inst, family, intrinsic))? {
            Some(outcome) => Ok(outcome),
            None => refusals::check_unknown_callee(self.types, name, culprit).map(|()| Outcome::Boundary),
        }
    }

    /// `None` if the call does not have the intrinsic's form.
    fn intrinsic(&mut self, inst: Inst, family: &'a str, intrinsic: Intrinsic) -> Result<Option<Outcome>, Reason> {
        let (types, ty, arguments) = (self.types, self.body[inst].ty, self.body.arguments(inst));
        let site = &self.body.calls[self.body[inst].op.call().expect("only calls are given")];
        let argument_types: SmallVec<[_; 4]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let span = match intrinsic {
            _ if !site.bundles.is_empty() => None,
            Intrinsic::Lanewise(function, _) if self.lacks_immediate(function, arguments) => None,
            Intrinsic::Lanewise(function, pattern)
                if pattern.matches(types, results_of(types, &ty), &argument_types) =>
            {
                let call = LaneCall { family, function, pattern, site };
                if function == LaneFunction::PointerMask && !self.emit.is_legal(types.scalar(argument_types[1])) {
                    return Ok(Some(Outcome::Boundary));
                }
                self.check_lane_call(inst, &call)?;
                Some(self.lanewise(Operation::Call(call), ty, arguments, Some(inst))?)
            }
            Intrinsic::Lanewise(..) => None,
            Intrinsic::Reduce(family, combiner) => {
                let has_start = matches!(combiner, Combiner::Instruction(op) if op.is_float());
                let is_float = family.starts_with("vector.reduce.f");
                let suits = if is_float { types.float_kind(ty).is_some() } else { types.int_bits(ty).is_some() };
                let (start, vector) = match *arguments {
                    [start, vector] if has_start && argument_types[0] == ty => (Some(start), vector),
                    [vector] if !has_start => (None, vector),
                    _ => return Ok(None),
                };
                if !suits || !matches!(types.split_vector(self.type_of(vector)), (lane, Some(_)) if lane == ty) {
                    return Ok(None);
                }
                refusals::check_arithmetic(types, family, ty)?;
                Some(self.reduce(Reduction { family, site, combiner, element: ty }, start, vector))
            }
            Intrinsic::Masked(access) => return self.masked(inst, family, access),
            Intrinsic::Permute(permutation) => self.permute(permutation, ty, arguments),
            Intrinsic::Identity => (argument_types.first() == Some(&ty)).then(|| self.owned_span(arguments[0])),
        };
        Ok(span.map(Outcome::Replaced))
    }

    /// Whether the argument that must be a scale or a predicate is none.
    fn lacks_immediate(&self, function: LaneFunction, arguments: &[Value]) -> bool {
        let third = arguments.get(2).copied();
        match function {
            LaneFunction::FixedPoint { .. } => {
                third.and_then(|it| self.subject.function.pools.small_integer(it)).is_none()
            }
            LaneFunction::ConstrainedCompare => third.and_then(|it| self.emit.predicate(it)).is_none(),
            _ => false,
        }
    }

    fn check_lane_call(&self, inst: Inst, call: &LaneCall) -> Result<(), Reason> {
        let is_partial =
            matches!(call.function, LaneFunction::Power | LaneFunction::Carryless | LaneFunction::TruncateRounding);
        if !is_partial && !call.is_constrained() {
            return Ok(());
        }
        let (types, ty) = (self.types, self.body[inst].ty);
        let elements = self.value_types(inst).chain(results_of(types, &ty).iter().copied()).map(|it| types.scalar(it));
        let is_special =
            |text: &str| text == "fpexcept.strict" || text.starts_with("round.") && text != "round.tonearest";
        let special =
            self.body.arguments(inst).iter().filter_map(|&it| self.emit.metadata_text(it)).find(|it| is_special(it));
        for element in elements.filter(|&element| self.emit.is_emulated(element)) {
            let is_wide = self.emit.width(element) > WORD_BITS;
            let why = match special {
                Some("fpexcept.strict") => "the code for that type does not raise the right exceptions",
                Some(_) => "the code for that type rounds only to the nearest",
                None if is_wide && is_partial => "it is not supported for integers of more than 64 bits",
                None => continue,
            };
            return Err(refusals::unsupported(types, call.family, element, why));
        }
        Ok(())
    }
}
