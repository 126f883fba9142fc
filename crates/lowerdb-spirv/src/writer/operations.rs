//! Operations that take more than one instruction, or a choice between several.

use rspirv::spirv::{Decoration, MemoryAccess, Op, StorageClass};
use smallvec::SmallVec;

use super::{Ty, Val, Writer};
use crate::code::{Word, words};

/// SPIR-V's alignments have 32 bits.
const MAX_ALIGN: u64 = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    pub(crate) fn pick<T>(self, signed: T, unsigned: T) -> T {
        if self == Self::Signed { signed } else { unsigned }
    }
}

impl Writer {
    /// The result has the type of the first operand.
    #[inline]
    pub(crate) fn binary(&mut self, op: Op, left: Val, right: Val) -> Val {
        self.op(op, left.ty, [left, right])
    }

    pub(crate) fn binary_with(&mut self, op: Op, left: Val, constant: u64) -> Val {
        let right = self.int(left.ty, constant);
        self.binary(op, left, right)
    }

    /// The result has a boolean for each lane.
    #[inline]
    pub(crate) fn compare(&mut self, op: Op, left: Val, right: Val) -> Val {
        self.op(op, left.ty.of(Ty::BOOL), [left, right])
    }

    pub(crate) fn compare_with(&mut self, op: Op, left: Val, constant: u64) -> Val {
        let right = self.int(left.ty, constant);
        self.compare(op, left, right)
    }

    pub(crate) fn splat(&mut self, value: Val, lanes: u32) -> Val {
        if value.ty.lanes() == lanes {
            return value;
        }
        self.composite(value.ty.with_lanes(lanes), &[value; 16][..lanes as usize])
    }

    /// The composite must have that member.
    pub(crate) fn extract(&mut self, composite: Val, index: u32) -> Val {
        let ty = self.member(composite.ty, index.into()).expect("only composites are given");
        self.op(Op::CompositeExtract, ty, words![composite, index])
    }

    /// The two values have one type. Before version 1.4 only numbers and pointers can be selected, lane by lane.
    pub(crate) fn select(&mut self, condition: Val, if_true: Val, if_false: Val) -> Val {
        let ty = if_true.ty;
        if self.is_vulkan() {
            return self.op(Op::Select, ty, [condition, if_true, if_false]);
        }
        if ty.is_number() || self.as_pointer(ty).is_some() {
            let condition = self.splat(condition, ty.lanes());
            return self.op(Op::Select, ty, [condition, if_true, if_false]);
        }
        let (before, taken, after) = (self.label(), self.local(), self.local());
        self.effect(Op::BranchConditional, words![condition, taken, after]);
        self.start_block(taken);
        self.effect(Op::Branch, [after]);
        self.start_block(after);
        self.op(Op::Phi, ty, words![if_true, taken, if_false, before])
    }

    /// Truncates or extends integers or booleans.
    pub(crate) fn resize(&mut self, value: Val, scalar: Ty, sign: Sign) -> Val {
        let ty = value.ty.of(scalar);
        let known = sign.pick(self.known_signed(value).map(|it| it as u64), self.known(value));
        match known {
            _ if ty == value.ty => value,
            Some(bits) => self.int(ty, bits),
            None if value.ty.is_bool() => {
                let (set, clear) = (self.int(ty, sign.pick(u64::MAX, 1)), self.zero(ty));
                self.select(value, set, clear)
            }
            None if ty.is_bool() => {
                let lowest = self.binary_with(Op::BitwiseAnd, value, 1);
                self.compare_with(Op::INotEqual, lowest, 0)
            }
            None if sign == Sign::Signed && ty.bits() > value.ty.bits() => self.op(Op::SConvert, ty, [value]),
            None => self.op(Op::UConvert, ty, [value]),
        }
    }

    /// An integer with a bit for each lane, as memory holds booleans.
    pub(crate) fn pack_booleans(&mut self, booleans: Val) -> Val {
        if !booleans.ty.is_vector() {
            return self.resize(booleans, Ty::I8, Sign::Unsigned);
        }
        let powers = self.lane_bits(booleans.ty.lanes());
        let none = self.zero(powers.ty);
        let lanes = self.select(booleans, powers, none);
        (1..lanes.ty.lanes()).fold(self.extract(lanes, 0), |packed, lane| {
            let bit = self.extract(lanes, lane);
            self.binary(Op::BitwiseOr, packed, bit)
        })
    }

    pub(crate) fn unpack_booleans(&mut self, packed: Val, lanes: u32) -> Val {
        if lanes == 1 {
            return self.resize(packed, Ty::BOOL, Sign::Unsigned);
        }
        let (copies, powers) = (self.splat(packed, lanes), self.lane_bits(lanes));
        let bits = self.binary(Op::BitwiseAnd, copies, powers);
        self.compare_with(Op::INotEqual, bits, 0)
    }

    /// 1, 2, 4 and so on.
    fn lane_bits(&mut self, lanes: u32) -> Val {
        let powers: Vec<_> = (0..lanes).map(|lane| self.int(Ty::int(lanes), 1 << lane)).collect();
        self.composite(Ty::int(lanes).with_lanes(lanes), &powers)
    }

    pub(crate) fn bitcast(&mut self, value: Val, ty: Ty) -> Val {
        if value.ty == ty { value } else { self.op(Op::Bitcast, ty, [value]) }
    }

    /// The same value under another SPIR-V type for its LLVM type. Only pointers have several.
    #[inline]
    pub(crate) fn coerce(&mut self, value: Val, ty: Ty) -> Val {
        if value.ty == ty { value } else { self.cast_pointer(value, ty) }
    }

