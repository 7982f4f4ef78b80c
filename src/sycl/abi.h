// The numbers and layouts of the Unified Runtime's interface, as far as the adapter uses them.
//
// The line above each declaration gives its name in ur_api.h, and for an enumeration what its names begin with there.
// tests/sycl reads those lines, and compares every declaration with the header of an installed DPC++.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace drywave::sycl {

/// UR_API_VERSION_CURRENT: the major number in the upper half, and the minor in the lower.
inline constexpr uint32_t apiVersion = 12;

/// UR_RESULT_ERROR_, UR_RESULT_
enum class Result : uint32_t {
  Success = 0,
  InvalidQueueProperties = 2,
  InvalidValue = 4,
  InvalidContext = 5,
  InvalidBinary = 7,
  InvalidBufferSize = 10,
  InvalidMemObject = 11,
  InvalidEventWaitList = 13,
  InvalidWorkGroupSize = 15,
  ProfilingInfoNotAvailable = 17,
  InvalidDevice = 19,
  InvalidWorkDimension = 26,
  InvalidKernelName = 29,
  InvalidKernelArgumentIndex = 30,
  InvalidKernelArgumentSize = 31,
  InvalidProgramExecutable = 36,
  OutOfHostMemory = 38,
  OutOfDeviceMemory = 39,
  ProgramBuildFailure = 41,
  UnsupportedVersion = 43,
  UnsupportedFeature = 44,
  InvalidNullHandle = 46,
  InvalidNullPointer = 48,
  InvalidSize = 49,
  UnsupportedEnumeration = 54,
  InvalidHostPtr = 63,
  InvalidUsmSize = 64,
  AdapterSpecific = 66,
  Unknown = 0x7ffffffe,
};

/// UR_BACKEND_
enum class Backend : uint32_t { Hip = 4 };

/// UR_ADAPTER_INFO_
enum class AdapterInfo : uint32_t { Backend = 0, ReferenceCount = 1, Version = 2 };

/// UR_PLATFORM_INFO_
enum class PlatformInfo : uint32_t { Name = 1, VendorName, Version, Extensions, Profile, Backend, Adapter };

/// UR_DEVICE_TYPE_
enum class DeviceType : uint32_t { Default = 1, All = 2, Gpu = 3 };

// clang-format off
/// UR_DEVICE_INFO_, UR_DEVICE_INFO_2D_
enum class DeviceInfo : uint32_t {
  Type = 0, VendorId = 1, MaxComputeUnits = 3, MaxWorkItemDimensions, MaxWorkItemSizes, MaxWorkGroupSize,
  SingleFpConfig, HalfFpConfig, DoubleFpConfig, QueueProperties, PreferredVectorWidthChar, NativeVectorWidthHalf = 24,
  MaxClockFrequency, MemoryClockRate, AddressBits, MaxMemAllocSize, ImageSupport, MaxReadImageArgs, MaxWriteImageArgs,
  MaxReadWriteImageArgs, Image2dMaxWidth, ImageMaxArraySize = 39, MaxSamplers, MaxParameterSize, MemBaseAddrAlign,
  GlobalMemCacheType, GlobalMemCachelineSize, GlobalMemCacheSize, GlobalMemSize, GlobalMemFree, MaxConstantBufferSize,
  MaxConstantArgs, LocalMemType, LocalMemSize, ErrorCorrectionSupport, HostUnifiedMemory, ProfilingTimerResolution,
  EndianLittle, Available, CompilerAvailable, LinkerAvailable, ExecutionCapabilities, QueueOnDeviceProperties,
  QueueOnHostProperties, BuiltInKernels, Platform, ReferenceCount, IlVersion, Name, Vendor, DriverVersion, Profile,
  Version, BackendRuntimeVersion, Extensions, PrintfBufferSize, PreferredInteropUserSync, ParentDevice,
  SupportedPartitions, PartitionMaxSubDevices, PartitionAffinityDomain, PartitionType, MaxNumSubGroups,
  SubGroupIndependentForwardProgress, SubGroupSizesIntel, UsmHostSupport, UsmDeviceSupport, UsmSingleSharedSupport,
  UsmCrossSharedSupport, UsmSystemSharedSupport, Uuid, PciAddress, ImageSrgb = 97, BuildOnSubdevice, Atomic64,
  AtomicMemoryOrderCapabilities, AtomicMemoryScopeCapabilities, AtomicFenceOrderCapabilities,
  AtomicFenceScopeCapabilities, Bfloat16, MaxComputeQueueIndices, KernelSetSpecializationConstants, MemoryBusWidth,
  MaxWorkGroups3d, AsyncBarrier, MemChannelSupport, HostPipeReadWriteSupport, MaxRegistersPerWorkGroup,
  VirtualMemorySupport = 114, EsimdSupport, GlobalVariableSupport = 118, UsmPoolSupport, NumComputeUnits,
  ProgramSetSpecializationConstants, UseNativeAssert, Bfloat16ConversionsNative = 127, KernelLaunchCapabilities,
  CommandBufferSupportExp = 0x1000, CommandBufferUpdateCapabilitiesExp, ImagePitchAlignExp = 0x2004,
  MaxImageLinearWidthExp, MaxImageLinearPitchExp = 0x2007, MipmapMaxAnisotropyExp = 0x200a,
  TimestampRecordingSupportExp = 0x2018, BlockArrayCapabilitiesExp = 0x2022, UsmP2pSupportExp = 0x4000,
  MultiDeviceCompileSupportExp = 0x6000, MemoryExportExportableDeviceMemExp = 0x8000,
};

