// Inputs and checks. Inputs are small whole numbers where they can be, since sums of those are exact in any order.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace drywave::bench {

/// From `least` to `most` in whole steps, times `scale`. The same on every run.
template <typename T>
std::vector<T> randomValues(size_t count, uint64_t seed, int64_t least, int64_t most, double scale = 1) {
  std::vector<T> values(count);
  for (T& value : values) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    const auto step = static_cast<int64_t>((seed >> 32) * (most - least + 1) >> 32);
    value = static_cast<T>(static_cast<double>(least + step) * scale);
  }
  return values;
}

template <typename T>
auto equals(std::vector<T> expected) {
  return [expected = std::move(expected)](const void* result) {
    return std::equal(expected.begin(), expected.end(), static_cast<const T*>(result));
  };
}

/// Allows an error of `absolute` plus `relative` times the expected value.
template <typename T>
auto isNear(std::vector<float> expected, float relative, float absolute) {
  return [=, expected = std::move(expected)](const void* result) {
    return std::equal(expected.begin(), expected.end(), static_cast<const T*>(result), [=](float wanted, T actual) {
      return std::abs(static_cast<float>(actual) - wanted) <= absolute + relative * std::abs(wanted);
    });
  };
}

template <typename T>
std::vector<double> timesVector(const T* matrix, size_t rows, const std::vector<double>& x) {
  std::vector<double> product(rows);
  for (double& sum : product)
    for (const double factor : x)
      sum += static_cast<float>(*matrix++) * factor;
  return product;
}

/// Freivalds' check that C = A B for whole numbers: C x = A (B x) for a random x, which a wrong element upsets.
template <typename Result, typename T>
auto isProduct(const std::vector<T>& a, const std::vector<T>& b, size_t depth) {
  const std::vector<double> x = randomValues<double>(b.size() / depth, 7, 1, 1 << 16);
  const std::vector<double> expected = timesVector(a.data(), a.size() / depth, timesVector(b.data(), depth, x));
  return [x, expected](const void* c) {
    return timesVector(static_cast<const Result*>(c), expected.size(), x) == expected;
  };
}

} // namespace drywave::bench
