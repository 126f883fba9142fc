//! Rewrites a function instruction by instruction, for passes that put code, with branches too, in one's place.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use lowerdb_analysis::Subject;
use lowerdb_ir::{
    Attachment, AttachmentKind, BinaryOp, Block, Builder, CastOp, Environment, Flags, Function, Inst, IntPredicate,
    List, Op, Stem, Type, Types, Value,
};

/// These must stay in the first block, or in the header of their loop.
const PINNED_CALLS: [&str; 3] =
    ["llvm.experimental.convergence.entry", "llvm.experimental.convergence.loop", "llvm.localescape"];

/// The attachments that hold for each access which stands for part of a larger one. `!tbaa.struct` does not: it counts
/// from the first byte.
pub(crate) const ACCESS_KINDS: [&[u8]; 11] = [
    b"alias.scope",
    b"annotation",
    b"llvm.access.group",
    b"llvm.mem.parallel_loop_access",
    b"mmra",
    b"noalias",
    b"noalias.addrspace",
    b"nontemporal",
    b"nosanitize",
    b"pcsections",
    b"tbaa",
];

/// For so many new instructions.
const ROOM: usize = 128;

/// A [`Subject`] without its target.
#[derive(Clone, Copy)]
pub(crate) struct Original<'a> {
    pub types: &'a Types,
    pub environment: &'a Environment,
    pub function: &'a Function,
}

impl<'a> From<Subject<'a>> for Original<'a> {
    fn from(Subject { types, environment, function, .. }: Subject<'a>) -> Self {
        Self { types, environment, function }
    }
}

pub(crate) struct Writer<'a> {
    source: Original<'a>,
    pub function: Function,
    /// The block of the source that is being rewritten, and the one that is being filled.
    original: Block,
    current: Block,
    insts: Vec<Inst>,
    /// Those that came after a split of the original, and must go before it.
    pinned: Vec<Inst>,
    /// The blocks in the order in which they were written, and which of them stand for each of the source.
    written: Vec<Block>,
    pieces: SecondaryMap<Block, Range<usize>>,
    /// What new instructions carry.
    location: List<Attachment>,
}

impl<'a> Writer<'a> {
    /// Gives each instruction to `replace`, which writes something else in its place and says so, or leaves it.
    /// `None` if it leaves them all. No terminator may be replaced.
    pub(crate) fn rewrite<E>(
        source: impl Into<Original<'a>>,
        mut replace: impl FnMut(&mut Self, Inst) -> Result<bool, E>,
    ) -> Result<Option<Function>, E> {
        let source = source.into();
        let (body, mut writer, mut is_changed) = (&source.function.body, Self::new(source, ROOM), false);
        for &block in &body.layout {
            writer.enter(block);
            for &inst in body.block_insts(block) {
                let first = writer.function.body.insts.next_key();
                if replace(&mut writer, inst)? {
                    writer.function.body.origins.push((first, inst));
                    is_changed = true;
                } else {
                    writer.keep(inst);
                }
            }
            writer.leave();
        }
        Ok(is_changed.then(|| writer.finish()))
    }

    /// Each block of the source must be entered and left once, in any order. `room` is for so many new instructions:
    /// a small function would otherwise spend more time on growing its vectors than on filling them.
    pub(crate) fn new(source: impl Into<Original<'a>>, room: usize) -> Self {
        let source = source.into();
        let (mut function, entry) = (source.function.clone(), source.function.body.entry());
        let Function { body, pools, .. } = &mut function;
        body.insts.reserve(room);
        body.inst_lists.reserve(room);
        body.operands.reserve(2 * room);
        pools.constants.reserve(ROOM / 8);
        Self {
            source,
            original: entry,
            current: entry,
            insts: Vec::with_capacity(room),
            pinned: Vec::new(),
            written: Vec::with_capacity(body.layout.len() + ROOM / 8),
            pieces: SecondaryMap::with_capacity(body.blocks.len()),
            location: List::EMPTY,
            function,
        }
    }

