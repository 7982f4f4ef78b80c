// Sub-buffers, and copies and fills through accessors with a range.
#include "program.h"

int main() {
  sycl::queue queue;
  sycl::buffer<int> whole(1024), part(whole, 256, 512);
  queue.submit([&](sycl::handler& handler) { handler.fill(sycl::accessor(whole, handler, sycl::write_only), 7); });
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor values(part, handler);
    handler.parallel_for(512, [=](size_t i) { values[i] += i; });
  });
  expectEach("sub-buffer", sycl::host_accessor(whole), 1024,
             [](size_t i) { return i >= 256 && i < 768 ? i - 249 : 7; });

  const sycl::range<3> cube(8, 8, 8), box(2, 3, 4);
  std::vector<int> packed(box.size()), back(box.size()), blank(cube.size());
  std::iota(packed.begin(), packed.end(), 1);
  sycl::buffer<int, 3> first(cube), second(blank.data(), cube);
  queue.submit([&](sycl::handler& handler) {
    handler.copy(packed.data(), sycl::accessor(first, handler, box, sycl::id(1, 2, 3), sycl::write_only));
  });
  queue.submit([&](sycl::handler& handler) {
    handler.copy(sycl::accessor(first, handler, box, sycl::id(1, 2, 3), sycl::read_only),
                 sycl::accessor(second, handler, box, sycl::id(6, 5, 4), sycl::write_only));
  });
  queue.submit([&](sycl::handler& handler) {
    handler.copy(sycl::accessor(second, handler, box, sycl::id(6, 5, 4), sycl::read_only), back.data());
  });
  queue.wait();
  expectEach("there and back", back, back.size(), [](size_t i) { return i + 1; });
  expectEach("in place", sycl::host_accessor(second).get_pointer(), cube.size(), [](size_t i) {
    const int z = int(i / 64) - 6, y = int(i / 8 % 8) - 5, x = int(i % 8) - 4;
    return z < 0 || y < 0 || x < 0 ? 0 : z * 12 + y * 4 + x + 1;
  });
  return 0;
}
