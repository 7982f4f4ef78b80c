#pragma once

#include "support/dim3.h"

#include <string>

namespace drywave::bench {

/// How to launch one of Triton's kernels in tests/fixtures.
struct Fixture {
  std::string source;
  Dim3 block, tile;
  uint32_t ldsBytes = 0;
};

Fixture findFixture(std::string_view kernel, std::string_view target);

} // namespace drywave::bench
