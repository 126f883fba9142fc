//! Atomic accesses, for LLVM's instructions and OpenCL's functions alike.

use rspirv::spirv::{Capability, MemorySemantics, Op, StorageClass};
use smallvec::SmallVec;

use super::{Outcome, Ty, Val, Writer, refuse};

/// As OpenCL names them.
pub(crate) const LOCAL_AND_GLOBAL: MemorySemantics =
    MemorySemantics::WORKGROUP_MEMORY.union(MemorySemantics::CROSS_WORKGROUP_MEMORY);

/// By OpenCL's number for it. The one that would be `consume` is taken for `acquire`.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    Relaxed = 0,
    Acquire = 2,
    Release = 3,
    AcquireRelease = 4,
    Sequential = 5,
}

/// A place of 32 or 64 bits, with how it is accessed.
#[derive(Clone, Copy)]
pub(crate) struct AtomicAccess {
    pointer: Val,
    scope: Val,
    /// An [`Order`].
    order: Val,
}

/// What a read-modify-write does.
pub(crate) enum Update<'a> {
    Instruction(Op),
    /// Makes the new value from the old one and the operand. It is repeated until an exchange succeeds.
    Computed(&'a dyn Fn(&mut Writer, Val, Val) -> Val),
}

const ACQUIRE: u32 = MemorySemantics::ACQUIRE.bits();
const RELEASE: u32 = MemorySemantics::RELEASE.bits();
const SEQUENTIAL: u32 = MemorySemantics::SEQUENTIALLY_CONSISTENT.bits();

/// The semantics of each [`Order`]. What only reads cannot release, and what only writes cannot acquire.
const UPDATING: [u32; 6] = [0, ACQUIRE, ACQUIRE, RELEASE, MemorySemantics::ACQUIRE_RELEASE.bits(), SEQUENTIAL];
const READING: [u32; 6] = [0, ACQUIRE, ACQUIRE, 0, ACQUIRE, SEQUENTIAL];
const WRITING: [u32; 6] = [0, 0, 0, RELEASE, RELEASE, SEQUENTIAL];

impl Writer {
    /// `scope` is one of SPIR-V's.
    pub(crate) fn atomic(&mut self, pointer: Val, ty: Ty, scope: Val, order: Val) -> Outcome<AtomicAccess> {
        if ty.is_vector() || !(ty.is_int() || ty.is_float()) || ty.bits() < 32 {
            return refuse(format!("{} has atomic accesses only for numbers and pointers of 32 or 64 bits", self.api));
        }
        if matches!(self.class_of(pointer), StorageClass::UniformConstant | StorageClass::Input) {
            return refuse(format!("{} has no atomic access to constant memory", self.api));
        }
        if self.region.is_some_and(|region| !region.has_atomics() || ty.bits() == 64) {
            return refuse(
                "a shader has atomic accesses only to group-shared memory, and to 32 bits in a buffer of words",
            );
        }
        if ty.bits() == 64 {
            self.need(Capability::Int64Atomics);
        }
        Ok(AtomicAccess { pointer, scope, order })
    }

    /// For a fence.
    pub(crate) fn ordering(&mut self, order: Val) -> Val {
        self.look_up(order, &UPDATING)
    }

    fn semantics(&mut self, access: AtomicAccess, table: [u32; 6]) -> Val {
        let memory = match self.class_of(access.pointer) {
            StorageClass::Workgroup => MemorySemantics::WORKGROUP_MEMORY,
            StorageClass::CrossWorkgroup => MemorySemantics::CROSS_WORKGROUP_MEMORY,
            _ => LOCAL_AND_GLOBAL,
        };
        self.look_up(access.order, &table.map(|order| if order == 0 { 0 } else { order | memory.bits() }))
    }

    /// `types` are the pointee and the result. A float is accessed as its bits, which every runtime can do.
    fn atomic_op(&mut self, op: Op, access: AtomicAccess, table: [u32; 6], types: [Ty; 2], rest: &[Val]) -> Val {
        let ([pointee, result], bits) = (types, |ty: Ty| if ty.is_float() { ty.as_int() } else { ty });
        let start = [self.retarget(access.pointer, bits(pointee)), access.scope, self.semantics(access, table)];
        let rest: SmallVec<[_; 3]> = rest.iter().map(|&it| self.bitcast(it, bits(it.ty))).collect();
        if result == Ty::VOID {
            return self.effect(op, start.into_iter().chain(rest));
        }
        let old = self.op(op, bits(result), start.into_iter().chain(rest));
        self.bitcast(old, result)
    }

    pub(crate) fn atomic_load(&mut self, access: AtomicAccess, ty: Ty) -> Val {
        self.atomic_op(Op::AtomicLoad, access, READING, [ty, ty], &[])
    }

    pub(crate) fn atomic_store(&mut self, access: AtomicAccess, value: Val) -> Val {
        self.atomic_op(Op::AtomicStore, access, WRITING, [value.ty, Ty::VOID], &[value])
    }

    /// Adds or subtracts 1.
    pub(crate) fn atomic_count(&mut self, op: Op, access: AtomicAccess, ty: Ty) -> Val {
        self.atomic_op(op, access, UPDATING, [ty, ty], &[])
    }

    pub(crate) fn atomic_test_and_set(&mut self, access: AtomicAccess) -> Val {
        self.atomic_op(Op::AtomicFlagTestAndSet, access, UPDATING, [Ty::I32, Ty::BOOL], &[])
    }

    pub(crate) fn atomic_clear(&mut self, access: AtomicAccess) -> Val {
        self.atomic_op(Op::AtomicFlagClear, access, WRITING, [Ty::I32, Ty::VOID], &[])
    }

    /// Compares bits. Gives the old value, and whether it was the expected one.
    pub(crate) fn compare_exchange(&mut self, access: AtomicAccess, failure: Val, expected: Val, new: Val) -> [Val; 2] {
        let (ty, bits) = (new.ty, new.ty.as_int());
        // LLVM lets a failure have the stronger order, and SPIR-V does not.
        let access = match self.known(access.order).zip(self.known(failure)) {
            Some((success, failure)) if failure > success => {
                AtomicAccess { order: self.int(Ty::I32, failure), ..access }
            }
            Some((3, 2)) => AtomicAccess { order: self.u32(Order::AcquireRelease as u32), ..access },
            _ => access,
        };
        let unequal = self.semantics(AtomicAccess { order: failure, ..access }, READING);
        let rest @ [.., expected] = [unequal, self.bitcast(new, bits), self.bitcast(expected, bits)];
        let old = self.atomic_op(Op::AtomicCompareExchange, access, UPDATING, [bits, bits], &rest);
        [self.bitcast(old, ty), self.compare(Op::IEqual, old, expected)]
    }

    /// Gives the old value.
    pub(crate) fn atomic_update(&mut self, access: AtomicAccess, update: Update, operand: Val) -> Val {
        let ty = operand.ty;
        let compute = match update {
            Update::Instruction(op) => return self.atomic_op(op, access, UPDATING, [ty, ty], &[operand]),
            Update::Computed(compute) => compute,
        };
        let relaxed = self.u32(Order::Relaxed as u32);
        let first = self.atomic_load(AtomicAccess { order: relaxed, ..access }, ty);
        let (open, guess) = self.open_loop(&[first]);
        let new = compute(self, guess[0], operand);
        let [old, is_done] = self.compare_exchange(access, relaxed, guess[0], new);
        self.close_loop(open, &[old], is_done, true);
        old
    }
}
