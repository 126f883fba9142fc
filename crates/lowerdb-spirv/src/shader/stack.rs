//! A function's part of the stack. Each is told where its frame begins, so its code depends on no caller.

use rspirv::spirv::{Op, StorageClass};

use super::memory::PRIVATE_TAG;
use crate::code::Id;
use crate::writer::{Ty, Val, Writer};

/// Every frame begins at a multiple of this.
const FRAME_ALIGN: u64 = 16;
/// So many words are copied without a loop.
const MAX_UNROLLED: u64 = 16;

#[derive(Default)]
pub(crate) struct Frame {
    /// A parameter. A kernel's frame is the first.
    start: Option<Val>,
    /// Where the words of the size are, which is known only at the end.
    holes: Vec<usize>,
}

impl Writer {
    pub(crate) fn begin_frame(&mut self, start: Val) {
        self.frame.start = Some(start);
    }

    fn frame_start(&mut self) -> Val {
        self.frame.start.unwrap_or_else(|| self.int(Ty::I64, PRIVATE_TAG))
    }

    pub(crate) fn allocate(&mut self, bytes: u64, align: u64) -> Val {
        // Whole words, so that neighbours never share one.
        let (used, slack) = (self.fragment.frame_bytes, align.saturating_sub(FRAME_ALIGN));
        let offset =
            used.checked_next_multiple_of(align.clamp(4, FRAME_ALIGN)).unwrap_or(u64::MAX).saturating_add(slack);
        self.fragment.frame_bytes = offset.saturating_add(bytes.max(1));
        let start = self.frame_start();
        let place = match self.known(start) {
            Some(start) => self.int(Ty::I64, start.wrapping_add(offset) & !(align - 1)),
            None if slack > 0 => self.compute([start], |[start]| (start + offset) & !(align - 1)),
            None => self.binary_with(Op::IAdd, start, offset),
        };
        self.pointing(place, StorageClass::Function)
    }

    /// The last argument of a call.
    pub(crate) fn next_frame(&mut self) -> Val {
        let start = self.frame_start();
        let next = self.plain_op(Op::IAdd, Ty::I64, [start.id, Id::SYMBOL]);
        self.frame.holes.push(self.written() - 1);
        next
    }

    pub(crate) fn end_frame(&mut self) {
        self.fragment.frame_bytes = self.fragment.frame_bytes.checked_next_multiple_of(FRAME_ALIGN).unwrap_or(u64::MAX);
        for hole in std::mem::take(&mut self.frame.holes) {
            let size = self.int(Ty::I64, self.fragment.frame_bytes);
            self.fill_hole(hole, size.id);
        }
    }

    /// Gives a copy on the stack of the bytes at a pointer, as a `byval` parameter has.
    pub(crate) fn own_copy(&mut self, source: Val, bytes: u64, [align, source_align]: [u64; 2]) -> Val {
        let copy = self.allocate(bytes, align);
        let unit = Ty::int(8 * lowerdb_analysis::common_alignment(source_align.min(4), bytes) as u32);
        let step = |w: &mut Self, offset: Val| {
            let [from, to] = [source, copy].map(|pointer| w.offset(pointer, offset));
            let value = w.load(unit, from, None, false);
            w.store(value, to, None, false);
        };
        if bytes <= MAX_UNROLLED * unit.bytes() {
            for offset in (0..bytes).step_by(unit.bytes() as usize) {
                let offset = self.int(Ty::I64, offset);
                step(self, offset);
            }
        } else {
            let bounds = [0, bytes, unit.bytes()].map(|it| self.int(Ty::I64, it));
            self.count(bounds, step);
        }
        copy
    }
}
