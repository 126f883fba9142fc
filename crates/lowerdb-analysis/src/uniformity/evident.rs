//! The rules for warnings, under which a value is uniform in doubt: only what comes from a thread's id, or from an
//! atomic operation, diverges.

use cranelift_entity::{EntityRef, SecondaryMap};
use lowerdb_ir::{
    BinaryOp, Block, Body, CastOp, Constant, Declaration, Environment, Function, Inst, IntPredicate, Op, Param, Value,
};
use lowerdb_target::{Dimension, IdRead, Quantity, Variation, library_variation};
use rustc_hash::FxHashMap;

use super::Seeds;
use super::sources::{Rule, Source};
use crate::{RangeFacts, Subject, id_read};

/// The threads of the narrowest wave that is common.
const LANES: u128 = 32;
/// So many casts and variables are looked through.
const MAX_STEPS: usize = 8;

/// The threads between which values are compared.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Party {
    Wave,
    Group,
}

pub(crate) struct Evident<'a> {
    subject: Subject<'a>,
    party: Party,
    facts: &'a RangeFacts,
    forks: &'a dyn Fn(Block) -> bool,
    /// By symbol.
    variations: Vec<Option<Variation>>,
    homes: SecondaryMap<Inst, Option<Block>>,
    /// What is in each `alloca` that is written once and otherwise only read, as most are without optimization.
    variables: FxHashMap<Inst, Option<Value>>,
}

fn variation(callee: &Declaration) -> Option<Variation> {
    library_variation(callee.as_function().map(|it| &*it.name).or(callee.external_name())?)
}

pub(crate) fn has_evident_source(environment: &Environment, body: &Body) -> bool {
    environment.symbols.iter().any(|symbol| variation(symbol) == Some(Variation::ThreadId))
        || body.insts.values().any(|inst| matches!(inst.op, Op::AtomicRmw(..) | Op::CmpXchg { .. }))
}

impl<'a> Evident<'a> {
    /// A branch that does not `fork` is a check, which all threads are taken to pass.
    pub(crate) fn new(
        subject: Subject<'a>,
        party: Party,
        facts: &'a RangeFacts,
        forks: &'a dyn Fn(Block) -> bool,
    ) -> Self {
        let variations = subject.environment.symbols.iter().map(|symbol| variation(symbol)).collect();
        Self {
            subject,
            party,
            facts,
            forks,
            variations,
            homes: subject.function.body.homes(),
            variables: variables(subject),
        }
    }

    fn constant(&self, value: Value) -> Option<u128> {
        let literal = self.subject.function.pools.small_integer(value).map(|it| it as u128);
        literal.or_else(|| self.facts.of(value)?.as_single())
    }

    fn stored(&self, pointer: Value) -> Option<Value> {
        *self.variables.get(&variable(&self.subject.function.body, pointer)?)?
    }

    /// The id that a value is, but for its type.
    fn id(&self, mut value: Value) -> Option<IdRead> {
        let body = &self.subject.function.body;
        for _ in 0..MAX_STEPS {
            let inst = value.as_inst()?;
            value = match body[inst].op {
                Op::Cast(..) => body.operands(inst)[0],
                Op::Load(_) => self.stored(body.operands(inst)[0])?,
                _ => return id_read(self.subject, inst),
            };
        }
        None
    }

    fn is(&self, value: Value, quantity: Quantity) -> bool {
        self.id(value).is_some_and(|read| read.quantity == quantity)
    }

    fn call(&self, inst: Inst) -> Rule {
        let function = self.subject.function;
        let is_same_in_a_row = || match id_read(self.subject, inst).map(|read| read.dimension) {
            Some(Dimension::Fixed(axis)) => axis > 0,
            _ => function.body.arguments(inst).first().is_some_and(|&axis| self.constant(axis) != Some(0)),
        };
        match function.callee(inst).and_then(|callee| self.variations[callee.index()]) {
            Some(Variation::ThreadId) if self.party == Party::Wave && is_same_in_a_row() => Rule::Uniform,
            Some(Variation::ThreadId) => Rule::Source(Source::ThreadId),
            Some(Variation::Arguments | Variation::Load) => Rule::Operands,
            _ => Rule::Uniform,
        }
    }

