//! Loads and stores in legal pieces, which together touch just the bytes that the value has.
//!
//! Lanes that fill their registers are accessed in their own type. All others are packed into the widest integers.

use std::ops::Range;

use lowerdb_analysis::common_alignment;
use lowerdb_ir::{Access, Align, Attachment, Flags, List, Op, Type, TypeData, Value};
use smallvec::SmallVec;

use super::bits::Field;
use super::{Emitter, Pick, Reg, Sign, groups};

/// Where a value lies, and how it is accessed.
#[derive(Clone, Copy)]
pub(in crate::legalize) struct Place {
    pub pointer: Value,
    pub align: u64,
    pub is_volatile: bool,
    /// Whether the pointer itself lies in the object, which that of a masked access need not.
    pub is_in_bounds: bool,
    pub attachments: List<Attachment>,
}

/// The accesses of a vector or a scalar.
struct Plan {
    /// The registers of the first lanes, each with its first lane.
    typed: Vec<(Type, u32)>,
    /// The lanes after those, where they begin, and from there the bytes of each integer that they are packed into.
    packed: Range<u32>,
    first_byte: u64,
    chunks: Vec<Range<u64>>,
}

impl Emitter<'_> {
    fn offset(&mut self, place: Place, source: Type, indices: &[Value], bytes: Option<u64>) -> Place {
        let flags = if place.is_in_bounds { Flags::INBOUNDS } else { Flags::empty() };
        let (op, ty) = (Op::GetElementPtr { source, flags }, self.writer.type_of(place.pointer));
        let operands: SmallVec<[_; 3]> = [place.pointer].iter().chain(indices).copied().collect();
        let pointer = self.writer.push(op, ty, &operands);
        Place { pointer, align: bytes.map_or(1, |bytes| common_alignment(place.align, bytes)), ..place }
    }

    fn after_bytes(&mut self, place: Place, bytes: u64) -> Place {
        let offset = self.index(bytes as u32);
        if bytes == 0 { place } else { self.offset(place, Type::I8, &[offset], Some(bytes)) }
    }

    /// Without a data layout the next tool picks one, so no size but a number's may be relied on.
    pub(in crate::legalize) fn stride(&self, ty: Type) -> Option<u64> {
        self.subject.environment.module.data_layout.is_known().then(|| Some(self.facts.flattened(ty)?.size))?
    }

    /// The place of a lane that begins at a byte.
    pub(in crate::legalize) fn lane_place(&mut self, place: Place, element: Type, lane: u32) -> Place {
        match self.types.primitive_bits(element) {
            _ if lane == 0 => place,
            Some(bits) => self.after_bytes(place, bits * u64::from(lane) / 8),
            None => {
                let index = self.index(lane);
                self.offset(place, element, &[index], self.stride(element).map(|size| size * u64::from(lane)))
            }
        }
    }

    fn member_place(&mut self, place: Place, aggregate: Type, index: u32) -> Place {
        let offset = match self.types[aggregate] {
            _ if index == 0 => return place,
            TypeData::Array { element, .. } => self.stride(element).map(|size| size * u64::from(index)),
            _ => self.stride(aggregate).and(self.facts.flattened(aggregate)).map(|it| it.field_offsets[index as usize]),
        };
        let indices = [self.index(0), self.index(index)];
        self.offset(place, aggregate, &indices, offset)
    }

    fn plan(&self, ty: Type) -> Plan {
        let (element, lanes) = (self.types.scalar(ty), self.lanes_of(ty));
        let bits = self.types.primitive_bits(element);
        let fills = |lane| self.types.primitive_bits(lane) == bits && element != Type::I1;
        let typed = groups(lanes, self.lane_counts(element), false)
            .map(|group| (self.types.shaped(self.register_lane(element, group.shape), group.shape), group.first_lane))
            .take_while(|&(register, _)| fills(self.types.scalar(register)));
        let typed: Vec<_> = typed.collect();
        let first = typed.last().map_or(0, |&(register, first)| first + self.lanes_of(register));

        let size = (bits.unwrap_or(0) * u64::from(lanes - first)).div_ceil(8);
        let widest = self.subject.rules.memory.widest_chunk.max(self.width(self.scalar_register(element)) as u64 / 8);
        let (mut chunks, mut start) = (Vec::new(), 0);
        while start < size {
            chunks.push(start..start + widest.min(1 << (size - start).ilog2()));
            start = chunks[chunks.len() - 1].end;
        }
        Plan { typed, packed: first..lanes, first_byte: bits.unwrap_or(0) * u64::from(first) / 8, chunks }
    }

    fn load_register(&mut self, ty: Type, place: Place) -> Reg {
        let access = Access { align: Align::new(place.align), volatile: place.is_volatile, atomic: None };
        Reg::new(self.writer.push_with(Op::Load(access), ty, &[place.pointer], place.attachments), ty)
    }

    fn store_register(&mut self, reg: Reg, place: Place) {
        let access = Access { align: Align::new(place.align), volatile: place.is_volatile, atomic: None };
        self.writer.push_with(Op::Store(access), Type::VOID, &[reg.value, place.pointer], place.attachments);
    }

    /// Whether one access of the type itself will do. A vector of `i1` is a register's type, and never memory's.
    fn is_accessed_whole(&self, ty: Type) -> bool {
        self.is_legal(ty) && !matches!(self.types.split_vector(ty), (Type::I1, Some(_)))
    }

    pub(in crate::legalize) fn load(&mut self, ty: Type, place: Place, regs: &mut Vec<Reg>) {
        if self.is_accessed_whole(ty) {
            return regs.push(self.load_register(ty, place));
        }
        if let Some(members) = self.members(ty) {
            for (index, member) in members {
                let place = self.member_place(place, ty, index);
                self.load(member, place, regs);
            }
            return;
        }
        let (element, Plan { typed, packed, first_byte, chunks }) = (self.types.scalar(ty), self.plan(ty));
        let mut picks = Vec::new();
        for (register, first_lane) in typed {
            let place = self.lane_place(place, element, first_lane);
            let reg = self.load_register(register, place);
            match self.types.shape(register) {
                Some(shape) => picks.extend((0..shape.lanes).map(|lane| Pick { reg, lane: Some(lane) })),
                None => picks.push(reg.into()),
            }
        }
        let mut field = |bytes: Range<u64>| {
            let (place, len) =
                (self.after_bytes(place, first_byte + bytes.start), 8 * (bytes.end - bytes.start) as u32);
            let loaded = self.load_register(self.types.int(len), place);
            let reg = self.resize(loaded, self.rules.register_bits(len), Sign::Unsigned);
            Field { reg, skipped: 0, len, start: 8 * bytes.start }
        };
        let fields: Vec<_> = chunks.into_iter().map(&mut field).collect();
        for index in 0..packed.len() * self.register_count(element) {
            picks.push(self.read_pick(&fields, element, index));
        }
        self.build(self.registers(ty), &picks, regs);
    }

    pub(in crate::legalize) fn store(&mut self, ty: Type, mut regs: &[Reg], place: Place) {
        if self.is_accessed_whole(ty) {
            return self.store_register(regs[0], place);
        }
        if let Some(members) = self.members(ty) {
            for (index, member) in members {
                let (place, own) = (self.member_place(place, ty, index), regs.split_off(..self.register_count(member)));
                let own = own.expect("each member has its registers");
                self.store(member, own, place);
            }
            return;
        }
        let (element, Plan { typed, packed, first_byte, chunks }, picks) =
            (self.types.scalar(ty), self.plan(ty), self.picks(ty, regs));
        for (register, first_lane) in typed {
            let reg = self.register_of(register, &picks[first_lane as usize..][..self.lanes_of(register) as usize]);
            let place = self.lane_place(place, element, first_lane);
            self.store_register(reg, place);
        }
        if packed.is_empty() {
            return;
        }
        let fields = self.fields(element, &picks[packed.start as usize..]);
        for bytes in chunks {
            // The bits that fill the last byte are zeros, on which code from LLVM relies.
            let len = 8 * (bytes.end - bytes.start) as u32;
            let bits = self.read_bits(&fields, 8 * bytes.start, len, self.rules.register_bits(len), packed.len() > 1);
            let (reg, place) =
                (self.resize(bits, len, Sign::Unsigned), self.after_bytes(place, first_byte + bytes.start));
            self.store_register(reg, place);
        }
    }
}
