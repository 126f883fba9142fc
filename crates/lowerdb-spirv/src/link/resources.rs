//! Finds out which buffer each access of a shader means, and gives each that is accessed a binding and a variable.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use lowerdb_ir::unquoted_lossy;
use lowerdb_launch::{Binding, Member};
use rustc_hash::FxHashMap;

use super::{Fault, Part};
use crate::fragment::{Fragment, Kind, Referent};
use crate::resource::{Declared, Layout, Resource, Slot, Source};
use crate::shader::provided::Supply;
use crate::shader::resource_variable;

static ABSENT: LazyLock<Fragment> = LazyLock::new(|| Fragment { kind: Kind::Absent, ..Fragment::default() });

/// A set and a slot in it, and the part of the name. Two registers of HLSL, such as `t0` and `u0`, can be one slot.
type Key = (u32, Slot, Option<usize>);

struct Entry {
    declared: Declared,
    lanes: u32,
    /// Each a part and one of its references, with the resource that it stands for there.
    uses: Vec<(usize, usize, usize)>,
}

#[derive(Default)]
pub(super) struct Resources {
    pub variables: Vec<(Supply, Binding)>,
    /// A part, one of its references, and the index of the variable that this leads to.
    uses: Vec<(usize, usize, usize)>,
}

fn key_of(part: &Part, declared: Declared) -> Key {
    (declared.set, declared.slot, declared.name.map(|reference| part.targets[reference]))
}

fn fault(part: usize, resource: &Resource, message: String) -> Fault {
    Fault { part: Some(part), site: resource.site, message }
}

impl Resources {
    pub(super) fn of(parts: &[Part], has_names: bool, faults: &mut Vec<Fault>) -> Self {
        let entries = entries(parts, faults);
        let explicit = entries
            .keys()
            .filter_map(|&(set, slot, _)| if let Slot::Explicit(it) = slot { Some((set, it)) } else { None });
        let (mut taken, mut users, mut all) =
            (explicit.collect::<BTreeSet<_>>(), FxHashMap::default(), Self::default());
        for ((set, slot, name), Entry { declared, lanes, uses }) in
            entries.into_iter().filter(|it| !it.1.uses.is_empty())
        {
            let binding = match slot {
                Slot::Explicit(binding) => binding,
                Slot::Implicit(_) => (0..).find(|&binding| taken.insert((set, binding))).expect("a number is free"),
            };
            let name = name.and_then(|part| parts[part].fragment.text.as_deref());
            let name = name.map(|name| if declared.is_counter { format!("{name}.counter") } else { name.to_owned() });
            let shown = name.clone().unwrap_or_else(|| format!("binding.{set}.{binding}"));
            if let Some(other) = users.insert((set, binding), shown.clone()) {
                let message = format!(
                    "`{other}` and `{shown}` both have binding {binding} of set {set}; give one another with `[[vk::binding]]`"
                );
                faults.push(fault(uses[0].0, &parts[uses[0].0].fragment.resources[uses[0].2], message));
            }
            let members = if has_names { members(parts, &uses) } else { Vec::new() };
            all.uses.extend(uses.into_iter().map(|(part, reference, _)| (part, reference, all.variables.len())));
            let Declared { layout, count, .. } = declared;
            let (stride, format) = match layout {
                Layout::Storage { stride: bytes, .. } | Layout::Uniform { size: bytes } => (bytes, None),
                Layout::Texels(texels) => {
                    let lanes = texels.stated_lanes().unwrap_or(lanes.max(1));
                    (texels.lane.bytes() * u64::from(lanes), Some(texels.view_format(lanes)))
                }
            };
            let supply = Supply { name: shown, fragment: resource_variable(layout, count, [set, binding]) };
            let (name, descriptor, is_writable) =
                (name.filter(|_| has_names), layout.descriptor(), layout.is_writable());
            all.variables.push((
                supply,
                Binding { set, binding, name, descriptor, count, is_writable, stride, format, members },
            ));
        }
        all
    }

