//! Atomics and barriers under Vulkan's memory model, in which scopes and orders are constants.

use rspirv::spirv::{Capability, GlslStd450Op as Glsl, MemorySemantics as Semantics, Op, Scope, StorageClass};

use super::provided::Routine;
use crate::needs::Need;
use crate::writer::{LOCAL_AND_GLOBAL, Refused, Ty, Val, Vals, Writer};

const ORDERS_BOTH: Semantics = Semantics::ACQUIRE_RELEASE.union(Semantics::SEQUENTIALLY_CONSISTENT);
const ALL_MEMORY: Semantics = Semantics::WORKGROUP_MEMORY.union(Semantics::UNIFORM_MEMORY);

impl Writer {
    /// One that is chosen at run time is the strongest.
    fn stated(&self, semantics: Val) -> Semantics {
        self.known(semantics).map_or(Semantics::all(), |bits| Semantics::from_bits_truncate(bits as u32))
    }

    fn ordered(&mut self, stated: Semantics, memory: Semantics, [reads, writes]: [bool; 2]) -> Val {
        let acquires = reads && stated.intersects(ORDERS_BOTH | Semantics::ACQUIRE);
        let releases = writes && stated.intersects(ORDERS_BOTH | Semantics::RELEASE);
        let semantics = match (acquires, releases) {
            _ if memory.is_empty() => Semantics::RELAXED,
            (true, true) => memory | Semantics::ACQUIRE_RELEASE | Semantics::MAKE_VISIBLE | Semantics::MAKE_AVAILABLE,
            (true, false) => memory | Semantics::ACQUIRE | Semantics::MAKE_VISIBLE,
            (false, true) => memory | Semantics::RELEASE | Semantics::MAKE_AVAILABLE,
            (false, false) => Semantics::RELAXED,
        };
        self.u32(semantics.bits())
    }

    /// A launch runs on one queue, so the queue's family is as wide as the device, and needs no further feature.
    fn memory_scope(&mut self, scope: Val) -> Val {
        let is_narrow = self.known(scope).is_some_and(|it| it >= Scope::Workgroup as u64);
        self.u32(if is_narrow { Scope::Workgroup } else { Scope::QueueFamily } as u32)
    }

    /// The operands end in a memory scope and semantics. One before them is the group that meets.
    pub(super) fn shader_barrier(&mut self, operands: &[Val]) -> Val {
        let (group, &[scope, semantics]) = operands.split_last_chunk().expect("a barrier has a scope and semantics");
        let (stated, mut memory) = (self.stated(semantics), Semantics::empty());
        memory.set(
            Semantics::WORKGROUP_MEMORY,
            stated.intersects(Semantics::WORKGROUP_MEMORY | Semantics::SUBGROUP_MEMORY),
        );
        memory.set(Semantics::UNIFORM_MEMORY, stated.contains(Semantics::CROSS_WORKGROUP_MEMORY));
        let (scope, semantics) = (self.memory_scope(scope), self.ordered(stated, memory, [true; 2]));
        match *group {
            [group] if self.dialect.is_vendors() && !self.is_subgroup(group) => {
                self.call_routine(Routine::Barrier, Ty::VOID, &[])
            }
            [group] => {
                self.is_subgroup(group);
                self.plain_effect(Op::ControlBarrier, [group, scope, semantics])
            }
            _ if self.is_zero(semantics) => Val::NOTHING,
            _ => self.plain_effect(Op::MemoryBarrier, [scope, semantics]),
        }
    }

    /// Anything but a work-group or a sub-group is refused.
    pub(super) fn is_subgroup(&mut self, group: Val) -> bool {
        match self.known(group).and_then(|it| Scope::from_u32(it as u32)) {
            Some(Scope::Workgroup) => return false,
            Some(Scope::Subgroup) => self.need(Capability::GroupNonUniform),
            _ => self.report(Refused(Some("in Vulkan only a work-group or a sub-group can meet".to_owned()))),
        }
        true
    }

