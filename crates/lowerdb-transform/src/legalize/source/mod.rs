//! Walks the function, and gives each instruction that has an illegal type to the code for its kind.
//!
//! An instruction whose types are legal is kept, and so is one at the *boundary*, whose types are not this pass's to
//! change. Either keeps its handle. Every other one is left out, and only its registers are remembered.

mod accesses;
mod aggregates;
mod calls;
mod constants;
mod hints;
mod lanewise;
mod names;
mod permute;
mod phis;
mod reduce;
mod values;

use cranelift_entity::EntityRef;
use lowerdb_analysis::{Obstacle, RangeFacts, Subject, TypeFacts};
use lowerdb_ir::{Body, CastOp, Function, Inst, InstData, IntPredicate, Op, Type, Types, Value};
use lowerdb_target::WORD_BITS;

use super::emit::{Emitter, Operation, Reg, Sign};
use super::refusals::{self, Reason};
use super::survey::is_plain;
use super::sweep::{is_pure, sweep};
use crate::{FlowAnalyses, Refusal};
pub(super) use accesses::{atomic_type, packs_masks};
use hints::Hints;
use values::{Span, Values};

pub(super) struct Legalizer<'a> {
    subject: Subject<'a>,
    types: &'a Types,
    body: &'a Body,
    emit: Emitter<'a>,
    values: Values,
    /// By instruction: how many operands name it, up to 2.
    uses: Vec<u8>,
    /// Whether each instruction comes after those that it uses, phis aside.
    is_in_order: bool,
    hints: Hints<'a>,
    /// Each phi of the source that has new ones, with the first of those.
    phis: Vec<(Inst, Inst)>,
    /// By symbol, once it has been called.
    callees: Vec<Option<calls::Named<'a>>>,
    may_derive_names: bool,
    has_new_operands: bool,
}

/// What has become of an instruction.
enum Outcome {
    Replaced(Span),
    /// It stays, with conversions around it.
    Boundary,
}

impl<'a> Legalizer<'a> {
    pub(super) fn new(subject: Subject<'a>, facts: &'a dyn TypeFacts, ranges: &dyn Fn() -> &'a RangeFacts) -> Self {
        let body = &subject.function.body;
        let (mut uses, mut is_passed, mut is_in_order) =
            (vec![0u8; body.insts.len()], vec![false; body.insts.len()], true);
        let mut room = 16;
        for inst in body.placed_insts() {
            for operand in body.operands(inst).iter().filter_map(|operand| operand.as_inst()) {
                uses[operand.index()] = (uses[operand.index()] + 1).min(2);
                is_in_order &= is_passed[operand.index()] || matches!(body[inst].op, Op::Phi(_));
            }
            is_passed[inst.index()] = true;
            room += subject.types.shape(body[inst].ty).map_or(0, |shape| shape.lanes.min(32) as usize);
        }
        Self {
            subject,
            types: subject.types,
            body,
            emit: Emitter::new(subject, facts, room),
            values: Values::new(subject.function, room),
            uses,
            is_in_order,
            hints: Hints::of(subject, ranges),
            phis: Vec::new(),
            callees: Vec::new(),
            may_derive_names: names::may_derive(body),
            has_new_operands: false,
        }
    }

    pub(super) fn run(mut self, flow: &dyn FlowAnalyses) -> Result<Option<Function>, Refusal> {
        let (body, mut reordered) = (self.body, Vec::new());
        if !self.is_in_order {
            let dominators = flow.dominators();
            reordered.extend(dominators.reverse_post_order());
            reordered.extend(body.layout.iter().filter(|&&block| !dominators.is_reachable(block)));
        }
        for &block in if self.is_in_order { &body.layout } else { &reordered } {
            self.emit.epoch += 1;
            self.emit.writer.enter(block);
            if block == body.entry() {
                self.split_params();
                self.compute_constants();
            }
            for &inst in body.block_insts(block) {
                match self.is_plain(inst) {
                    true => self.keep(inst),
                    false => self.instruction(inst).map_err(|message| Refusal { inst, message })?,
                }
            }
            self.emit.writer.leave();
        }
        self.fill_phis();
        Ok(self.finish())
    }

