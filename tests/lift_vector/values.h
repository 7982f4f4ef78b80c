// Operand types and their values on the host. Nothing here comes from the code under test.
#pragma once

#define MPFR_USE_NO_MACRO // The functions take what converts to a pointer; the macros do not.
#include <mpfr.h>

#include <cstdint>
#include <random>
#include <string_view>

namespace drywave::test {

/// Wide enough for any operand, and for any result before it is cut down.
using Integer = __int128;

struct Type {
  enum class Kind : uint8_t { Unsigned, Signed, Float, Mask };

  Kind kind = Kind::Unsigned;
  int width = 32;
  int fractionBits = 0;

  /// "u16", "i64", "f32", "bf16" or "mask".
  static Type named(std::string_view name);

  bool isFloat() const { return kind == Kind::Float; }
  unsigned dwords() const { return (width + 31) / 32; }
  int bias() const { return (1 << (width - fractionBits - 2)) - 1; }

  /// The low bits of `value`, as they are and as the integer that they stand for.
  Integer truncate(Integer value) const;
  Integer wrap(Integer value) const;
  Integer saturate(Integer value) const;

  /// A signalling NaN stays one.
  double decode(Integer bits) const;
  /// `value` must be one of the type's.
  Integer encode(double value) const;
  double flush(double value) const;

  static constexpr unsigned edgeCount = 16;
  /// The bits of a value at which instructions tend to go wrong.
  Integer edge(unsigned index) const;
  /// The bits of an edge, a small number or any value at all.
  Integer draw(std::mt19937_64& random) const;
};

bool isSignalling(double value);

/// Gives the result of an MPFR function, correctly rounded to a float type with its denormals and its overflow.
struct Rounder {
  Type type;
  mpfr_rnd_t direction = MPFR_RNDN;

  double operator()(double x) const;
  double operator()(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), double x) const;
  double operator()(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t), double x, double y) const;
  double fma(double x, double y, double z) const;
  /// Rounds `result`, which an MPFR function left with the type's precision and the given ternary value.
  double finish(mpfr_ptr result, int ternary) const;
};

/// An MPFR number that frees itself.
class Real {
public:
  explicit Real(double value, mpfr_prec_t precision = 53) {
    mpfr_init2(number_, precision);
    mpfr_set_d(number_, value, MPFR_RNDN);
  }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(number_); }

  operator mpfr_ptr() { return number_; }

private:
  mpfr_t number_;
};

} // namespace drywave::test
