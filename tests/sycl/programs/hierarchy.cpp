// Hierarchical parallelism, where the compiler supplies the barriers and the local memory.
#include "program.h"

int main() {
  sycl::queue queue;
  constexpr size_t groups = 3, size = 80;
  int* result = zeros<int>(queue, groups * size);
  queue.submit([&](sycl::handler& handler) {
    handler.parallel_for_work_group(sycl::range(groups), sycl::range(size), [=](sycl::group<1> group) {
      int tile[size];
      const int scale = group.get_group_id(0) + 2;
      group.parallel_for_work_item(
          [&](sycl::h_item<1> item) { tile[item.get_local_id(0)] = sample(item.get_global_id(0)); });
      group.parallel_for_work_item([&](sycl::h_item<1> item) {
        result[item.get_global_id(0)] = scale * tile[(item.get_local_id(0) + 70) % size];
      });
    });
  });
  queue.wait();
  expectEach("rotated", result, groups * size,
             [](size_t i) { return (i / size + 2) * sample(i / size * size + (i + 70) % size); });
  return 0;
}
