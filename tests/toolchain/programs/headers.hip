// Uses the parts of HIP's headers and device libraries that drywave has to mend, and checks what they compute.
#include <hip/hip_bfloat16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdio>
#include <vector>

namespace cg = cooperative_groups;

constexpr int threads = 128, blocks = 3;

struct Results {
  float reciprocal, reciprocalPair, halfProduct, brainSum, hypotenuse, dot, floatSum;
  double power;
  unsigned up, down, votes, integerDot, otherDots, waveSize, waveSum, tileSum, oddLanes, evenThreads, seenAfterSync;
  unsigned written[blocks];
};

__global__ void arithmetic(Results* results, float four) {
  const __half half = __float2half(four);
  results->reciprocal = __half2float(hrcp(half));
  results->reciprocalPair = __high2float(h2rcp(__floats2half2_rn(1, 2 * four)));
  results->halfProduct = __low2float(__hfma2(__half2half2(half), __half2half2(hsqrt(half)), __float2half2_rn(1)));
  results->dot = amd_mixed_dot(__half2half2(half), __floats2half2_rn(1, 2), 1, false);
  results->brainSum = hip_bfloat16(four) + hip_bfloat16(0.5f);
  results->hypotenuse = std::max(hypotf(3, four), sinf(four) + expf(-four) + sqrtf(four));
  results->power = std::pow(double(four), 1.5);
  results->integerDot = amd_mixed_dot(char4(1, 2, 3, -4), char4(5, 6, 7, four), 0, false);
  results->otherDots = amd_mixed_dot(short2(-3, four), short2(2, 100), 0, false) +
                       amd_mixed_dot(ushort2(65535, four), ushort2(65535, 65535), 7U, true) % 10 +
                       amd_mixed_dot(0xf1, 0x30 + int(four), 0, false) +
                       amd_mixed_dot(uchar4(200, 0, 0, 1), uchar4(2, 0, 0, four), 0U, false);
  assert(four == 4);
  printf("four is %g\n", four);
}

__global__ void together(Results* results) {
  atomicInc(&results->up, 99);
  atomicDec(&results->down, 99);
  atomicAdd(&results->floatSum, 0.5f);
  __threadfence();

  unsigned waveSum = 1;
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    waveSum += __shfl_xor(waveSum, distance);
  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  unsigned tileSum = tile.thread_rank();
  for (int distance = 8; distance > 0; distance /= 2)
    tileSum += tile.shfl_down(tileSum, distance);
  const unsigned evenThreads = __syncthreads_count(threadIdx.x % 2 == 0);
  const unsigned votes = __any(threadIdx.x % 8 == 5) + 2 * __all(threadIdx.x % 8 != 5) +
                         4 * __syncthreads_or(threadIdx.x == 99) + 8 * __syncthreads_and(threadIdx.x != 99);
  const cg::thread_group group = cg::this_thread_block();
  group.sync();

  if (threadIdx.x % 2 == 1)
    atomicMax(&results->oddLanes, cg::coalesced_threads().size());
  if (threadIdx.x == 0) {
    results->waveSize = __builtin_amdgcn_wavefrontsize();
    results->votes = votes;
    results->waveSum = waveSum;
    results->tileSum = tileSum;
    results->evenThreads = evenThreads;
  }
}

__global__ void acrossTheGrid(Results* results) {
  for (unsigned round = 1; round <= 2; ++round) {
    if (threadIdx.x == threads - 1)
      results->written[blockIdx.x] = round;
    cg::this_grid().sync();
    if (threadIdx.x == 0)
      atomicAdd(&results->seenAfterSync, results->written[(blockIdx.x + 1) % blocks]);
    cg::this_grid().sync();
  }
}

int main() {
  Results* results = nullptr;
  Results got{};
  void* arguments[] = {&results};
  if (hipMalloc(&results, sizeof got) != hipSuccess || hipMemset(results, 0, sizeof got) != hipSuccess)
    return 1;
  arithmetic<<<1, 1>>>(results, 4);
  together<<<1, threads>>>(results);
  if (hipLaunchCooperativeKernel(acrossTheGrid, blocks, threads, arguments, 0, nullptr) != hipSuccess ||
      hipMemcpy(&got, results, sizeof got, hipMemcpyDeviceToHost) != hipSuccess)
    return 1;

  const std::vector<std::pair<double, double>> checks{
      {got.reciprocal, 0.25}, {got.reciprocalPair, 0.125},
      {got.halfProduct, 9},   {got.dot, 13},
      {got.brainSum, 4.5},    {got.hypotenuse, 5},
      {got.power, 8},         {got.up, 28},
      {got.down, 72},         {got.floatSum, 64},
      {got.tileSum, 120},     {got.waveSum, got.waveSize},
      {got.evenThreads, 64},  {got.oddLanes, got.waveSize / 2},
      {got.seenAfterSync, 9}, {got.votes, 5},
      {got.integerDot, 22},   {got.otherDots, 394 + 5 + 1 + 404},
  };
  for (size_t i = 0; i < checks.size(); ++i)
    if (!(std::abs(checks[i].first - checks[i].second) < 1e-5))
      std::printf("check %zu: got %g, expected %g\n", i, checks[i].first, checks[i].second);
  std::printf("wave%u\n", got.waveSize);
}
