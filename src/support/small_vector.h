#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <utility>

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
  SmallVector(const SmallVector& other) : storage_(other.storage_), size_(other.size_) {
    if (size_ > Inline)
      storage_.spilled = other.copyOut(size_);
  }
  SmallVector(SmallVector&& other) noexcept : storage_(other.storage_), size_(std::exchange(other.size_, 0)) {}
  SmallVector& operator=(SmallVector other) noexcept {
    std::swap(storage_, other.storage_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~SmallVector() { release(); }

  void push_back(T value) { // NOLINT(readability-identifier-naming): the standard containers' name
    if (size_ == Inline || (size_ > Inline && std::has_single_bit(size_)))
      grow();
    ++size_;
    end()[-1] = value;
  }

  unsigned size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() { return size_ <= Inline ? storage_.held.data() : storage_.spilled; }
  T* end() { return begin() + size_; }
  const T* begin() const { return size_ <= Inline ? storage_.held.data() : storage_.spilled; }
  const T* end() const { return begin() + size_; }
  T& operator[](unsigned index) { return begin()[index]; }
  const T& operator[](unsigned index) const { return begin()[index]; }

  /// The position of `value`, or `size()`.
  unsigned find(T value) const { return static_cast<unsigned>(std::find(begin(), end(), value) - begin()); }
  bool contains(T value) const { return find(value) != size_; }
  bool operator==(const SmallVector& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }

private:
  /// Spilled values have room up to the next power of two.
  [[gnu::noinline]] T* copyOut(uint32_t room) const {
    T* copy = new T[std::bit_ceil(room)];
    std::copy(begin(), end(), copy);
    return copy;
  }
  [[gnu::noinline]] void grow() {
    T* larger = copyOut(size_ + 1);
    release();
    storage_.spilled = larger;
  }
  void release() {
    if (size_ > Inline)
      delete[] storage_.spilled;
  }

  union Storage {
    std::array<T, Inline> held;
    T* spilled;
  };
  Storage storage_{};
  uint32_t size_ = 0;
};

} // namespace drywave
