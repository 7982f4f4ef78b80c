// The types that people give to arguments and to the elements of buffers.
#pragma once

#include "numerics/element.h"
#include "support/bytes.h"

#include <optional>
#include <string>

namespace drywave::numerics {

struct NumberType {
  std::string_view name; ///< As in "f32".
  unsigned bytes = 0;
  std::string_view spellings;    ///< In C++ and OpenCL C, each between commas.
  std::optional<Element> format; ///< Of a float.

  static std::span<const NumberType> all();
  // These give null when there is no such type.
  static const NumberType* find(std::string_view name);
  static const NumberType* ofNumpy(std::string_view name);
  /// The type that a parameter such as "float const*" has or points to.
  static const NumberType* ofParameter(std::string_view spelling);

  bool isFloat() const { return format.has_value(); }
  bool isSignedInteger() const { return name.starts_with('i'); }
  /// A float that NumPy lacks goes as the unsigned integer of its size.
  std::string numpyName() const;

  /// Of element `index`, with zeros above them.
  uint64_t bitsAt(ByteView elements, uint64_t index) const;
  double valueOf(uint64_t bits) const;
  /// The nearest value, ties to even. Integers and 8-bit floats stop at their largest.
  uint64_t bitsOf(double number) const;
  /// An integer must fit, and a float is rounded.
  Bytes parse(std::string_view text) const;
};

} // namespace drywave::numerics
