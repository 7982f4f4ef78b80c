// Vector types, conversions, and the integer and geometric functions.
#include "program.h"

int main() {
  sycl::queue queue;
  constexpr size_t count = 64;
  const int* input = shared<int>(queue, 4 * count, sample);
  int *swizzled = zeros<int>(queue, 4 * count), *dots = zeros<int>(queue, count), *bits = zeros<int>(queue, count);
  const sycl::float4 weights(1.0F, -2.0F, 3.0F, 0.5F);
  queue.parallel_for(sycl::range(count), [=](sycl::id<1> i) {
    const sycl::int4 values = reinterpret_cast<const sycl::int4*>(input)[i];
    const sycl::int4 reversed = values.swizzle<3, 2, 1, 0>();
    reinterpret_cast<sycl::int4*>(swizzled)[i] = sycl::clamp(reversed, 50, 200);
    dots[i] = sycl::floor(sycl::dot(values.convert<float>(), weights));
    const unsigned word = values.x() + 1;
    bits[i] = sycl::popcount(word) + 10 * sycl::clz(word) + 1000 * sycl::mul_hi(word, 0xc000'0000U);
  });
  queue.wait();
  expectEach("swizzle", swizzled, 4 * count, [](size_t i) { return std::clamp(sample(i ^ 3), 50, 200); });
  expectEach("dot", dots, count, [&](size_t i) {
    const int* v = input + 4 * i;
    return std::floor(v[0] - 2 * v[1] + 3 * v[2] + 0.5 * v[3]);
  });
  expectEach("bits", bits, count, [&](size_t i) {
    const unsigned word = input[4 * i] + 1;
    return __builtin_popcount(word) + 10 * __builtin_clz(word) + 1000 * (word * 3 / 4);
  });
  return 0;
}
