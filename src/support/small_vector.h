#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace drywave {

/// A vector of plain values that needs no allocation while it holds at most `Inline` of them.
template <typename T, unsigned Inline>
class SmallVector {
public:
  using value_type = T;

  SmallVector() = default;
  SmallVector(std::initializer_list<T> values) {
    for (T value : values)
      push_back(value);
  }

  void push_back(T value) { // NOLINT(readability-identifier-naming): the standard containers' name
    if (size_ < Inline) {
      inline_[size_++] = value;
      return;
    }
    if (size_++ == Inline)
      spilled_.assign(inline_.begin(), inline_.end());
    spilled_.push_back(value);
  }

  unsigned size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() { return size_ <= Inline ? inline_.data() : spilled_.data(); }
  T* end() { return begin() + size_; }
  const T* begin() const { return size_ <= Inline ? inline_.data() : spilled_.data(); }
  const T* end() const { return begin() + size_; }
  T& operator[](unsigned index) { return begin()[index]; }
  const T& operator[](unsigned index) const { return begin()[index]; }

  /// The position of `value`, or `size()`.
  unsigned find(T value) const { return static_cast<unsigned>(std::find(begin(), end(), value) - begin()); }
  bool contains(T value) const { return find(value) != size_; }
  bool operator==(const SmallVector& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }

private:
  std::array<T, Inline> inline_{};
  uint32_t size_ = 0;
  std::vector<T> spilled_;
};

} // namespace drywave
