// One buffer passes between all devices of the platform, and several threads share one queue.
#include "program.h"

int main() {
  const std::vector<sycl::device> devices = sycl::device().get_platform().get_devices();
  const sycl::context context(devices);
  std::vector<sycl::queue> queues; // The CPU device may hang if a queue goes before its work is done.
  std::vector<int> values(500, 1);
  {
    sycl::buffer buffer(values);
    for (size_t turn = 0; turn < 6; ++turn)
      queues.emplace_back(context, devices[turn % devices.size()]).submit([&](sycl::handler& handler) {
        const sycl::accessor all(buffer, handler);
        handler.parallel_for(buffer.get_range(), [=](sycl::id<1> i) { all[i] = 2 * all[i] + i; });
      });
  }
  expectEach("passed round", values, values.size(), [](size_t i) { return 64 + 63 * i; });

  sycl::queue queue(context, devices.back());
  int* counts = zeros<int>(queue, 4);
  std::vector<std::thread> threads;
  for (int own = 0; own < 4; ++own)
    threads.emplace_back([&, own] {
      for (int i = 0; i < 25; ++i)
        queue.single_task([=] { counts[own] += own + 1; }).wait();
    });
  for (std::thread& thread : threads)
    thread.join();
  expectEach("threads", counts, 4, [](size_t i) { return 25 * (i + 1); });
  return 0;
}
