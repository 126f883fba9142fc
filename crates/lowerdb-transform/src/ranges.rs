//! The `ranges` pass: writes on each read of an id or size what the kernel's launch bounds say of it.
//!
//! A read is never folded, even if only one value is left, so that the back end still sees which registers are used.

use lowerdb_analysis::{IntRange, LaunchBounds, RangeFacts, Subject, id_read, stated_range};
use lowerdb_ir::{Builder, Function, Inst, MeaningfulKind};

/// `facts` is called only for a read whose dimension is computed. They cost more than all the rest of the pass.
pub fn annotate_ranges<'a>(
    subject: Subject,
    bounds: &LaunchBounds,
    facts: impl Fn() -> &'a RangeFacts,
) -> Option<Function> {
    let unbounded = LaunchBounds::unbounded(subject.rules);
    if *bounds == unbounded {
        return None;
    }
    let (Function { body, pools, .. }, mut annotated) = (subject.function, None);
    for (inst, read) in body.placed_insts().filter_map(|inst| Some((inst, id_read(subject, inst)?))) {
        let dimension = body.arguments(inst).first().and_then(|&argument| match pools.integer(argument) {
            Some(constant) => Some(IntRange::single(IntRange::MAX_BITS, constant.low_bits(IntRange::MAX_BITS))),
            None => facts().of(argument),
        });
        let under = |bounds: &LaunchBounds| {
            stated_range(subject, inst, bounds.range(read, dimension, subject.types.int_bits(body[inst].ty)?))
        };
        // `None` is a stated range that the bounds contradict. An empty range is never written.
        if let Some(range) = under(bounds).filter(|&range| !range.is_full() && Some(range) != under(&unbounded)) {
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
