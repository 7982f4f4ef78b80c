// Local accessors of awkward sizes beside static local memory, and the same kernel with other sizes.
#include "program.h"

void reverse(sycl::queue& queue, size_t size) {
  int* result = zeros<int>(queue, 2 * size);
  queue.submit([&](sycl::handler& handler) {
    const sycl::local_accessor<char> bytes(size, handler);
    const sycl::local_accessor<sycl::double4> vectors(size, handler);
    const sycl::local_accessor<short> shorts(size, handler);
    handler.parallel_for(sycl::nd_range<1>(2 * size, size), [=](sycl::nd_item<1> item) {
      auto& fixed = *sycl::ext::oneapi::group_local_memory_for_overwrite<int[101]>(item.get_group());
      const size_t own = item.get_local_id(0), other = size - 1 - own;
      bytes[own] = own;
      vectors[own] = sycl::double4(1.0, 2.0, 3.0, own * 100.0);
      shorts[own] = item.get_group(0) + 1;
      fixed[own] = own * 10'000;
      sycl::group_barrier(item.get_group());
      result[item.get_global_id(0)] = (bytes[other] + int(vectors[other].w()) + fixed[other]) * shorts[other];
    });
  });
  queue.wait();
  expectEach("reversed", result, 2 * size, [&](size_t i) { return (size - 1 - i % size) * 10'101 * (i / size + 1); });
}

int main() {
  sycl::queue queue;
  for (const size_t size : {3, 99, 37})
    reverse(queue, size);
  return 0;
}
