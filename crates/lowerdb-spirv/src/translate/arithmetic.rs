//! Arithmetic and comparisons.

use lowerdb_ir::{BinaryOp, Flags, FloatPredicate, IntPredicate, Op, Value};
use rspirv::spirv::{Decoration, FPFastMathMode, Op as Spv, OpenclStd100Op};

use super::Translator;
use crate::shader::Latitude;
use crate::writer::{Outcome, Sign, Ty, Val};

const FAST_MATH: [(Flags, FPFastMathMode); 5] = [
    (Flags::NNAN, FPFastMathMode::NOT_NAN),
    (Flags::NINF, FPFastMathMode::NOT_INF),
    (Flags::NSZ, FPFastMathMode::NSZ),
    (Flags::ARCP, FPFastMathMode::ALLOW_RECIP),
    (Flags::FAST, FPFastMathMode::FAST),
];

impl Translator<'_> {
    /// `nsw` and `nuw` are dropped: an overflow gives poison in LLVM, but would be undefined behaviour in SPIR-V.
    pub(super) fn arithmetic(&mut self, op: Op, operands: &[Value]) -> Outcome {
        let [left, right] = self.values(operands)?;
        Ok(match op {
            Op::Binary(op, _) if left.ty.is_bool() => self.on_booleans(op, left, right),
            Op::Binary(BinaryOp::FRem, _) => self.w.extended(OpenclStd100Op::fmod, left.ty, [left, right]),
            Op::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr), _)
                if self.w.avoids_undefined && operands[1].as_constant().is_none() =>
            {
                let amount = self.w.binary_with(Spv::BitwiseAnd, right, (right.ty.bits() - 1).into());
                self.w.binary(binary(op), left, amount)
            }
            Op::Binary(op, flags) => {
                let (may_reorder, may_estimate) = (
                    flags.contains(Flags::REASSOC | Flags::CONTRACT | Flags::ARCP),
                    flags.intersects(Flags::ARCP | Flags::AFN),
                );
                self.w.latitude = Latitude { may_reorder, may_estimate };
                let result = self.w.binary(binary(op), left, right);
                self.w.latitude = Latitude::default();
                if op.is_float() && !self.w.is_vulkan() {
                    self.describe_float(op, flags, result);
                }
                result
            }
            Op::ICmp(predicate, _) => self.compare_integers(predicate, left, right),
            Op::FCmp(predicate, _) => match float_comparison(predicate) {
                Some(op) => self.w.compare(op, left, right),
                None => self.w.int(left.ty.of(Ty::BOOL), (predicate == FloatPredicate::True).into()),
            },
            _ => self.w.op(Spv::FNegate, left.ty, [left]),
        })
    }

    fn describe_float(&mut self, op: BinaryOp, flags: Flags, result: Val) {
        self.w.fragment.forbids_contraction |= op != BinaryOp::FDiv && !flags.contains(Flags::CONTRACT);
        let modes = FAST_MATH.iter().filter(|(flag, _)| flags.contains(*flag)).fold(0, |bits, it| bits | it.1.bits());
        if modes != 0 && !self.w.avoids_undefined {
            self.w.decorate(result.id, Decoration::FPFastMathMode, Some(modes));
        }
    }

    /// The only divisor of one bit is 1, and the only shift is by 0.
    fn on_booleans(&mut self, op: BinaryOp, left: Val, right: Val) -> Val {
        match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor => self.w.binary(Spv::LogicalNotEqual, left, right),
            BinaryOp::Mul | BinaryOp::And => self.w.binary(Spv::LogicalAnd, left, right),
            BinaryOp::Or => self.w.binary(Spv::LogicalOr, left, right),
            BinaryOp::URem | BinaryOp::SRem => self.w.zero(left.ty),
            _ => left,
        }
    }

    fn compare_integers(&mut self, predicate: IntPredicate, left: Val, right: Val) -> Val {
        use IntPredicate::*;
        let sign = if predicate >= Sgt { Sign::Signed } else { Sign::Unsigned };
        let [left, right] = match predicate {
            Eq if left.ty.is_bool() => return self.w.compare(Spv::LogicalEqual, left, right),
            Ne if left.ty.is_bool() => return self.w.compare(Spv::LogicalNotEqual, left, right),
            _ if left.ty.is_bool() => [left, right].map(|it| self.w.resize(it, Ty::I32, sign)),
            _ if left.ty.is_int() => [left, right],
            _ => [left, right].map(|it| self.w.op(Spv::ConvertPtrToU, self.w.size, [it])),
        };
        let op = match predicate {
            Eq => Spv::IEqual,
            Ne => Spv::INotEqual,
            Ugt | Sgt => sign.pick(Spv::SGreaterThan, Spv::UGreaterThan),
            Uge | Sge => sign.pick(Spv::SGreaterThanEqual, Spv::UGreaterThanEqual),
            Ult | Slt => sign.pick(Spv::SLessThan, Spv::ULessThan),
            Ule | Sle => sign.pick(Spv::SLessThanEqual, Spv::ULessThanEqual),
        };
        self.w.compare(op, left, right)
    }
}

fn binary(op: BinaryOp) -> Spv {
    match op {
        BinaryOp::Add => Spv::IAdd,
        BinaryOp::Sub => Spv::ISub,
        BinaryOp::Mul => Spv::IMul,
        BinaryOp::UDiv => Spv::UDiv,
        BinaryOp::SDiv => Spv::SDiv,
        BinaryOp::URem => Spv::UMod,
        BinaryOp::SRem => Spv::SRem,
        BinaryOp::Shl => Spv::ShiftLeftLogical,
        BinaryOp::LShr => Spv::ShiftRightLogical,
        BinaryOp::AShr => Spv::ShiftRightArithmetic,
        BinaryOp::And => Spv::BitwiseAnd,
        BinaryOp::Or => Spv::BitwiseOr,
        BinaryOp::Xor => Spv::BitwiseXor,
        BinaryOp::FAdd => Spv::FAdd,
        BinaryOp::FSub => Spv::FSub,
        BinaryOp::FMul => Spv::FMul,
        BinaryOp::FDiv => Spv::FDiv,
        BinaryOp::FRem => Spv::FRem,
    }
}

/// `None` for those that are constant.
fn float_comparison(predicate: FloatPredicate) -> Option<Spv> {
    use FloatPredicate::*;
    Some(match predicate {
        False | True => return None,
        Oeq => Spv::FOrdEqual,
        Ogt => Spv::FOrdGreaterThan,
        Oge => Spv::FOrdGreaterThanEqual,
        Olt => Spv::FOrdLessThan,
        Ole => Spv::FOrdLessThanEqual,
        One => Spv::FOrdNotEqual,
        Ord => Spv::Ordered,
        Uno => Spv::Unordered,
        Ueq => Spv::FUnordEqual,
        Ugt => Spv::FUnordGreaterThan,
        Uge => Spv::FUnordGreaterThanEqual,
        Ult => Spv::FUnordLessThan,
        Ule => Spv::FUnordLessThanEqual,
        Une => Spv::FUnordNotEqual,
    })
}
