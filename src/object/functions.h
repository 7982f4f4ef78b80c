#pragma once

#include "object/code_object.h"

namespace drywave::object {

/// The code of a kernel, or of a function that kernels may call.
struct Function {
  std::string_view name; ///< Mangled.
  uint64_t address = 0;
  ByteView code;
  unsigned waveSize = 64;
  const Kernel* kernel = nullptr;

  /// Where the last instruction has begun. A function that states no size takes in the zeros after it.
  size_t usedBytes() const { return asText(code).find_last_not_of('\0') + 1; }
};

/// The kernels in their own order, then the other functions by rising address.
std::vector<Function> functionsOf(const CodeObject& code);

} // namespace drywave::object
