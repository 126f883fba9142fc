// Each work-item compares what its groups compute with a loop over their inputs, and sets a bit for each difference.
// The buffer has one input and then one result for each work-item.

#define CHECK(holds) (wrong = wrong << 1 | !(holds))
#define COLLECTIVES(GROUP, T, first, own, count)                                                                       \
  {                                                                                                                    \
    T x = (short)in[first + own], sum = 0, below = 0, least = x, most_up_to = x;                                       \
    for (uint other = 0; other < count; other++) {                                                                     \
      T value = (short)in[first + other];                                                                              \
      sum += value, least = min(least, value);                                                                         \
      below += other < own ? value : 0, most_up_to = other < own ? max(most_up_to, value) : most_up_to;                \
    }                                                                                                                  \
    CHECK(GROUP##_reduce_add(x) == sum), CHECK(GROUP##_reduce_min(x) == least);                                        \
    CHECK(GROUP##_scan_exclusive_add(x) == below), CHECK(GROUP##_scan_inclusive_max(x) == most_up_to);                 \
  }

kernel void together(global long *in, local int *given) {
  ulong wrong = 0;
  uint count = get_local_size(0) * get_local_size(1), own = get_local_linear_id(), first = get_group_id(0) * count;
  local int fixed[3];
  local long total;
  given[own] = own, fixed[own % 3] = 7, total = 0;
  COLLECTIVES(work_group, int, first, own, count) COLLECTIVES(work_group, ulong, first, own, count);
  COLLECTIVES(work_group, double, first, own, count);
  CHECK(work_group_broadcast((float)own, 2, 1) == get_local_size(0) + 2);
  CHECK(work_group_any(own == 4)), CHECK(!work_group_all(own != 4)), CHECK(work_group_all(own < count));
  CHECK((work_group_scan_exclusive_min((int)own) == INT_MAX) == (own == 0));
  atom_add(&total, (1L << 32) + own);
  barrier(CLK_LOCAL_MEM_FENCE);
  CHECK(given[count - 1 - own] == count - 1 - own && fixed[2] == 7);
  CHECK(total == ((long)count << 32) + count * (count - 1) / 2);

  uint lane = get_sub_group_local_id(), size = get_sub_group_size();
  COLLECTIVES(sub_group, int, first + own - lane, lane, size);
  COLLECTIVES(sub_group, ulong, first + own - lane, lane, size);
  CHECK(sub_group_reduce_add(1u) == size), CHECK(sub_group_broadcast(own, size - 1) == own - lane + size - 1);
  CHECK(sub_group_any(lane == 0)), CHECK(sub_group_ballot_bit_count(sub_group_ballot(lane & 1)) == size / 2);
  uint rotated = sub_group_rotate(lane, 1);
  CHECK(lane + 1 >= size || rotated == lane + 1);
  in[get_global_size(0) * get_global_size(1) + first + own] = wrong;
}

kernel void fields(global long *in) {
  ulong wrong = 0, x = in[0];
  uint start = get_global_id(0) % 9 * 8, count = min(64 - start, (uint)get_global_id(0) / 9 * 13);
  ulong mask = count ? ~0UL >> (64 - count) : 0, field = start < 64 ? x >> start & mask : 0;
  CHECK(bitfield_extract_unsigned(x, start, count) == field);
  CHECK(bitfield_extract_signed(x, start, count) == (long)(field | (field > mask / 2 ? ~mask : 0)));
  CHECK(bitfield_insert(x, ~field, start, count) == (start < 64 ? x ^ mask << start : x));
  char4 a = as_char4((int)in[get_global_id(0)]);
  uchar4 b = as_uchar4((int)x);
  int sum = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
  CHECK(dot(a, b) == sum), CHECK(dot_4x8packed_us_int(as_uint(b), as_uint(a)) == sum);
  CHECK(dot_acc_sat(a, b, INT_MAX) == add_sat(sum, INT_MAX)), CHECK(ctz(x << start % 64) >= start % 64);
  float3 v = (float3)(3, 4, 12) * (start & 8 ? 1e30f : 1e-30f);
  CHECK(fabs(normalize(v).z - 12.0f / 13) < 1e-6f && fabs(distance(v, -v) / v.x - 26.0f / 3) < 1e-5f);
  CHECK(fabs(native_exp10(native_log10(v.x)) / v.x - 1) < 1e-3f);
  CHECK(fabs(half_sin(1e4f + start) - sin(1e4f + start)) < 1e-3f);
  float y = 0.25f + start / 64.0f;
#define IS_NEAR(one, other) (fabs((one) - (other)) < 1e-3f)
#define LESSER(F, ...)                                                                                                   \
  CHECK(IS_NEAR(native_##F(__VA_ARGS__), F(__VA_ARGS__)) && IS_NEAR(half_##F(__VA_ARGS__), F(__VA_ARGS__)))
#define recip(x) (1 / (x))
  LESSER(sin, y), LESSER(cos, y), LESSER(tan, y), LESSER(exp, y), LESSER(exp2, y), LESSER(exp10, y), LESSER(log, y);
  LESSER(log2, y), LESSER(log10, y), LESSER(powr, y, 3.0f), LESSER(sqrt, y), LESSER(rsqrt, y), LESSER(recip, y);
  CHECK(native_divide(y, 2.0f) == y / 2 && isnan(nan(start)) && IS_NEAR(fast_length(fast_normalize((float2)y)), 1));
  in[get_global_size(0) + get_global_id(0)] = wrong;
}
