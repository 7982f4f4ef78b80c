// Shuffles, votes, sums and scans in a sub-group. Its size is the device's own, so only verdicts are printed.
#include "program.h"

struct Seen {
  int size, lane, first, neighbour, next, mirrored, sum, before;
  bool anyLarge, allSmall;
};

int main() {
  sycl::queue queue;
  constexpr size_t count = 256;
  const int* input = shared<int>(queue, count, sample);
  Seen* seen = zeros<Seen>(queue, count);
  queue.parallel_for(sycl::nd_range<1>(count, 128), [=](sycl::nd_item<1> item) {
    const sycl::sub_group group = item.get_sub_group();
    const int value = input[item.get_global_id(0)], size = group.get_local_range()[0], lane = group.get_local_id()[0];
    seen[item.get_global_id(0)] = {size,
                                   lane,
                                   sycl::group_broadcast(group, value),
                                   sycl::permute_group_by_xor(group, value, 1),
                                   sycl::shift_group_left(group, value),
                                   sycl::select_from_group(group, value, size - 1 - lane),
                                   sycl::reduce_over_group(group, value, sycl::plus<>()),
                                   sycl::exclusive_scan_over_group(group, value, sycl::plus<>()),
                                   sycl::any_of_group(group, value > 250),
                                   sycl::all_of_group(group, value < 252)};
  });
  queue.wait();

  const int size = seen->size;
  const auto sizes = queue.get_device().get_info<sycl::info::device::sub_group_sizes>();
  expect(std::count(sizes.begin(), sizes.end(), size) == 1, "the device lists the size");
  const auto everywhere = [&](const char* what, auto holds) {
    bool all = true;
    for (size_t i = 0; i < count; ++i)
      all = all && holds(seen[i], input + i / size * size, int(i % size));
    expect(all, what);
  };
  everywhere("lanes", [&](Seen s, const int*, int lane) { return s.size == size && s.lane == lane; });
  everywhere("broadcast", [&](Seen s, const int* in, int) { return s.first == in[0]; });
  everywhere("exchange", [&](Seen s, const int* in, int lane) { return s.neighbour == in[lane ^ 1]; });
  everywhere("shift", [&](Seen s, const int* in, int lane) { return lane + 1 == size || s.next == in[lane + 1]; });
  everywhere("select", [&](Seen s, const int* in, int lane) { return s.mirrored == in[size - 1 - lane]; });
  everywhere("sum", [&](Seen s, const int* in, int) { return s.sum == std::accumulate(in, in + size, 0); });
  everywhere("scan", [&](Seen s, const int* in, int lane) { return s.before == std::accumulate(in, in + lane, 0); });
  everywhere("votes", [&](Seen s, const int* in, int) {
    const int largest = *std::max_element(in, in + size);
    return s.anyLarge == (largest > 250) && s.allSmall == (largest < 252);
  });
  return 0;
}
