#include "engine/core/lane_access.h"

#include "ir/atomic.h"

#include <atomic>
#include <cstring>

namespace drywave::engine {
namespace {

using ir::Input, ir::Space;

/// One lane's part in an access.
class LaneAccess {
public:
  LaneAccess(Wave& wave, const Call& call, unsigned lane)
      : wave_(wave), call_(call), access_(call.node->as<ir::Access>()), lane_(lane), space_(access_.space) {
    const Place& index = call.operands[ir::AccessIndex];
    uint64_t offset = (index.at(wave, lane) + call.operands[ir::AccessBias].uniform(wave)) & allOnes(index.type);
    if (access_.signedIndex)
      offset = static_cast<int32_t>(offset);
    address_ = call.operands[ir::AccessBase].uniform(wave) + (offset << access_.shift);
    room_ = call.operands[ir::AccessRoom].at(wave, lane);
    if (space_ == Space::Flat)
      space_ = spaceOfFlat(address_);
    if (access_.space == Space::Flat && space_ != Space::Global)
      address_ = static_cast<uint32_t>(address_);
  }

  bool isPrivate() const { return space_ != Space::Global; }

  /// The memory of an access that may be an atomic load or store of 64 bits, and so must not be split; else null.
  uint64_t* pair() {
    const bool whole = access_.bytes == 8 && room_ >= 8 && space_ == Space::Global && address_ % 8 == 0 &&
                       windowAround(wave_, call_, address_).holds(address_, 8);
    return whole ? reinterpret_cast<uint64_t*>(address_) : nullptr;
  }

  /// Calls `transfer(memory, position, count)` for the bytes [position, position + count) of dword `dword` that exist.
  bool forDword(unsigned dword, auto transfer) {
    const unsigned bytes = std::min<unsigned>(access_.bytes, 4);
    if (4 * dword + bytes > room_)
      return true;
    // The bytes of a misaligned dword of scratch do not lie together.
    const unsigned count = space_ == Space::Scratch && address_ % bytes != 0 ? 1 : bytes;
    for (unsigned position = 0; position < bytes; position += count) {
      uint8_t* memory = nullptr;
      if (!locate(4 * dword + position, count, memory))
        return false;
      if (memory != nullptr)
        transfer(memory, position, count);
    }
    return true;
  }

  /// Leaves `memory` null where an access vanishes.
  bool locate(unsigned offset, unsigned bytes, uint8_t*& memory) {
    const uint64_t address = space_ == Space::Global ? address_ + offset : static_cast<uint32_t>(address_ + offset);
    if (!isInBounds(address, bytes)) {
      using enum Observer::Verdict;
      const auto verdict = wave_.observer ? wave_.observer->judge(wave_, call_, describe(false), offset) : AsUsual;
      if (verdict != Allow)
        return verdict == Skip || space_ == Space::Lds || stop(false);
    }
    memory = space_ == Space::Lds       ? wave_.lds + address
             : space_ == Space::Scratch ? reinterpret_cast<uint8_t*>(wave_.input(Input::ScratchAddress)) +
                                              scratchOffset(address, lane_, call_.waveSize)
                                        : reinterpret_cast<uint8_t*>(address);
    return true;
  }

  bool checkAlignment() { return address_ % access_.bytes == 0 || stop(true); }

private:
  bool isInBounds(uint64_t address, unsigned bytes) const {
    if (space_ == Space::Global)
      return windowAround(wave_, call_, address).holds(address, bytes);
    return address + bytes <= wave_.input(space_ == Space::Lds ? Input::LdsBytes : Input::ScratchBytes);
  }

  Stop describe(bool misaligned) const {
    // A uniform load is done once, on behalf of the first active lane.
    const unsigned first = std::countr_zero(call_.operands[ir::AccessMask].uniform(wave_));
    return {.space = space_,
            .write = call_.node->op != ir::Op::Load,
            .misaligned = misaligned,
            .lane = std::max(lane_, first),
            .bytes = access_.bytes,
            .address = address_};
  }

  bool stop(bool misaligned) {
    wave_.stop = describe(misaligned);
    wave_.address = call_.node->address;
    return false;
  }

