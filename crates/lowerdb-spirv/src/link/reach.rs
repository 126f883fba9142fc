//! Walks the references between parts, without recursion.

use super::{Fault, Part};
use crate::Api;

/// A message shows no more of a cycle than this.
const MAX_SHOWN: usize = 8;

#[derive(Clone, Copy)]
enum Progress {
    Waiting,
    /// With its place on the path.
    Open(usize),
    Done,
}

/// Each part after the variables that it names and the functions that it calls, and a fault for each cycle of those.
pub(super) fn dependency_order(parts: &[Part], api: Api) -> (Vec<usize>, Vec<Fault>) {
    let (mut order, mut faults, mut progress) = (Vec::new(), Vec::new(), vec![Progress::Waiting; parts.len()]);
    // Each open part, with the number of its references that have been followed.
    let mut path = Vec::new();
    for root in 0..parts.len() {
        if let Progress::Waiting = progress[root] {
            progress[root] = Progress::Open(0);
            path.push((root, 0));
        }
        while let Some((part, followed)) = path.last_mut() {
            let (part, number) = (*part, std::mem::replace(followed, *followed + 1));
            let Some(reference) = parts[part].fragment.references.get(number) else {
                progress[part] = Progress::Done;
                order.extend(path.pop().map(|(part, _)| part));
                continue;
            };
            let target = parts[part].targets[number];
            match progress[target] {
                // A block may enqueue itself.
                _ if !reference.is_call && !parts[target].fragment.is_variable() => {}
                Progress::Waiting => {
                    progress[target] = Progress::Open(path.len());
                    path.push((target, 0));
                }
                Progress::Open(start) => {
                    let message = describe_cycle(parts, &path[start..], reference.is_call, api);
                    faults.push(Fault { part: Some(part), site: reference.site, message });
                }
                Progress::Done => {}
            }
        }
    }
    (order, faults)
}

fn describe_cycle(parts: &[Part], cycle: &[(usize, usize)], is_call: bool, api: Api) -> String {
    let name = |&(part, _): &(usize, usize)| format!("@{}", parts[part].name);
    let rest = (cycle.len() > MAX_SHOWN).then(|| "...".to_owned());
    let names: Vec<_> = cycle.iter().take(MAX_SHOWN).map(name).chain(rest).chain([name(&cycle[0])]).collect();
    let why = if is_call {
        &format!("{api} has no recursion")
    } else {
        "SPIR-V has no initializer that leads back to its variable"
    };
    format!("{why}: {}", names.join(" -> "))
}

/// Finds what one part after another reaches.
pub(super) struct Search<'a> {
    parts: &'a [Part<'a>],
    /// The last root that reached each part.
    seen_from: Vec<Option<usize>>,
    found: Vec<usize>,
}

impl<'a> Search<'a> {
    pub(super) fn new(parts: &'a [Part<'a>]) -> Self {
        Self { parts, seen_from: vec![None; parts.len()], found: Vec::new() }
    }

    /// The root, and what it reaches through parts that may be entered. No root may be given twice.
    pub(super) fn reached_from(&mut self, root: usize, may_enter: impl Fn(usize) -> bool) -> &[usize] {
        (self.found, self.seen_from[root]) = (vec![root], Some(root));
        let mut next = 0;
        while let Some(&part) = self.found.get(next) {
            let is_new = |&target: &usize| may_enter(target) && self.seen_from[target].replace(root) != Some(root);
            self.found.extend(self.parts[part].targets.iter().copied().filter(is_new));
            next += 1;
        }
        &self.found
    }
}

pub(super) fn kernels(parts: &[Part]) -> impl Iterator<Item = usize> {
    (0..parts.len()).filter(|&part| parts[part].fragment.is_kernel())
}
