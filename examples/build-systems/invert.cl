float saturated(float value);

kernel void invert(global float *pixels) {
  pixels[get_global_id(0)] = saturated(1.0f - pixels[get_global_id(0)]);
}
