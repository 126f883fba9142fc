//! Runs a function on bytes, under any data layout. It checks each promise that an access or an operation makes.

use std::collections::HashMap;
use std::ops::Range;

use lowerdb_analysis::TypeFacts;
use lowerdb_ir::{
    Access, BinaryOp, CastOp, ConstantKind, Flags, Function, Inst, IntPredicate, Op, Type, TypeData, Value,
};

use super::program::{INDEX, Program, STRETCH};
use crate::support::facts::Facts;

/// The lowest byte first.
type Bytes = Vec<u8>;

/// The bytes that were read and written, one by one, and whether that was volatile.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Touched {
    read: Vec<(u64, bool)>,
    written: Vec<(u64, bool)>,
}

pub(super) struct Machine<'a> {
    facts: &'a Facts<'a>,
    function: &'a Function,
    values: HashMap<Value, Bytes>,
    pub memory: Bytes,
    pub touched: Touched,
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn span(start: u64, length: u64) -> Range<usize> {
    start as usize..(start + length) as usize
}

impl<'a> Machine<'a> {
    pub(super) fn run(facts: &'a Facts, function: &'a Function, program: &Program, count: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(count);
        let memory = (0..4 * STRETCH).map(|_| random.u8(..)).collect();
        let mut machine = Self { facts, function, values: HashMap::new(), memory, touched: Touched::default() };
        let (body, [locals @ .., a, b]) = (&function.body, program.addresses);
        for (param, value) in body.params.keys().zip([a, b, count, INDEX, 0xc3]) {
            machine.values.insert(param.into(), machine.encode(body.params[param].ty, value));
        }
        let (mut block, mut previous, mut locals) = (body.entry(), body.entry(), locals.into_iter());
        loop {
            for &inst in body.block_insts(block) {
                let (operands, ty) = (body.operands(inst), body[inst].ty);
                let result = match body[inst].op {
                    Op::Ret => {
                        machine.touched.read.sort_unstable();
                        machine.touched.written.sort_unstable();
                        return machine;
                    }
                    Op::Br | Op::CondBr => {
                        let edge = if operands.len() == 1 { 0 } else { 2 - machine.unsigned(operands[0]) as usize };
                        (previous, block) = (block, operands[edge].as_block().unwrap());
                        continue;
                    }
                    Op::Phi(_) => machine.bytes(body.incoming(inst).find(|it| it.1 == previous).unwrap().0),
                    Op::Alloca { .. } => machine.encode(ty, locals.next().unwrap()),
                    _ => machine.execute(inst),
                };
                machine.values.insert(inst.into(), result);
            }
        }
    }

    fn size(&self, ty: Type) -> u64 {
        self.facts.layout.footprint(self.facts.types, ty).unwrap().size
    }

    fn encode(&self, ty: Type, value: u64) -> Bytes {
        value.to_le_bytes().into_iter().chain(std::iter::repeat(0)).take(self.size(ty) as usize).collect()
    }

    fn bytes(&self, value: Value) -> Bytes {
        let ty = self.function.value_type(value);
        match self.function.pools.constant_kind(value) {
            None => self.values[&value].clone(),
            Some(ConstantKind::Int(_)) if ty == Type::I1 => {
                vec![self.function.pools.integer(value).unwrap().low_bits(1) as u8]
            }
            Some(ConstantKind::Int(integer)) => self.encode(ty, integer.low_bits(64) as u64),
            Some(ConstantKind::Float([_, bits])) => self.encode(ty, *bits),
            Some(ConstantKind::Null | ConstantKind::Zero | ConstantKind::Poison) => self.encode(ty, 0),
            Some(ConstantKind::Splat(lane)) => self.splat(ty, (*lane).into()),
            Some(kind) => panic!("cannot read {kind:?}"),
        }
    }

    fn splat(&self, ty: Type, lane: Value) -> Bytes {
        self.bytes(lane).repeat(self.facts.types.shape(ty).unwrap().lanes as usize)
    }

    fn unsigned(&self, value: Value) -> u64 {
        number(&self.bytes(value))
    }

    fn signed(&self, value: Value) -> i64 {
        let unused = 64 - 8 * self.size(self.function.value_type(value));
        (self.unsigned(value) << unused) as i64 >> unused
    }

