//! Writes the sections of a module whose parts have no faults.

use std::collections::BTreeSet;

use lowerdb_ir::unquoted_lossy;
use rspirv::spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, MAGIC_NUMBER, MemoryModel, Op, SourceLanguage, StorageClass,
};
use rustc_hash::FxHashMap;

use super::entry_points::add_entry_points;
use super::launch::Launch;
use super::tracker::{Sections, Tracker, add};
use super::{LinkOptions, Linked, Location, Part};
use crate::code::{IdKind, has_op, instructions, string};
use crate::fragment::Kind;
use crate::needs::Need;
use crate::{Api, SpirvVersion};

/// What every runtime must take.
const MAX_BOUND: u32 = (1 << 22) - 1;
const MAX_VARIABLES: usize = u16::MAX as usize;

struct Assembly<'a> {
    parts: &'a [Part<'a>],
    options: &'a LinkOptions,
    tracker: Tracker,
    /// By part.
    ids: Vec<u32>,
    /// By part: the built-in variables that it names, or the provided one that it is.
    inputs: Vec<Vec<u32>>,
    files: FxHashMap<&'a str, u32>,
    functions: Vec<u32>,
    launch: Option<Launch>,
    version: SpirvVersion,
}

/// `order` has each variable after those that it names. The error names a limit that the module would pass.
pub(super) fn assemble(
    parts: &[Part],
    order: &[usize],
    options: &LinkOptions,
    version: SpirvVersion,
    launch: Option<Launch>,
) -> Result<Linked, String> {
    let (tracker, of_kind) = (Tracker::new(options.has_names), |part: usize| &parts[part].fragment.kind);
    let functions = Vec::with_capacity(parts.iter().map(|part| part.fragment.code.len()).sum());
    let (ids, inputs, files) = (vec![0; parts.len()], vec![Vec::new(); parts.len()], FxHashMap::default());
    let mut assembly = Assembly { parts, options, tracker, ids, inputs, files, functions, launch, version };
    for part in (0..parts.len()).filter(|&part| !matches!(of_kind(part), Kind::BuiltIn | Kind::Absent)) {
        assembly.ids[part] = assembly.tracker.reserve(1);
    }
    let constants = (0..parts.len()).filter(|&part| parts[part].fragment.is_constant());
    let variables = order.iter().copied().filter(|&part| parts[part].fragment.is_variable());
    let imports = (0..parts.len()).filter(|&part| matches!(of_kind(part), Kind::ImportedFunction));
    let definitions = (0..parts.len()).filter(|&part| matches!(of_kind(part), Kind::Function | Kind::Kernel { .. }));
    constants.chain(variables).chain(imports).chain(definitions).for_each(|part| assembly.add_part(part));
    assembly.finish(order)
}

