#include "expect.h"

#include <cstring>
#include <vector>

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int factor;
__managed__ int counter = 40;

__global__ void scaleTable() { table[threadIdx.x] *= factor; }
__global__ void count() { atomicAdd(&counter, 1); }
__global__ void increment(int* values) { ++values[threadIdx.x]; }

bool isLoaded(const char* library) {
  FILE* maps = std::fopen("/proc/self/maps", "r");
  bool found = false;
  for (char line[4096]; std::fgets(line, sizeof line, maps) != nullptr;)
    found |= std::strstr(line, library) != nullptr;
  std::fclose(maps);
  return found;
}

void registrationLoadsNothing() {
  expect(counter++ == 40);
  expect(!isLoaded("libdrywave-hip") && !isLoaded("libLLVM"));
  expect(hipInit(0));
  expect(isLoaded("libdrywave-hip"));
}

void allocation() {
  size_t before, during, after, total;
  expect(hipMemGetInfo(&before, &total));
  char* bytes = nullptr;
  expect(hipMalloc(&bytes, 1000));
  expect(reinterpret_cast<size_t>(bytes) % 256 == 0);
  expect(hipMemGetInfo(&during, &total));

  void* start;
  size_t size;
  expect(hipMemGetAddressRange(&start, &size, bytes + 999));
  expect(start == bytes && size == 1000);
  expect(hipFree(bytes + 1), hipErrorInvalidValue);
  expect(hipHostFree(bytes), hipErrorInvalidValue);
  expect(hipFree(bytes));
  expect(hipMemGetInfo(&after, &total));
  expect(during == before - 1000 && after == before);

  expect(hipFree(bytes), hipErrorInvalidValue);
  expect(hipMemcpy(&size, bytes, 1, hipMemcpyDefault), hipErrorInvalidValue);
  expect(hipFree(nullptr));
  expect(hipMalloc(&bytes, total + 1), hipErrorOutOfMemory);
  expect(hipMalloc(&bytes, 0));
  expect(bytes == nullptr);
  expect(hipMalloc(static_cast<void**>(nullptr), 1), hipErrorInvalidValue);
}

