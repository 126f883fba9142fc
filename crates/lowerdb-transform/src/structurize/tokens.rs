//! Tokens that are made in a loop and used on a path out of it.
//!
//! Such a use runs with the threads of one iteration, and no phi may carry a token. So the path is kept inside the
//! loop up to the use, where any other is moved behind it.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{Block, Body, Cfg, Dominators, Inst, Multimap, Stem, Type};

use super::FlowAnalyses;
use super::draft::Draft;
use crate::Refusal;

fn has_any(body: &Body) -> bool {
    body.insts.values().any(|inst| inst.ty == Type::TOKEN)
}

fn token_operand(body: &Body, inst: Inst) -> Option<Inst> {
    body.operands(inst).iter().filter_map(|it| it.as_inst()).find(|&it| body[it].ty == Type::TOKEN)
}

/// Ends a block between a use of such a token and a use of another, which must not be drawn into the loop. Gives
/// whether there is any use of the first kind.
pub(super) fn isolate_escaping_uses(draft: &mut Draft, analyses: &dyn FlowAnalyses) -> bool {
    if !has_any(draft.body()) {
        return false;
    }
    let (homes, cycles, mut escapes) = (draft.body().homes(), analyses.cycles(), false);
    for &block in analyses.dominators().reverse_post_order() {
        let insts = draft.body().block_insts(block).to_vec();
        let (mut escaping, mut cuts) = (None, Vec::new());
        for (index, token) in
            insts.iter().enumerate().filter_map(|(index, &it)| Some((index, token_operand(draft.body(), it)?)))
        {
            cuts.extend(escaping.filter(|&earlier| earlier != token).map(|_| index));
            let cycle = homes[token].and_then(|home| cycles.innermost(home));
            escaping = cycle.filter(|&cycle| !cycles.contains(cycle, block)).map(|_| token);
            escapes |= escaping.is_some();
        }
        if !cuts.is_empty() {
            split(draft, block, &insts, &cuts);
        }
    }
    escapes
}

fn split(draft: &mut Draft, block: Block, insts: &[Inst], cuts: &[usize]) {
    let (mut current, mut start) = (block, 0);
    for &cut in cuts {
        let next = draft.block(Stem::Flow, [block]);
        let jump = draft.jump(next);
        draft.set_insts(current, insts[start..cut].iter().copied().chain([jump]));
        (current, start) = (next, cut);
    }
    draft.set_insts(current, insts[start..].iter().copied());
    draft.take_over_edges(current, block);
}

/// For each block, those that use its tokens.
pub(super) fn users(body: &Body) -> Multimap<Block, Block> {
    let (homes, mut pairs) = (body.homes(), Vec::new());
    for &block in &body.layout {
        let operands = body.block_insts(block).iter().flat_map(|&inst| body.operands(inst));
        let tokens = operands.filter_map(|operand| operand.as_inst()).filter(|&it| body[it].ty == Type::TOKEN);
        pairs.extend(tokens.filter_map(|token| Some((homes[token]?, block))));
    }
    Multimap::new(body.blocks.len(), &pairs)
}

/// LLVM lets no path use a convergence token after one that was made before it. A `Flow` block adds paths, and with an
/// anchor, which begins a region anywhere, one of those can break the rule.
pub(super) fn check_nesting(
    Draft { function, environment, .. }: &Draft,
    cfg: &Cfg,
    dominators: &Dominators,
) -> Result<(), Refusal> {
    let body = &function.body;
    if !has_any(body) {
        return Ok(());
    }
    let is_convergence_token = |inst: Inst| {
        let callee = || environment.callee_name(function, inst);
        body[inst].ty == Type::TOKEN && callee().is_some_and(|name| name.starts_with("llvm.experimental.convergence."))
    };
    // The tokens that may be used at a point are a path in a tree, to which these give each one's parent and depth.
    let mut tree = SecondaryMap::<Inst, (Option<Inst>, u32)>::new();
    let mut innermost = SecondaryMap::<Block, Option<Inst>>::new();
    for &block in dominators.reverse_post_order() {
        let earlier = cfg.predecessors(block).iter().filter(|&&from| dominators.rank(from) < dominators.rank(block));
        let mut open = earlier.map(|&from| innermost[from]).reduce(|one, other| common(&tree, one, other)).flatten();
        for &inst in body.block_insts(block) {
            if let Some(token) = token_operand(body, inst).filter(|&token| is_convergence_token(token)) {
                open = common(&tree, open, Some(token));
                if open != Some(token) {
                    let name = body.spelling(token);
                    let message =
                        format!("this use of {name} cannot be structurized: it would follow a use of an outer token");
                    return Err(Refusal { inst, message });
                }
            }
            if is_convergence_token(inst) {
                tree[inst] = (open, open.map_or(0, |parent| tree[parent].1) + 1);
                open = Some(inst);
            }
        }
        innermost[block] = open;
    }
    Ok(())
}

fn common(tree: &SecondaryMap<Inst, (Option<Inst>, u32)>, one: Option<Inst>, other: Option<Inst>) -> Option<Inst> {
    let (mut one, mut other) = (one?, other?);
    while one != other {
        let deeper = if tree[one].1 > tree[other].1 { &mut one } else { &mut other };
        *deeper = tree[*deeper].0?;
    }
    Some(one)
}
