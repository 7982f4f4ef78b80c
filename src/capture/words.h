// Looking for addresses in raw memory.
#pragma once

#include "support/bytes.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <optional>
#include <utility>

namespace drywave::capture {

inline constexpr uint64_t wordBytes = sizeof(uint64_t);

inline uint64_t wordAt(ByteView bytes, uint64_t offset) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data() + offset, wordBytes);
  return word;
}

inline void setWord(std::span<uint8_t> bytes, uint64_t offset, uint64_t word) {
  std::memcpy(bytes.data() + offset, &word, wordBytes);
}

/// Tells which of some ranges an address points into. Like C++, it counts the address just past the end.
class RangeIndex {
public:
  void add(uint64_t address, uint64_t size, size_t key) {
    ranges_[address] = {address + size, key};
    lowest_ = std::min(lowest_, address);
    highest_ = std::max(highest_, address + size);
  }

  std::optional<size_t> find(uint64_t address) const {
    if (address < lowest_ || address > highest_) // As nearly all data is.
      return std::nullopt;
    const auto [end, key] = std::prev(ranges_.upper_bound(address))->second;
    return address <= end ? std::optional(key) : std::nullopt;
  }

private:
  std::map<uint64_t, std::pair<uint64_t, size_t>> ranges_;
  uint64_t lowest_ = UINT64_MAX, highest_ = 0;
};

} // namespace drywave::capture
