// NumPy's .npy files: a header that names an element type and a shape, then the elements.
#pragma once

#include "support/bytes.h"

#include <string>

namespace drywave::npy {

struct Layout {
  std::string type; ///< As NumPy spells it: "<f4".
  std::vector<uint64_t> shape;

  /// Throws when the type is not a plain little-endian one, or the size is absurd.
  uint64_t bytes() const;
  bool operator==(const Layout&) const = default;
};

struct Array {
  Layout layout;
  ByteView elements; ///< In C order.
};

/// The result points into `file`. Anything but a whole array of plain elements in C order is invalid input.
Array parse(ByteView file);
Bytes format(const Array& array);

} // namespace drywave::npy
