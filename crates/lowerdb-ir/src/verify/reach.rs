//! Where each value may plainly be used, which one comparison tells.

use std::ops::Range;

use cranelift_entity::EntityRef;

use crate::{Body, Inst, Pools, Value};

/// The first of some positions in a pre-order of the dominator tree, and how many they are.
type Positions = (u32, u32);

const NOWHERE: Positions = (0, 0);
const EVERYWHERE: Positions = (0, u32::MAX);

pub(super) struct Reach {
    /// Those of the instructions, then of the parameters, the constants and the blocks.
    values: Vec<Positions>,
    /// Where each of those kinds begins.
    firsts: [usize; 4],
}

impl Reach {
    /// No instruction is in reach yet, and never a constant that can only be called.
    pub(super) fn new(body: &Body, pools: &Pools, only_callable: &[bool]) -> Self {
        let (firsts @ [_, params, constants, _], count) = body.value_table(pools);
        let mut values = Vec::with_capacity(count);
        values.resize(params, NOWHERE);
        values.resize(constants, EVERYWHERE);
        values.extend(only_callable.iter().map(|&it| if it { NOWHERE } else { EVERYWHERE }));
        values.resize(count, EVERYWHERE);
        Self { values, firsts }
    }

    /// From now on it is in reach in the blocks that its own dominates.
    #[inline(always)]
    pub(super) fn define(&mut self, inst: Inst, subtree: Range<u32>) {
        self.values[inst.index()] = (subtree.start, subtree.end - subtree.start);
    }

    #[inline(always)]
    pub(super) fn includes(&self, value: Value, position: u32) -> bool {
        let (first, count) = self.values[value.place_among(&self.firsts)];
        position.wrapping_sub(first) < count
    }
}
