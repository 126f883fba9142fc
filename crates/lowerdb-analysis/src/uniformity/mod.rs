//! Which values and branches may differ between the threads of a wave, and why.
//!
//! Every value starts uniform. Divergence spreads from its sources to users, from a divergent branch to the phis where
//! its paths meet, and from a cycle that threads leave at different times to the users of its values outside it.

mod escapes;
mod evident;
mod iteration_graph;
mod joins;
mod sources;

use std::collections::VecDeque;

use cranelift_entity::EntityRef;
use lowerdb_ir::{
    Block, Body, Cfg, Constant, ConstantKind, Dominators, Function, Inst, Multimap, Param, Type, Value, ValueKind,
};
use rustc_hash::FxHashSet;

use crate::{Cycle, Cycles, Subject};
use escapes::Escapes;
pub(crate) use evident::{Evident, Party, has_evident_source};
use joins::{Effect, Joins};
pub use sources::Source;
use sources::{Rule, Sources};

/// An exit with more edges is taken as a join of them all, so that its phis are not read again for each cycle.
const MAX_EXIT_EDGES: usize = 256;

/// The last link of the chain from a source of divergence to a value or a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Source(Source),
    Operand(Value),
    /// It is a phi where the paths from this block's branch meet.
    Join(Block),
    /// It uses a value from a cycle that threads leave in different iterations, because of the branch.
    Temporal {
        value: Inst,
        branch: Block,
    },
    /// It lies in an irreducible cycle that threads go round out of step, because of this block's branch.
    Irreducible(Block),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uniformity {
    /// By parameter: whether it is a source.
    params: Vec<bool>,
    /// By instruction.
    causes: Vec<Option<Cause>>,
    /// Not so if the graph was too tangled to follow each branch, and all that one reaches was taken as its join.
    pub is_precise: bool,
}

/// Where divergence begins, and what passes it on.
pub(crate) trait Seeds {
    fn is_divergent(&self, param: Param) -> bool;
    fn is_per_thread(&self, constant: Constant) -> bool;
    fn rule(&mut self, inst: Inst) -> Rule;
}

impl Uniformity {
    pub fn of(subject: Subject, cfg: &Cfg, dominators: &Dominators, cycles: &Cycles) -> Self {
        let sources = Sources::new(subject);
        if sources.has_one_thread() {
            return Self::all_uniform(&subject.function.body);
        }
        Self::with_seeds(subject.function, sources, cfg, dominators, cycles)
    }

    fn all_uniform(body: &Body) -> Self {
        Self { params: vec![false; body.params.len()], causes: vec![None; body.insts.len()], is_precise: true }
    }

    pub(crate) fn with_seeds(
        function: &Function,
        mut sources: impl Seeds,
        cfg: &Cfg,
        dominators: &Dominators,
        cycles: &Cycles,
    ) -> Self {
        let (body, mut result) = (&function.body, Self::all_uniform(&function.body));
        body.params.keys().for_each(|param| result.params[param.index()] = sources.is_divergent(param));
        let homes = body.homes();
        let home = |inst: Inst| homes[inst].unwrap_or(body.entry());
        let mut spread = Spread {
            function,
            cycles,
            can_diverge: vec![false; body.insts.len()],
            joins: FxHashSet::default(),
            is_out_of_step: vec![false; body.blocks.len()],
            queue: VecDeque::new(),
            result,
        };
        let uses = spread.seed(&mut sources);
        let (users, mut escapes) = (Multimap::new(body.insts.len(), &uses), Escapes::new(cycles, home, &uses));
        let (mut joins, mut effects) = (None, Vec::new());
        // In the order of discovery, which keeps the chains short.
        while let Some(inst) = spread.queue.pop_front() {
            users[inst].iter().for_each(|&user| spread.mark(user, Cause::Operand(inst.into())));
            let branch = home(inst);
            if !body[inst].op.is_terminator() || cfg.successors(branch).len() < 2 || !dominators.is_reachable(branch) {
                continue;
            }
            let joins = joins.get_or_insert_with(|| Joins::new(cfg, dominators, cycles));
            spread.result.is_precise &= joins.find_effects(branch, &mut effects);
            for effect in effects.drain(..) {
                match effect {
                    Effect::ExitJoin(block, cycle) if cfg.predecessors(block).len() <= MAX_EXIT_EDGES => {
                        spread.join(block, Some(cycle), branch)
                    }
                    Effect::Join(block) | Effect::ExitJoin(block, _) => spread.join(block, None, branch),
                    Effect::OutOfStep(cycle) => spread.out_of_step(cycle, branch),
                    Effect::DivergentExit(cycle) => {
                        escapes.take(cycle, |value, user| spread.mark(user, Cause::Temporal { value, branch }))
                    }
                }
            }
        }
        spread.result
    }

