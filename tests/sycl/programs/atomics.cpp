// Atomics on integers and floats, in global and local memory.
#include "program.h"

template <typename T, sycl::memory_scope Scope = sycl::memory_scope::device>
using Atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, Scope>;

struct Totals {
  int bins[16], least = 1000, swapped;
  unsigned bits;
  uint64_t wide;
  float single;
  double twice;
};

int main() {
  sycl::queue queue;
  constexpr size_t count = 1024;
  Totals totals{}, expected{};
  Totals* device = sycl::malloc_device<Totals>(1, queue);
  queue.copy(&totals, device, 1).wait();
  queue.submit([&](sycl::handler& handler) {
    const sycl::local_accessor<int> bins(16, handler);
    handler.parallel_for(sycl::nd_range<1>(count, 128), [=](sycl::nd_item<1> item) {
      const int value = sample(item.get_global_id(0)), own = item.get_local_id(0);
      if (own < 16)
        bins[own] = 0;
      sycl::group_barrier(item.get_group());
      ++Atomic<int, sycl::memory_scope::work_group>(bins[value % 16]);
      sycl::group_barrier(item.get_group());
      if (own < 16)
        Atomic<int>(device->bins[own]) += bins[own];

      Atomic<int>(device->least).fetch_min(value - 3);
      Atomic<unsigned>(device->bits) ^= value * 77'777U;
      Atomic<uint64_t>(device->wide) += uint64_t(value) << 30;
      Atomic<float>(device->single) += value;
      Atomic<double>(device->twice) -= value;
      const Atomic<int> swapped(device->swapped);
      for (int old = swapped.load(); own % 32 == 0 && !swapped.compare_exchange_weak(old, old + value);) {
      }
    });
  });
  queue.wait();
  queue.copy(device, &totals, 1).wait();

  for (size_t i = 0; i < count; ++i) {
    const int value = sample(i);
    ++expected.bins[value % 16];
    expected.least = std::min(expected.least, value - 3);
    expected.bits ^= value * 77'777U;
    expected.wide += uint64_t(value) << 30;
    expected.single += value;
    expected.twice -= value;
    expected.swapped += i % 32 == 0 ? value : 0;
  }
  expectEach("histogram", totals.bins, 16, [&](size_t i) { return expected.bins[i]; });
  expect(totals.least == expected.least && totals.bits == expected.bits && totals.wide == expected.wide, "integers");
  expect(totals.single == expected.single && totals.twice == expected.twice, "floats");
  expect(totals.swapped == expected.swapped, "compare and exchange");
  return 0;
}
