#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace drywave {

/// A list that only grows, and whose elements never move. A std::deque would do, but is several times slower to index.
template <typename T>
class StableVector {
public:
  using value_type = T;

  template <typename Owner>
  struct Cursor {
    Owner* owner;
    size_t index;

    auto& operator*() const { return (*owner)[index]; }
    void operator++() { ++index; }
    bool operator==(const Cursor&) const = default;
  };

  StableVector() = default;
  StableVector(StableVector&&) noexcept = default;
  StableVector(const StableVector& other) {
    for (const T& value : other)
      push_back(value);
  }
  StableVector& operator=(StableVector other) noexcept {
    chunks_.swap(other.chunks_);
    return *this;
  }

  void push_back(T value) { // NOLINT(readability-identifier-naming): the standard containers' name
    if (chunks_.empty() || chunks_.back().size() == chunkSize)
      chunks_.emplace_back().reserve(chunkSize);
    chunks_.back().push_back(std::move(value));
  }

  size_t size() const { return chunks_.empty() ? 0 : (chunks_.size() - 1) * chunkSize + chunks_.back().size(); }
  T& operator[](size_t index) { return chunks_[index / chunkSize][index % chunkSize]; }
  const T& operator[](size_t index) const { return chunks_[index / chunkSize][index % chunkSize]; }
  Cursor<StableVector> begin() { return {this, 0}; }
  Cursor<StableVector> end() { return {this, size()}; }
  Cursor<const StableVector> begin() const { return {this, 0}; }
  Cursor<const StableVector> end() const { return {this, size()}; }

private:
  static constexpr size_t chunkSize = 512;
  std::vector<std::vector<T>> chunks_;
};

} // namespace drywave
