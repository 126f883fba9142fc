//! Rules for blocks, edges, phis and dominance.

use std::ops::Range;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::instructions::has_only_type_rules;
use super::reach::Reach;
use super::{MAX_FINDINGS, Site, Verdict, Verifier, ensure};
use crate::{Block, Body, Cfg, ConstantKind, Dominators, Inst, Op, Value, ValueKind};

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

/// What a branch finds at its target.
#[derive(Clone, Copy)]
enum Landing {
    NotInLayout,
    Plain,
    Pad(Op),
}

impl Graph {
    fn of(body: &Body) -> Self {
        let cfg = Cfg::of(body);
        Self { dominators: Dominators::of(&cfg), cfg, positions: Vec::new() }
    }
}

/// What one walk through the layout has found.
struct Walk {
    positions: Vec<Position>,
    /// By block.
    landings: Vec<Landing>,
    reach: Reach,
    /// The instructions whose operands need a closer look, each with its place.
    doubtful: Vec<(Inst, Block, u32)>,
}

impl Verifier<'_> {
    /// Visits each instruction once, and again only if it is a phi or has an operand that is not plainly in reach.
    pub(super) fn check_rules(&mut self) {
        let (body, only_callable) = (self.body, self.only_callable_constants());
        let mut walk = Walk {
            positions: vec![None; body.insts.len()],
            landings: vec![Landing::NotInLayout; body.blocks.len()],
            reach: Reach::new(body, self.pools, &only_callable),
            doubtful: Vec::new(),
        };
        // Most functions are one block, and need no graph.
        let graph = (body.layout.len() > 1).then(|| Graph::of(body));
        let mut is_ordered = !body.layout.is_empty();
        for &block in &body.layout {
            let subtree = graph.as_ref().map_or(0..1, |graph| graph.dominators.subtree(block));
            is_ordered &= self.check_block(block, subtree, &mut walk);
        }
        if !is_ordered || graph.is_none() && walk.doubtful.is_empty() && body.successors(body.entry()).count() == 0 {
            return;
        }
        let mut graph = Graph { positions: walk.positions, ..graph.unwrap_or_else(|| Graph::of(body)) };
        self.place_invoke_results(&mut graph);
        for &block in &body.layout {
            let (insts, targets) = (body.block_insts(block), graph.cfg.successors(block));
            let terminator = insts[insts.len() - 1];
            self.report(Site::Inst(terminator), self.check_edges(terminator, targets, &walk.landings));
        }
        let mut edges = vec![Edge::default(); body.blocks.len()];
        for (inst, block, index) in walk.doubtful {
            self.report(Site::Inst(inst), self.check_operands(&graph, &only_callable, inst, block, index));
            // A phi that lacks its values would cost more to check than its text is long.
            if matches!(body[inst].op, Op::Phi(_)) && self.errors.len() < MAX_FINDINGS {
                self.report(Site::Inst(inst), self.check_phi(&graph, &mut edges, block, inst));
            }
        }
    }

    /// Gives whether the block is in order: phis, an exception pad, other instructions, and one terminator.
    fn check_block(&mut self, block: Block, subtree: Range<u32>, walk: &mut Walk) -> bool {
        let (body, Walk { positions, landings, reach, doubtful }) = (self.body, walk);
        let (positions, landing) = (&mut positions[..], &mut landings[block.index()]);
        let (insts, mut past_phis, mut past_pad) = (body.block_insts(block), false, false);
        let mut is_ordered = body.terminator(block).is_some();
        if !is_ordered {
            let message =
                format!("block {} does not end with a terminator such as `br` or `ret`", body.spelling(block));
            self.report(insts.last().map_or(Site::Block(block), |&last| Site::Inst(last)), Err(message));
        }
        *landing = Landing::Plain;
        for (index, &inst) in insts.iter().enumerate() {
            positions[inst.index()] = Some((block, index as u32 + 1));
            let data = &body[inst];
            let operands = &body.operands[data.operands];
            // A callee may well be what can only be called.
            let is_in_reach = |&(place, operand): &(usize, &Value)| {
                reach.includes(*operand, subtree.start)
                    || place == 0 && matches!(data.op, Op::Call(_)) && operand.as_constant().is_some()
            };
            if !operands.iter().enumerate().all(|it| is_in_reach(&it)) || matches!(data.op, Op::Phi(_)) {
                doubtful.push((inst, block, index as u32));
            }
            // A terminator's value exists only on some edges.
            if index + 1 < insts.len() {
                reach.define(inst, subtree.clone());
            }
            if data.attachments.is_empty() && has_only_type_rules(data.op) {
                (past_phis, past_pad) = (true, true);
                continue;
            }
            let verdict = self.check_instruction(inst);
            self.report(Site::Inst(inst), verdict);
            let op = body[inst].op;
            let problem = match op {
                Op::Phi(_) if past_phis => "must come before the other instructions of its block",
                Op::Phi(_) => continue,
                _ if op.is_exception_pad() && block == body.entry() => "cannot be in the entry block",
                _ if op.is_exception_pad() && past_pad => "must be the first instruction of its block after the phis",
                _ if op.is_terminator() && index + 1 < insts.len() => "must be the last instruction of its block",
                _ => {
                    if op.is_exception_pad() {
                        *landing = Landing::Pad(op);
                    }
                    past_phis = true;
                    past_pad |= !matches!(op, Op::DebugRecord(_));
                    continue;
                }
            };
            is_ordered = false;
            self.report(Site::Inst(inst), Err(format!("`{}` {problem}", op.keyword())));
        }
        is_ordered
    }

    /// An invoke's value exists only past its normal edge.
    fn place_invoke_results(&self, Graph { cfg, dominators, positions }: &mut Graph) {
        let mut entrances = FxHashMap::default();
        for &block in &self.body.layout {
            if let Some(invoke) =
                self.body.terminator(block).filter(|&inst| matches!(self.body[inst].op, Op::Invoke(_)))
                && let [normal, _] = *cfg.successors(block)
            {
                let enters = |&&from: &&Block| !dominators.dominates(normal, from);
                let count =
                    entrances.entry(normal).or_insert_with(|| cfg.predecessors(normal).iter().filter(enters).count());
                positions[invoke.index()] = (*count == usize::from(enters(&&block))).then_some((normal, 0));
            }
        }
    }

    #[inline]
    fn check_operands(&self, graph: &Graph, only_callable: &[bool], inst: Inst, block: Block, index: u32) -> Verdict {
        let op = self.body[inst].op;
        for (position, &operand) in self.body.operands(inst).iter().enumerate() {
            match operand.kind() {
                ValueKind::Inst(_) if !matches!(op, Op::Phi(_)) => {
                    self.check_available(graph, operand, block, index)?
                }
                ValueKind::Constant(constant) if only_callable[constant.index()] => {
                    // A bundle may name an intrinsic too, as Objective-C's reference counting does.
                    let is_argument = (1..=self.body.arguments(inst).len()).contains(&position);
                    ensure!(op.call().is_some() && !is_argument, "an intrinsic or inline assembly can only be called");
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn check_edges(&self, terminator: Inst, targets: &[Block], landings: &[Landing]) -> Verdict {
        let op = self.body[terminator].op;
        for (index, &target) in targets.iter().enumerate() {
            let name = || self.body.spelling(target);
            ensure!(target != self.body.entry(), "nothing may branch to the entry block {}", name());
            let is_handler = matches!(op, Op::CatchSwitch { to_caller } if to_caller || index + 1 < targets.len());
            let unwinds = match op {
                Op::Invoke(_) => index == 1,
                Op::CleanupRet | Op::CatchSwitch { .. } => true,
                _ => false,
            };
            match landings[target.index()] {
                Landing::Pad(pad) if unwinds && is_handler != (pad == Op::CatchPad) => {
                    return Err(format!("{} must begin with `catchpad` exactly if it is a handler", name()));
                }
                Landing::NotInLayout => return Err(format!("block {} is not in the function", name())),
                Landing::Pad(pad) if !unwinds => {
                    return Err(format!("{} begins with `{}`, so only unwinding may reach it", name(), pad.keyword()));
                }
                Landing::Plain if unwinds => {
                    return Err(format!("{} must begin with an exception pad to be unwound to", name()));
                }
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

    #[inline(always)]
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