    /// Begins to rewrite a block of the source.
    pub(crate) fn enter(&mut self, block: Block) {
        self.original = block;
        self.pieces[block].start = self.written.len();
        self.begin(block);
    }

    pub(crate) fn builder(&mut self) -> Builder<'_> {
        Builder { types: self.source.types, function: &mut self.function }
    }

    pub(crate) fn type_of(&self, value: Value) -> Type {
        self.function.value_type(value)
    }

    /// Has new instructions carry the debug location of one of the source.
    #[inline]
    pub(crate) fn locate_at(&mut self, inst: Inst) {
        self.location = self.attachments_of(inst, |kind| matches!(kind, AttachmentKind::Debug));
    }

    pub(crate) fn location(&self) -> List<Attachment> {
        self.location
    }

    /// The debug location of an instruction of the source, and its attachments of some other kinds.
    pub(crate) fn attachments_named(&mut self, inst: Inst, is_kept: impl Fn(&[u8]) -> bool) -> List<Attachment> {
        let bytes = &self.source.function.pools.bytes;
        self.attachments_of(inst, |kind| match kind {
            AttachmentKind::Other(name) => is_kept(&bytes[name]),
            kind => matches!(kind, AttachmentKind::Debug),
        })
    }

    #[inline]
    fn attachments_of(&mut self, inst: Inst, is_kept: impl Fn(AttachmentKind) -> bool) -> List<Attachment> {
        let Function { body, pools, .. } = self.source.function;
        if body[inst].attachments.is_empty() {
            return List::EMPTY;
        }
        let kept = pools.attachments[body[inst].attachments].iter().copied().filter(|it| is_kept(it.kind));
        self.function.pools.attachments.add(kept)
    }

    #[inline]
    pub(crate) fn push(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.push_with(op, ty, operands, self.location)
    }

    #[inline]
    pub(crate) fn push_with(&mut self, op: Op, ty: Type, operands: &[Value], attachments: List<Attachment>) -> Value {
        let inst = self.builder().unchecked_inst(op, ty, operands.iter().copied());
        self.function.body[inst].attachments = attachments;
        self.insts.push(inst);
        inst.into()
    }

    pub(crate) fn int(&mut self, bits: u32, value: u64) -> Value {
        self.builder().int(bits, value as i64)
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, flags: Flags, left: Value, right: Value) -> Value {
        self.push(Op::Binary(op, flags), self.type_of(left), &[left, right])
    }

    pub(crate) fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.push(Op::ICmp(predicate, Flags::empty()), Type::I1, &[left, right])
    }

    /// Writes nothing if the value has that type already.
    pub(crate) fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.push(Op::Cast(op, Flags::empty()), ty, &[value]) }
    }

    /// Truncates an integer, or extends it in the given way.
    pub(crate) fn resize(&mut self, value: Value, bits: u32, extension: CastOp) -> Value {
        let is_wider = self.source.types.int_bits(self.type_of(value)) > Some(bits);
        self.cast(if is_wider { CastOp::Trunc } else { extension }, value, self.source.types.int(bits))
    }

    /// A phi of two values, the second of which comes from a block that is yet to be written.
    pub(crate) fn open_phi(&mut self, first: Value, from: Block) -> Value {
        self.push(Op::Phi(Flags::empty()), self.type_of(first), &[first, from.into(), first, from.into()])
    }

    /// Gives an open phi its second value, from the current block.
    pub(crate) fn close_phi(&mut self, phi: Value, second: Value) {
        let body = &mut self.function.body;
        let operands = body[phi.as_inst().expect("a phi is an instruction")].operands;
        body.operands[operands][2..].copy_from_slice(&[second, self.current.into()]);
    }

    pub(crate) fn current_block(&self) -> Block {
        self.current
    }

    pub(crate) fn reserve_block(&mut self, stem: Stem) -> Block {
        self.builder().unplaced_block(stem)
    }

    /// The block before it must have been ended.
    pub(crate) fn begin(&mut self, block: Block) {
        self.current = block;
        self.written.push(block);
    }

    pub(crate) fn jump(&mut self, to: Block) {
        self.push(Op::Br, Type::VOID, &[to.into()]);
        self.end();
    }

    pub(crate) fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        self.push(Op::CondBr, Type::VOID, &[condition, yes.into(), no.into()]);
        self.end();
    }

    /// Returns any value.
    pub(crate) fn abandon(&mut self) {
        let result = self.source.types.signature(self.function.header.signature).map_or(Type::VOID, |it| it.result);
        let value = (result != Type::VOID).then(|| self.function.pools.poison(result).into());
        self.push(Op::Ret, Type::VOID, value.as_slice());
        self.end();
    }

    /// Goes on in a new block on the normal edge of the `invoke` that was kept last. Gives where that edge led.
    pub(crate) fn follow_invoke(&mut self, invoke: Inst) -> Block {
        let (returned, operands) = (self.reserve_block(Stem::Returned), self.function.body[invoke].operands);
        let normal = &mut self.function.body.operands[operands][operands.len() - 2];
        let normal = std::mem::replace(normal, returned.into()).as_block().expect("an invoke ends in its two targets");
        self.end();
        self.begin(returned);
        normal
    }

    fn end(&mut self) {
        let body = &mut self.function.body;
        body.blocks[self.current].insts = body.inst_lists.add(self.insts.drain(..));
    }

    #[inline]
    pub(crate) fn keep(&mut self, inst: Inst) {
        if self.current != self.original && self.is_pinned(inst) {
            self.pinned.push(inst)
        } else {
            self.insts.push(inst)
        }
    }

    fn is_pinned(&self, inst: Inst) -> bool {
        let Original { function, environment, .. } = self.source;
        let body = &function.body;
        match body[inst].op {
            // In any other block it would be allocated at run time, which a GPU may be unable to do.
            Op::Alloca { inalloca: false, .. } => {
                self.original == body.entry() && body.operands(inst).iter().all(|it| it.as_constant().is_some())
            }
            _ => environment.callee_name(function, inst).is_some_and(|name| PINNED_CALLS.contains(&name)),
        }
    }

    pub(crate) fn leave(&mut self) {
        self.end();
        self.pieces[self.original].end = self.written.len();
        if !self.pinned.is_empty() {
            self.insts.extend_from_slice(self.function.body.block_insts(self.original));
            let before_terminator = self.insts.len() - 1;
            self.insts.splice(before_terminator..before_terminator, self.pinned.drain(..));
            self.current = self.original;
            self.end();
        }
    }

    pub(crate) fn finish(mut self) -> Function {
        let (layout, body) = (&self.source.function.body.layout, &mut self.function.body);
        if self.written.len() == layout.len() {
            return self.function;
        }
        let pieces = |block: Block| &self.written[self.pieces[block].clone()];
        body.layout = layout.iter().flat_map(|&block| pieces(block)).copied().collect();
        for &block in layout {
            let (insts, phi_count) = (body.blocks[block].insts, body.phis(block).len());
            let is_pad = body.inst_lists[insts].get(phi_count).is_some_and(|&it| body[it].op.is_exception_pad());
            // An `invoke` unwinds from the block before the one that it returns to.
            let leaving = |from: Block| match *pieces(from) {
                [.., invoking, last] if is_pad && body.blocks[last].name == Stem::Returned.into() => invoking,
                ref all => all[all.len() - 1],
            };
            for &phi in &body.inst_lists[insts][..phi_count] {
                for from in body.operands[body.insts[phi].operands].iter_mut().skip(1).step_by(2) {
                    *from = from.as_block().map_or(*from, |from| leaving(from).into());
                }
            }
        }
        self.function
    }
}
