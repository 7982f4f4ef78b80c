enum { Block = 256 };

// A workgroup for each row.
kernel void softmax(global const float* in, global float* out, int columns) {
  local float largest[Block], sums[Block];
  const int thread = get_local_id(0), first = get_group_id(0) * columns;

  float most = -INFINITY;
  for (int i = thread; i < columns; i += Block)
    most = fmax(most, in[first + i]);
  largest[thread] = most;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = Block / 2; distance > 0; distance /= 2) {
    if (thread < distance)
      largest[thread] = fmax(largest[thread], largest[thread + distance]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  float sum = 0;
  for (int i = thread; i < columns; i += Block) {
    const float power = exp(in[first + i] - largest[0]);
    out[first + i] = power;
    sum += power;
  }
  sums[thread] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = Block / 2; distance > 0; distance /= 2) {
    if (thread < distance)
      sums[thread] += sums[thread + distance];
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  const float scale = 1 / sums[0];
  for (int i = thread; i < columns; i += Block)
    out[first + i] *= scale;
}
