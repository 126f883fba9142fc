//! One lane of an instruction or of a lane-wise intrinsic, or as many lanes as one register holds.

use lowerdb_ir::{Attachment, BinaryOp, CallSite, CastOp, List, Op, Signature, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::soften::SIGN_BIT;
use super::{Callee, Emitter, Int, Reg, Regs, Sign};
use crate::legalize::intrinsics::{CONSTRAINED, LaneFunction, Pattern, results_of};

/// The registers of an element.
#[derive(Clone)]
pub(in crate::legalize) struct Lane {
    pub ty: Type,
    pub regs: Regs,
}

#[derive(Clone, Copy)]
pub(in crate::legalize) enum Operation<'a> {
    Instruction(Op),
    Call(LaneCall<'a>),
}

#[derive(Clone, Copy)]
pub(in crate::legalize) struct LaneCall<'a> {
    pub family: &'a str,
    pub function: LaneFunction,
    pub pattern: Pattern,
    pub site: &'a CallSite,
}

impl LaneCall<'_> {
    pub(in crate::legalize) fn is_constrained(&self) -> bool {
        self.family.starts_with(CONSTRAINED)
    }
}

pub(super) type Results = SmallVec<[Regs; 2]>;

impl<'a> Emitter<'a> {
    /// Whether an element is held in its own type, for as many lanes as are being computed.
    #[inline]
    pub(in crate::legalize) fn is_native(&self, element: Type) -> bool {
        self.register_lane(element, self.shape) == element
    }

    pub(in crate::legalize) fn lane_callee(
        &mut self,
        call: &LaneCall<'a>,
        results: &[Type],
        params: SmallVec<[Type; 4]>,
    ) -> Callee {
        let result = if let [only] = *results { only } else { self.types.tuple(results) };
        let overloads = |it: &Signature| call.pattern.overloads(results, &it.params);
        self.callee(call.family, Signature { result, params, variadic: false }, overloads, Some(call.site))
    }

    /// A call on registers, with the members of its result. `results` are their lanes.
    pub(super) fn call_lanes(
        &mut self,
        call: &LaneCall<'a>,
        results: &[Type],
        arguments: &[Reg],
        attachments: List<Attachment>,
    ) -> Regs {
        let results: SmallVec<[_; 2]> = results.iter().map(|&lane| self.types.shaped(lane, self.shape)).collect();
        let callee = self.lane_callee(call, &results, arguments.iter().map(|it| it.ty).collect());
        let result =
            self.call(callee, &arguments.iter().map(|it| it.value).collect::<SmallVec<[Value; 4]>>(), attachments);
        if results.len() == 1 {
            return smallvec![result];
        }
        (0..results_of(self.types, &result.ty).len() as u32).map(|index| self.member(result, index)).collect()
    }

    /// `results` are elements. The attachments go on an operation that stays as it is.
    pub(in crate::legalize) fn compute(
        &mut self,
        operation: &Operation<'a>,
        results: &[Type],
        operands: &[Lane],
        attachments: List<Attachment>,
    ) -> Results {
        let is_native = results.iter().all(|&it| self.is_native(it))
            && operands.iter().all(|it| self.types.scalar(it.regs[0].ty) == it.ty);
        let regs = || operands.iter().map(|it| it.regs[0]).collect::<SmallVec<[_; 4]>>();
        match operation {
            &Operation::Instruction(op) if is_native => {
                let (ty, values) =
                    (self.types.shaped(results[0], self.shape), regs().iter().map(|it| it.value).collect::<Vec<_>>());
                smallvec![smallvec![Reg::new(self.writer.push_with(op, ty, &values, attachments), ty)]]
            }
            Operation::Call(call) if is_native => {
                self.call_lanes(call, results, &regs(), attachments).iter().map(|&reg| smallvec![reg]).collect()
            }
            &Operation::Instruction(op) => smallvec![self.instruction(op, results[0], operands)],
            Operation::Call(call)
                if operands.iter().map(|it| &it.ty).chain(results).any(|&it| self.types.float_kind(it).is_some()) =>
            {
                self.float_function(call, results, operands)
            }
            Operation::Call(call) => self.integer_function(call.function, results[0], operands),
        }
    }

    pub(in crate::legalize) fn as_int(&self, lane: &Lane) -> Int {
        Int { bits: self.width(lane.ty), words: lane.regs.clone() }
    }