    /// Why a parameter or an instruction is divergent; `None` if it is uniform.
    pub fn cause(&self, value: impl Into<Value>) -> Option<Cause> {
        match value.into().kind() {
            ValueKind::Inst(inst) => self.causes[inst.index()],
            ValueKind::Param(param) => self.is_source(param).then_some(Cause::Source(Source::Argument)),
            ValueKind::Constant(_) | ValueKind::Block(_) => None,
        }
    }

    /// Why threads may go different ways at the end of a block; `None` if they cannot.
    pub fn branch_cause(&self, body: &Body, block: Block) -> Option<Cause> {
        body.successors(block).next().and_then(|_| self.cause(body.terminator(block)?))
    }

    fn is_source(&self, param: Param) -> bool {
        self.params[param.index()]
    }
}

struct Spread<'a> {
    function: &'a Function,
    cycles: &'a Cycles,
    /// By instruction.
    can_diverge: Vec<bool>,
    joins: FxHashSet<(Block, Option<Cycle>)>,
    /// By block.
    is_out_of_step: Vec<bool>,
    /// The divergent instructions whose consequences are yet to be drawn.
    queue: VecDeque<Inst>,
    result: Uniformity,
}

impl Spread<'_> {
    /// Marks the sources, and gives each instruction with each user to which it would pass divergence on.
    fn seed(&mut self, sources: &mut impl Seeds) -> Vec<(Inst, Inst)> {
        let body = &self.function.body;
        let mut uses = Vec::with_capacity(2 * body.insts.len());
        for inst in body.placed_insts().filter(|&inst| body[inst].ty != Type::VOID || body[inst].op.is_terminator()) {
            let rule = sources.rule(inst);
            self.can_diverge[inst.index()] = rule != Rule::Uniform;
            let operands = match rule {
                Rule::Uniform => continue,
                Rule::Source(source) => {
                    self.mark(inst, Cause::Source(source));
                    continue;
                }
                Rule::Operands => body.operands(inst),
                Rule::Operand(index) => &body.operands(inst)[index..=index],
                Rule::Value(ref value) => std::slice::from_ref(value),
            };
            for &operand in operands {
                match operand.kind() {
                    ValueKind::Inst(value) => uses.push((value, inst)),
                    ValueKind::Param(param) if self.result.is_source(param) => self.mark(inst, Cause::Operand(operand)),
                    ValueKind::Constant(constant) if sources.is_per_thread(constant) => {
                        self.mark(inst, Cause::Source(Source::ThreadVariable))
                    }
                    _ => {}
                }
            }
        }
        uses
    }

    fn mark(&mut self, inst: Inst, cause: Cause) {
        if self.can_diverge[inst.index()] && self.result.causes[inst.index()].is_none() {
            self.result.causes[inst.index()] = Some(cause);
            self.queue.push_back(inst);
        }
    }

    /// With a cycle, only the edges from it count.
    fn join(&mut self, block: Block, cycle: Option<Cycle>, branch: Block) {
        if !self.joins.insert((block, cycle)) {
            return;
        }
        let Function { body, pools, .. } = self.function;
        let is_undefined =
            |value| matches!(pools.constant_kind(value), Some(ConstantKind::Undef | ConstantKind::Poison));
        for &phi in body.phis(block) {
            let incoming = body.incoming(phi).filter(|it| cycle.is_none_or(|cycle| self.cycles.contains(cycle, it.1)));
            let mut values = incoming.map(|(it, _)| it).filter(|&it| it != phi.into() && !is_undefined(it));
            if values.next().is_some_and(|first| values.any(|other| other != first)) {
                self.mark(phi, Cause::Join(branch));
            }
        }
    }

    fn out_of_step(&mut self, cycle: Cycle, branch: Block) {
        let (body, mut blocks) = (&self.function.body, self.cycles.blocks(cycle));
        while let Some(&block) = blocks.first() {
            if std::mem::replace(&mut self.is_out_of_step[block.index()], true) {
                // It is the header of a cycle that is done.
                blocks = &blocks[self.cycles.innermost(block).map_or(1, |done| self.cycles.blocks(done).len())..];
                continue;
            }
            for &inst in body.block_insts(block).iter().filter(|&&inst| !body[inst].op.is_terminator()) {
                self.mark(inst, Cause::Irreducible(branch));
            }
            blocks = &blocks[1..];
        }
    }
}
