//! Tokens that are made in a loop and used on a path out of it.
//!
//! Such a use runs with the threads of one iteration, and no phi may carry a token. So the path is kept inside the loop,
//! up to the use, where any other is moved behind it.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{Block, Body, Inst, Multimap, Stem, Type};

use super::FlowAnalyses;
use super::draft::Draft;

fn token_operand(body: &Body, inst: Inst) -> Option<Inst> {
    body.operands(inst).iter().filter_map(|it| it.as_inst()).find(|&it| body[it].ty == Type::TOKEN)
}

fn token_homes(body: &Body) -> SecondaryMap<Inst, Option<Block>> {
    let mut homes = SecondaryMap::new();
    for &block in &body.layout {
        body.block_insts(block)
            .iter()
            .filter(|&&it| body[it].ty == Type::TOKEN)
            .for_each(|&it| homes[it] = Some(block));
    }
    homes
}

/// Ends a block between a use of such a token and a use of another, which must not be drawn into the loop. Gives whether
/// there is any use of the first kind.
pub(super) fn isolate_escaping_uses(draft: &mut Draft, analyses: &dyn FlowAnalyses) -> bool {
    if draft.body().insts.values().all(|inst| inst.ty != Type::TOKEN) {
        return false;
    }
    let (homes, cycles, mut has_any) = (token_homes(draft.body()), analyses.cycles(), false);
    for &block in analyses.dominators().reverse_post_order() {
        let insts = draft.body().block_insts(block).to_vec();
        let (mut escaping, mut cuts) = (None, Vec::new());
        for (index, token) in
            insts.iter().enumerate().filter_map(|(index, &it)| Some((index, token_operand(draft.body(), it)?)))
        {
            cuts.extend(escaping.filter(|&earlier| earlier != token).map(|_| index));
            let cycle = homes[token].and_then(|home| cycles.innermost(home));
            escaping = cycle.filter(|&cycle| !cycles.contains(cycle, block)).map(|_| token);
            has_any |= escaping.is_some();
        }
        if !cuts.is_empty() {
            split(draft, block, &insts, &cuts);
        }
    }
    has_any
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
    let (homes, mut pairs) = (token_homes(body), Vec::new());
    for &block in &body.layout {
        let operands = body.block_insts(block).iter().flat_map(|&inst| body.operands(inst));
        pairs.extend(operands.filter_map(|operand| Some((homes[operand.as_inst()?]?, block))));
    }
    Multimap::new(body.blocks.len(), &pairs)
}
