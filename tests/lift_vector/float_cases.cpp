#include "lift_vector/cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>

namespace drywave::test {
namespace {

using In = const Inputs&;
using Function = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

auto applying(Function function) {
  return [function](In in) { return in.round(function, in.x); };
}

double fused(In in) { return in.round.fma(in.x, in.y, in.z); }
double product(In in) { return in.round(mpfr_mul, in.x, in.y); }
double legacyProduct(In in) { return in.x == 0 || in.y == 0 ? 0 : product(in); }
double plusThird(In in, double x) { return in.round(mpfr_add, in.round.type.flush(x), in.z); }

double fractionalPart(In in) {
  const double difference = in.round(mpfr_sub, in.x, std::floor(in.x));
  return difference == 1 ? in.round.type.decode(in.round.type.encode(1) - 1) : difference;
}

double scaled(In in) {
  Real result(0, in.round.type.fractionBits + 1);
  const long exponent = std::clamp<Integer>(in.b, -10000, 10000);
  return in.round.finish(result, mpfr_mul_2si(result, Real(in.x), exponent, in.round.direction));
}

std::pair<double, mpfr_exp_t> decomposed(double x) {
  Real fraction(0);
  mpfr_exp_t exponent = 0;
  mpfr_frexp(&exponent, fraction, Real(x), MPFR_RNDN);
  return {mpfr_get_d(fraction, MPFR_RNDN), std::isfinite(x) ? exponent : 0};
}

void addArithmetic(Cases& cases) {
  auto sum = [](In in) { return in.round(mpfr_add, in.x, in.y); };
  auto unfused = [](In in) { return plusThird(in, product(in)); };
  for (const Case& pattern : Cases{{"v_add_*", "* * *", sum, ByMpfr},
                                   {"v_mul_*", "* * *", product, ByMpfr},
                                   {"v_fma_* v_fmac_* v_fmaak_* v_fmamk_*", "* * * *", fused, ByMpfr},
                                   {"v_floor_*", "* *", applying(mpfr_rint_floor), ByMpfr},
                                   {"v_ceil_*", "* *", applying(mpfr_rint_ceil), ByMpfr},
                                   {"v_trunc_*", "* *", applying(mpfr_rint_trunc), ByMpfr},
                                   {"v_rndne_*", "* *", applying(mpfr_rint_roundeven), ByMpfr},
                                   {"v_fract_*", "* *", fractionalPart},
                                   {"v_frexp_mant_*", "* *", [](In in) { return decomposed(in.x).first; }, ByMpfr}})
    addForEach(cases, "f16 f32 f64", pattern);
  for (const Case& pattern :
       Cases{{"v_sub_*", "* * *", [](In in) { return in.round(mpfr_sub, in.x, in.y); }, ByMpfr},
             {"v_subrev_*", "* * *", [](In in) { return in.round(mpfr_sub, in.y, in.x); }, ByMpfr},
             {"v_mad_* v_mac_* v_madak_* v_madmk_*", "* * * *", unfused, ByMpfr | FlushesDenormals}})
    addForEach(cases, "f16 f32", pattern);
  addForEach(cases, "f16 bf16 f32", {"v_pk_add_*", "* * *", sum, ByMpfr});
  addForEach(cases, "f16 bf16 f32", {"v_pk_mul_*", "* * *", product, ByMpfr});
  addForEach(cases, "f16 bf16 f32", {"v_pk_fma_*", "* * * *", fused, ByMpfr});
  auto exponent = [](In in) { return decomposed(in.x).second; };
  addForEach(cases, "f32 f64", {"v_frexp_exp_i32_*", "i32 *", exponent, ByMpfr});
  addForEach(cases, "f32 f64", {"v_ldexp_*", "* * i32", scaled, ByMpfr});
  cases.insert(cases.end(),
               {{"v_frexp_exp_i16_f16", "i16 f16", exponent, ByMpfr},
                {"v_ldexp_f16", "f16 f16 i16", scaled, ByMpfr},
                {"v_pk_fmac_f16 v_fma_legacy_f16", "f16 f16 f16 f16", fused, ByMpfr},
                {"v_mad_legacy_f16", "f16 f16 f16 f16", unfused, ByMpfr | FlushesDenormals},
                {"v_mul_legacy_f32 v_mul_dx9_zero_f32", "f32 f32 f32", legacyProduct},
                {"v_mad_legacy_f32", "f32 f32 f32 f32", [](In in) { return plusThird(in, legacyProduct(in)); },
                 FlushesDenormals},
                {"v_fma_legacy_f32 v_fmac_legacy_f32 v_fma_dx9_zero_f32 v_fmac_dx9_zero_f32", "f32 f32 f32 f32",
                 [](In in) { return in.x == 0 || in.y == 0 ? in.round(mpfr_add, 0, in.z) : fused(in); }},
                {"v_mullit_f32", "f32 f32 f32 f32", [](In in) {
                   return in.y <= -FLT_MAX || in.z <= 0 || std::isunordered(in.y, in.z) ? -FLT_MAX : legacyProduct(in);
                 }}});
}

void addFloatOrder(Cases& cases) {
  using Choice = double (*)(In, double, double);
  static constexpr auto signals = [](In in, double x, double y) {
    return in.ieeeMode && (isSignalling(x) || isSignalling(y));
  };
  const Choice lesser = [](In in, double x, double y) { return signals(in, x, y) ? NAN : in.round(mpfr_min, x, y); };
  const Choice greater = [](In in, double x, double y) { return signals(in, x, y) ? NAN : in.round(mpfr_max, x, y); };
  const Choice minimum = [](In in, double x, double y) {
    return std::isunordered(x, y) ? NAN : in.round(mpfr_min, x, y);
  };
  const Choice maximum = [](In in, double x, double y) {
    return std::isunordered(x, y) ? NAN : in.round(mpfr_max, x, y);
  };
  auto ofTwo = [&](const char* types, const std::string& mnemonics, Choice choose) {
    addForEach(cases, types, {mnemonics, "* * *", [=](In in) { return choose(in, in.x, in.y); }, ByMpfr});
  };
  auto ofThree = [&](const char* types, const std::string& mnemonics, Choice first, Choice second) {
    addForEach(cases, types,
               {mnemonics, "* * * *", [=](In in) { return second(in, first(in, in.x, in.y), in.z); }, ByMpfr});
  };
  for (const auto& [name, choose] : {std::pair<std::string, Choice>{"min", lesser}, {"max", greater}}) {
    ofTwo("f16 f32 f64", fmt::format("v_{0}_* v_{0}_num_*", name), choose);
    ofTwo("f16", "v_pk_" + name + "_*", choose);
    ofTwo("f16 bf16", "v_pk_" + name + "_num_*", choose);
    ofThree("f16 f32", fmt::format("v_{0}3_* v_{0}3_num_*", name), choose, choose);
    ofThree("f16", "v_pk_" + name + "3_num_*", choose, choose);
  }
  for (const auto& [name, choose] : {std::pair<std::string, Choice>{"minimum", minimum}, {"maximum", maximum}}) {
    ofTwo("f16 f32 f64", "v_" + name + "_*", choose);
    ofTwo("f16", "v_pk_" + name + "_*", choose);
    ofThree("f16 f32", "v_" + name + "3_*", choose, choose);
    ofThree("f16", "v_pk_" + name + "3_*", choose, choose);
  }
  ofThree("f16 f32", "v_minmax_* v_minmax_num_*", lesser, greater);
  ofThree("f16 f32", "v_maxmin_* v_maxmin_num_*", greater, lesser);
  ofThree("f16 f32", "v_minimummaximum_*", minimum, maximum);
  ofThree("f16 f32", "v_maximumminimum_*", maximum, minimum);

  auto median = [=](In in) {
    std::vector<double> rest{in.x, in.y, in.z};
    if (std::isunordered(in.x, in.y) || std::isnan(in.z))
      return lesser(in, lesser(in, in.x, in.y), in.z);
    rest.erase(std::max_element(rest.begin(), rest.end()));
    return greater(in, rest[0], rest[1]);
  };
  addForEach(cases, "f16 f32", {"v_med3_* v_med3_num_*", "* * * *", median});
}

/// 53 bits of 2/pi as MPFR computes it.
double segmentOfTwoOverPi(In in) {
  const int exponent = int(in.a >> 52) & 2047, skipped = int(in.b % 32) * 53 + std::max(exponent - 1077, 0);
  Real bits(0, 1300), kept(0, 1201), segment(0);
  mpfr_const_pi(bits, MPFR_RNDN);
  mpfr_ui_div(kept, 2, bits, MPFR_RNDZ);
  mpfr_mul_2si(bits, kept, skipped, MPFR_RNDZ);
  mpfr_frac(bits, bits, MPFR_RNDZ);
  mpfr_mul_2si(bits, bits, 53, MPFR_RNDZ);
  mpfr_floor(segment, bits);
  return in.round.finish(segment,
                         mpfr_mul_2si(segment, segment, (exponent >= 1968 ? 128 : 0) - 53 - skipped, MPFR_RNDZ));
}

void addFunctions(Cases& cases) {
  const Function reciprocal = [](mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t d) { return mpfr_ui_div(r, 1, x, d); };
  const Function sine = [](mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t d) { return mpfr_sinu(r, x, 1, d); };
  const Function cosine = [](mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t d) { return mpfr_cosu(r, x, 1, d); };
  // MPFR has +infinity for -0, against IEEE 754.
  const Function reciprocalRoot = [](mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t d) {
    return mpfr_zero_p(x) ? mpfr_ui_div(r, 1, x, d) : mpfr_rec_sqrt(r, x, d);
  };
  constexpr unsigned close = ByMpfr | WithinOneUlp | RoundsToNearest;
  for (const auto& [name, function] : {std::pair<std::string, Function>{"rcp", reciprocal},
                                       {"sqrt", mpfr_sqrt},
                                       {"rsq", reciprocalRoot},
                                       {"exp", mpfr_exp2},
                                       {"log", mpfr_log2}}) {
    const std::string both = fmt::format("v_{0}_* v_s_{0}_*", name);
    addForEach(cases, "f32", {both, "* *", applying(function), close | FlushesDenormals});
    addForEach(cases, "f16", {both, "* *", applying(function), close});
    addForEach(cases, "bf16", {"v_" + name + "_*", "* *", applying(function), close});
  }
  addForEach(cases, "f16 bf16 f32", {"v_sin_*", "* *", applying(sine), close});
  addForEach(cases, "f16 bf16 f32", {"v_cos_*", "* *", applying(cosine), close});
  addForEach(cases, "f16 bf16 f32", {"v_tanh_*", "* *", applying(mpfr_tanh), close});
  cases.insert(cases.end(), {{"v_rcp_iflag_f32", "f32 f32", applying(reciprocal), close | FlushesDenormals},
                             {"v_exp_legacy_f32", "f32 f32", applying(mpfr_exp2), close | FlushesDenormals},
                             {"v_log_legacy_f32", "f32 f32", applying(mpfr_log2), close | FlushesDenormals},
                             {"v_rcp_f64", "f64 f64", applying(reciprocal), ByMpfr},
                             {"v_sqrt_f64", "f64 f64", applying(mpfr_sqrt), ByMpfr},
                             {"v_rsq_f64", "f64 f64", applying(reciprocalRoot), close},
                             {"v_trig_preop_f64", "f64 f64 u32", segmentOfTwoOverPi, ByMpfr}});
}

/// The face of a cube that a direction meets, the coordinates on it, and the major axis.
std::array<double, 4> cubeCoordinates(In in) {
  const double x = in.x, y = in.y, z = in.z;
  if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y))
    return z < 0 ? std::array{5.0, -x, -y, z} : std::array{4.0, x, -y, z};
  if (std::abs(y) >= std::abs(x))
    return y < 0 ? std::array{3.0, x, -z, y} : std::array{2.0, x, z, y};
  return x < 0 ? std::array{1.0, z, -y, x} : std::array{0.0, -z, -y, x};
}

