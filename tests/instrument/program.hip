// Runs a kernel of its own, and then `kernel` of each module that it is given: the first by its path, the others from
// memory. With unused.hip, it is two binaries.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <fstream>
#include <sstream>

__device__ unsigned factor;
__global__ void scale(unsigned* out) { out[threadIdx.x] = factor * threadIdx.x; }

static void print(const unsigned* data) {
  unsigned value = 0;
  if (hipMemcpy(&value, data + 5, sizeof value, hipMemcpyDeviceToHost) == hipSuccess)
    std::printf("%u\n", value);
}

int main(int count, char** arguments) {
  unsigned *data = nullptr, seed = 10;
  if (hipMalloc(&data, 64 * sizeof(unsigned)) != hipSuccess ||
      hipMemcpyToSymbol(HIP_SYMBOL(factor), &seed, sizeof seed) != hipSuccess)
    return 1;
  scale<<<1, 64>>>(data);
  print(data);
  for (int index = 1; index < count; ++index) {
    std::stringstream image;
    image << std::ifstream(arguments[index]).rdbuf();
    hipModule_t module;
    hipFunction_t kernel;
    void* parameters[] = {&data, &seed};
    if ((index == 1 ? hipModuleLoad(&module, arguments[index]) : hipModuleLoadData(&module, image.str().data())) !=
            hipSuccess ||
        hipModuleGetFunction(&kernel, module, "kernel") != hipSuccess ||
        hipModuleLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, nullptr, parameters, nullptr) != hipSuccess)
      return 1;
    print(data);
    (void)hipModuleUnload(module);
  }
}
