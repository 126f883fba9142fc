//! The function while it is being rewritten.

use cranelift_entity::SecondaryMap;
use lowerdb_analysis::Subject;
use lowerdb_ir::{
    Attachment, AttachmentKind, Block, Body, Builder, Environment, Function, Inst, Integer, Op, Pools, Stem, Type,
    Types, Value,
};
use smallvec::SmallVec;

pub(super) const LOOP_HINTS: &[u8] = b"llvm.loop";

pub(super) struct Draft<'a> {
    pub types: &'a Types,
    pub environment: &'a Environment,
    pub function: Function,
    pub is_changed: bool,
    /// Where each block will be printed: the place of a block of the source, and how far behind that.
    places: SecondaryMap<Block, (u32, u32)>,
    /// For a new block, the one that the phis of its successors name in its place.
    pub origins: SecondaryMap<Block, Option<Block>>,
    /// The blocks whose incoming edges have changed.
    pub retargeted: SecondaryMap<Block, bool>,
}

pub(super) fn is_named(pools: &Pools, attachment: &Attachment, name: &[u8]) -> bool {
    matches!(attachment.kind, AttachmentKind::Other(text) if pools.bytes[text] == *name)
}

pub(super) fn is_location(attachment: &Attachment) -> bool {
    matches!(attachment.kind, AttachmentKind::Debug)
}

/// The terminator of a block of a verified function.
pub(super) fn last_inst(body: &Body, block: Block) -> Inst {
    *body.block_insts(block).last().expect("no block is empty")
}

/// Whether a block does nothing but end. Debug records never change a decision.
pub(super) fn is_bare(body: &Body, block: Block) -> bool {
    body.block_insts(block).iter().rev().skip(1).all(|&inst| matches!(body[inst].op, Op::DebugRecord(_)))
}

pub(super) fn is_bare_trap(body: &Body, block: Block) -> bool {
    body[last_inst(body, block)].op == Op::Unreachable && is_bare(body, block)
}

impl<'a> Draft<'a> {
    pub(super) fn new(Subject { types, environment, function, .. }: Subject<'a>) -> Self {
        let mut places = SecondaryMap::with_capacity(function.body.blocks.len());
        function.body.layout.iter().zip(0..).for_each(|(&block, place)| places[block] = (place, 0));
        let (origins, retargeted) = (SecondaryMap::new(), SecondaryMap::new());
        Self { types, environment, function: function.clone(), is_changed: false, places, origins, retargeted }
    }

    pub(super) fn finish(mut self) -> Function {
        self.function.body.layout.sort_by_key(|&block| self.places[block]);
        self.function
    }

    pub(super) fn body(&self) -> &Body {
        &self.function.body
    }

