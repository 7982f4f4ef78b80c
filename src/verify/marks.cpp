#include "verify/marks.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace drywave::verify {
namespace {

Tally findElements(const Layout& layout, ByteView elements, auto isWanted) {
  const NumberType& type = layout.element();
  Tally tally;
  for (uint64_t index = 0, count = layout.count(); index < count; ++index)
    if (isWanted(type, type.bitsAt(elements, index)))
      tally.add(index);
  return tally;
}

Bytes mark(ByteView first, ByteView second, auto isWanted) {
  Bytes marks(first.size());
  std::ranges::transform(first, second, marks.begin(), isWanted);
  return marks;
}

} // namespace

bool isAllZero(ByteView bytes) {
  return std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0; });
}

Tally findNans(const Layout& layout, ByteView elements) {
  return findElements(layout, elements,
                      [](const NumberType& type, uint64_t bits) { return std::isnan(type.valueOf(bits)); });
}

Bytes markChanged(ByteView before, ByteView after) { return mark(before, after, std::not_equal_to()); }

Bytes markWritten(ByteView onZeros, ByteView onPoison, uint8_t poison) {
  return mark(onZeros, onPoison, [=](uint8_t first, uint8_t second) { return first != 0 || second != poison; });
}

Tally findMarked(const Layout& layout, ByteView marks) {
  return findElements(layout, marks, [](const NumberType&, uint64_t bits) { return bits != 0; });
}

Tally findUnmarked(const Layout& layout, ByteView marks) {
  return findElements(layout, marks, [](const NumberType& type, uint64_t bits) {
    return static_cast<unsigned>(std::popcount(bits)) != type.bytes;
  });
}

} // namespace drywave::verify
