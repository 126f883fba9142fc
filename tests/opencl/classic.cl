// OpenCL C 1.2. The buffer starts with 1024 words of input: 512 floats of moderate size, and then any bits.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL FP_CONTRACT OFF

#define BEGIN                                                                                                          \
  size_t id = get_global_id(0);                                                                                        \
  global uint *out = memory + 1024 + 256 * id;                                                                         \
  float4 f = vload4(id, (global float *)memory), g = vload4(id + 32, (global float *)memory);                          \
  int4 a = vload4(id + 128, (global int *)memory), b = vload4(id + 160, (global int *)memory);                         \
  (void)f, (void)g, (void)a, (void)b
#define PUT(x) (*out++ = (uint)(x))
#define PUT_FLOAT(x) PUT(as_uint(x))
#define PUT4(x) (vstore4(as_uint4(x), 0, out), out += 4)

typedef struct {
  char tag;
  float3 place;
  short counts[3];
  double weight;
} Body;

typedef struct __attribute__((packed)) {
  char first;
  int second;
  short third;
} Packed;

typedef struct Link {
  struct Link *next;
  int value;
} Link;

constant Body bodies[] = {{1, (float3)(1, 2, 3), {4, 5, 6}, 7.5}, {-1, (float3)(8), {9}, -0.0}};
constant Packed packed[] = {{1, 2, 3}, {4, 5, 6}};
constant char *constant words[] = {"zero", "one", "two"};
constant short *constant counts = &bodies[0].counts[1];

__attribute__((noinline)) Body moved(Body body, int by) {
  body.counts[by & 1] += by;
  body.place += by;
  return body;
}

kernel void data(global uint *memory, Body given, local int *shared) {
  BEGIN;
  Body copy = moved(given, id), other = moved(bodies[id & 1], 3), cleared = {0};
  PUT(copy.counts[0] + copy.counts[1] + given.counts[0] + given.counts[1] + cleared.counts[id % 3]);
  PUT_FLOAT(copy.place.y + other.place.z + (float)other.weight);
  PUT(packed[id & 1].second + packed[id & 1].third + words[id % 3][2] + counts[id & 1]);

  Link links[4];
  for (int index = 0; index < 4; index++) {
    links[index] = (Link){index < 3 ? &links[index + 1] : 0, index * id};
  }
  for (Link *link = &links[id & 3]; link; link = link->next) {
    PUT(link->value);
  }
  switch ((long)a.x >> 29) {
  case -4:
  case 1:
    PUT(1);
    break;
  case 0x100000000L:
    PUT(2);
  default:
    PUT(3);
  }

  local float4 staged[8];
  event_t event = async_work_group_copy(staged, (global float4 *)memory, 8, 0);
  event = async_work_group_strided_copy(shared + 8, (global int *)memory, 8, 3, event);
  wait_group_events(1, &event);
  shared[get_local_id(0)] = a.x;
  barrier(CLK_LOCAL_MEM_FENCE);
  PUT(shared[7 - get_local_id(0)] + shared[8 + get_local_id(0)]);
  PUT4(staged[get_local_id(0)]);
  for (uint axis = 0; axis < 3 + (id & 1); axis++) {
    PUT(get_global_id(axis) + 16 * get_group_id(axis) + 256 * get_local_size(axis) + 4096 * get_num_groups(axis));
  }
  PUT(get_work_dim() + get_global_size(0) + get_global_offset(0));
}

