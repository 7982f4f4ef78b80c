// Sweeps the device math library in half, single and double precision, against the host's in long double.
// The limits are OpenCL's, in units in the last place (ulp); a limit of 0.5 means correctly rounded.
#include "example.h"

#include <hip/hip_fp16.h>

#include <cmath>

using Exact = long double;
constexpr int count = 1024;

template <typename T>
struct Format;
template <>
struct Format<_Float16> {
  static constexpr const char* name = "half";
  static constexpr int digits = 11, leastExponent = -14;
};
template <>
struct Format<float> {
  static constexpr const char* name = "float";
  static constexpr int digits = 24, leastExponent = -126;
};
template <>
struct Format<double> {
  static constexpr const char* name = "double";
  static constexpr int digits = 53, leastExponent = -1022;
};

struct Range {
  double least, most;
};

/// Special values, then by turns an even spread over the range and one that reaches down to tiny magnitudes.
template <typename T>
std::vector<T> inputsIn(Range range) {
  std::vector<T> inputs;
  for (double special : {0.0, -0.0, 1.0, -1.0, double(INFINITY), -double(INFINITY), double(NAN)})
    inputs.push_back(static_cast<T>(special));
  for (double step : randomIntegers<double>(count - inputs.size(), 0, 4'000'000'000)) {
    const double value = range.least + (range.most - range.least) * step / 4e9;
    const double tiny = std::ldexp(value, -static_cast<int>(std::fmod(step, 4 * Format<T>::digits)));
    inputs.push_back(static_cast<T>(inputs.size() % 2 == 0 && tiny >= range.least ? tiny : value));
  }
  return inputs;
}

template <typename T>
double ulpError(T result, Exact exact) {
  const Exact actual = result, rounded = static_cast<T>(exact);
  if (!std::isfinite(rounded) || !std::isfinite(actual))
    return actual == rounded || (std::isnan(actual) && std::isnan(rounded)) ? 0 : INFINITY;
  const int exponent = std::max(std::ilogb(exact), +Format<T>::leastExponent);
  return std::ldexp(std::fabs(actual - exact), Format<T>::digits - 1 - exponent);
}

template <typename T, typename Function>
__global__ void apply(Function function, const T* x, const T* y, T* results) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  results[i] = function(x[i], y[i]);
}

int sweeps = 0, failures = 0;

template <typename T, typename Function, typename Reference>
void sweep(const char* name, Function function, Reference reference, Range range, double limit) {
  const std::vector<T> x = inputsIn<T>(range), y = inputsIn<T>(range);
  const DeviceArray<T> deviceX(x), deviceY(y), deviceResults(count);
  apply<<<count / 256, 256>>>(function, deviceX.data(), deviceY.data(), deviceResults.data());
  const std::vector<T> results = deviceResults.download();

  ++sweeps;
  for (int i = 0; i < count; ++i) {
    const Exact exact = reference(x[i], y[i]);
    if (const double error = ulpError(results[i], exact); error > limit) {
      std::printf("%s %s(%a, %a) is %a, %g ulp from %La\n", Format<T>::name, name, static_cast<double>(x[i]),
                  static_cast<double>(y[i]), static_cast<double>(results[i]), error, exact);
      ++failures;
      return;
    }
  }
}

template <typename Function>
void binary(const char* name, Function function, Exact (*reference)(Exact, Exact), Range range, double limit) {
  sweep<float>(name, function, reference, range, limit);
  sweep<double>(name, function, reference, range, limit);
}

template <typename Function>
void unary(const char* name, Function function, Exact (*reference)(Exact), Range range, double limit) {
  const auto device = [=](auto x, auto) { return function(x); };
  const auto host = [=](Exact x, Exact) { return reference(x); };
  sweep<float>(name, device, host, range, limit);
  sweep<double>(name, device, host, range, limit);
}

/// `function` takes and returns HIP's `__half`.
template <typename Function>
void inHalf(const char* name, Function function, Exact (*reference)(Exact), Range range, double limit) {
  const auto device = [=] __device__(_Float16 x, _Float16) { return __half_raw(function(__half(__half_raw{x}))).data; };
  sweep<_Float16>(name, device, [=](Exact x, Exact) { return reference(x); }, range, limit);
}

Exact reciprocal(Exact x) { return 1 / x; }
Exact reciprocalRoot(Exact x) { return 1 / sqrtl(x); }
Exact quotient(Exact x, Exact y) { return x / y; }

void sweepPowers() {
  unary("sqrt", [](auto x) { return sqrt(x); }, sqrtl, {0, 1e30}, 1);
  unary("rsqrt", [] __device__(auto x) { return rsqrt(x); }, reciprocalRoot, {0, 1e6}, 2);
  unary("cbrt", [](auto x) { return cbrt(x); }, cbrtl, {-1e9, 1e9}, 2);
  unary("exp", [](auto x) { return exp(x); }, expl, {-110, 95}, 3);
  unary("exp2", [](auto x) { return exp2(x); }, exp2l, {-155, 130}, 3);
  unary("exp10", [](auto x) { return exp10(x); }, exp10l, {-46, 40}, 3);
  unary("expm1", [](auto x) { return expm1(x); }, expm1l, {-20, 80}, 3);
  unary("log", [](auto x) { return log(x); }, logl, {0, 100}, 3);
  unary("log2", [](auto x) { return log2(x); }, log2l, {0, 100}, 3);
  unary("log10", [](auto x) { return log10(x); }, log10l, {0, 100}, 3);
  unary("log1p", [](auto x) { return log1p(x); }, log1pl, {-1, 100}, 2);
  binary("pow", [](auto x, auto y) { return pow(x, y); }, powl, {-2, 25}, 16);
  binary("hypot", [](auto x, auto y) { return hypot(x, y); }, hypotl, {-1e30, 1e30}, 4);
}

