//! Brings a function to a reducible graph of two-way branches, with no dead block and at most one return.

use std::borrow::Cow;

use cranelift_entity::{EntityRef, SecondaryMap};
use lowerdb_ir::{Block, Cfg, Dominators, Op, Stem, Type, Value};

use super::draft::{Draft, is_bare_trap, last_inst};
use super::{FlowAnalyses, irreducible, refusals, switches, uses};
use crate::Refusal;

pub(super) struct Graph<'a> {
    pub cfg: Cow<'a, Cfg>,
    pub dominators: Cow<'a, Dominators>,
}

impl Graph<'_> {
    fn of(draft: &Draft) -> Self {
        let cfg = Cfg::of(draft.body());
        Self { dominators: Cow::Owned(Dominators::of(&cfg)), cfg: Cow::Owned(cfg) }
    }

    /// Makes some edits, and builds the graph again if they changed anything.
    fn update_after(
        &mut self,
        draft: &mut Draft,
        edit: impl FnOnce(&mut Draft, &Self) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let was_changed = std::mem::take(&mut draft.is_changed);
        edit(draft, self)?;
        if draft.is_changed {
            *self = Self::of(draft);
        }
        draft.is_changed |= was_changed;
        Ok(())
    }
}

pub(super) fn prepare<'a>(draft: &mut Draft, analyses: &'a dyn FlowAnalyses) -> Result<Graph<'a>, Refusal> {
    let mut graph = Graph { cfg: Cow::Borrowed(analyses.cfg()), dominators: Cow::Borrowed(analyses.dominators()) };
    if draft.is_changed {
        graph = Graph::of(draft);
    }
    graph.update_after(draft, |draft, graph| {
        lower_switches(draft, graph);
        Ok(())
    })?;
    graph.update_after(draft, |draft, graph| {
        remove_dead_blocks(draft, graph);
        copy_shared_traps(draft, graph);
        merge_returns(draft, graph)
    })?;
    if draft.is_changed {
        align_phis(draft, &graph.cfg);
    }
    if irreducible::add_dispatchers(draft, &graph.cfg, &graph.dominators) {
        graph = Graph::of(draft);
        align_phis(draft, &graph.cfg);
        uses::remove_trivial_phis(draft, &graph.dominators);
    }
    Ok(graph)
}

fn lower_switches(draft: &mut Draft, Graph { cfg, dominators }: &Graph) {
    for block in dominators.reachable() {
        if draft.body()[last_inst(draft.body(), block)].op == Op::Switch {
            let is_old = |target: Block| target.index() < cfg.block_count();
            switches::lower(draft, block, |to| is_old(to) && dominators.rank(to) <= dominators.rank(block));
        }
    }
}

fn remove_dead_blocks(draft: &mut Draft, Graph { cfg, dominators }: &Graph) {
    let dead: Vec<_> = draft.body().layout.iter().copied().filter(|&block| !dominators.is_reachable(block)).collect();
    for &block in &dead {
        cfg.successors(block).iter().for_each(|&to| draft.retargeted[to] = true);
        if !is_bare_trap(draft.body(), block) {
            let trap = draft.inst(Op::Unreachable, Type::VOID, []);
            draft.set_insts(block, [trap]);
        }
    }
    // Another item may name one of them.
    if !dead.is_empty() && draft.environment.addressed_blocks.is_empty() {
        draft.function.body.layout.retain(|&block| dominators.is_reachable(block));
        draft.is_changed = true;
    }
}

/// An `unreachable` of its own lets each branch keep its shape.
fn copy_shared_traps(draft: &mut Draft, Graph { cfg, dominators }: &Graph) {
    let mut is_taken = SecondaryMap::<Block, bool>::new();
    for from in dominators.reachable() {
        for (edge, &to) in cfg.successors(from).iter().enumerate() {
            if cfg.successors(to).is_empty()
                && is_bare_trap(draft.body(), to)
                && std::mem::replace(&mut is_taken[to], true)
            {
                let (copy, trap) = (draft.block(Stem::Trap, [from]), draft.inst(Op::Unreachable, Type::VOID, []));
                draft.copy_location(last_inst(draft.body(), to), trap);
                draft.set_insts(copy, [trap]);
                draft.retarget(from, edge, copy);
            }
        }
    }
}

fn merge_returns(draft: &mut Draft, graph: &Graph) -> Result<(), Refusal> {
    let body = draft.body();
    let returns = |block: &Block| body[last_inst(body, *block)].op == Op::Ret;
    let blocks: Vec<_> = graph.dominators.reachable().filter(returns).collect();
    if blocks.len() < 2 {
        return Ok(());
    }
    let result = |&block: &Block| Some((*body.operands(last_inst(body, block)).first()?, block));
    let results: Vec<_> = blocks.iter().filter_map(result).collect();
    let exit = draft.block(Stem::Return, blocks.iter().copied());
    let phi = results.first().map(|&(first, _)| draft.phi(draft.function.value_type(first), results.iter().copied()));
    let ret = draft.inst(Op::Ret, Type::VOID, phi.map(Value::from));
    draft.set_insts(exit, phi.into_iter().chain([ret]));
    blocks.into_iter().try_for_each(|block| replace_return(draft, block, exit))
}

/// Makes a block branch where it returned.
pub(super) fn replace_return(draft: &mut Draft, block: Block, to: Block) -> Result<(), Refusal> {
    refusals::check_movable_return(draft, block)?;
    let jump = draft.jump(to);
    draft.copy_location(last_inst(draft.body(), block), jump);
    draft.set_ending(block, [jump]);
    Ok(())
}

/// Gives each phi one value for each edge that its block has now.
fn align_phis(draft: &mut Draft, cfg: &Cfg) {
    let (origins, mut values) = (std::mem::take(&mut draft.origins), SecondaryMap::<Block, Option<Value>>::new());
    let blocks: Vec<_> = draft.body().layout.iter().copied().filter(|&block| draft.retargeted[block]).collect();
    for block in blocks {
        for phi in draft.body().phis(block).to_vec() {
            draft.body().incoming(phi).for_each(|(value, from)| values[from] = Some(value));
            let value = |from| values[origins[from].unwrap_or(from)].expect("a new edge stands for an old one");
            draft.set_incoming(phi, cfg.predecessors(block).iter().map(|&from| (value(from), from)));
        }
    }
}
