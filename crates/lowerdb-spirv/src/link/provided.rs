//! Adds to a Vulkan module the routines and variables that its parts ask for.

use rustc_hash::FxHashMap;

use super::Part;
use crate::fragment::Referent;
use crate::shader::provided::Provided;

/// Leads each reference to a part. Gives what each of the added ones is, which follow the given ones.
pub(super) fn add_provided(parts: &mut Vec<Part>) -> Vec<Provided> {
    let (given, mut added) = (parts.len(), vec![Provided::GroupSize]);
    let mut indices = FxHashMap::from_iter([(Provided::GroupSize, given)]);
    for index in 0.. {
        if index >= given {
            let Some(supply) = added.get(index - given).map(|provided| provided.supply(false)) else { break };
            parts.push(Part {
                name: &supply.name,
                fragment: &supply.fragment,
                is_copy: false,
                targets: Vec::new(),
                locations: Vec::new(),
            });
        }
        let Part { fragment, targets, .. } = &mut parts[index];
        let mut symbols = std::mem::take(targets).into_iter();
        targets.extend(fragment.references.iter().map(|reference| match reference.referent {
            Referent::Symbol(_) => symbols.next().expect("the caller gives a target for each symbol"),
            Referent::Provided(provided) => *indices.entry(provided).or_insert_with(|| {
                added.push(provided);
                given + added.len() - 1
            }),
        }));
    }
    if added.contains(&Provided::LocalLongs) {
        parts[given..]
            .iter_mut()
            .zip(&added)
            .for_each(|(part, provided)| part.fragment = &provided.supply(true).fragment);
    }
    added
}