void sweepTrigonometry() {
  unary("sin", [](auto x) { return sin(x); }, sinl, {-1e12, 1e12}, 4);
  unary("cos", [](auto x) { return cos(x); }, cosl, {-100, 100}, 4);
  unary("tan", [](auto x) { return tan(x); }, tanl, {-1e6, 1e6}, 5);
  unary("asin", [](auto x) { return asin(x); }, asinl, {-1, 1}, 4);
  unary("acos", [](auto x) { return acos(x); }, acosl, {-1, 1}, 4);
  unary("atan", [](auto x) { return atan(x); }, atanl, {-50, 50}, 5);
  binary("atan2", [](auto y, auto x) { return atan2(y, x); }, atan2l, {-50, 50}, 6);
  unary("sinh", [](auto x) { return sinh(x); }, sinhl, {-95, 95}, 4);
  unary("cosh", [](auto x) { return cosh(x); }, coshl, {-95, 95}, 4);
  unary("tanh", [](auto x) { return tanh(x); }, tanhl, {-12, 12}, 5);
  unary("asinh", [](auto x) { return asinh(x); }, asinhl, {-1000, 1000}, 4);
  unary("acosh", [](auto x) { return acosh(x); }, acoshl, {1, 1000}, 4);
  unary("atanh", [](auto x) { return atanh(x); }, atanhl, {-1, 1}, 5);
}

void sweepSpecialFunctions() {
  unary("erf", [](auto x) { return erf(x); }, erfl, {-6, 6}, 16);
  unary("erfc", [](auto x) { return erfc(x); }, erfcl, {-6, 9}, 16);
  unary("tgamma", [](auto x) { return tgamma(x); }, tgammal, {0, 34}, 16);
  unary("lgamma", [](auto x) { return lgamma(x); }, lgammal, {3, 1000}, 16);
}

void sweepRounding() {
  binary("divide", [](auto x, auto y) { return x / y; }, quotient, {-1e20, 1e20}, 0.5);
  binary("fmod", [](auto x, auto y) { return fmod(x, y); }, fmodl, {-1e6, 1e6}, 0);
  binary("remainder", [](auto x, auto y) { return remainder(x, y); }, remainderl, {-1e6, 1e6}, 0);
  binary("fmax", [](auto x, auto y) { return fmax(x, y); }, fmaxl, {-10, 10}, 0);
  unary("floor", [](auto x) { return floor(x); }, floorl, {-1e8, 1e8}, 0);
  unary("ceil", [](auto x) { return ceil(x); }, ceill, {-1e8, 1e8}, 0);
  unary("trunc", [](auto x) { return trunc(x); }, truncl, {-1e8, 1e8}, 0);
  unary("rint", [](auto x) { return rint(x); }, rintl, {-1e8, 1e8}, 0);
  unary("round", [](auto x) { return round(x); }, roundl, {-1e8, 1e8}, 0);
  unary("logb", [](auto x) { return logb(x); }, logbl, {-1e-20, 1e-20}, 0);
}

void sweepHalves() {
  inHalf("rcp", [] __device__(__half x) { return hrcp(x); }, reciprocal, {-1000, 1000}, 1);
  inHalf("sqrt", [] __device__(__half x) { return hsqrt(x); }, sqrtl, {0, 60'000}, 1);
  inHalf("rsqrt", [] __device__(__half x) { return hrsqrt(x); }, reciprocalRoot, {0, 60'000}, 1);
  inHalf("exp", [] __device__(__half x) { return hexp(x); }, expl, {-18, 11}, 2);
  inHalf("exp2", [] __device__(__half x) { return hexp2(x); }, exp2l, {-25, 15}, 2);
  inHalf("log", [] __device__(__half x) { return hlog(x); }, logl, {0, 1000}, 2);
  inHalf("log2", [] __device__(__half x) { return hlog2(x); }, log2l, {0, 1000}, 2);
  inHalf("sin", [] __device__(__half x) { return hsin(x); }, sinl, {-100, 100}, 2);
  inHalf("cos", [] __device__(__half x) { return hcos(x); }, cosl, {-100, 100}, 2);
  inHalf("floor", [] __device__(__half x) { return hfloor(x); }, floorl, {-2000, 2000}, 0);
  inHalf("rint", [] __device__(__half x) { return hrint(x); }, rintl, {-2000, 2000}, 0);
  sweep<_Float16>("divide", [](_Float16 x, _Float16 y) { return x / y; }, quotient, {-200, 200}, 0.5);
}

int main() {
  sweepPowers();
  sweepTrigonometry();
  sweepSpecialFunctions();
  sweepRounding();
  sweepHalves();
  if (failures == 0)
    std::printf("%d math functions: correct\n", sweeps);
  return failures == 0 ? 0 : 1;
}
