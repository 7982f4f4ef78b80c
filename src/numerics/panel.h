#pragma once

#include "numerics/host_vectors.h"
#include "numerics/product_form.h"

namespace drywave::numerics {

/// A matrix of at least 16 lines as floats: all lines of depth 0, then those of depth 1, and so on.
struct alignas(64) Panel {
  std::array<float, 2048> numbers;
};

/// Fills a panel from registers. Every element but F64 and I32 fits a float exactly.
struct Unpacker {
  Unpacker() = default;
  Unpacker(const Storage& storage, unsigned depth, unsigned lines, bool flush, HostVectors vectors);

  void operator()(const uint32_t* const* registers, Panel& panel) const { unpack(*this, registers, panel); }

  void (*unpack)(const Unpacker&, const uint32_t* const*, Panel&) = nullptr;
  unsigned slots = 0, strips = 0;
  /// One slot of one strip of lanes goes to the sum of these two places in the panel.
  std::array<uint32_t, 64> slotPlaces{};
  std::array<uint32_t, 4> stripPlaces{};
};

} // namespace drywave::numerics
