// What one `--arg` says, before any file is read or any kernel is known.
#pragma once

#include "support/npy.h"

#include <optional>

namespace drywave::cli {

struct NumberType {
  std::string_view name; ///< As in "f32".
  unsigned bytes = 0;
  std::string_view spellings; ///< In C++ and OpenCL C, each between commas.

  bool isFloat() const { return name.starts_with('f'); }
  std::string numpyName() const;

  /// The type that a parameter such as "float const*" has or points to. Null when it is no plain number.
  static const NumberType* ofParameter(std::string_view spelling);
};

struct ArgumentSpec {
  enum class Kind : uint8_t { Buffer, Null, Local, Number, Raw };

  static ArgumentSpec parse(const std::string& text);

  std::string text;
  Kind kind = Kind::Raw;
  Bytes value;                      ///< Of Null, Number and Raw.
  const NumberType* type = nullptr; ///< Of a Number.
  std::string input, output;        ///< The files of a Buffer.
  uint64_t bytes = 0;               ///< Of Local, and of a Buffer without input.
  std::optional<npy::Layout> layout;
};

} // namespace drywave::cli