  Wave& wave_;
  const Call& call_;
  ir::Access access_;
  unsigned lane_;
  Space space_;
  uint64_t address_, room_;
};

bool forEachLane(uint64_t mask, auto visit) {
  for (; mask != 0; mask &= mask - 1)
    if (!visit(static_cast<unsigned>(std::countr_zero(mask))))
      return false;
  return true;
}

template <typename Word>
uint64_t modify(uint8_t* memory, bool isPrivate, ir::AtomicOp op, uint64_t data, uint64_t second) {
  std::atomic_ref word(*reinterpret_cast<Word*>(memory));
  Word old = word.load(std::memory_order_relaxed);
  auto modified = [&] { return static_cast<Word>(applyAtomic(op, sizeof(Word), old, data, second)); };
  if (isPrivate)
    word.store(modified(), std::memory_order_relaxed); // A workgroup runs on one thread.
  else
    while (!word.compare_exchange_weak(old, modified())) {
    }
  return old;
}

} // namespace

Window findWindow(Wave& wave, const Call& call, uint64_t address) {
  // Older targets reach scratch through a buffer, and so by its global address.
  const uint64_t scratch = wave.input(Input::ScratchAddress);
  if (const Window own{scratch, scratch + wave.input(Input::ScratchBytes) * call.waveSize}; own.holds(address, 1))
    return own;
  const bool write = call.node->op != ir::Op::Load;
  return (write ? wave.windows->writes : wave.windows->reads)[call.window] = wave.host->findWindow(address, write);
}

bool loadByLane(Wave& wave, const Call& call) {
  const uint64_t mask = call.operands[ir::AccessMask].uniform(wave);
  for (const Place& result : call.results)
    std::memset(result.lanes(wave), 0, result.varying() ? 4 * call.waveSize : sizeof(uint64_t));
  return forEachLane(call.results[0].varying() ? mask : mask != 0, [&](unsigned lane) {
    LaneAccess access(wave, call, lane);
    if (uint64_t* pair = access.pair()) {
      const uint64_t bits = std::atomic_ref(*pair).load(std::memory_order_relaxed);
      call.results[0].set(wave, lane, static_cast<uint32_t>(bits));
      call.results[1].set(wave, lane, bits >> 32);
      return true;
    }
    for (unsigned dword = 0; dword < call.results.size(); ++dword) {
      auto* value = reinterpret_cast<uint8_t*>(call.results[dword].lanes(wave) + lane);
      if (!access.forDword(dword,
                           [&](const uint8_t* memory, unsigned at, unsigned n) { std::memcpy(value + at, memory, n); }))
        return false;
    }
    return true;
  });
}

bool storeByLane(Wave& wave, const Call& call) {
  return forEachLane(call.operands[ir::AccessMask].uniform(wave), [&](unsigned lane) {
    LaneAccess access(wave, call, lane);
    if (uint64_t* pair = access.pair()) {
      const Place* data = &call.operands[ir::AccessData];
      std::atomic_ref(*pair).store(data[1].at(wave, lane) << 32 | data[0].at(wave, lane), std::memory_order_relaxed);
      return true;
    }
    for (unsigned dword = 0; dword < call.node->as<ir::Access>().dwords(); ++dword) {
      const auto value = std::bit_cast<std::array<uint8_t, 8>>(call.operands[ir::AccessData + dword].at(wave, lane));
      if (!access.forDword(dword,
                           [&](uint8_t* memory, unsigned at, unsigned n) { std::memcpy(memory, &value[at], n); }))
        return false;
    }
    return true;
  });
}

bool atomicByLane(Wave& wave, const Call& call) {
  const auto what = call.node->as<ir::Access>();
  return forEachLane(call.operands[ir::AccessMask].uniform(wave), [&](unsigned lane) {
    LaneAccess access(wave, call, lane);
    uint8_t* memory = nullptr;
    if (!access.checkAlignment() || !access.locate(0, what.bytes, memory))
      return false;
    const uint64_t data = call.operands[ir::AccessData].at(wave, lane),
                   second = call.operands[ir::AccessData + 1].at(wave, lane);
    const auto change = what.bytes == 8 ? modify<uint64_t> : modify<uint32_t>;
    call.results[0].set(wave, lane,
                        memory == nullptr ? 0 : change(memory, access.isPrivate(), what.atomic, data, second));
    return true;
  });
}

} // namespace drywave::engine
