// Copies and fills in one and two dimensions.
#include "program.h"

struct Triple {
  int parts[3];
};

int main() {
  sycl::queue queue{sycl::property::queue::in_order()};
  constexpr size_t count = 300, pitch = 20;
  int* device = sycl::malloc_device<int>(count, queue);
  std::vector<int> host(count);
  const auto check = [&](const char* what, auto expected) {
    queue.copy(device, host.data(), count).wait();
    expectEach(what, host, count, expected);
  };

  queue.memset(device, 1, count * sizeof(int));
  check("bytes", [](size_t) { return 0x01010101; });
  queue.fill(reinterpret_cast<short*>(device), short{0x0203}, 2 * count);
  check("shorts", [](size_t) { return 0x02030203; });
  queue.fill(reinterpret_cast<int64_t*>(device), int64_t{7} << 32 | 5, count / 2);
  check("longs", [](size_t i) { return i % 2 != 0 ? 7 : 5; });
  queue.fill(reinterpret_cast<Triple*>(device), Triple{{4, 5, 6}}, count / 3);
  check("triples", [](size_t i) { return 4 + i % 3; });

  int* source = shared<int>(queue, count, sample);
  queue.prefetch(source, count * sizeof(int));
  queue.mem_advise(source, count * sizeof(int), 0);
  queue.fill(device, -1, count);
  queue.ext_oneapi_copy2d(source, 7, device, pitch, 5, 9);
  queue.ext_oneapi_fill2d(device + 10, pitch, 99, 3, 11);
  check("rectangles", [](size_t i) {
    const size_t row = i / pitch, column = i % pitch;
    return column < 5 && row < 9 ? sample(row * 7 + column) : column >= 10 && column < 13 && row < 11 ? 99 : -1;
  });
  return 0;
}
