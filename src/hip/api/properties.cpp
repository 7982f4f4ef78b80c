#include "hip/api/properties.h"

#include "device/texture.h"
#include "hip/occupancy.h"
#include "hip/status.h"

#include <algorithm>
#include <climits>

namespace drywave::hip {
namespace {

/// The bits of hipDeviceArch_t: atomics, doubles, votes, shuffles, fences and 3D grids.
constexpr uint32_t archFeatures = 0b0'1001'0111'1111'1111;
/// Of s_memrealtime, in kHz.
constexpr int wallClockRate = 100'000;

template <size_t Size>
void copyText(std::array<char, Size>& field, std::string_view text) {
  text.copy(field.data(), Size - 1);
}

int registersPerMultiprocessor(const target::Target& target) {
  return static_cast<int>(target.resources.simdsPerBlock * target.resources.vgprsPerSimd * target.defaultWaveSize());
}

/// In texels: of a texture on linear memory, along a row or a column, and through slices or layers.
struct ImageLimits {
  int linear, side, depth;
};

ImageLimits imageLimitsOf(const target::Target& target) {
  if (!target.has(target::Feature::Images))
    return {};
  const Dim3 volume = largestImage(target, device::ImageShape::Volume);
  return {static_cast<int>(largestImage(target, device::ImageShape::Buffer).x), static_cast<int>(volume.x),
          static_cast<int>(volume.z)};
}

/// The members that both layouts have.
template <typename Layout>
Layout commonProperties(const Gpu& gpu) {
  const target::Target& target = gpu.target();
  const target::Product& product = target.product;
  const std::string digits(target.name.substr(std::string_view("gfx").size()));
  constexpr int mostThreads = device::maxBlockThreads;

  Layout properties{};
  copyText(properties.name, product.name);
  copyText(properties.gcnArchName, gpu.device.target().str());
  properties.major = std::stoi(digits.substr(0, digits.size() - 2));
  properties.minor = digits[digits.size() - 2] - '0';
  properties.arch = archFeatures;
  properties.pciBusId = pciBusOf(gpu);
  properties.integrated = product.integrated;
  properties.eccEnabled = gpu.device.target().sramEcc == target::Setting::On;
  properties.clockRate = properties.clockInstructionRate = product.clockMHz * 1000;

  properties.totalGlobalMem = gpu.device.options().memoryBytes;
  properties.totalConstMem = properties.memPitch = INT_MAX;
  properties.memoryClockRate = product.memoryClockMHz * 1000;
  properties.memoryBusWidth = product.memoryBusBits;
  properties.l2CacheSize = product.l2CacheKiB << 10;
  properties.textureAlignment = properties.texturePitchAlignment = device::Image::alignment;

  properties.multiProcessorCount = multiprocessors(target);
  properties.warpSize = target.defaultWaveSize();
  properties.maxThreadsPerMultiProcessor = threadsPerMultiprocessor(target);
  properties.maxThreadsPerBlock = mostThreads;
  properties.maxThreadsDim = {mostThreads, mostThreads, mostThreads};
  properties.maxGridSize = {INT_MAX, 65536, 65536};
  properties.regsPerBlock = registersPerMultiprocessor(target);
  properties.sharedMemPerBlock = target.maxLdsBytes;
  properties.maxSharedMemoryPerMultiProcessor = target.resources.ldsBytesPerBlock;

  properties.kernelExecTimeoutEnabled = gpu.device.options().timeoutSeconds != 0;
  properties.concurrentKernels = properties.cooperativeLaunch = properties.canMapHostMemory = 1;
  properties.cooperativeMultiDeviceLaunch = 1;
  properties.cooperativeMultiDeviceUnmatched = {1, 1, 1, 1};
  properties.managedMemory = properties.concurrentManagedAccess = properties.isLargeBar = 1;
  return properties;
}

} // namespace

PropertiesV5 propertiesV5Of(const Gpu& gpu) {
  auto properties = commonProperties<PropertiesV5>(gpu);
  const char stepping = gpu.target().name.back();
  const auto [linear, side, depth] = imageLimitsOf(gpu.target());
  properties.textureLimits = {linear, side, side, side, side, side, depth};
  properties.gcnArch =
      properties.major * 100 + properties.minor * 10 + std::stoi(std::string(1, stepping), nullptr, 16);
  return properties;
}

Properties propertiesOf(const Gpu& gpu) {
  const target::Target& target = gpu.target();
  auto properties = commonProperties<Properties>(gpu);
  copyText(properties.uuid, fmt::format("drywave{:02}", gpu.slot));
  properties.regsPerMultiprocessor = properties.regsPerBlock;
  properties.sharedMemPerBlockOptin = properties.sharedMemPerBlock;
  properties.sharedMemPerMultiprocessor = properties.maxSharedMemoryPerMultiProcessor;
  properties.maxBlocksPerMultiProcessor = target.resources.simdsPerBlock * target.resources.wavesPerSimd;
  properties.deviceOverlap = properties.asyncEngineCount = properties.streamPrioritiesSupported = 1;
  properties.globalL1CacheSupported = properties.localL1CacheSupported = properties.hostNativeAtomicSupported = 1;
  properties.unifiedAddressing = properties.hostRegisterSupported = properties.canUseHostPointerForRegisteredMem = 1;
  properties.memoryPoolsSupported = properties.memoryPoolHandleTypes = 1;

  // The zeros are for what AMD's runtime does not report: cube maps, and the other kinds of plane and volume.
  const auto [linear, side, depth] = imageLimitsOf(target);
  properties.textureLimits = {side, side, linear, side, side, 0, 0, 0,    0,     0,    0,    0,
                              side, side, depth,  0,    0,    0, 0, side, depth, side, side, depth};
  properties.surfaceLimits = {side, side, side, side, side, depth, side, depth, side, side, depth};
  properties.surfaceAlignment = device::Image::alignment;
  return properties;
}

int attributeOf(const Gpu& gpu, int attribute) {
  const Properties p = propertiesOf(gpu);
  const target::Target& target = gpu.target();
  constexpr int lastPortable = 91, firstOfAmd = 10000, lastOfAmd = 10020;
  require((attribute >= 0 && attribute <= lastPortable) || (attribute >= firstOfAmd && attribute <= lastOfAmd));

  const auto [linear, side, depth] = imageLimitsOf(target);
  // The attributes that are not listed are zero.
  const std::initializer_list<std::pair<int, size_t>> values{
      {0, p.eccEnabled},
      {2, p.asyncEngineCount},
      {3, p.canMapHostMemory},
      {4, p.canUseHostPointerForRegisteredMem},
      {5, p.clockRate},
      {8, p.concurrentKernels},
      {9, p.concurrentManagedAccess},
      {10, p.cooperativeLaunch},
      {11, p.cooperativeMultiDeviceLaunch},
      {12, p.deviceOverlap},
      {14, p.globalL1CacheSupported},
      {15, p.hostNativeAtomicSupported},
      {16, p.integrated},
      {18, p.kernelExecTimeoutEnabled},
      {19, p.l2CacheSize},
      {20, p.localL1CacheSupported},
      {23, p.major},
      {24, p.managedMemory},
      {25, p.maxBlocksPerMultiProcessor},
      {26, p.maxThreadsDim[0]},
      {27, p.maxThreadsDim[1]},
      {28, p.maxThreadsDim[2]},
      {29, p.maxGridSize[0]},
      {30, p.maxGridSize[1]},
      {31, p.maxGridSize[2]},
      {32, side},
      {39, side},
      {41, linear},
      {42, side},
      {43, side},
      {44, side},
      {49, side},
      {50, side},
      {51, depth},
      {55, p.maxThreadsDim[0]},
      {56, p.maxThreadsPerBlock},
      {57, p.maxThreadsPerMultiProcessor},
      {58, p.memPitch},
      {59, p.memoryBusWidth},
      {60, p.memoryClockRate},
      {61, p.minor},
      {63, p.multiProcessorCount},
      {67, p.pciBusId},
      {71, p.regsPerBlock},
      {72, p.regsPerMultiprocessor},
      {74, p.sharedMemPerBlock},
      {75, p.sharedMemPerBlockOptin},
      {76, p.sharedMemPerMultiprocessor},
      {78, p.streamPrioritiesSupported},
      {79, p.surfaceAlignment},
      {81, p.textureAlignment},
      {82, p.texturePitchAlignment},
      {83, p.totalConstMem},
      {84, p.totalGlobalMem},
      {85, p.unifiedAddressing},
      {87, p.warpSize},
      {88, p.memoryPoolsSupported},
      {89, 1}, // Virtual memory.
      {90, p.hostRegisterSupported},
      {91, p.memoryPoolHandleTypes},
      {10000, p.clockInstructionRate},
      {10002, p.maxSharedMemoryPerMultiProcessor},
      {10007, p.cooperativeMultiDeviceUnmatched[0]},
      {10008, p.cooperativeMultiDeviceUnmatched[1]},
      {10009, p.cooperativeMultiDeviceUnmatched[2]},
      {10010, p.cooperativeMultiDeviceUnmatched[3]},
      {10011, p.isLargeBar},
      {10013, 1}, // Streams can wait for values.
      {10014, target.has(target::Feature::Images)},
      {10015, target.product.computeUnits},
      {10016, 1}, // Fine-grained memory.
      {10017, wallClockRate},
      {10018, 1}, // Chiplets.
      {10019, target.resources.maxVgprs},
  };
  const auto* found = std::ranges::find(values, attribute, &std::pair<int, size_t>::first);
  return found != values.end() ? static_cast<int>(std::min<size_t>(found->second, INT_MAX)) : 0;
}

} // namespace drywave::hip