impl<'a> Assembly<'a> {
    fn add_part(&mut self, index: usize) {
        let part @ &Part { fragment, .. } = &self.parts[index];
        let symbols: Vec<_> = part.targets.iter().map(|&target| self.ids[target]).collect();
        let items = self.tracker.admit(fragment, &symbols);
        // Before version 1.4 an entry point lists only its inputs.
        let is_input = |&item: &usize| {
            let words = &fragment.items.words()[fragment.item(item)];
            fragment.is_used[item]
                && has_op(words, Op::Variable)
                && (words[3] == StorageClass::Input as u32 || self.version >= SpirvVersion::V1_4)
        };
        self.inputs[index] = (0..items.len()).filter(is_input).map(|item| items[item]).collect();
        self.inputs[index].extend((fragment.is_variable() && self.launch.is_some()).then_some(self.ids[index]));
        if let Kind::BuiltIn = fragment.kind {
            self.ids[index] = self.inputs[index][0];
            return;
        }

        let (own, first_local) = (self.ids[index], self.tracker.reserve(fragment.local_count - 1));
        let id = |kind| match kind {
            IdKind::Item(item) => items[item],
            IdKind::Local(number @ 1..) => first_local.wrapping_add(number - 1),
            IdKind::Reference(reference) => symbols[reference],
            _ => own,
        };
        let (name, sections) = (unquoted_lossy(part.name), &mut self.tracker.sections);
        if self.options.has_names {
            // Khronos's translator takes a function with a kernel's name for that kernel.
            let name = if part.is_copy { format!("{name}.called").into() } else { name.clone() };
            add(&mut sections.names, Op::Name, [own].into_iter().chain(string(&name)));
            fragment.names.relocate(0..fragment.names.len(), &mut sections.names, id);
        }
        if let Some(linkage) = fragment.linkage() {
            let operands = [own, Decoration::LinkageAttributes as u32].into_iter().chain(string(&name));
            add(&mut sections.decorations, Op::Decorate, operands.chain([linkage as u32]));
        }
        fragment.decorations.relocate(0..fragment.decorations.len(), &mut sections.decorations, id);
        if part.locations.is_empty() {
            let section = if fragment.is_variable() || fragment.is_constant() {
                &mut sections.globals
            } else {
                &mut self.functions
            };
            fragment.code.relocate(0..fragment.code.len(), section, id);
            match (&fragment.kind, self.launch.as_ref().map(|launch| launch.places[index]), &mut section[..]) {
                (Kind::Data(_), Some(place), [.., low, high]) => (*low, *high) = (place as u32, (place >> 32) as u32),
                (Kind::Constant, Some(default @ 1..), [.., value]) => *value = default as u32,
                _ => {}
            }
        } else {
            self.add_located(part, id);
        }
    }

    /// An `OpLine` holds until the next one, or the end of its block.
    fn add_located(&mut self, part: &Part<'a>, id: impl Fn(IdKind) -> u32) {
        let (code, offsets) = (&part.fragment.code, part.fragment.locations.iter().map(|&(offset, _)| offset as usize));
        let mut changes = offsets.zip(&part.locations).peekable();
        let (mut at, mut wanted, mut stated) = (0, None, None);
        for instruction in instructions(code.words()) {
            while let Some((_, &location)) = changes.next_if(|&(offset, _)| offset <= at) {
                wanted = location;
            }
            if has_op(instruction, Op::Label) || has_op(instruction, Op::FunctionEnd) {
                stated = None;
            } else if std::mem::replace(&mut stated, wanted) != wanted {
                match wanted {
                    Some(Location { file, line, column }) => {
                        let file = *self.files.entry(file).or_insert_with(|| self.tracker.string(file));
                        add(&mut self.functions, Op::Line, [file, line, column]);
                    }
                    None => add(&mut self.functions, Op::NoLine, []),
                }
            }
            code.relocate(at..at + instruction.len(), &mut self.functions, &id);
            at += instruction.len();
        }
    }

    fn finish(mut self, order: &[usize]) -> Result<Linked, String> {
        let version = self.version;
        let Sections { imports, strings, names, decorations, globals } = &self.tracker.sections;
        if self.tracker.bound() > MAX_BOUND {
            return Err(format!("the module needs more than SPIR-V's limit of {MAX_BOUND} ids"));
        }
        if instructions(globals).filter(|it| has_op(it, Op::Variable)).count() > MAX_VARIABLES {
            return Err(format!("the module has more than SPIR-V's limit of {MAX_VARIABLES} program-scope variables"));
        }
        // Generator 0 is for tools that Khronos has not registered.
        let mut start = vec![MAGIC_NUMBER, version.word(), 0, self.tracker.bound(), 0];
        let (api, needs) = (self.options.api, self.needs());
        needs.iter().filter_map(|need| need.capability()).for_each(|it| add(&mut start, Op::Capability, [it as u32]));
        let extensions: BTreeSet<_> = needs.iter().filter_map(|need| need.extension(version)).collect();
        extensions.into_iter().for_each(|name| add(&mut start, Op::Extension, string(name)));
        start.extend(imports);
        let (addressing, model) = match (api, self.options.pointer_bits) {
            (Api::Vulkan, _) if self.options.is_shader => (AddressingModel::Logical, MemoryModel::Vulkan),
            (Api::Vulkan, _) => (AddressingModel::PhysicalStorageBuffer64, MemoryModel::Vulkan),
            (_, 32) => (AddressingModel::Physical32, MemoryModel::OpenCL),
            _ => (AddressingModel::Physical64, MemoryModel::OpenCL),
        };
        add(&mut start, Op::MemoryModel, [addressing as u32, model as u32]);
        add_entry_points(
            &mut start,
            self.parts,
            order,
            &self.ids,
            &self.inputs,
            (api, version),
            &common_modes(&needs),
        )?;
        start.extend(strings);
        if let Some([major, minor]) = self.options.language_version {
            add(&mut start, Op::Source, [SourceLanguage::OpenCL_C as u32, 100_000 * major + 1000 * minor]);
        }
        let rest = [names, decorations, globals, &self.functions].map(Vec::as_slice);
        let words = match &mut self.launch {
            Some(launch) => {
                launch.require(&needs, version);
                lowerdb_launch::embed(&launch.info, start, &rest.concat())
            }
            None => [&[&start[..]], &rest[..]].concat().concat(),
        };
        Ok(Linked { words, requests: self.requests(), launch: self.launch.map(|launch| launch.info) })
    }

