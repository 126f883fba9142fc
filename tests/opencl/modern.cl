// OpenCL C 3.0, with the buffer of classic.cl.

global int table[8] = {1, 2, 3, 4, 5};
global int *global middle = &table[2];

__attribute__((noinline)) int kind(int *pointer) {
  return *pointer + 16 * (to_global(pointer) != 0) + 32 * (to_local(pointer) != 0) + 64 * (to_private(pointer) != 0);
}

kernel void spaces(global uint *memory) {
  size_t id = get_global_linear_id();
  global uint *out = memory + 1024 + 256 * id;
  local int shared[8];
  int own = id;
  shared[get_local_linear_id()] = 2;
  work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
  *out++ = kind(&own) + 256 * kind(&shared[7 - get_local_id(0)]) + 65536 * kind(middle + (id & 1));
  *out++ = ctz(memory[512 + id]) + get_enqueued_local_size(0);
}

kernel void together(global uint *memory) {
  size_t id = get_global_id(0);
  global uint *out = memory + 1024 + 256 * id;
  int any = memory[512 + id];
  global atomic_int *counters = (global atomic_int *)memory + 8000, *own = (global atomic_int *)out++;
  atomic_fetch_add(counters, any & 255);
  atomic_fetch_min_explicit(counters + 1, any, memory_order_relaxed, memory_scope_device);
  atomic_fetch_max_explicit((global atomic_uint *)counters + 2, any, memory_order_acq_rel);
  atomic_init(own, 5);
  int expected = 4 + (id & 1);
  *out++ = atomic_compare_exchange_strong(own, &expected, 9);
  *out++ = expected + 16 * atomic_load_explicit(own, id & 1 ? memory_order_acquire : memory_order_seq_cst);
  atomic_store_explicit(own, atomic_exchange(own, 1) + 1, memory_order_release, memory_scope_work_group);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
  *out++ = get_sub_group_local_id() + 16 * get_sub_group_size() + 256 * get_num_sub_groups();
  *out++ = sub_group_reduce_min(any) ^ sub_group_reduce_min((uint)any) ^ sub_group_broadcast(any, 1);
  *out++ = sub_group_scan_exclusive_add(any & 255) + 4096 * sub_group_scan_inclusive_add(any & 255);
  *out++ = !!sub_group_any(id == 3) + 2 * !!sub_group_all(id < 12);
}
