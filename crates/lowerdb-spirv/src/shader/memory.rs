//! Loads and stores. Only these look at a pointer's memory.
//!
//! | Memory | Pointer | Lies in |
//! |---|---|---|
//! | Global, constant | A device address | The host's buffers |
//! | Local | [`LOCAL_TAG`] and an offset | One array of words in the work-group |
//! | Private | [`PRIVATE_TAG`] and an offset | One array of words in the work-item |
//! | Generic | Any of those, unchanged | |
//! | A shader's buffer or variable | An offset in its low half | The array of the current [region](super::regions) |

use rspirv::spirv::{Capability, MemoryAccess, MemorySemantics, Op, Scope, StorageClass};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::provided::{Provided, Routine};
use crate::code::{Word, words};
use crate::writer::{Shape, Sign, Ty, Val, Writer};

/// A device address has 16 equal bits at its top, so it has neither.
pub(crate) const LOCAL_TAG: u64 = 0x4000 << 48;
pub(crate) const PRIVATE_TAG: u64 = 0x8000 << 48;

/// Of a scalar, or of up to four lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Access {
    pub ty: Ty,
    align: u64,
    is_volatile: bool,
}

impl Access {
    /// Of a part of it.
    fn part(self, ty: Ty, offset: u64) -> Self {
        Self { ty, align: lowerdb_analysis::common_alignment(self.align, offset), ..self }
    }

    /// How it is cut, unless the memory takes it whole. `word` is what that is an array of, if it has no addresses.
    fn cut(self, word: Option<Ty>) -> Option<Cut> {
        let (ty, is_in_words) = (self.ty, word.is_some());
        let (lane_bytes, widest) = (ty.scalar().bytes(), word.map_or(self.align, |word| self.align.min(word.bytes())));
        let bytes = lane_bytes * u64::from(ty.lanes());
        match ty.lanes() {
            _ if lane_bytes <= widest && !is_in_words => None,
            1 if lane_bytes <= widest => None,
            1 => Some(Cut::Pieces(Ty::int(8 * widest as u32))),
            _ if lane_bytes < 4 && widest == 4 && bytes.is_multiple_of(4) => {
                Some(Cut::Cast(Ty::I32.with_lanes(bytes as u32 / 4)))
            }
            _ => Some(Cut::Lanes),
        }
    }
}

enum Cut {
    Lanes,
    /// A scalar as narrower integers.
    Pieces(Ty),
    /// Narrow lanes as words.
    Cast(Ty),
}

impl Writer {
    /// A pointer so many bytes further on.
    pub(crate) fn offset(&mut self, pointer: Val, bytes: Val) -> Val {
        if self.is_zero(bytes) {
            return pointer;
        }
        let bytes = self.resize(bytes, Ty::I64, Sign::Signed);
        self.plain_op(Op::IAdd, pointer.ty, [pointer, bytes])
    }

    /// An integer as a pointer to bytes.
    pub(crate) fn pointing(&mut self, address: Val, class: StorageClass) -> Val {
        Val { ty: self.pointer(class, Ty::I8), ..address }
    }

    fn access_of(ty: Ty, align: Option<u64>, is_volatile: bool) -> Access {
        let ty = if ty.is_number() { ty } else { Ty::I64 };
        Access { ty, align: align.unwrap_or(ty.bytes()).min(ty.bytes()), is_volatile }
    }

    pub(crate) fn shader_load(&mut self, ty: Ty, pointer: Val, align: Option<u64>, is_volatile: bool) -> Val {
        if let Some(region) = self.texel_region() {
            return self.read_texel(region, pointer, ty, align.unwrap_or(1));
        }
        Val { ty, ..self.read(pointer, Self::access_of(ty, align, is_volatile)) }
    }

    pub(crate) fn shader_store(&mut self, value: Val, pointer: Val, align: Option<u64>, is_volatile: bool) -> Val {
        if let Some(region) = self.texel_region() {
            return self.write_texel(region, pointer, value, align.unwrap_or(1));
        }
        let access = Self::access_of(value.ty, align, is_volatile);
        self.write(pointer, Val { ty: access.ty, ..value }, access)
    }

    fn word_of(&self, class: StorageClass) -> Option<Ty> {
        match class {
            StorageClass::Workgroup | StorageClass::Function => Some(Ty::I32),
            StorageClass::StorageBuffer => self.region.map(|region| region.word()),
            _ => None,
        }
    }

