// Accessors order the kernels, and a buffer writes its contents back when it goes.
#include "program.h"

int main() {
  sycl::queue queue;
  constexpr size_t rows = 13, columns = 40;
  std::vector<int> input(rows * columns), output(rows * columns);
  for (size_t i = 0; i < input.size(); ++i)
    input[i] = sample(i);
  {
    sycl::buffer<int, 2> source(input.data(), {rows, columns}), target(output.data(), {columns, rows});
    queue.submit([&](sycl::handler& handler) {
      const sycl::accessor from(source, handler, sycl::read_only);
      const sycl::accessor to(target, handler, sycl::write_only, sycl::no_init);
      handler.parallel_for(source.get_range(), [=](sycl::id<2> at) { to[at[1]][at[0]] = from[at]; });
    });
    {
      const sycl::host_accessor view(target);
      expect(view[3][2] == sample(2 * columns + 3), "the host sees the first kernel's result");
      view[0][0] = 1000;
    }
    queue.submit([&](sycl::handler& handler) {
      const sycl::accessor values(target, handler);
      handler.parallel_for(target.get_range(), [=](sycl::id<2> at) { values[at] *= 2; });
    });
  }
  expectEach("transposed", output, output.size(),
             [](size_t i) { return i == 0 ? 2000 : 2 * sample(i % rows * columns + i / rows); });
  return 0;
}
