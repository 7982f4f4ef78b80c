// Takes the path of module.hip's code object.
#include "expect.h"

#include <hip/hip_cooperative_groups.h>
#include <hip/hip_ext.h>

#include <cstring>
#include <vector>

const char* modulePath;

struct Mixed {
  char small;
  double large;
};

__global__ void sum(char a, Mixed b, short c, double* result) { *result = a + b.small + b.large + c; }

__global__ void __launch_bounds__(128) staged(int* values) {
  __shared__ int stage[4096];
  stage[threadIdx.x * 32] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = stage[values[0]];
}

__global__ void rotate(int* values, int rounds) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const unsigned i = grid.thread_rank();
  for (int round = 0; round < rounds; ++round) {
    const int next = values[(i + 1) % grid.size()];
    grid.sync();
    values[i] = next;
    grid.sync();
  }
}

__global__ void greet(int* length) {
  *length = printf("%s %05.1f %-3d|%*d %llx %c%%\n", "a string of more than seven words, so that it takes many calls",
                   2.5, -1, 4, 7, 1ULL << 40, 'z');
}
__global__ void countAloud() { printf("thread %d\n", int(blockIdx.x * blockDim.x + threadIdx.x)); }

void properties() {
  hipDeviceProp_t device;
  expect(hipGetDeviceProperties(&device, 1), hipErrorInvalidDevice);
  expect(hipGetDeviceProperties(&device, 0));
  std::printf("%s %d.%d: %d x %d lanes\n", device.gcnArchName, device.major, device.minor, device.multiProcessorCount,
              device.warpSize);
  expect(device.arch.hasDoubles && device.arch.has3dGrid && !device.arch.hasDynamicParallelism);
  for (const auto [attribute, expected] : {std::pair{hipDeviceAttributeWarpSize, device.warpSize},
                                           {hipDeviceAttributeMaxBlockDimZ, 1024},
                                           {hipDeviceAttributeClockRate, device.clockRate},
                                           {hipDeviceAttributeComputeCapabilityMinor, device.minor},
                                           {hipDeviceAttributeMultiprocessorCount, device.multiProcessorCount},
                                           {hipDeviceAttributeMaxSharedMemoryPerBlock, 65536},
                                           {hipDeviceAttributeCooperativeLaunch, device.cooperativeLaunch},
                                           {hipDeviceAttributeIsLargeBar, device.isLargeBar}}) {
    int value = -1;
    expect(hipDeviceGetAttribute(&value, attribute, 0));
    expect(value == expected);
  }
  expect(std::strcmp(hipGetErrorName(hipErrorNotMapped), "hipErrorNotMapped") == 0);
  expect(std::strcmp(hipGetErrorString(hipErrorOutOfMemory), "out of memory") == 0);
}

void arguments() {
  double* result = shared<double>();
  sum<<<1, 1>>>(1, {20, 0.5}, 300, result);
  expect(hipDeviceSynchronize());
  expect(*result == 321.5);
  expect(hipLaunchKernel(result, dim3(1), dim3(1), nullptr, 0, nullptr), hipErrorInvalidDeviceFunction);
}

void refusedLaunches() {
  int* values = shared<int>(128);
  staged<<<1, 1025>>>(values);
  expect(hipGetLastError(), hipErrorInvalidConfiguration);
  staged<<<0, 1>>>(values);
  expect(hipGetLastError(), hipErrorInvalidConfiguration);
  staged<<<1, 129>>>(values);
  expect(hipGetLastError(), hipErrorLaunchFailure);
  staged<<<1, 128, 49153>>>(values);
  expect(hipGetLastError(), hipErrorInvalidValue);
  staged<<<1, 128, 49152>>>(values);
  expect(hipDeviceSynchronize());
  expect(hipGetLastError());
}

void occupancy() {
  hipFuncAttributes attributes;
  expect(hipFuncGetAttributes(&attributes, reinterpret_cast<const void*>(staged)));
  expect(attributes.sharedSizeBytes == 16384 && attributes.maxThreadsPerBlock == 128 && attributes.numRegs > 0);

  hipDeviceProp_t device;
  expect(hipGetDeviceProperties(&device, 0));
  int blocks, grid, block;
  expect(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, staged, 128, 16384));
  expect(blocks == device.maxSharedMemoryPerMultiProcessor / 32768);
  expect(hipOccupancyMaxPotentialBlockSize(&grid, &block, sum, 0, 0));
  expect(block == 1024 && grid * block == device.multiProcessorCount * device.maxThreadsPerMultiProcessor);
}

void cooperation() {
  int *values = shared<int>(40 * 70), rounds = 3;
  values[2000] = 1;
  void* arguments[] = {&values, &rounds};
  expect(hipLaunchCooperativeKernel(rotate, 40, 70, arguments, 0, nullptr));
  expect(hipDeviceSynchronize());
  expect(values[1997] == 1 && values[2000] == 0);
  expect(hipLaunchCooperativeKernel(rotate, 100'000, 70, arguments, 0, nullptr), hipErrorCooperativeLaunchTooLarge);
}

void useModule(hipModule_t module) {
  hipFunction_t function;
  expect(hipModuleGetFunction(&function, module, "absent"), hipErrorNotFound);
  expect(hipModuleGetFunction(&function, module, "number"));
  struct {
    char step = 2;
    int* values = shared<int>(128);
  } packed;
  size_t size = sizeof packed;
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  expect(hipModuleLaunchKernel(function, 2, 1, 1, 64, 1, 1, 0, nullptr, nullptr, extra));

  void *offset, *separate[] = {&packed.step, &packed.values};
  expect(hipModuleGetGlobal(&offset, &size, module, "offset"));
  expect(hipMemsetD32(offset, 1000, 1));
  expect(hipExtModuleLaunchKernel(function, 70, 1, 1, 64, 1, 1, 0, nullptr, separate, nullptr));
  expect(hipModuleUnload(module));
  expect(hipDeviceSynchronize());
  expect(size == sizeof(int) && packed.values[69] == 1138 && packed.values[70] == 240);
  expect(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, separate, nullptr), hipErrorInvalidHandle);
}

void modules() {
  hipModule_t module;
  expect(hipModuleLoad(&module, "absent.hsaco"), hipErrorFileNotFound);
  expect(hipModuleLoad(&module, modulePath));
  useModule(module);

  std::vector<char> image(1 << 20);
  expect(hipModuleLoadData(&module, image.data()), hipErrorInvalidImage);
  expect(std::fread(image.data(), 1, image.size(), std::fopen(modulePath, "rb")) > 0);
  expect(hipModuleLoadData(&module, image.data()));
  image.assign(image.size(), 0);
  useModule(module);
}

void printing() {
  int* length = shared<int>();
  greet<<<1, 1>>>(length);
  expect(hipDeviceSynchronize());
  std::printf("that was %d bytes\n", *length);
  countAloud<<<3, 100>>>(); // The runtime waits for this at exit.
}

int main(int, char** argv) {
  modulePath = argv[1];
  for (auto test : {properties, arguments, refusedLaunches, occupancy, cooperation, modules, printing}) {
    test();
    (void)hipGetLastError();
  }
}
