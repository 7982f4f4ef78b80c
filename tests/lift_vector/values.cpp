#include "lift_vector/values.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace drywave::test {
namespace {

constexpr Integer bit(int position) { return Integer{1} << position; }

} // namespace

Type Type::named(std::string_view name) {
  if (name == "mask")
    return {Kind::Mask, 1};
  if (name == "bf16")
    return {Kind::Float, 16, 7};
  const int width = std::stoi(std::string(name.substr(1)));
  if (name[0] == 'f')
    return {Kind::Float, width, width == 16 ? 10 : width == 32 ? 23 : 52};
  return {name[0] == 'i' ? Kind::Signed : Kind::Unsigned, width};
}

Integer Type::truncate(Integer value) const { return width == 128 ? value : value & (bit(width) - 1); }

Integer Type::wrap(Integer value) const {
  value = truncate(value);
  return kind == Kind::Signed && value >= bit(width - 1) ? value - bit(width) : value;
}

Integer Type::saturate(Integer value) const {
  return kind == Kind::Signed ? std::clamp(value, -bit(width - 1), bit(width - 1) - 1)
                              : std::clamp<Integer>(value, 0, bit(width) - 1);
}

double Type::decode(Integer bits) const {
  using Limits = std::numeric_limits<double>;
  const auto fraction = static_cast<int64_t>(bits & (bit(fractionBits) - 1));
  const int exponent = static_cast<int>(bits >> fractionBits) & (2 * bias() + 1);
  const double sign = (bits & bit(width - 1)) != 0 ? -1 : 1;
  if (exponent <= 2 * bias())
    return sign * std::ldexp(double(exponent == 0 ? fraction : fraction + (int64_t{1} << fractionBits)),
                             std::max(exponent, 1) - bias() - fractionBits);
  if (fraction == 0)
    return sign * Limits::infinity();
  return fraction >= bit(fractionBits - 1) ? Limits::quiet_NaN() : Limits::signaling_NaN();
}

Integer Type::encode(double value) const {
  const Integer infinite = Integer{2 * bias() + 1} << fractionBits, sign = std::signbit(value) ? bit(width - 1) : 0;
  if (!std::isfinite(value))
    return std::isnan(value) ? infinite | bit(fractionBits - 1) : sign | infinite;
  const int exponent = std::max(value == 0 ? -bias() : std::ilogb(value), 1 - bias());
  const auto significand = static_cast<int64_t>(std::ldexp(std::abs(value), fractionBits - exponent));
  return sign | ((Integer{exponent + bias() - 1} << fractionBits) + significand);
}

double Type::flush(double value) const {
  return std::abs(value) < std::ldexp(1, 1 - bias()) ? std::copysign(0, value) : value;
}

Integer Type::edge(unsigned index) const {
  const Integer sign = bit(width - 1);
  if (!isFloat()) {
    const Integer edges[edgeCount] = {0,      1,  2,  15,   31,       32,       0xff,     0x7fff,
                                      0x8000, -1, -2, sign, sign - 1, sign + 1, 0xffffff, 0x800000};
    return truncate(edges[index]);
  }
  const Integer normal = bit(fractionBits), infinite = sign - normal, one = encode(1);
  const Integer edges[edgeCount] = {0,
                                    sign,
                                    1,
                                    sign | (normal - 1),
                                    normal,
                                    one,
                                    sign | one,
                                    one + 1,
                                    encode(0.5),
                                    encode(-2.5),
                                    infinite,
                                    sign | infinite,
                                    infinite - 1,
                                    infinite + 1,
                                    infinite + normal / 2,
                                    sign | (infinite - 1)};
  return edges[index];
}

Integer Type::draw(std::mt19937_64& random) const {
  const Integer any = truncate(Integer{random()} << 64 | random());
  const int small = static_cast<int>(random() % 161) - 80;
  switch (random() % 5) {
  case 0:
    return edge(random() % edgeCount);
  case 1:
    return isFloat() ? encode(small / 4.0) : truncate(small);
  case 2: // Floats around one, and bytes that are small enough to be selectors.
    return isFloat() ? encode(std::ldexp(small < 0 ? -1 : 1, small % 3)) | (any & (bit(fractionBits) - 1))
                     : any & 0x0f0f0f0f0f0f0f0f;
  case 3:
    return isFloat() ? encode(Rounder{*this}(std::ldexp(double(int32_t(any)), small / 4 - 16)))
                     : any >> random() % width;
  default:
    return any;
  }
}

bool isSignalling(double value) { return std::isnan(value) && (std::bit_cast<uint64_t>(value) >> 51 & 1) == 0; }

double Rounder::finish(mpfr_ptr result, int ternary) const {
  const mpfr_exp_t least = mpfr_get_emin(), most = mpfr_get_emax();
  mpfr_set_emin(2 - type.bias() - type.fractionBits);
  mpfr_set_emax(type.bias() + 1);
  mpfr_subnormalize(result, mpfr_check_range(result, ternary, direction), direction);
  mpfr_set_emin(least);
  mpfr_set_emax(most);
  return mpfr_get_d(result, direction);
}

double Rounder::operator()(double x) const { return (*this)(mpfr_set, x); }

double Rounder::operator()(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), double x) const {
  Real result(0, type.fractionBits + 1);
  return finish(result, function(result, Real(x), direction));
}

double Rounder::operator()(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t), double x, double y) const {
  Real result(0, type.fractionBits + 1);
  return finish(result, function(result, Real(x), Real(y), direction));
}

double Rounder::fma(double x, double y, double z) const {
  Real result(0, type.fractionBits + 1);
  return finish(result, mpfr_fma(result, Real(x), Real(y), Real(z), direction));
}

} // namespace drywave::test