    /// The scope of the others who may own a part of one of its words.
    fn sharers_of(&self, class: StorageClass) -> Option<Scope> {
        match class {
            StorageClass::Workgroup => Some(Scope::Workgroup),
            StorageClass::StorageBuffer if self.region.is_some_and(|it| it.has_atomics()) => Some(Scope::QueueFamily),
            _ => None,
        }
    }

    pub(super) fn read(&mut self, pointer: Val, access: Access) -> Val {
        let (class, ty) = (self.class_of(pointer), access.ty);
        let read_part = |w: &mut Self, part: Ty, index: u64| {
            let place = w.advance(pointer, (index * part.bytes()) as i64, false);
            w.read(place, access.part(part, index * part.bytes()))
        };
        match if ty.is_wide() { Some(Cut::Lanes) } else { access.cut(self.word_of(class)) } {
            _ if class == StorageClass::Generic && !ty.is_wide() => {
                self.call_routine(Routine::Load(access), ty, &[pointer])
            }
            Some(Cut::Lanes) => self.by_lanes(ty, |w, lane| read_part(w, ty.scalar(), lane.into())),
            Some(Cut::Cast(words)) => {
                let words = read_part(self, words, 0);
                self.bitcast(words, ty)
            }
            Some(Cut::Pieces(piece)) => {
                let lowest = read_part(self, piece, 0);
                let lowest = self.resize(lowest, ty.as_int(), Sign::Unsigned);
                let whole = (1..ty.bytes() / piece.bytes()).fold(lowest, |whole, index| {
                    let (piece, shift) = (read_part(self, piece, index), index * u64::from(piece.bits()));
                    self.compute([whole, piece], |[whole, piece]| whole | piece.resized(whole.ty()) << shift)
                });
                self.bitcast(whole, ty)
            }
            None if let Some(word) = self.word_of(class) => self.read_in_word(pointer, word, access),
            None => {
                let pointer = self.guarded(pointer);
                let (place, operands) = (self.physical(pointer, ty), self.operands(class, access, true));
                self.plain_op(Op::Load, ty, words![place].into_iter().chain(operands))
            }
        }
    }

    pub(super) fn write(&mut self, pointer: Val, value: Val, access: Access) -> Val {
        let (class, ty) = (self.class_of(pointer), access.ty);
        let write_part = |w: &mut Self, part: Val, index: u64| {
            let place = w.advance(pointer, (index * part.ty.bytes()) as i64, false);
            w.write(place, part, access.part(part.ty, index * part.ty.bytes()));
        };
        match if ty.is_wide() { Some(Cut::Lanes) } else { access.cut(self.word_of(class)) } {
            _ if class == StorageClass::Generic && !ty.is_wide() => {
                self.call_routine(Routine::Store(access), Ty::VOID, &[pointer, value]);
            }
            Some(Cut::Lanes) => (0..ty.lanes()).for_each(|index| {
                let lane = self.extract(value, index);
                write_part(self, lane, index.into());
            }),
            Some(Cut::Cast(words)) => {
                let words = self.bitcast(value, words);
                write_part(self, words, 0);
            }
            Some(Cut::Pieces(piece)) => (0..ty.bytes() / piece.bytes()).for_each(|index| {
                let shift = index * u64::from(piece.bits());
                let part = self.compute([value], |[whole]| (whole.bits() >> shift).resized(piece));
                write_part(self, part, index);
            }),
            None if let Some(word) = self.word_of(class) => self.write_in_word(pointer, word, value, access),
            None => {
                let (place, operands) = (self.physical(pointer, ty), self.operands(class, access, false));
                self.effect(Op::Store, words![place, value].into_iter().chain(operands));
            }
        }
        Val::NOTHING
    }

    /// What an instruction takes for a number at a pointer into a known memory. In an array, it must be a whole word.
    pub(super) fn physical(&mut self, pointer: Val, ty: Ty) -> Val {
        let (class, address) = (self.class_of(pointer), Val { ty: Ty::I64, ..pointer });
        let index = |w: &mut Self| w.compute([address], |[it]| it.resized(Ty::I32) >> u64::from(ty.bytes().ilog2()));
        match class {
            StorageClass::Function => {
                let index = index(self);
                self.element_of(Provided::Stack, StorageClass::Private, ty, &[index])
            }
            StorageClass::StorageBuffer if let Some(region) = self.region => {
                let index = index(self);
                self.word_in(region, index)
            }
            StorageClass::Workgroup => {
                let array = if ty == Ty::I64 { Provided::LocalLongs } else { Provided::LocalWords };
                let indices = [self.u32(0), index(self)];
                self.element_of(array, class, ty, &indices)
            }
            _ => {
                match ty.bits() {
                    8 => self.need(Capability::StorageBuffer8BitAccess),
                    16 => self.need(Capability::StorageBuffer16BitAccess),
                    _ => {}
                }
                let ty = self.ty(Shape::Logical(StorageClass::PhysicalStorageBuffer, ty));
                self.plain_op(Op::ConvertUToPtr, ty, [address])
            }
        }
    }

