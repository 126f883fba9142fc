//! The order of accesses in which a `memmove` reads each byte before it overwrites it.

use lowerdb_analysis::{MemoryCall, Operation, Place, Subject};
use lowerdb_ir::{BinaryOp, CastOp, Flags, IntPredicate, Type, Value};
use lowerdb_target::{Rules, Target};

use super::Expansion;
use super::plan::{Length, Plan, has_loop};
use crate::writer::Writer;

/// More values than this are not held at once.
const MAX_LOADS_FIRST: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Forward,
    Backward,
    /// Every load, and then every store.
    LoadsFirst,
    /// Backward if the destination turns out to lie behind the source.
    Tested(Test),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Test {
    /// Compares the pointers as this type.
    Pointers(Type),
    /// Compares their offsets from a common base.
    Offsets,
}

impl Order {
    /// The error is why no order is known to be safe.
    pub(super) fn of(
        subject: Subject,
        call: MemoryCall,
        destination: &Place,
        source: &Place,
        length: Length,
        plan: &Plan,
    ) -> Result<Self, String> {
        if call.operation != Operation::Move || destination.is_apart_from(source) {
            return Ok(Self::Forward);
        }
        let has_common_base = destination.base == source.base;
        if has_common_base && destination.terms == source.terms {
            let (Length::Fixed(most) | Length::Computed { most, .. }) = length;
            let overlaps_behind =
                u64::try_from(destination.offset - source.offset).is_ok_and(|it| (1..most).contains(&it));
            return Ok(if overlaps_behind { Self::Backward } else { Self::Forward });
        }

        // With a triple that is not a GPU's, any two address spaces may be the same memory.
        let own = subject.environment.module.triple.as_deref().and_then(Target::from_triple).map(Rules::of);
        let spaces = own.unwrap_or(subject.rules).memory.spaces;
        let [to, from] = [call.destination, call.source].map(|it| subject.address_space(it).unwrap_or(0));
        let is_apart = |to| [from, source.first_space].into_iter().any(|from| spaces.are_disjoint(to, from));
        Ok(if own.is_some() && (is_apart(to) || is_apart(destination.first_space)) {
            Self::Forward
        } else if matches!(length, Length::Fixed(_)) && !has_loop(&plan.steps) && plan.steps.len() <= MAX_LOADS_FIRST {
            Self::LoadsFirst
        } else if has_common_base && subject.rules.memory.has_logical_pointers {
            Self::Tested(Test::Offsets)
        } else if to == from {
            Self::Tested(Test::Pointers(subject.types.pointer(to)))
        } else if spaces.casts_to_generic(to) && spaces.casts_to_generic(from) {
            Self::Tested(Test::Pointers(subject.types.pointer(spaces.generic)))
        } else {
            return Err(format!(
                "the address spaces {to} and {from} may overlap, and their pointers cannot be compared"
            ));
        })
    }
}

impl Test {
    /// Whether the destination lies behind the source.
    pub(super) fn write(self, writer: &mut Writer, subject: Subject, expansion: &Expansion) -> Value {
        let Expansion { call, destination, source, .. } = expansion;
        if let Self::Pointers(ty) = self {
            let [to, from] = [call.destination, call.source].map(|it| writer.cast(CastOp::AddrSpaceCast, it, ty));
            return writer.compare(IntPredicate::Ugt, to, from);
        }
        // Either offset may wrap, but the distance within one object does not.
        let bits = subject.environment.module.data_layout.pointer(destination.first_space).index_bits;
        let mut distance = writer.int(bits, (destination.offset - source.offset) as u64);
        for (place, op) in [(destination, BinaryOp::Add), (source, BinaryOp::Sub)] {
            for &(index, stride) in &place.terms {
                let mut bytes = writer.resize(index, bits, CastOp::SExt);
                if stride != 1 {
                    let stride = writer.int(bits, stride);
                    bytes = writer.binary(BinaryOp::Mul, Flags::empty(), bytes, stride);
                }
                distance = writer.binary(op, Flags::empty(), distance, bytes);
            }
        }
        let zero = writer.int(bits, 0);
        writer.compare(IntPredicate::Sgt, distance, zero)
    }
}
