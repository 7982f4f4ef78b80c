// Launches that SYCL forbids end in its exceptions, and the queue goes on working.
#include "program.h"

int main() {
  sycl::queue queue;
  int* sizes = zeros<int>(queue, 1);
  const auto launch = [&](size_t count, size_t size) {
    queue.parallel_for(sycl::nd_range<1>(count, size), [=](sycl::nd_item<1> item) {
      if (item.get_global_id(0) == 0)
        *sizes += item.get_local_range(0);
    });
    queue.wait_and_throw();
  };
  const auto launchFixed = [&](size_t size) {
    queue.parallel_for(sycl::nd_range<2>({8, 16}, {2, size}),
                       [=](sycl::nd_item<2> item) [[sycl::reqd_work_group_size(2, 8)]] {
                         if (item.get_global_linear_id() == 0)
                           *sizes += 1000;
                       });
    queue.wait_and_throw();
  };
  const size_t most = queue.get_device().get_info<sycl::info::device::max_work_group_size>();
  // The CPU device has groups of unequal sizes.
  expect(queue.get_device().is_cpu() || failsWith(sycl::errc::nd_range, [&] { launch(100, 7); }),
         "a group that does not divide the range");
  expect(failsWith(sycl::errc::nd_range, [&] { launch(2 * most, 2 * most); }), "a group that is too large");
  expect(failsWith(sycl::errc::nd_range, [&] { launchFixed(4); }), "a group other than the required one");
  launch(0, 16);
  launch(100, 20);
  launchFixed(8);
  expectEach("the others ran", sizes, 1, [](size_t) { return 1020; });
  return 0;
}
