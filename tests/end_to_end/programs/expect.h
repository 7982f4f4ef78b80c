#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

inline void expect(bool holds, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  if (holds)
    return;
  std::fprintf(stderr, "%s:%d: expectation failed\n", file, line);
  std::exit(1);
}

inline void expect(hipError_t status, hipError_t expected = hipSuccess, const char* file = __builtin_FILE(),
                   int line = __builtin_LINE()) {
  if (status == expected)
    return;
  std::fprintf(stderr, "%s:%d: %s instead of %s\n", file, line, hipGetErrorName(status), hipGetErrorName(expected));
  std::exit(1);
}

/// Zeroed memory that both sides may use.
template <typename T>
T* shared(size_t count = 1) {
  T* values = nullptr;
  expect(hipMallocManaged(&values, count * sizeof(T)));
  expect(hipMemset(values, 0, count * sizeof(T)));
  return values;
}
