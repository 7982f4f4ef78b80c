// Attention within windows of 32 tokens, with a learned bias for each distance between two of them:
//
//     out = softmax(q k' / sqrt(16) + bias) v
//
// q, k, v and out hold 16 floats for each token, and bias holds 63. Launch one block of 32 threads for each window.
// A lane keeps one token's key and value in registers, and the wave goes through the window's queries together.
#include "lane_exchange.h"

constexpr int windowSize = waveSize;
constexpr int headSize = 16;
constexpr float scoreScale = 0.25f;

__attribute__((device)) static float sumOfLanes(float value) {
  return reduce(value, [](float a, float b) { return a + b; });
}

/// This lane's share of the softmax over all lanes' scores.
__attribute__((device)) static float softmax(float score) {
#ifdef BOUNDED
  // Scores that are kept within a bound cannot overflow, which saves the search for the largest.
  constexpr float log2OfE = 1.44269504f;
  const float weight = __builtin_amdgcn_exp2f(__builtin_amdgcn_fmed3f(score, -SCORE_BOUND, SCORE_BOUND) * log2OfE);
  return weight * __builtin_amdgcn_rcpf(sumOfLanes(weight));
#else
  const float weight = __builtin_expf(score - reduce(score, [](float a, float b) { return __builtin_fmaxf(a, b); }));
  return weight / sumOfLanes(weight);
#endif
}

extern "C" __attribute__((global, amdgpu_flat_work_group_size(windowSize, windowSize))) void
window_attention(const float* q, const float* k, const float* v, const float* bias, float* out) {
  const int lane = __builtin_amdgcn_workitem_id_x();
  const long firstToken = long(__builtin_amdgcn_workgroup_id_x()) * windowSize;

  float key[headSize], value[headSize];
  for (int i = 0; i < headSize; ++i) {
    key[i] = k[(firstToken + lane) * headSize + i];
    value[i] = v[(firstToken + lane) * headSize + i];
  }

  for (int query = 0; query < windowSize; ++query) {
    const long row = (firstToken + query) * headSize;
    float product = 0;
    for (int i = 0; i < headSize; ++i)
      product = __builtin_fmaf(q[row + i], key[i], product);
    const float share = softmax(product * scoreScale + bias[query - lane + windowSize - 1]);

    float result = 0;
#pragma unroll
    for (int i = 0; i < headSize; ++i) {
      const float sum = sumOfLanes(share * value[i]);
      result = lane == i ? sum : result;
    }
    if (lane < headSize)
      out[row + lane] = result;
  }
}