    fn execute(&mut self, inst: Inst) -> Bytes {
        let body = &self.function.body;
        let (op, ty, operands) = (body[inst].op, body[inst].ty, body.operands(inst));
        let value = match (op, operands) {
            (Op::Load(access), &[pointer]) => {
                let bytes = self.access(pointer, ty, access);
                return self.read(bytes, access.volatile);
            }
            (Op::Store(access), &[value, pointer]) => {
                let bytes = self.access(pointer, self.function.value_type(value), access);
                return self.write(bytes.start, self.bytes(value), access.volatile);
            }
            (Op::Call(_), &[_, to, from, length, volatile]) => {
                let (length, is_volatile) = (self.unsigned(length), self.unsigned(volatile) == 1);
                let bytes = match self.function.value_type(from) {
                    Type::I8 => self.bytes(from).repeat(length as usize),
                    _ => self.read(span(self.unsigned(from), length), is_volatile),
                };
                return self.write(self.unsigned(to) as usize, bytes, is_volatile);
            }
            (Op::InsertElement, &[_, lane, _]) => return self.splat(ty, lane),
            (Op::ShuffleVector, &[splat, ..]) => return self.bytes(splat),
            (Op::GetElementPtr { source, .. }, _) => self.address(source, operands),
            (Op::Cast(CastOp::SExt, _), &[from]) => self.signed(from) as u64,
            (Op::Cast(..), &[from]) => self.unsigned(from),
            (Op::Binary(op, flags), &[left, right]) => self.binary(op, flags, left, right),
            (Op::ICmp(predicate, _), &[left, right]) => u64::from(match predicate {
                IntPredicate::Ne => self.unsigned(left) != self.unsigned(right),
                IntPredicate::Ugt => self.unsigned(left) > self.unsigned(right),
                IntPredicate::Ult => self.unsigned(left) < self.unsigned(right),
                IntPredicate::Sgt => self.signed(left) > self.signed(right),
                _ => panic!("cannot compare by {predicate}"),
            }),
            _ => panic!("cannot run {op:?}"),
        };
        self.encode(ty, value)
    }

    fn binary(&self, op: BinaryOp, flags: Flags, left: Value, right: Value) -> u64 {
        let limit = 1 << (8 * self.size(self.function.value_type(left)));
        let [left, right] = [left, right].map(|it| i128::from(self.unsigned(it)));
        let exact = match op {
            BinaryOp::Add => left + right,
            BinaryOp::Sub => left - right,
            BinaryOp::Mul => left.wrapping_mul(right),
            BinaryOp::URem => left % right,
            BinaryOp::And => left & right,
            _ => panic!("cannot run {op}"),
        };
        assert!(!flags.contains(Flags::NUW) || (0..limit).contains(&exact), "`{op} nuw` wraps");
        exact as u64
    }

    fn address(&self, mut ty: Type, operands: &[Value]) -> u64 {
        let flat = |ty| self.facts.flattened(ty).unwrap();
        let mut address =
            self.unsigned(operands[0]).wrapping_add_signed(self.signed(operands[1]) * flat(ty).size as i64);
        for index in operands[2..].iter().map(|&it| self.unsigned(it)) {
            (address, ty) = match self.facts.types[ty] {
                TypeData::Array { element, .. } => (address + index * flat(element).size, element),
                _ => (address + flat(ty).field_offsets[index as usize], self.facts.types.member(ty, index).unwrap()),
            };
        }
        address
    }

    fn access(&self, pointer: Value, ty: Type, access: Access) -> Range<usize> {
        let (types, address) = (self.facts.types, self.unsigned(pointer));
        assert!(address.is_multiple_of(access.align.unwrap().bytes()), "{address} does not have {access:?}");
        let bits = types.primitive_bits(types.scalar(ty));
        assert!(bits.is_none_or(|bits| bits.is_multiple_of(8)), "`{}` drops bits", types.display(ty));
        span(address, self.size(ty))
    }

    fn read(&mut self, bytes: Range<usize>, is_volatile: bool) -> Bytes {
        self.touched.read.extend(bytes.clone().map(|at| (at as u64, is_volatile)));
        self.memory[bytes].to_vec()
    }

    fn write(&mut self, start: usize, bytes: Bytes, is_volatile: bool) -> Bytes {
        self.touched.written.extend((start..start + bytes.len()).map(|at| (at as u64, is_volatile)));
        self.memory[start..][..bytes.len()].copy_from_slice(&bytes);
        Bytes::new()
    }
}
