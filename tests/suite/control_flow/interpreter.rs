//! Runs one thread through a function of integers. Poison is tracked, and may reach neither a branch nor a call.

use cranelift_entity::SecondaryMap;
use lowerdb_analysis::Cycles;
use lowerdb_ir::{BinaryOp, Block, Cfg, Dominators, Function, Inst, IntPredicate, Op, Type, Types, Value, ValueKind};

use crate::support::alone;

/// A run is cut off after so many calls of `@emit`, or after so many blocks without one.
const MAX_EMITTED: usize = 60;
const MAX_SILENT_BLOCKS: usize = 2000;

pub(crate) struct Program {
    pub function: Function,
    cycles: Cycles,
}

#[derive(Debug, PartialEq)]
pub(super) struct Trace {
    /// The arguments of each call, and the iterations in which it is made. Threads make it together if those agree.
    emitted: Vec<([u32; 2], Vec<u32>)>,
    end: End,
}

#[derive(Debug, PartialEq)]
enum End {
    Returned(u32),
    Trapped,
    CutOff,
}

/// An instruction with its value, or a block with the number of the one that it branches to.
pub(super) struct Step<'a> {
    pub subject: Value,
    pub value: u32,
    /// How often the thread has passed the header of each cycle that it is in.
    pub iterations: &'a [u32],
}

impl Trace {
    /// Anything may follow where the source reaches `unreachable`.
    pub(super) fn allows(&self, other: &Self) -> bool {
        self == other || self.end == End::Trapped && other.emitted.starts_with(&self.emitted)
    }

    /// Of the calls and then the result, if it returns.
    pub(super) fn digest(&self) -> Option<u32> {
        let End::Returned(result) = self.end else { return None };
        let numbers = self.emitted.iter().flat_map(|(arguments, _)| *arguments).chain([0, result]);
        Some(numbers.fold(0, |digest: u32, number| digest.wrapping_mul(31).wrapping_add(number)))
    }

    pub(super) fn without_iterations(mut self) -> Self {
        self.emitted.iter_mut().for_each(|(_, iterations)| iterations.clear());
        self
    }
}

impl Program {
    pub(crate) fn parse(text: &str) -> Self {
        let function = alone::parse(text, &Types::default());
        let cfg = Cfg::of(&function.body);
        Self { cycles: Cycles::of(&cfg, &Dominators::of(&cfg)), function }
    }

    pub(super) fn is_reducible(&self) -> bool {
        self.cycles.all().all(|cycle| self.cycles.is_reducible(cycle))
    }

    pub(super) fn run(&self, seed: u32, thread: u32, mut observe: impl FnMut(Step)) -> Trace {
        let (Function { body, pools, .. }, cycles) = (&self.function, &self.cycles);
        let (mut results, mut counts) = (SecondaryMap::<Inst, Option<u32>>::new(), SecondaryMap::new());
        let (mut block, mut previous, mut emitted, mut silent) = (body.entry(), body.entry(), Vec::new(), 0);
        while emitted.len() < MAX_EMITTED && silent < MAX_SILENT_BLOCKS {
            cycles.around(block).filter(|&it| !cycles.contains(it, previous)).for_each(|it| counts[it] = 0);
            cycles.headed_by(block).inspect(|&it| counts[it] += 1);
            let iterations: Vec<_> = cycles.around(block).map(|it| counts[it]).collect();
            let read = |results: &SecondaryMap<_, _>, value: Value| match value.kind() {
                ValueKind::Inst(inst) => results[inst],
                ValueKind::Param(_) => Some(seed.wrapping_mul(0x9e37_79b9)),
                ValueKind::Block(block) => Some(block.as_u32()),
                ValueKind::Constant(_) if self.function.value_type(value) == Type::I1 => {
                    Some(pools.integer(value)?.low_bits(1) as u32)
                }
                ValueKind::Constant(_) => Some(pools.integer(value)?.low_bits(32) as u32),
            };
            let input = |&phi: &Inst| read(&results, body.incoming(phi).find(|it| it.1 == previous).unwrap().0);
            let mut inputs = body.phis(block).iter().map(input).collect::<Vec<_>>().into_iter();
            for &inst in body.block_insts(block) {
                let operands: Vec<_> = body.operands(inst).iter().map(|&it| read(&results, it)).collect();
                let defined = |index: usize| operands[index].expect("poison has an effect");
                results[inst] = match body[inst].op {
                    Op::Phi(_) => inputs.next().unwrap(),
                    Op::Call(_) if operands.len() == 1 => Some(thread),
                    Op::Call(_) => {
                        emitted.push(([defined(1), defined(2)], iterations.clone()));
                        silent = 0;
                        None
                    }
                    Op::Ret => return Trace { end: End::Returned(defined(0)), emitted },
                    Op::Unreachable => return Trace { end: End::Trapped, emitted },
                    Op::Br => Some(defined(0)),
                    Op::CondBr => Some(defined(if defined(0) == 1 { 1 } else { 2 })),
                    Op::Switch => {
                        let case = (2..operands.len()).step_by(2).find(|&case| defined(case) == defined(0));
                        Some(defined(case.map_or(1, |case| case + 1)))
                    }
                    Op::Select(_) => operands[0].and_then(|condition| operands[if condition == 1 { 1 } else { 2 }]),
                    op => operands[0].zip(operands[1]).map(|(left, right)| compute(op, left, right)),
                };
                let subject = if body[inst].op.is_terminator() { block.into() } else { inst.into() };
                results[inst].inspect(|&value| observe(Step { subject, value, iterations: &iterations }));
            }
            (previous, block) = (block, Block::from_u32(results[body.terminator(block).unwrap()].unwrap()));
            silent += 1;
        }
        Trace { emitted, end: End::CutOff }
    }
}

fn compute(op: Op, left: u32, right: u32) -> u32 {
    match op {
        Op::Binary(BinaryOp::Add, _) => left.wrapping_add(right),
        Op::Binary(BinaryOp::Sub, _) => left.wrapping_sub(right),
        Op::Binary(BinaryOp::Mul, _) => left.wrapping_mul(right),
        Op::Binary(BinaryOp::URem, _) => left % right,
        Op::Binary(BinaryOp::Or, _) => left | right,
        Op::Binary(BinaryOp::Xor, _) => left ^ right,
        Op::ICmp(IntPredicate::Eq, _) => (left == right).into(),
        Op::ICmp(IntPredicate::Ule, _) => (left <= right).into(),
        Op::ICmp(IntPredicate::Slt, _) => ((left as i32) < right as i32).into(),
        Op::ICmp(IntPredicate::Sle, _) => (left as i32 <= right as i32).into(),
        _ => panic!("cannot run {op:?}"),
    }
}
