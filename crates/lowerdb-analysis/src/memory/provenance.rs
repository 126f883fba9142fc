//! Finds which variables and buffers each pointer and handle of a shader may lead to, and how it is aligned in them.
//!
//! Vulkan gives those no address, so an access must name them. That works as long as no such pointer *escapes* into
//! memory, an integer or another function. A handle may be kept in a variable, since the linker can tell what that
//! holds.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{ConstantKind, Dominators, Inst, Op, SymbolSlot, Type, TypeData, Value};
use smallvec::SmallVec;

use super::spaces::sources;
use super::{ResourceCall, common_alignment, element_stride, is_handle, known_divisor};
use crate::{Subject, TypeFacts};

const GROUP_SHARED: u32 = 3;
/// Of everything in memory, since that is made of words.
const WORD_BYTES: u64 = 4;
/// An access tests for each origin in turn.
const MAX_ORIGINS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The stack or group-shared memory, which do have addresses.
    Addressed,
    /// A `static` variable, or a member of a constant buffer.
    Variable(SymbolSlot),
    /// The handle that this call gives.
    Bound(Inst),
    /// The handle of this type that a variable holds at an offset.
    Held(SymbolSlot, u64, Type),
    /// A handle from anywhere else, or too many origins.
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    /// None for an undefined value.
    pub origins: SmallVec<[Origin; 1]>,
    /// From the start of the origin, give or take a multiple of `modulus`, which is 0 or a power of two.
    offset: u64,
    modulus: u64,
}

pub struct Provenance {
    reaches: SecondaryMap<Inst, Reach>,
    escapes: SecondaryMap<Inst, bool>,
}

/// The greatest power of two that divides a number, or 0 for 0.
fn lowest_bit(number: u64) -> u64 {
    number & number.wrapping_neg()
}

impl Reach {
    fn of(origin: Origin, modulus: u64) -> Self {
        Self { origins: [origin].into(), offset: 0, modulus }
    }

    pub fn align(&self) -> u64 {
        common_alignment(self.offset, self.modulus)
    }

    /// The variable and the offset, if both are certain.
    pub fn place(&self) -> Option<(SymbolSlot, u64)> {
        if let ([Origin::Variable(slot)], 0) = (&self.origins[..], self.modulus) {
            Some((*slot, self.offset))
        } else {
            None
        }
    }

    fn join(mut self, other: Self) -> Self {
        if self.origins.is_empty() || other.origins.is_empty() {
            return if self.origins.is_empty() { other } else { self };
        }
        self.modulus = lowest_bit(self.modulus | other.modulus | self.offset.wrapping_sub(other.offset));
        for origin in other.origins {
            self.origins.extend((!self.origins.contains(&origin)).then_some(origin));
        }
        if self.origins.len() > MAX_ORIGINS || self.origins.contains(&Origin::Unknown) {
            self.origins = [Origin::Unknown].into();
        }
        self
    }
}

impl Provenance {
    pub fn of(subject: Subject, facts: &dyn TypeFacts, dominators: &Dominators) -> Self {
        let body = &subject.function.body;
        let all = dominators.reverse_post_order().iter().flat_map(|&block| body.block_insts(block)).copied();
        let tracked: Vec<_> = all.clone().filter(|&inst| is_tracked(subject, inst.into())).collect();
        let (mut found, mut has_grown) = (Self { reaches: SecondaryMap::new(), escapes: SecondaryMap::new() }, true);
        while std::mem::take(&mut has_grown) {
            for &inst in &tracked {
                let grown = found.reaches[inst].clone().join(found.compute(subject, facts, inst));
                has_grown |= std::mem::replace(&mut found.reaches[inst], grown) != found.reaches[inst];
            }
        }
        for inst in all {
            let is_named = |&value: &Value| {
                is_tracked(subject, value)
                    && found.get(subject, facts, value).origins.iter().any(|&it| it != Origin::Addressed)
            };
            found.escapes[inst] = handed_on(subject, inst).iter().any(is_named);
        }
        found
    }

    /// Whether an instruction lets a pointer or a handle escape.
    pub fn escapes_at(&self, inst: Inst) -> bool {
        self.escapes[inst]
    }

