// Run with two devices of 64 MiB each. The argument names one of the checks at the end.
#include "expect.h"

#include <unistd.h>

#include <map>
#include <string>

constexpr size_t mebibyte = 1 << 20;

__device__ int variable = 1;

__global__ void add(int* to, const int* from) { *to += *from; }
__global__ void addToVariable(int amount) { variable += amount; }

int* onDevice(int ordinal, int value) {
  int* place;
  expect(hipSetDevice(ordinal));
  expect(hipMalloc(&place, sizeof value));
  expect(hipMemcpy(place, &value, sizeof value, hipMemcpyDefault));
  return place;
}

int valueAt(const int* place) {
  int value;
  expect(hipMemcpy(&value, place, sizeof value, hipMemcpyDefault));
  return value;
}

int currentDevice() {
  int ordinal;
  expect(hipGetDevice(&ordinal));
  return ordinal;
}

size_t freeBytes() {
  size_t free, total;
  expect(hipMemGetInfo(&free, &total));
  expect(total == 64 * mebibyte);
  return free;
}

void devicesAreApart() {
  void* large;
  expect(hipMalloc(&large, 40 * mebibyte));
  expect(hipMalloc(&large, 40 * mebibyte), hipErrorOutOfMemory);
  addToVariable<<<1, 1>>>(10);
  expect(hipGetLastError()); // In HIP 5 and 6 it speaks of the launch alone.

  expect(hipSetDevice(1));
  expect(hipMalloc(&large, 40 * mebibyte));
  hipStream_t stream;
  hipEvent_t event;
  expect(hipStreamCreate(&stream));
  expect(hipEventCreate(&event));
  expect(hipSetDevice(0));
  addToVariable<<<1, 1, 0, stream>>>(100);
  expect(hipEventRecord(event, nullptr), hipErrorInvalidHandle);

  for (const auto [ordinal, expected] : {std::pair(0, 11), {1, 101}}) {
    int value;
    expect(hipSetDevice(ordinal));
    expect(hipMemcpyFromSymbol(&value, HIP_SYMBOL(variable), sizeof value));
    expect(value == expected);
  }
  expect(hipDeviceReset());
  expect(freeBytes() == 64 * mebibyte);
  unsigned flags;
  expect(hipStreamGetFlags(stream, &flags), hipErrorContextIsDestroyed);
  expect(hipStreamGetFlags(nullptr, &flags), hipErrorInvalidValue);
  expect(hipSetDevice(0));
  expect(freeBytes() == 24 * mebibyte);
  expect(hipSetDevice(2), hipErrorInvalidDevice);
}

void peersReachEachOther() {
  int *earlier = onDevice(1, 1), *own = onDevice(0, 10), *managed = shared<int>();
  expect(hipDeviceEnablePeerAccess(0, 0), hipErrorInvalidDevice);
  expect(hipDeviceEnablePeerAccess(1, 0));
  expect(hipDeviceEnablePeerAccess(1, 0), hipErrorPeerAccessAlreadyEnabled);
  int* later = onDevice(1, 100);
  add<<<1, 1>>>(managed, later);
  expect(hipDeviceSynchronize());
  expect(hipSetDevice(0));
  add<<<1, 1>>>(own, earlier);
  add<<<1, 1>>>(later, own);
  expect(hipMemcpyPeer(earlier, 1, own, 0, sizeof(int)));
  expect(*managed == 100 && valueAt(later) == 111 && valueAt(earlier) == 11);

  expect(hipDeviceDisablePeerAccess(1));
  expect(hipDeviceDisablePeerAccess(1), hipErrorPeerAccessNotEnabled);
  add<<<1, 1>>>(own, earlier);
  expect(hipDeviceSynchronize(), hipErrorIllegalAddress);
  std::puts("reached while enabled");
}

#pragma clang diagnostic ignored "-Wdeprecated-declarations"
void contextsChooseDevices() {
  hipCtx_t first, second, popped;
  expect(hipCtxCreate(&first, 0, 0));
  expect(hipCtxCreate(&second, 0, 1));
  expect(currentDevice() == 1);
  expect(hipCtxPopCurrent(&popped));
  expect(popped == second && currentDevice() == 0);
  expect(hipCtxSetCurrent(second));
  expect(currentDevice() == 1);
  expect(hipCtxDestroy(second));
  expect(hipCtxPopCurrent(&popped), hipErrorInvalidContext);
}

