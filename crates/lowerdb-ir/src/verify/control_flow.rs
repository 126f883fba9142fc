//! Rules for blocks, edges, phis and dominance.

use cranelift_entity::EntityRef;

use super::{Site, Verdict, Verifier, ensure};
use crate::{Block, Cfg, ConstantKind, Dominators, Inst, Op, Value};

/// Where an instruction's value becomes available: in a block, after so many of its instructions.
type Position = Option<(Block, u32)>;

/// What the phi being checked has said of one predecessor.
#[derive(Clone, Copy, Default)]
struct Edge {
    unmatched: u32,
    value: Option<Value>,
}

struct Graph {
    cfg: Cfg,
    dominators: Dominators,
    positions: Vec<Position>,
}

impl Verifier<'_> {
    pub(super) fn check_control_flow(&mut self) {
        let body = self.body;
        let errors_before = self.errors.len();
        body.layout.iter().for_each(|&block| self.check_order(block));
        if self.errors.len() > errors_before || body.layout.is_empty() {
            return;
        }
        let cfg = Cfg::of(body);
        let dominators = Dominators::of(&cfg);
        let graph = Graph { positions: self.positions(&cfg, &dominators), cfg, dominators };
        let mut edges = vec![Edge::default(); body.blocks.len()];
        let mut pads = vec![None; body.blocks.len()];
        let mut placed = vec![false; body.blocks.len()];
        for &block in &body.layout {
            placed[block.index()] = true;
            pads[block.index()] = self.first_operation(block).filter(|op| op.is_exception_pad());
        }
        for &block in &body.layout {
            let insts = body.block_insts(block);
            let terminator = insts[insts.len() - 1];
            self.report(
                Site::Inst(terminator),
                self.check_edges(terminator, graph.cfg.successors(block), &placed, &pads),
            );
            for (index, &inst) in insts.iter().enumerate() {
                let verdict = match body[inst].op {
                    Op::Phi(_) => self.check_phi(&graph, &mut edges, block, inst),
                    _ => (body.operands(inst).iter())
                        .try_for_each(|&operand| self.check_available(&graph, operand, block, index as u32)),
                };
                self.report(Site::Inst(inst), verdict);
            }
        }
    }

    fn first_operation(&self, block: Block) -> Option<Op> {
        let mut ops = self.body.block_insts(block).iter().map(|&inst| self.body[inst].op);
        ops.find(|op| !matches!(op, Op::Phi(_) | Op::DebugRecord(_)))
    }

    /// Phis, then an exception pad, then other instructions, then one terminator.
    fn check_order(&mut self, block: Block) {
        let body = self.body;
        let (insts, mut past_phis, mut past_pad) = (body.block_insts(block), false, false);
        if body.terminator(block).is_none() {
            let message =
                format!("block {} does not end with a terminator such as `br` or `ret`", body.spelling(block));
            self.report(insts.last().map_or(Site::Block(block), |&last| Site::Inst(last)), Err(message));
        }
        for (index, &inst) in insts.iter().enumerate() {
            let op = body[inst].op;
            let problem = match op {
                Op::Phi(_) if past_phis => "must come before the other instructions of its block",
                Op::Phi(_) => continue,
                _ if op.is_exception_pad() && past_pad => "must be the first instruction of its block after the phis",
                _ if op.is_terminator() && index + 1 < insts.len() => "must be the last instruction of its block",
                _ => {
                    past_phis = true;
                    past_pad |= !matches!(op, Op::DebugRecord(_));
                    continue;
                }
            };
            self.report(Site::Inst(inst), Err(format!("`{}` {problem}", op.keyword())));
        }
    }

    fn positions(&self, cfg: &Cfg, dominators: &Dominators) -> Vec<Position> {
        let mut positions = vec![None; self.body.insts.len()];
        for &block in &self.body.layout {
            for (index, &inst) in self.body.block_insts(block).iter().enumerate() {
                positions[inst.index()] = match (self.body[inst].op, cfg.successors(block)) {
                    // An invoke's value exists only past its normal edge.
                    (Op::Invoke(_), &[normal, _]) => {
                        let mut others = cfg.predecessors(normal).iter().filter(|&&other| other != block);
                        others.all(|&other| dominators.dominates(normal, other)).then_some((normal, 0))
                    }
                    _ => Some((block, index as u32 + 1)),
                };
            }
        }
        positions
    }

    fn check_edges(&self, terminator: Inst, targets: &[Block], placed: &[bool], pads: &[Option<Op>]) -> Verdict {
        let op = self.body[terminator].op;
        for (index, &target) in targets.iter().enumerate() {
            let name = || self.body.spelling(target);
            ensure!(target != self.body.entry(), "nothing may branch to the entry block {}", name());
            ensure!(placed[target.index()], "block {} is not in the function", name());
            let unwinds = match op {
                Op::Invoke(_) => index == 1,
                Op::CleanupRet | Op::CatchSwitch { .. } => true,
                _ => false,
            };
            match pads[target.index()] {
                Some(pad) if !unwinds => {
                    return Err(format!("{} begins with `{}`, so only unwinding may reach it", name(), pad.keyword()));
                }
                None if unwinds => return Err(format!("{} must begin with an exception pad to be unwound to", name())),
                _ => {}
            }
        }
        Ok(())
    }

    /// `edges` is scratch space by block, and is left as it was found.
    fn check_phi(&self, graph: &Graph, edges: &mut [Edge], block: Block, phi: Inst) -> Verdict {
        let predecessors = graph.cfg.predecessors(block);
        predecessors.iter().for_each(|from| edges[from.index()].unmatched += 1);
        let verdict = self.match_edges(graph, edges, block, phi);
        predecessors.iter().for_each(|from| edges[from.index()] = Edge::default());
        verdict
    }

    fn match_edges(&self, graph: &Graph, edges: &mut [Edge], block: Block, phi: Inst) -> Verdict {
        let body = self.body;
        for (value, from) in body.incoming(phi) {
            let (edge, name) = (&mut edges[from.index()], || body.spelling(from));
            ensure!(
                edge.unmatched > 0 || edge.value.is_some(),
                "{} does not branch to {}",
                name(),
                body.spelling(block)
            );
            ensure!(edge.unmatched > 0, "the phi has more values for {} than there are edges from it", name());
            let agrees = edge.value.is_none_or(|first| first == value || self.may_be_respelled(first, value));
            ensure!(agrees, "the phi has two different values for {}", name());
            *edge = Edge { unmatched: edge.unmatched - 1, value: Some(value) };

            let from_invoke = value.as_inst().is_some_and(|inst| {
                matches!(body[inst].op, Op::Invoke(_))
                    && body.terminator(from) == Some(inst)
                    && graph.cfg.successors(from).first() == Some(&block)
            });
            if !from_invoke {
                self.check_available(graph, value, from, u32::MAX)?;
            }
        }
        match graph.cfg.predecessors(block).iter().find(|from| edges[from.index()].unmatched > 0) {
            Some(&from) => Err(format!("the phi lacks a value for an edge from {}", body.spelling(from))),
            None => Ok(()),
        }
    }

    /// A compound constant has several spellings, such as `zeroinitializer` and a list of zeros.
    fn may_be_respelled(&self, first: Value, second: Value) -> bool {
        use ConstantKind::{Aggregate, Bytes, Expr, Splat};
        let kinds = [first, second].map(|value| self.pools.constant_kind(value));
        kinds.iter().all(Option::is_some)
            && kinds.iter().any(|kind| matches!(kind, Some(Aggregate(_) | Bytes(_) | Expr(_) | Splat(_))))
    }

    #[inline]
    fn check_available(&self, graph: &Graph, value: Value, block: Block, index: u32) -> Verdict {
        let Some(inst) = value.as_inst() else { return Ok(()) };
        let available = match graph.positions[inst.index()] {
            Some((home, from)) if home == block => from <= index,
            Some((home, _)) => graph.dominators.dominates(home, block),
            None => false,
        };
        ensure!(
            available || !graph.dominators.is_reachable(block),
            "{} is not defined on every path to this use",
            self.body.spelling(inst)
        );
        Ok(())
    }
}