    /// For a pointer or a handle.
    pub fn get(&self, subject: Subject, facts: &dyn TypeFacts, value: Value) -> Reach {
        match (value.as_inst(), subject.function.pools.constant_kind(value)) {
            (Some(inst), _) => self.reaches[inst].clone(),
            (_, Some(ConstantKind::Undef | ConstantKind::Poison | ConstantKind::Null)) => Reach::default(),
            (_, Some(ConstantKind::Global(_))) if subject.address_space(value) == Some(GROUP_SHARED) => {
                Reach::of(Origin::Addressed, WORD_BYTES)
            }
            (_, Some(&ConstantKind::Global(slot))) => Reach::of(Origin::Variable(slot), 0),
            (_, Some(ConstantKind::Expr(it))) => {
                self.derived(subject, facts, it.op, &it.operands).unwrap_or_else(|| from_outside(subject, value))
            }
            _ => from_outside(subject, value),
        }
    }

    fn compute(&self, subject: Subject, facts: &dyn TypeFacts, inst: Inst) -> Reach {
        let (function, data) = (subject.function, &subject.function.body[inst]);
        let (operands, get) = (function.body.operands(inst), |value| self.get(subject, facts, value));
        let found = match (data.op, ResourceCall::of(subject, inst), function.body.arguments(inst)) {
            (Op::Alloca { .. }, ..) => Some(Reach::of(Origin::Addressed, WORD_BYTES)),
            (Op::Load(_), ..) if is_handle(subject.types, data.ty) => {
                get(operands[0]).place().map(|(slot, offset)| Reach::of(Origin::Held(slot, offset, data.ty), 0))
            }
            (_, Some(call), _) if call.gives_handle() => Some(Reach::of(Origin::Bound(inst), 0)),
            (_, Some(ResourceCall::Pointer), &[handle, _]) => {
                let stride = element_stride(subject.types, facts, function.value_type(handle));
                Some(Reach { modulus: lowest_bit(stride.unwrap_or(1)), ..get(handle) })
            }
            (op, ..) => self.derived(subject, facts, op, operands),
        };
        found.unwrap_or_else(|| from_outside(subject, inst.into()))
    }

    fn derived(&self, subject: Subject, facts: &dyn TypeFacts, op: Op, operands: &[Value]) -> Option<Reach> {
        let mut reach = sources(op, operands)?.map(|it| self.get(subject, facts, it)).reduce(Reach::join)?;
        let Op::GetElementPtr { source: mut ty, .. } = op else { return Some(reach) };
        for (number, &index) in operands[1..].iter().enumerate() {
            let constant = subject.function.pools.small_integer(index).map(|it| it as u64);
            match subject.types[ty] {
                _ if number == 0 => {}
                TypeData::Array { element, .. } | TypeData::Vector { element, .. } => ty = element,
                _ => {
                    reach.offset =
                        reach.offset.wrapping_add(*facts.flattened(ty)?.field_offsets.get(constant? as usize)?);
                    ty = subject.types.member(ty, constant?)?;
                    continue;
                }
            }
            let stride = facts.flattened(ty)?.size;
            match constant {
                Some(count) => reach.offset = reach.offset.wrapping_add(count.wrapping_mul(stride)),
                None => {
                    let step = common_alignment(stride.wrapping_mul(known_divisor(subject.function, index)), 0);
                    reach.modulus = lowest_bit(reach.modulus | step);
                }
            }
        }
        Some(reach)
    }
}

fn is_tracked(subject: Subject, value: Value) -> bool {
    subject.address_space(value).is_some() || is_handle(subject.types, subject.function.value_type(value))
}

/// No pointer escapes but one with an address, so that is what a parameter, a load or a call gives.
fn from_outside(subject: Subject, value: Value) -> Reach {
    Reach::of(if subject.address_space(value).is_some() { Origin::Addressed } else { Origin::Unknown }, 1)
}

/// The operands of which an instruction loses track.
fn handed_on(subject: Subject<'_>, inst: Inst) -> &[Value] {
    let Subject { types, environment, function, .. } = subject;
    let (op, operands) = (function.body[inst].op, function.body.operands(inst));
    let is_hint = |name: &str| name.starts_with("llvm.lifetime.") || name.starts_with("llvm.invariant.");
    match op {
        Op::Load(_) | Op::ICmp(..) | Op::DebugRecord(_) => &[],
        Op::Store(_) if is_handle(types, function.value_type(operands[0])) => &[],
        Op::Store(_) => &operands[..1],
        Op::AtomicRmw(..) | Op::CmpXchg { .. } => &operands[1..],
        Op::Call(_) if ResourceCall::of(subject, inst).is_some() => &[],
        Op::Call(_) if environment.callee_name(function, inst).is_some_and(is_hint) => &[],
        Op::Call(_) => function.body.arguments(inst),
        _ if is_tracked(subject, inst.into()) && sources(op, operands).is_some() => &[],
        _ => operands,
    }
}