/// UR_COMMAND_
enum class Command : uint32_t {
  KernelLaunch = 0, EventsWait, EventsWaitWithBarrier, MemBufferRead, MemBufferWrite, MemBufferReadRect,
  MemBufferWriteRect, MemBufferCopy, MemBufferCopyRect, MemBufferFill, MemBufferMap = 14, MemUnmap = 16, UsmFill,
  UsmMemcpy, UsmPrefetch, UsmAdvise, UsmFill2d, UsmMemcpy2d, DeviceGlobalVariableWrite, DeviceGlobalVariableRead,
  TimestampRecordingExp = 0x2002,
};

/// UR_KERNEL_GROUP_INFO_
enum class KernelGroupInfo : uint32_t {
  WorkGroupSize = 1, CompileWorkGroupSize, LocalMemSize, PreferredWorkGroupSizeMultiple, PrivateMemSize,
  CompileMaxWorkGroupSize, CompileMaxLinearWorkGroupSize,
};

/// UR_USM_ADVICE_FLAG_
enum class Advice : uint32_t {
  SetReadMostly = 2, ClearReadMostly = 4, SetPreferredLocation = 8, ClearPreferredLocation = 0x10,
  SetAccessedByDevice = 0x200, ClearAccessedByDevice = 0x400, SetAccessedByHost = 0x800, ClearAccessedByHost = 0x1000,
  SetPreferredLocationHost = 0x2000, ClearPreferredLocationHost = 0x4000, SetNonCoherentMemory = 0x8000,
  ClearNonCoherentMemory = 0x10000,
};

/// UR_DEVICE_FP_CAPABILITY_FLAG_
enum class FloatCapability : uint32_t {
  CorrectlyRoundedDivideSqrt = 1, RoundToNearest = 2, RoundToZero = 4, RoundToInf = 8, InfNan = 16, Denorm = 32,
  Fma = 64,
};

/// UR_MEM_FLAG_
enum class MemoryFlag : uint32_t {
  ReadWrite = 1, WriteOnly = 2, ReadOnly = 4, UseHostPointer = 8, AllocCopyHostPointer = 32,
};

/// UR_QUEUE_FLAG_
enum class QueueFlag : uint32_t {
  OutOfOrderExecModeEnable = 1, ProfilingEnable = 2, OnDevice = 4, PriorityLow = 0x20, PriorityHigh = 0x40,
  UseDefaultStream = 0x200, SyncWithDefaultStream = 0x400,
};
// clang-format on

/// UR_DEVICE_MEM_CACHE_TYPE_
enum class CacheType : uint32_t { ReadWriteCache = 2 };
/// UR_DEVICE_LOCAL_MEM_TYPE_
enum class LocalMemoryType : uint32_t { Local = 1 };
/// UR_DEVICE_EXEC_CAPABILITY_FLAG_
enum class ExecutionCapability : uint32_t { Kernel = 1 };
/// UR_MEMORY_ORDER_CAPABILITY_FLAG_
enum class MemoryOrder : uint32_t { Relaxed = 1, Acquire = 2, Release = 4, AcqRel = 8, SeqCst = 16 };
/// UR_MEMORY_SCOPE_CAPABILITY_FLAG_
enum class MemoryScope : uint32_t { WorkItem = 1, SubGroup = 2, WorkGroup = 4, Device = 8, System = 16 };
/// UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_
enum class UsmAccess : uint32_t { Access = 1, AtomicAccess = 2, ConcurrentAccess = 4, AtomicConcurrentAccess = 8 };
/// UR_EXP_PEER_INFO_UR_PEER_
enum class PeerInfo : uint32_t { AccessSupport = 0, AtomicsSupport = 1 };

