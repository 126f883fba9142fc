//! The calls that the [`Machine`] knows: intrinsics, and `@echo`, which gives its argument.

use lowerdb_analysis::TypeFacts;
use lowerdb_ir::{BinaryOp, ConstantKind, Flags, Inst, Type};
use num_bigint::BigInt;

use super::lanes::{self, Lane, Undefined, small, wrapped};
use super::machine::{Lanes, Machine, each_lane};

impl Machine<'_> {
    pub(super) fn call(&mut self, inst: Inst) -> Result<Lanes, Undefined> {
        let (body, types) = (&self.function.body, self.facts.types);
        let Some(ConstantKind::Global(slot)) = self.function.pools.constant_kind(body.operands(inst)[0]) else {
            panic!()
        };
        let is_word = |part: &&str| !part.contains(|it: char| it.is_ascii_digit()) || part.contains("interleave");
        let family =
            self.symbols[slot.as_u32() as usize].split('.').skip(1).take_while(is_word).collect::<Vec<_>>().join(".");
        let mut values: Vec<_> = body.arguments(inst).iter().map(|&argument| self.get(argument)).collect();
        let (ty, first) = (body[inst].ty, self.type_of(body.arguments(inst)[0]));
        let (count, offset) =
            (self.lane_count(ty), || self.number(*body.arguments(inst).last().unwrap()).unwrap() as usize);
        Ok(match &*family {
            "" | "expect" => values.remove(0),
            "vector.reverse" => values.remove(0).into_iter().rev().collect(),
            "vector.extract" => values[0][offset()..][..count].into(),
            "vector.insert" => [&values[0][..offset()], &values[1], &values[0][offset() + values[1].len()..]].concat(),
            "vector.splice.left" => values[..2].concat()[offset()..][..count].into(),
            "vector.splice.right" => values[..2].concat()[count - offset()..][..count].into(),
            "vector.interleave2" => (0..count).map(|lane| values[lane % 2][lane / 2].clone()).collect(),
            "vector.deinterleave2" => {
                [0, 1].iter().flat_map(|&it| values[0][it..].iter().step_by(2).cloned()).collect()
            }
            "experimental.vector.compress" => {
                let mask =
                    values[1].iter().cloned().collect::<Option<Vec<_>>>().ok_or(Undefined("a mask is poison"))?;
                let kept: Vec<_> =
                    values[0].iter().zip(mask).filter(|it| it.1 != BigInt::ZERO).map(|it| it.0.clone()).collect();
                [&kept, &values[2][kept.len()..]].concat()
            }
            _ if family.starts_with("masked.") => return self.masked(inst, &family["masked.".len()..], &values),
            _ if let Some(operation) = family.strip_prefix("vector.reduce.") => {
                vec![values.concat().into_iter().reduce(|sum, lane| self.combine(operation, ty, sum, lane)).unwrap()]
            }
            _ if let Some(kind) = self.scalar(first).float => {
                let bits = self.scalar(ty).bits;
                each_lane(&values, count, &|it| Some(wrapped(lanes::float_intrinsic(&family, kind, bits, it)?, bits)))
            }
            _ => {
                let results = (0..).map_while(|index| types.member(ty, index)).collect::<Vec<_>>();
                let member = |(index, &ty): (usize, &Type)| {
                    let compute = |it: &[BigInt]| lanes::int_intrinsic(&family, self.scalar(first).bits, it);
                    each_lane(&values, values[0].len(), &|it| {
                        Some(wrapped(compute(it)?.remove(index), self.scalar(ty).bits))
                    })
                };
                if results.is_empty() {
                    member((0, &ty))
                } else {
                    results.iter().enumerate().flat_map(member).collect()
                }
            }
        })
    }

    fn combine(&self, operation: &str, ty: Type, left: Lane, right: Lane) -> Lane {
        let (bits, pair) = (self.scalar(ty).bits, [left.clone()?, right.clone()?]);
        match (BinaryOp::from_keyword(operation), self.scalar(ty).float) {
            (Some(op), Some(kind)) => Some(lanes::float_binary(op, kind, &pair[0], &pair[1])),
            (Some(op), None) => lanes::int_binary(op, Flags::empty(), bits, &left, &right).unwrap(),
            (None, Some(kind)) if operation.len() == 4 => {
                lanes::float_intrinsic(&format!("{}num", &operation[1..]), kind, bits, &pair)
            }
            (None, Some(kind)) => lanes::float_intrinsic(&operation[1..], kind, bits, &pair),
            (None, None) => Some(wrapped(lanes::int_intrinsic(operation, bits, &pair)?.remove(0), bits)),
        }
    }

    fn masked(&mut self, inst: Inst, form: &str, values: &[Lanes]) -> Result<Lanes, Undefined> {
        let stores = self.function.body[inst].ty == Type::VOID;
        let [pointers, mask, data] = if stores { [1, 2, 0] } else { [0, 1, 2] };
        let element = self.facts.types.scalar(self.type_of(self.function.body.arguments(inst)[data]));
        let (mut lanes, mut enabled) = (values[data].clone(), 0);
        for (index, lane) in lanes.iter_mut().enumerate() {
            if small(values[mask][index].as_ref().ok_or(Undefined("a mask is poison"))?) == 0 {
                continue;
            }
            let offset = match form {
                "load" | "store" => index as u64 * u64::from(self.scalar(element).bits / 8),
                "gather" | "scatter" => 0,
                _ => enabled * self.facts.flattened(element).unwrap().size,
            };
            let address = self.aligned(&values[pointers][index % values[pointers].len()], None)? + offset;
            if stores {
                self.store(element, address, std::slice::from_ref(lane))
            } else {
                *lane = self.load(element, address).remove(0)
            }
            enabled += 1;
        }
        Ok(if stores { Vec::new() } else { lanes })
    }
}
