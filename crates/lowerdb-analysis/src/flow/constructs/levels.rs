//! Takes levels out of a tree of constructs.

use std::ops::Range;

use lowerdb_ir::{Block, Function, Integer, Op, Value};
use rustc_hash::FxHashMap;

use super::Step;

/// A selection with more levels in it is flat.
const MAX_NESTED: u32 = 3;

/// A structured loop leads each way out to its latch, with a flag. Where the selection that does so ends the loop's
/// body, a break takes its place, and its other arm moves up a level.
pub(super) fn make_breaks(function: &Function, steps: &mut Vec<Step>) {
    // For each `EndIf`, where its `Else` and its `If` are.
    let (mut open, mut starts, mut is_gone) = (Vec::new(), vec![[0; 2]; steps.len()], vec![false; steps.len()]);
    for at in 0..steps.len() {
        let (latch, mut end) = match steps[..=at] {
            [.., Step::If { .. } | Step::Else] => {
                open.push(at);
                continue;
            }
            [.., Step::EndIf] => {
                starts[at] = [(); 2].map(|()| open.pop().unwrap_or_default());
                continue;
            }
            [.., Step::EndIf, Step::Enter(last), Step::Leave(..), Step::Repeat(Some((block, leaves)))]
                if last == block
                    && let Some(latch) = Latch::of(function, block, leaves) =>
            {
                (latch, at - 3)
            }
            _ => continue,
        };
        while let (Step::EndIf, [middle, start]) = (steps[end], starts[end])
            && let Step::If { head, .. } = steps[start]
        {
            let arms = [(true, start + 1..middle), (false, middle + 1..end)];
            let is_way_out = |(when, arm): &(bool, Range<usize>)| {
                steps[arm.clone()] == [Step::Leave(head, Some(latch.block))]
                    && latch.is_left_from(function, head, *when)
            };
            let Some((when, arm)) = arms.into_iter().find(is_way_out) else { break };
            steps[start] = Step::Break { head, when, latch: Some(latch.block) };
            [arm.start, middle, end].into_iter().for_each(|step| is_gone[step] = true);
            end = if when { end } else { middle } - 1;
        }
    }
    let mut is_gone = is_gone.into_iter();
    steps.retain(|_| is_gone.next() == Some(false));
}

/// One that holds nothing but phis and its test.
struct Latch {
    block: Block,
    test: Value,
    /// What the test is from each block, if it is one of the phis.
    inputs: FxHashMap<Block, Value>,
    /// The value of the test that ends the loop.
    leaves: bool,
}

impl Latch {
    fn of(Function { body, .. }: &Function, block: Block, leaves: bool) -> Option<Self> {
        let (phis, insts) = (body.phis(block), body.block_insts(block));
        let branch = *insts[phis.len()..].iter().find(|&&it| !matches!(body[it].op, Op::DebugRecord(_)))?;
        let test = *body.operands(branch).first().filter(|_| body[branch].op == Op::CondBr)?;
        let inputs = test.as_inst().filter(|test| phis.contains(test)).into_iter().flat_map(|phi| body.incoming(phi));
        Some(Self { block, test, inputs: inputs.map(|(value, from)| (from, value)).collect(), leaves })
    }

    /// Whether a thread is sure to leave if it comes straight from a block whose condition was `when`.
    fn is_left_from(&self, Function { body, pools, .. }: &Function, head: Block, when: bool) -> bool {
        let test = self.inputs.get(&head).copied().unwrap_or(self.test);
        let is_own = body.terminator(head).is_some_and(|branch| body.operands(branch)[0] == test);
        pools.integer(test).map(|flag| *flag != Integer::ZERO).or(is_own.then_some(when)) == Some(self.leaves)
    }
}

pub(super) fn flatten(steps: &mut [Step]) {
    // Each open construct, with the levels of what came before it in the construct around it.
    let (mut open, mut levels) = (Vec::new(), 0);
    for at in 0..steps.len() {
        match steps[at] {
            Step::If { .. } | Step::Loop(_) => open.push((at, std::mem::take(&mut levels))),
            Step::EndIf | Step::Repeat(_) => {
                let (start, before) = open.pop().unwrap_or_default();
                if let Step::If { is_flat, .. } = &mut steps[start] {
                    *is_flat = levels >= MAX_NESTED;
                }
                levels = before.max(levels + 1);
            }
            _ => {}
        }
    }
}
