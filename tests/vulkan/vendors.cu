// Compiles as CUDA and as HIP. Each kernel is launched with 128 threads in two blocks.

#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define KERNEL extern "C" __attribute__((global)) void
#define CALLED __device__ __attribute__((noinline))

#ifdef __HIP__
#define THREAD __builtin_amdgcn_workitem_id_x()
#define BLOCK __builtin_amdgcn_workgroup_id_x()
#define THREADS __builtin_amdgcn_workgroup_size_x()
#define BLOCKS (__builtin_amdgcn_grid_size_x() / THREADS)
#define WARP __builtin_amdgcn_wavefrontsize()
#define LANE __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))
#define SHUFFLE(value, lane) __builtin_amdgcn_ds_bpermute((lane) * 4, value)
#define BALLOT(vote) __builtin_amdgcn_ballot_w64(vote)
#define IS_SHARED __builtin_amdgcn_is_shared
#define SYNC() (__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"), __builtin_amdgcn_s_barrier())
#else
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define BLOCK __nvvm_read_ptx_sreg_ctaid_x()
#define THREADS __nvvm_read_ptx_sreg_ntid_x()
#define BLOCKS __nvvm_read_ptx_sreg_nctaid_x()
#define WARP __nvvm_read_ptx_sreg_warpsize()
#define LANE __nvvm_read_ptx_sreg_laneid()
#define SHUFFLE(value, lane) __nvvm_shfl_sync_idx_i32(~0u, value, lane, 31)
#define BALLOT(vote) __nvvm_vote_ballot_sync(~0u, vote)
#define IS_SHARED __nvvm_isspacep_shared
#define SYNC() __syncthreads()
#endif
#define ID (BLOCK * THREADS + THREAD)

KERNEL ids(unsigned *out) { out[ID] = THREAD + 100 * BLOCK + 1000 * THREADS + 100000 * BLOCKS; }

__attribute__((constant)) unsigned table[2] = {7, 8};
__device__ unsigned counter = 9;

CALLED unsigned read(const unsigned *from) { return *from; }

KERNEL generic(unsigned *out) {
  __shared__ unsigned tile[64];
  unsigned own[2] = {5, 6};
  tile[63 - THREAD] = 1000 + THREAD;
  SYNC();
  const unsigned *places[5] = {&out[ID], &tile[THREAD], &own[THREAD & 1], &table[THREAD & 1], &counter};
  out[ID] = read(places[THREAD % 5]);
}

KERNEL is_shared(unsigned *out) {
  __shared__ unsigned tile[1];
  unsigned own, *volatile places[3] = {out, tile, &own};
  out[ID] = IS_SHARED(places[THREAD % 3]);
}

extern __shared__ unsigned words[];
extern __shared__ unsigned short halves[];

CALLED unsigned low_half(unsigned index) { return halves[2 * index]; }

KERNEL dynamic(unsigned *out) {
  __shared__ unsigned char bytes[67];
  words[THREAD] = 0x50000 + ID, bytes[THREAD] = 2 * THREAD;
  SYNC();
  out[ID] = low_half(63 - THREAD) + 1000 * bytes[63 - THREAD];
}

struct Record {
  unsigned words[12];
};

CALLED Record bumped(Record record, unsigned index) { return record.words[index] += 100, record; }

KERNEL by_value(unsigned *out, Record record) {
  Record other = bumped(record, THREAD % 12);
  out[ID] = other.words[THREAD % 12] + 1000 * record.words[THREAD % 12] + (__builtin_memcmp(&other, &record, THREAD % 48) > 0);
}

KERNEL atomics(unsigned *out) {
  __shared__ float sum;
  if (THREAD == 0) sum = 0;
  SYNC();
  __scoped_atomic_fetch_add(&sum, THREAD, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  __atomic_fetch_add(&out[0], 2, __ATOMIC_SEQ_CST);
  SYNC();
  if (ID) out[ID] = sum;
}

CALLED unsigned warp_sum(unsigned value) {
  for (unsigned by = 1; by < WARP; by *= 2) value += SHUFFLE(value, LANE ^ by);
  return value;
}

// Only the first warp of a block takes the second sum, while the others wait for it.
KERNEL warps(unsigned *out) {
  __shared__ unsigned sums[2], total;
  sums[1] = 0;
  SYNC();
  unsigned sum = warp_sum(out[ID]), odd = __builtin_popcountll(BALLOT(THREAD % 3 == 0));
  if (LANE == 0) sums[THREAD / WARP] = sum;
  SYNC();
  if (THREAD < WARP) {
    sum = warp_sum(LANE < 2 ? sums[LANE] : 0);
    if (LANE == 3) total = sum;
  }
  SYNC();
  out[ID] = total + 100000 * odd;
}

// Whole sub-groups have ended before the others first meet.
KERNEL leaves(unsigned *out) {
  __shared__ unsigned tile[20];
  if (THREAD >= 20) return;
  unsigned value = ID;
  for (int round = 0; round < 3; ++round) {
    tile[THREAD] = value;
    SYNC();
    value = tile[(THREAD + 1) % 20] + 1000;
    SYNC();
  }
  out[ID] = value;
}

CALLED unsigned checked(unsigned value) {
  if (value % 50 == 49) __builtin_trap();
  return value;
}

CALLED void store_twice(volatile unsigned *place, unsigned value) {
  *place = 1;
  for (int round = 0; round < 2; ++round) *place = *place + checked(value);
}

KERNEL traps(unsigned *out) {
  store_twice(&out[ID], ID);
  out[ID] += 1000;
}

#ifndef __HIP__
// The halves of a warp go different ways, and the end of the last warp has left.
KERNEL masks(unsigned *out) {
  if (THREAD >= 53) return;
  unsigned value = ID;
  if (LANE < 16) {
    value = __nvvm_shfl_sync_up_i32(0xffff, value, 3, 24 << 8);
    value = __nvvm_shfl_sync_down_i32(0xffff, value, 1, 15);
  }
  __nvvm_bar_warp_sync(~0u);
  out[ID] = value + 1000 * __nvvm_shfl_sync_bfly_i32(~0u, value, 16 * (LANE % 16 < 5), 31);
}

KERNEL votes(unsigned *out) {
  unsigned votes = __nvvm_vote_all_sync(~0u, THREAD < 40) + 2 * __nvvm_vote_any_sync(~0u, THREAD > 60);
  votes += 4 * __nvvm_vote_uni_sync(~0u, THREAD > 50) + 8 * __builtin_popcount(__nvvm_read_ptx_sreg_lanemask_le());
  out[ID] = votes + 1000 * __nvvm_bar0_popc(THREAD % 4 == 0);
}

extern "C" __device__ int printf(const char *, ...);

KERNEL prints(unsigned *out) {
  if (ID == 70) printf("%u %.1f %s\n", out[ID], 2.5, "text"), printf("end\n");
}
#endif
