//! Pipes. clang adds the size and the alignment of a packet to each call, as SPIR-V wants them.

use rspirv::spirv::{Op, Scope};

use super::{Call, Form, Table, core, form};
use crate::writer::Writer;

const PLAIN: [(&str, Op, Form); 11] = [
    ("__read_pipe_2", Op::ReadPipe, form!(U32: ReadPipe, Generic, U32, U32)),
    ("__write_pipe_2", Op::WritePipe, form!(U32: WritePipe, Generic, U32, U32)),
    ("__read_pipe_4", Op::ReservedReadPipe, form!(U32: ReadPipe, Reservation, U32, Generic, U32, U32)),
    ("__write_pipe_4", Op::ReservedWritePipe, form!(U32: WritePipe, Reservation, U32, Generic, U32, U32)),
    ("__reserve_read_pipe", Op::ReserveReadPipePackets, form!(Reservation: ReadPipe, U32, U32, U32)),
    ("__reserve_write_pipe", Op::ReserveWritePipePackets, form!(Reservation: WritePipe, U32, U32, U32)),
    ("__commit_read_pipe", Op::CommitReadPipe, form!(Void: ReadPipe, Reservation, U32, U32)),
    ("__commit_write_pipe", Op::CommitWritePipe, form!(Void: WritePipe, Reservation, U32, U32)),
    ("is_valid_reserve_id", Op::IsValidReserveId, form!(Bool: Reservation)),
    ("__get_pipe_num_packets_ro __get_pipe_num_packets_wo", Op::GetNumPipePackets, form!(U32: Pipe, U32, U32)),
    ("__get_pipe_max_packets_ro __get_pipe_max_packets_wo", Op::GetMaxPipePackets, form!(U32: Pipe, U32, U32)),
];

/// For the four rows above that a group can do as one, with the form of `__spirv_*`.
const GROUPED: [(Op, Form); 4] = [
    (Op::GroupReserveReadPipePackets, form!(Reservation: Scope, ReadPipe, U32, U32, U32)),
    (Op::GroupReserveWritePipePackets, form!(Reservation: Scope, WritePipe, U32, U32, U32)),
    (Op::GroupCommitReadPipe, form!(Void: Scope, ReadPipe, Reservation, U32, U32)),
    (Op::GroupCommitWritePipe, form!(Void: Scope, WritePipe, Reservation, U32, U32)),
];

pub(super) fn opencl(table: &mut Table) {
    PLAIN.into_iter().for_each(|(names, op, form)| table.add(names, form, core(op)));
    for (&(name, _, form), (op, _)) in PLAIN[4..].iter().zip(GROUPED) {
        for (group, scope) in [("__work_group", Scope::Workgroup), ("__sub_group", Scope::Subgroup)] {
            table.add_joined(&[group, &name[1..]], form, move |w: &mut Writer, call: &Call| {
                let scope = w.u32(scope as u32);
                call.write(w, op, [scope].iter().chain(call.arguments).copied())
            });
        }
    }
}

pub(super) fn spirv(table: &mut Table) {
    let rows = PLAIN.into_iter().map(|(_, op, form)| (op, form)).chain(GROUPED);
    rows.for_each(|(op, form)| table.add_joined(&[&format!("{op:?}")], form, core(op)));
}
