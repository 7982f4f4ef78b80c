// The tools keep notes beside each *area* of memory: an allocation, a workgroup's LDS, or a wave's scratch.
#pragma once

#include "check/dynamic/defined_bytes.h"
#include "check/dynamic/probes.h"
#include "check/dynamic/reporter.h"

namespace drywave::check {

struct Area {
  ir::Space space = ir::Space::Global;
  uint64_t begin = 0, size = 0;
  DefinedBytes defined;
  /// For each dword, a record of a write and of a read. Null where there can be no race.
  uint64_t *writes = nullptr, *reads = nullptr;
  mutable bool isWritten = false; ///< Threads set it atomically. Until then, `writes` is all empty.
  bool holdsResults = false;      ///< What a kernel stores here is there for the program to read.
};

/// An area with the storage for its notes.
struct OwnedArea : Area {
  /// For an area whose size is set.
  void keepDefinedBytes();
  void keepRecords();
  void clear() const;

  std::shared_ptr<uint8_t[]> cells;
  std::shared_ptr<uint64_t[]> records;
};

/// The allocations that one launch has reached. Any thread may call any member.
class GlobalAreas {
public:
  GlobalAreas(const device::Memory& memory, ToolSet tools) : memory_(memory), tools_(tools) {}

  /// Null outside all allocations.
  const Area* find(uint64_t address);

private:
  const device::Memory& memory_;
  ToolSet tools_;
  std::mutex mutex_;
  std::map<uint64_t, OwnedArea> areas_;
};

/// Some lanes of an access, which all reach the same number of bytes in one area.
struct Touch {
  Touch(const engine::Wave& wave, const engine::Call& call, const Who& who)
      : wave(wave), call(call), who(who), access(std::bit_cast<ir::Access>(call.operands[ProbeAccess].bits)),
        detail(std::bit_cast<AccessDetail>(call.node->as<ir::Probe>().detail)) {}

  const engine::Wave& wave;
  const engine::Call& call;
  Who who;
  ir::Access access;
  AccessDetail detail;

  const Area* area = nullptr;
  unsigned bytes = 0;
  uint64_t lanes = 0;
  // Those of `lanes` that reach the same bytes as the lane before them, and the bytes just after that lane's.
  uint64_t followers = 0, successors = 0;
  /// For each lane. In scratch, each lane's own bytes lie together, and after those of the lane before.
  std::array<uint64_t, 64> offsets;

  /// Calls `visit(lane, bytes)` for stretches of memory that together cover the touch. Each starts at its lane's
  /// offset.
  [[gnu::always_inline]] void forEachRun(auto visit) const {
    std::pair<uint64_t, unsigned> previous;
    for (uint64_t starts = lanes & ~followers & ~successors; starts != 0; starts &= starts - 1) {
      const unsigned lane = std::countr_zero(starts), length = lengthOfRun(lane);
      // The rows of a block often reach the same bytes.
      if (const std::pair run(offsets[lane], length); std::exchange(previous, run) != run)
        visit(lane, length);
    }
  }
  unsigned lengthOfRun(unsigned lane) const {
    const uint64_t upTo = (uint64_t{2} << lane) - 1, joined = followers | successors | upTo;
    return bytes * (1 + std::popcount(successors & ~upTo & (joined ^ (joined + 1))));
  }
  /// The last lane that reaches this byte, which one of them must.
  unsigned laneAt(uint64_t offset) const;

  /// Calls `visit(dword, bytes)` for each dword of the area that is touched, with a flag for each touched byte.
  [[gnu::always_inline]] void forEachDword(auto visit) const {
    forEachRun([&](unsigned lane, unsigned length) __attribute__((always_inline)) {
      unsigned skipped = offsets[lane] % 4, left = skipped + length;
      for (uint64_t dword = offsets[lane] / 4;; ++dword, left -= 4, skipped = 0) {
        visit(dword, (left >= 4 ? 15 : (1U << left) - 1) >> skipped << skipped);
        if (left <= 4)
          break;
      }
    });
  }

  uint32_t instruction() const { return call.node->address; }
  Location locationOf(uint64_t offset) const;
  /// Where the area's bytes are. Not for scratch.
  const uint8_t* memory() const {
    return area->space == ir::Space::Lds ? wave.lds : reinterpret_cast<const uint8_t*>(area->begin);
  }
};

inline void forEachLane(uint64_t lanes, auto visit) {
  for (; lanes != 0; lanes &= lanes - 1)
    visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

/// Finds the areas that one workgroup's accesses reach.
class AreaFinder {
public:
  AreaFinder(GlobalAreas& globals, const Area& lds) : globals_(globals), lds_(lds) {}

  /// Sets `touch` to the next part of the lanes `left`, and takes them out. False when no lane that reaches any memory
  /// is left. What is out of bounds is the business of `memory`.
  bool next(Touch& touch, uint64_t& left, const Area& scratch);

private:
  const Area* global(uint64_t address);
  bool takeScratch(Touch& touch, uint64_t& left, const Area& scratch);
  static bool takeOne(Touch& touch, uint64_t& left, uint64_t size);

  GlobalAreas& globals_;
  const Area& lds_;
  std::array<const Area*, 8> recent_{};
  unsigned nextRecent_ = 0;
};

} // namespace drywave::check
