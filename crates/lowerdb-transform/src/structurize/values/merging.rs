//! Makes one value of those that the edges into a block bring, with as few new instructions as it can.

use std::hash::BuildHasher;

use lowerdb_ir::{BinaryOp, Block, Flags, Integer, Op, Type, Value};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Term, Values, Variable};
use crate::structurize::draft::last_inst;

impl Values<'_, '_> {
    pub(super) fn combine(&mut self, block: Block, variable: Variable, terms: &[Option<Term>]) -> Option<Term> {
        let first = *terms.iter().flatten().next()?;
        let (is_folded, ty) = (self.is_folded(block, variable), self.draft.function.value_type(first.value));
        let is_at_hand = is_folded || self.dominators.immediate(block).is_some_and(|it| self.reaches(first.value, it));
        if is_at_hand && terms.iter().flatten().all(|&term| term == first) {
            return Some(first);
        }
        if is_folded {
            let (condition, [yes, no]) = (self.folded_conditions[block]?, [terms[0]?.value, terms[1]?.value]);
            return Some(match variable {
                Variable::HeadsFor(_) => self.flag_term(condition, no == self.flags[1]),
                _ => Term { value: self.make(block, Op::Select(Flags::empty()), ty, &[condition, yes, no]), ..first },
            });
        }
        let is_flag = matches!(variable, Variable::HeadsFor(_));
        if let Some(term) = is_flag.then(|| self.deciding_condition(block, terms)).flatten() {
            return Some(term);
        }
        // A phi of the opposite flags spares negating each of them.
        let mut computed = terms.iter().flatten().filter(|term| !self.flags.contains(&term.value)).peekable();
        let is_negated = computed.peek().is_some() && computed.all(|term| term.is_negated);
        let mut operands = SmallVec::<[Value; 8]>::new();
        for (from, term) in self.forward_predecessors(block).zip(terms) {
            let value = match term.map(|term| self.flag_term(term.value, term.is_negated != is_negated)) {
                None => self.draft.poison(ty),
                Some(Term { value, is_negated: false }) => value,
                Some(Term { value, .. }) => {
                    self.make(from, Op::Binary(BinaryOp::Xor, Flags::empty()), ty, &[value, self.flags[1]])
                }
            };
            operands.extend([value, from.into()]);
        }
        Some(Term { value: self.make(block, Op::Phi(Flags::empty()), ty, &operands), is_negated })
    }

    fn flag_term(&self, value: Value, is_negated: bool) -> Term {
        match self.draft.function.pools.integer(value).filter(|_| is_negated) {
            Some(constant) => Term { value: self.flags[usize::from(*constant == Integer::ZERO)], is_negated: false },
            None => Term { value, is_negated },
        }
    }

    /// The condition of the block's dominator, if a flag is true behind one of its edges and false behind the other.
    fn deciding_condition(&self, block: Block, terms: &[Option<Term>]) -> Option<Term> {
        let (body, fork) = (self.draft.body(), self.dominators.immediate(block)?);
        let &[condition, yes, no] = body.operands(last_inst(body, fork)) else { return None };
        let arms = [yes.as_block()?, no.as_block()?];
        if arms.iter().any(|&arm| arm != block && self.forward_predecessors(arm).ne([fork])) {
            return None;
        }
        let mut is_negated = None;
        for (from, term) in self.forward_predecessors(block).zip(terms) {
            let leads_here = |&arm: &Block| {
                if from == fork { arm == block } else { arm != block && self.dominators.dominates(arm, from) }
            };
            let arm = arms.iter().position(leads_here)?;
            let flag = self.flags.iter().position(|&flag| term.is_some_and(|term| term.value == flag))?;
            if *is_negated.get_or_insert(arm == flag) != (arm == flag) {
                return None;
            }
        }
        Some(self.flag_term(condition, is_negated?))
    }

    pub(super) fn make(&mut self, block: Block, op: Op, ty: Type, operands: &[Value]) -> Value {
        let hash = |operands: &[Value]| FxBuildHasher.hash_one(operands);
        let (body, site) = (self.draft.body(), self.sites[block].get_or_insert_default());
        if let Some(&inst) = site.made.find(hash(operands), |&it| body[it].op == op && body.operands(it) == operands) {
            return inst.into();
        }
        let inst = self.draft.inst(op, ty, operands.iter().copied());
        if let Op::Phi(_) = op {
            // A loop that begins here leaves the value as it is.
            let (cfg, dominators) = (self.cfg, self.dominators);
            let latches = cfg.predecessors(block).iter().filter(|&&it| dominators.rank(it) >= dominators.rank(block));
            if latches.clone().next().is_some() {
                let entering: Vec<_> = self.draft.body().incoming(inst).collect();
                self.draft.set_incoming(inst, entering.into_iter().chain(latches.map(|&latch| (inst.into(), latch))));
            }
            self.site(block).phis.push(inst);
        } else {
            self.site(block).before_terminator.push(inst);
        }
        self.homes[inst] = Some(block);
        let (body, site) = (self.draft.body(), self.sites[block].get_or_insert_default());
        site.made.insert_unique(hash(body.operands(inst)), inst, |&it| hash(body.operands(it)));
        inst.into()
    }
}
