#pragma once

#include "numerics/number_type.h"

namespace drywave::verify {

using numerics::NumberType;

/// How a buffer's bytes are read as elements.
struct Layout {
  uint64_t bytes = 0;
  const NumberType* type = nullptr; ///< Null when nothing says.
  std::vector<uint64_t> shape;      ///< Slowest first. Empty when nothing says.

  /// Bytes, unless the type is known.
  const NumberType& element() const { return type != nullptr ? *type : *NumberType::find("u8"); }
  uint64_t count() const { return bytes / element().bytes; }
};

} // namespace drywave::verify