/// A quotient keeps its size unless the division has no finite result, or none but zero.
double fixedUp(In in) {
  const double rounded = in.round(mpfr_div, in.z, in.y), exact = in.flushes ? in.round.type.flush(rounded) : rounded;
  return exact == 0 || !std::isfinite(exact) ? exact : std::copysign(in.x, exact);
}

} // namespace

Cases floatCases() {
  Cases cases = {
      {"v_cubeid_f32", "f32 f32 f32 f32", [](In in) { return cubeCoordinates(in)[0]; }},
      {"v_cubesc_f32", "f32 f32 f32 f32", [](In in) { return cubeCoordinates(in)[1]; }},
      {"v_cubetc_f32", "f32 f32 f32 f32", [](In in) { return cubeCoordinates(in)[2]; }},
      {"v_cubema_f32", "f32 f32 f32 f32", [](In in) { return in.round(mpfr_mul, cubeCoordinates(in)[3], 2); }},
  };
  addForEach(cases, "f16 f32 f64", {"v_div_fixup_*", "* * * *", fixedUp});
  cases.push_back({"v_div_fixup_legacy_f16", "f16 f16 f16 f16", fixedUp});
  addArithmetic(cases);
  addFloatOrder(cases);
  addFunctions(cases);
  return cases;
}

} // namespace drywave::test
