// Prints the seconds of one small launch among 10,000: first queued back to back, then waited for one by one.
#include "timing.h"

__global__ void increment(int* values) { ++values[threadIdx.x]; }

int main() {
  const int launches = 10'000;
  const DeviceArray<int> values(64);
  for (const bool waits : {false, true}) {
    const double seconds = secondsOf([&] {
      for (int i = 0; i < launches; ++i) {
        increment<<<1, 64>>>(values.data());
        if (waits)
          check(hipDeviceSynchronize());
      }
    });
    std::printf("%g\n", seconds / launches);
  }
  return values.download() == std::vector<int>(64, 2 * launches) ? 0 : 1;
}
