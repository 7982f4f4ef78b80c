// What the examples share: error checks, device arrays, repeatable inputs and the comparison of results.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

/// Ends the program when a HIP call has failed.
inline void check(hipError_t status, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  if (status == hipSuccess)
    return;
  std::fprintf(stderr, "%s:%d: %s\n", file, line, hipGetErrorName(status));
  std::exit(1);
}

template <typename T>
class DeviceArray {
public:
  /// Starts as zeros.
  explicit DeviceArray(size_t size) : DeviceArray(std::vector<T>(size)) {}
  explicit DeviceArray(const std::vector<T>& values) : size_(values.size()) {
    check(hipMalloc(&data_, size_ * sizeof(T)));
    check(hipMemcpy(data_, values.data(), size_ * sizeof(T), hipMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { check(hipFree(data_)); }

  T* data() const { return data_; }

  /// Waits for the kernels launched so far.
  std::vector<T> download() const {
    std::vector<T> values(size_);
    check(hipGetLastError());
    check(hipMemcpy(values.data(), data_, size_ * sizeof(T), hipMemcpyDeviceToHost));
    return values;
  }

private:
  T* data_ = nullptr;
  size_t size_;
};

constexpr unsigned blocksFor(unsigned items, unsigned blockSize) { return (items + blockSize - 1) / blockSize; }

/// Whole numbers from `least` to `most`, the same on every run. Small ones add and multiply exactly as floats too.
template <typename T>
std::vector<T> randomIntegers(size_t count, long long least, long long most) {
  static unsigned long long state = 1;
  std::vector<T> values(count);
  for (T& value : values) {
    state = state * 6364136223846793005 + 1442695040888963407;
    value = static_cast<T>(least + static_cast<long long>(state >> 32) % (most - least + 1));
  }
  return values;
}

/// The product of an m x k and a k x n matrix, all stored by rows.
template <typename T>
std::vector<float> hostProduct(const std::vector<T>& a, const std::vector<T>& b, int m, int n, int k) {
  std::vector<float> c(m * n);
  for (int row = 0; row < m; ++row)
    for (int i = 0; i < k; ++i)
      for (int column = 0; column < n; ++column)
        c[row * n + column] += static_cast<float>(a[row * k + i]) * static_cast<float>(b[i * n + column]);
  return c;
}

/// Prints the verdict, and ends the program at the first difference.
template <typename T>
void expectEqual(const char* name, const std::vector<T>& actual, const std::vector<T>& expected) {
  for (size_t i = 0; i < expected.size(); ++i)
    if (actual.at(i) != expected[i]) {
      std::printf("%s: value %zu is %.17g, but should be %.17g\n", name, i, static_cast<double>(actual[i]),
                  static_cast<double>(expected[i]));
      std::exit(1);
    }
  std::printf("%s: correct\n", name);
}
