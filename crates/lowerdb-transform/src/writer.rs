//! Rewrites a function instruction by instruction, for passes that put code, with branches too, in one's place.

use cranelift_entity::SecondaryMap;
use lowerdb_analysis::Subject;
use lowerdb_ir::{
    Attachment, AttachmentKind, BinaryOp, Block, Builder, CastOp, Flags, Function, Inst, IntPredicate, List, Op, Stem,
    Type, Value,
};

/// These must stay in the first block, or in the header of their loop.
const PINNED_CALLS: [&str; 3] =
    ["llvm.experimental.convergence.entry", "llvm.experimental.convergence.loop", "llvm.localescape"];

/// For so many new instructions.
const ROOM: usize = 128;

pub(crate) struct Writer<'a> {
    source: Subject<'a>,
    function: Function,
    /// The block of the source that is being rewritten, and the one that is being filled.
    original: Block,
    current: Block,
    insts: Vec<Inst>,
    /// Those that came after a split of the original, and must go before it.
    pinned: Vec<Inst>,
    /// For each block that was split, the one that holds its terminator.
    last_pieces: SecondaryMap<Block, Option<Block>>,
    /// What new instructions carry.
    location: List<Attachment>,
}

impl<'a> Writer<'a> {
    /// Gives each instruction to `replace`, which writes something else in its place and says so, or leaves it.
    /// `None` if it leaves them all. No terminator may be replaced.
    pub(crate) fn rewrite<E>(
        source: Subject<'a>,
        mut replace: impl FnMut(&mut Self, Inst) -> Result<bool, E>,
    ) -> Result<Option<Function>, E> {
        let (body, mut is_changed) = (&source.function.body, false);
        let mut writer = Self {
            source,
            function: source.function.clone(),
            original: body.entry(),
            current: body.entry(),
            insts: Vec::with_capacity(ROOM),
            pinned: Vec::new(),
            last_pieces: SecondaryMap::new(),
            location: List::EMPTY,
        };
        writer.make_room();
        for &block in &body.layout {
            writer.original = block;
            writer.begin(block);
            for &inst in body.block_insts(block) {
                if replace(&mut writer, inst)? { is_changed = true } else { writer.keep(inst) }
            }
            writer.finish_original();
        }
        Ok(is_changed.then(|| writer.finish()))
    }

    /// A small function would otherwise spend more time on growing its vectors than on filling them.
    fn make_room(&mut self) {
        let Function { body, pools, .. } = &mut self.function;
        body.layout.clear();
        body.layout.reserve(ROOM / 8);
        body.blocks.reserve(ROOM / 8);
        body.insts.reserve(ROOM);
        body.inst_lists.reserve(ROOM);
        body.operands.reserve(2 * ROOM);
        pools.constants.reserve(ROOM / 8);
    }

    pub(crate) fn builder(&mut self) -> Builder<'_> {
        Builder { types: self.source.types, function: &mut self.function }
    }

    pub(crate) fn type_of(&self, value: Value) -> Type {
        self.function.value_type(value)
    }

    /// Has new instructions carry the debug location of one of the source.
    pub(crate) fn locate_at(&mut self, inst: Inst) {
        self.location = self.attachments_of(inst, |kind| matches!(kind, AttachmentKind::Debug));
    }

    /// Some of the attachments of an instruction of the source.
    pub(crate) fn attachments_of(&mut self, inst: Inst, is_kept: impl Fn(AttachmentKind) -> bool) -> List<Attachment> {
        let Function { body, pools, .. } = self.source.function;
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
        self.function.body.layout.push(block);
    }

    pub(crate) fn jump(&mut self, to: Block) {
        self.push(Op::Br, Type::VOID, &[to.into()]);
        self.end();
    }

    pub(crate) fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        self.push(Op::CondBr, Type::VOID, &[condition, yes.into(), no.into()]);
        self.end();
    }

    fn end(&mut self) {
        let body = &mut self.function.body;
        body.blocks[self.current].insts = body.inst_lists.add(self.insts.drain(..));
    }

    fn keep(&mut self, inst: Inst) {
        if self.current != self.original && self.is_pinned(inst) {
            self.pinned.push(inst)
        } else {
            self.insts.push(inst)
        }
    }

    fn is_pinned(&self, inst: Inst) -> bool {
        let Subject { function, environment, .. } = self.source;
        let body = &function.body;
        match body[inst].op {
            // In any other block it would be allocated at run time, which a GPU may be unable to do.
            Op::Alloca { inalloca: false, .. } => {
                self.original == body.entry() && body.operands(inst).iter().all(|it| it.as_constant().is_some())
            }
            _ => environment.callee_name(function, inst).is_some_and(|name| PINNED_CALLS.contains(&name)),
        }
    }

    fn finish_original(&mut self) {
        self.end();
        if self.current != self.original {
            self.last_pieces[self.original] = Some(self.current);
        }
        if !self.pinned.is_empty() {
            self.insts.extend_from_slice(self.function.body.block_insts(self.original));
            let before_terminator = self.insts.len() - 1;
            self.insts.splice(before_terminator..before_terminator, self.pinned.drain(..));
            self.current = self.original;
            self.end();
        }
    }

    fn finish(mut self) -> Function {
        let (source, body) = (&self.source.function.body, &mut self.function.body);
        for &phi in source.layout.iter().flat_map(|&block| source.phis(block)) {
            for from in body.operands[source[phi].operands].iter_mut().skip(1).step_by(2) {
                *from = from.as_block().and_then(|block| self.last_pieces[block]).map_or(*from, Value::from);
            }
        }
        self.function
    }
}
