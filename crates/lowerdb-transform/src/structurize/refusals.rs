//! What cannot be structurized.

use lowerdb_ir::{Block, Body, Function, Inst, Op, TailKind, Type};

use super::draft::Draft;
use crate::Refusal;

/// A quick test that passes every function which [`structurize`](super::structurize) refuses, and few others.
pub fn may_refuse_to_structurize(Function { body, .. }: &Function) -> bool {
    let is_suspect = |block, inst: Inst| match body[inst].op {
        Op::Call(call) => {
            let site = &body.calls[call];
            site.tail == Some(TailKind::MustTail) || !site.bundles.is_empty() || body[inst].ty == Type::TOKEN
        }
        Op::Alloca { .. } => block != body.entry(),
        _ => body[inst].ty == Type::TOKEN,
    };
    check_terminators(body).is_err()
        || body.layout.iter().any(|&block| body.block_insts(block).iter().any(|&inst| is_suspect(block, inst)))
}

pub(super) fn check_terminators(body: &Body) -> Result<(), Refusal> {
    for inst in body.layout.iter().filter_map(|&block| body.terminator(block)) {
        let reason = match body[inst].op {
            Op::Ret | Op::Br | Op::CondBr | Op::Switch | Op::Unreachable => continue,
            Op::IndirectBr => "its target is an address",
            Op::CallBr(_) => "inline assembly takes the jump",
            _ => "it is part of exception handling",
        };
        return Err(Refusal {
            inst,
            message: format!("`{}` cannot be structurized: {reason}", body[inst].op.keyword()),
        });
    }
    Ok(())
}

/// Whether a block's `ret` may become a branch.
pub(super) fn check_movable_return(draft: &Draft, block: Block) -> Result<(), Refusal> {
    let body = draft.body();
    let mut earlier = body.block_insts(block).iter().rev().skip(1);
    let Some(&inst) = earlier.find(|&&it| !matches!(body[it].op, Op::DebugRecord(_) | Op::Cast(..))) else {
        return Ok(());
    };
    let Op::Call(call) = body[inst].op else { return Ok(()) };
    let what = match body.calls[call] {
        site if site.tail == Some(TailKind::MustTail) => "a `musttail` call",
        site if !site.bundles.is_empty() && calls(draft, inst, "llvm.experimental.deoptimize") => "a deoptimization",
        _ => return Ok(()),
    };
    let message =
        format!("{what} cannot be structurized: it needs a `ret` of its own, and the function has other exits");
    Err(Refusal { inst, message })
}

/// Whether a use of a value may read it from a phi.
pub(super) fn check_phi_allowed(draft: &Draft, value: Inst, user: Inst) -> Result<(), Refusal> {
    let what = match draft.body()[value] {
        data if data.ty == Type::TOKEN => "token",
        data if matches!(data.op, Op::Alloca { .. }) && calls(draft, user, "llvm.lifetime.") => "marked `alloca`",
        _ => return Ok(()),
    };
    let name = draft.body().spelling(value);
    let message =
        format!("the {what} {name} cannot be structurized: it is used behind its loop, and may not pass a phi");
    Err(Refusal { inst: value, message })
}

fn calls(draft: &Draft, inst: Inst, prefix: &str) -> bool {
    draft.environment.callee_name(&draft.function, inst).is_some_and(|name| name.starts_with(prefix))
}
