#include "numerics/product_form.h"

#include <bit>

namespace drywave::numerics {

Layout Layout::dealt(unsigned run, unsigned groups) {
  Layout layout;
  for (unsigned weight = run; weight < run * groups; weight *= 2)
    layout.groupBits.push_back(static_cast<uint8_t>(std::countr_zero(weight)));
  return layout;
}

unsigned Layout::depthAt(unsigned group, unsigned slot) const {
  unsigned depth = 0;
  for (unsigned bit = 0; bit < 8; ++bit) {
    if (const unsigned place = groupBits.find(static_cast<uint8_t>(bit)); place < groupBits.size()) {
      depth |= (group >> place & 1) << bit;
    } else {
      depth |= (slot & 1) << bit;
      slot >>= 1;
    }
  }
  return depth;
}

} // namespace drywave::numerics
