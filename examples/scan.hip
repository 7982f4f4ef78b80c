// Prefix sums in one pass. Each block scans its own values, then waits for the total of the blocks before it.
#include "example.h"

// Shuffles reach this far on every target. On RDNA 2 and 3 they do not cross the middle of a wave of 64 lanes.
constexpr int teamSize = 32;

constexpr unsigned long long published = 1ULL << 32;

__device__ unsigned blockScan(unsigned value) {
  __shared__ unsigned teamTotals[32];
  const int lane = threadIdx.x % teamSize, team = threadIdx.x / teamSize;
  for (int distance = 1; distance < teamSize; distance *= 2) {
    const unsigned earlier = __shfl_up(value, distance, teamSize);
    if (lane >= distance)
      value += earlier;
  }
  if (lane == teamSize - 1)
    teamTotals[team] = value;
  __syncthreads();
  for (int earlier = 0; earlier < team; ++earlier)
    value += teamTotals[earlier];
  return value;
}

__global__ void scan(const unsigned* values, unsigned* sums, unsigned count, unsigned* nextTicket,
                     unsigned long long* totals) {
  // Tickets number the blocks in the order in which they start, so none waits for one that is not yet running.
  __shared__ unsigned ticket, before;
  if (threadIdx.x == 0)
    ticket = atomicAdd(nextTicket, 1);
  __syncthreads();

  const unsigned i = ticket * blockDim.x + threadIdx.x;
  const unsigned sum = blockScan(i < count ? values[i] : 0);
  if (threadIdx.x == blockDim.x - 1) {
    unsigned long long total = ticket == 0 ? published : 0;
    while (total < published)
      total = atomicOr(&totals[ticket - 1], 0);
    before = static_cast<unsigned>(total);
    atomicExch(&totals[ticket], published | (before + sum));
  }
  __syncthreads();
  if (i < count)
    sums[i] = before + sum;
}

int main() {
  const unsigned count = 50'001, blocks = blocksFor(count, 256);
  auto values = randomIntegers<unsigned>(count, 0, 1000);

  const DeviceArray<unsigned> deviceValues(values), sums(count), nextTicket(1);
  const DeviceArray<unsigned long long> totals(blocks);
  scan<<<blocks, 256>>>(deviceValues.data(), sums.data(), count, nextTicket.data(), totals.data());

  for (unsigned i = 1; i < count; ++i)
    values[i] += values[i - 1];
  expectEqual("scan", sums.download(), values);
}
