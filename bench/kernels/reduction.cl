enum { Block = 256, PerThread = 8 };

// Leaves one sum for each workgroup.
kernel void reduction(global const float* values, global float* sums) {
  local float partial[Block];
  const int thread = get_local_id(0), first = get_group_id(0) * Block * PerThread;

  float sum = 0;
  for (int i = 0; i < PerThread; ++i)
    sum += values[first + i * Block + thread];
  partial[thread] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int distance = Block / 2; distance > 0; distance /= 2) {
    if (thread < distance)
      partial[thread] += partial[thread + distance];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (thread == 0)
    sums[get_group_id(0)] = partial[0];
}
