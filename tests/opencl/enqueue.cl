// What OpenCL C 2.0 has and the tests' runtime lacks: pipes, and kernels that enqueue blocks.

typedef struct {
  int counts[10];
  float3 place;
} Packet;

kernel void pipes(read_only pipe int in, write_only pipe Packet out, global Packet *packet) {
  int count;
  read_pipe(in, &count);
  reserve_id_t reserved = reserve_write_pipe(out, count + get_pipe_num_packets(in) + get_pipe_max_packets(out));
  if (is_valid_reserve_id(reserved)) {
    write_pipe(out, reserved, 0, packet);
    commit_write_pipe(out, reserved);
  }
  reserved = work_group_reserve_read_pipe(in, 1);
  sub_group_commit_read_pipe(in, reserved);
}

kernel void blocks(global int *out, queue_t queue) {
  size_t sizes[2] = {4, 8};
  ndrange_t line = ndrange_1D(4), plane = ndrange_2D(sizes, sizes);
  clk_event_t done, start = create_user_event();
  void (^write)(void) = ^{ out[2] = 1; };
  write();
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, line, write);
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, plane, ^(local void *scratch){}, 16u);
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, line, 0, 0, 0, ^{});
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, plane, 1, &start, &done,
                 ^(local void *a, local void *b) { out[1] = 2; }, 4u, 8u);
  out[0] = get_kernel_work_group_size(write) + get_kernel_preferred_work_group_size_multiple(write) +
           get_kernel_sub_group_count_for_ndrange(line, write) + get_kernel_max_sub_group_size_for_ndrange(line, write);
  release_event(done);
}
