//! The definition of a structured function, as rules that are applied until none fits.

use std::collections::{BTreeMap, BTreeSet};

use lowerdb_ir::{Block, Body, Cfg, Dominators, Op};

#[derive(Clone)]
struct Node {
    targets: BTreeSet<Block>,
    is_trap: bool,
    is_empty: bool,
}

pub(crate) fn is_structured(body: &Body) -> bool {
    let ending = |block| body[body.terminator(block).unwrap()].op;
    let count = |op| body.layout.iter().filter(|&&block| ending(block) == op).count();
    let node = |&block: &Block| {
        let (is_trap, is_empty) = (ending(block) == Op::Unreachable, body.block_insts(block).len() == 1);
        (block, Node { targets: body.successors(block).collect(), is_trap, is_empty })
    };
    let order = Dominators::of(&Cfg::of(body)).reverse_post_order().to_vec();
    let mut nodes: BTreeMap<_, _> = order.iter().map(node).collect();
    while order.iter().rev().any(|&block| shrink(&mut nodes, block)) {}
    nodes.len() == 1 && count(Op::Switch) == 0 && count(Op::Ret) <= 1
}

fn shrink(nodes: &mut BTreeMap<Block, Node>, block: Block) -> bool {
    let Some(mut node) = nodes.get(&block).cloned() else { return false };
    let is_own = |arm: &Block| nodes.values().filter(|it| it.targets.contains(arm)).count() == 1;
    let arms: Vec<_> = node.targets.iter().copied().filter(is_own).collect();
    let is_then = |arm: &&Block| node.targets.iter().filter(|it| it != arm).eq(&nodes[arm].targets);
    let is_back_edge = |arm: &&Block| nodes[arm].is_empty && nodes[arm].targets.iter().eq([&block]);
    let absorbed = match *arms {
        _ if node.targets.contains(&block) => Vec::new(),
        [next] if node.targets.len() == 1 => {
            node.is_trap = nodes[&next].is_trap;
            vec![next]
        }
        [one, other] if nodes[&one].targets.len() == 1 && nodes[&one].targets == nodes[&other].targets => arms,
        _ => match arms
            .iter()
            .find(|arm| nodes[arm].is_trap)
            .or(arms.iter().find(|arm| is_then(arm) || is_back_edge(arm)))
        {
            Some(&arm) => vec![arm],
            None => return false,
        },
    };
    node.targets.remove(&block);
    for arm in absorbed {
        let absorbed = nodes.remove(&arm).unwrap();
        node.targets.remove(&arm);
        node.targets.extend(absorbed.targets);
        node.is_empty &= absorbed.is_empty;
    }
    nodes.insert(block, node);
    true
}
