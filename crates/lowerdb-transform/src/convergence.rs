//! Spells out in the graph which threads run a convergent call together, for a target that has no tokens.
//!
//! In SPIR-V those are the threads in one iteration of the loops around the call. So a loop gets one latch, since two
//! back edges could be taken for two loops. And a block that uses a loop's token on a way out of it gets a back edge
//! that is never taken, which makes it a part of that loop.

use cranelift_entity::SecondaryMap;
use lowerdb_analysis::{Cycle, Subject};
use lowerdb_ir::{Block, Body, Builder, Flag, Flags, Function, Inst, Op, Stem, Type, Value};

use crate::FlowAnalyses;

pub fn pin_convergence(subject: Subject, flow: &dyn FlowAnalyses) -> Option<Function> {
    let (Subject { types, environment, function: source, .. }, cycles) = (subject, flow.cycles());
    let body = &source.body;
    if cycles.all().len() == 0 || !body.placed_insts().any(|inst| environment.call_has(source, inst, Flag::Convergent))
    {
        return None;
    }
    let (homes, mut uses, mut has_uses) = (body.homes(), Vec::new(), SecondaryMap::<Block, bool>::new());
    for &block in flow.dominators().reverse_post_order() {
        for &inst in body.block_insts(block) {
            let token = body.operands(inst).iter().filter_map(|it| it.as_inst()).find(|&it| body[it].ty == Type::TOKEN);
            let is_left = |&cycle: &Cycle| cycles.is_reducible(cycle) && !cycles.contains(cycle, block);
            if let Some(cycle) = token.and_then(|token| cycles.innermost(homes[token]?)).filter(is_left) {
                uses.push((block, inst, cycles.header(cycle)));
                has_uses[cycles.header(cycle)] = true;
            }
        }
    }
    let (mut function, mut latches) = (None, SecondaryMap::<Block, Option<Block>>::new());
    for cycle in cycles.all().filter(|&cycle| cycles.is_reducible(cycle)) {
        let header = cycles.header(cycle);
        let mut inner = flow.cfg().predecessors(header).to_vec();
        inner.retain(|&from| cycles.contains(cycle, from));
        if inner.len() > 1 || has_uses[header] {
            let function = function.get_or_insert_with(|| source.clone());
            latches[header] = Some(join_back_edges(&mut Builder { types, function }, header, &inner));
        }
    }
    let mut function = function?;
    // From the last, so that the earlier uses in a block are still in it.
    for &(block, inst, header) in uses.iter().rev() {
        add_back_edge(&mut Builder { types, function: &mut function }, block, inst, latches[header]?);
    }
    Some(function)
}

fn replace_operand(body: &mut Body, inst: Inst, old: Block, new: Block) {
    let operands = body[inst].operands;
    body.operands[operands].iter_mut().filter(|it| it.as_block() == Some(old)).for_each(|it| *it = new.into());
}

fn set_operands(body: &mut Body, inst: Inst, operands: Vec<Value>) {
    body[inst].operands = body.operands.add(operands);
}

/// Gives the new latch.
fn join_back_edges(builder: &mut Builder, header: Block, inner: &[Block]) -> Block {
    let (latch, mut insts) = (builder.unplaced_block(Stem::Flow), Vec::new());
    for phi in builder.function.body.phis(header).to_vec() {
        let body = &builder.function.body;
        let (back, mut others): (Vec<_>, Vec<_>) = body.incoming(phi).partition(|it| inner.contains(&it.1));
        let (ty, flat) = (body[phi].ty, |(value, from): (Value, Block)| [value, from.into()]);
        let joined = builder.unchecked_inst(Op::Phi(Flags::empty()), ty, back.into_iter().flat_map(flat));
        others.push((joined.into(), latch));
        set_operands(&mut builder.function.body, phi, others.into_iter().flat_map(flat).collect());
        builder.function.body.origins.push((joined, phi));
        insts.push(joined);
    }
    insts.push(builder.unchecked_inst(Op::Br, Type::VOID, [header.into()]));
    builder.set_insts(latch, insts);
    let body = &mut builder.function.body;
    for &from in inner {
        body.terminator(from).into_iter().for_each(|branch| replace_operand(body, branch, header, latch));
    }
    body.layout.push(latch);
    latch
}

/// Ends a block behind an instruction.
fn add_back_edge(builder: &mut Builder, block: Block, inst: Inst, latch: Block) {
    let (rest, never) = (builder.unplaced_block(Stem::Flow), builder.int(1, 0i64));
    let mut insts = builder.function.body.block_insts(block).to_vec();
    let later =
        insts.split_off(insts.iter().position(|&it| it == inst).expect("only later uses have been cut off") + 1);
    insts.push(builder.unchecked_inst(Op::CondBr, Type::VOID, [never, latch.into(), rest.into()]));
    builder.set_insts(block, insts);
    builder.set_insts(rest, later);
    let Function { body, pools, .. } = &mut *builder.function;
    body.layout.push(rest);
    for phi in body.successors(rest).flat_map(|to| body.phis(to)).copied().collect::<Vec<_>>() {
        replace_operand(body, phi, block, rest);
    }
    for phi in body.phis(latch).to_vec() {
        let operands = [body.operands(phi), &[pools.poison(body[phi].ty).into(), block.into()]].concat();
        set_operands(body, phi, operands);
    }
}