void streamsWaitForValues() {
  int *flag = shared<int>(), *done = shared<int>();
  hipStream_t held, other;
  expect(hipStreamCreateWithFlags(&held, hipStreamNonBlocking));
  expect(hipStreamCreateWithFlags(&other, hipStreamNonBlocking));
  expect(hipStreamWaitValue32(held, flag, 0x20, hipStreamWaitValueEq, 0xf0));
  expect(hipStreamWriteValue32(held, done, 7, 0));
  expect(hipStreamWriteValue32(other, flag, 0x12, 0));
  expect(hipStreamSynchronize(other));
  expect(hipStreamQuery(held), hipErrorNotReady);
  expect(hipStreamWriteValue32(other, flag, 0x23, 0));
  expect(hipStreamSynchronize(held));
  expect(*done == 7);
  expect(hipStreamWriteValue32(held, &held, 0, 0), hipErrorInvalidValue);

  // As on hardware, no call waits for a transfer that touches only device memory.
  int *first = onDevice(0, 0), *second = onDevice(0, 0);
  expect(hipStreamWaitValue32(nullptr, flag, 0x24, hipStreamWaitValueGte, ~0U));
  expect(hipMemset(first, 1, 1));
  expect(hipMemcpy(second, first, sizeof(int), hipMemcpyDeviceToDevice));
  expect(hipStreamWriteValue32(other, flag, 0x25, 0));
  expect(valueAt(second) == 1);
}

