// A kernel from a bundle, what it says about itself, and specialization constants.
#include "../program.h"

class Scale;
inline constexpr sycl::specialization_id<int> factor(2);

void scale(sycl::queue& queue, int* values, const std::function<void(sycl::handler&)>& prepare) {
  queue.submit([&](sycl::handler& handler) {
    prepare(handler);
    handler.parallel_for<Scale>(sycl::range(64), [=](sycl::id<1> i, sycl::kernel_handler constants) {
      values[i] *= constants.get_specialization_constant<factor>();
    });
  });
  queue.wait();
}

int main() {
  sycl::queue queue;
  int* values = shared<int>(queue, 64, sample);
  scale(queue, values, [](sycl::handler&) {});
  scale(queue, values, [](sycl::handler& handler) { handler.set_specialization_constant<factor>(5); });

  const sycl::kernel_id id = sycl::get_kernel_id<Scale>();
  auto input = sycl::get_kernel_bundle<sycl::bundle_state::input>(queue.get_context(), {queue.get_device()}, {id});
  input.set_specialization_constant<factor>(7);
  const auto built = sycl::build(input), linked = sycl::link(sycl::compile(input));
  scale(queue, values, [&](sycl::handler& handler) { handler.use_kernel_bundle(built); });
  scale(queue, values, [&](sycl::handler& handler) { handler.use_kernel_bundle(linked); });
  expectEach("scaled", values, 64, [](size_t i) { return sample(i) * 2 * 5 * 7 * 7; });

  namespace about = sycl::info::kernel_device_specific;
  const sycl::kernel kernel = built.get_kernel(id);
  const size_t most = kernel.get_info<about::work_group_size>(queue.get_device());
  expect(most >= 256 && most % kernel.get_info<about::preferred_work_group_size_multiple>(queue.get_device()) == 0,
         "work-group sizes");
  return 0;
}
