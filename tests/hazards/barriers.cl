// A kernel is named `bad_*` if it must get a warning, and `optimized_bad_*` if only once it is optimized.
#define KERNEL(name) kernel void name(global int *data, local int *tile, int n)
#define WAIT barrier(CLK_LOCAL_MEM_FENCE)
#define APART __attribute__((noinline))

// Not every target declares these.
int __attribute__((overloadable)) work_group_reduce_add(int);
int __attribute__((overloadable)) work_group_any(int);

APART void wait_here(void) { WAIT; }
APART void wait_deeper(local int *tile) { wait_here(); tile[0] = 1; }
APART float only_computes(float x) { return sin(x); }
APART int sum_of_group(int x) { return work_group_reduce_add(x); }
APART void takes_a_flag(int flag) { if (flag) WAIT; }

KERNEL(bad_branch) { if (get_local_id(0) < 32) WAIT; }
KERNEL(bad_early_return) { int id = get_global_id(0); if (id >= n) return; tile[id & 63] = 1; WAIT; data[id] = tile[0]; }
KERNEL(bad_data) { if (data[get_global_id(0)]) WAIT; }
KERNEL(bad_switch) { switch (get_local_id(1)) { case 0: data[0] = 1; break; case 3: WAIT; break; case 7: data[1] = 2; } }
KERNEL(bad_callee) { if (get_local_id(0)) wait_deeper(tile); }
KERNEL(bad_collective) { if (get_local_id(0) < n) data[0] = work_group_reduce_add(n); }
KERNEL(bad_row) { if (get_local_id(0) >> 5 == 1) WAIT; }
KERNEL(bad_in_endless_loop) { for (;;) { if (get_local_id(0) == n) WAIT; data[1] = tile[0]; } }
KERNEL(optimized_bad_trip_count) { for (int i = get_local_id(0); i < n; i += 64) { tile[i] = i; WAIT; } }

KERNEL(after_the_join) { if (get_local_id(0) == 0) tile[0] = n; WAIT; data[get_global_id(0)] = tile[0]; }
KERNEL(after_the_loop) { for (int i = get_local_id(0); i < n; i += 64) tile[i] = data[i]; WAIT; data[0] = tile[1]; }
KERNEL(by_group) { if (get_group_id(0) < n) WAIT; }
KERNEL(by_start_of_group) { if (get_global_id(0) - get_local_id(0) < n) WAIT; }
KERNEL(by_number_of_group) { if (get_global_id(0) / get_local_size(0) < n) WAIT; }
KERNEL(by_shared_flag) { if (get_local_id(0) == 0) tile[0] = data[0]; WAIT; if (tile[0]) WAIT; }
KERNEL(by_vote) { if (work_group_any(data[get_global_id(0)])) WAIT; }
KERNEL(by_result_of_call) { if (sum_of_group(get_local_id(0)) > n) WAIT; }
KERNEL(by_argument) { takes_a_flag(n); }
KERNEL(with_other_calls) { if (get_global_id(0) < n) data[0] = only_computes(n) + cos((float)n); }
KERNEL(with_a_reused_variable) { int i = get_local_id(0); data[i] = 0; for (i = 0; i < n; i++) WAIT; }
KERNEL(with_an_endless_loop) { for (;;) { for (int i = get_local_id(0); i < n; i += 64) tile[i] = 1; WAIT; } }
KERNEL(reduction) {
  int id = get_local_id(0);
  for (int step = get_local_size(0) / 2; step; step /= 2) { if (id < step) tile[id] += tile[id + step]; WAIT; }
}
