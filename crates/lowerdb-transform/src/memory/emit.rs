//! Writes the loads, stores and loops of a plan. The loops test at their latch, so the code is structured as it is.

use lowerdb_analysis::{MemoryCall, Operation, Subject, common_alignment};
use lowerdb_ir::{
    Access, Align, Atomic, Attachment, BinaryOp, Block, CastOp, Flags, Inst, IntPredicate, List, Op, Ordering, Stem,
    SyncScope, Type, Value,
};
use smallvec::SmallVec;

use super::Expansion;
use super::fill::Fills;
use super::order::Order;
use super::plan::{Bound, Length, Loop, Step};
use crate::writer::{ACCESS_KINDS, Writer};

const STORE_KIND: &[u8] = b"DIAssignID";

const MAX_I32_OFFSET: u64 = i32::MAX as u64;

#[derive(Clone, Copy)]
struct Pointer {
    value: Value,
    align: u64,
}

/// Where the offsets of some steps count from. A fill has no source.
#[derive(Clone, Copy)]
struct Frame {
    destination: Pointer,
    source: Option<Pointer>,
    is_backward: bool,
}

/// A number of bytes, with a number that has no more trailing zeros.
#[derive(Clone, Copy)]
struct Offset {
    bytes: Value,
    period: u64,
}

struct Emitter<'a, 'w> {
    writer: &'w mut Writer<'a>,
    call: MemoryCall,
    fills: Fills<'a>,
    load_attachments: List<Attachment>,
    store_attachments: List<Attachment>,
    counter_bits: u32,
    /// What the bounds that are not fixed come to.
    length: Value,
    rounded: Value,
    /// A length is at least this much where the code is being written.
    least_length: u64,
}

pub(super) fn write<'a>(writer: &mut Writer<'a>, subject: Subject<'a>, inst: Inst, expansion: &Expansion) {
    let Expansion { call, destination, source, plan, .. } = expansion;
    if plan.steps.is_empty() {
        return;
    }
    writer.locate_at(inst);
    let mut attachments =
        |also: Option<&[u8]>| writer.attachments_named(inst, |name| ACCESS_KINDS.contains(&name) || also == Some(name));
    let emitter = Emitter {
        load_attachments: attachments(None),
        store_attachments: attachments(Some(STORE_KIND)),
        writer,
        call: *call,
        fills: Fills::new(subject.types, call.source),
        counter_bits: counter_bits(subject, expansion),
        length: call.length,
        rounded: call.length,
        least_length: 0,
    };
    let frame = Frame {
        destination: Pointer { value: call.destination, align: destination.align },
        source: (call.operation != Operation::Fill).then_some(Pointer { value: call.source, align: source.align }),
        is_backward: expansion.order == Order::Backward,
    };
    emitter.all(subject, expansion, frame);
}

/// A GPU counts faster in 32 bits. An index is signed, so 31 of them must do.
fn counter_bits(subject: Subject, Expansion { call, length, .. }: &Expansion) -> u32 {
    let spaces = [call.destination, call.source].map(|it| subject.address_space(it));
    let is_narrow = |&space: &u32| subject.environment.module.data_layout.pointer(space).index_bits <= 32;
    match *length {
        Length::Fixed(..=MAX_I32_OFFSET) | Length::Computed { most: ..=MAX_I32_OFFSET, .. } => 32,
        Length::Computed { .. } if spaces.iter().flatten().all(is_narrow) => 32,
        _ => 64,
    }
}

impl Emitter<'_, '_> {
    fn all(mut self, subject: Subject, expansion: &Expansion, frame: Frame) {
        let steps = &expansion.plan.steps;
        if frame.source.is_none() {
            self.fills.prepare(self.writer, steps);
        }
        if let Length::Computed { .. } = expansion.length {
            self.compute_bounds(steps);
        }
        let test = match expansion.order {
            Order::Forward | Order::Backward => return self.steps(steps, frame, None),
            Order::LoadsFirst => return self.loads_first(steps, frame),
            Order::Tested(test) => test,
        };
        let [forward, backward, done] =
            [Stem::Forward, Stem::Backward, Stem::Done].map(|it| self.writer.reserve_block(it));
        // Without a length the pointers may be poison, on which nothing may branch.
        if let Length::Computed { least: 0, divisor, .. } = expansion.length {
            let (moving, zero) = (self.writer.reserve_block(Stem::Move), self.counter(0));
            let is_needed = self.writer.compare(IntPredicate::Ne, self.length, zero);
            self.writer.branch(is_needed, moving, done);
            self.writer.begin(moving);
            self.least_length = divisor;
        }
        let is_behind = test.write(self.writer, subject, expansion);
        self.writer.branch(is_behind, backward, forward);
        for (block, is_backward) in [(backward, true), (forward, false)] {
            self.writer.begin(block);
            self.steps(steps, Frame { is_backward, ..frame }, Some(done));
        }
        self.writer.begin(done);
    }

    fn compute_bounds(&mut self, steps: &[Step]) {
        self.length = self.writer.resize(self.call.length, self.counter_bits, CastOp::ZExt);
        let [Step::Loop(Loop { bounds: [_, Bound::Rounded(stride)], .. }), ..] = *steps else { return };
        self.rounded = if stride.is_power_of_two() {
            let mask = self.counter(stride.wrapping_neg());
            self.writer.binary(BinaryOp::And, Flags::empty(), self.length, mask)
        } else {
            let stride = self.counter(stride);
            let rest = self.writer.binary(BinaryOp::URem, Flags::empty(), self.length, stride);
            self.writer.binary(BinaryOp::Sub, Flags::NUW, self.length, rest)
        };
    }

