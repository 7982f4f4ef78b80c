enum { Bins = 256 };

// A workgroup has a thread for each bin.
kernel void histogram(global const uchar* bytes, global uint* counts, int perThread) {
  local uint groupCounts[Bins];
  const int thread = get_local_id(0), first = get_group_id(0) * Bins * perThread;

  groupCounts[thread] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < perThread; ++i)
    atomic_inc(&groupCounts[bytes[first + i * Bins + thread]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&counts[thread], groupCounts[thread]);
}
