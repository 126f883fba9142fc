// Sums an array: each warp by shuffles, each block through shared memory, and the grid with an atomic.

// The CUDA toolkit's headers would give these, and are not needed.
#include <__clang_cuda_builtin_vars.h>
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __shfl_down_sync(mask, value, by) __nvvm_shfl_sync_down_i32(mask, value, by, 31)

static __device__ int warp_sum(int value) {
  for (int by = 16; by > 0; by /= 2) value += __shfl_down_sync(~0u, value, by);
  return value;
}

extern "C" __global__ void total(const int *terms, unsigned count, int *sum) {
  __shared__ int of_warp[32];
  int own = 0;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) own += terms[i];
  own = warp_sum(own);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x < 32) {
    own = warp_sum(threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : 0);
    if (threadIdx.x == 0) __atomic_fetch_add(sum, own, __ATOMIC_RELAXED);
  }
}
