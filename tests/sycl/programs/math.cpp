// The math library in three precisions, against the host's doubles.
#include "program.h"

constexpr size_t functions = 14, inputs = 24;

template <typename T>
std::array<T, functions> onDevice(T x) {
  return {sycl::sin(x),  sycl::cos(x),  sycl::tan(x / T(8)),  sycl::exp(x),          sycl::log(x),
          sycl::sqrt(x), sycl::cbrt(x), sycl::pow(x, T(1.5)), sycl::atan2(x, T(2)),  sycl::tanh(x),
          sycl::erf(x),  T(1) / x,      sycl::hypot(x, T(3)), sycl::fmod(x, T(0.75))};
}

std::array<double, functions> onHost(double x) {
  return {std::sin(x),  std::cos(x),  std::tan(x / 8),    std::exp(x),        std::log(x),
          std::sqrt(x), std::cbrt(x), std::pow(x, 1.5),   std::atan2(x, 2.0), std::tanh(x),
          std::erf(x),  1 / x,        std::hypot(x, 3.0), std::fmod(x, 0.75)};
}

/// SYCL allows the least exact of these functions 16 units in the last place, and a few for halves.
template <typename T>
void compare(sycl::queue& queue, double tolerance, size_t firstFunction = 0) {
  const T* x = shared<T>(queue, inputs, [](size_t i) { return T(0.125F + i * 0.3125F); });
  auto* results = zeros<std::array<T, functions>>(queue, inputs);
  queue.parallel_for(sycl::nd_range<1>(inputs, inputs), [=](sycl::nd_item<1> item) {
    results[item.get_global_id(0)] = onDevice(x[item.get_global_id(0)]);
  });
  queue.wait();
  for (size_t f = firstFunction; f < functions; ++f) {
    for (size_t i = 0; i < inputs; ++i) {
      const double actual = results[i][f], wanted = onHost(x[i])[f];
      if (!(std::abs(actual - wanted) <= tolerance * std::abs(wanted))) {
        std::printf("function %zu of %g is %.17g, not %.17g, in %zu bytes\n", f, double(x[i]), actual, wanted,
                    sizeof(T));
        std::exit(1);
      }
      std::printf("%.17g~%g ", actual, 2 * tolerance);
    }
    std::printf("\n");
  }
}

int main() {
  sycl::queue queue;
  compare<double>(queue, 16 * 0x1p-52);
  compare<float>(queue, 16 * 0x1p-23);
  compare<sycl::half>(queue, 4 * 0x1p-10, 3); // DPC++ miscompiles the sine of a half; see docs/sycl.md.
  return 0;
}
