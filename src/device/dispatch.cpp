#include "device/dispatch.h"

#include "support/bits.h"

#include <algorithm>
#include <numeric>

namespace drywave::device {
namespace {

/// Hardware hands out LDS in pieces at least this large, and a kernel can reach all of its last one.
constexpr uint64_t ldsGranule = 512;

/// Zero when there is no such workgroup.
uint32_t extent(uint32_t workItems, uint32_t block, bool partial) {
  if (partial)
    return workItems % block;
  return workItems >= block ? block : 0;
}

} // namespace

Dispatch::Dispatch(const Launch& launch, DeviceBuffer& kernarg, uint64_t id)
    : launch(launch), code(launch.module->codeOf(*launch.kernel)), grid(launch.workgroups()),
      seed(launch.module->device().options().scheduleSeed) {
  exactBounds = code.observer() != nullptr && code.observer()->wantsExactBounds();
  const Dim3 items = launch.workItems(), block = launch.block;
  wholeBlocks = {items.x / block.x, items.y / block.y, items.z / block.z};
  for (unsigned axes = 0; axes < (launch.gridInWorkItems ? shapes.size() : 1); ++axes) {
    const Dim3 shape{extent(items.x, block.x, (axes & 1) != 0), extent(items.y, block.y, (axes & 2) != 0),
                     extent(items.z, block.z, (axes & 4) != 0)};
    shapes[axes] = {shape, static_cast<unsigned>(divideUp(shape.volume(), waveSize()))};
  }

  using enum ir::Input;
  const auto set = [&](ir::Input which, uint64_t value) { inputs[static_cast<unsigned>(which)] = value; };
  const uint64_t image = launch.module->imageAddress();
  const KernargAddresses addresses = code.kernarg().write(launch, image, kernarg);
  set(ImageAddress, image);
  set(KernargAddress, addresses.arguments);
  set(PacketAddress, addresses.packet);
  set(QueueAddress, addresses.queue);
  set(DispatchId, id);
  set(ScratchBytes, launch.scratchBytes());
  set(LdsBytes, roundUp(launch.kernel->descriptor.ldsBytes + launch.dynamicLdsBytes, exactBounds ? 1 : ldsGranule));
}

void Dispatch::prepareForCpu(Statistics& statistics) {
  const size_t vectorFiles = code.observer() != nullptr ? 2 : 1;
  for (Shape& shape : shapes) {
    if (shape.waves == 0)
      continue;
    shape.entry = &code.entry(shape.block, statistics);
    if (shape.entry->plan().usesRegisters)
      registerBytes = vectorFileOffset + vectorFiles * sizeof(uint32_t) * code.machine().vectorRegisters() * waveSize();
  }
  if (code.observer() != nullptr)
    observer = code.observer()->watch(*this);
}

Dim3 Dispatch::idOf(uint64_t index) const {
  // Hardware starts workgroups in order, but runs at least this many at once.
  constexpr uint64_t together = 16;
  if (const uint64_t first = index / together * together; seed && index < workgroupCount())
    index = first + shuffled(index - first, std::min(together, workgroupCount() - first), ~first);
  return positionIn(grid, index < launch.sample.size() ? launch.sample[index] : index);
}

uint64_t Dispatch::dice(uint64_t salt) const {
  uint64_t bits = *seed * 0x9e37'79b9'7f4a'7c15 + salt;
  for (const uint64_t odd : {0xff51'afd7'ed55'8ccd, 0xc4ce'b9fe'1a85'ec53})
    bits = (bits ^ bits >> 33) * odd;
  return bits >> 32;
}

uint64_t Dispatch::shuffled(uint64_t number, uint64_t count, uint64_t salt) const {
  const uint64_t thrown = dice(salt);
  uint64_t stride = thrown / count % count;
  while (std::gcd(stride, count) != 1)
    ++stride;
  return (thrown + number * stride) % count;
}

uint64_t Dispatch::bytesPerWorkgroup() const {
  constexpr uint64_t bookkeeping = 512;
  const Shape& first = shapeAt({0, 0, 0});
  // A stack of unknown size is mostly untouched.
  const uint64_t scratch = uint64_t{launch.kernel->descriptor.scratchBytes} * waveSize();
  return input(ir::Input::LdsBytes) +
         first.waves * (first.entry->plan().frameBytes + registerBytes + scratch + bookkeeping);
}

Dim3 Dispatch::positionIn(Dim3 size, uint64_t index) {
  const uint64_t row = index / size.x;
  return {static_cast<uint32_t>(index % size.x), static_cast<uint32_t>(row % size.y),
          static_cast<uint32_t>(row / size.y)};
}

} // namespace drywave::device
