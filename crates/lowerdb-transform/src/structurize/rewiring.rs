//! Writes the planned edges into the function, with the conditions and phis that they need.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{Block, Cfg, Dominators, MeaningfulKind, Op, Type, Value};

use super::draft::{Draft, LOOP_HINTS, is_location, is_named, last_inst};
use super::inputs::Inputs;
use super::prepare::replace_return;
use super::routes::{Edge, Route, Routes, Traffic};
use super::values::Values;
use super::{tokens, uses};
use crate::Refusal;

/// `cfg` and `dominators` are those from which the routes were planned.
pub(super) fn rewire(draft: &mut Draft, mut routes: Routes, cfg: &Cfg, dominators: &Dominators) -> Result<(), Refusal> {
    if routes.flows.is_empty() {
        uses::remove_trivial_phis(draft, dominators);
        return Ok(());
    }
    let always = draft.flag(true);
    for &flow in &routes.flows {
        let [yes, no] = routes.targets(flow).map(|to| to.expect("no edge is left loose"));
        let branch = draft.branch(always, yes, no);
        draft.set_insts(flow, [branch]);
    }
    routes.latches.iter().for_each(|&(latch, header)| move_loop_hints(draft, &routes, cfg, dominators, latch, header));
    let mut is_changed = SecondaryMap::new();
    routes.flows.iter().flat_map(|&flow| routes.targets(flow)).flatten().for_each(|to| is_changed[to] = true);
    place_exit(draft, &routes, dominators, is_changed[routes.exit])?;

    let mut folded = Vec::new();
    for block in dominators.reachable() {
        let (goals, targets) = (cfg.successors(block), routes.targets(block));
        if let ([yes, no], [Some(flow), other]) = (goals, targets)
            && yes != no
            && other == Some(flow)
        {
            folded.extend(tell_edges_apart(draft, &mut routes, block, *no, flow).map(|condition| (block, condition)));
        }
        let is_folded = folded.last().is_some_and(|it| it.0 == block);
        for (index, (&goal, to)) in goals.iter().zip(routes.targets(block).into_iter().flatten()).enumerate() {
            is_changed[goal] |= to != goal;
            if to != goal && !is_folded {
                draft.retarget(block, index, to);
            }
        }
    }

    let new_cfg = Cfg::of(draft.body());
    let new_dominators = Dominators::of(&new_cfg);
    let inputs = Inputs::of(draft.body(), cfg, dominators.reachable().filter(|&block| is_changed[block]));
    let mut values = Values::new(draft, &routes, &new_cfg, &new_dominators, inputs);
    uses::repair(&mut values, &is_changed)?;
    values.set_folded_conditions(folded);
    // In this order a guard can take over the condition of an earlier one, and finds its neighbours in the cache.
    for &block in new_dominators.reverse_post_order() {
        if routes.flows.binary_search(&block).is_ok() {
            values.set_guard(block);
        } else if is_changed[block] {
            values.rebuild_phis(block);
        }
    }
    uses::repair_debug_records(&mut values);
    values.place_new_insts();
    uses::remove_trivial_phis(draft, &new_dominators);
    tokens::check_nesting(draft, &new_cfg, &new_dominators)
}

/// Hands `!llvm.loop`, and the location that goes with it, from the old latches to the new one.
fn move_loop_hints(
    draft: &mut Draft,
    routes: &Routes,
    cfg: &Cfg,
    dominators: &Dominators,
    latch: Block,
    header: Block,
) {
    for &from in cfg.predecessors(header).iter().filter(|&&from| dominators.dominates(header, from)) {
        let mut kept_edges =
            cfg.successors(from).iter().zip(routes.targets(from)).filter(|&(&goal, to)| to == Some(goal));
        let (old, new) = (last_inst(draft.body(), from), last_inst(draft.body(), latch));
        let has_hints = |inst| draft.attachments(inst).iter().any(|it| is_named(&draft.function.pools, it, LOOP_HINTS));
        // The hints of a block that is still a latch are those of that inner loop.
        if kept_edges.any(|(&goal, _)| dominators.dominates(goal, from)) || has_hints(new) && !has_hints(old) {
            continue;
        }
        draft.set_attachments(
            new,
            draft.attachments_where(old, |pools, it| is_location(it) || is_named(pools, it, LOOP_HINTS)),
        );
        draft.set_attachments(old, draft.attachments_where(old, |pools, it| !is_named(pools, it, LOOP_HINTS)));
    }
}

/// Moves the `ret` to a block of its own, if any other edge must end at the function's exit.
fn place_exit(draft: &mut Draft, routes: &Routes, dominators: &Dominators, is_needed: bool) -> Result<(), Refusal> {
    if !is_needed {
        return Ok(());
    }
    let body = draft.body();
    let ending = match dominators.reachable().find(|&block| body[last_inst(body, block)].op == Op::Ret) {
        Some(block) => {
            let ret = last_inst(body, block);
            replace_return(draft, block, routes.targets(block)[0].unwrap_or(routes.exit))?;
            ret
        }
        None => draft.inst(Op::Unreachable, Type::VOID, []),
    };
    draft.place(routes.exit, dominators.reachable());
    draft.set_insts(routes.exit, [ending]);
    Ok(())
}

/// For a branch whose edges both lead to one `Flow` block. It becomes a jump and its condition is given, unless it has
/// weights to keep: its second edge then gets a block of its own.
fn tell_edges_apart(
    draft: &mut Draft,
    routes: &mut Routes,
    block: Block,
    second_goal: Block,
    flow: Block,
) -> Option<Value> {
    let branch = last_inst(draft.body(), block);
    if draft.function.pools.attachment(draft.body()[branch].attachments, MeaningfulKind::Profile).is_some() {
        let relay = draft.relay(block, flow);
        routes.edges[Edge::of(block, 1)].to = Some(relay);
        routes.edges[Edge::of(relay, 0)] = Route { to: Some(flow), traffic: Traffic::Only(second_goal) };
        return None;
    }
    let jump = draft.jump(flow);
    draft.copy_location(branch, jump);
    draft.set_ending(block, [jump]);
    Some(draft.body().operands(branch)[0])
}
