//! The uses of a cycle's values outside it.
//!
//! One use may lie outside any number of nested cycles, so a list for each cycle would be quadratic. Instead the uses
//! are sorted by where their value is defined, under a tree that knows the range of the users below each node.

use lowerdb_ir::{Block, Inst};

use crate::{Cycle, Cycles};

/// The least and the greatest position of some users.
type Span = (u32, u32);

const EMPTY: Span = (u32::MAX, 0);

pub(super) struct Escapes<'a> {
    cycles: &'a Cycles,
    /// The position of a definition, the definition and its user.
    uses: Vec<(u32, Inst, Inst)>,
    /// A binary tree in an array: the root is at 1, and the second half holds a leaf for each use.
    spans: Vec<Span>,
}

fn hull(one: Span, other: Span) -> Span {
    (one.0.min(other.0), one.1.max(other.1))
}

impl<'a> Escapes<'a> {
    /// `home` gives each instruction's block, and `uses` pairs values with their users.
    pub(super) fn new(cycles: &'a Cycles, home: impl Fn(Inst) -> Block, uses: &[(Inst, Inst)]) -> Self {
        let position = |inst: Inst| cycles.position(home(inst));
        let escapes = |&&(value, user): &&(Inst, Inst)| {
            cycles.innermost(home(value)).is_some_and(|cycle| !cycles.contains(cycle, home(user)))
        };
        let mut uses: Vec<_> =
            uses.iter().filter(escapes).map(|&(value, user)| (position(value), value, user)).collect();
        uses.sort_unstable();
        let leaves = uses.len().next_power_of_two();
        let mut spans = vec![EMPTY; 2 * leaves];
        spans[leaves..].iter_mut().zip(&uses).for_each(|(span, &(.., user))| *span = (position(user), position(user)));
        (1..leaves).rev().for_each(|node| spans[node] = hull(spans[2 * node], spans[2 * node + 1]));
        Self { cycles, uses, spans }
    }

    /// Reports each value of the cycle with each of its users outside, unless an earlier call has.
    pub(super) fn take(&mut self, cycle: Cycle, mut report: impl FnMut(Inst, Inst)) {
        let (inside, leaves) = (self.cycles.positions(cycle), self.spans.len() / 2);
        let [first, end] = [inside.start, inside.end].map(|bound| self.uses.partition_point(|it| it.0 < bound));
        let mut stack = vec![(1, 0..leaves)];
        while let Some((mut node, below)) = stack.pop() {
            let (least, greatest) = self.spans[node];
            if below.end <= first || end <= below.start || (inside.start <= least && greatest < inside.end) {
                continue;
            }
            if node < leaves {
                let middle = below.start.midpoint(below.end);
                stack.extend([(2 * node + 1, middle..below.end), (2 * node, below.start..middle)]);
                continue;
            }
            let (_, value, user) = self.uses[node - leaves];
            report(value, user);
            self.spans[node] = EMPTY;
            while node > 1 {
                node /= 2;
                self.spans[node] = hull(self.spans[2 * node], self.spans[2 * node + 1]);
            }
        }
    }
}
