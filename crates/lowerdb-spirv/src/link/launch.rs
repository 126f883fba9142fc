//! Lays out the variables of a Vulkan module, and sums up what each kernel needs of a launch.

use std::collections::BTreeSet;

use lowerdb_ir::unquoted_lossy;
use lowerdb_launch::{Argument, ArgumentKind, Data, FORMAT_VERSION, Kernel, LaunchInfo, Piece, Requirements, Traps};
use rustc_hash::FxHashMap;

use super::reach::{Search, kernels};
use super::resources::Resources;
use super::{Fault, LinkOptions, Part};
use crate::SpirvVersion;
use crate::fragment::{self, Kind, Site};
use crate::needs::{Need, Requirement};
use crate::shader::provided::Provided;
use crate::shader::{LOCAL_TAG, trap_causes};

/// An offset within local or private memory has 32 bits.
const MAX_BYTES: u64 = u32::MAX as u64;
/// SPIR-V's, within one function.
const MAX_NESTING: u32 = 1023;
/// Of dynamic shared memory, as in CUDA.
const DYNAMIC_ALIGN: u64 = 16;

pub(super) struct Launch {
    pub info: LaunchInfo,
    /// By part: the constant that stands for a variable, or the default of a specialization constant if that is not 1.
    pub places: Vec<u64>,
}

/// Of a part and all that it calls.
#[derive(Clone, Copy, Default)]
struct Summary {
    stack_bytes: u64,
    nesting: u32,
    prints: bool,
    cell_bytes: u64,
    warp_lanes: u32,
    has_local_variables: bool,
    /// The part of a variable in dynamic shared memory.
    dynamic_local: Option<usize>,
}

fn data_of<'a>(part: &Part<'a>) -> Option<&'a fragment::Data> {
    if let Kind::Data(data) = &part.fragment.kind { Some(data) } else { None }
}

impl Launch {
    /// `order` has each part after its callees. The last parts are the `resources`.
    pub(super) fn of(
        parts: &[Part],
        order: &[usize],
        provided: &FxHashMap<Provided, usize>,
        resources: &Resources,
        options: &LinkOptions,
    ) -> Result<Self, Vec<Fault>> {
        let (summaries, mut places) = (summarize(parts, order), vec![0; parts.len()]);
        let (local_bytes, data) = (place_locals(parts, &summaries, &mut places), place_data(parts, &mut places));
        let mut faults = Vec::new();
        let mut limit = |part: usize, is_past: bool, message: &str| {
            faults.extend(is_past.then(|| Fault {
                part: Some(part),
                site: Site::default(),
                message: message.to_owned(),
            }));
        };
        for (index, part) in parts.iter().enumerate() {
            limit(
                index,
                part.fragment.nesting > MAX_NESTING,
                "its loops nest deeper than SPIR-V's limit of 1023 constructs",
            );
        }
        let (mut search, first_resource) = (Search::new(parts), parts.len() - resources.variables.len());
        let kernel = |index: usize| {
            let (Summary { stack_bytes, nesting, prints, cell_bytes, warp_lanes, dynamic_local, .. }, local_bytes) =
                (summaries[index], local_bytes[index]);
            limit(index, stack_bytes > MAX_BYTES, "this kernel's private memory passes the limit of 4 GiB");
            limit(index, local_bytes > MAX_BYTES, "this kernel's local memory passes the limit of 4 GiB");
            let mut own = parts[index].fragment.kernel.as_deref().cloned().unwrap_or_default();
            if let Some(variable) = dynamic_local {
                let has_local_parameter = own.arguments.iter().any(|it| it.kind == ArgumentKind::Local);
                limit(
                    index,
                    has_local_parameter,
                    "a kernel cannot have both a parameter in local memory and dynamic shared memory",
                );
                add_dynamic_local(&mut own, parts[variable].name);
            }
            if options.is_shader {
                let reached =
                    search.reached_from(index, |_| true).iter().filter_map(|part| part.checked_sub(first_resource));
                own.bindings = reached.map(|number| resources.variables[number].1.clone()).collect();
                own.bindings.sort_by_key(|it| (it.set, it.binding));
            }
            let named = |it: Argument| Argument { name: it.name.filter(|_| options.has_names), ..it };
            Kernel {
                name: unquoted_lossy(parts[index].name).into_owned(),
                arguments: own.arguments.into_iter().map(named).collect(),
                local_bytes_per_item: cell_bytes,
                warp_lanes: Some(warp_lanes).filter(|&lanes| lanes > 0),
                local_bytes,
                stack_bytes,
                nesting,
                prints,
                ..own
            }
        };
        let info = LaunchInfo {
            version: FORMAT_VERSION,
            requires: Requirements::default(),
            data,
            kernels: kernels(parts).map(kernel).collect(),
            traps: provided
                .get(&Provided::TrapRecord)
                .map(|&part| Traps { offset: places[part], causes: trap_causes() }),
        };
        // A shader needs no specialization.
        let words = |bytes: fn(&Kernel) -> u64| info.kernels.iter().map(bytes).max().unwrap_or(0).div_ceil(4);
        let sizes = [
            (Provided::LocalWordCount, words(|it| it.local_bytes)),
            (Provided::StackWordCount, words(|it| it.stack_bytes)),
        ];
        for (constant, words) in sizes.into_iter().filter(|_| options.is_shader) {
            provided.get(&constant).inspect(|&&part| places[part] = words);
        }
        if faults.is_empty() { Ok(Self { info, places }) } else { Err(faults) }
    }