    pub(super) fn builder(&mut self) -> Builder<'_> {
        Builder { types: self.types, function: &mut self.function }
    }

    /// A handle for a block that may turn out not to be needed.
    pub(super) fn reserve_block(&mut self, stem: Stem) -> Block {
        self.builder().unplaced_block(stem)
    }

    /// Has a reserved block printed behind all of `others`.
    pub(super) fn place(&mut self, block: Block, others: impl IntoIterator<Item = Block>) {
        let (place, _) = others.into_iter().map(|other| self.places[other]).max().unwrap_or_default();
        self.places[block] = (place, self.function.body.layout.len() as u32);
        self.function.body.layout.push(block);
        self.is_changed = true;
    }

    /// An empty block that is printed behind all of `others`.
    pub(super) fn block(&mut self, stem: Stem, others: impl IntoIterator<Item = Block>) -> Block {
        let block = self.reserve_block(stem);
        self.place(block, others);
        block
    }

    /// A block that only jumps, printed directly behind the one that will lead to it.
    pub(super) fn relay(&mut self, from: Block, to: Block) -> Block {
        let (relay, jump) = (self.block(Stem::Flow, [from]), self.jump(to));
        self.places[relay] = self.places[from];
        self.set_insts(relay, [jump]);
        relay
    }

    pub(super) fn inst(&mut self, op: Op, ty: Type, operands: impl IntoIterator<Item = Value>) -> Inst {
        self.builder().unchecked_inst(op, ty, operands)
    }

    pub(super) fn phi(&mut self, ty: Type, incoming: impl IntoIterator<Item = (Value, Block)>) -> Inst {
        let phi = self.inst(Op::Phi(Default::default()), ty, []);
        self.set_incoming(phi, incoming);
        phi
    }

    pub(super) fn set_incoming(&mut self, phi: Inst, incoming: impl IntoIterator<Item = (Value, Block)>) {
        let body = &mut self.function.body;
        body[phi].operands = body.operands.add(incoming.into_iter().flat_map(|(value, from)| [value, from.into()]));
    }

    pub(super) fn jump(&mut self, to: Block) -> Inst {
        self.inst(Op::Br, Type::VOID, [to.into()])
    }

    pub(super) fn branch(&mut self, condition: Value, yes: Block, no: Block) -> Inst {
        self.inst(Op::CondBr, Type::VOID, [condition, yes.into(), no.into()])
    }

    pub(super) fn set_insts(&mut self, block: Block, insts: impl IntoIterator<Item = Inst>) {
        self.is_changed = true;
        self.builder().set_insts(block, insts);
    }

    /// Puts other instructions in place of a block's terminator.
    pub(super) fn set_ending(&mut self, block: Block, ending: impl IntoIterator<Item = Inst>) {
        let mut insts = SmallVec::<[Inst; 32]>::from_slice(self.body().block_insts(block));
        insts.pop();
        self.set_insts(block, insts.into_iter().chain(ending));
    }

    pub(super) fn operands_mut(&mut self, inst: Inst) -> &mut [Value] {
        self.is_changed = true;
        let body = &mut self.function.body;
        &mut body.operands[body.insts[inst].operands]
    }

    /// Leads the first or second edge of a `br` elsewhere. The phis at both ends are left to the caller.
    pub(super) fn retarget(&mut self, from: Block, edge: usize, to: Block) {
        let operands = self.operands_mut(last_inst(self.body(), from));
        let old = std::mem::replace(&mut operands[operands.len() / 3 + edge], to.into());
        old.as_block().into_iter().chain([to]).for_each(|block| self.retargeted[block] = true);
    }

    /// Notes that the edges of `block` stand for some that `origin` had.
    pub(super) fn take_over_edges(&mut self, block: Block, origin: Block) {
        self.origins[block] = self.origins[origin].or(Some(origin));
        self.function.body.successors(block).for_each(|to| self.retargeted[to] = true);
    }

    pub(super) fn attachments(&self, inst: Inst) -> &[Attachment] {
        &self.function.pools.attachments[self.function.body[inst].attachments]
    }

    /// Those of an instruction's attachments that pass a test.
    pub(super) fn attachments_where(
        &self,
        inst: Inst,
        test: impl Fn(&Pools, &Attachment) -> bool,
    ) -> SmallVec<[Attachment; 2]> {
        self.attachments(inst).iter().copied().filter(|it| test(&self.function.pools, it)).collect()
    }

    pub(super) fn set_attachments(&mut self, inst: Inst, attachments: impl IntoIterator<Item = Attachment>) {
        self.is_changed = true;
        self.function.body[inst].attachments = self.function.pools.attachments.add(attachments);
    }

    pub(super) fn copy_location(&mut self, from: Inst, to: Inst) {
        self.set_attachments(to, self.attachments_where(from, |_, it| is_location(it)));
    }

    pub(super) fn int(&mut self, bits: u32, value: impl Into<Integer>) -> Value {
        self.builder().int(bits, value)
    }

    pub(super) fn flag(&mut self, value: bool) -> Value {
        self.int(1, i64::from(value))
    }

    pub(super) fn poison(&mut self, ty: Type) -> Value {
        self.function.pools.poison(ty).into()
    }
}
