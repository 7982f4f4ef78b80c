#include "check/dynamic/areas.h"

#include "check/dynamic/zeroed_array.h"
#include "device/heap.h"
#include "engine/core/host_vectors.h"
#include "engine/core/reach.h"
#include "support/bits.h"

#include <cstring>

namespace drywave::check {
namespace {

using ir::Input, ir::Space;

/// A registered range may start within a dword.
uint64_t dwordsOf(const Area& area) { return area.size / 4 + 2; }

uint64_t addressIn(const Touch& touch, unsigned lane) { return touch.call.operands[ProbeAddress].at(touch.wave, lane); }

/// How many of the access's bytes a buffer's bounds leave to the lane.
unsigned bytesOf(const Touch& touch, unsigned lane) {
  const uint64_t room = touch.call.operands[ProbeRoom].at(touch.wave, lane);
  return room >= touch.access.bytes ? touch.access.bytes : room / 4 * 4;
}

/// The lane's address in its own scratch, if that is where it goes.
std::optional<uint32_t> scratchAddress(const Touch& touch, unsigned lane) {
  const uint64_t address = addressIn(touch, lane), waveSize = touch.call.waveSize;
  const Space space = touch.access.space == Space::Flat ? engine::spaceOfFlat(address) : touch.access.space;
  if (space == Space::Scratch)
    return static_cast<uint32_t>(address);
  // Older targets go through a buffer, in which the lanes' dwords take turns.
  const uint64_t offset = address - touch.wave.input(Input::ScratchAddress);
  if (space == Space::Global && offset < touch.wave.input(Input::ScratchBytes) * waveSize)
    return offset / (4 * waveSize) * 4 + offset % 4;
  return std::nullopt;
}

/// Sets every lane's offset from `origin`. Returns the lanes whose offset is at most `last`.
template <typename Lane>
[[gnu::always_inline]] inline uint64_t measureLanes(Touch& touch, const Lane* addresses, uint64_t origin,
                                                    uint64_t last) {
  using engine::stripLanes, engine::Vector;
  using Offsets = Vector<uint64_t>;
  const auto bitsOf = [](auto flags) __attribute__((always_inline)) {
    return uint64_t{std::bit_cast<uint8_t>(__builtin_convertvector(flags != 0, Vector<bool>))};
  };
  uint64_t inside = 0, followers = 0, successors = 0;
  Offsets earlier = 0;
  for (unsigned lane = 0; lane < touch.call.waveSize; lane += stripLanes) {
    const Offsets offsets =
        __builtin_convertvector(*reinterpret_cast<const Vector<Lane>*>(addresses + lane), Offsets) - origin;
    const Offsets steps = offsets - __builtin_shufflevector(earlier, offsets, 7, 8, 9, 10, 11, 12, 13, 14);
    std::memcpy(&touch.offsets[lane], &offsets, sizeof offsets);
    inside |= bitsOf(offsets <= last) << lane;
    followers |= bitsOf(steps == 0) << lane;
    successors |= bitsOf(steps == uint64_t{touch.bytes}) << lane;
    earlier = offsets;
  }
  touch.followers = followers;
  touch.successors = successors;
  return inside;
}

uint64_t measure(Touch& touch, uint64_t origin, uint64_t last) {
  const engine::Place& addresses = touch.call.operands[ProbeAddress];
  if (addresses.varying() && addresses.type == ir::Type::B64)
    return engine::fastest<measureLanes<uint64_t>>()(touch, addresses.lanes<uint64_t>(touch.wave), origin, last);
  if (addresses.varying())
    return engine::fastest<measureLanes<uint32_t>>()(touch, addresses.lanes(touch.wave), origin, last);
  touch.offsets.fill(addresses.uniform(touch.wave) - origin);
  touch.followers = ~uint64_t{0};
  touch.successors = 0;
  return touch.offsets[0] <= last ? ~uint64_t{0} : 0;
}

uint64_t lanesWithRoom(const Touch& touch, uint64_t lanes) {
  if (!touch.call.operands[ProbeRoom].varying())
    return bytesOf(touch, 0) == touch.access.bytes ? lanes : 0;
  uint64_t roomy = 0;
  forEachLane(lanes, [&](unsigned lane) { roomy |= uint64_t{bytesOf(touch, lane) == touch.access.bytes} << lane; });
  return roomy;
}

} // namespace

void OwnedArea::keepDefinedBytes() {
  cells = zeroedArray<uint8_t>(DefinedBytes::cellsFor(size));
  defined = DefinedBytes(cells.get());
}

void OwnedArea::keepRecords() {
  records = zeroedArray<uint64_t>(2 * dwordsOf(*this));
  writes = records.get();
  reads = writes + dwordsOf(*this);
}

void OwnedArea::clear() const {
  if (cells)
    std::memset(cells.get(), 0, DefinedBytes::cellsFor(size));
  if (records)
    std::memset(records.get(), 0, 2 * dwordsOf(*this) * sizeof(uint64_t));
}

const Area* GlobalAreas::find(uint64_t address) {
  const std::lock_guard lock(mutex_);
  if (const auto next = areas_.upper_bound(address); next != areas_.begin())
    if (const Area& area = std::prev(next)->second; address - area.begin < area.size)
      return &area;
  const std::optional<device::Allocation> allocation = memory_.find(reinterpret_cast<const void*>(address));
  if (!allocation)
    return nullptr;

  OwnedArea area;
  area.begin = allocation->address;
  area.size = allocation->size;
  area.holdsResults = allocation->kind != device::MemoryKind::Runtime;
  if (tools_.has(Tool::Init)) {
    area.cells = DefinedAllocations::shared().cellsOf(*allocation);
    area.defined = DefinedBytes(area.cells.get());
  }
  // The allocator shares its books with the program's data, and reads them without fences.
  if (tools_.has(Tool::Race) && area.holdsResults && !isHeap(*allocation))
    area.keepRecords();
  return &areas_.try_emplace(allocation->address, std::move(area)).first->second;
}

unsigned Touch::laneAt(uint64_t offset) const {
  unsigned found = 0;
  forEachLane(lanes, [&](unsigned lane) { found = offset - offsets[lane] < bytes ? lane : found; });
  return found;
}

Location Touch::locationOf(uint64_t offset) const {
  return {area->space,
          area->space == Space::Scratch ? offset % roundUp(wave.input(Input::ScratchBytes), 4) : area->begin + offset};
}

bool AreaFinder::next(Touch& touch, uint64_t& left, const Area& scratch) {
  while (left != 0) {
    const unsigned first = std::countr_zero(left);
    if (scratchAddress(touch, first)) {
      if (takeScratch(touch, left, scratch))
        return true;
      continue;
    }
    const uint64_t address = addressIn(touch, first);
    const bool flatLds = touch.access.space == Space::Flat && engine::isInLdsAperture(address);
    touch.area = bytesOf(touch, first) == 0                    ? nullptr
                 : touch.access.space == Space::Lds || flatLds ? &lds_
                                                               : global(address);
    if (touch.area == nullptr) {
      left &= left - 1;
      continue;
    }
    const uint64_t size = touch.area->size;
    touch.bytes = touch.access.bytes;
    const uint64_t inside = measure(touch, flatLds ? ir::ldsAperture : touch.area->begin, size - touch.bytes);
    touch.lanes = size >= touch.bytes ? lanesWithRoom(touch, left & inside) : 0;
    touch.followers &= touch.lanes & touch.lanes << 1;
    touch.successors &= touch.lanes & touch.lanes << 1;
    left &= ~touch.lanes;
    if (touch.lanes != 0 || takeOne(touch, left, size))
      return true;
  }
  return false;
}

/// For a lane of which only the first bytes are in its area.
bool AreaFinder::takeOne(Touch& touch, uint64_t& left, uint64_t size) {
  const unsigned lane = std::countr_zero(left);
  left &= left - 1;
  touch.lanes = uint64_t{1} << lane;
  touch.bytes = std::min<uint64_t>(bytesOf(touch, lane), size - std::min(size, touch.offsets[lane]));
  return touch.bytes != 0;
}

bool AreaFinder::takeScratch(Touch& touch, uint64_t& left, const Area& scratch) {
  const uint64_t ownBytes = scratch.size / touch.call.waveSize;
  touch.area = &scratch;
  touch.bytes = touch.access.bytes;
  touch.lanes = touch.followers = touch.successors = 0;
  forEachLane(left, [&](unsigned lane) {
    if (const std::optional<uint32_t> address = scratchAddress(touch, lane)) {
      left &= ~(uint64_t{1} << lane);
      touch.offsets[lane] = lane * ownBytes + *address;
      touch.lanes |= uint64_t{uint64_t{*address} + touch.bytes <= ownBytes} << lane;
    }
  });
  return touch.lanes != 0;
}

const Area* AreaFinder::global(uint64_t address) {
  for (const Area* area : recent_)
    if (area != nullptr && address - area->begin < area->size)
      return area;
  return recent_[nextRecent_++ % recent_.size()] = globals_.find(address);
}

} // namespace drywave::check
