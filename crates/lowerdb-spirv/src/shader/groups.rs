//! What a group does together. Vulkan has instructions for a sub-group; a work-group goes through local memory.

use rspirv::spirv::{BuiltIn, Capability, GlslStd450Op as Glsl, GroupOperation, Op, Scope, StorageClass};
use serde::{Deserialize, Serialize};

use super::expr::Expr;
use super::provided::{Provided, Routine};
use super::{LOCAL_TAG, first, values};
use crate::code::{Word, words};
use crate::needs::Need;
use crate::writer::{Refused, Sign, Ty, Val, Writer};

const CELL_BYTES: u64 = 8;

const ARITHMETIC: [(Op, Op); 8] = [
    (Op::GroupIAdd, Op::GroupNonUniformIAdd),
    (Op::GroupFAdd, Op::GroupNonUniformFAdd),
    (Op::GroupFMin, Op::GroupNonUniformFMin),
    (Op::GroupUMin, Op::GroupNonUniformUMin),
    (Op::GroupSMin, Op::GroupNonUniformSMin),
    (Op::GroupFMax, Op::GroupNonUniformFMax),
    (Op::GroupUMax, Op::GroupNonUniformUMax),
    (Op::GroupSMax, Op::GroupNonUniformSMax),
];

/// An operation of a whole work-group on a scalar. Each work-item has a cell for it at the end of local memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Collective {
    /// The numbers of an [`Op`] and of a [`GroupOperation`].
    op: u32,
    operation: u32,
    ty: Ty,
}

impl Writer {
    /// The first operand is the group.
    pub(super) fn group_op(&mut self, op: Op, ty: Ty, operands: &[Word]) -> Val {
        let (given, operation) = (values(operands), operands.iter().find_map(|word| word.literal()));
        let is_subgroup = self.is_subgroup(given[0]);
        let collective =
            |op: Op, ty: Ty| Routine::Collective(Collective { op: op as u32, operation: operation.unwrap_or(0), ty });
        match op {
            Op::GroupAsyncCopy if !is_subgroup => self.copy_together(first(&operands[1..])),
            _ if is_subgroup && op != Op::GroupAsyncCopy => self.subgroup_op(op, ty, operands),
            Op::GroupAll | Op::GroupAny => {
                let (op, word) = (if op == Op::GroupAll { Op::GroupUMin } else { Op::GroupUMax }, Ty::I32);
                let own = self.resize(given[1], word, Sign::Unsigned);
                let all = self.call_routine(collective(op, word), word, &[own]);
                self.compare_with(Op::INotEqual, all, 0)
            }
            Op::GroupBroadcast => {
                let source = (0..given[2].ty.lanes()).rev().fold(self.zero(Ty::I64), |outer, axis| {
                    let parts = [outer, self.launch_value(BuiltIn::WorkgroupSize, axis), self.lane(given[2], axis)];
                    self.compute(parts, |[outer, size, id]| outer * size + id.resized(Ty::I64))
                });
                self.by_lanes(ty, |w, lane| {
                    let own = w.lane(given[1], lane);
                    let own = w.compute([own], |[it]| if ty.is_bool() { it } else { it.bits() }.resized(Ty::I64));
                    let shared = w.call_routine(collective(op, Ty::I64), Ty::I64, &[own, source]);
                    w.compute([shared], |[it]| it.resized(if ty.is_bool() { ty } else { ty.as_int() }).cast(ty))
                })
            }
            _ if ARITHMETIC.iter().any(|it| it.0 == op) => self.by_lanes(ty, |w, lane| {
                let own = w.lane(given[1], lane);
                w.call_routine(collective(op, own.ty), own.ty, &[own])
            }),
            _ => {
                self.report(Refused(Some(format!("Vulkan has no `Op{op:?}` for a group of this kind"))));
                self.undef(ty)
            }
        }
    }

    fn subgroup_op(&mut self, op: Op, ty: Ty, operands: &[Word]) -> Val {
        let given = values(operands);
        if given.get(1).is_some_and(|value| !value.ty.is_bool() && value.ty.bits() != 32) {
            self.need(Need::SubgroupExtendedTypes);
        }
        let source = match op {
            Op::GroupBroadcast | Op::GroupNonUniformBroadcast => self.lane(given[2], 0),
            Op::GroupNonUniformRotateKHR => {
                let own = self.launch_value(BuiltIn::SubgroupLocalInvocationId, 0);
                let size = given.get(3).copied().unwrap_or_else(|| self.launch_value(BuiltIn::SubgroupMaxSize, 0));
                self.compute([own, given[2], size], |[own, by, size]| {
                    let within = size.resized(Ty::I32) - 1;
                    (own + by.resized(Ty::I32)) & within | own & !within
                })
            }
            _ => {
                let arithmetic = ARITHMETIC.iter().find(|it| it.0 == op).map(|it| it.1);
                arithmetic.inspect(|_| self.need(Capability::GroupNonUniformArithmetic));
                let op = match op {
                    Op::GroupAll => Op::GroupNonUniformAll,
                    Op::GroupAny => Op::GroupNonUniformAny,
                    _ => arithmetic.unwrap_or(op),
                };
                return self.plain_op(op, ty, operands.iter().copied());
            }
        };
        let source = self.resize(source, Ty::I32, Sign::Unsigned);
        self.plain_op(Op::GroupNonUniformShuffle, ty, words![given[0], given[1], source])
    }

