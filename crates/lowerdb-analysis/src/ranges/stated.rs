//! The ranges that the source states, in `range` attributes and `!range`.

use lowerdb_ir::{AttributeSet, Inst, MeaningfulKind, MetadataContent};

use crate::{IntRange, Subject};

pub(super) fn within_attribute(range: IntRange, attributes: &AttributeSet) -> Option<IntRange> {
    match attributes.range() {
        Some((low, high)) => range.intersection(IntRange::half_open(range.bits(), low, high)?),
        None => Some(range),
    }
}

/// The part of `range` that an instruction's own attribute and metadata, and its callee's declaration, allow.
pub fn stated_range(subject: Subject, inst: Inst, mut range: IntRange) -> Option<IntRange> {
    let Subject { types, environment, function, .. } = subject;
    let (body, pools) = (&function.body, &function.pools);
    if let Some(site) = body[inst].op.call().map(|call| body.calls[call]) {
        range = within_attribute(range, &pools[site.result_attributes])?;
        let declared = environment.callee(function, inst).and_then(|callee| callee.as_function());
        if let Some(declared) = declared.filter(|declared| declared.signature == site.signature) {
            range = within_attribute(range, &declared.result_attributes)?;
        }
    }
    let Some(node) = pools.attachment(body[inst].attachments, MeaningfulKind::Range) else { return Some(range) };
    let content = environment.content(types, pools, node);
    if content.members().is_empty() {
        return Some(range);
    }
    let pieces = content.members().chunks_exact(2).filter_map(|pair| match pair {
        [MetadataContent::Int { value: low, .. }, MetadataContent::Int { value: high, .. }] => {
            range.intersection(IntRange::half_open(range.bits(), low, high)?)
        }
        _ => Some(range),
    });
    pieces.reduce(IntRange::union)
}
