//! What stands for each value of the source: its registers, and the value in its own type where there is one.

use std::ops::{Index, IndexMut};

use cranelift_entity::EntityRef;
use lowerdb_ir::{Function, Inst, Type, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::Legalizer;
use crate::legalize::emit::{Int, Lane, Pick, Reg};

/// A run of the registers in [`Values`]. No two values share one.
#[derive(Clone, Copy)]
pub(super) struct Span {
    start: u32,
    len: u32,
}

impl Span {
    pub(super) fn len(self) -> usize {
        self.len as usize
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    whole: Option<Value>,
    span: Option<Span>,
}

pub(super) struct Values {
    /// Those of the instructions, then of the parameters, then of the constants.
    slots: Vec<Slot>,
    first_param: usize,
    first_constant: usize,
    regs: Vec<Reg>,
    /// The values that have been put together again, each with the epoch in which that may be used.
    joined: FxHashMap<Value, (u32, Value)>,
}

impl Values {
    pub(super) fn new(Function { body, pools, .. }: &Function, room: usize) -> Self {
        let (first_param, first_constant) = (body.insts.len(), body.insts.len() + body.params.len());
        let slots = vec![Slot::default(); first_constant + pools.constants.iter().len()];
        Self { slots, first_param, first_constant, regs: Vec::with_capacity(2 * room), joined: FxHashMap::default() }
    }

    #[inline]
    fn position(&self, value: Value) -> usize {
        match value.kind() {
            ValueKind::Inst(inst) => inst.index(),
            ValueKind::Param(param) => self.first_param + param.index(),
            ValueKind::Constant(constant) => self.first_constant + constant.index(),
            ValueKind::Block(_) => unreachable!("a block has no registers"),
        }
    }

    #[inline]
    pub(super) fn whole(&self, value: Value) -> Option<Value> {
        value.as_inst().map_or(Some(value), |inst| self.slots[inst.index()].whole)
    }

    /// A constant that was made by this pass has none.
    #[inline]
    pub(super) fn span(&self, value: Value) -> Option<Span> {
        self.slots.get(self.position(value))?.span
    }

    #[inline]
    pub(super) fn set_whole(&mut self, value: Value, whole: Value) {
        let position = self.position(value);
        self.slots[position].whole = Some(whole);
    }

    #[inline]
    pub(super) fn set_span(&mut self, value: Value, span: Span) {
        let position = self.position(value);
        self.slots.get_mut(position).into_iter().for_each(|slot| slot.span = Some(span));
    }

    /// The registers that `fill` pushes.
    #[inline]
    pub(super) fn gather(&mut self, fill: impl FnOnce(&mut Vec<Reg>)) -> Span {
        let start = self.regs.len();
        fill(&mut self.regs);
        Span { start: start as u32, len: (self.regs.len() - start) as u32 }
    }

    /// Where a span's registers lie in the vector that [`Self::gather`] lends.
    #[inline]
    pub(super) fn start_of(&self, span: Span) -> usize {
        span.start as usize
    }

    pub(super) fn add(&mut self, regs: &[Reg]) -> Span {
        self.gather(|all| all.extend_from_slice(regs))
    }

    pub(super) fn copy(&mut self, span: Span, first: usize, len: usize) -> Span {
        self.gather(|all| all.extend_from_within(span.start as usize + first..span.start as usize + first + len))
    }
}

impl Index<Span> for Values {
    type Output = [Reg];

    #[inline]
    fn index(&self, span: Span) -> &[Reg] {
        &self.regs[span.start as usize..][..span.len()]
    }
}

impl IndexMut<Span> for Values {
    fn index_mut(&mut self, span: Span) -> &mut [Reg] {
        &mut self.regs[span.start as usize..][..span.len()]
    }
}

impl Legalizer<'_> {
    #[inline]
    pub(super) fn span(&mut self, value: Value) -> Span {
        self.values.span(value).unwrap_or_else(|| self.first_span(value))
    }

    fn first_span(&mut self, value: Value) -> Span {
        let ty = self.type_of(value);
        // Only code that never runs uses a value before it is defined.
        let Some(whole) = self.values.whole(value) else {
            let poison = self.emit.poison(ty);
            return self.constant_span(poison);
        };
        let span = match self.emit.is_legal(ty) {
            true => self.values.add(&[self.hints.refined(&self.emit, value, self.emit.reg(whole))]),
            false => self.constant_span(Reg::new(whole, ty)),
        };
        self.values.set_span(value, span);
        span
    }

    /// A span of a value's registers that may be changed: its own if nothing else will read them.
    pub(super) fn owned_span(&mut self, value: Value) -> Span {
        let span = self.span(value);
        let is_last_use = value.as_inst().is_some_and(|inst| self.uses[inst.index()] == 1);
        if is_last_use { span } else { self.values.copy(span, 0, span.len()) }
    }

    /// Of a scalar.
    pub(super) fn lane(&mut self, value: Value) -> Lane {
        let span = self.span(value);
        Lane { ty: self.type_of(value), regs: self.values[span].into() }
    }

    pub(super) fn int(&mut self, value: Value) -> Int {
        let lane = self.lane(value);
        self.emit.as_int(&lane)
    }

    pub(super) fn picks(&mut self, value: Value) -> Vec<Pick> {
        let span = self.span(value);
        self.emit.picks(self.type_of(value), &self.values[span])
    }

    /// The registers of a vector or a scalar that has these lanes.
    pub(super) fn built(&mut self, ty: Type, picks: &[Pick]) -> Span {
        self.values.gather(|regs| self.emit.build(self.emit.registers(ty), picks, regs))
    }

    /// The value in its own type.
    #[inline]
    pub(super) fn whole(&mut self, value: Value) -> Value {
        self.values.whole(value).unwrap_or_else(|| self.join(value))
    }

    fn join(&mut self, value: Value) -> Value {
        if let Some(&(_, whole)) = self.values.joined.get(&value).filter(|joined| joined.0 == self.emit.epoch) {
            return whole;
        }
        let span = self.span(value);
        let whole = self.emit.join(self.type_of(value), &self.values[span]);
        self.values.joined.insert(value, (self.emit.epoch, whole));
        whole
    }

    #[inline]
    pub(super) fn define(&mut self, inst: Inst, span: Span) {
        self.hints.apply(&mut self.emit, inst.into(), &mut self.values[span]);
        self.values.set_span(inst.into(), span);
        if span.len == 1 && self.values[span][0].ty == self.body[inst].ty {
            self.values.set_whole(inst.into(), self.values[span][0].value);
        }
    }
}
