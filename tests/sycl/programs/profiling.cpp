// An in-order queue needs no events, and its times follow each other.
#include "program.h"

int main() {
  sycl::queue queue({sycl::property::queue::in_order(), sycl::property::queue::enable_profiling()});
  unsigned* values = zeros<unsigned>(queue, 256);
  std::vector<sycl::event> events;
  for (unsigned step = 1; step <= 20; ++step)
    events.push_back(
        queue.parallel_for(sycl::range(256), [=](sycl::id<1> i) { values[i] = values[i] * 3 + step + i; }));
  queue.wait();
  expectEach("steps in order", values, 256, [](unsigned i) {
    unsigned value = 0;
    for (unsigned step = 1; step <= 20; ++step)
      value = value * 3 + step + i;
    return value;
  });

  namespace times = sycl::info::event_profiling;
  const auto startOf = [](const sycl::event& event) { return event.get_profiling_info<times::command_start>(); };
  const auto endOf = [](const sycl::event& event) { return event.get_profiling_info<times::command_end>(); };
  expect(std::all_of(events.begin(), events.end(),
                     [&](const sycl::event& event) {
                       return event.get_profiling_info<times::command_submit>() <= startOf(event) &&
                              startOf(event) <= endOf(event);
                     }),
         "submitted, started, ended");
  expect(startOf(events.front()) < endOf(events.back()), "time passes");
  expect(failsWith(sycl::errc::invalid, [&] { endOf(sycl::queue().memset(values, 0, 4)); }), "only when asked for");
  return 0;
}
