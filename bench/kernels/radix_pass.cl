enum { Block = 128, PerThread = 8, Digits = 16 };

// The scatter step of a stable radix sort on four bits. `starts` says where each workgroup's keys of each digit go.
kernel void radix_pass(global const uint* keys, global const uint* starts, global uint* sorted, int shift) {
  local uint counts[Digits * Block], totals[Block];
  const int thread = get_local_id(0), group = get_group_id(0);

  uint own[PerThread];
  for (int digit = 0; digit < Digits; ++digit)
    counts[digit * Block + thread] = 0;
  for (int i = 0; i < PerThread; ++i) {
    own[i] = keys[(group * Block + thread) * PerThread + i];
    ++counts[(own[i] >> shift) % Digits * Block + thread];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // Turn the counts into ranks: each thread sums a run of them, and the workgroup scans those sums.
  uint total = 0;
  for (int i = 0; i < Digits; ++i)
    total += counts[thread * Digits + i];
  totals[thread] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = 1; distance < Block; distance *= 2) {
    const uint earlier = thread >= distance ? totals[thread - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    totals[thread] += earlier;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  uint rank = totals[thread] - total;
  for (int i = 0; i < Digits; ++i) {
    const uint count = counts[thread * Digits + i];
    counts[thread * Digits + i] = rank;
    rank += count;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (thread < Digits)
    totals[thread] = starts[group * Digits + thread] - counts[thread * Block];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < PerThread; ++i) {
    const uint digit = (own[i] >> shift) % Digits;
    sorted[totals[digit] + counts[digit * Block + thread]++] = own[i];
  }
}
