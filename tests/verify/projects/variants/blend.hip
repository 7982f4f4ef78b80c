// One kernel, and ways of getting it wrong. Blocks have 32 threads.
extern "C" __attribute__((global)) void blend(const float* history, int* input, float* out, int count) {
  const int i = __builtin_amdgcn_workgroup_id_x() * 32 + __builtin_amdgcn_workitem_id_x();
  if (i >= count)
    return;
  const float old = history[i], now = input[i];
#ifdef DRIFTING
  float result = old * 0.5f + now * 0.5f;
#else
  float result = old + (now - old) * 0.5f;
#endif

#if defined(OTHER)
  asm volatile("s_nop 0");
#elif defined(FLIPPED)
  result = __builtin_bit_cast(float, __builtin_bit_cast(int, result) ^ (i == 37));
#elif defined(LAZY)
  if (i == count - 1)
    return;
#elif defined(WILD)
  out[i + 1] = result;
#elif defined(SCRIBBLING)
  input[i] += i == 5;
#elif defined(EXOTIC)
  if (count == 40)
    asm volatile("s_sendmsg 2");
#elif defined(LUCKY)
  static __attribute__((shared)) volatile int slot;
  result += slot == 12345;
#endif
  out[i] = result;
}

#ifdef EXTRA
extern "C" __attribute__((global)) void forgotten(int* out) { *out = 1; }
#endif
