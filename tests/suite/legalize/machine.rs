//! Runs a function on values of any type. Unlike `lli` it knows poison, and stops at undefined behaviour.

use std::collections::{BTreeSet, HashMap};

use lowerdb_analysis::TypeFacts;
use lowerdb_ir::{Align, Block, CastOp, ConstantKind, Function, Inst, InstData, Op, Type, TypeData, Value};
use num_bigint::BigInt;

use super::lanes::{self, Lane, Scalar, Undefined, small, wrapped};
use crate::support::facts::Facts;

/// The lanes of a vector, or of all the members of an aggregate.
pub(super) type Lanes = Vec<Lane>;

pub(super) struct Machine<'a> {
    pub facts: &'a Facts<'a>,
    pub function: &'a Function,
    pub symbols: &'a [String],
    /// The source may give anything where LLVM leaves the choice open, which poison stands for.
    pub is_source: bool,
    /// Bit by bit.
    pub memory: Vec<Option<bool>>,
    /// The addresses of the bytes that were read, and of those that were written.
    pub touched: [BTreeSet<u64>; 2],
    pub values: HashMap<Value, Lanes>,
}

impl Machine<'_> {
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.function.value_type(value)
    }

    pub(super) fn scalar(&self, ty: Type) -> Scalar {
        let (types, lane) = (self.facts.types, self.facts.types.scalar(ty));
        Scalar { bits: types.primitive_bits(lane).unwrap_or(64) as u32, float: types.float_kind(lane) }
    }

    fn members(&self, ty: Type) -> Option<Vec<Type>> {
        let is_aggregate = matches!(self.facts.types[ty], TypeData::Struct(_) | TypeData::Array { .. });
        is_aggregate.then(|| (0..).map_while(|index| self.facts.types.member(ty, index)).collect())
    }

    pub(super) fn lane_count(&self, ty: Type) -> usize {
        let own = || self.facts.types.shape(ty).map_or(1, |shape| shape.lanes as usize);
        self.members(ty).map_or_else(own, |members| members.iter().map(|&it| self.lane_count(it)).sum())
    }

    pub(super) fn get(&self, value: Value) -> Lanes {
        let (ty, Some(kind)) = (self.type_of(value), self.function.pools.constant_kind(value)) else {
            return self.values[&value].clone();
        };
        let lane = match kind {
            ConstantKind::Aggregate(parts) => return parts.iter().flat_map(|&part| self.get(part.into())).collect(),
            ConstantKind::Splat(lane) => self.get((*lane).into()).remove(0),
            ConstantKind::Int(integer) => Some(wrapped(integer.to_big(), self.scalar(ty).bits)),
            ConstantKind::Float([_, bits]) => Some((*bits).into()),
            ConstantKind::Zero | ConstantKind::Null => Some(BigInt::ZERO),
            _ => None,
        };
        vec![lane; self.lane_count(ty)]
    }

    pub(super) fn number(&self, value: Value) -> Option<u64> {
        self.get(value)[0].as_ref().map(small)
    }

    pub(super) fn run(&mut self) -> Result<Lanes, Undefined> {
        let body = &self.function.body;
        let (mut block, mut before) = (body.entry(), body.entry());
        for _ in 0..1_000_000 {
            let entering =
                |&phi: &Inst| (phi.into(), self.get(body.incoming(phi).find(|it| it.1 == before).unwrap().0));
            self.values.extend(body.phis(block).iter().map(entering).collect::<Vec<_>>());
            let (&last, insts) = body.block_insts(block)[body.phis(block).len()..].split_last().unwrap();
            for &inst in insts {
                let result = self.execute(inst)?;
                self.values.insert(inst.into(), result);
            }
            if body[last].op == Op::Ret {
                return Ok(body.operands(last).iter().flat_map(|&result| self.get(result)).collect());
            }
            before = block;
            block = self.target(body[last].op, body.operands(last))?;
        }
        panic!("it does not end");
    }

    fn target(&self, op: Op, operands: &[Value]) -> Result<Block, Undefined> {
        let chosen = || self.get(operands[0]).remove(0).ok_or(Undefined("a branch depends on poison"));
        let target = match op {
            Op::Br => operands[0],
            Op::CondBr => operands[2 - small(&chosen()?) as usize],
            _ => {
                let chosen = [Some(chosen()?)];
                operands[2..].chunks(2).find(|case| self.get(case[0]) == chosen).map_or(operands[1], |case| case[1])
            }
        };
        Ok(target.as_block().unwrap())
    }

    fn execute(&mut self, inst: Inst) -> Result<Lanes, Undefined> {
        let (InstData { op, ty, .. }, operands) = (self.function.body[inst], self.function.body.operands(inst));
        if let Op::Call(_) = op {
            return self.call(inst);
        }
        let mut values: Vec<_> = operands.iter().map(|&operand| self.get(operand)).collect();
        let (from, to, count) = (self.scalar(self.type_of(operands[0])), self.scalar(ty), self.lane_count(ty));
        let each = |compute: &dyn Fn(&[BigInt]) -> Lane| each_lane(&values, count, compute);
        let index =
            |operand: usize| self.number(operands[operand]).map(|it| it as usize).filter(|&it| it < values[0].len());
        Ok(match op {
            Op::Binary(op, _) if let Some(kind) = to.float => {
                each(&|it| Some(lanes::float_binary(op, kind, &it[0], &it[1])))
            }
            Op::Binary(op, flags) => {
                let pairs = values[0].iter().zip(&values[1]);
                return pairs.map(|(left, right)| lanes::int_binary(op, flags, to.bits, left, right)).collect();
            }
            Op::FNeg(_) => each(&|it| Some(&it[0] ^ (BigInt::from(1) << (to.bits - 1)))),
            Op::ICmp(predicate, _) => each(&|it| Some(lanes::int_compare(predicate, from.bits, &it[0], &it[1]).into())),
            Op::FCmp(predicate, _) => {
                each(&|it| Some(lanes::float_compare(predicate, from.float?, &it[0], &it[1]).into()))
            }
            Op::Cast(CastOp::Bitcast, _) => from_bits(&to_bits(&values[0], from.bits), to.bits),
            Op::Cast(op, flags) => each(&|it| {
                // A NaN may keep its payload or not.
                let is_open = from.float.zip(to.float).is_some_and(|(kind, _)| lanes::as_f64(kind, &it[0]).is_nan());
                lanes::cast(op, flags, from, to, &it[0]).filter(|_| !(self.is_source && is_open))
            }),
            Op::Select(_) => {
                let pick =
                    |lane: usize| values[2 - small(values[0][lane % values[0].len()].as_ref()?) as usize][lane].clone();
                (0..count).map(pick).collect()
            }
            Op::Freeze if self.is_source => values.remove(0),
            Op::Freeze => {
                let anything = wrapped(BigInt::from(0xa5c3_96e1_5a3c_691e_u64), to.bits);
                values[0].iter().map(|lane| lane.clone().or(Some(anything.clone()))).collect()
            }
            Op::ExtractElement => vec![index(1).and_then(|lane| values[0][lane].clone())],
            Op::InsertElement => {
                let lane = |lane: usize| if index(2)? == lane { values[1][0].clone() } else { values[0][lane].clone() };
                (0..count).map(lane).collect()
            }
            Op::ShuffleVector => {
                let both = values[..2].concat();
                values[2].iter().map(|lane| both[small(lane.as_ref()?) as usize].clone()).collect()
            }
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                let (mut member, mut start) = (self.type_of(operands[0]), 0);
                for &index in &self.function.body.paths[path] {
                    let members = self.members(member).unwrap();
                    start += members[..index as usize].iter().map(|&it| self.lane_count(it)).sum::<usize>();
                    member = members[index as usize];
                }
                let (mut whole, lanes) = (values.remove(0), start..start + self.lane_count(member));
                let taken = whole.splice(lanes, values.concat()).collect();
                if values.is_empty() { taken } else { whole }
            }
            Op::GetElementPtr { source, .. } => each(&|it| Some(wrapped(self.address(source, operands, it), 64))),
            Op::Load(access) => self.load(ty, self.aligned(&values[0][0], access.align)?),
            Op::Store(access) => {
                self.store(self.type_of(operands[0]), self.aligned(&values[1][0], access.align)?, &values[0]);
                Vec::new()
            }
            _ => panic!("cannot run `{}`", op.keyword()),
        })
    }

    fn offset(&self, aggregate: Type, index: usize) -> u64 {
        match self.facts.types[aggregate] {
            TypeData::Array { element, .. } => self.facts.flattened(element).unwrap().size * index as u64,
            _ => self.facts.flattened(aggregate).unwrap().field_offsets[index],
        }
    }

    fn address(&self, mut ty: Type, operands: &[Value], lanes: &[BigInt]) -> BigInt {
        let first = lanes::read(&lanes[1], self.scalar(self.type_of(operands[1])).bits, true);
        let mut address = &lanes[0] + first * self.facts.flattened(ty).unwrap().size;
        for index in lanes[2..].iter().map(small) {
            address += self.offset(ty, index as usize);
            ty = self.facts.types.member(ty, index).unwrap();
        }
        address
    }

    pub(super) fn aligned(&self, pointer: &Lane, align: Option<Align>) -> Result<u64, Undefined> {
        let address = pointer.as_ref().map(small).filter(|&address| address < self.memory.len() as u64 / 8);
        address.filter(|address| address % align.map_or(1, Align::bytes) == 0).ok_or(Undefined("an address is bad"))
    }

    pub(super) fn load(&mut self, ty: Type, address: u64) -> Lanes {
        if let Some(members) = self.members(ty) {
            return members
                .iter()
                .zip(0..)
                .flat_map(|(&it, index)| self.load(it, address + self.offset(ty, index)))
                .collect();
        }
        let size = self.lane_count(ty) * self.scalar(ty).bits as usize;
        self.touched[0].extend(address..address + size.div_ceil(8) as u64);
        from_bits(&self.memory[8 * address as usize..][..size], self.scalar(ty).bits)
    }

    pub(super) fn store(&mut self, ty: Type, address: u64, mut value: &[Lane]) {
        if let Some(members) = self.members(ty) {
            for (index, member) in members.into_iter().enumerate() {
                let own = value.split_off(..self.lane_count(member)).unwrap();
                self.store(member, address + self.offset(ty, index), own);
            }
            return;
        }
        // What fills the last byte is left open.
        let mut bits = to_bits(value, self.scalar(ty).bits);
        bits.resize(bits.len().next_multiple_of(8), None);
        self.touched[1].extend(address..address + bits.len() as u64 / 8);
        self.memory[8 * address as usize..][..bits.len()].copy_from_slice(&bits);
    }
}

/// A scalar operand goes to every lane, and poison in any operand gives poison.
pub(super) fn each_lane(operands: &[Lanes], count: usize, compute: &dyn Fn(&[BigInt]) -> Lane) -> Lanes {
    let arguments = |lane: usize| operands.iter().map(|it| it[lane % it.len()].clone()).collect::<Option<Vec<_>>>();
    (0..count).map(|lane| compute(&arguments(lane)?)).collect()
}

fn to_bits(lanes: &[Lane], width: u32) -> Vec<Option<bool>> {
    lanes.iter().flat_map(|lane| (0..width.into()).map(move |bit| Some(lane.as_ref()?.bit(bit)))).collect()
}

fn from_bits(bits: &[Option<bool>], width: u32) -> Lanes {
    let lane = |bits: &[Option<bool>]| {
        let mut value = BigInt::ZERO;
        bits.iter().zip(0..).try_for_each(|(bit, place)| bit.map(|bit| value.set_bit(place, bit)))?;
        Some(value)
    };
    bits.chunks(width as usize).map(lane).collect()
}
