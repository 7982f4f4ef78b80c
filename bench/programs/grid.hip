// Launches the given number of blocks over one buffer. Prints the seconds, then the peak memory beyond the buffer.
#include "timing.h"

#include <sys/resource.h>

constexpr unsigned count = 1 << 24;

__global__ void countOnes(const unsigned* values, unsigned* ones) {
  const int found = __syncthreads_count(values[(blockIdx.x * blockDim.x + threadIdx.x) % count] == 1);
  if (threadIdx.x == 0)
    atomicAdd(ones, found);
}

int main(int, char** argv) {
  const unsigned blocks = std::atoi(argv[1]);
  unsigned* values = nullptr;
  check(hipMalloc(&values, count * sizeof *values));
  check(hipMemsetD32(values, 1, count));
  const DeviceArray<unsigned> ones(1);

  countOnes<<<1, 256>>>(values, ones.data());
  check(hipDeviceSynchronize());
  const double seconds = secondsOf([&] { countOnes<<<blocks, 256>>>(values, ones.data()); });

  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%g %g\n", seconds, 1024.0 * usage.ru_maxrss - count * sizeof *values);
  return ones.download()[0] == (blocks + 1) * 256 ? 0 : 1;
}
