// Runs every generator of the installed rocRAND. Raw numbers must equal those of the same generator on the host, and
// the distributions must fit their formulas.
#include "common.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string>

#pragma clang diagnostic ignored "-W#warnings"
#define FQUALIFIERS __host__ __device__ inline
#include <rocrand/rocrand.h>
#include <rocrand/rocrand_mrg32k3a.h>
#include <rocrand/rocrand_mtgp32_11213.h>
#include <rocrand/rocrand_xorwow.h>

constexpr uint64_t seed = 0x1234'5678'9abc'def0;
/// The pseudorandom generators deal their numbers out among this many engines or lanes. We draw three rounds.
constexpr size_t lanes = 512 * 256, rawCount = 3 * lanes, sampleCount = 1 << 15;

void check(rocrand_status status, int line = __builtin_LINE()) {
  expect(status == ROCRAND_STATUS_SUCCESS, __FILE__, line);
}

/// rocRAND's own engines, run natively.
template <typename Engine>
uint32_t fromEngine(size_t index) {
  Engine engine(seed, index % lanes, index / lanes);
  return engine();
}

uint32_t mrg32k3a(size_t index) {
  return (fromEngine<rocrand_device::mrg32k3a_engine>(index) - 1) * ROCRAND_MRG32K3A_UINT_NORM;
}

/// After Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
uint32_t philox(size_t index) {
  std::array<uint32_t, 4> x{static_cast<uint32_t>(index / 4)};
  uint32_t low = static_cast<uint32_t>(seed), high = seed >> 32;
  for (int round = 0; round < 10; ++round, low += 0x9e3779b9, high += 0xbb67ae85) {
    const uint64_t a = uint64_t{0xd2511f53} * x[0], b = uint64_t{0xcd9e8d57} * x[2];
    x = {uint32_t(b >> 32) ^ x[1] ^ low, uint32_t(b), uint32_t(a >> 32) ^ x[3] ^ high, uint32_t(a)};
  }
  return x[index % 4];
}

/// Saito and Matsumoto's recurrence, one word after another, where a block of the GPU makes 256 at once.
uint32_t mtgp32(size_t index) {
  const size_t block = index % lanes / 256, step = index / lanes * 256 + index % 256;
  const mtgp32_params_fast_t& p = mtgp32dc_params_fast_11213[block];
  std::vector<uint32_t> x(MTGP_N);
  rocrand_device::rocrand_mtgp32_init_state(x.data(), &p, uint32_t(seed ^ seed >> 32) + block + 1);
  for (size_t i = 0; i <= step; ++i) {
    const uint32_t joined = (x[i] & p.mask) ^ x[i + 1], mixed = joined ^ joined << p.sh1 ^ x[i + p.pos] >> p.sh2;
    x.push_back(mixed ^ p.tbl[mixed % 16]);
  }
  const uint32_t folded = x[step + p.pos - 1] ^ x[step + p.pos - 1] >> 16;
  return x.back() ^ p.tmp_tbl[(folded ^ folded >> 8) % 16];
}

/// The first three dimensions, whose polynomials are 1, x + 1 and x^2 + x + 1.
uint32_t sobol(size_t index) {
  const size_t dimension = index / lanes, gray = index % lanes ^ index % lanes >> 1;
  uint32_t point = 0;
  for (uint32_t bit = 0, earlier = 0, m = 1; gray >> bit != 0; ++bit) {
    point ^= (gray >> bit & 1) != 0 ? m << (31 - bit) : 0;
    const uint32_t next = dimension == 0 ? 1 : dimension == 1 || bit == 0 ? 2 * m ^ m : 2 * m ^ 4 * earlier ^ earlier;
    earlier = m;
    m = next;
  }
  return point;
}

/// Kolmogorov's test, at a level that a right generator misses once in a hundred thousand tries.
template <typename T>
bool fits(const T* onDevice, const std::function<double(double)>& cumulative) {
  std::vector<T> sample = download(onDevice, sampleCount);
  std::sort(sample.begin(), sample.end());
  for (size_t i = 0; i < sampleCount; ++i) {
    const bool endsRun = i + 1 == sampleCount || sample[i + 1] != sample[i];
    if (endsRun && !(std::abs(cumulative(sample[i]) - double(i + 1) / sampleCount) < 2.5 / std::sqrt(sampleCount)))
      return false;
  }
  return true;
}

double normal(double x) { return std::erfc(-(x - 1) / 0.5 / std::sqrt(2)) / 2; }
double logNormal(double x) { return normal(std::log(x)); }
double poisson(double count) {
  double sum = 0;
  for (int k = 0; k <= count; ++k)
    sum += std::exp(k * std::log(20) - 20 - std::lgamma(k + 1));
  return sum;
}

void test(const std::string& name, rocrand_rng_type type, uint32_t (*reference)(size_t)) {
  rocrand_generator generator;
  check(rocrand_create_generator(&generator, type));
  const bool isQuasi = type > ROCRAND_RNG_QUASI_DEFAULT;
  check(isQuasi ? rocrand_set_quasi_random_generator_dimensions(generator, 3) : rocrand_set_seed(generator, seed));

  auto* words = onDevice<uint32_t>(rawCount);
  check(rocrand_generate(generator, words, rawCount));
  const std::vector<uint32_t> raw = download(words, rawCount);
  bool equal = true;
  for (size_t i = 0; i < rawCount; i += 37) // This reaches every block, and every lane of a wave.
    equal &= raw[i] == reference(i);
  judge((name + " raw").c_str(), equal);

  if (isQuasi)
    check(rocrand_set_quasi_random_generator_dimensions(generator, 1));
  if (isQuasi) // The first point is zero, which has no normal value.
    check(rocrand_set_offset(generator, 1));
  auto* floats = onDevice<float>(sampleCount);
  auto* doubles = onDevice<double>(sampleCount);
  const auto sample = [&](const char* what, rocrand_status status, auto* values, double (*cumulative)(double)) {
    check(status);
    judge((name + ' ' + what).c_str(), fits(values, cumulative));
  };
  const auto uniform = [](double x) { return x; };
  if (type != ROCRAND_RNG_QUASI_SOBOL64) { // rocRAND 5.3 makes its floats of the low half of each point, which is zero.
    sample("uniform", rocrand_generate_uniform(generator, floats, sampleCount), floats, uniform);
    sample("normal", rocrand_generate_normal(generator, floats, sampleCount, 1, 0.5), floats, normal);
    sample("log-normal", rocrand_generate_log_normal(generator, floats, sampleCount, 1, 0.5), floats, logNormal);
  }
  sample("uniform double", rocrand_generate_uniform_double(generator, doubles, sampleCount), doubles, uniform);
  sample("normal double", rocrand_generate_normal_double(generator, doubles, sampleCount, 1, 0.5), doubles, normal);
  sample("Poisson", rocrand_generate_poisson(generator, words, sampleCount, 20), words, poisson);
  check(rocrand_destroy_generator(generator));
}

int main() {
  test("XORWOW", ROCRAND_RNG_PSEUDO_XORWOW, fromEngine<rocrand_device::xorwow_engine>);
  test("MRG32k3a", ROCRAND_RNG_PSEUDO_MRG32K3A, mrg32k3a);
  test("MTGP32", ROCRAND_RNG_PSEUDO_MTGP32, mtgp32);
  test("Philox", ROCRAND_RNG_PSEUDO_PHILOX4_32_10, philox);
  test("Sobol32", ROCRAND_RNG_QUASI_SOBOL32, sobol);
  test("Sobol64", ROCRAND_RNG_QUASI_SOBOL64, sobol);
  return failures;
}
