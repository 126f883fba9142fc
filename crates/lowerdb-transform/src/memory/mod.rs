//! The `mem-intrinsics` pass: turns each `memset`, `memcpy` and `memmove` into loads, stores and loops.
//!
//! [`plan`] decides which accesses cover the bytes, [`order`] which way a `memmove` goes through them, and [`emit`]
//! writes them. The types that pointers are found to point to only choose among accesses that do the same: every
//! address is a byte offset, and every byte is covered once.

mod emit;
mod fill;
mod order;
mod plan;

use lowerdb_analysis::{
    Contents, IntRange, MemoryCall, Operation, Place, Places, Pointee, RangeFacts, Subject, TypeFacts, known_divisor,
    may_have_range,
};
use lowerdb_ir::{Function, Inst, Integer};

use crate::Refusal;
use crate::writer::Writer;
use order::Order;
use plan::{Length, Plan, Planner};

/// `ranges` is called only for a length that is not a constant. No refusal depends on it.
pub fn expand_memory_intrinsics<'a>(
    subject: Subject<'a>,
    facts: &'a dyn TypeFacts,
    ranges: impl Fn() -> &'a RangeFacts,
) -> Result<Option<Function>, Refusal> {
    let mut places = Places::new(subject, facts);
    Writer::rewrite(subject, |writer, inst| {
        let Some(call) = MemoryCall::of(subject, inst) else { return Ok(false) };
        let expansion = call
            .map_err(str::to_owned)
            .and_then(|call| Expansion::of(subject, facts, call, &mut places, || ranges().length_at(inst)));
        emit::write(writer, subject, inst, &expansion.map_err(|reason| refusal(subject, inst, &reason))?);
        Ok(true)
    })
}

fn refusal(subject: Subject, inst: Inst, reason: &str) -> Refusal {
    let name = subject.environment.callee_name(subject.function, inst);
    let family = name.unwrap_or_default().split('.').nth(1).unwrap_or_default();
    Refusal { inst, message: format!("this `{family}` cannot be expanded: {reason}") }
}

/// All that is decided about one call.
struct Expansion<'a> {
    call: MemoryCall,
    destination: Place<'a>,
    /// For a fill, the destination again.
    source: Place<'a>,
    length: Length,
    plan: Plan,
    order: Order,
}

impl<'a> Expansion<'a> {
    fn of(
        subject: Subject<'a>,
        facts: &'a dyn TypeFacts,
        call: MemoryCall,
        places: &mut Places<'a>,
        range: impl FnOnce() -> Option<IntRange>,
    ) -> Result<Self, String> {
        let mut place = |pointer, stated_align: u64| {
            let mut place = places.of(pointer);
            place.align = place.align.max(stated_align);
            place
        };
        let (is_fill, destination) = (call.operation == Operation::Fill, place(call.destination, call.aligns[0]));
        let source = if is_fill { destination.clone() } else { place(call.source, call.aligns[1]) };
        let may_use_range = [&destination, &source].into_iter().all(|side| with_handles(side).is_none());
        let length =
            length(subject, call, || (may_use_range && may_have_range(subject, call.length)).then(range).flatten());

        let is_zero = subject.function.pools.integer(call.source) == Some(&Integer::ZERO);
        let align = destination.align.min(source.align);
        let planner = Planner { subject, facts, is_fill, is_zero, align };
        let plan = match call.atomic_size {
            Some(size) => planner.plan_elements(size, length),
            None => plan_by_types(planner, [&source, &destination], length)?,
        };
        let order = Order::of(subject, call, &destination, &source, length, &plan)?;
        Ok(Self { call, destination, source, length, plan, order })
    }
}

fn length(subject: Subject, call: MemoryCall, range: impl FnOnce() -> Option<IntRange>) -> Length {
    let bits = subject.types.int_bits(subject.function.value_type(call.length)).unwrap_or(64);
    if let Some(constant) = subject.function.pools.integer(call.length) {
        return Length::Fixed(constant.low_bits(bits.min(64)) as u64);
    }
    let (least, most) = range().unwrap_or(IntRange::full(bits.min(64))).unsigned_bounds();
    let [least, most] = [least, most].map(|bound| u64::try_from(bound).unwrap_or(u64::MAX));
    Length::Computed { least, most, divisor: known_divisor(subject.function, call.length) }
}

/// The pointee, if it holds a handle.
fn with_handles<'a>(place: &Place<'a>) -> Option<Pointee<'a>> {
    place.pointee.filter(|it| it.element.contents == Contents::Handles)
}

/// Follows the side that has the least choice of accesses; of two alike, the later one.
fn plan_by_types(planner: Planner, sides: [&Place; 2], length: Length) -> Result<Plan, String> {
    let mut handle_plan = None;
    for pointee in sides.into_iter().filter_map(with_handles) {
        handle_plan = Some(planner.plan(Some(pointee), length)?).filter(|plan| plan.has_handles).or(handle_plan);
    }
    let typed = sides.iter().filter_map(|side| Some((side.is_in_resource(), side.pointee?)));
    let leader = typed.max_by_key(|&(is_in_resource, pointee)| (is_in_resource, pointee.element.contents));
    handle_plan.map_or_else(|| planner.plan(leader.map(|(_, pointee)| pointee), length), Ok)
}
