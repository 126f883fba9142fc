//! Carries launch bounds from kernels into the local functions that they call.
//!
//! A function inherits only if every way into it is in sight: it has local linkage, and is never named but to be called.

use cranelift_entity::EntityRef;
use lowerdb_ir::{ConstantKind, Environment, Multimap};
use lowerdb_target::{Quantity, Rules};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{LaunchBounds, id_read, is_kernel};
use crate::Subject;

/// What the rest of the module needs to know of one function. Most edits to a body leave it as it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CallSummary {
    /// `None` if the function has errors.
    caller: Option<Caller>,
    /// The local functions that it names other than to call them.
    exposed: Box<[Box<str>]>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Caller {
    entry: Entry,
    /// The local ones only.
    callees: Box<[Box<str>]>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Entry {
    /// It is launched, or may be called from another module.
    Outside(LaunchBounds),
    Local {
        name: Box<str>,
        reads_id: bool,
    },
}

/// The functions with local linkage among those that a function names, with their slots.
pub fn local_functions(environment: &Environment) -> impl Iterator<Item = (usize, &str)> {
    let functions = environment.symbols.iter().enumerate().filter_map(|(slot, it)| Some((slot, it.as_function()?)));
    functions.filter(|(_, function)| function.is_local).map(|(slot, function)| (slot, &*function.name))
}

impl CallSummary {
    /// `mentions` has the slot of each `@x` in the function, wherever that stands, so that no kind of use is missed.
    pub fn of(subject: Subject, declared: &LaunchBounds, mentions: &[u32]) -> Self {
        let Subject { environment, function, .. } = subject;
        let (body, global) = (&function.body, &function.header.global);
        let mut other_uses = vec![0usize; environment.symbols.len()];
        mentions.iter().for_each(|&slot| other_uses[slot as usize] += 1);
        for inst in body.placed_insts().filter(|&inst| body[inst].op.call().is_some()) {
            if let Some(ConstantKind::Global(slot)) = function.pools.constant_kind(body.operands(inst)[0]) {
                other_uses[slot.index()] -= 1;
            }
        }
        let locals = |is_exposed: bool| {
            let chosen = local_functions(environment).filter(|&(slot, _)| (other_uses[slot] > 0) == is_exposed);
            chosen.map(|(_, name)| name.into()).collect()
        };
        let entry = if global.linkage.is_some_and(|it| it.is_local()) && !is_kernel(environment, function) {
            let mut reads = body.placed_insts().filter_map(|inst| id_read(subject, inst));
            let reads_id = reads.any(|read| !matches!(read.quantity, Quantity::Between(..)));
            Entry::Local { name: global.name.clone(), reads_id }
        } else {
            Entry::Outside(*declared)
        };
        Self { caller: Some(Caller { entry, callees: locals(false) }), exposed: locals(true) }
    }

    /// A function that cannot be read may do anything with what it names.
    pub fn of_broken(environment: &Environment) -> Self {
        Self { caller: None, exposed: local_functions(environment).map(|(_, name)| name.into()).collect() }
    }

    /// The function's name, if its results depend on the bounds of its callers.
    pub fn heir(&self) -> Option<&str> {
        match &self.caller.as_ref()?.entry {
            Entry::Local { name, reads_id: true } => Some(name),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Node(u32);
cranelift_entity::entity_impl!(Node);

/// The bounds of each [heir](CallSummary::heir) that are narrower than the target's limits. `exposed` are the
/// functions that something other than a function names.
pub fn inherited_bounds<'a>(
    rules: &Rules,
    summaries: &[&'a CallSummary],
    exposed: impl IntoIterator<Item = &'a str>,
) -> FxHashMap<Box<str>, LaunchBounds> {
    let callers: Vec<&Caller> = summaries.iter().filter_map(|summary| summary.caller.as_ref()).collect();
    let (mut locals, mut bounds) = (FxHashMap::default(), vec![None; callers.len()]);
    for (index, caller) in callers.iter().enumerate() {
        match &caller.entry {
            Entry::Outside(declared) => bounds[index] = Some(*declared),
            Entry::Local { name, .. } => _ = locals.insert(&**name, Node::new(index)),
        }
    }
    let unbounded = LaunchBounds::unbounded(rules);
    let exposed = exposed.into_iter().chain(summaries.iter().flat_map(|it| &it.exposed).map(|name| &**name));
    exposed.filter_map(|name| locals.get(name)).for_each(|node| bounds[node.index()] = Some(unbounded));

    let calls = callers.iter().enumerate().flat_map(|(index, caller)| {
        caller.callees.iter().filter_map(|name| locals.get(&**name)).map(move |&callee| (Node::new(index), callee))
    });
    spread(&mut bounds, &calls.collect::<Vec<_>>());
    let heirs = summaries.iter().filter_map(|summary| summary.heir());
    let inherited = heirs.filter_map(|name| Some((name, bounds[locals[name].index()]?)));
    inherited.filter(|(_, bounds)| *bounds != unbounded).map(|(name, bounds)| (name.into(), bounds)).collect()
}

/// Joins into each function the bounds of all that reach it; `None` is a function that nothing reaches.
///
/// The functions of a cycle all get the same, and Kosaraju's algorithm finds each cycle after its callers. That visits
/// a call twice, where a worklist may visit it once for each kernel.
fn spread(bounds: &mut [Option<LaunchBounds>], calls: &[(Node, Node)]) {
    let reversed: Vec<_> = calls.iter().map(|&(caller, callee)| (callee, caller)).collect();
    let (callers, mut is_placed) = (Multimap::new(bounds.len(), &reversed), vec![false; bounds.len()]);
    for root in post_order(&Multimap::new(bounds.len(), calls), bounds.len()).into_iter().rev() {
        if std::mem::replace(&mut is_placed[root.index()], true) {
            continue;
        }
        let (mut cycle, mut joined, mut visited) = (vec![root], bounds[root.index()], 0);
        while let Some(&member) = cycle.get(visited) {
            visited += 1;
            for &caller in &callers[member] {
                joined = joined.into_iter().chain(bounds[caller.index()]).reduce(LaunchBounds::join);
                cycle.extend((!std::mem::replace(&mut is_placed[caller.index()], true)).then_some(caller));
            }
        }
        cycle.iter().for_each(|member| bounds[member.index()] = joined);
    }
}

fn post_order(callees: &Multimap<Node, Node>, count: usize) -> Vec<Node> {
    let (mut order, mut is_seen) = (Vec::with_capacity(count), vec![false; count]);
    let mut stack: Vec<_> = (0..count).map(|index| (Node::new(index), false)).collect();
    while let Some((node, is_finished)) = stack.pop() {
        if is_finished {
            order.push(node);
        } else if !std::mem::replace(&mut is_seen[node.index()], true) {
            stack.push((node, true));
            stack.extend(callees[node].iter().map(|&callee| (callee, false)));
        }
    }
    order
}
