//! Promotes `alloca`s to values. A Vulkan driver sees the stack as one array, and cannot do this itself.
//!
//! [`slots`] finds the parts that can go, [`phis`] where their values meet, and one walk down the dominator tree gives
//! each load the value that reaches it.

mod phis;
mod slots;

use cranelift_entity::{EntityRef, SecondaryMap};
use lowerdb_analysis::{Subject, TypeFacts};
use lowerdb_ir::{
    AttachmentKind, Block, Builder, CastOp, Cfg, ConstantKind, Flags, Function, Inst, Multimap, Op, Type, Value,
};

use crate::FlowAnalyses;
use slots::{Fate, Slot, Slots};

struct Promotion<'a> {
    builder: Builder<'a>,
    slots: &'a Slots,
    /// What each slot holds in the block that is being visited, and what it held before each change.
    held: SecondaryMap<Slot, Option<Value>>,
    changes: Vec<(Slot, Option<Value>)>,
    replacements: SecondaryMap<Inst, Option<Value>>,
    phis: Multimap<Block, (Slot, Inst)>,
    /// The operands of each new phi, from the first on.
    first_phi: usize,
    incoming: Vec<Vec<Value>>,
}

pub fn promote_allocas(subject: Subject, facts: &dyn TypeFacts, flow: &dyn FlowAnalyses) -> Option<Function> {
    let (source, cfg, dominators) = (&subject.function.body, flow.cfg(), flow.dominators());
    let (slots, mut function) = (Slots::of(subject, facts, dominators)?, subject.function.clone());
    let mut builder = Builder { types: subject.types, function: &mut function };
    let phi = |(block, slot): (Block, Slot)| {
        let phi = builder.unchecked_inst(Op::Phi(Flags::empty()), slots.all[slot].0, []);
        builder.function.body.origins.push((phi, slots.all[slot].1));
        (block, (slot, phi))
    };
    let phis: Vec<_> = phis::meetings(source, cfg, dominators, &slots).into_iter().map(phi).collect();
    let mut promotion = Promotion {
        builder,
        slots: &slots,
        held: SecondaryMap::new(),
        changes: Vec::new(),
        replacements: SecondaryMap::with_capacity(source.insts.len()),
        phis: Multimap::new(cfg.block_count(), &phis),
        first_phi: source.insts.len(),
        incoming: vec![Vec::new(); phis.len()],
    };
    let (mut order, mut open) = (source.layout.clone(), Vec::<(Block, usize)>::new());
    // Blocks that are never reached come first, when nothing is held, and only feed phis.
    order.sort_by_key(|&block| (dominators.is_reachable(block), dominators.subtree(block).start));
    for block in order {
        while let Some((_, mark)) = open.pop_if(|(above, _)| !dominators.dominates(*above, block)) {
            promotion.changes.drain(mark..).rev().for_each(|(slot, before)| promotion.held[slot] = before);
        }
        open.push((block, promotion.changes.len()));
        promotion.visit(block, source.block_insts(block), cfg);
    }
    promotion.finish();
    Some(function)
}

impl Promotion<'_> {
    fn hold(&mut self, slot: Slot, value: Value) {
        self.changes.push((slot, self.held[slot].replace(value)));
    }

    fn value_of(&mut self, slot: Slot) -> Value {
        let pools = &mut self.builder.function.pools;
        self.held[slot].unwrap_or_else(|| pools.constant(self.slots.all[slot].0, ConstantKind::Undef).into())
    }

    fn visit(&mut self, block: Block, insts: &[Inst], cfg: &Cfg) {
        for index in 0..self.phis[block].len() {
            let (slot, phi) = self.phis[block][index];
            self.hold(slot, phi.into());
        }
        for &inst in insts {
            let Fate::Accesses(slot) = self.slots.fates[inst] else { continue };
            let body = &self.builder.function.body;
            if let (Op::Store(_), &[value, _]) = (body[inst].op, body.operands(inst)) {
                let value = value.as_inst().and_then(|it| self.replacements[it]).unwrap_or(value);
                let value = self.in_place_of(inst, value, self.slots.all[slot].0);
                self.hold(slot, value);
            } else {
                let (ty, value) = (body[inst].ty, self.value_of(slot));
                self.replacements[inst] = Some(self.in_place_of(inst, value, ty));
            }
        }
        for &to in cfg.successors(block) {
            for index in 0..self.phis[to].len() {
                let (slot, phi) = self.phis[to][index];
                let value = self.value_of(slot);
                self.incoming[phi.index() - self.first_phi].extend([value, block.into()]);
            }
        }
    }

    /// The value in another type of its width. The access becomes the cast, if one is needed.
    fn in_place_of(&mut self, access: Inst, value: Value, ty: Type) -> Value {
        if self.builder.function.value_type(value) == ty {
            return value;
        }
        let Function { body, pools, .. } = &mut *self.builder.function;
        let operands = body.operands.add([value]);
        let data = &mut body[access];
        (data.op, data.ty, data.operands) = (Op::Cast(CastOp::Bitcast, Flags::empty()), ty, operands);
        data.attachments = pools.attachments.retain(data.attachments, |it| matches!(it.kind, AttachmentKind::Debug));
        access.into()
    }

    fn finish(mut self) {
        self.builder.replace_uses(|value| self.replacements[value.as_inst()?]);
        let (body, fates) = (&mut self.builder.function.body, &self.slots.fates);
        for &block in &body.layout {
            let stays = |&inst: &Inst| match fates[inst] {
                Fate::Accesses(_) => matches!(body.insts[inst].op, Op::Cast(..)),
                fate => matches!(fate, Fate::Kept),
            };
            body.blocks[block].insts = body.inst_lists.retain(body.blocks[block].insts, stays);
        }
        // Only the phis that something uses get their operands, and a place.
        let is_new = |value: &Value| value.as_inst().filter(|inst| inst.index() >= self.first_phi);
        let mut used: Vec<_> = body.placed_insts().flat_map(|inst| body.operands(inst)).filter_map(is_new).collect();
        while let Some(phi) = used.pop() {
            let operands = std::mem::take(&mut self.incoming[phi.index() - self.first_phi]);
            if !operands.is_empty() {
                used.extend(operands.iter().filter_map(is_new));
                body[phi].operands = body.operands.add(operands);
            }
        }
        for &block in body.layout.iter().filter(|&&block| !self.phis[block].is_empty()) {
            let phis = self.phis[block].iter().map(|it| it.1).filter(|&phi| !body.insts[phi].operands.is_empty());
            let insts: Vec<_> = phis.chain(body.inst_lists[body.blocks[block].insts].iter().copied()).collect();
            body.blocks[block].insts = body.inst_lists.add(insts);
        }
    }
}
