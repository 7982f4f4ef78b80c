#include "ir/elementary.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace drywave::ir {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The sum of coefficient(k) * x^k for k up to `degree`.
template <typename F>
F polynomial(F x, int degree, auto coefficient) {
  F sum = constant<F>(*x.builder, coefficient(degree));
  for (int k = degree - 1; k >= 0; --k)
    sum = fma(sum, x, coefficient(k));
  return sum;
}

/// x^n / n!
double taylorTerm(double x, int n) { return n == 0 ? 1 : taylorTerm(x, n - 1) * x / n; }

} // namespace

F32 powerOfTwo(F32 x) {
  x = select(x > 160, 160, select(x < -160, -160, x)); // Keeps a NaN.
  // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
  const F32 shifter = constant<F32>(*x.builder, 0x1.8p23), shifted = x + shifter;
  const I32 whole = as<I32>(shifted) - as<I32>(shifter), firstHalf = whole >> 1;
  const F32 power = polynomial(x - (shifted - shifter), 7, [](int k) { return taylorTerm(std::numbers::ln2, k); });
  return power * exactPower<F32>(firstHalf) * exactPower<F32>(whole - firstHalf);
}

F32 binaryLogarithm(F32 x) {
  // x = 2^e * m with m in [sqrt(1/2), sqrt(2)), and ln m = 2 atanh((m - 1) / (m + 1)).
  const Bool tiny = x < 0x1p-126;
  const I32 bits = as<I32>(select(tiny, x * 0x1p32, x));
  const I32 e = (bits - as<I32>(constant<F32>(*x.builder, std::numbers::sqrt2 / 2))) >> 23;
  const F64 m = convert<F64>(as<F32>(bits - (e << 23))), s = (m - 1) / (m + 1);
  const F64 series = polynomial(s * s, 5, [](int k) { return 2 * std::numbers::log2e / (2 * k + 1); });
  const F32 result = convert<F32>(fma(s, series, convert<F64>(e - select<I32>(tiny, 32, 0))));
  return select((x > 0) & (x < infinity), result, select(x == 0, -infinity, select(x > 0, x, std::nan(""))));
}

F32 sine(F32 turns, bool quarterAhead) {
  // Fold the angle into a quarter turn on either side of zero. In f64 every step of that is exact.
  const F64 wide = convert<F64>(turns), part = select(abs(wide) < 0.5, wide, wide - roundEven(wide));
  const F64 angle =
      quarterAhead ? 0.25 - abs(part) : select(part > 0.25, 0.5 - part, select(part < -0.25, -0.5 - part, part));
  auto coefficient = [](int k) { return (k % 2 == 0 ? 1 : -1) * taylorTerm(2 * std::numbers::pi, 2 * k + 1); };
  return convert<F32>(angle * polynomial(angle * angle, 6, coefficient));
}

} // namespace drywave::ir