    /// Adds the variables as the last parts, and takes the code out of those that were only mentioned.
    pub(super) fn add_to<'a>(&'a self, parts: &mut Vec<Part<'a>>) {
        let (first, mut is_mentioned, mut is_used) = (parts.len(), vec![false; parts.len()], vec![false; parts.len()]);
        for (reference, &target) in parts.iter().flat_map(|part| part.fragment.references.iter().zip(&part.targets)) {
            *if matches!(reference.referent, Referent::Mention(_)) {
                &mut is_mentioned[target]
            } else {
                &mut is_used[target]
            } = true;
        }
        for index in (0..first).filter(|&index| is_mentioned[index] && !is_used[index]) {
            (parts[index].fragment, parts[index].targets) = (&ABSENT, Vec::new());
        }
        self.uses.iter().for_each(|&(part, reference, variable)| parts[part].targets[reference] = first + variable);
        parts.extend(self.variables.iter().map(|(supply, _)| Part::added(supply)));
    }
}

/// Of a constant buffer, those that are read.
fn members(parts: &[Part], uses: &[(usize, usize, usize)]) -> Vec<Member> {
    let member = |&(part, _, resource): &(usize, usize, usize)| {
        let Source::AroundMember(reference) = parts[part].fragment.resources[resource].source else { return None };
        let Part { name, fragment, .. } = &parts[parts[part].targets[reference]];
        if let Kind::Member(offset) = fragment.kind { Some((offset, unquoted_lossy(name))) } else { None }
    };
    let members = uses.iter().filter_map(member).collect::<BTreeSet<_>>();
    members.into_iter().map(|(offset, name)| Member { name: name.into_owned(), offset }).collect()
}

/// Every resource that some function makes a handle for, with its accesses.
fn entries(parts: &[Part], faults: &mut Vec<Fault>) -> BTreeMap<Key, Entry> {
    let (mut entries, mut held) = (BTreeMap::new(), FxHashMap::default());
    for (index, part) in parts.iter().enumerate() {
        for resource in &part.fragment.resources {
            let Source::Declared(declared) = resource.source else { continue };
            let key = key_of(part, declared);
            let known = entries.entry(key).or_insert(Entry { declared, lanes: 0, uses: Vec::new() }).declared;
            if (known.layout, known.count) != (declared.layout, declared.count) {
                faults.push(fault(
                    index,
                    resource,
                    "this resource has another type where it is bound elsewhere".to_owned(),
                ));
            }
            for &(holder, offset) in &resource.holders {
                let holder = part.targets[holder];
                if held.insert((holder, offset), key).is_some_and(|other| other != key) || declared.count != 1 {
                    let message = format!("@{} can keep only one resource, and none from an array", parts[holder].name);
                    faults.push(fault(index, resource, message));
                }
            }
        }
    }
    for (index, part) in parts.iter().enumerate() {
        for (reference, referent) in part.fragment.references.iter().map(|it| it.referent).enumerate() {
            let Referent::Resource(number) = referent else { continue };
            let resource = &part.fragment.resources[number];
            let (holder, offset, layout) = match resource.source {
                Source::Declared(declared) => {
                    let entry = entries.get_mut(&key_of(part, declared)).expect("it has been entered");
                    entry.add_use(resource, (index, reference, number));
                    continue;
                }
                Source::Held(holder, offset, layout) => (part.targets[holder], offset, Some(layout)),
                Source::AroundMember(member) => match &parts[part.targets[member]] {
                    Part { targets, fragment, .. } if matches!(fragment.kind, Kind::Member(_)) => (targets[0], 0, None),
                    _ => (part.targets[member], 0, None),
                },
            };
            let suits = |it: Layout| layout.map_or(matches!(it, Layout::Uniform { .. }), |layout| layout == it);
            match held
                .get(&(holder, offset))
                .and_then(|key| entries.get_mut(key))
                .filter(|it| suits(it.declared.layout))
            {
                Some(entry) => entry.add_use(resource, (index, reference, number)),
                None => faults.push(fault(
                    index,
                    resource,
                    format!("no function that is built gives @{} such a resource", parts[holder].name),
                )),
            }
        }
    }
    entries
}

impl Entry {
    fn add_use(&mut self, resource: &Resource, place: (usize, usize, usize)) {
        self.lanes = self.lanes.max(resource.lanes);
        self.uses.push(place);
    }
}
