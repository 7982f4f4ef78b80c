#pragma once

#include "../../examples/example.h"

#include <chrono>

/// The seconds that `work` and the kernels that it launches take.
template <typename Work>
double secondsOf(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  check(hipDeviceSynchronize());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}
