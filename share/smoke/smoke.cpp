// See smoke.hip.
#include <sycl/sycl.hpp>

#include <cstdio>

int main(int /*argc*/, char** argv) {
  // Any other GPU of the machine would prove nothing.
  sycl::queue queue(
      [](const sycl::device& each) { return each.get_backend() == sycl::backend::ext_oneapi_hip ? 1 : -1; });
  unsigned results[64], *onDevice = sycl::malloc_device<unsigned>(64, queue);
  queue
      .parallel_for(sycl::nd_range<1>(64, 64),
                    [=](sycl::nd_item<1> item) {
                      const unsigned i = item.get_global_id(0);
                      onDevice[i] = static_cast<unsigned>(sycl::hypot(3.0F * i, 4.0F * i) + 1.5F);
                    })
      .wait();
  queue.memcpy(results, onDevice, sizeof results).wait();
  std::FILE* file = std::fopen(argv[1], "wb");
  return file == nullptr || std::fwrite(results, sizeof results, 1, file) != 1 || std::fclose(file) != 0;
}