/// UR_CONTEXT_INFO_
enum class ContextInfo : uint32_t { NumDevices = 0, Devices, ReferenceCount, UsmMemcpy2dSupport, UsmFill2dSupport };
/// UR_USM_TYPE_
enum class UsmType : uint32_t { Unknown = 0, Host, Device, Shared };
/// UR_USM_ALLOC_INFO_
enum class UsmInfo : uint32_t { Type = 0, BasePtr, Size, Device };
/// UR_MEM_INFO_
enum class MemoryInfo : uint32_t { Size = 0, Context, ReferenceCount };
/// UR_MAP_FLAG_
enum class MapFlag : uint32_t { Read = 1, Write = 2, WriteInvalidateRegion = 4 };

/// UR_QUEUE_INFO_
enum class QueueInfo : uint32_t { Context = 0, Device = 1, Flags = 3, ReferenceCount = 4, Empty = 6 };
/// UR_EVENT_INFO_
enum class EventInfo : uint32_t { CommandQueue = 0, Context, CommandType, CommandExecutionStatus, ReferenceCount };
/// UR_EVENT_STATUS_
enum class EventStatus : uint32_t { Complete = 0, Running, Submitted };
/// UR_PROFILING_INFO_COMMAND_
enum class ProfilingInfo : uint32_t { Queued = 0, Submit, Start, End, Complete };

/// UR_PROGRAM_INFO_
enum class ProgramInfo : uint32_t { ReferenceCount = 0, Context, NumDevices, Devices, BinarySizes = 5, Binaries };
/// UR_PROGRAM_BUILD_INFO_
enum class BuildInfo : uint32_t { Status = 0, Options, Log, BinaryType };
/// UR_PROGRAM_BUILD_STATUS_
enum class BuildStatus : uint32_t { None = 0, Error, Success };
/// UR_PROGRAM_BINARY_TYPE_
enum class BinaryType : uint32_t { None = 0, Executable = 3 };
/// UR_PROGRAM_METADATA_TYPE_
enum class MetadataType : uint32_t { Uint32 = 0, Uint64, ByteArray };

/// UR_KERNEL_INFO_
enum class KernelInfo : uint32_t { FunctionName = 0, NumArgs, ReferenceCount, Context, Program, Attributes, NumRegs };
/// UR_KERNEL_SUB_GROUP_INFO_
enum class SubGroupInfo : uint32_t { MaxSubGroupSize = 0, MaxNumSubGroups, CompileNumSubGroups, SubGroupSizeIntel };
/// UR_KERNEL_LAUNCH_PROPERTY_ID_
enum class LaunchPropertyId : uint32_t { Ignore = 0, Cooperative = 1, OpportunisticQueueSerialize = 4 };
/// UR_KERNEL_LAUNCH_PROPERTIES_FLAG_
enum class LaunchCapability : uint32_t { Cooperative = 1 };

/// Most structures begin with a number for their type and a pointer to extensions, which the adapter seldom needs.
using StructureType = uint32_t;

/// ur_device_binary_t
struct DeviceBinary {
  StructureType type;
  const void* next;
  const char* target;
};

/// ur_queue_properties_t
struct QueueProperties {
  StructureType type;
  void* next;
  QueueFlag flags;
};

/// ur_usm_desc_t
struct UsmDescription {
  StructureType type;
  const void* next;
  Advice hints;
  uint32_t alignment;
};

/// ur_buffer_properties_t
struct BufferProperties {
  StructureType type;
  void* next;
  void* host;
};

/// ur_buffer_region_t
struct BufferRegion {
  StructureType type;
  const void* next;
  size_t origin, size;
};

/// ur_kernel_arg_mem_obj_properties_t
struct BufferArgumentProperties {
  StructureType type;
  void* next;
  MemoryFlag access;
};

/// ur_rect_offset_t, ur_rect_region_t
struct Extent {
  uint64_t bytes, rows, slices;
};

/// ur_program_metadata_t
struct Metadata {
  const char* name;
  MetadataType type;
  size_t size;
  uint64_t value; ///< A number, or the address of the bytes.
};

/// ur_program_properties_t
struct ProgramProperties {
  StructureType type;
  void* next;
  uint32_t count;
  const Metadata* metadata;
};

/// ur_kernel_launch_property_t
struct LaunchProperty {
  LaunchPropertyId id;
  std::array<uint64_t, 2> value;
};

template <typename Flag, typename... Others>
constexpr Flag allOf(Flag first, Others... others) {
  return static_cast<Flag>((static_cast<uint32_t>(first) | ... | static_cast<uint32_t>(others)));
}

template <typename Flag>
constexpr bool hasAny(Flag flags, Flag wanted) {
  return (static_cast<uint32_t>(flags) & static_cast<uint32_t>(wanted)) != 0;
}

} // namespace drywave::sycl
