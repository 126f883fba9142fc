//! Type actions: the step that takes a type towards those that a target has, and the registers that it ends in.

use lowerdb_ir::{Function, Op, Shape, Type, TypeData, Types};
use lowerdb_target::{TypeRules, WORD_BITS};
use rustc_hash::FxHashSet;

use crate::TypeFacts;

/// As many as LLVM's widest integer takes. No vector may have more lanes either.
pub const MAX_REGISTERS: usize = 1 << 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Legal,
    /// To a wider integer, or to a vector of them. The added bits hold anything.
    Promote(Type),
    /// Into so many of the widest integer, the lowest first.
    Expand(u32),
    /// To the integer that holds a float's bits, or to a vector of them.
    Soften(Type),
    /// Into its lanes.
    Scalarize,
    /// Into some legal vectors, and a vector of the lanes that are left.
    Split {
        piece: Type,
        count: u32,
        rest: Option<Type>,
    },
    /// To a longer vector. The added lanes hold anything.
    Widen(Type),
    /// Into the members of a struct or an array.
    Flatten,
    /// A scalable vector.
    Unsupported,
}

/// One legal value of those that stand for an illegal one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub ty: Type,
    /// The lanes of a vector that it holds, without padding. The words of one lane each name that lane.
    pub first_lane: u32,
    pub lanes: u32,
}

/// Why no registers can hold a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// It is this vector, or holds it.
    Scalable(Type),
    TooLarge,
}

#[derive(Debug)]
pub struct TypeAction {
    pub action: Action,
    /// Where all its steps lead. A legal type is its own register, a struct too.
    pub registers: Result<Box<[Register]>, Obstacle>,
    /// For a struct that is flattened, where the registers of each field begin.
    pub field_starts: Box<[u32]>,
}

impl Action {
    fn of(types: &Types, rules: &TypeRules, facts: &dyn TypeFacts, ty: Type) -> Self {
        let is_legal = |member| facts.action(member).action == Self::Legal;
        match types[ty] {
            _ if rules.is_legal(types, ty) == Some(true) => Self::Legal,
            TypeData::Int(bits) if rules.register_bits(bits) == bits => Self::Expand(bits / WORD_BITS),
            TypeData::Int(bits) => Self::Promote(types.int(rules.register_bits(bits))),
            TypeData::Float(kind) => Self::Soften(types.int(kind.bits())),
            TypeData::Vector { shape: Shape { scalable: true, .. }, .. } => Self::Unsupported,
            TypeData::Vector { element, shape } => Self::of_vector(types, rules, facts, element, shape),
            TypeData::Array { length: 0, .. } => Self::Legal,
            ref data if data.children().all(is_legal) => Self::Legal,
            _ => Self::Flatten,
        }
    }

    fn of_vector(types: &Types, rules: &TypeRules, facts: &dyn TypeFacts, element: Type, shape: Shape) -> Self {
        let (counts, vector) = (rules.lane_counts(types, element), |lanes| types.vector(element, Shape::fixed(lanes)));
        if let Some(width) = counts.snug_around(shape.lanes) {
            return Self::Widen(vector(width));
        }
        if let Some(width) = counts.longest_within(shape.lanes) {
            let rest = Some(shape.lanes % width).filter(|&rest| rest > 0);
            return Self::Split { piece: vector(width), count: shape.lanes / width, rest: rest.map(vector) };
        }
        let has_vectors = |lane| rules.lane_counts(types, lane).longest_within(shape.lanes).is_some();
        match facts.action(element).action {
            Self::Promote(lane) if has_vectors(lane) => Self::Promote(types.vector(lane, shape)),
            Self::Soften(lane) if has_vectors(lane) => Self::Soften(types.vector(lane, shape)),
            _ => Self::Scalarize,
        }
    }

    /// The types that one step makes of `ty`, in order, each with how many of it.
    pub fn results(self, types: &Types, ty: Type) -> Vec<(Type, u64)> {
        match (self, &types[ty]) {
            (Self::Promote(to) | Self::Soften(to) | Self::Widen(to), _) => vec![(to, 1)],
            (Self::Expand(words), _) => vec![(types.int(WORD_BITS), words.into())],
            (Self::Split { piece, count, rest }, _) => {
                [(piece, count.into())].into_iter().chain(rest.map(|rest| (rest, 1))).collect()
            }
            (Self::Scalarize, &TypeData::Vector { element, shape }) => vec![(element, shape.lanes.into())],
            (Self::Flatten, &TypeData::Array { element, length }) => vec![(element, length)],
            (Self::Flatten, data) => data.children().map(|field| (field, 1)).collect(),
            _ => Vec::new(),
        }
    }
}

impl TypeAction {
    pub fn of(types: &Types, rules: &TypeRules, facts: &dyn TypeFacts, ty: Type) -> Self {
        let (action, mut field_starts) = (Action::of(types, rules, facts, ty), Vec::new());
        let registers = registers(types, facts, ty, action, &mut field_starts);
        Self { action, registers, field_starts: field_starts.into() }
    }
}

/// Notes in `starts` where the registers of each result of the action begin.
fn registers(
    types: &Types,
    facts: &dyn TypeFacts,
    ty: Type,
    action: Action,
    starts: &mut Vec<u32>,
) -> Result<Box<[Register]>, Obstacle> {
    let lanes_of = |ty| types.shape(ty).map_or(1, |shape| shape.lanes);
    match action {
        Action::Legal => return Ok([Register { ty, first_lane: 0, lanes: lanes_of(ty) }].into()),
        Action::Widen(wide) => return Ok([Register { ty: wide, first_lane: 0, lanes: lanes_of(ty) }].into()),
        Action::Unsupported => return Err(Obstacle::Scalable(ty)),
        _ if lanes_of(ty) as usize > MAX_REGISTERS => return Err(Obstacle::TooLarge),
        _ => {}
    }
    let (mut registers, mut lane) = (Vec::new(), 0);
    for (part, count) in action.results(types, ty) {
        let inner = facts.action(part).registers.as_ref().map_err(|obstacle| *obstacle)?;
        if count.saturating_mul(inner.len() as u64) > (MAX_REGISTERS - registers.len()) as u64 {
            return Err(Obstacle::TooLarge);
        }
        starts.push(registers.len() as u32);
        for _ in 0..count {
            registers.extend(inner.iter().map(|it| Register { first_lane: lane + it.first_lane, ..*it }));
            lane += if types.shape(ty).is_some() { lanes_of(part) } else { 0 };
        }
    }
    Ok(registers.into())
}

/// The types of a function's values, each once, in the order of first mention.
pub fn value_types(function: &Function) -> Vec<Type> {
    let body = &function.body;
    let mut mentioned: Vec<_> = body.params.values().map(|param| param.ty).collect();
    for inst in body.placed_insts() {
        // The mask of a shuffle is not a value.
        let count = if body[inst].op == Op::ShuffleVector { 2 } else { usize::MAX };
        mentioned
            .extend(body.operands(inst).iter().take(count).map(|&it| function.value_type(it)).chain([body[inst].ty]));
    }
    let mut seen: FxHashSet<_> = [Type::VOID, Type::LABEL, Type::METADATA].into_iter().collect();
    mentioned.retain(|&ty| seen.insert(ty));
    mentioned
}
