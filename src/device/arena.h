#pragma once

#include <cstdint>
#include <map>

namespace drywave::device {

inline void* pointerTo(uint64_t address) { return reinterpret_cast<void*>(address); }

/// A large stretch of address space, handed out in order and with gaps, and started over only at its end. So an overrun
/// lands in a gap, and a freed address stays out of use for a long time.
///
/// The whole stretch stays mapped, and pages cost nothing until they are touched. A kernel that races with a `free`
/// therefore cannot crash the process.
class Arena {
public:
  enum class Pages : uint8_t { Small, Huge };
  static constexpr uint64_t smallPage = 4096, hugePage = 2 << 20;

  /// Maps nothing until the first `take`, and then less than `bytes` if the system insists.
  Arena(uint64_t bytes, Pages pages) : size_(bytes), page_(pages == Pages::Huge ? hugePage : smallPage) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  /// The address of that many zero bytes, or zero when there is no room.
  uint64_t take(uint64_t bytes);
  /// Returns the pages of what `take` gave to the system.
  void give(uint64_t address);

  bool holds(uint64_t address) const { return begin_ != 0 && address - begin_ < size_; }

private:
  bool map();
  uint64_t findRoom(uint64_t from, uint64_t span) const;

  uint64_t begin_ = 0, size_, page_;
  uint64_t cursor_ = 0;
  std::map<uint64_t, uint64_t> taken_; ///< From each address to the end of the gap after it.
};

} // namespace drywave::device
