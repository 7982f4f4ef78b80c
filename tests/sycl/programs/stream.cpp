// Text from a kernel.
#include "program.h"

int main() {
  sycl::queue queue;
  queue.submit([&](sycl::handler& handler) {
    sycl::stream out(1024, 256, handler);
    handler.parallel_for(sycl::range(40), [=](sycl::id<1> i) {
      if (i == 33)
        out << "item " << i[0] << " has " << -sample(i) << sycl::endl;
    });
  });
  queue.wait();
  return 0;
}
