// Variables that live in the device's image, and ones that the runtime allocates.
#include "../program.h"

namespace extension = sycl::ext::oneapi::experimental;

inline extension::device_global<int[4], decltype(extension::properties(extension::device_image_scope))> table;
inline extension::device_global<int> total;

int main() {
  sycl::queue queue{sycl::property::queue::in_order()};
  int values[4] = {3, 5, 7, 11}, sum = 0;
  queue.memcpy(table, values).wait();
  for (int round = 0; round < 2; ++round)
    queue.single_task([] {
      for (int i = 0; i < 4; ++i)
        total = total + (table[i] *= 2);
    });
  queue.memcpy(values, table, 2 * sizeof(int), 2 * sizeof(int));
  queue.memcpy(&sum, total).wait();
  expectEach("table", values, 2, [](size_t i) { return i == 0 ? 28 : 44; });
  expect(sum == 26 * 2 + 26 * 4, "total");
  return 0;
}