    /// Ends with a jump to `exit`, if there is one.
    fn steps(&mut self, steps: &[Step], frame: Frame, mut exit: Option<Block>) {
        for index in 0..steps.len() {
            match &steps[if frame.is_backward { steps.len() - 1 - index } else { index }] {
                &Step::Access { offset, ty } => {
                    let offset = self.constant_offset(offset);
                    let value = self.read(frame, offset, ty);
                    self.store(frame, offset, value);
                }
                Step::Loop(inner) => self.repeat(inner, frame, exit.take_if(|_| index + 1 == steps.len())),
            }
        }
        exit.into_iter().for_each(|exit| self.writer.jump(exit));
    }

    fn loads_first(&mut self, steps: &[Step], frame: Frame) {
        let mut values = SmallVec::<[_; 16]>::new();
        for step in steps {
            let &Step::Access { offset, ty } = step else { unreachable!("a loop cannot hold all its values") };
            let offset = self.constant_offset(offset);
            values.push((offset, self.read(frame, offset, ty)));
        }
        values.into_iter().for_each(|(offset, value)| self.store(frame, offset, value));
    }

    /// Leaves to `exit`, or else goes on in a new block.
    fn repeat(&mut self, inner: &Loop, frame: Frame, exit: Option<Block>) {
        let header = self.writer.reserve_block(if frame.source.is_some() { Stem::Copy } else { Stem::Fill });
        let done = exit.unwrap_or_else(|| self.writer.reserve_block(Stem::Done));
        let ([start, end], before) = (inner.bounds.map(|it| self.bound(it)), self.writer.current_block());
        let is_long_enough = inner.bounds[0] == Bound::Fixed(0) && self.least_length >= inner.stride;
        if inner.may_be_empty && !is_long_enough {
            let is_needed = self.writer.compare(IntPredicate::Ne, end, start);
            self.writer.branch(is_needed, header, done);
        } else {
            self.writer.jump(header);
        }

        self.writer.begin(header);
        let (counter, stride) =
            (self.writer.open_phi(if frame.is_backward { end } else { start }, before), self.counter(inner.stride));
        let lowered = frame.is_backward.then(|| self.writer.binary(BinaryOp::Sub, Flags::NUW, counter, stride));
        let (Bound::Fixed(period) | Bound::Rounded(period)) = inner.bounds[0] else {
            unreachable!("no loop begins at the end")
        };
        let offset = Offset { bytes: lowered.unwrap_or(counter), period: period | inner.stride };
        let mut moved = |pointer| self.moved(pointer, offset);
        let round = Frame { source: frame.source.map(&mut moved), destination: moved(frame.destination), ..frame };
        self.steps(&inner.body, round, None);

        let next = lowered.unwrap_or_else(|| self.writer.binary(BinaryOp::Add, Flags::NUW, counter, stride));
        let (predicate, limit) = if frame.is_backward { (IntPredicate::Ugt, start) } else { (IntPredicate::Ult, end) };
        let goes_on = self.writer.compare(predicate, next, limit);
        self.writer.close_phi(counter, next);
        self.writer.branch(goes_on, header, done);
        if exit.is_none() {
            self.writer.begin(done);
        }
    }

    fn bound(&mut self, bound: Bound) -> Value {
        match bound {
            Bound::Fixed(offset) => self.counter(offset),
            Bound::Rounded(_) => self.rounded,
            Bound::Length => self.length,
        }
    }

    fn counter(&mut self, value: u64) -> Value {
        self.writer.int(self.counter_bits, value)
    }

    /// `None` for no bytes.
    fn constant_offset(&mut self, offset: u64) -> Option<Offset> {
        let bits = if offset <= MAX_I32_OFFSET { 32 } else { 64 };
        (offset != 0).then(|| Offset { bytes: self.writer.int(bits, offset), period: offset })
    }

    #[inline]
    fn moved(&mut self, pointer: Pointer, Offset { bytes, period }: Offset) -> Pointer {
        let (op, ty) =
            (Op::GetElementPtr { source: Type::I8, flags: Flags::INBOUNDS }, self.writer.type_of(pointer.value));
        Pointer {
            value: self.writer.push(op, ty, &[pointer.value, bytes]),
            align: common_alignment(pointer.align, period),
        }
    }

    #[inline]
    fn address(&mut self, pointer: Pointer, offset: Option<Offset>) -> (Value, Access) {
        let pointer = offset.map_or(pointer, |offset| self.moved(pointer, offset));
        let atomic = self.call.atomic_size.map(|_| Atomic { ordering: Ordering::Unordered, scope: SyncScope::SYSTEM });
        (pointer.value, Access { align: Align::new(pointer.align), volatile: self.call.is_volatile, atomic })
    }

    /// The value to store at an offset.
    fn read(&mut self, frame: Frame, offset: Option<Offset>, ty: Type) -> Value {
        let Some(source) = frame.source else { return self.fills.of(self.writer, ty) };
        let (address, access) = self.address(source, offset);
        self.writer.push_with(Op::Load(access), ty, &[address], self.load_attachments)
    }

    fn store(&mut self, frame: Frame, offset: Option<Offset>, value: Value) {
        let (address, access) = self.address(frame.destination, offset);
        self.writer.push_with(Op::Store(access), Type::VOID, &[value, address], self.store_attachments);
    }
}