    fn needs(&self) -> BTreeSet<Need> {
        let fragments = || self.parts.iter().map(|part| part.fragment);
        let mut needs: BTreeSet<_> = fragments().flat_map(|it| &it.needs).map(|&(need, _)| need).collect();
        if self.options.api == Api::Vulkan {
            let floats = instructions(&self.tracker.sections.globals).filter(|it| has_op(it, Op::TypeFloat));
            for bits in floats.map(|declaration| declaration[2]) {
                needs.extend([Need::SpecialFloats(bits), Capability::SignedZeroInfNanPreserve.into()]);
                needs.extend((bits == 16).then_some(Need::from(Capability::RoundingModeRTE)));
            }
            needs.extend([Capability::Shader, Capability::VulkanMemoryModel].map(Need::from));
            needs.extend((!self.options.is_shader).then_some(Need::from(Capability::PhysicalStorageBufferAddresses)));
            return needs;
        }
        needs.extend([Capability::Addresses, Capability::Kernel].map(Need::from));
        if fragments().any(|it| it.linkage().is_some()) || !fragments().any(|it| it.is_kernel()) {
            needs.insert(Capability::Linkage.into());
        }
        if needs.contains(&Capability::Float16.into()) {
            needs.remove(&Capability::Float16Buffer.into());
        }
        needs
    }

    /// The tracker's items, and the variables and imported functions, which their names tell apart.
    fn requests(&self) -> Vec<(u32, u32)> {
        let mut uses = vec![0; self.parts.len()];
        self.parts.iter().flat_map(|part| &part.targets).for_each(|&target| uses[target] += 1);
        let is_shared = |&part: &usize| {
            matches!(
                self.parts[part].fragment.kind,
                Kind::Variable { .. } | Kind::Data(_) | Kind::Constant | Kind::ImportedFunction
            )
        };
        let symbols = (0..self.parts.len()).filter(is_shared).map(|part| (self.ids[part], uses[part].max(1)));
        symbols.chain(self.tracker.requests()).collect()
    }
}

/// Without these a Vulkan driver may ignore signed zeros, infinities and NaN, round a `half` toward zero, and leave a
/// sub-group parted.
fn common_modes(needs: &BTreeSet<Need>) -> Vec<Vec<u32>> {
    let mode = |need: &Need| match *need {
        Need::SpecialFloats(bits) => Some(vec![ExecutionMode::SignedZeroInfNanPreserve as u32, bits]),
        Need::Reconvergence => Some(vec![ExecutionMode::MaximallyReconvergesKHR as u32]),
        _ => None,
    };
    let rounding = needs.contains(&Need::SpecialFloats(16)).then(|| vec![ExecutionMode::RoundingModeRTE as u32, 16]);
    needs.iter().filter_map(mode).chain(rounding).collect()
}
