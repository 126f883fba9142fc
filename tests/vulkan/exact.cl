// Results that OpenCL fixes to the bit. The buffer starts with 256 integers and 256 doubles, and then has 512 results
// of 64 bits for each work-item.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define BEGIN                                                                                                          \
  size_t id = get_global_id(0);                                                                                        \
  global ulong *out = memory + 512 + 512 * id;                                                                         \
  ulong p = memory[id % 16], q = memory[id / 16 + id % 3 * 16], r = memory[id + 100];                                  \
  double d = as_double(memory[256 + id]);                                                                              \
  (void)p, (void)q, (void)r, (void)d
#define PUT(x) (*out++ = (ulong)(x))

// The high bits of each number, where the edge cases are.
#define INTEGERS(T, BITS)                                                                                              \
  {                                                                                                                    \
    T a = p >> (64 - BITS), b = q >> (64 - BITS), c = r;                                                               \
    PUT(abs(a)), PUT(abs_diff(a, b)), PUT(add_sat(a, b)), PUT(sub_sat(a, b)), PUT(hadd(a, b)), PUT(rhadd(a, b));       \
    PUT(clamp(c, min(a, b), max(a, b))), PUT(mul_hi(a, b)), PUT(mad_hi(a, b, c)), PUT(mad_sat(a, b, c));               \
    PUT(clz(a)), PUT(clz((T)(c >> (q & 7)))), PUT(popcount(c)), PUT(rotate(c, b)), PUT(bitselect(a, b, c));            \
    PUT(select(a, b, c)), PUT(c % (T)(b / 2 | 2)), PUT(c / (T)(b / 2 | 2));                                            \
    T##8 wide = mad_sat((T##8)(a, b, c, a, c, c, b, 1), (T##8)(b), (T##8)(c));                                         \
    T##16 both = select((T##16)(wide, wide.s76543210), (T##16)(a), (T##16)(wide, (T##8)(c)));                          \
    PUT(both.s1 ^ both.s6 ^ both.sb), PUT(shuffle(both, as_u##BITS((T##2)(c, a))).y);                                  \
  }
#define as_u8 as_uchar2
#define as_u16 as_ushort2
#define as_u32 as_uint2
#define as_u64 as_ulong2

kernel void integers(global ulong *memory) {
  BEGIN;
  INTEGERS(char, 8) INTEGERS(uchar, 8) INTEGERS(short, 16) INTEGERS(ushort, 16);
  INTEGERS(int, 32) INTEGERS(uint, 32) INTEGERS(long, 64) INTEGERS(ulong, 64);
  PUT(upsample((int)p, (uint)q)), PUT(upsample((char)p, (uchar)q)), PUT(mad24((int)p >> 8, (int)q >> 20, (int)r));
}

#define MODES(F, ...) F(rte, __VA_ARGS__) F(rtz, __VA_ARGS__) F(rtp, __VA_ARGS__) F(rtn, __VA_ARGS__)
#define TO_INTEGER(MODE, T) PUT(convert_##T##_sat_##MODE(d)), PUT(convert_##T##_sat_##MODE((float)d));
#define TO_FLOAT(MODE, x) PUT(as_uint(convert_float_##MODE(x))), PUT(as_ulong(convert_double_##MODE(x)));
#define TO_HALF(MODE, x) *out = 0, vstore_half_##MODE(x, 0, (global half *)out++);

kernel void conversions(global ulong *memory) {
  BEGIN;
  MODES(TO_INTEGER, char) MODES(TO_INTEGER, ushort) MODES(TO_INTEGER, int) MODES(TO_INTEGER, uint);
  MODES(TO_INTEGER, long) MODES(TO_INTEGER, ulong);
  MODES(TO_FLOAT, (int)r) MODES(TO_FLOAT, (uint)r) MODES(TO_FLOAT, (long)r) MODES(TO_FLOAT, r) MODES(TO_FLOAT, (long)p);
  MODES(TO_FLOAT, p) MODES(TO_HALF, d) MODES(TO_HALF, (float)d) MODES(TO_HALF, (float)d / 0x1p20f);
  PUT(as_uint((float)r)), PUT(as_uint((float)(long)r)), PUT(as_ulong((double)r)), PUT(as_ulong((double)(long)r));
  ushort bits = r & (id & 1 ? 0xfbff : 0x83ff);
  PUT(as_uint(vload_half(0, (half *)&bits)));
  PUT(as_ulong(trunc(d))), PUT(as_ulong(rint(d))), PUT(as_ulong(round(d))), PUT(isnormal(d) + 2 * isfinite(d));
}

typedef struct __attribute__((packed)) {
  char first;
  long second;
  short third;
  float fourth;
  char4 fifth;
} Packed;

typedef struct {
  char bytes[70];
} Odd;

typedef union {
  ulong whole;
  short halves[4];
  uchar bytes[8];
  float2 floats;
} Views;

#define SCATTER(NAME, SPACE)                                                                                           \
  __attribute__((noinline)) ulong NAME(SPACE Packed *packed, ulong p, ulong r) {                                       \
    packed[0] = packed[1] = (Packed){p, r, p >> 48, 1.5f, as_char4((int)r)};                                           \
    packed[r & 1].second += p, packed[r >> 1 & 1].fifth.z = 9, packed[1].fourth *= 3;                                  \
    SPACE uchar *bytes = (SPACE uchar *)packed;                                                                        \
    bytes[r % 9] ^= 0x55;                                                                                              \
    vstore3(vload3(1, bytes + r % 5), 0, bytes + 19);                                                                  \
    return packed[0].second ^ packed[1].second * 3 ^ packed[1].third ^ as_uint(packed[0].fifth) ^ bytes[20] << 9;      \
  }
SCATTER(in_private, private) SCATTER(in_local, local) SCATTER(in_global, global)
#if __OPENCL_C_VERSION__ >= 200
SCATTER(anywhere, )
#endif

__attribute__((noinline)) int changed(Odd odd, int place) {
  int __attribute__((aligned(256))) far[3] = {1, 2, 3};
  odd.bytes[place % 70] += far[place % 3];
  return odd.bytes[place % 70] + odd.bytes[69] + (size_t)far % 256;
}

kernel void places(global ulong *memory) {
  BEGIN;
  size_t own = get_local_id(0);
  local Packed shared[16][2];
  local uchar neighbours[16];
  local short flag;
  Packed mine[2];
  PUT(in_private(mine, p, r)), PUT(in_local(shared[own], p, r));
  global Packed *spare = (global Packed *)(out + 400);
  PUT(in_global(spare, p, r));
#if __OPENCL_C_VERSION__ >= 200
  PUT(anywhere(id % 3 == 0 ? (Packed *)mine : id % 3 == 1 ? (Packed *)shared[own] : (Packed *)spare, q, r));
#endif
  neighbours[own] = r, flag = 0x1234;
  barrier(CLK_LOCAL_MEM_FENCE);
  PUT(neighbours[15 - own] + 256 * neighbours[(own + 1) % 16] + 65536 * flag);

  Views views = {r};
  views.halves[id & 3] = p, views.bytes[id & 7] += 1;
  PUT(views.whole), PUT(as_uint(views.floats.y));
  Odd odd;
  for (int index = 0; index < 70; index++) {
    odd.bytes[index] = index * r;
  }
  PUT(changed(odd, id)), PUT(odd.bytes[id % 70]);
  size_t address = (size_t)&odd.bytes[40];
  PUT(*(char *)(address - id % 40)), PUT(&odd.bytes[id % 70] - odd.bytes);
}
