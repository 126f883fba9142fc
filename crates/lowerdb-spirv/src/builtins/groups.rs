//! What the work-items of a work-group or a sub-group do together.

use rspirv::spirv::{Capability, GroupOperation, Op, Scope};

use super::{Action, Call, Form, Table, core, form};
use crate::code::{Word, words};
use crate::needs::Need;
use crate::writer::{Outcome, Ty, Val, Writer, refuse};

const OPERATIONS: [(&str, GroupOperation); 3] = [
    ("reduce_", GroupOperation::Reduce),
    ("scan_inclusive_", GroupOperation::InclusiveScan),
    ("scan_exclusive_", GroupOperation::ExclusiveScan),
];

/// The instruction for signed integers, for unsigned ones and for any floats.
type Arithmetic = (&'static str, Op, Op, Option<Op>);

const UNIFORM: [Arithmetic; 3] = [
    ("add", Op::GroupIAdd, Op::GroupIAdd, Some(Op::GroupFAdd)),
    ("min", Op::GroupSMin, Op::GroupUMin, Some(Op::GroupFMin)),
    ("max", Op::GroupSMax, Op::GroupUMax, Some(Op::GroupFMax)),
];

const NON_UNIFORM: [Arithmetic; 7] = [
    ("add", Op::GroupNonUniformIAdd, Op::GroupNonUniformIAdd, Some(Op::GroupNonUniformFAdd)),
    ("mul", Op::GroupNonUniformIMul, Op::GroupNonUniformIMul, Some(Op::GroupNonUniformFMul)),
    ("min", Op::GroupNonUniformSMin, Op::GroupNonUniformUMin, Some(Op::GroupNonUniformFMin)),
    ("max", Op::GroupNonUniformSMax, Op::GroupNonUniformUMax, Some(Op::GroupNonUniformFMax)),
    ("and", Op::GroupNonUniformBitwiseAnd, Op::GroupNonUniformBitwiseAnd, None),
    ("or", Op::GroupNonUniformBitwiseOr, Op::GroupNonUniformBitwiseOr, None),
    ("xor", Op::GroupNonUniformBitwiseXor, Op::GroupNonUniformBitwiseXor, None),
];

const LOGICAL: [(&str, Op); 3] = [
    ("logical_and", Op::GroupNonUniformLogicalAnd),
    ("logical_or", Op::GroupNonUniformLogicalOr),
    ("logical_xor", Op::GroupNonUniformLogicalXor),
];

/// Those whose arguments follow the scope: the name after `sub_group_`, its form, and the form of `__spirv_*`.
const SUB_GROUP: [(&str, Op, Form, Form); 16] = [
    ("elect", Op::GroupNonUniformElect, form!(Condition:), form!(Bool: Scope)),
    ("non_uniform_all", Op::GroupNonUniformAll, form!(Condition: Condition), form!(Bool: Scope, Bool)),
    ("non_uniform_any", Op::GroupNonUniformAny, form!(Condition: Condition), form!(Bool: Scope, Bool)),
    ("non_uniform_all_equal", Op::GroupNonUniformAllEqual, form!(Condition: Number), form!(Bool: Scope, Value)),
    (
        "non_uniform_broadcast",
        Op::GroupNonUniformBroadcast,
        form!(Number: Number, U32),
        form!(Value: Scope, Value, Count),
    ),
    ("broadcast_first", Op::GroupNonUniformBroadcastFirst, form!(Number: Number), form!(Value: Scope, Value)),
    ("ballot", Op::GroupNonUniformBallot, form!(Ballot: Condition), form!(Ballot: Scope, Bool)),
    ("inverse_ballot", Op::GroupNonUniformInverseBallot, form!(Condition: Ballot), form!(Bool: Scope, Ballot)),
    (
        "ballot_bit_extract",
        Op::GroupNonUniformBallotBitExtract,
        form!(Condition: Ballot, U32),
        form!(Bool: Scope, Ballot, Count),
    ),
    ("ballot_find_lsb", Op::GroupNonUniformBallotFindLSB, form!(U32: Ballot), form!(U32: Scope, Ballot)),
    ("ballot_find_msb", Op::GroupNonUniformBallotFindMSB, form!(U32: Ballot), form!(U32: Scope, Ballot)),
    ("shuffle", Op::GroupNonUniformShuffle, form!(Number: Number, U32), form!(Value: Scope, Value, Count)),
    ("shuffle_xor", Op::GroupNonUniformShuffleXor, form!(Number: Number, U32), form!(Value: Scope, Value, Count)),
    ("shuffle_up", Op::GroupNonUniformShuffleUp, form!(Number: Number, U32), form!(Value: Scope, Value, Count)),
    ("shuffle_down", Op::GroupNonUniformShuffleDown, form!(Number: Number, U32), form!(Value: Scope, Value, Count)),
    ("rotate", Op::GroupNonUniformRotateKHR, form!(Number: Number, U32), form!(Value: Scope, Value, Count)),
];

/// From `cl_intel_subgroups`.
const INTEL: [(&str, Op, Form); 6] = [
    ("shuffle", Op::SubgroupShuffleINTEL, form!(Number: Number, U32)),
    ("shuffle_xor", Op::SubgroupShuffleXorINTEL, form!(Number: Number, U32)),
    ("shuffle_up", Op::SubgroupShuffleUpINTEL, form!(Number: Number, Number, U32)),
    ("shuffle_down", Op::SubgroupShuffleDownINTEL, form!(Number: Number, Number, U32)),
    ("block_read", Op::SubgroupBlockReadINTEL, form!(Int: InLane, Suffixes)),
    ("block_write", Op::SubgroupBlockWriteINTEL, form!(Void: OutLane, Int, Suffixes)),
];

pub(super) fn opencl(table: &mut Table) {
    for (group, scope) in
        [("work_group_", Scope::Workgroup), ("sub_group_", Scope::Subgroup), ("intel_sub_group_", Scope::Subgroup)]
    {
        table.add_joined(&[group, "all"], form!(Condition: Condition), scoped(Op::GroupAll, scope, None));
        table.add_joined(&[group, "any"], form!(Condition: Condition), scoped(Op::GroupAny, scope, None));
        for form in
            [form!(Number: Number, Count), form!(Number: Number, Size, Size), form!(Number: Number, Size, Size, Size)]
        {
            table.add_joined(&[group, "broadcast"], form, move |w: &mut Writer, call: &Call| broadcast(w, call, scope));
        }
        for (kind, operation) in OPERATIONS {
            UNIFORM.into_iter().for_each(|row| add_arithmetic(table, [group, kind], row, scope, operation));
        }
    }
    let kinds = OPERATIONS.into_iter().map(|(kind, operation)| (["sub_group_non_uniform_", kind], operation));
    for (start, operation) in kinds.chain([(["sub_group_clustered_", "reduce_"], GroupOperation::ClusteredReduce)]) {
        NON_UNIFORM.into_iter().for_each(|row| add_arithmetic(table, start, row, Scope::Subgroup, operation));
        for (name, op) in LOGICAL {
            let is_clustered = operation == GroupOperation::ClusteredReduce;
            let form = if is_clustered { form!(Condition: Condition, U32) } else { form!(Condition: Condition) };
            table.add_joined(&[start[0], start[1], name], form, scoped(op, Scope::Subgroup, Some(operation)));
        }
    }
    for (name, op, form, _) in SUB_GROUP {
        table.add_joined(&["sub_group_", name], form, scoped(op, Scope::Subgroup, None));
    }
    let rotate = scoped(Op::GroupNonUniformRotateKHR, Scope::Subgroup, None);
    table.add("sub_group_clustered_rotate", form!(Number: Number, U32, U32), rotate);
    for (name, (_, operation)) in ["bit_count", "inclusive_scan", "exclusive_scan"].into_iter().zip(OPERATIONS) {
        let count = scoped(Op::GroupNonUniformBallotBitCount, Scope::Subgroup, Some(operation));
        table.add_joined(&["sub_group_ballot_", name], form!(U32: Ballot), count);
    }
    for (name, op, form) in INTEL {
        for width in ["", "_uc", "_us", "_ui", "_ul"].into_iter().take(if name.starts_with("block") { 5 } else { 1 }) {
            table.add_joined(&["intel_sub_group_", name, width], form, core(op));
        }
    }
}

fn add_arithmetic(
    table: &mut Table,
    [group, kind]: [&str; 2],
    row: Arithmetic,
    scope: Scope,
    operation: GroupOperation,
) {
    let ((name, signed, unsigned, float), is_clustered) = (row, operation == GroupOperation::ClusteredReduce);
    let form = if is_clustered { form!(Int: Int, U32) } else { form!(Int: Int) };
    table.add_joined(&[group, kind, name], form, move |w: &mut Writer, call: &Call| {
        scoped(call.sign().pick(signed, unsigned), scope, Some(operation))(w, call)
    });
    if let Some(op) = float {
        let form = if is_clustered { form!(Float: Float, U32) } else { form!(Float: Float) };
        table.add_joined(&[group, kind, name], form, scoped(op, scope, Some(operation)));
    }
}

pub(super) fn spirv(table: &mut Table) {
    let mut add = |op: Op, form: Form, has_operation: bool| {
        table.add_joined(&[&format!("{op:?}")], form, move |w: &mut Writer, call: &Call| {
            stated(w, call, op, has_operation)
        });
    };
    [Op::GroupAll, Op::GroupAny].into_iter().for_each(|op| add(op, form!(Bool: Scope, Bool), false));
    add(Op::GroupBroadcast, form!(Value: Scope, Value, Any), false);
    SUB_GROUP.into_iter().for_each(|(_, op, _, form)| add(op, form, false));
    add(Op::GroupNonUniformBallotBitCount, form!(U32: Scope, Literal, Ballot), true);
    for (_, signed, unsigned, float) in UNIFORM.into_iter().chain(NON_UNIFORM) {
        [signed, unsigned].into_iter().for_each(|op| add(op, form!(Int: Scope, Literal, Int, Rest), true));
        float.into_iter().for_each(|op| add(op, form!(Float: Scope, Literal, Float, Rest), true));
    }
    LOGICAL.into_iter().for_each(|(_, op)| add(op, form!(Logical: Scope, Literal, Logical, Rest), true));
    INTEL.into_iter().for_each(|(_, op, form)| table.add_joined(&[&format!("{op:?}")], form, core(op)));
}

fn scoped(op: Op, scope: Scope, operation: Option<GroupOperation>) -> impl Action {
    move |w: &mut Writer, call: &Call| {
        let scope = w.u32(scope as u32);
        write(w, call, op, scope, operation, call.arguments)
    }
}

/// The call has the instruction's own operands.
fn stated(w: &mut Writer, call: &Call, op: Op, has_operation: bool) -> Outcome {
    let (scope, rest) = (call.arguments[0], &call.arguments[1 + usize::from(has_operation)..]);
    let stated = has_operation.then(|| GroupOperation::from_u32(w.known(call.arguments[1])? as u32));
    let is_sound = match stated {
        Some(Some(GroupOperation::ClusteredReduce)) => is_non_uniform_arithmetic(op) && rest.len() == 2,
        Some(operation) => OPERATIONS.iter().any(|it| Some(it.1) == operation) && rest.len() == 1,
        None => op != Op::GroupBroadcast || rest[1].ty.is_int() && rest[1].ty.lanes() <= 3,
    };
    if !is_sound || !matches!(w.known(scope), Some(2 | 3)) {
        return refuse(format!(
            "`Op{op:?}` takes a work-group or a sub-group, and a reduction, a scan or an id that suits it"
        ));
    }
    write(w, call, op, scope, stated.flatten(), rest)
}

fn is_non_uniform_arithmetic(op: Op) -> bool {
    (Op::GroupNonUniformIAdd as u32..=Op::GroupNonUniformLogicalXor as u32).contains(&(op as u32))
}

fn write(w: &mut Writer, call: &Call, op: Op, scope: Val, operation: Option<GroupOperation>, rest: &[Val]) -> Outcome {
    let is_clustered = operation == Some(GroupOperation::ClusteredReduce);
    let cluster = rest.last().filter(|_| is_clustered || op == Op::GroupNonUniformRotateKHR && rest.len() == 3);
    if cluster.is_some_and(|&size| !size.ty.is_int() || !w.known(size).is_some_and(u64::is_power_of_two)) {
        return refuse("the size of a cluster must be a constant power of two");
    }
    if is_non_uniform_arithmetic(op) {
        w.need(if is_clustered { Capability::GroupNonUniformClustered } else { Capability::GroupNonUniformArithmetic });
    }
    if op == Op::GroupNonUniformBroadcast && w.known(rest[1]).is_none() {
        w.need(Need::DynamicBroadcast);
    }
    let start = words![scope].into_iter().chain(operation.map(|operation| Word::Literal(operation as u32)));
    call.write(w, op, start.chain(rest.iter().map(|&operand| operand.into())))
}

fn broadcast(w: &mut Writer, call: &Call, scope: Scope) -> Outcome {
    let (scope, ids) = (w.u32(scope as u32), &call.arguments[1..]);
    let ty: Ty = ids[0].ty.with_lanes(ids.len() as u32);
    let id = if ids.len() == 1 { ids[0] } else { w.composite(ty, ids) };
    call.write(w, Op::GroupBroadcast, [scope, call.arguments[0], id])
}
