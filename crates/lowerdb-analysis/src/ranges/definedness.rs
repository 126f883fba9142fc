//! Whether a value is certainly not undef or poison. A range says nothing of poison, which `freeze` turns into any
//! value, and a comparison says nothing of undef, which may differ at each use.

use lowerdb_ir::{BinaryOp, CastOp, Flag, MeaningfulKind, Op, Value, ValueKind};

use crate::{Subject, id_read};

const MAX_DEPTH: u32 = 4;

pub(super) fn is_never_undef(subject: Subject, value: Value) -> bool {
    is_defined(subject, value, true, MAX_DEPTH)
}

pub(super) fn is_never_undef_or_poison(subject: Subject, value: Value) -> bool {
    is_defined(subject, value, false, MAX_DEPTH)
}

fn is_defined(subject: Subject, value: Value, poison_is_fine: bool, depth: u32) -> bool {
    let (body, pools) = (&subject.function.body, &subject.function.pools);
    let inst = match value.kind() {
        ValueKind::Inst(inst) => inst,
        ValueKind::Param(param) => return pools[body.params[param].attributes].has(Flag::NoUndef),
        _ => return pools.integer(value).is_some(),
    };
    let op = body[inst].op;
    let never_makes_poison = match op {
        Op::Freeze => return true,
        Op::Load(_) => return pools.attachment(body[inst].attachments, MeaningfulKind::NoUndef).is_some(),
        Op::Call(call) => {
            let attributes = &pools[body.calls[call].result_attributes];
            let unconstrained = || {
                attributes.range().is_none()
                    && pools.attachment(body[inst].attachments, MeaningfulKind::Range).is_none()
            };
            return attributes.has(Flag::NoUndef)
                || id_read(subject, inst).is_some() && (poison_is_fine || unconstrained());
        }
        Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, _) => false,
        Op::Binary(..) | Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt, _) | Op::ICmp(..) | Op::Select(_) => {
            op.flags().is_empty()
        }
        _ => return false,
    };
    (poison_is_fine || never_makes_poison)
        && depth > 0
        && body.operands(inst).iter().all(|&operand| is_defined(subject, operand, poison_is_fine, depth - 1))
}
