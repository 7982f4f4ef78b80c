// Reductions into USM and into a buffer, over a range and over an nd_range.
#include "program.h"

int main() {
  sycl::queue queue;
  constexpr size_t count = 5120;
  const int* input = shared<int>(queue, count, sample);
  const int total = std::accumulate(input, input + count, 0);

  int* sum = shared<int>(queue, 1, [](size_t) { return 11; });
  queue.parallel_for(sycl::range(count), sycl::reduction(sum, sycl::plus<>()),
                     [=](sycl::id<1> i, auto& partial) { partial += input[i]; });
  queue.wait();
  expectEach("sum", sum, 1, [&](size_t) { return total + 11; });

  sycl::buffer<float> largest(1);
  double* half = zeros<double>(queue, 1);
  queue.submit([&](sycl::handler& handler) {
    const sycl::property::reduction::initialize_to_identity afresh;
    handler.parallel_for(sycl::nd_range<1>(count, 128), sycl::reduction(largest, handler, sycl::maximum<>(), afresh),
                         sycl::reduction(half, sycl::plus<>()), [=](sycl::nd_item<1> item, auto& most, auto& partial) {
                           const size_t i = item.get_global_id(0);
                           most.combine(i == 4321 ? 999 : input[i]);
                           partial += input[i] / 2.0;
                         });
  });
  queue.wait();
  expectEach("maximum", sycl::host_accessor(largest), 1, [](size_t) { return 999; });
  expect(*half == total / 2.0, "two at once");
  return 0;
}
