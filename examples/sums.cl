// Each work-group sums the sines of its inputs.
kernel void sums(global const float *angles, global float *totals) {
  local float sines[4];
  sines[get_local_id(0)] = sinpi(angles[get_global_id(0)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    totals[get_group_id(0)] = sines[0] + sines[1] + sines[2] + sines[3];
  }
}
