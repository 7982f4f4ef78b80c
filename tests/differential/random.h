#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace drywave::differential {

/// SplitMix64. The standard distributions differ between libraries, and a seed must mean the same everywhere.
class Random {
public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t x = state_ += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  }

  unsigned below(uint64_t limit) { return next() % limit; }
  unsigned between(unsigned least, unsigned most) { return least + below(most - least + 1); }
  bool percent(unsigned chance) { return below(100) < chance; }

  template <typename Items>
  auto pick(const Items& items) {
    return std::data(items)[below(std::size(items))];
  }
  template <typename T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

private:
  uint64_t state_;
};

} // namespace drywave::differential
