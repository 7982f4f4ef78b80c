#pragma once

#include "../../end_to_end/programs/expect.h"

#include <vector>

/// Device memory of exactly this size, so that a stray access faults. It lasts until the program ends.
template <typename T>
T* onDevice(size_t count) {
  T* values = nullptr;
  expect(hipMalloc(&values, count * sizeof(T)));
  return values;
}

template <typename T>
T* upload(const std::vector<T>& values) {
  T* copy = onDevice<T>(values.size());
  expect(hipMemcpy(copy, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
  return copy;
}

template <typename T>
std::vector<T> download(const T* values, size_t count) {
  std::vector<T> copy(count);
  expect(hipMemcpy(copy.data(), values, count * sizeof(T), hipMemcpyDeviceToHost));
  return copy;
}

/// Prints the verdict on one operation. A wrong one fails the program, after the others have had their turn.
inline int failures = 0;
inline void judge(const char* operation, bool isRight) {
  std::printf("%s: %s\n", operation, isRight ? "right" : "WRONG");
  failures += !isRight;
}
