#pragma once

#include <cstdint>
#include <memory>

namespace drywave::hostcall {

/// A grid's place among those that cooperate across devices.
struct GridGroup {
  static constexpr uint64_t barrierBytes = 64;

  std::shared_ptr<void> barrier; ///< Zeroed memory that all their devices reach. Null for a grid on its own.
  uint32_t index = 0, grids = 1;
  uint64_t earlierWorkItems = 0, allWorkItems = 0;
};

} // namespace drywave::hostcall
