// What a device says about itself. SYCL's aspects and limits come from these answers.
#include "sycl/platform.h"

#include <algorithm>
#include <optional>

namespace drywave::sycl {
namespace {

using hip::Attribute;

bool isBetween(DeviceInfo what, DeviceInfo first, DeviceInfo last) { return what >= first && what <= last; }

template <typename Call>
std::string textFrom(const Call& call, const Device& device) {
  std::array<char, 256> text{};
  call(text.data(), text.size() - 1, device.ordinal);
  return text.data();
}

std::optional<Answer> identity(const Device& device, DeviceInfo what) {
  using enum DeviceInfo;
  switch (what) {
  case Type:
    return DeviceType::Gpu;
  case VendorId:
    return uint32_t{0x1002};
  case Vendor:
    return "AMD Corporation";
  case Name:
    return textFrom(hip::deviceGetName, device);
  case Version: // SYCL tells the architecture from it.
    return device.target;
  case DriverVersion:
    return sycl::Platform::get().version;
  case BackendRuntimeVersion:
    return std::to_string(device.attribute(Attribute::ComputeCapabilityMajor)) + '.' +
           std::to_string(device.attribute(Attribute::ComputeCapabilityMinor));
  case Profile:
    return "FULL_PROFILE";
  case Extensions:
    return "cl_khr_fp16 cl_khr_fp64";
  case PciAddress:
    return textFrom(hip::deviceGetPciBusId, device);
  case Uuid: {
    std::array<uint8_t, 16> uuid{};
    hip::deviceGetUuid(&uuid, device.ordinal);
    return uuid;
  }
  case Platform:
    return &sycl::Platform::get();
  case ReferenceCount:
    return device.references.load();
  default:
    return std::nullopt;
  }
}

std::optional<Answer> execution(const Device& device, DeviceInfo what) {
  using enum DeviceInfo;
  if (isBetween(what, PreferredVectorWidthChar, NativeVectorWidthHalf))
    return uint32_t{1};
  switch (what) {
  case MaxComputeUnits:
  case NumComputeUnits:
    return device.attribute(Attribute::MultiprocessorCount);
  case MaxClockFrequency:
    return device.attribute(Attribute::ClockRate) / 1000;
  case MaxWorkItemDimensions:
    return uint32_t{3};
  case MaxWorkItemSizes:
    return device.attributes(Attribute::MaxBlockDimX);
  case MaxWorkGroups3d:
    return device.attributes(Attribute::MaxGridDimX);
  case MaxWorkGroupSize:
    return size_t{device.attribute(Attribute::MaxThreadsPerBlock)};
  case SubGroupSizesIntel:
    return device.attribute(Attribute::WarpSize);
  case MaxNumSubGroups:
    return device.attribute(Attribute::MaxThreadsPerBlock) / device.attribute(Attribute::WarpSize);
  case MaxRegistersPerWorkGroup:
    return device.attribute(Attribute::MaxRegistersPerBlock);
  case MaxParameterSize:
    return size_t{4000};
  case PrintfBufferSize:
    return size_t{1} << 20;
  case ProfilingTimerResolution:
    return size_t{1000};
  case HalfFpConfig:
  case SingleFpConfig:
  case DoubleFpConfig: {
    using enum FloatCapability;
    const FloatCapability common = allOf(RoundToNearest, RoundToZero, RoundToInf, InfNan, Denorm, Fma);
    return what == SingleFpConfig ? allOf(common, CorrectlyRoundedDivideSqrt) : common;
  }
  case QueueProperties:
  case QueueOnHostProperties:
    return allOf(QueueFlag::OutOfOrderExecModeEnable, QueueFlag::ProfilingEnable);
  case MaxComputeQueueIndices:
    return uint32_t{1};
  case ExecutionCapabilities:
    return ExecutionCapability::Kernel;
  case KernelLaunchCapabilities:
    return device.attribute(Attribute::CooperativeLaunch) != 0 ? LaunchCapability::Cooperative : LaunchCapability{};
  default:
    return std::nullopt;
  }
}

UsmAccess accessToHostMemory(const Device& device, bool isConcurrent) {
  using enum UsmAccess;
  const bool isAtomic = isConcurrent && device.attribute(Attribute::HostNativeAtomicSupported) != 0;
  return allOf(Access, AtomicAccess, isConcurrent ? ConcurrentAccess : Access,
               isAtomic ? AtomicConcurrentAccess : Access);
}

std::optional<Answer> memory(const Device& device, DeviceInfo what) {
  using enum DeviceInfo;
  size_t free = 0, total = 0;
  switch (what) {
  case GlobalMemSize:
  case MaxMemAllocSize:
    hip::deviceTotalMem(&total, device.ordinal);
    return total;
  case GlobalMemFree: {
    const hip::CurrentDevice current(device.ordinal);
    hip::memGetInfo(&free, &total);
    return free;
  }
  case AddressBits:
    return uint32_t{64};
  case MemBaseAddrAlign:
    return uint32_t{1024}; // In bits: the size of the longest vector.
  case MemoryClockRate:
    return device.attribute(Attribute::MemoryClockRate) / 1000;
  case MemoryBusWidth:
    return device.attribute(Attribute::MemoryBusWidth);
  case ErrorCorrectionSupport:
    return device.attribute(Attribute::EccEnabled) != 0;
  case GlobalMemCacheType:
    return CacheType::ReadWriteCache;
  case GlobalMemCachelineSize:
    return uint32_t{128};
  case GlobalMemCacheSize:
    return uint64_t{device.attribute(Attribute::L2CacheSize)};
  case MaxConstantBufferSize:
    return uint64_t{device.attribute(Attribute::TotalConstantMemory)};
  case MaxConstantArgs:
    return uint32_t{8}; // The least that SYCL allows; HIP has no such limit.
  case LocalMemType:
    return LocalMemoryType::Local;
  case LocalMemSize:
    return uint64_t{device.attribute(Attribute::MaxSharedMemoryPerBlock)};
  case UsmDeviceSupport:
    return allOf(UsmAccess::Access, UsmAccess::AtomicAccess);
  case UsmHostSupport:
    return accessToHostMemory(device, true);
  case UsmSingleSharedSupport:
  case UsmCrossSharedSupport:
    return accessToHostMemory(device, device.attribute(Attribute::ConcurrentManagedAccess) != 0);
  case AtomicMemoryOrderCapabilities:
  case AtomicFenceOrderCapabilities: {
    using enum MemoryOrder;
    return allOf(Relaxed, Acquire, Release, AcqRel, SeqCst);
  }
  case AtomicMemoryScopeCapabilities:
  case AtomicFenceScopeCapabilities:
    return allOf(MemoryScope::WorkItem, MemoryScope::SubGroup, MemoryScope::WorkGroup, MemoryScope::Device,
                 MemoryScope::System);
  default:
    return std::nullopt;
  }
}

bool isAmong(DeviceInfo what, std::initializer_list<DeviceInfo> list) {
  return std::ranges::find(list, what) != list.end();
}

/// What is simply there, and what is not: images, partitions, graphs, pools, and the features of other makers.
std::optional<Answer> features(const Device& /*device*/, DeviceInfo what) {
  using enum DeviceInfo;
  if (isAmong(what, {EndianLittle, Available, CompilerAvailable, LinkerAvailable, PreferredInteropUserSync, Atomic64,
                     BuildOnSubdevice, GlobalVariableSupport, UseNativeAssert, TimestampRecordingSupportExp,
                     UsmP2pSupportExp, MultiDeviceCompileSupportExp}))
    return true;
  if (isAmong(what, {BuiltInKernels, IlVersion}))
    return "";
  if (isAmong(what, {SupportedPartitions, PartitionType}))
    return std::vector<uint32_t>();
  if (what == ParentDevice)
    return static_cast<Device*>(nullptr);
  if (isBetween(what, Image2dMaxWidth, ImageMaxArraySize) ||
      isBetween(what, MaxImageLinearWidthExp, MaxImageLinearPitchExp))
    return size_t{0};
  if (isAmong(what, {MaxReadImageArgs, MaxWriteImageArgs, MaxReadWriteImageArgs, MaxSamplers, QueueOnDeviceProperties,
                     PartitionMaxSubDevices, PartitionAffinityDomain, UsmSystemSharedSupport, ImagePitchAlignExp,
                     CommandBufferUpdateCapabilitiesExp, MipmapMaxAnisotropyExp, BlockArrayCapabilitiesExp}))
    return uint32_t{0};
  if (isAmong(what, {ImageSupport, ImageSrgb, HostUnifiedMemory, SubGroupIndependentForwardProgress, AsyncBarrier,
                     KernelSetSpecializationConstants, ProgramSetSpecializationConstants, MemChannelSupport,
                     HostPipeReadWriteSupport, VirtualMemorySupport, EsimdSupport, UsmPoolSupport, Bfloat16,
                     Bfloat16ConversionsNative}) ||
      isBetween(what, CommandBufferSupportExp, MemoryExportExportableDeviceMemExp))
    return false;
  return std::nullopt;
}

} // namespace

void addDeviceQueries(Calls& calls) {
  calls.addQuery("urDeviceGetInfo", [](Device& device, DeviceInfo what) -> Answer {
    for (const auto ask : {identity, execution, memory, features})
      if (std::optional<Answer> answer = ask(device, what))
        return *answer;
    unknownQuery();
  });
}

} // namespace drywave::sycl
