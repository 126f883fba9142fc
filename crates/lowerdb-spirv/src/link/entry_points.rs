//! Entry points, which state things of all that their kernel calls.

use std::collections::BTreeSet;

use lowerdb_ir::unquoted_lossy;
use rspirv::spirv::{ExecutionMode, ExecutionModel, Op};

use super::Part;
use super::reach::{Search, kernels};
use super::tracker::add;
use crate::code::{MAX_WORDS, string};
use crate::fragment::Kind;
use crate::{Api, SpirvVersion};

/// Of a part and all that it calls or names.
#[derive(Clone, Default)]
struct Summary {
    /// The built-in variables, and those that the linker provides for Vulkan. There are few of either.
    inputs: BTreeSet<u32>,
    has_variables: bool,
    forbids_contraction: bool,
    warp_lanes: u32,
}

/// `order` has each part after its callees. `ids` and `inputs` are by part, and every kernel gets the `common_modes`.
/// The error names a limit.
pub(super) fn add_entry_points(
    words: &mut Vec<u32>,
    parts: &[Part],
    order: &[usize],
    ids: &[u32],
    inputs: &[Vec<u32>],
    (api, version): (Api, SpirvVersion),
    common_modes: &[Vec<u32>],
) -> Result<(), String> {
    let (summaries, mut search, mut modes) = (summarize(parts, order, inputs, api), Search::new(parts), Vec::new());
    let model = if api == Api::Vulkan { ExecutionModel::GLCompute } else { ExecutionModel::Kernel };
    for kernel in kernels(parts) {
        let (Part { name, fragment, .. }, summary) = (&parts[kernel], &summaries[kernel]);
        let mut interface = summary.inputs.clone();
        if version >= SpirvVersion::V1_4 {
            let reached = search.reached_from(kernel, |part| summaries[part].has_variables).iter();
            interface.extend(reached.filter(|&&part| parts[part].fragment.is_variable()).map(|&part| ids[part]));
        }
        let (start, text) = (words.len(), unquoted_lossy(name));
        add(words, Op::EntryPoint, [model as u32, ids[kernel]].into_iter().chain(string(&text)).chain(interface));
        if words.len() - start > MAX_WORDS {
            return Err(format!("@{name} reaches more variables than an entry point can list"));
        }
        let stated = if let Kind::Kernel { modes } = &fragment.kind { &modes[..] } else { &[] };
        let contraction =
            (summary.forbids_contraction && api == Api::OpenCl).then_some(&[ExecutionMode::ContractionOff as u32][..]);
        let warps = [ExecutionMode::SubgroupSize as u32, summary.warp_lanes];
        let warps = (summary.warp_lanes > 0 && api == Api::OpenCl && stated.iter().all(|mode| mode[0] != warps[0]))
            .then_some(&warps[..]);
        for mode in stated.iter().chain(common_modes).map(Vec::as_slice).chain(contraction).chain(warps) {
            add(&mut modes, Op::ExecutionMode, [ids[kernel]].iter().chain(mode).copied());
        }
    }
    words.extend(modes);
    Ok(())
}

/// A block that is enqueued is a kernel with an entry point of its own, and does not count.
fn summarize(parts: &[Part], order: &[usize], inputs: &[Vec<u32>], api: Api) -> Vec<Summary> {
    let mut summaries = vec![Summary::default(); parts.len()];
    for &part in order {
        let Part { fragment, targets, .. } = &parts[part];
        let mut summary = Summary {
            inputs: inputs[part].iter().copied().collect(),
            has_variables: fragment.is_variable() && api == Api::OpenCl,
            forbids_contraction: fragment.forbids_contraction,
            warp_lanes: fragment.warp_lanes,
        };
        let used = fragment
            .references
            .iter()
            .zip(targets)
            .filter(|(it, target)| it.is_call || parts[**target].fragment.is_variable());
        for inner in used.map(|(_, &target)| &summaries[target]) {
            summary.inputs.extend(&inner.inputs);
            summary.has_variables |= inner.has_variables;
            summary.warp_lanes = summary.warp_lanes.max(inner.warp_lanes);
            summary.forbids_contraction |= inner.forbids_contraction;
        }
        summaries[part] = summary;
    }
    summaries
}