    fn type_of(&self, value: Value) -> Type {
        self.subject.function.value_type(value)
    }

    /// The types that an instruction computes on. A shuffle's mask is not a value.
    fn value_types(&self, inst: Inst) -> impl Iterator<Item = Type> + use<'a> {
        let (function, InstData { op, ty, .. }) = (self.subject.function, self.body[inst]);
        let operands = self.body.operands(inst);
        let operands = if matches!(op, Op::ShuffleVector) { &operands[..2] } else { operands };
        std::iter::once(ty).chain(operands.iter().map(|&operand| function.value_type(operand)))
    }

    /// Most instructions, which are kept on every target.
    #[inline(always)]
    fn is_plain(&self, inst: Inst) -> bool {
        use Op::{Binary, Br, Call, Cast, CondBr, FCmp, ICmp, Select};
        let (InstData { op, ty, .. }, is_plain) = (self.body[inst], |ty| is_plain(self.types, ty));
        is_plain(ty)
            && match op {
                Binary(..) | Select(_) | Br | CondBr => true,
                Cast(..) | ICmp(..) | FCmp(..) => is_plain(self.type_of(self.body.operands(inst)[0])),
                Call(_) => self.body.operands(inst).iter().all(|&operand| is_plain(self.type_of(operand))),
                _ => false,
            }
    }

    #[inline(never)]
    fn instruction(&mut self, inst: Inst) -> Result<(), Reason> {
        let (op, function) = (self.body[inst].op, self.subject.function);
        if let Some(ty) = atomic_type(function, inst) {
            refusals::check_atomic(self.subject, op, ty)?;
        } else if let Some(ty) = refusals::scalable_layout(self.types, op) {
            return Err(refusals::obstacle(self.types, ty, Obstacle::Scalable(ty)));
        }
        let mut illegal = None;
        for ty in self.value_types(inst) {
            if illegal != Some(ty) && !self.emit.is_legal(ty) {
                self.check_registers(ty)?;
                illegal.get_or_insert(ty);
            }
        }
        if illegal.is_none() && !packs_masks(self.types, function, inst) && !self.extracts_from_new_value(inst) {
            self.keep(inst);
            return Ok(());
        }
        self.rewrite(inst, illegal.unwrap_or(self.body[inst].ty))
    }

    /// `culprit` is a type for messages.
    fn rewrite(&mut self, inst: Inst, culprit: Type) -> Result<(), Reason> {
        let (InstData { op, ty, .. }, operands) = (self.body[inst], self.body.operands(inst));
        let first_new = self.emit.writer.function.body.insts.next_key();
        self.emit.writer.locate_at(inst);
        let outcome = match op {
            Op::Switch | Op::Alloca { .. } => {
                self.keep_with_number(inst);
                return Ok(());
            }
            Op::Phi(_) => Outcome::Replaced(self.open_phis(inst)),
            Op::Call(_) => self.call(inst, culprit)?,
            Op::Load(access) | Op::Store(access) if access.atomic.is_none() => self.access(inst, access)?,
            Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc, _) if self.leaves_boundary(inst) => Outcome::Boundary,
            _ if op.is_exception_pad() && operands.iter().any(|&it| self.values.whole(it).is_none())
                || matches!(op, Op::CallBr(_)) && !self.emit.is_legal(ty) =>
            {
                return Err(refusals::unsupported(
                    self.types,
                    op.keyword(),
                    culprit,
                    "it leaves no place for a conversion",
                ));
            }
            _ if is_pure(op) => self.compute(self.hints.with_flags(self.subject, inst), ty, operands, Some(inst))?,
            _ => Outcome::Boundary,
        };
        match outcome {
            Outcome::Replaced(span) => {
                self.define(inst, span);
                // It may be just what a byte's store or a call needs, and then the source's text will do.
                if self.enters_boundary(inst) {
                    self.keep(inst);
                    self.uses[inst.index()] = 2;
                }
            }
            Outcome::Boundary => self.keep_at_boundary(inst),
        }
        self.name_registers(inst.into(), first_new);
        Ok(())
    }

    fn check_registers(&self, ty: Type) -> Result<(), Reason> {
        match self.emit.action(ty).registers {
            Err(obstacle) => Err(refusals::obstacle(self.types, ty, obstacle)),
            Ok(_) => Ok(()),
        }
    }

    /// An operation without effects, of an instruction or else of a constant expression.
    fn compute(&mut self, op: Op, ty: Type, operands: &[Value], inst: Option<Inst>) -> Result<Outcome, Reason> {
        Ok(Outcome::Replaced(match op {
            _ if self.is_beyond_words(op, ty, operands) => return Ok(Outcome::Boundary),
            Op::Freeze => self.freeze(operands[0]),
            Op::Select(flags) if self.type_of(operands[0]) == Type::I1 => self.select_whole(flags, operands),
            Op::ExtractElement => self.extract_element(operands[0], operands[1]),
            Op::InsertElement => self.insert_element(operands[0], operands[1], operands[2]),
            Op::ShuffleVector => self.shuffle(ty, operands),
            Op::ExtractValue(path) => self.extract_value(operands[0], &self.body.paths[path]),
            Op::InsertValue(path) => self.insert_value(operands[0], operands[1], &self.body.paths[path]),
            Op::Cast(CastOp::Bitcast, _) if self.emit.lanes_of(ty) != self.emit.lanes_of(self.type_of(operands[0])) => {
                self.reinterpret(operands[0], ty)?
            }
            _ => self.lanewise(Operation::Instruction(op), ty, operands, inst)?,
        }))
    }

    /// Whether an operation needs all of an integer that is wider than a word, for a fat pointer or a tile.
    fn is_beyond_words(&self, op: Op, ty: Type, operands: &[Value]) -> bool {
        let all = || operands.iter().map(|&it| self.type_of(it)).chain([ty]).map(|ty| self.types.scalar(ty));
        let pointers = || {
            all().filter_map(|ty| {
                Some(self.subject.environment.module.data_layout.pointer(self.types.address_space(ty)?))
            })
        };
        let is_fat = match op {
            Op::Cast(CastOp::Bitcast, _) => return all().any(|ty| ty == Type::X86_AMX),
            Op::Cast(CastOp::PtrToAddr, _) => return pointers().any(|it| it.index_bits > WORD_BITS),
            Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr, _) => pointers().any(|it| it.bits > WORD_BITS),
            Op::GetElementPtr { .. } => pointers().any(|it| it.index_bits > WORD_BITS),
            _ => false,
        };
        is_fat && all().any(|ty| self.emit.width(ty) > WORD_BITS)
    }

    /// Whether a cast takes a narrow integer that has kept its type to a legal one.
    fn leaves_boundary(&self, cast: Inst) -> bool {
        let (ty, operand) = (self.body[cast].ty, self.body.operands(cast)[0]);
        let is_given = operand.as_inst().map_or(operand.as_param().is_some(), |inst| !is_pure(self.body[inst].op));
        let is_narrow = self.types.int_bits(self.type_of(operand)).is_some_and(|bits| bits < WORD_BITS);
        is_given && is_narrow && self.emit.is_legal(ty) && self.values.whole(operand).is_some()
    }

    /// Whether an instruction cuts a legal integer to an illegal one.
    fn enters_boundary(&self, inst: Inst) -> bool {
        let from = || self.type_of(self.body.operands(inst)[0]);
        matches!(self.body[inst].op, Op::Cast(CastOp::Trunc, _))
            && self.types.int_bits(from()).is_some()
            && self.emit.is_legal(from())
    }

    /// Its operands take the place of the source's, which for a phi are not all known yet.
    #[inline]
    fn keep(&mut self, inst: Inst) {
        if !matches!(self.body[inst].op, Op::Phi(_)) {
            self.update_operands(inst);
        }
        self.values.set_whole(inst.into(), inst.into());
        self.emit.writer.keep(inst);
    }

    #[inline]
    fn update_operands(&mut self, inst: Inst) {
        for (index, &operand) in self.body.operands(inst).iter().enumerate().filter(|it| it.1.as_inst().is_some()) {
            let whole = self.whole(operand);
            if whole != operand {
                self.set_operand(inst, index, whole);
            }
        }
    }

    fn set_operand(&mut self, inst: Inst, index: usize, value: Value) {
        self.emit.writer.function.body.operands[self.body[inst].operands][index] = value;
        self.has_new_operands = true;
    }

    fn keep_at_boundary(&mut self, inst: Inst) {
        let InstData { op, ty, .. } = self.body[inst];
        self.keep(inst);
        if !self.emit.is_legal(ty) {
            let onward = matches!(op, Op::Invoke(_)).then(|| self.emit.writer.follow_invoke(inst));
            let span = self.split(inst.into());
            self.values.set_span(inst.into(), span);
            onward.into_iter().for_each(|block| _ = self.emit.push(Op::Br, Type::VOID, &[block.into()]));
        }
    }

    /// A `switch` or an `alloca`, whose first operand is a number without a sign.
    fn keep_with_number(&mut self, inst: Inst) {
        let operands = self.body.operands(inst);
        let (int, cases) = (self.int(operands[0]), (2..operands.len()).step_by(2));
        let mut number = self.emit.low_word(&int, Sign::Unsigned);
        // A wide selector becomes the number of its case.
        if int.is_wide() && cases.len() > 0 {
            number = self.emit.number(Type::I32, 0);
        }
        for (index, position) in cases.zip(1..) {
            let case = self.int(operands[index]);
            let case = if int.is_wide() {
                let (is_equal, case) =
                    (self.emit.int_compare(IntPredicate::Eq, &int, &case), self.emit.number(Type::I32, position));
                number = self.emit.select(is_equal, case, number);
                case
            } else {
                self.emit.low_word(&case, Sign::Unsigned)
            };
            self.set_operand(inst, index, case.value);
        }
        self.set_operand(inst, 0, number.value);
        self.values.set_whole(inst.into(), inst.into());
        self.emit.writer.keep(inst);
    }

    fn split_params(&mut self) {
        for (param, data) in &self.body.params {
            if !self.emit.is_legal(data.ty) && self.check_registers(data.ty).is_ok() {
                let (first_new, span) = (self.emit.writer.function.body.insts.next_key(), self.split(param.into()));
                self.values.set_span(param.into(), span);
                self.name_registers(param.into(), first_new);
            }
        }
    }

    /// The registers of a value that has kept its type.
    fn split(&mut self, whole: Value) -> Span {
        let reg = Reg::new(whole, self.type_of(whole));
        let span = self.values.gather(|regs| self.emit.split(reg, regs));
        self.hints.apply(&mut self.emit, whole, &mut self.values[span]);
        span
    }

    fn finish(mut self) -> Option<Function> {
        let (source, is_pure_call) = (self.body, self.emit.pure_calls());
        let mut function = self.emit.writer.finish();
        let is_removable = |inst: Inst, op| match (self.uses.get(inst.index()), op) {
            (Some(&uses), _) => uses > 0 && is_pure(op),
            (None, Op::Load(access)) => !access.volatile,
            (None, Op::Call(call)) => is_pure_call(call),
            (None, _) => is_pure(op),
        };
        let is_needed = sweep(&mut function.body, is_removable);
        let has_new = is_needed[source.insts.len()..].contains(&true);
        if !has_new && !self.has_new_operands && source.placed_insts().all(|inst| is_needed[inst.index()]) {
            return None;
        }
        for value in function.pools.wrapped_values_mut().filter(|value| value.as_inst().is_some()) {
            *value = self.values.whole(*value).unwrap_or(*value);
        }
        Some(function)
    }
}
