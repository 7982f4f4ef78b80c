// The part of HIP that the adapter calls. It is looked up at run time, in a libamdhip64 of version 5, 6 or 7, and keeps
// to calls and numbers that are the same in all of them.
//
// As in abi.h, the line above an enumeration says what its names begin with, and a test compares them with HIP's.
#pragma once

#include "sycl/calls.h"

namespace drywave::sycl::hip {

struct OpaqueStream;
struct OpaqueEvent;
struct OpaqueModule;
struct OpaqueFunction;
using Stream = OpaqueStream*;
using Event = OpaqueEvent*;
using Module = OpaqueModule*;
using Function = OpaqueFunction*;

/// hipError, hip
enum class Status : int { Success = 0, OutOfMemory = 2, NotReady = 600, NotSupported = 801 };

// clang-format off
/// hipDeviceAttribute
enum class Attribute : int {
  EccEnabled = 0, ClockRate = 5, ConcurrentManagedAccess = 9, CooperativeLaunch = 10, HostNativeAtomicSupported = 15,
  L2CacheSize = 19, ComputeCapabilityMajor = 23, MaxBlockDimX = 26, MaxBlockDimY, MaxBlockDimZ,
  MaxGridDimX, MaxGridDimY, MaxGridDimZ, MaxThreadsPerBlock = 56, MemoryBusWidth = 59, MemoryClockRate = 60,
  ComputeCapabilityMinor = 61, MultiprocessorCount = 63, MaxRegistersPerBlock = 71, MaxSharedMemoryPerBlock = 74,
  TotalConstantMemory = 83, WarpSize = 87,
};

/// hipMemAdvise
enum class Advice : int {
  SetReadMostly = 1, UnsetReadMostly, SetPreferredLocation, UnsetPreferredLocation, SetAccessedBy, UnsetAccessedBy,
  SetCoarseGrain = 100, UnsetCoarseGrain,
};
// clang-format on

/// HIP_FUNC_ATTRIBUTE_
enum class FunctionAttribute : int { MaxThreadsPerBlock = 0, SharedSizeBytes = 1, LocalSizeBytes = 3, NumRegs = 4 };

inline constexpr int memcpyDefault = 4, cpuDeviceId = -1;
inline constexpr unsigned streamNonBlocking = 1, eventDisableTiming = 2, memAttachGlobal = 1, hostMallocPortable = 1;

/// Says why not, if there is none.
bool hasRuntime();
/// Null if the runtime lacks the function.
void* find(const char* name);
void check(const char* name, Status status);
/// Keeps an error that the adapter has expected from a program that uses HIP itself.
void forgetError();

template <typename... Parameters>
class Call {
public:
  constexpr explicit Call(const char* name) : name_(name) {}

  Status attempt(Parameters... arguments) const {
    if (address_ == nullptr)
      address_ = find(name_);
    const auto function = reinterpret_cast<Status (*)(Parameters...)>(address_.load());
    const Status status = function != nullptr ? function(arguments...) : Status::NotSupported;
    if (status != Status::Success)
      forgetError();
    return status;
  }

  void operator()(Parameters... arguments) const { check(name_, attempt(arguments...)); }

