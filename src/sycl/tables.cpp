// The loader keeps one structure of function pointers for each adapter, and has it filled table by table. Later it
// finds the structure through the first word of each handle, so its layout must be the one here, slot for slot.
//
// The version number does not ensure that: releases of DPC++ with different layouts all call themselves 0.12. But the
// addresses of the tables that the loader passes give its layout away, and are checked before anything is written.
#include "sycl/tables.h"

#include <algorithm>
#include <cstdio>
#include <sstream>

namespace drywave::sycl {
namespace {

/// "Queue: Create" stands for urQueueCreate, and "ProgramExp: Build" for urProgramBuildExp. Intel's release has one
/// slot that its headers leave out.
constexpr const char* description = R"(
  Adapter: Get Release Retain GetLastError GetInfo SetLoggerCallback SetLoggerCallbackLevel
  Platform: Get GetInfo GetNativeHandle CreateWithNativeHandle GetApiVersion GetBackendOption
  Context: Create Retain Release GetInfo GetNativeHandle CreateWithNativeHandle SetExtendedDeleter
  Event: GetInfo GetProfilingInfo Wait Retain Release GetNativeHandle CreateWithNativeHandle SetCallback
  Program: CreateWithIL CreateWithBinary Build Compile Link Retain Release GetFunctionPointer
    GetGlobalVariablePointer GetInfo GetBuildInfo SetSpecializationConstants GetNativeHandle CreateWithNativeHandle
  ProgramExp: Build Compile Link
  Kernel: Create GetInfo GetGroupInfo GetSubGroupInfo Retain Release GetNativeHandle CreateWithNativeHandle
    GetSuggestedLocalWorkSize SetArgValue SetArgLocal SetArgPointer SetExecInfo SetArgSampler SetArgMemObj
    SetSpecializationConstants SuggestMaxCooperativeGroupCount
  Queue: GetInfo Create Retain Release GetNativeHandle CreateWithNativeHandle Finish Flush
  Sampler: Create Retain Release GetInfo GetNativeHandle CreateWithNativeHandle
  Mem: ImageCreate BufferCreate Retain Release BufferPartition GetNativeHandle BufferCreateWithNativeHandle
    ImageCreateWithNativeHandle GetInfo ImageGetInfo
  PhysicalMem: Create Retain Release GetInfo
  Enqueue: KernelLaunch EventsWait EventsWaitWithBarrier MemBufferRead MemBufferWrite MemBufferReadRect
    MemBufferWriteRect MemBufferCopy MemBufferCopyRect MemBufferFill MemImageRead MemImageWrite MemImageCopy
    MemBufferMap MemUnmap USMFill USMMemcpy USMPrefetch USMAdvise USMFill2D USMMemcpy2D DeviceGlobalVariableWrite
    DeviceGlobalVariableRead ReadHostPipe WriteHostPipe EventsWaitWithBarrierExt
  EnqueueExp: USMDeviceAlloc USMSharedAlloc USMHostAlloc USMFree CommandBuffer TimestampRecording Unpublished
    NativeCommand
  USM: HostAlloc DeviceAlloc SharedAlloc Free GetMemAllocInfo PoolCreate PoolRetain PoolRelease PoolGetInfo
  USMExp: PoolCreate PoolDestroy PoolGetDefaultDevicePool PoolGetInfo PoolSetInfo PoolSetDevicePool
    PoolGetDevicePool PoolTrimTo PitchedAlloc ContextMemcpy Import Release
  BindlessImagesExp: UnsampledImageHandleDestroy SampledImageHandleDestroy ImageAllocate ImageFree
    UnsampledImageCreate SampledImageCreate ImageCopy ImageGetInfo GetImageMemoryHandleTypeSupport
    GetImageUnsampledHandleSupport GetImageSampledHandleSupport MipmapGetLevel MipmapFree ImportExternalMemory
    MapExternalArray MapExternalLinearMemory ReleaseExternalMemory FreeMappedLinearMemory
    SupportsImportingHandleType ImportExternalSemaphore ReleaseExternalSemaphore WaitExternalSemaphore
    SignalExternalSemaphore
  CommandBufferExp: Create Retain Release Finalize AppendKernelLaunch AppendUSMMemcpy AppendUSMFill
    AppendMemBufferCopy AppendMemBufferWrite AppendMemBufferRead AppendMemBufferCopyRect AppendMemBufferWriteRect
    AppendMemBufferReadRect AppendMemBufferFill AppendUSMPrefetch AppendUSMAdvise AppendNativeCommand
    UpdateKernelLaunch UpdateSignalEvent UpdateWaitEvents GetInfo GetNativeHandle
  MemoryExportExp: AllocExportableMemory FreeExportableMemory ExportMemoryHandle
  UsmP2PExp: EnablePeerAccess DisablePeerAccess PeerAccessGetInfo
  VirtualMem: GranularityGetInfo Reserve Free Map Unmap SetAccess GetInfo
  Device: Get GetInfo Retain Release Partition SelectBinary GetNativeHandle CreateWithNativeHandle
    GetGlobalTimestamps
)";
constexpr size_t slotCount = 212;

Layout readDescription() {
  Layout result;
  std::istringstream words(description);
  std::string prefix, suffix;
  for (std::string word; words >> word;) {
    if (word.ends_with(':')) {
      word.pop_back();
      result.tables.push_back({word, result.functions.size(), 0});
      suffix = word.ends_with("Exp") ? "Exp" : "";
      prefix = "ur" + word.substr(0, word.size() - suffix.size());
    } else {
      result.functions.push_back(std::string(prefix).append(word).append(suffix));
      ++result.tables.back().size;
    }
  }
  return result;
}

Result refuseSlot(size_t index) {
  try {
    refuse(layout().functions[index]);
  } catch (...) {
    return resultOfCurrentException();
  }
}

/// A function that reads no argument can stand in for any.
template <size_t... Index>
std::array<Slot, slotCount> refusals(std::index_sequence<Index...> /*indices*/) {
  return {reinterpret_cast<Slot>(+[] { return refuseSlot(Index); })...};
}

std::array<Slot, slotCount> allSlots() {
  std::array slots = refusals(std::make_index_sequence<slotCount>());
  const std::map<std::string, EntryPoint>& implemented = implementedCalls().entryPoints();
  for (size_t i = 0; i < slotCount; ++i)
    if (const auto found = implemented.find(layout().functions.at(i)); found != implemented.end())
      slots[i] = found->second.function;
  return slots;
}

const Slot* loadersStructure = nullptr;
bool fits = true;

std::string versionText(uint32_t version) {
  return std::to_string(version >> 16) + '.' + std::to_string(version & 0xffff);
}

Result turnAway(const std::string& reason) {
  if (std::exchange(fits, false))
    std::fprintf(stderr,
                 "drywave: the SYCL adapter does not fit this DPC++, so SYCL will find no AMD GPU: %s. The adapter is "
                 "for the Unified Runtime %s of oneAPI 2025.3.\n",
                 reason.c_str(), versionText(apiVersion).c_str());
  return Result::UnsupportedVersion;
}

} // namespace

const Layout& layout() {
  static const Layout& theLayout = *new Layout(readDescription());
  return theLayout;
}

const Slot* dispatchTable() {
  static const std::array slots = allSlots();
  return slots.data();
}

Result fillTable(std::string_view name, uint32_t version, Slot* slots) {
  if (slots == nullptr)
    return Result::InvalidNullPointer;
  const auto table = std::ranges::find(layout().tables, name, &Table::name);
  if (table == layout().tables.begin()) {
    loadersStructure = slots;
    fits = true;
  }
  if (version != apiVersion)
    return turnAway("its loader has version " + versionText(version));
  if (table == layout().tables.end() || loadersStructure == nullptr || slots != loadersStructure + table->start)
    return turnAway("its loader has the same version, but other tables");
  std::copy_n(dispatchTable() + table->start, table->size, slots);
  return Result::Success;
}

bool loaderFits() { return fits; }

} // namespace drywave::sycl
