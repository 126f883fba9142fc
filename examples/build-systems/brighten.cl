float saturated(float value);

kernel void brighten(global float *pixels) {
  pixels[get_global_id(0)] = saturated(pixels[get_global_id(0)] * 2.0f);
}