  /// For the calls that ask whether work has ended.
  bool isReady(Parameters... arguments) const {
    const Status status = attempt(arguments...);
    if (status != Status::NotReady)
      check(name_, status);
    return status == Status::Success;
  }

private:
  const char* name_;
  mutable std::atomic<void*> address_ = nullptr;
};

inline const Call<int*> runtimeGetVersion("hipRuntimeGetVersion"), getDeviceCount("hipGetDeviceCount"),
    getDevice("hipGetDevice");
inline const Call<int> setDevice("hipSetDevice");
inline const Call<> deviceSynchronize("hipDeviceSynchronize");
inline const Call<int*, Attribute, int> deviceGetAttribute("hipDeviceGetAttribute");
inline const Call<char*, int, int> deviceGetName("hipDeviceGetName"), deviceGetPciBusId("hipDeviceGetPCIBusId");
inline const Call<void*, int> deviceGetUuid("hipDeviceGetUuid");
inline const Call<size_t*, int> deviceTotalMem("hipDeviceTotalMem");
inline const Call<size_t*, size_t*> memGetInfo("hipMemGetInfo");
inline const Call<int*, int, int> deviceCanAccessPeer("hipDeviceCanAccessPeer");
inline const Call<int, unsigned> deviceEnablePeerAccess("hipDeviceEnablePeerAccess");
inline const Call<int> deviceDisablePeerAccess("hipDeviceDisablePeerAccess");
/// As in "gfx942:sramecc+:xnack-".
std::string targetOf(int device);

inline const Call<int*, int*> deviceGetStreamPriorityRange("hipDeviceGetStreamPriorityRange");
inline const Call<Stream*, unsigned, int> streamCreateWithPriority("hipStreamCreateWithPriority");
inline const Call<Stream> streamDestroy("hipStreamDestroy"), streamQuery("hipStreamQuery"),
    streamSynchronize("hipStreamSynchronize");
inline const Call<Stream, Event, unsigned> streamWaitEvent("hipStreamWaitEvent");
inline const Call<Event*, unsigned> eventCreateWithFlags("hipEventCreateWithFlags");
inline const Call<Event, Stream> eventRecord("hipEventRecord");
inline const Call<Event> eventDestroy("hipEventDestroy"), eventQuery("hipEventQuery"),
    eventSynchronize("hipEventSynchronize");
inline const Call<float*, Event, Event> eventElapsedTime("hipEventElapsedTime");

inline const Call<void**, size_t> deviceMalloc("hipMalloc");
inline const Call<void**, size_t, unsigned> hostMalloc("hipHostMalloc"), mallocManaged("hipMallocManaged");
inline const Call<void*> deviceFree("hipFree"), hostFree("hipHostFree");
inline const Call<void*, size_t, unsigned> hostRegister("hipHostRegister");
inline const Call<void*> hostUnregister("hipHostUnregister");
inline const Call<void*, const void*, size_t, int, Stream> memcpyAsync("hipMemcpyAsync");
inline const Call<void*, size_t, const void*, size_t, size_t, size_t, int, Stream> memcpy2dAsync("hipMemcpy2DAsync");
inline const Call<void*, uint8_t, size_t, Stream> memsetD8Async("hipMemsetD8Async");
inline const Call<void*, uint32_t, size_t, Stream> memsetD32Async("hipMemsetD32Async");
inline const Call<const void*, size_t, int, Stream> memPrefetchAsync("hipMemPrefetchAsync");
inline const Call<const void*, size_t, Advice, int> memAdvise("hipMemAdvise");

inline const Call<Module*, const void*> moduleLoadData("hipModuleLoadData");
inline const Call<Module> moduleUnload("hipModuleUnload");
inline const Call<Function*, Module, const char*> moduleGetFunction("hipModuleGetFunction");
inline const Call<void**, size_t*, Module, const char*> moduleGetGlobal("hipModuleGetGlobal");
inline const Call<int*, FunctionAttribute, Function> funcGetAttribute("hipFuncGetAttribute");
inline const Call<int*, Function, int, size_t> residentBlocks("hipModuleOccupancyMaxActiveBlocksPerMultiprocessor");

/// The numbers are the grid, the block, and the bytes of shared memory.
template <typename... Arguments>
using Launch =
    Call<Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, Arguments...>;
inline const Launch<const void* const*, void**> moduleLaunchKernel("hipModuleLaunchKernel");
inline const Launch<const void* const*> moduleLaunchCooperativeKernel("hipModuleLaunchCooperativeKernel");

/// Makes a device the thread's current one for a while.
class CurrentDevice {
public:
  explicit CurrentDevice(int ordinal);
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice();

private:
  int ordinal_, previous_ = 0;
};

/// A point in a stream of the current device.
class Marker {
public:
  explicit Marker(Stream stream, bool keepsTime = false);
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;
  ~Marker() { eventDestroy.attempt(event_); }

  Event event() const { return event_; }

private:
  Event event_ = nullptr;
};

} // namespace drywave::sycl::hip
