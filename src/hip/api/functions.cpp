// Kernels' attributes and occupancy. Most come twice: for a kernel's host address, and for a module's function.
#include "hip/api/call.h"
#include "hip/api/properties.h"
#include "hip/occupancy.h"

namespace drywave::hip {

/// hipFuncAttributes.
struct FunctionAttributes {
  int binaryVersion, cacheMode;
  size_t constantBytes, localBytes;
  int maxDynamicSharedBytes, maxThreadsPerBlock, registers, preferredCarveout, ptxVersion;
  size_t sharedBytes;
};

namespace {

const target::Target& targetOf(Runtime& runtime) { return runtime.gpu().target(); }

std::shared_ptr<Function> find(Runtime& runtime, const void* address) {
  return runtime.findFunction(runtime.gpu(), address);
}
std::shared_ptr<Function> find(Runtime& runtime, const Function* handle) { return runtime.functions.find(handle); }

FunctionAttributes attributesOf(Runtime& runtime, const Function& function) {
  const object::Kernel& kernel = *function.kernel;
  const Properties device = propertiesOf(runtime.gpu());
  const int version = device.major * 10 + device.minor;
  return {.binaryVersion = version,
          .localBytes = kernel.descriptor.scratchBytes,
          .maxDynamicSharedBytes = static_cast<int>(device.sharedMemPerBlock - kernel.descriptor.ldsBytes),
          .maxThreadsPerBlock = static_cast<int>(kernel.maxBlockThreads),
          .registers = static_cast<int>(kernel.vgprsUsed),
          .ptxVersion = version,
          .sharedBytes = kernel.descriptor.ldsBytes};
}

template <typename Key>
Status tellResidentBlocks(int* blocks, Key key, int blockSize, size_t sharedBytes) {
  return call([&](Runtime& runtime) {
    require(blockSize > 0);
    required(blocks) = residentBlocks(targetOf(runtime), *find(runtime, key)->kernel, blockSize, sharedBytes);
  });
}

template <typename Key>
Status tellBestBlockSize(int* gridSize, int* blockSize, Key key, size_t sharedBytes, int limit) {
  return call([&](Runtime& runtime) {
    const target::Target& target = targetOf(runtime);
    const std::shared_ptr<Function> function = find(runtime, key);
    const unsigned best = bestBlockSize(target, *function->kernel, sharedBytes, limit > 0 ? limit : UINT32_MAX);
    required(blockSize) = best;
    required(gridSize) = multiprocessors(target) * residentBlocks(target, *function->kernel, best, sharedBytes);
  });
}

/// AMD's GPUs have nothing to tune, so a preference only has to make sense.
Status checkPreference(const void* kernel, bool valid) {
  return call([&](Runtime& runtime) {
    find(runtime, kernel);
    require(valid);
  });
}

} // namespace

extern "C" {

Status hipFuncGetAttributes(FunctionAttributes* attributes, const void* kernel) {
  return call([&](Runtime& runtime) {
    FunctionAttributes& place = required(attributes);
    place = attributesOf(runtime, *find(runtime, kernel));
  });
}

Status hipFuncGetAttribute(int* value, unsigned attribute, const Function* function) {
  return call([&](Runtime& runtime) {
    require(value != nullptr);
    const FunctionAttributes all = attributesOf(runtime, *find(runtime, function));
    // In the order of hipFunction_attribute.
    const std::array values{all.maxThreadsPerBlock,
                            static_cast<int>(all.sharedBytes),
                            static_cast<int>(all.constantBytes),
                            static_cast<int>(all.localBytes),
                            all.registers,
                            all.ptxVersion,
                            all.binaryVersion,
                            all.cacheMode,
                            all.maxDynamicSharedBytes,
                            all.preferredCarveout};
    require(attribute < values.size());
    *value = values[attribute];
  });
}

Status hipFuncSetAttribute(const void* kernel, int attribute, int value) {
  return call([&](Runtime& runtime) {
    constexpr int maxDynamicShared = 8, carveoutPercent = 9;
    const FunctionAttributes all = attributesOf(runtime, *find(runtime, kernel));
    require((attribute == maxDynamicShared && value >= 0 && value <= all.maxDynamicSharedBytes) ||
            (attribute == carveoutPercent && value >= -1 && value <= 100));
  });
}

Status hipFuncSetCacheConfig(const void* kernel, unsigned preference) {
  return checkPreference(kernel, preference <= 3);
}
Status hipFuncSetSharedMemConfig(const void* kernel, unsigned bankSize) {
  return checkPreference(kernel, bankSize <= 2);
}

Status hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int blockSize, size_t shared) {
  return tellResidentBlocks(blocks, kernel, blockSize, shared);
}
Status hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const Function* function, int blockSize,
                                                          size_t shared) {
  return tellResidentBlocks(blocks, function, blockSize, shared);
}

Status hipOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* kernel, int blocks, int blockSize) {
  return call([&](Runtime& runtime) {
    require(bytes != nullptr && blocks > 0 && blockSize > 0);
    *bytes = mostDynamicLds(targetOf(runtime), *find(runtime, kernel)->kernel, blockSize, blocks);
  });
}

Status hipOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize, const void* kernel, size_t shared, int limit) {
  return tellBestBlockSize(gridSize, blockSize, kernel, shared, limit);
}
Status hipModuleOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize, const Function* function, size_t shared,
                                               int limit) {
  return tellBestBlockSize(gridSize, blockSize, function, shared, limit);
}

} // extern "C"
} // namespace drywave::hip
