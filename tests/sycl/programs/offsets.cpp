// Ranges of one to three dimensions whose ids do not start at zero.
#include "program.h"

#pragma clang diagnostic ignored "-Wdeprecated-declarations"

int main() {
  sycl::queue queue;
  int* line = zeros<int>(queue, 200);
  for (const size_t start : {0, 130})
    queue.submit([&](sycl::handler& handler) {
      handler.parallel_for(sycl::range(67), sycl::id(start),
                           [=](sycl::item<1> item) { line[item.get_id(0)] = 1 + start; });
    });
  queue.wait();
  expectEach("line", line, 200, [](size_t i) { return i < 67 ? 1 : i >= 130 && i < 197 ? 131 : 0; });

  int* cube = zeros<int>(queue, 1000);
  queue.parallel_for(sycl::nd_range<3>({2, 4, 6}, {1, 2, 3}, {7, 5, 3}), [=](sycl::nd_item<3> item) {
    cube[item.get_global_id(0) * 100 + item.get_global_id(1) * 10 + item.get_global_id(2)] =
        1 + item.get_local_linear_id() + 10 * item.get_group_linear_id();
  });
  queue.wait();
  expectEach("cube", cube, 1000, [](int i) {
    const int z = i / 100 - 7, y = i / 10 % 10 - 5, x = i % 10 - 3;
    const bool isInside = z >= 0 && z < 2 && y >= 0 && y < 4 && x >= 0 && x < 6;
    return isInside ? 1 + y % 2 * 3 + x % 3 + 10 * (z * 4 + y / 2 * 2 + x / 3) : 0;
  });
  return 0;
}
