// A matrix product through tiles in local memory.
#include "program.h"

int main() {
  sycl::queue queue;
  constexpr size_t size = 48, tile = 16;
  const float* left = shared<float>(queue, size * size, sample);
  const float* right = shared<float>(queue, size * size, [](size_t i) { return sample(i + 7) % 16; });
  float* product = zeros<float>(queue, size * size);
  queue.submit([&](sycl::handler& handler) {
    const sycl::local_accessor<float, 2> a({tile, tile}, handler), b({tile, tile}, handler);
    handler.parallel_for(sycl::nd_range<2>({size, size}, {tile, tile}), [=](sycl::nd_item<2> item) {
      const size_t row = item.get_global_id(0), column = item.get_global_id(1);
      const size_t y = item.get_local_id(0), x = item.get_local_id(1);
      float sum = 0;
      for (size_t start = 0; start < size; start += tile) {
        a[y][x] = left[row * size + start + x];
        b[y][x] = right[(start + y) * size + column];
        sycl::group_barrier(item.get_group());
        for (size_t k = 0; k < tile; ++k)
          sum += a[y][k] * b[k][x];
        sycl::group_barrier(item.get_group());
      }
      product[row * size + column] = sum;
    });
  });
  queue.wait();
  expectEach("product", product, size * size, [&](size_t i) {
    float sum = 0;
    for (size_t k = 0; k < size; ++k)
      sum += left[i / size * size + k] * right[k * size + i % size];
    return sum;
  });
  return 0;
}