    /// Whether an operation may well turn a thread's number into that of its wave or its group.
    fn coarsens(&self, op: BinaryOp, left: Value, right: Value) -> bool {
        let step = match op {
            BinaryOp::LShr | BinaryOp::AShr => self.constant(right).map(|bits| 1 << bits.min(64)),
            BinaryOp::UDiv | BinaryOp::SDiv => self.constant(right),
            BinaryOp::And => Some(self.constant(right).unwrap_or(1)),
            BinaryOp::Sub => return self.is(left, Quantity::GlobalId) && self.is(right, Quantity::LocalId),
            _ => return false,
        };
        step.is_none_or(|step| step % LANES == 0) && (self.party == Party::Wave || !self.is(left, Quantity::LocalId))
    }

    /// Whether a comparison draws its line between two waves, as `tid < 32` does.
    fn parts_waves(&self, predicate: IntPredicate, limit: Value) -> bool {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        self.constant(limit).is_some_and(|limit| match predicate {
            Ult | Uge | Slt | Sge => limit % LANES == 0,
            Ule | Ugt | Sle | Sgt => limit % LANES == LANES - 1,
            Eq | Ne => false,
        })
    }
}

impl Seeds for Evident<'_> {
    fn is_divergent(&self, _: Param) -> bool {
        false
    }

    fn is_per_thread(&self, _: Constant) -> bool {
        false
    }

    fn rule(&mut self, inst: Inst) -> Rule {
        let body = &self.subject.function.body;
        match (body[inst].op, body.operands(inst)) {
            _ if self.constant(inst.into()).is_some() => Rule::Uniform,
            (Op::AtomicRmw(..) | Op::CmpXchg { .. }, _) => Rule::Source(Source::Atomic),
            (Op::Call(_), _) => self.call(inst),
            (Op::Load(_), &[pointer]) if let Some(value) = self.stored(pointer) => Rule::Value(value),
            (Op::Binary(op, _), &[left, right]) if self.coarsens(op, left, right) => Rule::Uniform,
            (Op::ICmp(predicate, _), &[left, right])
                if self.party == Party::Wave
                    && (self.parts_waves(predicate, right) || self.parts_waves(predicate.swapped(), left)) =>
            {
                Rule::Uniform
            }
            (Op::CondBr | Op::Switch | Op::IndirectBr, _) if self.homes[inst].is_some_and(self.forks) => Rule::Operands,
            (op, _) if op.is_terminator() => Rule::Uniform,
            _ => Rule::Operands,
        }
    }
}

/// The `alloca` that a pointer is, in its own address space or another.
fn variable(body: &Body, pointer: Value) -> Option<Inst> {
    let mut inst = pointer.as_inst()?;
    if let Op::Cast(CastOp::AddrSpaceCast, _) = body[inst].op {
        inst = body.operands(inst)[0].as_inst()?;
    }
    matches!(body[inst].op, Op::Alloca { .. }).then_some(inst)
}

fn variables(Subject { environment, function, .. }: Subject) -> FxHashMap<Inst, Option<Value>> {
    let (Function { body, .. }, mut variables) = (function, FxHashMap::default());
    for inst in body.placed_insts() {
        for (index, &operand) in body.operands(inst).iter().enumerate() {
            let Some(slot) = variable(body, operand) else { continue };
            let marks_lifetime =
                || environment.callee_name(function, inst).is_some_and(|it| it.starts_with("llvm.lifetime."));
            match (body[inst].op, index) {
                (Op::Store(_), 1) => {
                    _ = variables.entry(slot).and_modify(|it| *it = None).or_insert(Some(body.operands(inst)[0]))
                }
                (Op::Load(_), _) => {}
                _ if variable(body, inst.into()) == Some(slot) || marks_lifetime() => {}
                _ => _ = variables.insert(slot, None),
            }
        }
    }
    variables
}
