//! A kernel's execution modes, from its metadata.

use lowerdb_analysis::{Subject, launch_bounds};
use lowerdb_ir::{MeaningfulKind, MetadataContent};
use lowerdb_target::{Dialect, Quantity};
use rspirv::spirv::{Capability, ExecutionMode};

use crate::writer::{Outcome, Writer, refuse};

type Reader = fn(&[MetadataContent]) -> Option<Vec<u32>>;

const MODES: [(MeaningfulKind, ExecutionMode, Reader, &str); 4] = [
    (MeaningfulKind::RequiredWorkGroupSize, ExecutionMode::LocalSize, extent, "one to three sizes above 0"),
    (MeaningfulKind::WorkGroupSizeHint, ExecutionMode::LocalSizeHint, extent, "one to three sizes above 0"),
    (MeaningfulKind::RequiredSubGroupSize, ExecutionMode::SubgroupSize, one_size, "one size above 0"),
    (MeaningfulKind::VectorTypeHint, ExecutionMode::VecTypeHint, vector_type, "a value of one of OpenCL's types"),
];

/// Each mode with its operands.
pub(super) fn execution_modes(w: &mut Writer, subject: Subject) -> Outcome<Vec<Vec<u32>>> {
    let (Subject { types, environment, function, .. }, mut modes) = (subject, Vec::new());
    for (kind, mode, read, expected) in MODES {
        let Some(node) = function.pools.attachment(function.header.global.attachments, kind) else { continue };
        let Some(operands) = read(environment.content(types, &function.pools, node).members()) else {
            return refuse(format!("`!{kind}` must hold {expected}"));
        };
        if mode == ExecutionMode::SubgroupSize && !w.is_vulkan() {
            w.need(Capability::SubgroupDispatch);
        }
        modes.push([vec![mode as u32], operands].concat());
    }
    if w.dialect != Dialect::OpenCl && modes.iter().all(|mode| mode[0] != ExecutionMode::LocalSize as u32) {
        let bounds = launch_bounds(subject).0;
        let sizes = [0, 1, 2].map(|axis| bounds.of(Quantity::EnqueuedSize, axis));
        let is_required = sizes.iter().all(|(least, most)| least == most);
        modes.extend(
            is_required
                .then(|| [ExecutionMode::LocalSize as u32].into_iter().chain(sizes.map(|it| it.0 as u32)).collect()),
        );
    }
    Ok(modes)
}

fn size(member: &MetadataContent) -> Option<u32> {
    u32::try_from(member.as_unsigned()?).ok().filter(|&size| size > 0)
}

fn extent(members: &[MetadataContent]) -> Option<Vec<u32>> {
    let sizes = members.iter().map(size).chain([Some(1); 2]).take(3);
    sizes.collect::<Option<_>>().filter(|_| (1..=3).contains(&members.len()))
}

fn one_size(members: &[MetadataContent]) -> Option<Vec<u32>> {
    if let [only] = members { Some(vec![size(only)?]) } else { None }
}

fn vector_type(members: &[MetadataContent]) -> Option<Vec<u32>> {
    const LANES: [(bool, u64); 7] =
        [(false, 8), (false, 16), (false, 32), (false, 64), (true, 16), (true, 32), (true, 64)];
    let &MetadataContent::Placeholder { is_float, lane_bits, lanes: lanes @ ..=16 } = members.first()? else {
        return None;
    };
    Some(vec![lanes << 16 | LANES.iter().position(|&lane| lane == (is_float, lane_bits))? as u32])
}
