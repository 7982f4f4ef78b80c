// In an out-of-order queue, nothing but events and barriers orders the commands.
#include "program.h"

/// Slow enough that a command which did not wait would overtake it.
sycl::event slowly(sycl::queue& queue, unsigned* target, const unsigned* source,
                   const std::vector<sycl::event>& after) {
  return queue.single_task(after, [=] {
    unsigned value = *source;
    for (int i = 0; i < 20'000; ++i)
      value = (value ^ value >> 7) * 12'345 + 1;
    *target = value;
  });
}

unsigned stirred(unsigned value) {
  for (int i = 0; i < 20'000; ++i)
    value = (value ^ value >> 7) * 12'345 + 1;
  return value;
}

int main() {
  sycl::queue queue, other(queue.get_context(), queue.get_device());
  unsigned* cells = shared<unsigned>(queue, 8, sample);
  const sycl::event top = slowly(queue, cells + 1, cells, {});
  const sycl::event left = slowly(queue, cells + 2, cells + 1, {top});
  const sycl::event right = other.copy(cells + 1, cells + 3, 1, top);
  const sycl::event host = queue.submit([&](sycl::handler& handler) {
    handler.depends_on({left, right});
    handler.host_task([=] { cells[4] = cells[2] * 3 + cells[3]; });
  });
  sycl::event bottom = slowly(queue, cells + 5, cells + 4, {host});
  bottom.wait();
  expect(left.get_info<sycl::info::event::command_execution_status>() == sycl::info::event_command_status::complete,
         "what came before is complete");

  slowly(queue, cells + 6, cells + 5, {});
  queue.ext_oneapi_submit_barrier();
  queue.copy(cells + 6, cells + 7, 1);
  queue.wait();

  std::vector<unsigned> expected{unsigned(sample(0)), stirred(sample(0))};
  expected.insert(expected.end(), {stirred(expected[1]), expected[1], stirred(expected[1]) * 3 + expected[1]});
  expected.insert(expected.end(), {stirred(expected[4]), stirred(stirred(expected[4])), stirred(stirred(expected[4]))});
  expectEach("cells", cells, 8, [&](size_t i) { return expected[i]; });
  return 0;
}
