//! Removes the instructions whose results nothing needs: dead lanes and words, and conversions that were seen through.

use cranelift_entity::EntityRef;
use lowerdb_ir::{Body, Inst, Op};

/// Whether an operation does nothing but give its result.
#[inline]
pub(super) fn is_pure(op: Op) -> bool {
    use Op::{Binary, Cast, FCmp, FNeg, Freeze, GetElementPtr, ICmp, Phi, Select};
    matches!(op, FNeg(_) | Binary(..) | Cast(..) | ICmp(..) | FCmp(..) | Select(_) | Phi(_) | Freeze)
        || matches!(op, Op::ExtractElement | Op::InsertElement | Op::ShuffleVector)
        || matches!(op, Op::ExtractValue(_) | Op::InsertValue(_) | GetElementPtr { .. })
}

/// Gives whether each instruction is needed.
pub(super) fn sweep(body: &mut Body, is_removable: impl Fn(Inst, Op) -> bool) -> Vec<bool> {
    let (mut is_needed, mut is_passed) = (vec![false; body.insts.len()], vec![false; body.insts.len()]);
    let mut missed = Vec::new();
    // From the end, most instructions are reached after their users. The others are noted, and visited after all.
    let mut visit = |inst: Inst, is_needed: &mut [bool], is_passed: &[bool]| {
        let mut next = Some(inst);
        while let Some(inst) = next {
            for operand in body.operands(inst).iter().filter_map(|operand| operand.as_inst()) {
                if !std::mem::replace(&mut is_needed[operand.index()], true) && is_passed[operand.index()] {
                    missed.push(operand);
                }
            }
            next = missed.pop();
        }
    };
    for &inst in body.layout.iter().rev().flat_map(|&block| body.block_insts(block).iter().rev()) {
        if is_needed[inst.index()] || !is_removable(inst, body[inst].op) {
            is_needed[inst.index()] = true;
            visit(inst, &mut is_needed, &is_passed);
        }
        is_passed[inst.index()] = true;
    }
    for &block in &body.layout {
        body.blocks[block].insts = body.inst_lists.retain(body.blocks[block].insts, |inst| is_needed[inst.index()]);
    }
    is_needed
}
