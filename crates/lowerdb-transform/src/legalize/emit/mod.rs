//! Writes operations on registers. Nothing here knows a value of the source.
//!
//! [`registers`] writes one instruction, or none if its result is known. [`promote`], [`expand`] and [`soften`] compute
//! one lane with that, and [`lanes`] moves lanes between the registers of split, widened and scalarized vectors.

mod bits;
mod boundary;
mod calls;
mod conversions;
mod expand;
mod floats;
mod integers;
mod known;
mod lanes;
mod memory;
mod operation;
mod promote;
mod registers;
mod soften;

use std::cell::RefCell;

use lowerdb_analysis::{Action, Register, Subject, TypeAction, TypeFacts};
use lowerdb_ir::{Op, Shape, Type, Types, Value};
use lowerdb_target::{LaneCounts, TypeRules};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::survey::is_plain;
use crate::writer::Writer;
use calls::Callee;
pub(super) use integers::Int;
pub(super) use known::{Known, Sign};
pub(super) use lanes::{Group, Pick, groups};
pub(super) use memory::Place;
pub(super) use operation::{Lane, LaneCall, Operation};

/// A value of a legal type in the new function.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reg {
    pub value: Value,
    pub ty: Type,
    pub known: Known,
}

pub(super) type Regs = SmallVec<[Reg; 2]>;

impl Reg {
    #[inline]
    pub(super) fn new(value: Value, ty: Type) -> Self {
        Self { value, ty, known: Known::NOTHING }
    }
}

pub(super) struct Emitter<'a> {
    pub subject: Subject<'a>,
    pub types: &'a Types,
    pub rules: &'a TypeRules,
    pub facts: &'a dyn TypeFacts,
    pub writer: Writer<'a>,
    /// Of the registers that a lane's operation is being written for, if it is for several lanes at once.
    pub shape: Option<Shape>,
    /// Counts the blocks of the source. What is written for one runs before all that is written for it later, unless
    /// it is conditional.
    pub epoch: u32,
    is_conditional: bool,
    /// The pure instructions that have been written, each with its epoch.
    written: FxHashMap<(Op, Type, [Value; 2]), (u32, Value)>,
    actions: RefCell<FxHashMap<Type, &'a TypeAction>>,
    indices: [Option<Value>; 32],
    calls: calls::Calls<'a>,
    divisions: expand::Divisions,
    /// The lanes that vectors of bytes were packed from.
    packed: FxHashMap<Value, SmallVec<[Reg; 4]>>,
}

impl<'a> Emitter<'a> {
    pub(super) fn new(subject: Subject<'a>, facts: &'a dyn TypeFacts, room: usize) -> Self {
        Self {
            subject,
            types: subject.types,
            rules: &subject.rules.types,
            facts,
            writer: Writer::new(subject, room),
            shape: None,
            epoch: 0,
            is_conditional: false,
            written: FxHashMap::default(),
            actions: RefCell::default(),
            indices: [None; _],
            calls: calls::Calls::default(),
            divisions: expand::Divisions::default(),
            packed: FxHashMap::default(),
        }
    }

    #[inline]
    pub(super) fn action(&self, ty: Type) -> &'a TypeAction {
        self.actions.borrow_mut().entry(ty).or_insert_with(|| self.facts.action(ty))
    }

    #[inline(always)]
    pub(super) fn is_legal(&self, ty: Type) -> bool {
        is_plain(self.types, ty) || self.has(ty)
    }

    fn has(&self, ty: Type) -> bool {
        self.rules.is_legal(self.types, ty).unwrap_or_else(|| self.action(ty).action == Action::Legal)
    }

    #[inline]
    pub(super) fn registers(&self, ty: Type) -> &'a [Register] {
        self.action(ty).registers.as_ref().expect("a type without registers has been refused")
    }

    #[inline]
    pub(super) fn register_count(&self, ty: Type) -> usize {
        if is_plain(self.types, ty) { 1 } else { self.registers(ty).len() }
    }

    /// The type of the register, or of each word, that holds one scalar.
    #[inline]
    pub(super) fn scalar_register(&self, element: Type) -> Type {
        if is_plain(self.types, element) { element } else { self.registers(element)[0].ty }
    }

    /// The numbers of lanes of an element that one register can hold.
    pub(super) fn lane_counts(&self, element: Type) -> LaneCounts {
        let own = self.rules.lane_counts(self.types, element);
        match self.register_count(element) {
            1 => own.union(self.rules.lane_counts(self.types, self.scalar_register(element))),
            _ => LaneCounts::NONE,
        }
    }

    /// The lane of the register that holds some lanes of an element.
    #[inline]
    pub(super) fn register_lane(&self, element: Type, shape: Option<Shape>) -> Type {
        let is_legal = |shape: Shape| self.rules.lane_counts(self.types, element).contains(shape.lanes);
        if shape.is_some_and(is_legal) { element } else { self.scalar_register(element) }
    }

    pub(super) fn lanes_of(&self, ty: Type) -> u32 {
        self.types.shape(ty).map_or(1, |shape| shape.lanes)
    }
}