    /// Each work-item copies its share at once, so waiting for the event is a barrier.
    fn copy_together(&mut self, [to, from, count, stride, event]: [Val; 5]) -> Val {
        let (class, element) = self.as_pointer(to.ty).expect("the form has pointers");
        let ty = if element.lanes() == 3 { element.with_lanes(4) } else { element }.as_int();
        let bounds = [self.launch_value(BuiltIn::LocalInvocationIndex, 0), count, self.group_items()];
        self.count(bounds, |w, index| {
            let strided = w.binary(Op::IMul, index, stride);
            let [to_index, from_index] =
                if class == StorageClass::Workgroup { [index, strided] } else { [strided, index] };
            let (to, from) = (w.step(to, to_index, false), w.step(from, from_index, false));
            let value = w.load(ty, from, None, false);
            w.store(value, to, None, false);
        });
        event
    }

    /// Each work-item has one in each row. The rows lie at the end of local memory, the first last.
    pub(super) fn cell(&mut self, item: Val, row: u64) -> Val {
        self.fragment.cell_bytes = self.fragment.cell_bytes.max((row + 1) * CELL_BYTES);
        let parts = [Val { id: self.provided(Provided::LocalWordCount), ty: Ty::I32 }, self.group_items(), item];
        let address = self.compute(parts, |[words, items, item]| {
            words.resized(Ty::I64) * 4 - (items * (row + 1) - item) * CELL_BYTES + LOCAL_TAG
        });
        self.pointing(address, StorageClass::Workgroup)
    }

    /// Every work-item gives a value, and gets that of another.
    fn exchange(&mut self, value: Val, source: Val) -> Val {
        let (own, group) = (self.launch_value(BuiltIn::LocalInvocationIndex, 0), self.u32(Scope::Workgroup as u32));
        // Warps have the first row.
        let row = u64::from(self.setting.warp_lanes > 0);
        let [own, source] = [own, source].map(|item| self.cell(item, row));
        self.store(value, own, Some(4), false);
        self.meet(group);
        let found = self.load(value.ty, source, Some(4), false);
        self.meet(group);
        found
    }
}

impl Collective {
    /// Gives its name.
    pub(super) fn write(self, w: &mut Writer) -> String {
        let (op, ty) = (Op::from_u32(self.op).expect("it was made from one"), self.ty);
        if op == Op::GroupBroadcast {
            w.routine(ty, [ty, Ty::I64], |w, [value, source]| w.exchange(value, source));
        } else {
            w.routine(ty, [ty], |w, [value]| {
                let parts = [value, w.launch_value(BuiltIn::LocalInvocationIndex, 0), w.group_items()];
                w.compute(parts, |[value, own, items]| self.scan(op, value, own, items))
            });
        }
        format!("{op:?}.{}.{ty}", self.operation)
    }

    /// Each round doubles the span of earlier work-items that a value covers.
    fn scan<'a>(self, op: Op, value: Expr<'a>, own: Expr<'a>, items: Expr<'a>) -> Expr<'a> {
        let from = |value: Expr<'a>, item: Expr<'a>| value.write(|w| w.exchange(value.val, item.val));
        let [inclusive, _] = Expr::repeat([value, own.like(1)], |[value, span]| {
            let earlier = from(value, (own - span).max(0));
            let combined = match op {
                Op::GroupIAdd | Op::GroupFAdd => earlier + value,
                Op::GroupFMin | Op::GroupSMin => earlier.min(value),
                Op::GroupFMax | Op::GroupSMax => earlier.max(value),
                _ => earlier.glsl(if op == Op::GroupUMin { Glsl::UMin } else { Glsl::UMax }, &[value]),
            };
            let next = span << 1;
            ([value.unless(own.ge(span), combined), next], next.lt(items))
        });
        match GroupOperation::from_u32(self.operation) {
            Some(GroupOperation::InclusiveScan) => inclusive,
            Some(GroupOperation::ExclusiveScan) => {
                let sign = 1u64 << (self.ty.bits() - 1);
                let identity = match op {
                    Op::GroupFMin => value.format().infinity(),
                    Op::GroupFMax => value.format().infinity() | sign,
                    Op::GroupSMin => sign - 1,
                    Op::GroupSMax => sign,
                    Op::GroupUMin => u64::MAX,
                    _ => 0,
                };
                from(inclusive, (own - 1).max(0)).unless(own.equals(0), value.write(|w| w.int(self.ty, identity)))
            }
            _ => from(inclusive, items - 1),
        }
    }
}
