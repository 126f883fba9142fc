// A kernel is named `bad_*` if it must get a warning.
#define KERNEL(name) extern "C" __attribute__((global)) void name(int *data, int n)
#define BOUNDED __attribute__((launch_bounds(128)))
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define GLOBAL (__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + THREAD)
#define SHUFFLE(mask) data[THREAD] = __nvvm_shfl_sync_down_i32(mask, n, 1, 31)

KERNEL(bad_barrier_in_one_warp) { if (THREAD < 32) __syncthreads(); }
KERNEL(bad_half_warp) { if (THREAD < 16) SHUFFLE(~0u); }
KERNEL(bad_tail) { int id = GLOBAL; if (id < n) SHUFFLE(~0u); }
#ifndef __OPTIMIZE__ // clang folds it.
KERNEL(bad_bound) BOUNDED { if (THREAD == 255) data[0] = 1; }
#endif

KERNEL(first_warp) { if (THREAD < 32) SHUFFLE(~0u); }
KERNEL(later_warps) { if (THREAD > 63) SHUFFLE(~0u); }
KERNEL(by_warp) { int warp = GLOBAL / 32; if (warp < n) SHUFFLE(~0u); }
KERNEL(by_row) { if (__nvvm_read_ptx_sreg_tid_y() < n) SHUFFLE(~0u); }
KERNEL(by_broadcast) { if (__nvvm_shfl_sync_idx_i32(~0u, data[THREAD], 0, 31)) SHUFFLE(~0u); }
KERNEL(with_its_own_mask) { unsigned mask = __nvvm_vote_ballot_sync(~0u, THREAD < n); if (THREAD < n) SHUFFLE(mask); }
KERNEL(after_an_assertion) { if (data[THREAD] < 0) { __builtin_trap(); __builtin_unreachable(); } __syncthreads(); }
KERNEL(with_a_bounds_check) BOUNDED { if (THREAD >= 256) { __builtin_trap(); __builtin_unreachable(); } data[THREAD] = 1; }
