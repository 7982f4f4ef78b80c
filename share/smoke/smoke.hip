// Like every file here, this computes 5 * i + 1 in 64 threads for `drywave toolchain check`, which compares the
// results. A program writes them to the file that its argument names. The hypotenuse comes from the device libraries.
#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void smoke(unsigned* results) {
  const unsigned i = threadIdx.x;
  results[i] = static_cast<unsigned>(hypotf(3.0F * i, 4.0F * i) + 1.5F);
}

int main(int /*argc*/, char** argv) {
  unsigned results[64], *onDevice = nullptr;
  hipError_t status = hipMalloc(&onDevice, sizeof results);
  if (status == hipSuccess) {
    smoke<<<1, 64>>>(onDevice);
    status = hipMemcpy(results, onDevice, sizeof results, hipMemcpyDeviceToHost);
  }
  if (status != hipSuccess) {
    std::fprintf(stderr, "%s\n", hipGetErrorString(status));
    return 1;
  }
  std::FILE* file = std::fopen(argv[1], "wb");
  return file == nullptr || std::fwrite(results, sizeof results, 1, file) != 1 || std::fclose(file) != 0;
}