    pub(super) fn instruction(&mut self, op: Op, result: Type, operands: &[Lane]) -> Regs {
        let int = |emit: &Self, index: usize| emit.as_int(&operands[index]);
        match op {
            Op::Binary(op, flags) if op.is_float() => {
                let [left, right] = [0, 1].map(|index| self.hardened(&operands[index]));
                let exact = self.float_binary(op, flags, left, right);
                smallvec![self.rounded(exact, result)]
            }
            Op::Binary(op, flags) => self.int_binary_with(op, flags, &int(self, 0), &int(self, 1)).words,
            Op::FNeg(_) => smallvec![self.binary_with(BinaryOp::Xor, operands[0].regs[0], SIGN_BIT)],
            Op::ICmp(predicate, _) => smallvec![self.int_compare(predicate, &int(self, 0), &int(self, 1))],
            Op::FCmp(..) => {
                let [left, right] = [0, 1].map(|index| self.hardened(&operands[index]));
                smallvec![self.pure(op, self.with_lane(left.ty, Type::I1), &[left.value, right.value])]
            }
            Op::Select(_) => {
                let pairs = operands[1].regs.iter().zip(&operands[2].regs);
                pairs.map(|(&yes, &no)| self.select(operands[0].regs[0], yes, no)).collect()
            }
            Op::Cast(op, _) => self.convert(op, &operands[0], result),
            Op::GetElementPtr { .. } => {
                let indices = (1..operands.len()).map(|index| self.low_word(&int(self, index), Sign::Signed).value);
                let values: SmallVec<[_; 4]> = [operands[0].regs[0].value].into_iter().chain(indices).collect();
                smallvec![self.push(op, result, &values)]
            }
            _ => unreachable!("`{}` has no lanes", op.keyword()),
        }
    }

    fn convert(&mut self, op: CastOp, from: &Lane, to: Type) -> Regs {
        let (int, bits) = (self.as_int(from), self.width(to));
        let sign =
            if matches!(op, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi) { Sign::Signed } else { Sign::Unsigned };
        match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt => self.int_resize(&int, bits, sign).words,
            CastOp::UiToFp | CastOp::SiToFp => smallvec![self.int_to_float(&int, sign, to)],
            CastOp::FpToUi | CastOp::FpToSi => {
                let float = self.hardened(from);
                self.float_to_int(float, sign, bits).words
            }
            CastOp::FpExt => {
                let float = self.hardened(from);
                smallvec![self.cast(op, float, to)]
            }
            CastOp::FpTrunc => smallvec![self.rounded(from.regs[0], to)],
            CastOp::PtrToInt | CastOp::PtrToAddr => {
                // An address has the width of an index, which the plain cast gives in its low bits.
                let word = self.cast(CastOp::PtrToInt, from.regs[0], self.scalar_register(to));
                self.int_from(word, bits).words
            }
            CastOp::IntToPtr => {
                let word = self.low_word(&int, Sign::Unsigned);
                smallvec![self.cast(op, word, to)]
            }
            CastOp::Bitcast | CastOp::AddrSpaceCast => {
                let ty = self.types.shaped(self.register_lane(to, self.shape), self.shape);
                from.regs.iter().map(|&reg| self.bitcast(reg, ty)).collect()
            }
        }
    }

    fn integer_function(&mut self, function: LaneFunction, result: Type, operands: &[Lane]) -> Results {
        let ints: SmallVec<[_; 3]> = operands.iter().map(|lane| self.as_int(lane)).collect();
        let (first, bits) = (&ints[0], self.width(result));
        let counted = |emit: &mut Self, count: fn(&mut Self, &Int) -> Reg| {
            let count = count(emit, first);
            emit.int_from(count, bits)
        };
        let int = match function {
            LaneFunction::Extreme(predicate) => self.int_extreme(predicate, first, &ints[1]),
            LaneFunction::Abs => self.magnitude(first),
            LaneFunction::CountOnes => counted(self, Self::count_ones),
            LaneFunction::LeadingZeros => counted(self, Self::leading_zeros),
            LaneFunction::TrailingZeros => counted(self, Self::trailing_zeros),
            LaneFunction::Reverse(family) => self.reversed(family, first),
            LaneFunction::Funnel(op) => self.funnel(op, first, &ints[1], &ints[2]),
            LaneFunction::Saturating(op, sign) => self.saturating(op, sign, first, &ints[1]),
            LaneFunction::ThreeWay(sign) => self.three_way(sign, bits, first, &ints[1]),
            LaneFunction::Carryless => Int::narrow(bits, self.intrinsic("clmul", &[first.top(), ints[1].top()])),
            LaneFunction::Overflowing(op, sign) => {
                let (wrapped, overflows) = self.overflowing(op, sign, first, &ints[1]);
                return smallvec![wrapped.words, smallvec![overflows]];
            }
            LaneFunction::FixedPoint { op, sign, saturates } => {
                let scale = self.constant(ints[2].words[0]).expect("the call's form has been checked").min(bits.into());
                let exact = self.fixed_point(op, sign, [first, &ints[1]], scale as u32);
                if saturates { self.int_clamp(&exact, bits, sign) } else { self.int_resize(&exact, bits, sign) }
            }
            _ => unreachable!("{function:?} is not a function of integers"),
        };
        smallvec![int.words]
    }
}