    fn cast_pointer(&mut self, pointer: Val, ty: Ty) -> Val {
        match self.casts.get(&(pointer.id, ty)) {
            Some(&id) => Val { id, ty },
            None if self.is_vulkan() => Val { ty, ..pointer },
            None if self.is_zero(pointer) => self.zero(ty),
            None if self.is_undef(pointer) => self.undef(ty),
            None => {
                let cast = self.op(Op::Bitcast, ty, [pointer]);
                self.casts.insert((pointer.id, ty), cast.id);
                cast
            }
        }
    }

    #[inline]
    pub(crate) fn class_of(&self, pointer: Val) -> StorageClass {
        self.as_pointer(pointer.ty).expect("only pointers are given").0
    }

    /// The same address with another pointee.
    #[inline]
    pub(crate) fn retarget(&mut self, pointer: Val, pointee: Ty) -> Val {
        match self.as_pointer(pointer.ty) {
            Some((_, current)) if current == pointee => pointer,
            _ => {
                let ty = self.pointer(self.class_of(pointer), pointee);
                self.cast_pointer(pointer, ty)
            }
        }
    }

    /// A pointer so many of its pointees further on.
    pub(crate) fn step(&mut self, pointer: Val, count: Val, is_in_bounds: bool) -> Val {
        if let Some((_, pointee)) = self.as_pointer(pointer.ty).filter(|_| self.is_vulkan()) {
            let count = self.resize(count, Ty::I64, Sign::Signed);
            let bytes = match self.known(count) {
                Some(count) => self.int(Ty::I64, count.wrapping_mul(pointee.bytes())),
                None if pointee.bytes() == 1 => count,
                None => self.binary_with(Op::IMul, count, pointee.bytes()),
            };
            return self.offset(pointer, bytes);
        }
        let op = if is_in_bounds { Op::InBoundsPtrAccessChain } else { Op::PtrAccessChain };
        self.op(op, pointer.ty, [pointer, count])
    }

    /// A pointer so many bytes further on. It keeps a pointee whose size divides that.
    pub(crate) fn advance(&mut self, pointer: Val, bytes: i64, is_in_bounds: bool) -> Val {
        let pointee = self.as_pointer(pointer.ty).map(|(_, pointee)| pointee);
        let unit = pointee.filter(|it| it.is_number() && bytes % it.bytes() as i64 == 0).unwrap_or(Ty::I8);
        if bytes == 0 {
            return pointer;
        }
        let (pointer, count) =
            (self.retarget(pointer, unit), self.int(self.size, (bytes / unit.bytes() as i64) as u64));
        self.step(pointer, count, is_in_bounds)
    }

    /// A variable of the function. For Vulkan it must be a number.
    pub(crate) fn variable(&mut self, ty: Ty, align: Option<u64>) -> Val {
        if self.is_vulkan() {
            let place = self.allocate(ty.bytes(), ty.bytes());
            return self.retarget(place, ty);
        }
        let (pointer, id) = (self.pointer(StorageClass::Function, ty), self.local());
        align.into_iter().for_each(|align| self.align(id, align));
        self.declare(Op::Variable, pointer, id, words![StorageClass::Function as u32])
    }

    pub(crate) fn align(&mut self, pointer: crate::code::Id, align: u64) {
        self.decorate(pointer, Decoration::Alignment, Some(align.min(MAX_ALIGN) as u32));
    }

    /// The operands that end a load, a store or a copy.
    pub(crate) fn access(align: Option<u64>, is_volatile: bool) -> SmallVec<[Word; 2]> {
        let mut mask = MemoryAccess::NONE;
        mask.set(MemoryAccess::ALIGNED, align.is_some());
        mask.set(MemoryAccess::VOLATILE, is_volatile);
        let words = [mask.bits()].into_iter().chain(align.map(|align| align.min(MAX_ALIGN) as u32));
        words.filter(|_| !mask.is_empty()).map(Word::from).collect()
    }

    pub(crate) fn load(&mut self, ty: Ty, pointer: Val, align: Option<u64>, is_volatile: bool) -> Val {
        if self.is_vulkan() {
            return self.shader_load(ty, pointer, align, is_volatile);
        }
        let pointer = self.retarget(pointer, ty);
        self.op(Op::Load, ty, words![pointer].into_iter().chain(Self::access(align, is_volatile)))
    }

    pub(crate) fn store(&mut self, value: Val, pointer: Val, align: Option<u64>, is_volatile: bool) -> Val {
        if self.is_vulkan() {
            return self.shader_store(value, pointer, align, is_volatile);
        }
        let pointer = self.retarget(pointer, value.ty);
        self.effect(Op::Store, words![pointer, value].into_iter().chain(Self::access(align, is_volatile)))
    }

    /// The entry of a table that a 32-bit integer names, or the last for one past its end.
    pub(crate) fn look_up(&mut self, index: Val, table: &[u32]) -> Val {
        let (&last, earlier) = table.split_last().expect("no table is empty");
        if let Some(index) = self.known(index) {
            return self.u32(earlier.get(index as usize).copied().unwrap_or(last));
        }
        let otherwise = self.u32(last);
        (0..).zip(earlier).filter(|&(_, &entry)| entry != last).fold(otherwise, |otherwise, (number, &entry)| {
            let (is_chosen, entry) = (self.compare_with(Op::IEqual, index, number), self.u32(entry));
            self.select(is_chosen, entry, otherwise)
        })
    }

    /// Of two 32-bit integers.
    pub(crate) fn union(&mut self, first: Val, second: Val) -> Val {
        match self.known(first).zip(self.known(second)) {
            Some((first, second)) => self.int(Ty::I32, first | second),
            None => self.binary(Op::BitwiseOr, first, second),
        }
    }
}
