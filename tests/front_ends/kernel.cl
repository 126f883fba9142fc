// Address spaces, vectors, images and barriers, as clang emits them for each GPU target.

typedef struct { float4 color; uchar3 weights; } Sample;
constant sampler_t nearest = CLK_FILTER_NEAREST;

kernel __attribute__((reqd_work_group_size(16, 4, 1)))
void gather(read_only image2d_t image, global Sample *out, volatile global int *count, Sample bias) {
  local float4 tile[4][16];
  size_t x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = read_imagef(image, nearest, (int2)(get_global_id(0), get_global_id(1)));
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int row = 0; row < 4; row++) bias.color += tile[row][x].wzyx;
  out[atomic_inc(count)] = bias;
}
