// What a buffer holds before the kernels run: files, or numbers that are made up in the same way on every machine.
#pragma once

#include "verify/data_files.h"

namespace drywave::verify {

class Contents {
public:
  /// Zeros.
  Contents() = default;
  /// A file's name, or a generator's table. `seed` serves if that table has none.
  Contents(const Node& source, DataFiles& files, unsigned frames, uint64_t seed);

  /// What the contents alone tell of the buffer.
  Layout layout() const { return files_.empty() ? Layout() : files_.front().layout; }
  /// Gives `layout` its size, if that is still open, and checks that the contents suit it.
  void settle(Layout& layout);

  bool changesEachFrame() const { return changesEachFrame_; }
  std::span<const DataFile> files() const { return files_; }

  Blob at(unsigned frame, const Layout& layout) const;

private:
  enum class Kind : uint8_t { Fill, Values, Ramp, Uniform, Normal };

  void settlePattern(Layout& layout);
  double numberAt(uint64_t index, const NumberType& type) const;

  std::vector<DataFile> files_;
  const Node* generator_ = nullptr;
  Kind kind_ = Kind::Fill;
  Bytes pattern_; ///< Of Fill and Values. It is repeated.
  double first_ = 0, second_ = 0;
  uint64_t seed_ = 0;
  bool changesEachFrame_ = false;
};

/// Output number `index` of the SplitMix64 generator, counted from zero.
uint64_t randomBits(uint64_t seed, uint64_t index);

} // namespace drywave::verify
