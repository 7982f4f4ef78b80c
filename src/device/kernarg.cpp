#include "device/kernarg.h"

#include "lift/memory/wave_sync.h"
#include "support/bits.h"

#include <algorithm>
#include <cstring>

namespace drywave::device {
namespace {

/// HSA's kernel dispatch packet.
struct Packet {
  static constexpr uint16_t kernelDispatch = 2, barrier = 1 << 8, systemAcquire = 2 << 9, systemRelease = 2 << 11;

  uint16_t header = kernelDispatch | barrier | systemAcquire | systemRelease;
  uint16_t dimensions = 0;
  uint16_t blockX = 0, blockY = 0, blockZ = 0, reserved = 0;
  Dim3 workItems;
  uint32_t scratchBytes = 0, ldsBytes = 0;
  uint64_t descriptor = 0, arguments = 0, reserved2 = 0, completionSignal = 0;
};
static_assert(sizeof(Packet) == 64);

/// AMD's extension of the HSA queue. Older code reads the apertures from it.
struct HardwareQueue {
  std::array<uint8_t, 64> before{};
  uint32_t ldsApertureHigh = ir::ldsAperture >> 32, scratchApertureHigh = ir::scratchAperture >> 32;
  std::array<uint8_t, 176> after{};
  uint64_t waveSync = 0;
};
static_assert(sizeof(HardwareQueue) == 256 && offsetof(HardwareQueue, waveSync) == lift::memory::waveSyncOffset);

/// Compilers widen loads of the last arguments, and libraries read hidden ones that the metadata leaves out.
constexpr uint64_t padding = 256;

using Axis = uint32_t Dim3::*;

/// A partial workgroup is not counted: code takes the remainder as its size when its number is not below the count.
template <Axis Along>
uint64_t blockCount(const Launch& launch, const KernargAddresses& /*addresses*/) {
  return launch.gridInWorkItems ? launch.grid.*Along / launch.block.*Along : launch.grid.*Along;
}
template <Axis Along>
uint64_t groupSize(const Launch& launch, const KernargAddresses& /*addresses*/) {
  return launch.block.*Along;
}
template <Axis Along>
uint64_t remainder(const Launch& launch, const KernargAddresses& /*addresses*/) {
  return launch.gridInWorkItems ? launch.grid.*Along % launch.block.*Along : 0;
}
template <uint64_t Value>
uint64_t constant(const Launch& /*launch*/, const KernargAddresses& /*addresses*/) {
  return Value;
}

struct HiddenKind {
  std::string_view name;
  uint64_t (*value)(const Launch&, const KernargAddresses&);
};

constexpr auto hiddenKinds = std::to_array<HiddenKind>({
    {"hidden_block_count_x", blockCount<&Dim3::x>},
    {"hidden_block_count_y", blockCount<&Dim3::y>},
    {"hidden_block_count_z", blockCount<&Dim3::z>},
    {"hidden_group_size_x", groupSize<&Dim3::x>},
    {"hidden_group_size_y", groupSize<&Dim3::y>},
    {"hidden_group_size_z", groupSize<&Dim3::z>},
    {"hidden_remainder_x", remainder<&Dim3::x>},
    {"hidden_remainder_y", remainder<&Dim3::y>},
    {"hidden_remainder_z", remainder<&Dim3::z>},
    {"hidden_global_offset_x", constant<0>},
    {"hidden_global_offset_y", constant<0>},
    {"hidden_global_offset_z", constant<0>},
    {"hidden_none", constant<0>},
    {"hidden_shared_base", constant<(ir::ldsAperture >> 32)>},
    {"hidden_private_base", constant<(ir::scratchAperture >> 32)>},
    {"hidden_grid_dims", [](auto& launch, auto&) -> uint64_t { return launch.dimensions; }},
    {"hidden_dynamic_lds_size", [](auto& launch, auto&) -> uint64_t { return launch.dynamicLdsBytes; }},
    {"hidden_queue_ptr", [](auto&, auto& addresses) { return addresses.queue; }},
});

Packet packetOf(const Launch& launch, uint64_t imageAddress, uint64_t arguments) {
  return {.dimensions = static_cast<uint16_t>(launch.dimensions),
          .blockX = static_cast<uint16_t>(launch.block.x),
          .blockY = static_cast<uint16_t>(launch.block.y),
          .blockZ = static_cast<uint16_t>(launch.block.z),
          .workItems = launch.workItems(),
          .scratchBytes = static_cast<uint32_t>(launch.scratchBytes()),
          .ldsBytes = launch.kernel->descriptor.ldsBytes + launch.dynamicLdsBytes,
          .descriptor = imageAddress + launch.kernel->descriptorAddress,
          .arguments = arguments};
}

} // namespace

KernargLayout::KernargLayout(const object::Kernel& kernel)
    : bytes_(std::max(kernel.kernargBytes, kernel.descriptor.kernargBytes)) {
  for (const object::KernelArgument& argument : kernel.arguments) {
    bytes_ = std::max(bytes_, uint64_t{argument.offset} + argument.size);
    if (!argument.hidden())
      continue;
    const auto* kind = std::ranges::find(hiddenKinds, argument.kind, &HiddenKind::name);
    hidden_.push_back({&argument, kind != hiddenKinds.end() ? kind->value : nullptr});
  }
}

KernargAddresses KernargLayout::write(const Launch& launch, uint64_t imageAddress, DeviceBuffer& buffer) const {
  constexpr uint64_t packetOffset = sizeof(HardwareQueue), argumentsOffset = 512;
  const uint64_t bytes = std::max<uint64_t>(bytes_, launch.arguments.size()) + padding;
  uint8_t* start = buffer.reserve(roundUp(argumentsOffset + bytes, 4096));
  const auto address = reinterpret_cast<uint64_t>(start);
  const KernargAddresses addresses{address + argumentsOffset, address + packetOffset, address};

  new (start) HardwareQueue{.waveSync = launch.services ? launch.services->hiddenArgument("global_wave_sync") : 0};
  new (start + packetOffset) Packet(packetOf(launch, imageAddress, addresses.arguments));

  uint8_t* arguments = start + argumentsOffset;
  std::fill(std::ranges::copy(launch.arguments, arguments).out, arguments + bytes, 0);
  for (const auto& [argument, valueOf] : hidden_) {
    const uint64_t value = valueOf != nullptr ? valueOf(launch, addresses)
                           : launch.services  ? launch.services->hiddenArgument(argument->kind)
                                              : 0;
    std::memcpy(arguments + argument->offset, &value, std::min<size_t>(argument->size, sizeof value));
  }
  return addresses;
}

} // namespace drywave::device