kernel void numbers(global uint *memory) {
  BEGIN;
  uint4 u = as_uint4(a), v = as_uint4(b);
  float4 whole;
  int4 exponent;
  PUT4(sin(f) + fmax(g, f.x) + mix(f, g, 0.25f) + step(f.y, g) + clamp(f, -1.0f, 1.0f) + max(f, g) + min(f, 0.5f));
  PUT4(fract(f, &whole) + frexp(g, &exponent) + ldexp(f, a.x & 7) + smoothstep(-9.0f, 9.0f, g) + cross(f, g));
  PUT4(whole + convert_float4(exponent));
  PUT_FLOAT(dot(f, g) + dot(f.x, g.x) + length(f.xyz) + (float)sqrt(fabs((double)f.x)));
  PUT4(max(a, b) ^ as_int4(max(u, v)) ^ mul_hi(a, b) ^ as_int4(mul_hi(u, v)) ^ clamp(a, -5, 1 << 20) ^ rotate(a, b));
  PUT4(abs_diff(a, b) + abs(a) + hadd(u, v) + as_uint4(add_sat(a, b) ^ clz(a >> 9) ^ popcount(b)) + sub_sat(u, v));
  PUT4(upsample(as_short4(a.xy), as_ushort4(b.xy)) ^ mul24(a >> 9, b >> 9));
  PUT4(isless(f, g) + 2 * isnan(as_float4(a)) + 4 * signbit(f) + 8 * isnotequal(f, g) + 16 * islessgreater(f, g));
  PUT(isless(f.x, g.x) + 2 * any(a) + 4 * all(b) + 8 * any(a.x) + 16 * isfinite(f.x) + 32 * signbit((double2)f.x).x);
  PUT4(select(f, g, a) + bitselect(f, -f, as_float4(a & INT_MIN)) + shuffle2(f, g, u) + shuffle(f.xy, v));
  PUT4(convert_int4_rte(f) + convert_int4_rtp(g) * 256 + convert_int4_rtn(f) * 65536 + convert_int4(g));
  PUT4(convert_int4_sat(f * 1e8f) ^ convert_int4(convert_uchar4_sat_rte(g)));
  PUT4(convert_int4(convert_short4_sat(a >> 15)));
  PUT4(convert_uint4_sat(a) + convert_uint4(convert_char4_sat(u >> 24)) + as_uint4(convert_int4_sat(v)));
  PUT4(convert_ulong2_sat(as_char2((short)a.x)) + as_ulong2(convert_long2(u.xy) ^ convert_long2(a.xy)));
  PUT4(as_int4(convert_float4_rtz(a)) ^ as_int4(convert_float4_rtp(v)));
  PUT_FLOAT(convert_float_rtn(f.x / 3.0));
  vstore_half4_rtz(f, 0, (global half *)out);
  vstore_half(g.x, 4, (global half *)out);
  vstorea_half2_rtp(g.zw, 3, (global half *)out);
  float4 halves = vload_half4(0, (global half *)out) + vload_half(4, (global half *)out);
  out += 4;
  PUT4(halves);
  vstore3(vload3(id, (global short *)memory), 1, (global short *)out);
}

// Without a barrier, the runtime does not inline this body at -O0.
kernel void unshared(global uint *memory) {
  BEGIN;
  local float wholes[8];
  PUT_FLOAT(modf(f.x, &wholes[get_local_id(0)]));
  PUT_FLOAT(wholes[get_local_id(0)]);
}

kernel void counters(global uint *memory) {
  BEGIN;
  local int total;
  global int *counters = (global int *)memory + 8000;
  total = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  atomic_add(&total, a.x & 255), atomic_inc(counters), atomic_dec(counters + 1), atomic_sub(counters + 2, a.y & 255);
  atomic_min(counters + 3, a.x), atomic_min(memory + 8004, a.x), atomic_max(counters + 5, a.x);
  atomic_max(memory + 8006, a.x), atomic_xor(counters + 7, a.x), atom_add((global long *)(counters + 8), (long)a.x);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  PUT(total);
  out[0] = 5, out[2] = 0;
  out[1] = atomic_cmpxchg(out, 4 + (id & 1), 9);
  out[3] = as_uint(atomic_xchg((global float *)out + 2, f.x));
  if (id == 3) {
    printf("%d %s %.3f %v4hlx %c %ld\n", a.x, "text", f.x, as_uint4(b), 'c', (long)b.x * 1000);
  }
}
