//! Adds to a module the routines and variables that its parts ask for.

use rustc_hash::FxHashMap;

use super::Part;
use crate::fragment::{Kind, Referent};
use crate::shader::provided::{Provided, Routine, Setting};

fn setting(parts: &[Part], is_shader: bool) -> Setting {
    let fragments = || parts.iter().map(|part| part.fragment);
    let referents = || fragments().flat_map(|it| &it.references).map(|it| &it.referent);
    let waits = |it: &Referent| {
        matches!(
            it,
            Referent::Provided(Provided::Routine(Routine::Barrier | Routine::Collective(_) | Routine::Warp(_)))
        )
    };
    Setting {
        has_longs: referents().any(|it| *it == Referent::Provided(Provided::LocalLongs)),
        has_barriers: !is_shader && referents().any(waits),
        is_shader,
        clears_local: fragments().any(|it| matches!(&it.kind, Kind::Data(data) if data.is_cleared)),
        warp_lanes: fragments().map(|it| it.warp_lanes).max().unwrap_or(0),
    }
}

/// Leads each reference to a part, and one to a resource to its own part for now. Gives the index of each that it adds.
pub(super) fn add_provided(parts: &mut Vec<Part>, is_shader: bool) -> FxHashMap<Provided, usize> {
    // A shader's entry points state their sizes, which this would override.
    let (given, mut added) = (parts.len(), Vec::from_iter((!is_shader).then_some(Provided::GroupSize)));
    let (setting, mut indices) = (setting(parts, is_shader), FxHashMap::from_iter(added.iter().map(|&it| (it, given))));
    for index in 0.. {
        if index >= given {
            let Some(supply) = added.get(index - given).map(|provided| provided.supply(setting)) else { break };
            parts.push(Part::added(supply));
        }
        let Part { fragment, targets, .. } = &mut parts[index];
        let mut symbols = std::mem::take(targets).into_iter();
        targets.extend(fragment.references.iter().map(|reference| match reference.referent {
            Referent::Symbol(_) | Referent::Mention(_) | Referent::Format(_) => {
                symbols.next().expect("the caller gives a target for each symbol")
            }
            Referent::Resource(_) => index,
            Referent::Provided(provided) => *indices.entry(provided).or_insert_with(|| {
                added.push(provided);
                given + added.len() - 1
            }),
        }));
    }
    indices
}

/// For OpenCL, whose parts have no references but to symbols.
pub(super) fn add_formats(parts: &mut Vec<Part>) {
    let mut added = FxHashMap::default();
    for index in 0..parts.len() {
        let references = parts[index].fragment.references.iter().enumerate();
        for (reference, _) in references.filter(|(_, it)| matches!(it.referent, Referent::Format(_))) {
            let string = parts[index].targets[reference];
            let (name, Some(fragment)) = (parts[string].name, parts[string].fragment.as_format.as_deref()) else {
                continue;
            };
            parts[index].targets[reference] = *added.entry(string).or_insert_with(|| {
                parts.push(Part { name, fragment, is_copy: false, targets: Vec::new(), locations: Vec::new() });
                parts.len() - 1
            });
        }
    }
}