    pub(super) fn require(&mut self, needs: &BTreeSet<Need>, version: SpirvVersion) {
        let (requires, all) =
            (&mut self.info.requires, needs.iter().flat_map(|need| need.in_vulkan().unwrap_or_default()));
        requires.api_version = [1, if version == SpirvVersion::V1_6 { 3 } else { 2 }];
        for requirement in all.collect::<BTreeSet<_>>() {
            match *requirement {
                Requirement::Extension(name) => requires.extensions.push(name.to_owned()),
                Requirement::Feature(name) => requires.features.push(name.to_owned()),
                Requirement::Property(name) => requires.properties.push(name.to_owned()),
            }
        }
    }
}

/// A host puts the first argument in local memory where the kernel's own ends, and that is where this lies.
fn add_dynamic_local(kernel: &mut Kernel, name: &str) {
    let (name, offset) = (Some(unquoted_lossy(name).into_owned()), kernel.arguments_size.next_multiple_of(8));
    let ty = "ptr addrspace(3)".to_owned();
    kernel.arguments.push(Argument { name, kind: ArgumentKind::Local, ty, offset, size: 8, align: DYNAMIC_ALIGN });
    (kernel.arguments_size, kernel.has_dynamic_local) = (offset + 8, true);
}

fn summarize(parts: &[Part], order: &[usize]) -> Vec<Summary> {
    let mut summaries = vec![Summary::default(); parts.len()];
    for &index in order {
        let Part { fragment, targets, .. } = &parts[index];
        let &fragment::Fragment { nesting, prints, cell_bytes, warp_lanes, .. } = *fragment;
        let mut summary = Summary { nesting, prints, cell_bytes, warp_lanes, ..Summary::default() };
        for (reference, &target) in fragment.references.iter().zip(targets) {
            let inner = if reference.is_call { summaries[target] } else { Summary::default() };
            summary.stack_bytes = summary.stack_bytes.max(inner.stack_bytes);
            summary.nesting = summary.nesting.max(if reference.is_call { reference.depth + inner.nesting } else { 0 });
            summary.prints |= inner.prints;
            summary.cell_bytes = summary.cell_bytes.max(inner.cell_bytes);
            summary.warp_lanes = summary.warp_lanes.max(inner.warp_lanes);
            let is_dynamic = data_of(&parts[target]).is_some_and(|it| it.is_dynamic);
            summary.dynamic_local = summary.dynamic_local.or(inner.dynamic_local).or(is_dynamic.then_some(target));
            summary.has_local_variables |=
                inner.has_local_variables || data_of(&parts[target]).is_some_and(|it| it.is_local);
        }
        summaries[index] = Summary { stack_bytes: summary.stack_bytes.saturating_add(fragment.frame_bytes), ..summary };
    }
    summaries
}

/// Two variables may overlap if no kernel reaches both. Gives the bytes that each kernel takes, by part.
fn place_locals(parts: &[Part], summaries: &[Summary], places: &mut [u64]) -> Vec<u64> {
    let (mut search, mut users, mut ends) = (Search::new(parts), Vec::new(), vec![0u64; parts.len()]);
    let local = |part: usize| data_of(&parts[part]).filter(|data| data.is_local);
    for kernel in kernels(parts) {
        let reached = search.reached_from(kernel, |part| summaries[part].has_local_variables || local(part).is_some());
        users.extend(reached.iter().filter_map(|&part| Some((part, local(part)?, kernel))));
    }
    // Those of dynamic size all have one place, behind the others.
    let rank =
        |&(variable, data, _): &(usize, &fragment::Data, usize)| if data.is_dynamic { usize::MAX } else { variable };
    users.sort_by_key(rank);
    for group in users.chunk_by(|one, other| rank(one) == rank(other)) {
        let aligns = group.iter().map(|(_, data, _)| data.align.max(if data.is_dynamic { DYNAMIC_ALIGN } else { 4 }));
        let start = group
            .iter()
            .map(|&(.., kernel)| ends[kernel])
            .max()
            .unwrap_or(0)
            .next_multiple_of(aligns.max().unwrap_or(1));
        for &(variable, data, kernel) in group {
            (ends[kernel], places[variable]) = (start + data.size, LOCAL_TAG | start);
        }
    }
    ends
}

fn place_data(parts: &[Part], places: &mut [u64]) -> Data {
    let all =
        || parts.iter().enumerate().filter_map(|(index, part)| Some((index, data_of(part).filter(|it| !it.is_local)?)));
    let mut whole = Data { align: 1, ..Data::default() };
    for (index, data) in all() {
        places[index] = whole.size.next_multiple_of(data.align);
        (whole.size, whole.align) = (places[index] + data.size.max(1), whole.align.max(data.align));
    }
    for (index, data) in all() {
        let mut pieces = data.pieces.clone();
        for &(offset, reference) in &data.addresses {
            let piece = pieces.partition_point(|piece| piece.offset <= offset) - 1;
            let start = (offset - pieces[piece].offset) as usize;
            let field: &mut [u8; 8] =
                pieces[piece].bytes[start..].first_chunk_mut().expect("an address has been written");
            *field = u64::from_le_bytes(*field).wrapping_add(places[parts[index].targets[reference]]).to_le_bytes();
            whole.relocations.push(places[index] + offset);
        }
        whole.pieces.extend(pieces.into_iter().map(|piece| Piece { offset: places[index] + piece.offset, ..piece }));
    }
    whole
}
