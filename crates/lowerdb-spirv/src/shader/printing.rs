//! `printf`: a record in a buffer, which the host formats afterwards.

use lowerdb_launch::interface::{Field, PRINTED_HEADER_BYTES, Printed};
use rspirv::spirv::{Op, Scope, StorageClass};

use crate::writer::{Ty, Val, Writer};

impl Writer {
    /// A record is its count of words, the format's address, and each argument. It gives -1 if the buffer is full.
    pub(super) fn print(&mut self, operands: &[Val]) -> Val {
        let mut record = vec![Val::NOTHING, Val { ty: Ty::I64, ..operands[0] }];
        for &argument in &operands[1..] {
            let ty = if argument.ty.is_number() { argument.ty } else { Ty::I64 };
            let kind = Printed { lanes: ty.lanes() as u8, bits: ty.bits() as u8, is_float: ty.is_float() };
            record.push(self.int(Ty::I64, kind.to_word()));
            for lane in 0..ty.lanes() {
                record.push(self.compute([Val { ty, ..argument }], |[it]| it.lane(lane).bits().resized(Ty::I64)));
            }
        }
        let length = record.len() as u64;
        record[0] = self.int(Ty::I64, length);
        self.fragment.prints = true;

        let address = self.pushed(Field::Printed);
        let counter = self.pointing(address, StorageClass::CrossWorkgroup);
        let (scope, relaxed, room) = (self.u32(Scope::Device as u32), self.u32(0), self.advance(counter, 4, false));
        let (asked, room) =
            (self.op(Op::AtomicLoad, Ty::I32, [counter, scope, relaxed]), self.load(Ty::I32, room, None, false));
        // A count that has passed the room stops there, so that it never wraps.
        let wanted = self.compute([asked, room], |[asked, room]| asked.like(length).unless(room.below(asked), 0));
        let start = self.op(Op::AtomicIAdd, Ty::I32, [counter, scope, relaxed, wanted]);
        let fits = self.compute([start, room], |[start, room]| (start + length).below(room + 1));
        self.only_if(fits, |w| {
            let offset = w.compute([start], |[start]| start.resized(Ty::I64) * 8 + PRINTED_HEADER_BYTES);
            let first = w.offset(counter, offset);
            for (index, word) in (0..).zip(record) {
                let place = w.advance(first, 8 * index, false);
                w.store(word, place, None, false);
            }
        });
        self.compute([start, fits], |[start, fits]| start.like(-1).unless(fits, 0))
    }
}
