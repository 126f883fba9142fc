//! The calls that many threads must make together, and that only some of them reach.

use std::cell::OnceCell;

use cranelift_entity::EntityRef;
use lowerdb_ir::{Attribute, Block, Body, Cfg, Declaration, Dominators, Environment, Flag, Inst, Value};
use lowerdb_target::{Meeting, meeting};
use rustc_hash::FxHashMap;

use super::paths::Paths;
use crate::uniformity::{Evident, Party, has_evident_source};
use crate::{Cause, Cycles, RangeFacts, Subject, Uniformity};

pub struct DivergentCall<'a> {
    pub inst: Inst,
    pub callee: &'a str,
    pub stake: Stake,
    /// The block whose branch lets only some threads through.
    pub branch: Block,
    /// What makes that diverge.
    pub source: Value,
}

/// Why it matters who makes a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stake {
    Meeting(Meeting),
    /// Nothing is known of the callee but that its author has marked it `convergent`.
    Convergent,
    /// The module defines the callee, which matters if that is one of the [`waiting_functions`](super::waiting_functions).
    Callee,
}

/// A callee's name, and what is at stake in calling it.
pub(super) fn stake(callee: &Declaration) -> Option<(&str, Stake)> {
    let function = callee.as_function();
    let name = function.map(|it| &*it.name).or(callee.external_name())?;
    if let Some(meeting) = meeting(name) {
        return Some((name, Stake::Meeting(meeting)));
    }
    let function = function?;
    let sets = || function.groups.iter().map(|group| &group.value).chain([&function.attributes]);
    // Front ends for GPUs call every function convergent. Theirs have reserved names, or their options as strings.
    let is_front_ends = || {
        name.starts_with('_') || sets().flat_map(|set| set.valued()).any(|it| matches!(it, Attribute::String { .. }))
    };
    let is_marked = || !callee.is_intrinsic() && sets().any(|set| set.has(Flag::Convergent)) && !is_front_ends();
    if function.defined { Some((name, Stake::Callee)) } else { is_marked().then_some((name, Stake::Convergent)) }
}

/// A quick test that spares the analysis for most functions.
pub fn may_have_divergent_calls(environment: &Environment, body: &Body) -> bool {
    body.layout.len() > 1
        && environment.symbols.iter().any(|it| stake(it).is_some())
        && has_evident_source(environment, body)
}

/// In the order of the text.
pub fn divergent_calls<'a>(
    subject: Subject<'a>,
    facts: &RangeFacts,
    cfg: &Cfg,
    dominators: &Dominators,
    cycles: &Cycles,
) -> Vec<DivergentCall<'a>> {
    let Subject { environment, function, .. } = subject;
    let (body, paths) = (&function.body, Paths::of(&function.body, cfg, dominators, cycles));
    let analyse = |party| {
        let forks = |block| paths.forks(block);
        let uniformity =
            Uniformity::with_seeds(function, Evident::new(subject, party, facts, &forks), cfg, dominators, cycles);
        let governors =
            paths.governors(body, |block| uniformity.is_precise && uniformity.branch_cause(body, block).is_some());
        (uniformity, governors)
    };
    let by_party = [OnceCell::new(), OnceCell::new()];
    let (stakes, mut sources): (Vec<_>, [_; 2]) =
        (environment.symbols.iter().map(|it| stake(it)).collect(), Default::default());
    let mut judge = |block, inst| {
        let (callee, stake) = stakes[function.callee(inst)?.index()]?;
        let party = match stake {
            Stake::Meeting(Meeting::Wave) => Party::Wave,
            Stake::Meeting(Meeting::Masked(index)) => {
                (function.pools.small_integer(*body.arguments(inst).get(index)?)? == -1).then_some(Party::Wave)?
            }
            _ => Party::Group,
        };
        let (uniformity, governors) = by_party[party as usize].get_or_init(|| analyse(party));
        let branch = governors[block]?;
        Some(DivergentCall {
            inst,
            callee,
            stake,
            branch,
            source: source_of(body, uniformity, branch, &mut sources[party as usize])?,
        })
    };
    let placed = body.layout.iter().flat_map(|&block| body.block_insts(block).iter().map(move |&inst| (block, inst)));
    placed.filter_map(|(block, inst)| judge(block, inst)).collect()
}

/// `known` has the ends of the chains that have been followed, so that each link is followed once.
fn source_of(
    body: &Body,
    uniformity: &Uniformity,
    branch: Block,
    known: &mut FxHashMap<Value, Value>,
) -> Option<Value> {
    let (mut link, mut passed) = (body.terminator(branch)?.into(), Vec::new());
    while !known.contains_key(&link) {
        passed.push(link);
        link = match uniformity.cause(link)? {
            Cause::Source(_) => *known.entry(link).or_insert(link),
            Cause::Operand(operand) => operand,
            Cause::Join(branch) | Cause::Temporal { branch, .. } | Cause::Irreducible(branch) => {
                body.terminator(branch)?.into()
            }
        };
    }
    let source = known[&link];
    known.extend(passed.into_iter().map(|link| (link, source)));
    Some(source)
}
