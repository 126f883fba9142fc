//! Selections and loops, with their merge instructions where the API wants them.

use rspirv::spirv::Op;
use smallvec::SmallVec;

use super::{Val, Writer};
use crate::code::{Id, words};

pub(crate) type Vals = SmallVec<[Val; 4]>;

pub(crate) struct Selection {
    otherwise: Id,
    merge: Id,
    /// The block that the first arm ends in, or the header if there is no second arm.
    other_end: Id,
}

pub(crate) struct Loop {
    header: Id,
    latch: Id,
    merge: Id,
    /// Of each phi's second pair of operands.
    offsets: SmallVec<[usize; 4]>,
}

/// The two blocks that lead to a merge block, the arm for true first.
#[derive(Clone, Copy)]
pub(crate) struct Ends([Id; 2]);

impl Writer {
    fn open(&mut self, op: Op, operands: &[Id]) {
        self.depth += 1;
        self.fragment.nesting = self.fragment.nesting.max(self.depth);
        if self.is_vulkan() {
            self.effect(op, operands.iter().map(|&id| id.into()).chain(words![0]));
        }
    }

    /// Whether every work-item of a launch runs what is being written.
    pub(crate) fn always_runs(&self) -> bool {
        self.depth == 0 && self.fragment.is_kernel()
    }

    /// What follows is the arm for true.
    pub(crate) fn open_if(&mut self, condition: Val, has_else: bool) -> Selection {
        let (header, taken, merge) = (self.label(), self.local(), self.local());
        let otherwise = if has_else { self.local() } else { merge };
        self.open(Op::SelectionMerge, &[merge]);
        self.effect(Op::BranchConditional, [condition.id, taken, otherwise]);
        self.start_block(taken);
        Selection { otherwise, merge, other_end: header }
    }

    pub(crate) fn open_else(&mut self, selection: &mut Selection) {
        selection.other_end = self.label();
        self.effect(Op::Branch, [selection.merge]);
        self.start_block(selection.otherwise);
    }

    pub(crate) fn close_if(&mut self, Selection { otherwise, merge, other_end }: Selection) -> Ends {
        let end = self.label();
        self.effect(Op::Branch, [merge]);
        self.start_block(merge);
        self.depth -= 1;
        Ends(if otherwise == merge { [end, other_end] } else { [other_end, end] })
    }

    /// A phi, so only others may stand between it and the end of the selection.
    pub(crate) fn merge(&mut self, Ends([first, second]): Ends, if_true: Val, if_false: Val) -> Val {
        if if_true.id == if_false.id {
            if_true
        } else {
            self.op(Op::Phi, if_true.ty, words![if_true, first, if_false, second])
        }
    }

    /// Runs one of two pieces of code, and gives its result.
    pub(crate) fn choose(&mut self, condition: Val, mut arm: impl FnMut(&mut Self, bool) -> Val) -> Val {
        let mut selection = self.open_if(condition, true);
        let if_true = arm(self, true);
        self.open_else(&mut selection);
        let if_false = arm(self, false);
        let ends = self.close_if(selection);
        self.merge(ends, if_true, if_false)
    }

    pub(crate) fn only_if(&mut self, condition: Val, arm: impl FnOnce(&mut Self)) {
        let selection = self.open_if(condition, false);
        arm(self);
        self.close_if(selection);
    }

    /// Gives the values that change from one iteration to the next, which begin as `first`.
    pub(crate) fn open_loop(&mut self, first: &[Val]) -> (Loop, Vals) {
        let (before, [header, body, latch, merge]) = (self.label(), [(); 4].map(|()| self.local()));
        self.effect(Op::Branch, [header]);
        self.start_block(header);
        let phi = |value: &Val| {
            let (phi, offset) = self.open_phi(value.ty, 2);
            self.set_incoming(offset, value.id, before);
            (phi, offset + 2)
        };
        let (phis, offsets) = first.iter().map(phi).unzip();
        self.open(Op::LoopMerge, &[merge, latch]);
        self.effect(Op::Branch, [body]);
        self.start_block(body);
        (Loop { header, latch, merge, offsets }, phis)
    }

    /// Leaves a loop from its own level when the condition equals `leaves`. Gives the block that does so.
    pub(crate) fn break_if(&mut self, open: &Loop, condition: Val, leaves: bool) -> Id {
        let (from, next) = (self.label(), self.local());
        let [if_true, if_false] = if leaves { [open.merge, next] } else { [next, open.merge] };
        self.effect(Op::BranchConditional, [condition.id, if_true, if_false]);
        self.start_block(next);
        from
    }

    /// It is left when the condition equals `leaves`.
    pub(crate) fn close_loop(&mut self, open: Loop, next: &[Val], condition: Val, leaves: bool) {
        let Loop { header, latch, merge, offsets } = open;
        let [if_true, if_false] = if leaves { [merge, latch] } else { [latch, merge] };
        self.effect(Op::BranchConditional, [condition.id, if_true, if_false]);
        self.start_block(latch);
        self.effect(Op::Branch, [header]);
        offsets.into_iter().zip(next).for_each(|(offset, value)| self.set_incoming(offset, value.id, latch));
        self.start_block(merge);
        self.depth -= 1;
    }

    /// Runs `body` for `first`, `first + step` and so on, while that is below `end`.
    pub(crate) fn count(&mut self, [first, end, step]: [Val; 3], body: impl FnOnce(&mut Self, Val)) {
        let (open, phis) = self.open_loop(&[first]);
        let goes_on = self.compare(Op::ULessThan, phis[0], end);
        self.only_if(goes_on, |w| body(w, phis[0]));
        let next = self.binary(Op::IAdd, phis[0], step);
        self.close_loop(open, &[next], goes_on, false);
    }
}
