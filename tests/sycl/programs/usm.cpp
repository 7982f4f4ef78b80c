// The three kinds of unified shared memory, and what can be asked about a pointer.
#include "program.h"

class Map;

int main() {
  sycl::queue queue;
  constexpr size_t count = 1003;
  int* host = sycl::malloc_host<int>(count, queue);
  int* device = sycl::aligned_alloc_device<int>(128, count, queue);
  int* result = sycl::malloc_shared<int>(count, queue);
  for (size_t i = 0; i < count; ++i)
    host[i] = sample(i);
  queue.parallel_for<Map>(count, [=](size_t i) { device[i] = host[i] * 3; }).wait();
  queue.parallel_for(count, [=](size_t i) { result[i] = device[count - 1 - i] + 1; }).wait();
  expectEach("through all three", result, count, [](size_t i) { return sample(count - 1 - i) * 3 + 1; });

  const auto kindOf = [&](const void* pointer) { return sycl::get_pointer_type(pointer, queue.get_context()); };
  expect(kindOf(host + 5) == sycl::usm::alloc::host, "host");
  expect(kindOf(device + count - 1) == sycl::usm::alloc::device, "device");
  expect(kindOf(result) == sycl::usm::alloc::shared, "shared");
  expect(kindOf(&queue) == sycl::usm::alloc::unknown, "unknown");
  expect(sycl::get_pointer_device(device, queue.get_context()) == queue.get_device(), "its device");
  for (int* memory : {host, device, result})
    sycl::free(memory, queue);
  return 0;
}