void copiesAndFills() {
  unsigned char *first, *second, result[8];
  expect(hipMalloc(&first, 8));
  expect(hipMallocAsync(reinterpret_cast<void**>(&second), 8, nullptr));
  expect(hipMemsetD32(first, 0x04030201, 2));
  expect(hipMemsetD16Async(first + 2, 0x0605, 2, nullptr));
  expect(hipMemset(first + 7, 0x109, 1));
  expect(hipMemcpyDtoDAsync(second, first, 8, nullptr));
  expect(hipMemcpyAsync(result, second, 8, hipMemcpyDeviceToHost, nullptr));
  expect(std::memcmp(result, "\1\2\5\6\5\6\3\11", 8) == 0);

  expect(hipMemset(first + 1, 0, 8), hipErrorInvalidValue);
  expect(hipMemset(result, 0, 8), hipErrorInvalidValue);
  expect(hipMemcpy(first + 1, result, 8, hipMemcpyHostToDevice), hipErrorInvalidValue);
  expect(hipMemcpy(result, result + 4, 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  expect(hipMemcpy(first, result, 8, static_cast<hipMemcpyKind>(7)), hipErrorInvalidMemcpyDirection);
  expect(hipFreeAsync(second, nullptr));
}

void rows() {
  char *plane, result[7] = {};
  size_t pitch;
  expect(hipMallocPitch(reinterpret_cast<void**>(&plane), &pitch, 3, 2));
  expect(hipMemcpy2D(plane, pitch, "abc-def", 4, 3, 2, hipMemcpyHostToDevice));
  expect(hipMemset2D(plane + 1, pitch, '*', 1, 2));
  expect(hipMemcpy2D(result, 3, plane, pitch, 3, 2, hipMemcpyDeviceToHost));
  expect(std::strcmp(result, "a*cd*f") == 0);
  expect(hipMemcpy2D(result, 2, plane, pitch, 3, 2, hipMemcpyDeviceToHost), hipErrorInvalidPitchValue);

  hip_Memcpy2D corner = {};
  corner.srcMemoryType = hipMemoryTypeDevice;
  corner.srcDevice = plane;
  corner.srcPitch = pitch;
  corner.srcXInBytes = 2;
  corner.srcY = 1;
  corner.dstMemoryType = hipMemoryTypeHost;
  corner.dstHost = result;
  corner.dstPitch = corner.WidthInBytes = corner.Height = 1;
  expect(hipMemcpyParam2D(&corner));
  expect(result[0] == 'f');
}

void boxes() {
  hipPitchedPtr cube;
  expect(hipMalloc3D(&cube, make_hipExtent(3, 3, 3)));
  expect(hipMemset3D(cube, '.', make_hipExtent(3, 3, 3)));
  char inner[] = "abcdefgh", result[28] = {};
  hipMemcpy3DParms up = {};
  up.srcPtr = make_hipPitchedPtr(inner, 2, 2, 2);
  up.dstPtr = cube;
  up.dstPos = make_hipPos(1, 0, 1);
  up.extent = make_hipExtent(2, 2, 2);
  up.kind = hipMemcpyHostToDevice;
  expect(hipMemcpy3D(&up));

  HIP_MEMCPY3D down = {};
  down.srcMemoryType = hipMemoryTypeDevice;
  down.srcDevice = cube.ptr;
  down.srcPitch = cube.pitch;
  down.dstMemoryType = hipMemoryTypeHost;
  down.dstHost = result;
  down.dstPitch = down.srcHeight = down.dstHeight = down.WidthInBytes = down.Height = down.Depth = 3;
  expect(hipDrvMemcpy3D(&down));
  expect(std::strcmp(result, "..........ab.cd....ef.gh...") == 0);
}

void hostMemory() {
  int *pinned, *alias;
  expect(hipHostMalloc(&pinned, sizeof(int), hipHostMallocMapped));
  expect(hipHostGetDevicePointer(reinterpret_cast<void**>(&alias), pinned, 0));
  std::vector<int> own(3, 7);
  expect(hipHostRegister(own.data(), 3 * sizeof(int), 0));
  expect(hipHostRegister(own.data(), 3 * sizeof(int), 0));
  expect(hipHostRegister(&own[1], sizeof(int), 0), hipErrorHostMemoryAlreadyRegistered);
  *pinned = 1;
  increment<<<1, 1>>>(alias);
  increment<<<1, 3>>>(own.data());
  expect(hipHostUnregister(own.data()));
  expect(*pinned == 2 && own == std::vector<int>(3, 8));
  expect(hipHostUnregister(own.data()), hipErrorHostMemoryNotRegistered);

  unsigned flags;
  expect(hipHostGetFlags(&flags, pinned));
  expect(flags == hipHostMallocMapped);
  hipPointerAttribute_t attributes;
  expect(hipPointerGetAttributes(&attributes, pinned));
  expect(attributes.memoryType == hipMemoryTypeHost && attributes.hostPointer == pinned && !attributes.isManaged);
  expect(hipPointerGetAttributes(&attributes, shared<int>()));
  expect(attributes.isManaged == 1);
  expect(hipPointerGetAttributes(&attributes, &flags), hipErrorInvalidValue);
  expect(hipHostFree(pinned));
}

void symbols() {
  int values[4] = {10, 50};
  expect(hipMemcpyToSymbol(HIP_SYMBOL(factor), values, sizeof(int)));
  expect(hipMemcpyToSymbol(HIP_SYMBOL(table), values + 1, sizeof(int), 3 * sizeof(int)));
  scaleTable<<<1, 4>>>();
  expect(hipMemcpyFromSymbol(values, HIP_SYMBOL(table), sizeof values));
  expect(values[0] == 10 && values[2] == 30 && values[3] == 500);
  expect(hipMemcpyFromSymbol(values, HIP_SYMBOL(table), sizeof values, 1), hipErrorInvalidValue);
  expect(hipMemcpyFromSymbol(values, HIP_SYMBOL(values), 1), hipErrorInvalidSymbol);

  size_t size;
  expect(hipGetSymbolSize(&size, HIP_SYMBOL(table)));
  expect(size == sizeof values);
  count<<<2, 3>>>();
  expect(hipDeviceSynchronize());
  expect(counter == 47);
}

void reset() {
  int *values = shared<int>(), first;
  expect(hipDeviceReset());
  expect(hipFree(values), hipErrorInvalidValue);
  expect(hipMemcpyFromSymbol(&first, HIP_SYMBOL(table), sizeof first));
  expect(first == 1);
}

int main() {
  for (auto test : {registrationLoadsNothing, allocation, copiesAndFills, rows, boxes, hostMemory, symbols, reset})
    test();
}
