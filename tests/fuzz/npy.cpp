// NumPy's files.
#include "support/npy.h"

#include "fuzz.h"

#include <algorithm>

namespace drywave {

void fuzz::parse(ByteView input) {
  const npy::Array array = npy::parse(input);
  require(array.layout.bytes() == array.elements.size(), "the layout gives the size of the elements");
  const Bytes file = npy::format(array);
  npy::Array again;
  require(attempt([&] { again = npy::parse(file); }) && again.layout == array.layout &&
              std::ranges::equal(again.elements, array.elements),
          "an array that is written reads back the same");
}

} // namespace drywave
