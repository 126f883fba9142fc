//! What keeps a part out of a module, and which kernels that concerns.

use lowerdb_ir::unquoted;
use rustc_hash::FxHashSet;

use super::reach::{Search, kernels};
use super::{Fault, LinkOptions, Part};
use crate::SpirvVersion;
use crate::fragment::Site;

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

/// Ends each message with the kernels that reach its part.
pub(super) fn with_kernels(parts: &[Part], mut faults: Vec<Fault>) -> Vec<Fault> {
    // A kernel's two translations are one function to the user.
    let original =
        |part: usize| part - usize::from(parts[part].is_copy && part > 0 && parts[part - 1].name == parts[part].name);
    let (mut reaching, mut search) = (vec![(0, Vec::new()); parts.len()], Search::new(parts));
    let mut last_kernel = vec![None; parts.len()];
    for kernel in kernels(parts) {
        for part in search.reached_from(kernel).iter().map(|&part| original(part)) {
            if last_kernel[part].replace(kernel) != Some(kernel) {
                let (count, named) = &mut reaching[part];
                *count += 1;
                named.extend((named.len() < MAX_NAMED).then_some(kernel));
            }
        }
    }
    let mut seen = FxHashSet::default();
    faults.iter_mut().for_each(|fault| fault.part = fault.part.map(original));
    faults.retain(|fault| seen.insert((fault.part, fault.site.0, fault.message.clone())));
    for fault in &mut faults {
        let Some((count, named)) = fault.part.map(|part| &reaching[part]) else { continue };
        let names = named.iter().map(|&kernel| format!("@{}", parts[kernel].name)).collect::<Vec<_>>().join(", ");
        fault.message += &match *count {
            0 => "; no kernel reaches it, so it is left out when kernels are named".to_owned(),
            1 => format!("; reached from the kernel {names}"),
            ..=MAX_NAMED => format!("; reached from the kernels {names}"),
            count => format!("; reached from the kernels {names} and {} more", count - MAX_NAMED),
        };
    }
    faults
}