    /// A barrier for all memory.
    pub(super) fn meet(&mut self, group: Val) -> Val {
        let semantics = self.u32((ORDERS_BOTH | LOCAL_AND_GLOBAL).bits());
        self.shader_barrier(&[group, group, semantics])
    }

    pub(super) fn shader_atomic(&mut self, op: Op, result: Ty, operands: &[Val]) -> Val {
        let (&[pointer, scope, semantics], rest) = operands.split_first_chunk().expect("each has these three");
        let (op, rest): (_, Vals) = match op {
            Op::AtomicFlagTestAndSet => (Op::AtomicExchange, [self.u32(1)][..].into()),
            Op::AtomicFlagClear => (Op::AtomicStore, [self.u32(0)][..].into()),
            Op::AtomicIIncrement => (Op::AtomicIAdd, [self.int(result, 1)][..].into()),
            Op::AtomicIDecrement => (Op::AtomicISub, [self.int(result, 1)][..].into()),
            _ => (op, rest.into()),
        };
        let (failure, values) = rest.split_at(usize::from(op == Op::AtomicCompareExchange));
        let values: Vals = values.iter().map(|&it| self.bitcast(it, it.ty.as_int())).collect();
        let ty = values.first().map_or(result.as_int(), |value| value.ty);
        let on_failure = failure.first().map(|&it| self.stated(it));
        // Vulkan wants success to acquire if failure does.
        let acquired =
            on_failure.filter(|it| it.intersects(ORDERS_BOTH | Semantics::ACQUIRE)).map(|_| Semantics::ACQUIRE);
        let stated = self.stated(semantics) | acquired.unwrap_or(Semantics::RELAXED);
        let mut rest: Vals = [self.memory_scope(scope)][..].into();
        rest.push(self.ordered(stated, ALL_MEMORY, [op != Op::AtomicStore, op != Op::AtomicLoad]));
        rest.extend(on_failure.map(|it| self.ordered(it, ALL_MEMORY, [true, false])));
        rest.extend_from_slice(&values);
        let access = |w: &mut Self, pointer: Val| match w.class_of(pointer) {
            StorageClass::Function => w.unshared_atomic(op, ty, pointer, &values),
            class => {
                if ty == Ty::I64 {
                    w.need(if class == StorageClass::Workgroup {
                        Need::LocalLongAtomics
                    } else {
                        Need::GlobalLongAtomics
                    });
                }
                let operands = [w.physical(pointer, ty)].into_iter().chain(rest.iter().copied());
                if op == Op::AtomicStore { w.plain_effect(op, operands) } else { w.plain_op(op, ty, operands) }
            }
        };
        let is_generic = self.class_of(pointer) == StorageClass::Generic;
        let old = if is_generic { self.dispatch(pointer, access) } else { access(self, pointer) };
        match result {
            Ty::VOID => Val::NOTHING,
            Ty::BOOL => self.compare_with(Op::INotEqual, old, 0),
            _ => self.bitcast(old, result),
        }
    }

    fn unshared_atomic(&mut self, op: Op, ty: Ty, pointer: Val, values: &[Val]) -> Val {
        let old = self.load(ty, pointer, None, false);
        let Some((&given, &expected)) = values.first().zip(values.last()) else { return old };
        let new = self.compute([old, given, expected], |[old, given, expected]| match op {
            Op::AtomicCompareExchange => old.unless(old.equals(expected), given),
            Op::AtomicIAdd => old + given,
            Op::AtomicISub => old - given,
            Op::AtomicAnd => old & given,
            Op::AtomicOr => old | given,
            Op::AtomicXor => old ^ given,
            Op::AtomicSMin => old.min(given),
            Op::AtomicSMax => old.max(given),
            Op::AtomicUMin => old.glsl(Glsl::UMin, &[given]),
            Op::AtomicUMax => old.glsl(Glsl::UMax, &[given]),
            _ => given,
        });
        self.store(new, pointer, None, false);
        if op == Op::AtomicStore { Val::NOTHING } else { old }
    }
}
