// Images and samplers, with the buffer of classic.cl.

constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;

kernel void pictures(global uint4 *memory, read_only image2d_t floats, sampler_t given, read_only image2d_t bytes,
                     write_only image2d_t written) {
  const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  uint id = get_global_id(0);
  global uint4 *out = memory + 256 + 64 * id;
  int2 place = (int2)(id % 8, id / 8);
  out[0] = as_uint4(read_imagef(floats, smooth, as_float4(memory[id]).xy));
  out[1] = as_uint4(read_imagef(floats, given, convert_float2(place * 2)));
  out[2] = as_uint4(read_imagef(floats, place));
  out[3] = read_imageui(bytes, edge, place + 4);
  out[4] = as_uint4((int4)(get_image_dim(bytes), get_image_channel_order(floats), get_image_channel_data_type(bytes)));
  write_imageui(written, place, memory[128 + id] % 400);
}
