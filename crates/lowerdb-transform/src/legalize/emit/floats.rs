//! The intrinsics on floats, where a float is softened or an integer beside it is not legal.

use lowerdb_ir::{BinaryOp, CastOp, ConstantKind, FloatPredicate, MetadataData, Op, Type, Value};
use lowerdb_target::WORD_BITS;
use smallvec::{SmallVec, smallvec};

use super::operation::Results;
use super::soften::SIGN_BIT;
use super::{Emitter, Int, Lane, LaneCall, Sign};
use crate::legalize::intrinsics::{CONSTRAINED, LaneFunction};

impl<'a> Emitter<'a> {
    /// The text of an argument such as `metadata !"round.tonearest"`.
    pub(in crate::legalize) fn metadata_text(&self, value: Value) -> Option<&'a str> {
        let pools = &self.subject.function.pools;
        let ConstantKind::Metadata(metadata) = pools.constant_kind(value)? else { return None };
        let MetadataData::String(text) = pools.metadata(*metadata) else { return None };
        str::from_utf8(&pools.bytes[text]).ok()
    }

    pub(in crate::legalize) fn predicate(&self, value: Value) -> Option<FloatPredicate> {
        FloatPredicate::from_keyword(self.metadata_text(value)?)
    }

    /// Whether an element is computed by code that neither follows a rounding mode nor raises the right exceptions.
    pub(in crate::legalize) fn is_emulated(&self, element: Type) -> bool {
        self.is_softened(element) || self.width(element) > WORD_BITS
    }

    pub(super) fn float_function(&mut self, call: &LaneCall<'a>, results: &[Type], all: &[Lane]) -> Results {
        let (result, flags) = (results[0], call.site.flags);
        if !all.iter().map(|it| &it.ty).chain(results).any(|&it| self.is_emulated(it)) && call.is_constrained() {
            return self.on_wider_types(call, results, all);
        }
        // What is left asks for no other rounding than the usual, so it need not be constrained.
        let operands = &all[..all.iter().take_while(|it| it.ty != Type::METADATA).count()];
        let call = &LaneCall { family: call.family.strip_prefix(CONSTRAINED).unwrap_or(call.family), ..*call };
        let regs = match call.function {
            LaneFunction::Instruction(op) => self.instruction(op, result, operands),
            LaneFunction::ConstrainedCompare => {
                let predicate = self.predicate(all[2].regs[0].value).expect("the call's form has been checked");
                self.instruction(Op::FCmp(predicate, flags), result, operands)
            }
            LaneFunction::TruncateRounding => smallvec![self.rounded(operands[0].regs[0], result)],
            LaneFunction::Fma => smallvec![self.softened_fma([0, 1, 2].map(|index| &operands[index]))],
            LaneFunction::MultiplyAdd => {
                let regs = self.instruction(Op::Binary(BinaryOp::FMul, flags), result, operands);
                self.instruction(
                    Op::Binary(BinaryOp::FAdd, flags),
                    result,
                    &[Lane { ty: result, regs }, operands[2].clone()],
                )
            }
            LaneFunction::FloatAbs => smallvec![self.binary_with(BinaryOp::And, operands[0].regs[0], SIGN_BIT - 1)],
            LaneFunction::CopySign => {
                let magnitude = self.binary_with(BinaryOp::And, operands[0].regs[0], SIGN_BIT - 1);
                let sign = self.binary_with(BinaryOp::And, operands[1].regs[0], SIGN_BIT);
                smallvec![self.binary(BinaryOp::Or, magnitude, sign)]
            }
            LaneFunction::SaturateToInt(sign) => {
                let float = self.hardened(&operands[0]);
                self.float_to_int_saturating(float, sign, self.width(result)).words
            }
            LaneFunction::RoundToInt(rounding) if self.width(result) > WORD_BITS => {
                // A number out of range gives some value, and not poison.
                let float = self.hardened(&operands[0]);
                let whole = self.intrinsic(rounding, &[float]);
                self.float_to_int(whole, Sign::Signed, self.width(result)).words
            }
            _ => return self.on_wider_types(call, results, operands),
        };
        smallvec![regs]
    }

    /// The same intrinsic on `float` for a softened element, and on `i32` or `i64` for an integer that is not legal.
    fn on_wider_types(&mut self, call: &LaneCall<'a>, results: &[Type], operands: &[Lane]) -> Results {
        let is_unsigned = matches!(call.function, LaneFunction::Instruction(Op::Cast(CastOp::UiToFp, _)));
        let sign = if is_unsigned { Sign::Unsigned } else { Sign::Signed };
        // Only an exponent is wider than a word here.
        let call_bits = |bits| if (33..=WORD_BITS).contains(&bits) { WORD_BITS } else { 32 };
        let widen = |lane: &Lane| match self.width(lane.ty) {
            0 => self.hardened(lane),
            _ if self.is_legal(lane.ty) => lane.regs[0],
            bits @ ..=WORD_BITS => self.refit(lane.regs[0], bits, call_bits(bits), Some(sign)),
            _ => self.int_clamp(&self.as_int(lane), 32, sign).words[0],
        };
        let arguments: SmallVec<[_; 4]> = operands.iter().map(widen).collect();
        let wider = |&element: &Type| match self.width(element) {
            bits @ 1.. if !self.is_legal(element) => self.types.int(call_bits(bits)),
            _ => self.working_float(element),
        };
        let wider: SmallVec<[_; 2]> = results.iter().map(wider).collect();
        let regs = self.call_lanes(call, &wider, &arguments, self.writer.location());
        let narrow = |(&reg, &element)| match self.width(element) {
            0 => smallvec![self.rounded(reg, element)],
            bits => self.int_resize(&Int::narrow(self.width(reg.ty), reg), bits, Sign::Signed).words,
        };
        regs.iter().zip(results).map(narrow).collect()
    }
}