void poolsKeepCount() {
  hipMemPool_t pool;
  expect(hipDeviceGetDefaultMemPool(&pool, 0));
  const auto figure = [&](hipMemPoolAttr attribute) {
    uint64_t value;
    expect(hipMemPoolGetAttribute(pool, attribute, &value));
    return value / mebibyte;
  };
  uint64_t threshold = UINT64_MAX;
  expect(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
  void* block;
  for (int round = 0; round < 20; ++round) {
    expect(hipMallocAsync(&block, 40 * mebibyte, nullptr));
    expect(figure(hipMemPoolAttrUsedMemCurrent) == 40);
    expect(hipFreeAsync(block, nullptr));
  }
  expect(hipFreeAsync(block, nullptr), hipErrorInvalidValue);
  expect(hipDeviceSynchronize());
  expect(figure(hipMemPoolAttrUsedMemCurrent) == 0 && figure(hipMemPoolAttrReservedMemCurrent) == 40);
  expect(hipMemPoolTrimTo(pool, 0));
  expect(figure(hipMemPoolAttrReservedMemCurrent) == 0 && figure(hipMemPoolAttrUsedMemHigh) == 40);
  expect(hipMemPoolDestroy(pool), hipErrorInvalidValue);

  const hipMemAccessDesc forPeer{{hipMemLocationTypeDevice, 1}, hipMemAccessFlagsProtReadWrite};
  expect(hipMemPoolSetAccess(pool, &forPeer, 1));
  expect(hipMallocAsync(&block, sizeof(int), nullptr));
  const int* five = onDevice(1, 5);
  add<<<1, 1>>>(static_cast<int*>(block), five);
  expect(valueAt(static_cast<int*>(block)) == 5);
}

void oneMemoryHasTwoAddresses() {
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  hipMemGenericAllocationHandle_t memory;
  int* range;
  expect(hipMemCreate(&memory, mebibyte, &properties, 0));
  expect(hipMemAddressReserve(reinterpret_cast<void**>(&range), 3 * mebibyte, 2 * mebibyte, nullptr, 0));
  expect(freeBytes() == 63 * mebibyte && reinterpret_cast<size_t>(range) % (2 * mebibyte) == 0);
  int* alias = range + mebibyte / sizeof(int);
  expect(hipMemMap(range, mebibyte, 0, memory, 0));
  expect(hipMemMap(range, mebibyte, 0, memory, 0), hipErrorInvalidValue);
  expect(hipMemMap(alias, mebibyte, 0, memory, 0));
  expect(hipMemRelease(memory));
  const hipMemAccessDesc access{properties.location, hipMemAccessFlagsProtReadWrite};
  expect(hipMemSetAccess(range, 2 * mebibyte, &access, 1));

  expect(hipMemsetD32(alias - 1, 3, 2));
  expect(hipMemset(range, 0, 3 * mebibyte), hipErrorInvalidValue);
  add<<<1, 1>>>(alias, range);
  expect(valueAt(range) == 6);
  expect(hipMemAddressFree(range, 3 * mebibyte), hipErrorInvalidValue);
  expect(hipMemUnmap(range, 2 * mebibyte));
  expect(hipMemcpy(&properties, range, 1, hipMemcpyDefault), hipErrorInvalidValue);
  expect(hipMemAddressFree(range, 3 * mebibyte));
  expect(freeBytes() == 64 * mebibyte);
}

void adviceIsKeptByPage() {
  constexpr size_t page = 4096;
  char* pages = shared<char>(2 * page);
  const auto preferred = [&](size_t offset, size_t size) {
    int ordinal;
    expect(hipMemRangeGetAttribute(&ordinal, 4, hipMemRangeAttributePreferredLocation, pages + offset, size));
    return ordinal;
  };
  expect(hipMemAdvise(pages + page + 8, 1, hipMemAdviseSetPreferredLocation, 1));
  expect(preferred(page, page) == 1 && preferred(0, 2 * page) == hipInvalidDeviceId);
  expect(hipMemAdvise(pages, 1, hipMemAdviseSetPreferredLocation, 2), hipErrorInvalidDevice);
  expect(hipMemPrefetchAsync(pages, 2 * page + 1, 0, nullptr), hipErrorInvalidValue);
}

void processesShareMemory() {
  int* place = onDevice(0, 20);
  hipIpcMemHandle_t handle;
  void* opened;
  expect(hipIpcGetMemHandle(&handle, place));
  expect(hipIpcOpenMemHandle(&opened, handle, hipIpcMemLazyEnablePeerAccess), hipErrorInvalidContext);
  std::fwrite(&handle, sizeof handle, 1, std::fopen("handle", "w"));
  std::fflush(nullptr);
  expect(std::system(("/proc/" + std::to_string(getpid()) + "/exe open").c_str()) == 0);
  expect(valueAt(place) == 22);
  expect(hipFree(place));
}

void openAnothersMemory() {
  hipIpcMemHandle_t handle;
  int* opened;
  expect(std::fread(&handle, sizeof handle, 1, std::fopen("handle", "r")) == 1);
  expect(hipIpcOpenMemHandle(reinterpret_cast<void**>(&opened), handle, hipIpcMemLazyEnablePeerAccess));
  const int* two = onDevice(0, 2);
  add<<<1, 1>>>(opened, two);
  expect(hipFree(opened), hipErrorInvalidValue);
  expect(hipIpcCloseMemHandle(opened));
}

/// Where AMD's runtime answers otherwise than one would guess.
void answersAreAmds() {
  int* place = onDevice(0, 0);
  void* context;
  expect(hipMemAdvise(place, sizeof(int), hipMemAdviseSetReadMostly, 0), hipErrorInvalidValue);
  expect(hipPointerGetAttribute(&context, HIP_POINTER_ATTRIBUTE_CONTEXT, place), hipErrorNotSupported);
  expect(hipDeviceSetCacheConfig(static_cast<hipFuncCache_t>(-1)));

  // A copy from another device's memory follows that device's work, which here waits for the host.
  int *flag = shared<int>(), *seen = shared<int>();
  expect(hipStreamWaitValue32(nullptr, flag, 1, hipStreamWaitValueEq, ~0U));
  expect(hipStreamWriteValue32(nullptr, place, 5, 0));
  expect(hipSetDevice(1));
  expect(hipMemcpyAsync(seen, place, sizeof(int), hipMemcpyDefault, nullptr));
  expect(hipStreamQuery(nullptr), hipErrorNotReady);
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  expect(hipStreamSynchronize(nullptr));
  expect(*seen == 5);

  // Unlike a copy of one row within a device, one of several is waited for.
  int* rows;
  expect(hipMalloc(&rows, 4 * sizeof(int)));
  expect(hipMemsetD32(rows, 9, 2));
  expect(hipMemcpy2D(rows + 2, sizeof(int), rows, sizeof(int), sizeof(int), 2, hipMemcpyDeviceToDevice));
  expect(hipStreamQuery(nullptr));
}

__global__ void useHeap(int* total) {
  auto* own = static_cast<int*>(malloc(threadIdx.x == 0 ? 100'000 : 40));
  *own = threadIdx.x;
  __syncthreads();
  atomicAdd(total, *static_cast<volatile int*>(own));
  free(own);
}

__global__ void trap() { __builtin_trap(); }

void kernelsAllocateAndTrap() {
  int* total = shared<int>();
  useHeap<<<2, 100>>>(total);
  std::printf("%d\n", valueAt(total));
  trap<<<1, 1>>>();
  std::puts(hipGetErrorName(hipDeviceSynchronize()));
}

void listDevices() {
  char address[16];
  for (int ordinal = 0; hipDeviceGetPCIBusId(address, sizeof address, ordinal) == hipSuccess; ++ordinal)
    std::puts(address);
}

int main(int, char** argv) {
  const std::map<std::string, void (*)()> checks{
      {"apart", devicesAreApart},       {"peers", peersReachEachOther},   {"contexts", contextsChooseDevices},
      {"values", streamsWaitForValues}, {"pools", poolsKeepCount},        {"mappings", oneMemoryHasTwoAddresses},
      {"advice", adviceIsKeptByPage},   {"share", processesShareMemory},  {"open", openAnothersMemory},
      {"answers", answersAreAmds},      {"heap", kernelsAllocateAndTrap}, {"list", listDevices}};
  checks.at(argv[1])();
}
