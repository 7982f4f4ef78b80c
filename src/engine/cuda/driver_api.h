// The part of the CUDA driver's ABI that the engine uses. The library is found at run time, so building needs no CUDA.
#pragma once

#include <cstddef>
#include <cstdint>

namespace drywave::engine::cuda::api {

enum class Result : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NoDevice = 100,
  InvalidPtx = 218,
  NotReady = 600
};

using Address = uint64_t;
using Context = struct OpaqueContext*;
using Module = struct OpaqueModule*;
using Function = struct OpaqueFunction*;
using Stream = struct OpaqueStream*;
using Event = struct OpaqueEvent*;

enum class DeviceAttribute : int { Major = 75, Minor = 76, MaxSharedBytes = 97 };
enum class FunctionAttribute : int { MaxDynamicSharedBytes = 8 };
enum class JitOption : int { ErrorLog = 5, ErrorLogBytes = 6 };

inline constexpr unsigned nonBlockingStream = 1, mappedHostMemory = 2;

// NOLINTBEGIN(readability-identifier-naming): these are NVIDIA's names.
extern "C" {
Result cuInit(unsigned flags);
Result cuGetErrorString(Result result, const char** text);
Result cuDeviceGet(int* device, int ordinal);
Result cuDeviceGetName(char* name, int bytes, int device);
Result cuDeviceGetAttribute(int* value, DeviceAttribute attribute, int device);
Result cuDevicePrimaryCtxRetain(Context* context, int device);
Result cuCtxSetCurrent(Context context);

Result cuMemGetInfo_v2(size_t* free, size_t* total);
Result cuMemAlloc_v2(Address* address, size_t bytes);
Result cuMemFree_v2(Address address);
Result cuMemHostRegister_v2(void* pointer, size_t bytes, unsigned flags);
Result cuMemHostUnregister(void* pointer);
Result cuMemHostGetDevicePointer_v2(Address* address, void* pointer, unsigned flags);
Result cuMemcpyHtoDAsync_v2(Address to, const void* from, size_t bytes, Stream stream);
Result cuMemcpyDtoHAsync_v2(void* to, Address from, size_t bytes, Stream stream);
Result cuMemcpyDtoDAsync_v2(Address to, Address from, size_t bytes, Stream stream);
Result cuMemsetD8Async(Address to, unsigned char byte, size_t bytes, Stream stream);

Result cuStreamCreate(Stream* stream, unsigned flags);
Result cuStreamQuery(Stream stream);
Result cuStreamSynchronize(Stream stream);
Result cuEventCreate(Event* event, unsigned flags);
Result cuEventRecord(Event event, Stream stream);
Result cuEventElapsedTime(float* milliseconds, Event start, Event end);

Result cuModuleLoadDataEx(Module* module, const void* image, unsigned count, JitOption* options, void** values);
Result cuModuleUnload(Module module);
Result cuModuleGetFunction(Function* function, Module module, const char* name);
Result cuFuncSetAttribute(Function function, FunctionAttribute attribute, int value);
Result cuLaunchKernel(Function function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                      unsigned blockY, unsigned blockZ, unsigned sharedBytes, Stream stream, void** parameters,
                      void** extra);
}
// NOLINTEND(readability-identifier-naming)

} // namespace drywave::engine::cuda::api
