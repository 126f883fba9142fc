//! The `ranges` pass: writes on each read of an id or size what the kernel's launch bounds say of it.
//!
//! A read is never folded, even if only one value is left, so that the back end still sees which registers are used.

use lowerdb_analysis::{IntRange, LaunchBounds, RangeFacts, Subject, id_read, stated_range};
use lowerdb_ir::{Builder, Function, Inst, MeaningfulKind};

/// `facts` is called only if the function reads something that `bounds` bears on.
pub fn annotate_ranges<'a>(
    subject: Subject,
    bounds: &LaunchBounds,
    facts: impl FnOnce() -> &'a RangeFacts,
) -> Option<Function> {
    let unbounded = LaunchBounds::unbounded(subject.rules);
    if *bounds == unbounded {
        return None;
    }
    let body = &subject.function.body;
    let reads: Vec<_> = body.placed_insts().filter_map(|inst| Some((inst, id_read(subject, inst)?))).collect();
    let facts = (!reads.is_empty()).then(facts)?;

    let mut annotated = None;
    for (inst, read) in reads {
        // No fact means no gain, or a stated range that the bounds contradict. An empty range is never written.
        let Some(range) = facts.of(inst) else { continue };
        let dimension =
            body.arguments(inst).first().and_then(|&argument| match subject.function.pools.integer(argument) {
                Some(constant) => Some(IntRange::single(IntRange::MAX_BITS, constant.low_bits(IntRange::MAX_BITS))),
                None => facts.of(argument),
            });
        if stated_range(subject, inst, unbounded.range(read, dimension, range.bits())) != Some(range) {
            let function = annotated.get_or_insert_with(|| subject.function.clone());
            annotate(&mut Builder { types: subject.types, function }, inst, range);
        }
    }
    annotated
}

fn annotate(builder: &mut Builder, inst: Inst, range: IntRange) {
    let Function { body, pools, .. } = &mut *builder.function;
    let (ty, [low, high]) = (body[inst].ty, range.to_half_open());
    if let Some(call) = body[inst].op.call() {
        let mut attributes = pools[body.calls[call].result_attributes].clone();
        attributes.set_range(ty, low, high);
        body.calls[call].result_attributes = pools.add_attributes(attributes);
    } else {
        let bounds = [low, high].map(|bound| builder.int(range.bits(), bound));
        let node = builder.tuple(&bounds);
        builder.attach(inst, MeaningfulKind::Range, node);
    }
}
