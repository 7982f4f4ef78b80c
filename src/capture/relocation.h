// Moves a capture's memory to other addresses and back. It knows no device, so it serves any engine.
#pragma once

#include "capture/capture.h"
#include "capture/words.h"

namespace drywave::capture {

/// To replay a capture: find a place for each allocation (the variable of that name, if it has one and the module has
/// too; else new memory, aligned to 256 bytes), fill it with `contents`, and launch with `arguments`.
class Relocation {
public:
  /// `addresses` has the new place of each of the allocations, in their order. `capture` must outlive this.
  Relocation(const Capture& capture, std::vector<uint64_t> addresses);

  Bytes arguments() const;
  /// Of `capture.allocations[index]`, before the launch.
  Bytes contents(size_t index) const;

  /// Gives the pointers in what was read back from an allocation their recorded values again, those that the kernel
  /// stored included. It can then be compared with `Allocation::result()`, or with another replay.
  void restore(size_t index, std::span<uint8_t> contents) const;

private:
  Bytes relocated(Bytes bytes, std::optional<unsigned> holder) const;

  const Capture& capture_;
  std::vector<uint64_t> addresses_;
  RangeIndex places_; ///< From a new address to the position of its allocation.
  /// Each pointer with its new address, by its holder.
  std::multimap<std::optional<unsigned>, std::pair<const Pointer*, uint64_t>> pointers_;
};

} // namespace drywave::capture
