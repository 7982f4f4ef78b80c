// Run with two devices of 64 MiB each. The argument names one of the checks at the end.
#include "expect.h"

#include <hip/hip_cooperative_groups.h>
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

/// Nothing that is queued here runs before the flag is set.
void poolsReuseWhatIsQueued() {
  int *flag = shared<int>(), *seen = shared<int>();
  hipStream_t first, second;
  hipEvent_t event;
  expect(hipStreamCreateWithFlags(&first, hipStreamNonBlocking));
  expect(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
  expect(hipEventCreate(&event));
  const auto allocate = [](hipStream_t stream, size_t size = 20 * mebibyte) {
    void* block;
    expect(hipMallocAsync(&block, size, stream));
    return static_cast<int*>(block);
  };
  const size_t room = freeBytes();
  expect(hipStreamWaitValue32(first, flag, 1, hipStreamWaitValueEq, ~0U));
  int* block = allocate(first);
  for (int round = 0; round < 10; ++round) {
    expect(hipFreeAsync(block, first));
    expect(allocate(first) == block);
  }
  expect(hipFreeAsync(block, first));
  expect(allocate(first, mebibyte) != block && allocate(second) != block);
  expect(hipEventRecord(event, first));
  expect(hipStreamWaitEvent(second, event, 0));
  expect(allocate(second) == block);
  expect(hipStreamWriteValue32(second, block, 6, 0));
  add<<<1, 1, 0, second>>>(seen, block);
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  expect(hipDeviceSynchronize());
  expect(*seen == 6 && freeBytes() == room - 41 * mebibyte);
  expect(hipFree(block));
  expect(freeBytes() == room - 21 * mebibyte);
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

void runAnotherProcess(const std::string& arguments) {
  std::fflush(nullptr);
  expect(std::system(("/proc/" + std::to_string(getpid()) + "/exe " + arguments).c_str()) == 0);
}

void processesShareMemory() {
  int* place = onDevice(0, 20);
  hipIpcMemHandle_t handle;
  void* opened;
  expect(hipIpcGetMemHandle(&handle, place));
  expect(hipIpcOpenMemHandle(&opened, handle, hipIpcMemLazyEnablePeerAccess), hipErrorInvalidContext);
  std::fwrite(&handle, sizeof handle, 1, std::fopen("handle", "w"));
  runAnotherProcess("open");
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

/// The other process inherits the descriptor.
struct SharedPool {
  int descriptor;
  hipMemPoolPtrExportData pointer;
};

void processesSharePools() {
  const hipMemPoolProps properties{
      hipMemAllocationTypePinned, hipMemHandleTypePosixFileDescriptor, {hipMemLocationTypeDevice, 0}};
  hipMemPool_t pool, unshared;
  SharedPool exported;
  void* block;
  expect(hipDeviceGetDefaultMemPool(&unshared, 0));
  expect(hipMemPoolExportToShareableHandle(&exported.descriptor, unshared, properties.handleTypes, 0),
         hipErrorInvalidValue);
  expect(hipMemPoolExportPointer(&exported.pointer, onDevice(0, 0)), hipErrorInvalidValue);
  expect(hipMemPoolCreate(&pool, &properties));
  expect(hipMallocFromPoolAsync(&block, sizeof(int), pool, nullptr));
  expect(hipMemsetD32Async(block, 30, 1));
  expect(hipMemPoolExportToShareableHandle(&exported.descriptor, pool, properties.handleTypes, 0));
  expect(hipMemPoolExportPointer(&exported.pointer, block));
  std::fwrite(&exported, sizeof exported, 1, std::fopen("pool", "w"));
  runAnotherProcess("import");
  expect(valueAt(static_cast<int*>(block)) == 33);
}

void importAnothersPool() {
  SharedPool exported;
  hipMemPool_t pool;
  void* block;
  expect(std::fread(&exported, sizeof exported, 1, std::fopen("pool", "r")) == 1);
  expect(hipMemPoolImportFromShareableHandle(&pool, &exported.descriptor, hipMemHandleTypePosixFileDescriptor, 0));
  expect(hipMallocFromPoolAsync(&block, 1, pool, nullptr), hipErrorInvalidValue);
  expect(hipMemPoolImportPointer(&block, pool, &exported.pointer));
  const int* three = onDevice(0, 3);
  add<<<1, 1>>>(static_cast<int*>(block), three);
  expect(hipIpcCloseMemHandle(block), hipErrorInvalidValue);
  expect(hipFreeAsync(block, nullptr));
}

/// In each round every thread of both devices takes its neighbour's value.
__global__ void rotateAcrossDevices(int* values) {
  const cooperative_groups::multi_grid_group all = cooperative_groups::this_multi_grid();
  for (int round = 0; round < 3; ++round) {
    const int next = values[(all.thread_rank() + 1) % all.size()];
    all.sync();
    values[all.thread_rank()] = next;
    all.sync();
  }
}

/// The same with the barrier of AMD's own device library.
__global__ void rotateWithWaveSync(int* values) {
  const auto meet = [] {
    __threadfence();
    __builtin_amdgcn_ds_gws_barrier(gridDim.x - 1, 0);
  };
  for (int round = 0; round < 3; ++round) {
    const int next = values[(blockIdx.x + 1) % gridDim.x];
    meet();
    values[blockIdx.x] = next;
    meet();
  }
}

void gridsMeet() {
  int* values = shared<int>(2 * 3 * 70);
  void* arguments[] = {&values};
  hipLaunchParams launches[2];
  for (const int ordinal : {1, 0}) {
    expect(hipSetDevice(ordinal));
    launches[ordinal] = {reinterpret_cast<void*>(rotateAcrossDevices), 3, 70, arguments};
    expect(hipStreamCreate(&launches[ordinal].stream));
  }
  values[1] = 1;
  values[211] = 2;
  expect(hipLaunchCooperativeKernelMultiDevice(launches, 2, 0));
  expect(values[418] == 1 && values[208] == 2 && values[1] == 0 && values[211] == 0);

  values[1] = 3;
  expect(hipLaunchCooperativeKernel(rotateWithWaveSync, 20, 1, arguments, 0, nullptr));
  expect(hipDeviceSynchronize());
  expect(values[18] == 3 && values[1] == 0);
  std::puts("met");
  rotateWithWaveSync<<<1, 1>>>(values);
}

/// Where AMD's runtime answers otherwise than one would guess.
void answersAreAmds() {
  int* place = onDevice(0, 0);
  void* context;
  expect(hipMemAdvise(place, sizeof(int), hipMemAdviseSetReadMostly, 0), hipErrorInvalidValue);
  expect(hipPointerGetAttribute(&context, HIP_POINTER_ATTRIBUTE_CONTEXT, place), hipErrorNotSupported);
  expect(hipDeviceSetCacheConfig(static_cast<hipFuncCache_t>(-1)));

  // A copy from another device's memory comes between that device's earlier and later work.
  int *flag = shared<int>(), *seen = shared<int>();
  expect(hipStreamWaitValue32(nullptr, flag, 1, hipStreamWaitValueEq, ~0U));
  expect(hipStreamWriteValue32(nullptr, place, 5, 0));
  expect(hipSetDevice(1));
  expect(hipMemcpyAsync(seen, place, sizeof(int), hipMemcpyDefault, nullptr));
  expect(hipStreamQuery(nullptr), hipErrorNotReady);
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  expect(hipStreamSynchronize(nullptr));
  expect(*seen == 5);
  expect(hipStreamWaitValue32(nullptr, flag, 3, hipStreamWaitValueEq, ~0U));
  expect(hipMemcpyAsync(seen, place, sizeof(int), hipMemcpyDefault, nullptr));
  expect(hipSetDevice(0));
  expect(hipStreamQuery(nullptr), hipErrorNotReady);
  __atomic_store_n(flag, 3, __ATOMIC_RELEASE);
  expect(hipDeviceSynchronize());

  // The host does not wait for a copy between peers, but the later work of both does.
  int* copied = onDevice(1, 0);
  expect(hipSetDevice(0));
  expect(hipStreamWaitValue32(nullptr, flag, 2, hipStreamWaitValueEq, ~0U));
  expect(hipMemcpyPeer(copied, 1, place, 0, sizeof(int)));
  expect(hipSetDevice(1));
  expect(hipStreamQuery(nullptr), hipErrorNotReady);
  __atomic_store_n(flag, 2, __ATOMIC_RELEASE);
  expect(valueAt(copied) == 5);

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
      {"apart", devicesAreApart},          {"peers", peersReachEachOther},
      {"contexts", contextsChooseDevices}, {"values", streamsWaitForValues},
      {"pools", poolsKeepCount},           {"mappings", oneMemoryHasTwoAddresses},
      {"advice", adviceIsKeptByPage},      {"share", processesShareMemory},
      {"open", openAnothersMemory},        {"answers", answersAreAmds},
      {"heap", kernelsAllocateAndTrap},    {"list", listDevices},
      {"reuse", poolsReuseWhatIsQueued},   {"export", processesSharePools},
      {"import", importAnothersPool},      {"meet", gridsMeet}};
  checks.at(argv[1])();
}