    /// A barrier publishes only what is not private, and a volatile access must pass the caches by itself.
    fn operands(&mut self, class: StorageClass, access: Access, loads: bool) -> SmallVec<[Word; 3]> {
        let is_in_buffer = class == StorageClass::StorageBuffer && self.region.is_some_and(|it| it.is_shared());
        let is_shared = is_in_buffer || matches!(class, StorageClass::Workgroup | StorageClass::CrossWorkgroup);
        let is_physical = matches!(class, StorageClass::UniformConstant | StorageClass::CrossWorkgroup);
        let passing = if loads { MemoryAccess::MAKE_POINTER_VISIBLE } else { MemoryAccess::MAKE_POINTER_AVAILABLE };
        let mut mask = MemoryAccess::NONE;
        mask.set(MemoryAccess::VOLATILE, access.is_volatile);
        mask.set(MemoryAccess::ALIGNED, is_physical);
        mask.set(MemoryAccess::NON_PRIVATE_POINTER, is_shared);
        mask.set(passing, is_shared && access.is_volatile);
        let scope = if is_physical || is_in_buffer { Scope::QueueFamily } else { Scope::Workgroup };
        let scope = mask.contains(passing).then(|| self.u32(scope as u32).into());
        let literals = [mask.bits()].into_iter().chain(is_physical.then_some(access.align as u32));
        literals.filter(|_| !mask.is_empty()).map(Word::from).chain(scope).collect()
    }

    /// The first bit of a narrow number within its word.
    fn place_in_word(&mut self, pointer: Val, word: Ty) -> Val {
        self.compute([Val { ty: Ty::I64, ..pointer }], |[address]| (address.resized(word) & (word.bytes() - 1)) << 3)
    }

    /// Other work-items may own the rest of a word, so a part of one is accessed atomically.
    fn on_shared_word(&mut self, op: Op, word: Val, sharers: Scope, operand: Option<Val>) -> Val {
        let start = [word, self.u32(sharers as u32), self.u32(MemorySemantics::RELAXED.bits())];
        self.plain_op(op, Ty::I32, start.into_iter().chain(operand))
    }

    fn read_in_word(&mut self, pointer: Val, word_type: Ty, access: Access) -> Val {
        let (class, ty, place) = (self.class_of(pointer), access.ty, self.physical(pointer, word_type));
        let is_whole = ty.bits() == word_type.bits();
        let word = match self.sharers_of(class).filter(|_| !is_whole) {
            Some(sharers) => self.on_shared_word(Op::AtomicLoad, place, sharers, None),
            None => {
                let operands = self.operands(class, access, true);
                self.plain_op(Op::Load, word_type, words![place].into_iter().chain(operands))
            }
        };
        if is_whole {
            return self.bitcast(word, ty);
        }
        let start = self.place_in_word(pointer, word_type);
        self.compute([word, start], |[word, start]| (word >> start).resized(ty.as_int()).cast(ty))
    }

    fn write_in_word(&mut self, pointer: Val, word_type: Ty, value: Val, access: Access) {
        let (class, place) = (self.class_of(pointer), self.physical(pointer, word_type));
        let mut word = self.compute([value], |[value]| value.bits().resized(word_type));
        if value.ty.bits() < word_type.bits() {
            let (start, ones) = (self.place_in_word(pointer, word_type), (1u64 << value.ty.bits()) - 1);
            let others = self.compute([start], |[start]| !(start.like(ones) << start));
            word = self.binary(Op::ShiftLeftLogical, word, start);
            if let Some(sharers) = self.sharers_of(class) {
                // No bit that is to be set is cleared first, so work-items that store one value do not disturb it.
                let kept = self.binary(Op::BitwiseOr, others, word);
                self.on_shared_word(Op::AtomicAnd, place, sharers, Some(kept));
                self.on_shared_word(Op::AtomicOr, place, sharers, Some(word));
                return;
            }
            let old = self.plain_op(Op::Load, word_type, [place]);
            word = self.compute([old, others, word], |[old, others, new]| old & others | new);
        }
        let operands = self.operands(class, access, false);
        self.effect(Op::Store, words![place, word].into_iter().chain(operands));
    }
}
