//! What keeps a part out of a module, and which kernels that concerns.

use std::collections::{BTreeSet, VecDeque};

use lowerdb_ir::unquoted;

use super::reach::{Search, kernels};
use super::{Fault, LinkOptions, Part};
use crate::SpirvVersion;
use crate::fragment::{Kind, MAX_MESSAGES, Site};

/// A message names no more kernels than this.
const MAX_NAMED: usize = 8;
/// Of a name by which a runtime or a linker finds something.
const MAX_NAME_BYTES: usize = u16::MAX as usize;

pub(super) fn of_parts(parts: &[Part], options: &LinkOptions, version: SpirvVersion) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (index, Part { name, fragment, .. }) in parts.iter().enumerate() {
        let mut report = |site, message| faults.push(Fault { part: Some(index), site, message });
        let unknown = fragment.unknown_calls.iter().filter(|_| !options.imports_unknown);
        fragment.refusals.iter().chain(unknown).for_each(|(site, message)| report(*site, message.clone()));
        for &(need, site) in fragment.needs.iter().filter(|(need, _)| need.version() > version) {
            report(site, format!("{} needs SPIR-V {}, and the version is {version}", need.describe(), need.version()));
        }
        let is_found_by_name = fragment.is_kernel() || fragment.linkage().is_some();
        if is_found_by_name && !unquoted(name).is_ok_and(|name| name.len() <= MAX_NAME_BYTES) {
            report(Site::default(), format!("SPIR-V needs this name to be UTF-8 of up to {MAX_NAME_BYTES} bytes"));
        }
    }
    faults
}

/// Ends each message with the kernels that reach its part, and drops those that say nothing new.
pub(super) fn with_kernels(parts: &[Part], mut faults: Vec<Fault>) -> Vec<Fault> {
    // All that lies behind a part with so many kernels has as many, so no search need pass it.
    let (mut reaching, mut search) = (vec![Vec::new(); parts.len()], Search::new(parts));
    for kernel in kernels(parts) {
        let reached = search.reached_from(kernel, |part| reaching[part].len() <= MAX_NAMED);
        reached.iter().for_each(|&part| reaching[part].push(kernel));
    }
    // The translations of a function are one function to the user.
    let original = |part: usize| (0..=part).rfind(|&earlier| !parts[earlier].is_copy).unwrap_or(part);
    let callers = nearest_callers(parts);
    for copy in (0..parts.len()).filter(|&part| original(part) != part) {
        let kernels = std::mem::take(&mut reaching[copy]);
        reaching[original(copy)] =
            kernels.into_iter().chain(reaching[original(copy)].clone()).collect::<BTreeSet<_>>().into_iter().collect();
    }
    let mut said = vec![Vec::new(); parts.len()];
    faults.retain_mut(|Fault { part, site, message }| {
        let Some((own, index)) = part.map(|part| (part, original(part))) else { return true };
        let (said, fault) = (&mut said[index], (*site, message.clone()));
        let is_new = said.len() < MAX_MESSAGES && !said.contains(&fault);
        said.extend(is_new.then_some(fault));
        if is_new {
            *message += &(describe_kernels(parts, &reaching[index]) + &describe_chain(parts, &callers, own));
        }
        is_new
    });
    faults
}

/// By part: what uses it on a shortest way from a kernel, and that kernel.
fn nearest_callers(parts: &[Part]) -> Vec<Option<(usize, usize)>> {
    let (mut callers, mut queue) =
        (vec![None; parts.len()], kernels(parts).map(|it| (it, it)).collect::<VecDeque<_>>());
    while let Some((part, kernel)) = queue.pop_front() {
        for &target in &parts[part].targets {
            if callers[target].is_none() && !parts[target].fragment.is_kernel() {
                callers[target] = Some((part, kernel));
                queue.push_back((target, kernel));
            }
        }
    }
    callers
}

/// Nothing for a kernel, or for a variable that one names itself. A long chain keeps its kernel and its end.
fn describe_chain(parts: &[Part], callers: &[Option<(usize, usize)>], part: usize) -> String {
    let is_function = matches!(parts[part].fragment.kind, Kind::Function);
    let Some((_, kernel)) = callers[part].filter(|&(caller, kernel)| is_function || caller != kernel) else {
        return String::new();
    };
    let mut upwards = std::iter::successors(Some(part), |&part| Some(callers[part]?.0)).take_while(|&it| it != kernel);
    let mut names: Vec<_> = upwards.by_ref().take(MAX_NAMED).map(|part| format!("@{}", parts[part].name)).collect();
    names.extend(upwards.next().map(|_| "...".to_owned()).into_iter().chain([format!("@{}", parts[kernel].name)]));
    names.reverse();
    // A kernel that calls itself is two parts.
    names.dedup();
    if names.len() > 1 { format!(", as in {}", names.join(" -> ")) } else { String::new() }
}

fn describe_kernels(parts: &[Part], kernels: &[usize]) -> String {
    let names: Vec<_> = kernels.iter().take(MAX_NAMED).map(|&kernel| format!("@{}", parts[kernel].name)).collect();
    match kernels.len() {
        0 => "; no kernel reaches it, so it is left out when kernels are named".to_owned(),
        1 => format!("; reached from the kernel {}", names[0]),
        count => format!(
            "; reached from the kernels {}{}",
            names.join(", "),
            if count > MAX_NAMED { " and others" } else { "" }
        ),
    }
}
