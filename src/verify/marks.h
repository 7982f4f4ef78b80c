// Questions about every byte of a buffer. Marks have a byte for each of the buffer's, which is zero or one.
#pragma once

#include "verify/layout.h"

namespace drywave::verify {

/// Some of a buffer's elements.
struct Tally {
  uint64_t count = 0, first = 0;

  void add(uint64_t index) { first = count++ == 0 ? index : first; }
};

bool isAllZero(ByteView bytes);
Tally findNans(const Layout& layout, ByteView elements);

Bytes markChanged(ByteView before, ByteView after);
/// From two runs of one kernel: one on zeros, and one on bytes of `poison`. No value can equal both.
Bytes markWritten(ByteView onZeros, ByteView onPoison, uint8_t poison);

/// The elements with a mark on any byte.
Tally findMarked(const Layout& layout, ByteView marks);
/// The elements with a byte that has none.
Tally findUnmarked(const Layout& layout, ByteView marks);

} // namespace drywave::verify
