// Sums, scans and broadcasts over work-groups that are no whole number of waves.
#include "program.h"

int main() {
  sycl::queue queue;
  constexpr size_t size = 200, count = 3 * size;
  const int* input = shared<int>(queue, count, sample);
  int *scans = zeros<int>(queue, count), *others = zeros<int>(queue, count);
  double* sums = zeros<double>(queue, count);
  queue.parallel_for(sycl::nd_range<1>(count, size), [=](sycl::nd_item<1> item) {
    const size_t i = item.get_global_id(0);
    const sycl::group<1> group = item.get_group();
    scans[i] = sycl::inclusive_scan_over_group(group, input[i], sycl::plus<>());
    sums[i] = sycl::reduce_over_group(group, double(input[i]), sycl::plus<>());
    others[i] = sycl::group_broadcast(group, input[i], 150) * 1000;
    others[i] += sycl::joint_reduce(group, input, input + count, sycl::maximum<>());
  });
  queue.wait();
  const auto startOf = [&](size_t i) { return input + i / size * size; };
  expectEach("scan", scans, count, [&](size_t i) { return std::accumulate(startOf(i), input + i + 1, 0); });
  expectEach("sum", sums, count, [&](size_t i) { return std::accumulate(startOf(i), startOf(i) + size, 0); });
  expectEach("broadcast and maximum", others, count,
             [&](size_t i) { return startOf(i)[150] * 1000 + *std::max_element(input, input + count); });
  return 0;
}
