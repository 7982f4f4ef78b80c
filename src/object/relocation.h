#pragma once

#include <cstdint>

namespace drywave::object::relocation {

/// ELF's R_AMDGPU_* numbers.
enum Type : uint8_t {
  None = 0,
  Absolute32Low = 1,
  Absolute32High = 2,
  Absolute64 = 3,
  Relative32 = 4,
  Relative64 = 5,
  Absolute32 = 6,
  Relative32Low = 10,
  Relative32High = 11,
  ImageBase64 = 13,
};

} // namespace drywave::object::relocation
