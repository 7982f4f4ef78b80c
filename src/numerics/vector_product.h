#pragma once

#include "numerics/panel.h"

#include <vector>

namespace drywave::numerics {

/// A product on the host's vector unit. It gives the same bits as runScalarProduct.
struct VectorProduct {
  /// Empty for what only the scalar product does: 4x4 blocks, F64, and any summation but InOrder.
  static std::optional<VectorProduct> plan(const ProductForm& form, HostVectors vectors);

  /// It reads only the first copy of copied factors, which will do when the others are the same.
  bool canRun(const uint32_t* const* operands) const { return !copiesAgree || copiesAgree(*this, operands); }
  void run(const uint32_t* const* operands, uint32_t* const* results) const;

  struct Panels {
    Panel a, b, indices, scalesOfA, scalesOfB;
  };
  /// A matrix among the operands, and the panel that it goes to.
  struct Input {
    Unpacker unpacker;
    unsigned firstRegister = 0;
    Panel Panels::* panel = nullptr;
  };

  void (*multiply)(const VectorProduct&, const Panels&, const uint32_t* const*, uint32_t* const*) = nullptr;
  bool (*copiesAgree)(const VectorProduct&, const uint32_t* const*) = nullptr;
  std::vector<Input> inputs;
  unsigned operandCount = 0;
  unsigned terms = 0, stretch = 0, strips = 0;
  /// For each strip of D, in the order of registers and lanes: where its row and its block start in the panels.
  std::array<uint32_t, 128> rowPlaces{}, blockPlaces{};
};

} // namespace drywave::numerics
