// hipDeviceProp_t, before and since HIP 6. The layouts are HIP's, and so are most of the members' names.
#pragma once

#include "hip/gpu.h"

#include <array>

namespace drywave::hip {

using Int3 = std::array<int, 3>;

struct PropertiesV5 {
  std::array<char, 256> name;
  size_t totalGlobalMem, sharedMemPerBlock;
  int regsPerBlock, warpSize, maxThreadsPerBlock;
  Int3 maxThreadsDim, maxGridSize;
  int clockRate, memoryClockRate, memoryBusWidth;
  size_t totalConstMem;
  int major, minor, multiProcessorCount, l2CacheSize, maxThreadsPerMultiProcessor, computeMode, clockInstructionRate;
  uint32_t arch;
  int concurrentKernels, pciDomainId, pciBusId, pciDeviceId;
  size_t maxSharedMemoryPerMultiProcessor;
  int isMultiGpuBoard, canMapHostMemory, gcnArch;
  std::array<char, 256> gcnArchName;
  int integrated, cooperativeLaunch, cooperativeMultiDeviceLaunch;
  std::array<int, 7> textureLimits;
  std::array<void*, 2> flushRegisters;
  size_t memPitch, textureAlignment, texturePitchAlignment;
  int kernelExecTimeoutEnabled, eccEnabled, tccDriver;
  std::array<int, 4> cooperativeMultiDeviceUnmatched;
  int isLargeBar, asicRevision, managedMemory, directManagedMemAccessFromHost, concurrentManagedAccess;
  int pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables;
};
static_assert(sizeof(PropertiesV5) == 792);

struct Properties {
  std::array<char, 256> name;
  std::array<char, 16> uuid;
  std::array<char, 8> luid;
  unsigned luidDeviceNodeMask;
  size_t totalGlobalMem, sharedMemPerBlock;
  int regsPerBlock, warpSize;
  size_t memPitch;
  int maxThreadsPerBlock;
  Int3 maxThreadsDim, maxGridSize;
  int clockRate;
  size_t totalConstMem;
  int major, minor;
  size_t textureAlignment, texturePitchAlignment;
  int deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory, computeMode;
  std::array<int, 26> textureLimits;
  std::array<int, 14> surfaceLimits;
  size_t surfaceAlignment;
  int concurrentKernels, eccEnabled, pciBusId, pciDeviceId, pciDomainId, tccDriver, asyncEngineCount, unifiedAddressing;
  int memoryClockRate, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize, maxThreadsPerMultiProcessor;
  int streamPrioritiesSupported, globalL1CacheSupported, localL1CacheSupported;
  size_t sharedMemPerMultiprocessor;
  int regsPerMultiprocessor, managedMemory, isMultiGpuBoard, multiGpuBoardGroupId, hostNativeAtomicSupported;
  int singleToDoublePrecisionPerfRatio, pageableMemoryAccess, concurrentManagedAccess, computePreemptionSupported;
  int canUseHostPointerForRegisteredMem, cooperativeLaunch, cooperativeMultiDeviceLaunch;
  size_t sharedMemPerBlockOptin;
  int pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost, maxBlocksPerMultiProcessor;
  int accessPolicyMaxWindowSize;
  size_t reservedSharedMemPerBlock;
  int hostRegisterSupported;
  int sparseArrays, hostRegisterReadOnlySupported, timelineSemaphores, memoryPoolsSupported;
  std::array<int, 3> remoteAccess;
  int memoryPoolHandleTypes;
  std::array<int, 4> otherFeatures;
  std::array<int, 95> reserved;
  std::array<char, 256> gcnArchName;
  size_t maxSharedMemoryPerMultiProcessor;
  int clockInstructionRate;
  uint32_t arch;
  std::array<void*, 2> flushRegisters;
  std::array<int, 4> cooperativeMultiDeviceUnmatched;
  int isLargeBar, asicRevision;
};
static_assert(sizeof(Properties) == 1472);

/// Those of the target's product. What this runtime does not implement is reported as absent.
Properties propertiesOf(const Gpu& gpu);
PropertiesV5 propertiesV5Of(const Gpu& gpu);

inline int pciBusOf(const Gpu& gpu) { return gpu.slot + 1; }

/// By its number in hipDeviceAttribute_t.
int attributeOf(const Gpu& gpu, int attribute);

} // namespace drywave::hip
