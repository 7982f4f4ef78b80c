// What the SYCL programs share. Each checks its results against the host's, and prints them in a form that does not
// depend on the device, so that devices can be compared.
#pragma once

#include <sycl/sycl.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <thread>
#include <vector>

inline void expect(bool holds, const char* what) {
  std::printf("%s: %s\n", what, holds ? "yes" : "NO");
  if (!holds)
    std::exit(1);
}

/// Small numbers without a pattern.
inline int sample(size_t index) { return static_cast<int>((index + 1) * 2654435761U >> 20 & 255); }

/// Element `i` must be `expected(i)`. A digest of the values is printed.
template <typename Values, typename Expected>
void expectEach(const char* what, const Values& values, size_t count, Expected expected) {
  uint64_t digest = 0;
  for (size_t i = 0; i < count; ++i) {
    const auto actual = static_cast<long long>(values[i]), wanted = static_cast<long long>(expected(i));
    if (actual != wanted) {
      std::printf("%s: element %zu is %lld, not %lld\n", what, i, actual, wanted);
      std::exit(1);
    }
    digest = digest * 31 + actual;
  }
  std::printf("%s: %llu\n", what, static_cast<unsigned long long>(digest));
}

/// Shared memory that lasts until the program ends, where element `i` is `initial(i)`.
template <typename T, typename Initial>
T* shared(sycl::queue& queue, size_t count, Initial initial) {
  T* values = sycl::malloc_shared<T>(count, queue);
  for (size_t i = 0; i < count; ++i)
    values[i] = initial(i);
  return values;
}

template <typename T>
T* zeros(sycl::queue& queue, size_t count) {
  return shared<T>(queue, count, [](size_t) { return T{}; });
}

template <typename Action>
bool failsWith(sycl::errc code, Action action) {
  try {
    action();
  } catch (const sycl::exception& error) {
    return error.code() == code;
  }
  return false;
}
