//! Searches backward from where a value is wanted, so that no phi is made that is not used.
//!
//! It never follows a back edge: all that a thread carries is used up within the iteration, or on leaving the loop.

use lowerdb_ir::{Block, ConstantKind, Value};
use smallvec::SmallVec;

use super::{Lookup, Term, Values, Variable};
use crate::structurize::routes::{Edge, Traffic};

fn known(value: Value) -> Lookup {
    Lookup::Known(Some(Term { value, is_negated: false }))
}

impl Values<'_, '_> {
    /// Any phi for it stands at the highest dominator of the block that comes after the definition.
    pub(super) fn look_up_result(&self, value: Value, mut block: Block) -> Lookup {
        let Some((inst, home)) = value.as_inst().and_then(|inst| Some((inst, self.homes[inst]?))) else {
            let is_absent = value.as_inst().is_some()
                || self.draft.function.pools.constant_kind(value) == Some(&ConstantKind::Poison);
            return if is_absent { Lookup::Known(None) } else { known(value) };
        };
        let is_later = |block: &Block| self.dominators.rank(*block) > self.dominators.rank(home);
        if self.dominators.dominates(home, block) {
            return known(value);
        } else if !is_later(&block) {
            return Lookup::Known(None);
        }
        while let Some(above) =
            self.shortcuts[block].1.filter(is_later).or(self.dominators.immediate(block).filter(is_later))
        {
            block = above;
        }
        Lookup::At(block, Variable::Result(inst))
    }

    /// What the threads on an edge have for a variable.
    pub(super) fn look_along(&mut self, edge: Edge, variable: Variable) -> Lookup {
        let (traffic, from) = (&self.routes.edges[edge].traffic, edge.from());
        let may_head_for = |wanted: Block| match traffic {
            Traffic::None => false,
            Traffic::Direct(goal) | Traffic::Only(goal) => wanted == *goal,
            Traffic::Mixed(goals) => goals.contains(&wanted),
        };
        match (traffic, variable) {
            (_, Variable::Result(inst)) => self.look_up_result(inst.into(), from),
            (Traffic::None, _) => Lookup::Known(None),
            (_, Variable::HeadsFor(goal)) if !may_head_for(goal) => known(self.flags[0]),
            (Traffic::Direct(_) | Traffic::Only(_), Variable::HeadsFor(_)) => known(self.flags[1]),
            (&Traffic::Direct(goal) | &Traffic::Only(goal), Variable::GoalNumber) => known(self.goal_number(goal)),
            (_, Variable::Input(goal, _)) if !may_head_for(goal) => Lookup::Known(None),
            (&Traffic::Direct(goal) | &Traffic::Only(goal), Variable::Slot(_)) if !self.routes.is_numbered[goal] => {
                Lookup::Known(None)
            }
            (&Traffic::Direct(goal), Variable::Input(_, slot) | Variable::Slot(slot)) => {
                self.inputs.on(edge, goal, slot).map_or(Lookup::Known(None), |input| self.look_up_result(input, from))
            }
            _ => Lookup::At(from, variable),
        }
    }

    /// What a variable is made of at a block: its values on the edges into it, or on the two that were folded into one.
    fn parts(&mut self, block: Block, variable: Variable) -> SmallVec<[Lookup; 4]> {
        if self.is_folded(block, variable) {
            return (0..2).map(|index| self.look_along(Edge::of(block, index), variable)).collect();
        }
        let predecessors = self.forward_predecessors(block);
        let part = |from| match self.is_folded(from, variable) {
            true => Lookup::At(from, variable),
            false => self.look_along(self.routes.between(from, block), variable),
        };
        predecessors.map(part).collect()
    }

    pub(super) fn peek(&self, lookup: Lookup) -> Option<Option<Term>> {
        match lookup {
            Lookup::Known(term) => Some(term),
            Lookup::At(block, variable) => self.sites[block].as_ref()?.found.get(&variable).copied(),
        }
    }

    pub(super) fn resolve(&mut self, wanted: Lookup) -> Option<Term> {
        let mut stack = SmallVec::<[Lookup; 8]>::from_elem(wanted, 1);
        while let Some(&lookup) = stack.last() {
            let (Lookup::At(block, variable), None) = (lookup, self.peek(lookup)) else {
                stack.pop();
                continue;
            };
            let parts = self.parts(block, variable);
            match parts.iter().map(|&part| self.peek(part)).collect::<Option<SmallVec<[_; 4]>>>() {
                Some(terms) => {
                    let term = self.combine(block, variable, &terms);
                    self.site(block).found.insert(variable, term);
                }
                None => stack.extend(parts.into_iter().rev()),
            }
        }
        self.peek(wanted).flatten()
    }
}
