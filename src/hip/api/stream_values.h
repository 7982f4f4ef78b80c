#pragma once

#include "hip/runtime.h"

namespace drywave::hip {

/// hipStreamBatchMemOpParams, as far as waits and writes go.
struct ValueOperation {
  enum class Kind : int { Wait32 = 1, Write32 = 2, Wait64 = 4, Write64 = 5 };

  Kind kind;
  void* address;
  uint64_t value;
  unsigned flags;
  std::array<uint8_t, 20> unused;
};
static_assert(sizeof(ValueOperation) == 48);

std::vector<Operation> checkedBatch(Runtime& runtime, const ValueOperation* descriptions, unsigned count,
                                    unsigned flags);

} // namespace drywave::hip
