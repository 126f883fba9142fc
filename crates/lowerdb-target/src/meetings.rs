//! The calls that many threads must make together.
//!
//! Most convergent intrinsics are not among them: a ballot, or a wave operation of HLSL, works on whichever threads
//! are there.

use crate::names::{Table, find_built_in, find_intrinsic, split_mangled};

/// Who must arrive at a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meeting {
    /// The whole group, to wait.
    Barrier,
    /// The whole group, to work together.
    Group,
    Wave,
    /// The lanes in the mask that is the argument with this index.
    Masked(usize),
}

use Meeting::{Barrier, Group, Masked, Wave};

/// NVIDIA's barriers with a count, or without `aligned`, are made for threads that go different ways.
const INTRINSICS: Table<Meeting> = &[
    (Barrier, "nvvm.barrier0 nvvm.barrier.n nvvm.bar.sync nvvm.barrier.cta.sync.aligned.all"),
    (Barrier, "nvvm.barrier.cta.red.and.aligned.all nvvm.barrier.cta.red.or.aligned.all"),
    (Barrier, "nvvm.barrier.cta.red.popc.aligned.all"),
    (Barrier, "dx.group.memory.barrier.with.group.sync spv.group.memory.barrier.with.group.sync"),
    (Barrier, "dx.device.memory.barrier.with.group.sync spv.device.memory.barrier.with.group.sync"),
    (Barrier, "dx.all.memory.barrier.with.group.sync spv.all.memory.barrier.with.group.sync"),
    (Masked(0), "nvvm.shfl.sync nvvm.bar.warp.sync nvvm.match.any.sync nvvm.match.all.sync nvvm.elect.sync"),
    (Masked(0), "nvvm.vote.all.sync nvvm.vote.any.sync nvvm.vote.uni.sync nvvm.vote.ballot.sync"),
    (Masked(1), "nvvm.redux.sync"),
    (Wave, "nvvm.mma nvvm.wmma nvvm.wgmma nvvm.ldmatrix nvvm.stmatrix"),
    (Wave, "nvvm.barrier.cluster.arrive.aligned nvvm.barrier.cluster.wait.aligned"),
    (Wave, "amdgcn.mfma amdgcn.smfmac amdgcn.wmma amdgcn.swmmac"),
];

const BUILT_INS: Table<Meeting> = &[
    (Barrier, "barrier work_group_barrier __syncthreads __syncthreads_"),
    (Group, "work_group_ async_work_group_ wait_group_events"),
    (Wave, "sub_group_barrier sub_group_all sub_group_any sub_group_broadcast sub_group_reduce_ sub_group_scan_"),
];

/// By the callee's name alone, so that it also holds once a library has been linked in.
pub fn meeting(callee: &str) -> Option<Meeting> {
    match callee.strip_prefix("llvm.") {
        // The names that go on from it are those of named barriers.
        Some("amdgcn.s.barrier") => Some(Barrier),
        Some(intrinsic) => find_intrinsic(INTRINSICS, intrinsic),
        None => find_built_in(BUILT_INS, split_mangled(callee)?.0),
    }
}
